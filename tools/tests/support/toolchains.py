"""The programs that live tests need, and what happens where one is missing."""

import os
import re
import shutil
import subprocess
from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from benchwhy.builds.tools import maven
from benchwhy.system import jdk, processes


def need(present, what):
    """Skip the test for want of a tool, or fail it in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing.")


def need_programs(*names):
    for name in names:
        need(shutil.which(name), name)


@cache
def installed_jdks():
    """Return a JDK for each major version, the oldest first. This starts JVMs, so only a live test calls it."""
    return {installed.major: installed for installed in sorted(jdk.installed(), key=lambda each: each.major)}


@cache
def jdk_majors():
    """Return the installed versions without starting a JVM: from `release` files, and names such as JAVA_HOME_8."""
    named = {int(match[1]) for name in os.environ if (match := re.match(r"JAVA_HOME_(\d+)", name))}
    with patch.object(processes, "capture", return_value=SimpleNamespace(err="")):
        return sorted(named | {installed.major for installed in jdk.installed()})


def with_maven(version, folder):
    """Return a PATH that leads to another Maven."""
    goal = [f"{maven.DEPENDENCY_PLUGIN}:unpack", f"-Dartifact=org.apache.maven:apache-maven:{version}:tar.gz:bin"]
    subprocess.run(["mvn", "-B", "-q", *goal, "-DoutputDirectory=."], cwd=folder, check=True)
    return f"{folder}/apache-maven-{version}/bin:{os.environ['PATH']}"


def with_gradle(major):
    """Return a PATH that leads to the Gradle in a variable such as GRADLE_HOME_6."""
    need(home := os.environ.get(f"GRADLE_HOME_{major}"), f"GRADLE_HOME_{major}")
    return f"{home}/bin:{os.environ['PATH']}"

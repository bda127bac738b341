"""The programs that live tests need, and what happens where one is missing."""

import os
import re
import shutil
from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

import pytest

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

"""The programs that live tests need, and what happens where one is missing."""

import os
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
    """Return a JDK for each major version, the oldest first.

    Modules call this while they are collected, so no JVM is asked: a JDK counts if it has a `release` file.
    """
    with patch.object(processes, "capture", return_value=SimpleNamespace(err="")):
        return {installed.major: installed for installed in sorted(jdk.installed(), key=lambda each: each.major)}

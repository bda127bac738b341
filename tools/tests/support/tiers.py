"""Parameters of live tests of which CI runs only some, and the nightly workflow the rest."""

import pytest

from tests.support.toolchains import jdk_majors


def nightly(value):
    return pytest.param(value, marks=pytest.mark.nightly)


def one_in_ci(first, *others):
    return [first, *map(nightly, others)]


def each_jdk(newest=None):
    """Return the installed versions from 8 on. CI takes the oldest and the newest, as other tests use one between."""
    majors = [major for major in jdk_majors() if 8 <= major <= (newest or major)]
    return [major if major in {majors[0], majors[-1]} else nightly(major) for major in majors]

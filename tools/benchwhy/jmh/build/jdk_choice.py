"""Choosing the JDKs that the user has not named: one that can build the project, and one that can run what it built."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from benchwhy.builds import java_versions
from benchwhy.builds.java_versions import JavaVersions
from benchwhy.builds.modules import Module
from benchwhy.jmh.build.builder import ModuleBuild
from benchwhy.model.errors import FailureError
from benchwhy.system import console, jdk
from benchwhy.system.jdk import Jdk

_Built = TypeVar("_Built")


def declared(modules: Iterable[Module], *, wrapper: bool) -> JavaVersions:
    """Return the JDKs that can build all of some modules."""
    return java_versions.all_of(each.java & each.wrapper_java if wrapper else each.java for each in modules)


def build_with_fitting(default: Jdk, wanted: JavaVersions, build: Callable[[Jdk], _Built]) -> _Built:
    """Build with an installed JDK that the project declares, and again with another if the errors ask for it."""
    is_default_right = default.major in wanted and wanted.preferred in {None, default.major}
    chosen = default if is_default_right else wanted.choose(default, jdk.installed())
    asked, first_error = JavaVersions(), None
    while True:
        if chosen != default:
            console.say(
                "The project asks for another JDK than {default}, so JDK {version} builds it",
                default=default.version,
                version=chosen.version,
            )
        try:
            return build(chosen)
        except FailureError as error:
            needed = java_versions.of_failed_build(_log_of(error), chosen.major)
            if chosen.major in needed:
                raise
            asked, first_error = asked & needed, first_error or error
            if not (others := [each for each in jdk.installed() if each.major in asked]):
                raise first_error from None
            chosen = (wanted & asked).choose(asked.choose(chosen, others), others)


def to_measure(default: Jdk, builds: Sequence[ModuleBuild]) -> Jdk:
    """Return the default JDK if it can run the classes, and else the nearest that can."""
    modules = (build.module for build in builds)
    wanted = java_versions.all_of(
        java_versions.for_level(each.least_java, preview=True) if each.preview else JavaVersions(each.least_java)
        for each in modules
    )
    chosen = default if default.major in wanted else wanted.choose(default, jdk.installed())
    if chosen != default:
        console.say(
            "JDK {default} cannot run these classes, so they are measured on JDK {version}",
            default=default.version,
            version=chosen.version,
        )
    return chosen


def _log_of(error: FailureError) -> str:
    log = None if isinstance(error.failure, str) else error.failure.log
    return java_versions.read_text(Path(log)) if log else ""

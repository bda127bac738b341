"""The JVM flags that a project gives its benchmarks outside @Fork, without those that cannot be used."""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from benchwhy.system import processes
from benchwhy.system.jdk import Jdk

# Both sides would wait on one port for a debugger, or write one recording.
_DIAGNOSTIC = re.compile(r"-agentlib:jdwp|-Xrunjdwp|-Xdebug|-XX:StartFlightRecording|-XX:FlightRecorderOptions")


class ProjectFlags(NamedTuple):
    """The flags that are taken from one `origin`, by their kind as in a build's Output, and those `left_out`."""

    origin: str
    taken: dict[str, list[str]]
    left_out: list[str]


def usable(origin: str, flags: Mapping[str, Sequence[str]], jdk: Jdk) -> ProjectFlags:
    """Return flags without those that start a debugger or a recording, and those that a JDK does not know."""
    every = tuple(flag for of_kind in flags.values() for flag in of_kind)
    left_out = [*filter(_DIAGNOSTIC.match, every), *(_unknown(jdk, every) if every else ())]
    taken = {kind: [flag for flag in of_kind if flag not in left_out] for kind, of_kind in flags.items()}
    return ProjectFlags(origin, taken, left_out)


@functools.cache
def _unknown(jdk: Jdk, flags: tuple[str, ...]) -> tuple[str, ...]:
    """Return the flags that the JVM does not recognise. It ends at -Xinternalversion, before any flag has an effect."""
    errors = processes.capture([jdk.tool("java"), *flags, "-Xinternalversion"]).err
    match = re.search(r"Unrecognized (?:VM option '(.+)'|option: (.+))", errors)
    refused = tuple(flag for flag in flags if match and flag.endswith(match[1] or match[2]))
    if not refused or (not refused[0].startswith("-X") and "=" not in refused[0]):
        return ()
    return refused + _unknown(jdk, tuple(flag for flag in flags if flag not in refused))

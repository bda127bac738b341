"""The flags that tasks share. A task takes a whole group as one parameter."""

from collections.abc import Sequence
from typing import NamedTuple


class BuildFlags(NamedTuple):
    """Which project, and with which JDKs."""

    project: str = "."
    module: str | None = None
    java: Sequence[str] = ()
    build_java: str | None = None


class SelectionFlags(NamedTuple):
    """Which cases."""

    benchmark: Sequence[str] = ()
    param: Sequence[str] = ()
    suite: str | None = None


class OutputFlags(NamedTuple):
    """Where the results go, and in which language."""

    output: str | None = None
    lang: str = "en"


class ResumeFlags(NamedTuple):
    """Whether a run goes on from where it was interrupted. The flag's value is optional."""

    resume: str | bool | None = None


class DurationFlags(NamedTuple):
    """How long each fork runs."""

    warmup: str | None = None
    measure: str | None = None
    deadlock_timeout: str | None = None


class ScheduleFlags(NamedTuple):
    """How two sides share the machine."""

    pairs: str | None = None
    schedule: str = "auto"
    turn: str | None = None


class GateFlags(NamedTuple):
    """What fails the run."""

    gate: str | None = None
    strict: bool = False


class OneSideFlags(NamedTuple):
    """What is measured."""

    ref: str | None = None
    pr: str | None = None
    jar: str | None = None


class TwoSideFlags(NamedTuple):
    """What is compared with what."""

    base: str | None = None
    head: str | None = None
    pr: str | None = None
    overlay: bool = False
    base_jar: str | None = None
    head_jar: str | None = None
    base_java: str | None = None
    head_java: str | None = None
    base_jvm_args: Sequence[str] = ()
    head_jvm_args: Sequence[str] = ()
    base_env: Sequence[str] = ()
    head_env: Sequence[str] = ()
    base_property: Sequence[str] = ()
    head_property: Sequence[str] = ()


GROUPS = (
    BuildFlags,
    SelectionFlags,
    OutputFlags,
    ResumeFlags,
    DurationFlags,
    ScheduleFlags,
    GateFlags,
    OneSideFlags,
    TwoSideFlags,
)

_OF_A_SIDE = {
    "jar": "A built JMH jar, or a class path, as the {side}.",
    "java": "VERSION or a JDK's folder, for the {side} alone.",
    "jvm_args": "JVM flags for the {side} alone. Repeatable.",
    "env": "NAME=VALUE in the environment of the {side}'s forks. Repeatable.",
    "property": "NAME=VALUE, a Maven or Gradle property for the {side}'s build. Repeatable.",
}

HELP = {
    "project": "The project's folder. Default: here.",
    "module": "The folder of the benchmarks' module, if several have some.",
    "output": "A new or empty folder for the results. Default: one under .benchwhy/.",
    "benchmark": "REGEX, or a name such as Class.method. Repeatable.",
    "param": "NAME=VALUE or NAME=A,B in place of a @Param's values. Repeatable.",
    "suite": "NAME of a suite in benchwhy.toml.",
    "java": "VERSION or a JDK's folder. Repeatable. Default: JAVA_HOME, or java on PATH.",
    "build_java": "VERSION or a JDK's folder, to build with. Default: the JDK that is measured.",
    "lang": "The report's language: en (default) or zh.",
    "ref": "A commit, branch or tag. Default: the working tree.",
    "pr": "The number of a pull request, to fetch and measure.",
    "jar": "A built JMH jar, or a class path, in place of a ref.",
    "base": "The ref to compare against; REF... is its merge base with the head. Default: that of the default branch.",
    "head": "The ref to judge. Default: the working tree.",
    "overlay": "Run the head's benchmarks on the base's code.",
    "schedule": "auto (default), lockstep, together for both sides at once, or forks for whole forks in turn.",
    "warmup": "How long each fork warms up, such as 5s. Default: as long as it needs.",
    "measure": "How long each fork is measured, such as 2s. Default: chosen for the benchmark.",
    "deadlock_timeout": "How long a process may make no progress. Default: DEADLOCK_TIMEOUT_SECONDS, or 60s.",
    "resume": "Continue the interrupted run in this folder. Default: the one in --output, or the latest.",
    "jmh": "What would follow `--`, as one line with a shell's quoting.",
    "shard": "I/N, to measure the Ith of N parts of the cases. `report` merges them.",
    "turn": "The length of a turn, such as 50ms. Default: chosen for the benchmark.",
    "threshold": "The smallest change that matters, in per cent. Default: 3.",
    "gate": "METRIC,... that decide the verdict. `time` is the mean alone. Default: all that have a direction.",
    "strict": "Exit 5 if an inconclusive case may be slower by more than its threshold.",
    "over": "NAME of the parameter that is the size. Default: each that looks like one.",
    "pairs": "Measure exactly this many pairs of forks.",
    **{f"{side}_{flag}": text.format(side=side) for side in ("base", "head") for flag, text in _OF_A_SIDE.items()},
}

"""The JMH options that follow `--`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from benchwhy.config import quantities
from benchwhy.model.errors import UserError
from benchwhy.model.units import MODES
from benchwhy.text.translation import suggest, translate

_BOOLEAN = "(?i)true|false|yes|no"
# Given to JMH as they are, with the form that JMH accepts.
_PASSED = {
    "-t": r"[1-9]\d*|max",
    "-tg": r"\d+(,\d+)*",
    "-tu": "ns|us|ms|s|m|h",
    "-bs": r"[1-9]\d*",
    "-wbs": r"[1-9]\d*",
    "-opi": r"[1-9]\d*",
    "-si": _BOOLEAN,
    "-gc": _BOOLEAN,
    "-to": r"\d+ ?[a-z]*",
}
_READ = ("-f", "-wi", "-w", "-i", "-r", "-bm", "-p", "-e", "-prof", "-jvmArgs", "-jvmArgsPrepend", "-jvmArgsAppend")
# benchwhy always stops a case on an error, prints its own progress, and runs its own pilot.
_WITHOUT_EFFECT = ("-foe", "-v", "-wf")
_MODE_NAMES = dict(zip(("throughput", "averagetime", "sampletime", "singleshottime"), MODES, strict=True))


@dataclass(frozen=True)
class JmhOptions:
    """The user's options for JMH. None means that an option was not given."""

    forks: int | None = None
    warmup_count: int | None = None
    warmup_seconds: float | None = None
    measure_count: int | None = None
    measure_seconds: float | None = None
    modes: list[str] = field(default_factory=list)
    params: list[str] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)
    excludes: list[str] = field(default_factory=list)
    prepend: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    append: list[str] = field(default_factory=list)
    passed: dict[str, str] = field(default_factory=dict)
    profilers: list[str] = field(default_factory=list)

    @property
    def conditions(self) -> list[str]:
        """The options that change every score, and that a case's own fields do not show."""
        return [word for option in self.passed.items() if option[0] not in {"-tu", "-to", "-t"} for word in option]

    @property
    def for_jmh(self) -> dict[str, str]:
        """The options that JMH itself resolves against a benchmark's annotations."""
        counts = {"-wi": self.warmup_count, "-i": self.measure_count}
        times = {"-w": self.warmup_seconds, "-r": self.measure_seconds}
        return (
            self.passed
            | {option: str(count) for option, count in counts.items() if count is not None}
            | {option: _time_value(seconds) for option, seconds in times.items() if seconds}
        )


def parse(arguments: Sequence[str], *, for_profile: bool = False) -> JmhOptions:
    """Read the options, and refuse those that benchwhy cannot honour."""
    given, includes = _by_option(arguments, {"-prof"} if for_profile else set())

    def label(option: str) -> str:
        return translate("JMH's {option}", option=option)

    def count(option: str, least: int) -> int | None:
        return quantities.count(given[option][-1], label(option), least) if option in given else None

    def seconds(option: str) -> float | None:
        return quantities.seconds(given[option][-1], label(option)) if option in given else None

    def listed(option: str) -> list[str]:
        return [item for value in given.get(option, []) for item in value.split(",")]

    def jvm_flags(option: str) -> list[str]:
        return quantities.jvm_flags(given.get(option, []))

    passed = {option: values[-1] for option, values in given.items() if option in _PASSED}
    for option, value in passed.items():
        if not re.fullmatch(_PASSED[option], value):
            raise UserError(
                "JMH's {option} cannot be '{value}'. See `java -jar benchmarks.jar -h`.", option=option, value=value
            )
    return JmhOptions(
        forks=count("-f", 1),
        warmup_count=count("-wi", 0),
        warmup_seconds=seconds("-w"),
        measure_count=count("-i", 1),
        measure_seconds=seconds("-r"),
        modes=[_mode(name) for name in listed("-bm")],
        params=given.get("-p", []),
        includes=includes,
        excludes=listed("-e"),
        prepend=jvm_flags("-jvmArgsPrepend"),
        flags=jvm_flags("-jvmArgs"),
        append=jvm_flags("-jvmArgsAppend"),
        passed=passed,
        profilers=given.get("-prof", []),
    )


def honoured(words: Sequence[str]) -> list[str]:
    """Return those of some options, each with its value, that benchwhy can honour."""
    kept: list[str] = []
    for option in zip(words[::2], words[1::2], strict=True):
        with suppress(UserError):
            parse(option)
            kept += option
    return kept


def _by_option(arguments: Sequence[str], allowed: set[str]) -> tuple[dict[str, list[str]], list[str]]:
    given: dict[str, list[str]] = {}
    includes = []
    remaining = iter(arguments)
    for argument in remaining:
        option, equals, attached = argument.partition("=")
        if not argument.startswith("-"):
            includes.append(argument)
        elif option not in allowed and (reason := _reason_to_refuse(option)):
            raise UserError("JMH's {option} cannot be used here: {reason}.", option=option, reason=reason)
        elif option not in (known := (*_READ, *_PASSED, *_WITHOUT_EFFECT)):
            is_jvm_flag = option.startswith(("-X", "-D"))
            raise UserError(
                "{option} is not an option of JMH. benchwhy's own flags go before `--`. {hint}",
                option=option,
                hint=translate("Give JVM flags with -jvmArgsAppend.") if is_jvm_flag else suggest(option, known),
            )
        elif (value := attached if equals else next(remaining, None)) is None:
            raise UserError("JMH's {option} needs a value.", option=option)
        else:
            given.setdefault(option, []).append(value)
    return given, includes


def _reason_to_refuse(option: str) -> str | None:
    return {
        "-prof": translate("a profiler changes the scores. Use `benchwhy profile` or `benchwhy explain`"),
        "-jvm": translate("choose the JDK with --java"),
        **dict.fromkeys(("-o", "-rf", "-rff"), translate("the results go into --output")),
        **dict.fromkeys(("-wm", "-wmb"), translate("each fork runs one benchmark")),
        **dict.fromkeys(("-l", "-lp"), translate("use `benchwhy list`")),
    }.get(option)


def _time_value(seconds: float) -> str:
    """Return a time as JMH reads it: a whole number that fits in an int, and a unit."""
    return f"{max(1, round(seconds * 1e6))}us" if seconds < 1000 else f"{round(seconds * 1e3)}ms"


def _mode(name: str) -> str:
    mode = _MODE_NAMES.get(name.lower(), name.lower())
    if mode not in {*MODES, "all"}:
        raise UserError("JMH has no mode '{name}'. {hint}", name=name, hint=suggest(name, MODES))
    return mode

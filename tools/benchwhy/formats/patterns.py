"""Durations and rates in any log, found by regular expressions with named groups."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from benchwhy.formats import pasted
from benchwhy.formats.numbers import GROUPING, printed
from benchwhy.formats.result import LONGEST_LINE, Key, Result, UnreadableError, lines
from benchwhy.model import units
from benchwhy.model.measurements import Reading

_NUMBER = rf"\d(?:[\d.,{GROUPING}]| (?=\d{{3}}))*(?:[eE][-+]?\d+)?"
_DURATION = rf"(?P<time>{_NUMBER} ?[a-zµμ]*)"
_PART = re.compile(rf"\s*({_NUMBER}|\.\d+)\s*([^\W\d]*)")
_AMOUNT = re.compile(rf"({_NUMBER}|\.\d+)\s*(.*)")
_UNIT = re.compile(r"\s*([^\W\d]*(?:(?:[/-]| per )[^\W\d]+)*)")
# The signs that a number continues before a match, or after it.
_DIGITS_BEFORE = re.compile(rf"(?<=\d[.{GROUPING}])\d|(?<=\d,)\d{{3}}(?!\d)")
_DIGITS_AFTER = re.compile(rf"(?<=\d)(?:[.{GROUPING}]\d|,\d{{3}}(?!\d))")
# gtest frames each case, and numbers those of a parameterised test.
_GTEST_CASE = re.compile(r"\[ RUN +\] (\S+?)(?:/(\d+))?\s*$")
_GTEST_FAILURE = re.compile(r"\[ +FAILED +\] \S+.*\(\d+ ms\)")
# The lines that bear on results whatever the patterns are.
FRAMES = (_GTEST_CASE.pattern, _GTEST_FAILURE.pattern)
_ROLES = {"time", "unit", "count", "name", "fork"}


@dataclass(frozen=True)
class Patterns:
    """A format of regular expressions. A match with a `time` is a result, and any other describes the results after it.

    `unit` is for a time that is printed without one.
    """

    expressions: Sequence[str]
    unit: str | None = None

    def recognises(self, text: str) -> bool:
        """Tell whether a line has a time."""
        timed = [re.compile(expression) for expression in self.expressions if "(?P<time>" in expression]
        return bool(timed) and any(matches for _, _, matches in _matches(text, timed))

    def read(self, text: str) -> list[Result]:
        """Return the results. Repeated lines are iterations of one fork, unless their `fork` groups differ."""
        collector = _Collector(self.unit)
        compiled = [re.compile(expression) for expression in self.expressions]
        context: dict[str, str] = {}
        test, awaits_time = "", False
        for number, line, matches in _matches(text, compiled):
            if gtest_case := _GTEST_CASE.search(line):
                test, context = gtest_case[1], {"case": f"#{gtest_case[2]}"} if gtest_case[2] else {}
            elif test and _GTEST_FAILURE.search(line):
                collector.fail(test, context, line.strip())
            for match in matches:
                groups = {name: value.strip() for name, value in match.groupdict().items() if value is not None}
                if awaits_time := "time" not in groups:
                    context |= groups
                else:
                    collector.add(test, context | groups | _time_in_full(match, number), number)
        if awaits_time and not test and not text.endswith(("\n", "\r")):
            raise UnreadableError(text.count("\n") + 1, "it is cut off before the result that it has begun.")
        return collector.results()


# Mesos's allocator benchmarks, as they have been worded, and any `X took 5ms` in a gtest case.
MESOS = Patterns(
    (
        r"Agent resource object count: (?P<objects>\d+) \((?P<roles>\d+) roles, (?P<reservations>\d+) reservations"
        r" per role, (?P<ranges>\d+) ranges",
        rf"\d+ (?P<name>\w+) operations took .*, each takes {_DURATION}",
        r"Agent resources size: (?P<resources>\d+) \((?P<frameworks>\d+) frameworks\)",
        rf"Made \d+ (?P<name>[a-z ]+) operations in {_DURATION}",
    )
)
TOOK = Patterns((rf"^\s*(?P<name>[^\W\d][\w ()-]*?) took {_DURATION}\s*$",))


class _Collector:
    """The times of each case by fork, in the unit in which its benchmark was first printed."""

    def __init__(self, unit: str | None) -> None:
        self._unit = unit
        self._units: dict[str, str] = {}
        self._results: dict[Key, Result] = {}
        self._forks: dict[Key, dict[str, list[float]]] = {}

    def add(self, test: str, groups: dict[str, str], line: int) -> None:
        name = ".".join(filter(None, (test, groups.get("name")))) or "time"
        value, step, unit = _score(groups, self._unit, line)
        first_unit = self._units.setdefault(name, unit)
        if (factor := units.factor(unit, first_unit)) is None:
            raise UnreadableError(
                line,
                "{name} is in {unit} here and in {first} above, which do not convert.",
                name=name,
                unit=unit,
                first=first_unit,
            )
        result = Result(name, _params(groups), "thrpt" if units.is_rate(unit) else "avgt", 0, Reading(first_unit))
        reading = self._results.setdefault(result.key, result).reading or Reading("")
        reading.step = max(reading.step, step * factor)
        forks = self._forks.setdefault(result.key, {})
        forks.setdefault(groups.get("fork", ""), []).append(value * factor)

    def fail(self, test: str, groups: dict[str, str], message: str) -> None:
        results = [result for result in self._results.values() if result.benchmark.startswith(test)]
        results = [result for result in results if result.params.get("case") == groups.get("case")]
        blank = Result(test, _params(groups), "avgt", 0, None)
        for result in results or [self._results.setdefault(blank.key, blank)]:
            result.failure = message

    def results(self) -> list[Result]:
        for key, forks in self._forks.items():
            if reading := self._results[key].reading:
                reading.iterations, reading.forks = list(forks.values()), list(map(fmean, forks.values()))
        return list(self._results.values())


def _matches(text: str, compiled: Sequence[re.Pattern[str]]) -> Iterator[tuple[int, str, list[re.Match[str]]]]:
    """Yield each line with its number and matches.

    A tag such as `[put]` may be the program's own, so an expression is tried with the line's prefix first.
    """
    prefixed_lines = pasted.with_prefixes(text).split("\n")
    for number, line in lines(pasted.plain(text)):
        prefixed = prefixed_lines[number - 1]
        is_usable = prefixed != line and len(prefixed) <= LONGEST_LINE and "\r" not in prefixed
        matches = ((is_usable and expression.search(prefixed)) or expression.search(line) for expression in compiled)
        yield number, line, list(filter(None, matches))


def _time_in_full(match: re.Match[str], line: int) -> dict[str, str]:
    """Return the time with the unit of a rate that follows it. Refuse a match that takes only part of a number."""
    (start, end), text = match.span("time"), match.string
    is_cut_before = start == match.start() and _DIGITS_BEFORE.match(text, start)
    if is_cut_before or (end == match.end() and _DIGITS_AFTER.match(text, end)):
        raise UnreadableError(line, "the pattern's time takes only {time:.40} of a longer number.", time=match["time"])
    number = _PART.match(text, start)
    unit = _UNIT.match(text, number.end(1)) if number else None
    return {"time": f"{number[1]} {unit[1]}"} if number and unit and units.is_rate(unit[1]) else {}


def _score(groups: dict[str, str], default_unit: str | None, line: int) -> tuple[float, float, str]:
    """Return a rate or the time of one operation, the value of its last digit, and its unit."""
    amount = _AMOUNT.fullmatch(groups["time"])
    if amount and units.is_rate(unit := amount[2] or groups.get("unit", "")):
        return *printed(amount[1], line), unit
    time, unit = groups["time"].removesuffix("/op"), groups.get("unit", "").removesuffix("/op")
    nanos, step, unit = _duration(time, unit or default_unit, line)
    count = groups.get("count", "1")
    operations = printed(count, line, "," if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", count) else ".")[0]
    if not operations:
        raise UnreadableError(line, "its count of operations is 0.")
    return nanos / operations / units.NANOS[unit], step / operations / units.NANOS[unit], f"{unit}/op"


def _params(groups: dict[str, str]) -> dict[str, str]:
    return {name: groups[name] for name in sorted(groups, key=lambda name: name == "case") if name not in _ROLES}


def _duration(text: str, unit: str | None, line: int) -> tuple[float, float, str]:
    """Return the nanoseconds, those of the last digit, and the unit. A time can have parts, as Go's 1m30.5s."""
    parts = _PART.findall(text)
    if not parts or _PART.sub("", text) or not all(suffix for _, suffix in parts[:-1]):
        raise UnreadableError(line, "'{text:.40}' is not a duration.", text=text)
    nanos = 0.0
    for number, suffix in parts:
        name = units.time_unit(suffix or unit or "")
        if name is None and (suffix or unit):
            raise UnreadableError(line, "'{unit}' is not a unit of time. Is the line cut off?", unit=suffix or unit)
        if name is None:
            raise UnreadableError(
                line, "{text} has no unit. Is the line cut off? If not, set unit under [harness].", text=text
            )
        value, step = printed(number, line)
        nanos += value * units.NANOS[name]
    return nanos, step * units.NANOS[name or ""], name or ""

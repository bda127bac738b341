"""Durations in any log, found by regular expressions with named groups."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from benchwhy.analysis import units
from benchwhy.formats.result import Key, Result, UnreadableError, lines, printed
from benchwhy.results import Reading

_DURATION = r"(?P<time>\d[\d.,]*(?:e[-+]?\d+)? ?[a-zµμ]*)"
_PART = re.compile(r"\s*(\d[\d.,]*(?:[eE][-+]?\d+)?|\.\d+)\s*([^\W\d]*)")
# gtest frames each case, and numbers those of a parameterised test.
_GTEST_CASE = re.compile(r"\[ RUN +\] (\S+?)(?:/(\d+))?\s*$")
_GTEST_FAILURE = re.compile(r"\[ +FAILED +\] \S+.*\(\d+ ms\)")
_ROLES = {"time", "unit", "count", "name", "fork"}


@dataclass(frozen=True)
class Patterns:
    """A line that has a `time` is a result. The groups of any other line hold for the results after it.

    `unit` is for a time that is printed without one.
    """

    expressions: Sequence[str]
    unit: str | None = None

    def recognises(self, text: str) -> bool:
        """Tell whether a line has a time."""
        timed = [re.compile(each) for each in self.expressions if "(?P<time>" in each]
        return bool(timed) and any(each.search(line) for _, line in lines(text) for each in timed)

    def read(self, text: str) -> list[Result]:
        """Repeated lines are iterations of one fork, unless their `fork` groups differ."""
        found = _Found(self.unit)
        compiled = [re.compile(each) for each in self.expressions]
        context: dict[str, str] = {}
        test, awaited = "", False
        for number, line in lines(text):
            if begun := _GTEST_CASE.search(line):
                test, context = begun[1], {"case": f"#{begun[2]}"} if begun[2] else {}
            elif test and _GTEST_FAILURE.search(line):
                found.fail(test, context, line.strip())
            for match in filter(None, (each.search(line) for each in compiled)):
                groups = {name: value.strip() for name, value in match.groupdict().items() if value is not None}
                if awaited := "time" not in groups:
                    context |= groups
                else:
                    found.add(test, context | groups, number)
        if awaited and not test and not text.endswith(("\n", "\r")):
            raise UnreadableError(text.count("\n") + 1, "it is cut off before the result that it has begun.")
        return found.results()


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


class _Found:
    """The times of each case by fork, in the unit in which its benchmark was first printed."""

    def __init__(self, unit: str | None) -> None:
        self._unit = unit
        self._units: dict[str, str] = {}
        self._results: dict[Key, Result] = {}
        self._forks: dict[Key, dict[str, list[float]]] = {}

    def add(self, test: str, groups: dict[str, str], line: int) -> None:
        name = ".".join(filter(None, (test, groups.get("name")))) or "time"
        nanos, step, unit = _duration(groups["time"], groups.get("unit") or self._unit, line)
        count = printed(re.sub(r"[,_ ]", "", groups.get("count", "1")), line)[0]
        if not count:
            raise UnreadableError(line, "its count of operations is 0.")
        unit = self._units.setdefault(name, unit)
        new = Result(name, _params(groups), "avgt", 0, Reading(f"{unit}/op"))
        reading = self._results.setdefault(new.key, new).reading or Reading("")
        reading.step = max(reading.step, step / count / units.NANOS[unit])
        forks = self._forks.setdefault(new.key, {})
        forks.setdefault(groups.get("fork", ""), []).append(nanos / count / units.NANOS[unit])

    def fail(self, test: str, groups: dict[str, str], said: str) -> None:
        own = [each for each in self._results.values() if each.benchmark.startswith(test)]
        own = [each for each in own if each.params.get("case") == groups.get("case")]
        blank = Result(test, _params(groups), "avgt", 0, None)
        for result in own or [self._results.setdefault(blank.key, blank)]:
            result.failure = said

    def results(self) -> list[Result]:
        for key, forks in self._forks.items():
            if reading := self._results[key].reading:
                reading.iterations, reading.forks = list(forks.values()), list(map(fmean, forks.values()))
        return list(self._results.values())


def _params(groups: dict[str, str]) -> dict[str, str]:
    return {name: groups[name] for name in sorted(groups, key=lambda name: name == "case") if name not in _ROLES}


def _duration(text: str, unit: str | None, line: int) -> tuple[float, float, str]:
    """Return the nanoseconds, those of the last digit, and the unit. A time can have parts, as Go's 1m30.5s."""
    parts = _PART.findall(text)
    if not parts or _PART.sub("", text):
        raise UnreadableError(line, f"'{text[:40]}' is not a duration.")
    nanos = 0.0
    for number, spelled in parts:
        name = units.time_unit(spelled or unit or "")
        if name is None and (spelled or unit):
            raise UnreadableError(line, f"'{spelled or unit}' is not a unit of time. Is the line cut off?")
        if name is None:
            raise UnreadableError(line, f"{text} has no unit. Is the line cut off? If not, set unit under [harness].")
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", number):
            raise UnreadableError(line, f"the comma in {number} may mark decimals or thousands. Print it plainly.")
        value, step = printed(re.sub(r",(?=\d{3}[,.])|(?<=,\d{3}),", "", number), line)
        nanos += value * units.NANOS[name]
    return nanos, step * units.NANOS[name or ""], name or ""

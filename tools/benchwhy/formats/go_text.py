"""What `go test -bench` prints."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, median

from benchwhy.formats import go_names, numbers
from benchwhy.formats.go_names import Names
from benchwhy.formats.numbers import GROUPING
from benchwhy.formats.result import Key, Result, UnreadableError, lines
from benchwhy.model import units
from benchwhy.model.findings import Metric
from benchwhy.model.notices import Failure
from benchwhy.model.run import Reading

# Output that lacks a line end stands before a name, or before the figures.
_NAME = re.compile(r"^\s*(Benchmark(?![a-z])\S*)|(Benchmark(?![a-z])[^\s(]\S*)(?= *\t)")
_VALUE = rf"(?:-?\d[\d.,{GROUPING}]*(?:[eE][-+]?\d+)?|NaN|[+-]Inf)"
_PAIR = rf"\s+{_VALUE}\s+(?![\d.,]+(?:\s|$))\S+"
# A unit is any word. Only between Go's own tabs can it be a number.
_FIGURES = re.compile(rf"\s*\d[\d,.{GROUPING}]*((?:\t *{_VALUE} \S+)+|(?:{_PAIR})+)\s*")
_AFTER_OUTPUT = re.compile(rf"\d(\t +{_VALUE} ns/op(?:\t *{_VALUE} \S+)*)\s*$")
_BEFORE_REMARK = re.compile(rf"\s*\d+(\s+{_VALUE} ns/op(?:{_PAIR})*)\s+[^\d\s]")
_DAMAGED = re.compile(rf"\s*\d[\d\s.,{GROUPING}]*ns/op")
_SIGN = re.compile(rf"^\s*Benchmark\S*\s+\d[\d,]*\s+{_VALUE} \S|^\s*goos: |--- FAIL: Benchmark")
_NOT_FINITE = {"NaN", "+Inf", "-Inf"}
_TIME = "ns/op"
_MEMORY = ("B/op", "allocs/op")
_SETTING = re.compile(r"\s*(pkg|goos|goarch|cpu): +(.*?)\s*")
_UNIT_SETTING = re.compile(r"\s*Unit (\S+) .*\bbetter=(higher|lower)\b")
_END = re.compile(r"\s*PASS\s*$|ok\s")
# What ends a test binary, and the line with which `go test` then names its package.
_CRASH = re.compile(r"(?:^|\t)\s*((?:panic|fatal error|signal): .*)")
_FAILED_PACKAGE = re.compile(r"\s*FAIL\s+(\S+)\s+(?:\d[\d.]*s|\[.*\])\s*$")
_FRAME = re.compile(r"^\s*\S+\.(Benchmark\w*)(?:\.func[\d.]+)?\(")
_UNNAMED = "Benchmark"
_SETUP = {"goos": "system", "goarch": "architecture", "cpu": "machine"}

# Which way each unit is better, `higher` or `lower`, where the settings say.
Directions = Mapping[str, str | None]


@dataclass
class _Seen:
    """What was printed under one name, from `line` on: each metric's values, by the process that printed them."""

    line: int
    process: int
    setup: dict[str, str]
    values: dict[str, dict[int, list[float]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(list)))
    steps: dict[str, float] = field(default_factory=dict)
    failure: Failure | str | None = None


@dataclass
class _Output:
    """A whole text. `names` has the names with figures of each package's processes, each with its line."""

    seen: dict[tuple[str, str], _Seen] = field(default_factory=dict)
    names: dict[tuple[str, int], dict[str, int]] = field(default_factory=lambda: defaultdict(dict))
    directions: dict[str, str] = field(default_factory=dict)


def recognises(text: str) -> bool:
    """Tell whether a line is a benchmark's result, or its failure."""
    return any(_SIGN.search(line) for _, line in lines(text))


def read(text: str, directions: Directions | None = None, known: Collection[str] = ()) -> list[Result]:
    """Return the results. `directions` say which way a unit is better, and `known` are names without CPUs.

    The lines of -count come from one process. Another begins with its own header, or after a PASS.
    """
    numbered = list(lines(text))
    output = _parse(numbered)
    processes: dict[tuple[str, int], Names] = defaultdict(lambda: Names({}, known))
    processes |= {process: Names(names, known) for process, names in output.names.items()}
    parents = {(package, name.rpartition("/")[0]) for package, name in output.seen}
    directions = output.directions | {unit: way for unit, way in (directions or {}).items() if way}
    results: dict[Key, Result] = {}
    for (package, name), seen in output.seen.items():
        if seen.steps or (package, name) not in parents:
            result = _identified(package, name, processes[package, seen.process])
            _add_score(result, seen, directions)
            if (other := results.setdefault(result.key, result)) is not result and result.reading:
                if other.reading:
                    raise UnreadableError(seen.line, f"{name} and {other.printed_name} name one case. Rename one.")
                result.failure, results[result.key] = other.failure, result
            other.failure = other.failure or result.failure
    last_processes = {package: names for (package, _), names in processes.items()}
    crashes = _crashes(numbered) if any(sign in text for sign in ("FAIL", "panic:", "fatal error:", "signal:")) else ()
    return [*results.values(), *(_crash(*crash, last_processes.get(crash[0]) or Names({}, known)) for crash in crashes)]


def _parse(numbered: Sequence[tuple[int, str]]) -> _Output:
    output = _Output()
    setup: dict[str, str] = {}
    package, name, process = "", "", 0
    for position, (number, line) in enumerate(numbered, 1):
        if setting := _SETTING.fullmatch(line):
            package = setting[2] if setting[1] == "pkg" else package
            setup = setup | ({_SETUP[setting[1]]: setting[2]} if setting[1] in _SETUP else {})
            process += setting[1] == "goos"
        elif _END.match(line):
            name, process = "", process + 1
        elif better := _UNIT_SETTING.match(line):
            output.directions[better[1]] = better[2]
        elif failed := re.search(r"--- FAIL: (Benchmark\S*)", line):
            said = [below.strip() for _, below in numbered[position : position + 4] if below.startswith(" ")]
            seen = output.seen.setdefault((package, failed[1]), _Seen(number, process, setup))
            name, seen.failure = "", "\n".join([failed[0], *said])
        else:
            # What a benchmark prints comes between its name and its figures.
            named, rest = _name_and_rest(line)
            name = named or name
            words = _figures(rest, is_named=bool(named)) if name else []
            if named and position == len(numbered) and _is_cut(words, output):
                raise UnreadableError(number, "the line is cut off.")
            if words:
                output.names[package, process].setdefault(name, number)
                if (package, name) not in output.seen:
                    output.seen[package, name] = _Seen(number, process, setup)
                _note(output.seen[package, name], words, process, number)
                name = ""
            elif named and _DAMAGED.match(rest):
                raise UnreadableError(number, f"{named} is not followed by a count, and then values with units.")
    return output


def _name_and_rest(line: str) -> tuple[str, str]:
    named = _NAME.search(line)
    return (named[1] or named[2], line[named.end() :]) if named else ("", line)


def _figures(text: str, *, is_named: bool) -> list[str]:
    """Return the values and units in turn, if the text after a name holds any."""
    figures = _FIGURES.fullmatch(text) or _AFTER_OUTPUT.search(text) or (is_named and _BEFORE_REMARK.match(text))
    return re.findall(r"[^ \t]+", figures[1]) if figures else []


def _is_cut(words: Sequence[str], output: _Output) -> bool:
    """Tell whether a last line without a line end stops before its figures, or inside a unit."""
    whole = {_TIME, "MB/s", *_MEMORY, *(unit for seen in output.seen.values() for unit in seen.steps)}
    return not words or (words[-1] not in whole and any(unit.startswith(words[-1]) for unit in whole))


def _crashes(numbered: Sequence[tuple[int, str]]) -> Iterator[tuple[str, str, str]]:
    """Yield the package, benchmark and cause for each test binary that died, or that failed with no `--- FAIL`.

    The benchmark is the one whose name was printed last with no figures, or else the one in the stack trace.
    """
    package, running, cause, is_told = "", "", "", False
    for _, line in numbered:
        failed = _FAILED_PACKAGE.match(line)
        if failed and (cause or not is_told):
            yield failed[1] if package else "", running, cause or line.strip()
        if failed or _END.match(line):
            running, cause, is_told = "", "", False
        elif (setting := _SETTING.fullmatch(line)) and setting[1] == "pkg":
            package = setting[2]
        elif cause:
            running = running or next(iter(_FRAME.findall(line)), "")
        else:
            named, rest = _name_and_rest(line)
            running = "" if _figures(rest, is_named=bool(named)) else named or running
            cause, is_told = next(iter(_CRASH.findall(line)), ""), is_told or "--- FAIL: Benchmark" in line
    if cause:
        yield package, running, cause


def _crash(package: str, name: str, cause: str, names: Names) -> Result:
    result = _identified(package, name or _UNNAMED, names)
    result.failure, result.aborted = cause[:300], f"{package}." if package else ""
    return result


def _note(seen: _Seen, words: list[str], process: int, line: int) -> None:
    for text, unit in zip(words[::2], words[1::2], strict=True):
        value, step = (math.nan, 0.0) if text in _NOT_FINITE else numbers.printed(text.lstrip("-"), line)
        seen.steps[unit] = max(step, seen.steps.get(unit, 0))
        if math.isfinite(value):
            seen.values[unit][process].append(-value if text.startswith("-") else value)


def _identified(package: str, name: str, names: Names) -> Result:
    stem, cpus = names.split(name)
    return Result(*go_names.identify(package, stem), "avgt", cpus, None, printed_name=f"{package} {name}".strip())


def _add_score(result: Result, seen: _Seen, directions: Directions) -> None:
    """Add the score, which is the median as in benchstat. A fork counts with its mean, which keeps a rare stall.

    A benchmark that prints no ns/op is scored by its first own metric of which it is known which way is better.
    """
    result.failure = seen.failure
    own_units = [_TIME] if _TIME in seen.steps else [unit for unit in seen.steps if unit not in _MEMORY]
    scored = [unit for unit in own_units or seen.steps if unit in seen.values]
    scored = [unit for unit in scored if min(map(min, seen.values[unit].values())) >= 0]
    if not scored:
        result.failure = seen.failure or Failure("no-number")
        return
    unit = next((unit for unit in scored if unit in directions or units.direction(unit)), None)
    if unit is None:
        raise UnreadableError(
            seen.line,
            f"{result.benchmark} has no ns/op, and it is not known whether more {scored[0][:40]} is better. "
            f'Set direction under [metrics."{scored[0][:40]}"] in benchwhy.toml.',
        )
    medians = {name: median(v for fork in forks.values() for v in fork) for name, forks in seen.values.items()}
    iterations = list(seen.values[unit].values())
    result.mode = "thrpt" if (directions.get(unit) or units.direction(unit)) == "higher" else "avgt"
    result.reading = Reading(
        unit,
        list(map(fmean, iterations)),
        iterations,
        score=medians.pop(unit),
        step=seen.steps[unit],
        metrics=[
            Metric(name, value, name, list(map(fmean, seen.values[name].values())), step=seen.steps[name])
            for name, value in medians.items()
        ],
        setup=seen.setup,
    )

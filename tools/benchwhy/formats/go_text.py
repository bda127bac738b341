"""The output of `go test -bench`."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from statistics import fmean, median

from benchwhy.formats import go_names, numbers
from benchwhy.formats.go_names import ProcessNames
from benchwhy.formats.numbers import GROUPING
from benchwhy.formats.result import Key, Result, UnreadableError, lines
from benchwhy.model import units
from benchwhy.model.findings import Metric
from benchwhy.model.measurements import Reading
from benchwhy.model.notices import Failure

# Output that lacks a line end stands before a name, or before the figures.
_NAME = re.compile(r"^\s*(Benchmark(?![a-z])\S*)|(Benchmark(?![a-z])[^\s(]\S*)(?= *\t)")
_VALUE = rf"(?:-?\d[\d.,{GROUPING}]*(?:[eE][-+]?\d+)?|NaN|[+-]Inf)"
_PAIR = rf"\s+{_VALUE}\s+(?![\d.,]+(?:\s|$))\S+"
# A unit is any word. Only between Go's own tabs can it be a number.
_FIGURES = re.compile(rf"\s*\d[\d,.{GROUPING}]*((?:\t *{_VALUE} \S+)+|(?:{_PAIR})+)\s*")
_AFTER_OUTPUT = re.compile(rf"\d(\t +{_VALUE} ns/op(?:\t *{_VALUE} \S+)*)\s*$")
_BEFORE_REMARK = re.compile(rf"\s*\d+(\s+{_VALUE} ns/op(?:{_PAIR})*)\s+[^\d\s]")
_DAMAGED = re.compile(rf"\s*\d[\d\s.,{GROUPING}]*ns/op")
_RECOGNISABLE = re.compile(rf"^\s*Benchmark\S*\s+\d[\d,]*\s+{_VALUE} \S|^\s*goos: |--- FAIL: Benchmark")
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
class _Samples:
    """The values that were printed under one name, by unit and then by process. `line` is the first of their lines."""

    line: int
    process: int
    setup: dict[str, str]
    values: dict[str, dict[int, list[float]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(list)))
    steps: dict[str, float] = field(default_factory=dict)
    failure: Failure | str | None = None


@dataclass
class _Output:
    """A parsed text. `samples` is by package and name. `names` has each result's line, by package and process."""

    samples: dict[tuple[str, str], _Samples] = field(default_factory=dict)
    names: dict[tuple[str, int], dict[str, int]] = field(default_factory=lambda: defaultdict(dict))
    directions: dict[str, str] = field(default_factory=dict)


def recognises(text: str) -> bool:
    """Tell whether a line is a benchmark's result, or its failure."""
    return any(_RECOGNISABLE.search(line) for _, line in lines(text))


def read(text: str, directions: Directions | None = None, known: Collection[str] = ()) -> list[Result]:
    """Return the results. `directions` say which way a unit is better, and `known` are names without CPUs.

    The lines of -count come from one process. Another begins with its own header, or after a PASS.
    """
    numbered = list(lines(text))
    output = _parse(numbered)
    processes = {process: ProcessNames(names, known) for process, names in output.names.items()}
    no_names = ProcessNames({}, known)
    parents = {(package, name.rpartition("/")[0]) for package, name in output.samples}
    directions = output.directions | {unit: way for unit, way in (directions or {}).items() if way}
    results: dict[Key, Result] = {}
    for (package, name), samples in output.samples.items():
        if samples.steps or (package, name) not in parents:
            result = _empty_result(package, name, processes.setdefault((package, samples.process), no_names))
            _add_score(result, samples, directions)
            if (other := results.setdefault(result.key, result)) is not result and result.reading:
                if other.reading:
                    names = {"name": name, "other": other.printed_name}
                    raise UnreadableError(samples.line, "{name} and {other} name one case. Rename one.", **names)
                result.failure, results[result.key] = other.failure, result
            other.failure = other.failure or result.failure
    last_processes = {package: names for (package, _), names in processes.items()}
    crashes = _crashes(numbered) if any(sign in text for sign in ("FAIL", "panic:", "fatal error:", "signal:")) else ()
    crashed = [_crash_result(*crash, last_processes.get(crash[0], no_names)) for crash in crashes]
    return [*results.values(), *crashed]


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
            details = [below.strip() for _, below in numbered[position : position + 4] if below.startswith(" ")]
            samples = output.samples.setdefault((package, failed[1]), _Samples(number, process, setup))
            name, samples.failure = "", "\n".join([failed[0], *details])
        else:
            # What a benchmark prints comes between its name and its figures.
            new_name, rest = _name_and_rest(line)
            name = new_name or name
            words = _figures(rest, is_named=bool(new_name)) if name else []
            if new_name and position == len(numbered) and _is_cut(words, output):
                raise UnreadableError(number, "the line is cut off.")
            if words:
                output.names[package, process].setdefault(name, number)
                if (package, name) not in output.samples:
                    output.samples[package, name] = _Samples(number, process, setup)
                _add_values(output.samples[package, name], words, process, number)
                name = ""
            elif new_name and _DAMAGED.match(rest):
                raise UnreadableError(
                    number, "{name} is not followed by a count, and then values with units.", name=name
                )
    return output


def _name_and_rest(line: str) -> tuple[str, str]:
    match = _NAME.search(line)
    return (match[1] or match[2], line[match.end() :]) if match else ("", line)


def _figures(text: str, *, is_named: bool) -> list[str]:
    """Return the values and units in turn, if the text after a name holds any."""
    figures = _FIGURES.fullmatch(text) or _AFTER_OUTPUT.search(text) or (is_named and _BEFORE_REMARK.match(text))
    return re.findall(r"[^ \t]+", figures[1]) if figures else []


def _is_cut(words: Sequence[str], output: _Output) -> bool:
    """Tell whether a last line without a line end stops before its figures, or inside a unit."""
    whole = {_TIME, "MB/s", *_MEMORY, *(unit for samples in output.samples.values() for unit in samples.steps)}
    return not words or (words[-1] not in whole and any(unit.startswith(words[-1]) for unit in whole))


def _crashes(numbered: Sequence[tuple[int, str]]) -> Iterator[tuple[str, str, str]]:
    """Yield the package, benchmark and cause for each test binary that died, or that failed with no `--- FAIL`.

    The benchmark is the one whose name was printed last with no figures, or else the one in the stack trace.
    """
    package, running, cause, is_reported = "", "", "", False
    for _, line in numbered:
        failed = _FAILED_PACKAGE.match(line)
        if failed and (cause or not is_reported):
            yield failed[1] if package else "", running, cause or line.strip()
        if failed or _END.match(line):
            running, cause, is_reported = "", "", False
        elif (setting := _SETTING.fullmatch(line)) and setting[1] == "pkg":
            package = setting[2]
        elif cause:
            running = running or next(iter(_FRAME.findall(line)), "")
        else:
            name, rest = _name_and_rest(line)
            running = "" if _figures(rest, is_named=bool(name)) else name or running
            cause, is_reported = next(iter(_CRASH.findall(line)), ""), is_reported or "--- FAIL: Benchmark" in line
    if cause:
        yield package, running, cause


def _crash_result(package: str, name: str, cause: str, names: ProcessNames) -> Result:
    result = _empty_result(package, name or _UNNAMED, names)
    result.failure, result.aborted = cause[:300], f"{package}." if package else ""
    return result


def _add_values(samples: _Samples, words: list[str], process: int, line: int) -> None:
    for text, unit in zip(words[::2], words[1::2], strict=True):
        value, step = (math.nan, 0.0) if text in _NOT_FINITE else numbers.printed(text.lstrip("-"), line)
        samples.steps[unit] = max(step, samples.steps.get(unit, 0))
        if math.isfinite(value):
            samples.values[unit][process].append(-value if text.startswith("-") else value)


def _empty_result(package: str, name: str, names: ProcessNames) -> Result:
    stem, cpus = names.split(name)
    return Result(*go_names.identify(package, stem), "avgt", cpus, None, printed_name=f"{package} {name}".strip())


def _add_score(result: Result, samples: _Samples, directions: Directions) -> None:
    """Add the score, which is the median as in benchstat. A fork counts with its mean, which keeps a rare stall.

    A benchmark that prints no ns/op is scored by its first custom metric that has a known direction.
    """
    result.failure = samples.failure
    score_units = [_TIME] if _TIME in samples.steps else [unit for unit in samples.steps if unit not in _MEMORY]
    scored = [unit for unit in score_units or samples.steps if unit in samples.values]
    scored = [unit for unit in scored if min(map(min, samples.values[unit].values())) >= 0]
    if not scored:
        result.failure = samples.failure or Failure("no-number")
        return
    unit = next((unit for unit in scored if unit in directions or units.direction(unit)), None)
    if unit is None:
        raise UnreadableError(
            samples.line,
            "{name} has no ns/op, and it is not known whether more {unit:.40} is better. "
            'Set direction under [metrics."{unit:.40}"] in benchwhy.toml.',
            name=result.benchmark,
            unit=scored[0],
        )
    medians = {name: median(chain(*forks.values())) for name, forks in samples.values.items()}
    iterations = list(samples.values[unit].values())
    result.mode = "thrpt" if (directions.get(unit) or units.direction(unit)) == "higher" else "avgt"
    result.reading = reading = Reading(unit, list(map(fmean, iterations)), iterations, setup=samples.setup)
    reading.score, reading.step = medians.pop(unit), samples.steps[unit]
    reading.metrics = [
        Metric(name, value, name, list(map(fmean, samples.values[name].values())), step=samples.steps[name])
        for name, value in medians.items()
    ]

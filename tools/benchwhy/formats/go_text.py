"""What `go test -bench` prints."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean, median

from benchwhy.findings import Metric
from benchwhy.formats.result import Result, UnreadableError, lines, printed
from benchwhy.results import Reading

_NAME = re.compile(r"Benchmark(?![a-z])\S*")
_FIGURES = re.compile(r"\s*\d+((?:\s+(?:-?\d[\d.,e+-]*|NaN|[+-]Inf)\s+(?![\d.,]+(?:\s|$))\S+)+)\s*")
_SIGN = re.compile(r"^\s*Benchmark\S*\s+\d+\s+\d[\d.,]* \S+/\S|^goos: |--- FAIL: Benchmark")
_NOT_FINITE = {"NaN", "+Inf", "-Inf"}
# What ends a test binary, and the line with which `go test` then names its package.
_CRASH = re.compile(r"(?:^|\t)\s*((?:panic|fatal error|signal): .*)")
_FAILED_PACKAGE = re.compile(r"FAIL\s+(\S+)\s+(?:\d[\d.]*s|\[.*\])\s*$")
_FRAME = re.compile(r"^\S+\.(Benchmark\w*)(?:\.func[\d.]+)?\(")
_UNNAMED = "Benchmark"
_SETUP = {"goos": "system", "goarch": "architecture", "cpu": "machine"}


@dataclass
class _Seen:
    """Each metric's values, by the process that printed them."""

    setup: dict[str, str]
    values: dict[str, dict[int, list[float]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(list)))
    steps: dict[str, float] = field(default_factory=dict)
    failure: str | None = None


def recognises(text: str) -> bool:
    """Tell whether a line is a benchmark's result, or its failure."""
    return any(_SIGN.search(line) for _, line in lines(text))


def read(text: str) -> list[Result]:
    """The lines of -count come from one process. Another begins with its own header, or after a PASS."""
    seen: dict[tuple[str, str], _Seen] = {}
    setup: dict[str, str] = {}
    package, name, process = "", "", 0
    numbered = list(lines(text))
    for number, line in numbered:
        if found := re.fullmatch(r"\s*(pkg|goos|goarch|cpu): +(.*?)\s*", line):
            package = found[2] if found[1] == "pkg" else package
            setup = setup | ({_SETUP[found[1]]: found[2]} if found[1] in _SETUP else {})
            process += found[1] == "goos"
        elif re.match(r"PASS\s*$|ok\s", line):
            process += 1
        elif found := re.search(r"--- FAIL: (Benchmark\S*)", line):
            said = [each.strip() for _, each in numbered[number : number + 4] if each.startswith(" ")]
            seen.setdefault((package, found[1]), _Seen(setup)).failure = "\n".join([found[0], *said])
        else:
            # What a benchmark prints comes between its name and its figures.
            named = _NAME.match(line.strip())
            name, rest = (named[0], line.strip()[named.end() :]) if named else (name, line)
            figures = _FIGURES.fullmatch(rest) if name else None
            if named and number == len(numbered) and not (figures and re.search(r"/(op|s|sec)\s*$", rest)):
                raise UnreadableError(number, "the line is cut off.")
            if figures:
                _note(seen.setdefault((package, name), _Seen(setup)), figures[1].split(), process, number)
                name = ""
    parents = {(package, name.rpartition("/")[0]) for package, name in seen}
    results = [_result(*key, each) for key, each in seen.items() if each.values or key not in parents]
    return results + list(_crashes(numbered))


def identify(package: str, name: str) -> tuple[str, dict[str, str]]:
    """Split a name that has no GOMAXPROCS into the benchmark and its parameters. A bare number is one too."""
    first, *parts = name.split("/")
    params: dict[str, str] = {}
    for part in parts:
        key, equals, value = part.partition("=")
        if equals and key and key not in params:
            params[key] = value
        elif re.fullmatch(r"\d+([kKMG]i?B?)?", part) and "arg" not in params:
            params["arg"] = part
        else:
            first += f"/{part}"
    return f"{package}.{first}" if package else first, params


def _crashes(numbered: Sequence[tuple[int, str]]) -> Iterator[Result]:
    """Yield a failure for each test binary that died, or that failed with no benchmark's `--- FAIL`.

    It is the benchmark's whose name was printed last with no figures, or else the one's in the stack trace.
    """
    package, running, cause, is_told = "", "", "", False
    for _, line in numbered:
        named, failed = _NAME.match(line.strip()), _FAILED_PACKAGE.match(line)
        if failed and (cause or not is_told):
            yield _crash(failed[1] if package else "", running, cause or line.strip())
        if failed or re.match(r"PASS\s*$|ok\s", line):
            running, cause, is_told = "", "", False
        elif found := re.fullmatch(r"\s*pkg: +(.*?)\s*", line):
            package = found[1]
        elif cause:
            running = running or next(iter(_FRAME.findall(line)), "")
        else:
            rest = line.strip()[named.end() :] if named else line
            running = "" if _FIGURES.fullmatch(rest) else named[0] if named else running
            cause, is_told = next(iter(_CRASH.findall(line)), ""), is_told or "--- FAIL: Benchmark" in line
    if cause:
        yield _crash(package, running, cause)


def _crash(package: str, name: str, cause: str) -> Result:
    result = _result(package, name or _UNNAMED, _Seen({}, failure=cause[:300]))
    result.aborted = f"{package}." if package else ""
    return result


def _note(seen: _Seen, words: list[str], process: int, line: int) -> None:
    for text, unit in zip(words[::2], words[1::2], strict=True):
        if text in _NOT_FINITE:
            continue
        value, step = printed(text.lstrip("-"), line)
        seen.values[unit][process].append(-value if text.startswith("-") else value)
        seen.steps[unit] = max(step, seen.steps.get(unit, 0))


def _result(package: str, name: str, seen: _Seen) -> Result:
    """The score is the median, as benchstat gives it. A fork counts with its mean, which keeps a rare stall."""
    suffixed = re.fullmatch(r"(.+)-(\d{1,4})", name)
    benchmark, params = identify(package, suffixed[1] if suffixed else name)
    result = Result(benchmark, params, "avgt", int(suffixed[2]) if suffixed else 1, None, seen.failure)
    if seen.values:
        unit = "ns/op" if "ns/op" in seen.values else next(iter(seen.values))
        medians = {name: median(v for fork in forks.values() for v in fork) for name, forks in seen.values.items()}
        iterations = list(seen.values[unit].values())
        result.mode = "thrpt" if re.search(r"/(s|sec)$", unit) else "avgt"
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
    return result

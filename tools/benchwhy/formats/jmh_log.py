"""JMH's progress log: each case's forks, JVM and failure."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from benchwhy.formats import jmh_secondary, parameters, progress
from benchwhy.formats.result import Result

_MODES = {"Throughput": "thrpt", "Average": "avgt", "Sampling": "sample", "Single": "ss"}
_SETUP = {
    "jmh": r"JMH (?:version: )?(\d+(?:\.\d+)*(?:-\w+)?)",
    "java": r"VM version: JDK ([^,\s]+)",
    "flags": r"VM options: (?:<none>|(.*))",
}
# With a profiler, or output of the benchmark's own, a score can be some lines below its label. The remains of a
# progress bar may stand on either side of it, but a figure that follows a word is the benchmark's own.
_SCORE = re.compile(
    r"(?:(?<![\d.,])(?<![A-Za-z]{2} )(\d+(?:[.,]\d+)?)|[^\sA-Za-z\d:\]] (?:0|10(?![\d.,])\S*))"
    rf" (?:\S*\(99[.,]9%\) +\S+ )?(?:{progress.SCORE_UNIT})"
)
_FAILURE = re.compile(r"<failure>|<forked VM failed with exit code \d+>|<JMH had finished, but")
_LINES_KEPT = 4


@dataclass
class LoggedCase:
    """One case's part of the log, which begins at `line`. `failure` holds the lines that report a failure."""

    line: int
    result: Result
    setup: dict[str, str]
    forks: list[list[float]] = field(default_factory=list)
    failure: list[str] = field(default_factory=list)
    awaits_score: bool = False


def read(numbered: Sequence[tuple[int, str]]) -> list[LoggedCase]:
    """Return the cases in the order in which they ran."""
    cases: list[LoggedCase] = []
    setup: dict[str, str] = {}
    mode, threads = "thrpt", 0
    for number, shown in numbered:
        line = progress.without_gradle_bar(shown)
        comment = line.partition("# ")[2].strip()
        for name, pattern in _SETUP.items() if comment else ():
            if match := re.match(pattern, comment):
                setup[name] = match[1] or ""
        if match := re.match(r"Threads: (\d{1,6})", comment):
            threads = int(match[1])
        elif match := re.match(r"Benchmark mode: (\w+)", comment):
            mode = _MODES.get(match[1], mode)
        elif match := re.match(r"Benchmark: (\S+)", comment):
            cases.append(LoggedCase(number, Result(match[1], {}, mode, threads, None), dict(setup)))
        elif cases:
            _read_line(cases[-1], line, comment)
    return cases


def merge(table: list[Result], logged: Sequence[LoggedCase]) -> list[Result]:
    """Add the log's full names, forks and failures to a table's results, whose names may lack their packages."""
    unmatched: dict[object, list[LoggedCase]] = defaultdict(list)
    for case in logged:
        unmatched[_loose_key(case.result)].append(case)
    for result in table:
        if matching := [case for case in unmatched[_loose_key(result)] if not case.failure or any(case.forks)]:
            unmatched[_loose_key(result)].remove(matching[0])
            _merge_case(result, matching[0])
    failed = [case for cases in unmatched.values() for case in cases if case.failure]
    for case in failed:
        case.result.failure = "\n".join(case.failure)
    return table + [case.result for case in failed]


def _read_line(case: LoggedCase, line: str, comment: str) -> None:
    if match := re.match(r"Parameters: \((.*)\)", comment):
        case.result.params = _parameters(match[1])
    elif comment.startswith("Fork: "):
        case.forks.append([])
    elif (match := re.search(r'Result "([^".]+\.[^"]+)":', line)) and case.result.benchmark.startswith(match[1]):
        # The quotes tell where the name ends, and any remains of a progress bar begin.
        case.result.benchmark = match[1]
    elif match := _FAILURE.search(line):
        case.failure = case.failure or ([] if match[0].startswith("<JMH") else [match[0]])
    elif 0 < len(case.failure) < _LINES_KEPT and line.strip() and not comment:
        case.failure.append(line.strip()[:300])
    if re.search(r"Iteration +\d+:", line):
        case.awaits_score = "Warmup" not in line
    if case.awaits_score and case.forks and (match := _SCORE.search(line)):
        # A score that is printed as a power of ten rounds to 0.
        case.forks[-1].append(float(match[1].replace(",", ".")) if match[1] else 0)
        case.awaits_score = False


def _parameters(text: str) -> dict[str, str]:
    """Split `a = 1, b = 2`. JMH sorts the names, so one that is out of order is part of the value before it."""
    params: dict[str, str] = {}
    last = ""
    for name, value in re.findall(r"([\w$]+) = (.*?)(?=, [\w$]+ = |$)", text):
        if name > last:
            last, params[name] = name, value
        else:
            params[last] += f", {name} = {value}"
    return params


def _loose_key(result: Result) -> object:
    """Return a key that matches a log's case to a table's. Parameters are joined, as the log does not delimit them."""
    params = ",".join(map("=".join, parameters.comparable(result.params)))
    return tuple(result.benchmark.split(".")[-2:]), result.mode, params


def _merge_case(result: Result, case: LoggedCase) -> None:
    result.benchmark, result.threads = case.result.benchmark, case.result.threads
    if case.failure:
        result.failure = "\n".join(case.failure)
    if (reading := result.reading) and reading.score is not None:
        reading.setup, reading.metrics = case.setup, jmh_secondary.classified(reading, result.mode, result.threads)
        values = [value for fork in case.forks for value in fork]
        # People paste a newer table under an older log. A sampled score weighs its iterations unevenly.
        tolerance = 0.05 if result.mode == "sample" else 1e-4
        # A table's own power of ten is less than its step, and tells more than the log's zeros.
        values = values if reading.score >= reading.step else []
        if values and math.isclose(fmean(values), reading.score, rel_tol=tolerance, abs_tol=2 * reading.step):
            reading.forks = [fmean(fork) for fork in case.forks if fork]

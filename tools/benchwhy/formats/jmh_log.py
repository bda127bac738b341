"""What JMH prints while it runs: each case's forks, its JVM, and whether it failed."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from benchwhy.formats import jmh_secondary, parameters
from benchwhy.formats.result import Result

_MODES = {"Throughput": "thrpt", "Average": "avgt", "Sampling": "sample", "Single": "ss"}
_SETUP = {"jmh": r"JMH (?:version: )?(\d\S*)", "java": r"VM version: JDK ([^,\s]+)", "flags": r"VM options: (.*)"}
# With a profiler, or output of the benchmark's own, a score can be some lines below its label.
_SCORE = re.compile(
    r"(?:^|(?<=: ))\s*(?:(\d+(?:[.,]\d+)?)|[^\d\s]+ (?:0|10\S*)) (?:\S*\(99[.,]9%\) +\S+ )?(?:ops/\w+|\w+/op)\s*$"
)
_FAILURE = re.compile(r"<failure>|<forked VM failed with exit code \d+>|<JMH had finished, but")
_LINES_KEPT = 4


@dataclass
class Logged:
    """One case's part of the log, which begins at `line`. `failure` holds the lines that tell of one."""

    line: int
    result: Result
    setup: dict[str, str]
    forks: list[list[float]] = field(default_factory=list)
    failure: list[str] = field(default_factory=list)
    awaits_score: bool = False


def read(numbered: Sequence[tuple[int, str]]) -> list[Logged]:
    """Return the cases in the order in which they ran."""
    cases: list[Logged] = []
    setup: dict[str, str] = {}
    mode, threads = "thrpt", 0
    for number, line in numbered:
        comment = line.strip()[2:] if line.lstrip().startswith("# ") else ""
        for name, pattern in _SETUP.items() if comment else ():
            if found := re.match(pattern, comment):
                setup[name] = found[1].replace("<none>", "")
        if found := re.match(r"Threads: (\d{1,6})", comment):
            threads = int(found[1])
        elif found := re.match(r"Benchmark mode: (\w+)", comment):
            mode = _MODES.get(found[1], mode)
        elif found := re.match(r"Benchmark: (\S+)", comment):
            cases.append(Logged(number, Result(found[1], {}, mode, threads, None), dict(setup)))
        elif cases:
            _follow(cases[-1], line, comment)
    return cases


def completed(table: list[Result], logged: Sequence[Logged]) -> list[Result]:
    """Add to a table what the log knows. Its names may have lost their packages."""
    waiting: dict[object, list[Logged]] = defaultdict(list)
    for case in logged:
        waiting[_loose_key(case.result)].append(case)
    for result in table:
        if fitting := [case for case in waiting[_loose_key(result)] if not case.failure or any(case.forks)]:
            waiting[_loose_key(result)].remove(fitting[0])
            _complete(result, fitting[0])
    failed = [case for cases in waiting.values() for case in cases if case.failure]
    for case in failed:
        case.result.failure = "\n".join(case.failure)
    return table + [case.result for case in failed]


def _follow(case: Logged, line: str, comment: str) -> None:
    if found := re.match(r"Parameters: \((.*)\)", comment):
        case.result.params = _parameters(found[1])
    elif comment.startswith("Fork: "):
        case.forks.append([])
    elif found := _FAILURE.search(line):
        case.failure = case.failure or ([] if found[0].startswith("<JMH") else [found[0]])
    elif 0 < len(case.failure) < _LINES_KEPT and line.strip() and not comment:
        case.failure.append(line.strip()[:300])
    if re.search(r"Iteration +\d+: ", line):
        case.awaits_score = "Warmup" not in line
    if case.awaits_score and case.forks and (found := _SCORE.search(line)):
        # A score that is printed as a power of ten rounds to 0.
        case.forks[-1].append(float(found[1].replace(",", ".")) if found[1] else 0)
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
    """Return what a log and a table tell alike. The parameters are one text, as the log cannot tell where one ends."""
    params = ",".join(map("=".join, parameters.comparable(result.params)))
    return tuple(result.benchmark.split(".")[-2:]), result.mode, params


def _complete(result: Result, case: Logged) -> None:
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

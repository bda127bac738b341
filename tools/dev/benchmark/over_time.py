"""A bisection of a planted history, and the change points and the speed of `history`."""

import subprocess
import time
from collections.abc import Iterator

import numpy as np

from benchwhy.history import entries
from benchwhy.history.entries import Entry, Measurement
from benchwhy.stats import changepoints
from benchwhy.system import machine
from dev.benchmark.lab import Lab
from dev.scratch import BENCHWHY, Scratch, report_in

_COMMITS, _BROKEN, _CULPRIT = 12, 6, 9
_RUNS, _CASES, _SERIES = 1000, 200, 2000


def bisection(lab: Lab, _rounds: int) -> Iterator[str]:
    """Find the commit that makes 53 rounds of 50. Every commit differs, and none is built beforehand."""
    scratch = Scratch(lab.project)
    for workload in ("route", "line"):
        scratch.git("switch", "--quiet", "--create", f"bisect-{workload}", "main")
        scratch.edit({"RepeatedBenchmark.java": {"rounds = 20": "rounds = 50"}})
        commits, notes = [], lab.project / "core/src/main/java/dev/benchwhy/sample/Notes.java"
        for number in range(_COMMITS + 1):
            notes.write_text(
                f"package dev.benchwhy.sample; class Notes {{ int {workload}{number}{';' * (number != _BROKEN)} }}"
            )
            if number == _CULPRIT:
                scratch.edit({"RepeatedBenchmark.java": {"rounds = 50": "rounds = 53"}})
            commits.append(scratch.commit("Do three more rounds" if number == _CULPRIT else f"Edit note {number}"))
        scratch.git("switch", "--quiet", "main")
        output, ends = lab.folder / f"bisect-{workload}", ("--good", commits[0], "--bad", commits[-1])
        flags = ("--benchmark", f"RepeatedBenchmark.{workload}", "--output", str(output))
        start = time.monotonic()
        subprocess.run([*BENCHWHY, "bisect", *ends, *flags], cwd=lab.project, capture_output=True, check=False)
        found = "found" if report_in(output).get("culprit") == commits[_CULPRIT] else "NOT FOUND"
        yield f"6% in {workload}, among {_COMMITS} commits: {found} in {time.monotonic() - start:.0f} s, with builds"


def history(lab: Lab, _rounds: int) -> Iterator[str]:
    """Look for steps in seeded series with 1% of noise, and draw a large history."""
    rng = np.random.default_rng(0)
    for count in (12, 30, 100, 1000):
        flat, shape, placed = rng.normal(0, 0.01, (_SERIES, count)), (_SERIES, count), 0
        noises = {"flat": flat, "spiky": flat + 0.3 * (rng.random(shape) < 0.03), "t3": 0.03 * rng.standard_t(3, shape)}
        flagged = [
            f"{name} {np.mean([bool(changepoints.steps(row, 0.03)) for row in noises[name]]):.1%}" for name in noises
        ]
        for at in rng.integers(count // 4, 3 * count // 4 + 1, _SERIES):
            found = changepoints.steps(list(rng.normal(0, 0.01, count) + np.log(1.05) * (np.arange(count) >= at)), 0.03)
            placed += len(found) == 1 and abs(found[0][0] - at) <= 1
        yield f"{count:4} commits: 5% placed {placed / _SERIES:.1%}, flagged: {', '.join(flagged)}"
    here, steps = machine.describe(), rng.integers(0, 2 * _RUNS, _CASES)
    for run in range(_RUNS):
        values = 1000 * rng.lognormal(0, 0.01, _CASES) * np.where(run >= steps, 1.05, 1)
        cases = [Measurement(f"a.B{at}.run", {"size": "10"}, "avgt", float(each)) for at, each in enumerate(values)]
        entry = Entry(entries.SCHEMA, "2026-01-01T00:00:00Z", rng.bytes(20).hex(), 3600 * run, "Edit", here, cases)
        entries.add(entry, lab.folder / "history")
    start, flags = time.monotonic(), ("--store", "history", "--output", "history-page")
    subprocess.run([*BENCHWHY, "history", *flags], cwd=lab.folder, capture_output=True, check=True)
    yield f"{_RUNS} runs of {_CASES} cases are drawn in {time.monotonic() - start:.1f} s"

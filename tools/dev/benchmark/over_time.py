"""A bisection of a planted history, and the change points and the speed of `history`.

`bisect` gets 12 commits. The ninth makes 53 rounds of 50, which costs 6%, and the sixth does not build. Every commit
differs and none is built beforehand, so the time includes the builds and the explanation.

Change points are sought in 2,000 seeded series of each length, with a threshold of 3%. A step of 5% lies in the middle
half of a series with 1% of normal noise, and is placed if it is the only one found and is off by at most one commit.
Series without a step should not be flagged. They have that noise (flat), that noise with 3% of the runs 35% slower
(spiky), or heavy-tailed noise (t3). Last, one command draws and exports 200 lines of 1,000 commits.
"""

import subprocess
import time
from collections.abc import Iterable, Iterator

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
    """Bisect for hashing and for parsing."""
    return _bisect(lab, ["route", "line"])


def bisection_short(lab: Lab, _rounds: int) -> Iterator[str]:
    """Bisect for hashing. A budget of 3 minutes for each verdict keeps it short on a noisy machine."""
    return _bisect(lab, ["route"], "--budget", "3m")


def _bisect(lab: Lab, workloads: Iterable[str], *limits: str) -> Iterator[str]:
    scratch = Scratch(lab.project)
    for workload in workloads:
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
        flags = ("--benchmark", f"RepeatedBenchmark.{workload}", "--output", str(output), *limits)
        start = time.monotonic()
        subprocess.run([*BENCHWHY, "bisect", *ends, *flags], cwd=lab.project, capture_output=True, check=False)
        found = "found" if report_in(output).get("culprit") == commits[_CULPRIT] else "NOT FOUND"
        yield f"6% in {workload}, among {_COMMITS} commits: {found} in {time.monotonic() - start:.0f} s, with builds"


def history(lab: Lab, _rounds: int) -> Iterator[str]:
    """Look for steps in seeded series, and draw a large history."""
    rng = np.random.default_rng(0)
    for count in (12, 30, 100, 1000):
        shape = (_SERIES, count)
        flat = rng.normal(0, 0.01, shape)
        noises = {"flat": flat, "spiky": flat + 0.3 * (rng.random(shape) < 0.03), "t3": 0.03 * rng.standard_t(3, shape)}
        flagged = [
            f"{name} {np.mean([bool(changepoints.steps(row, 0.03)) for row in noises[name]]):.1%}" for name in noises
        ]
        placed = 0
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

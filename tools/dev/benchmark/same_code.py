"""The same work on both sides: false alarms, and time to equal precision against plain JMH.

Any change that a pair of forks shows is noise. In each round, a workload is measured by both methods in turn, so that
they meet the same machine:

- benchwhy runs `compare --all --budget 75s`, and is timed as a whole command, with its pilot and its control. The head
  has a harmless edit in each benchmark's class.
- Whole forks are three pairs of plain `java -jar`, one side after the other. They have benchwhy's heap flags, at least
  its warm-up, and 1 s of measurement.

A row gives the root mean square of each method's changes, and its wall time for each pair. The gain is variance times
time for whole forks, divided by the same product for benchwhy. With one round, a row's gain can be off by a factor of
ten or more. A false alarm is the verdict `slower` or `faster`. The budget is too short to clear most cases, and a run
may end in doubt, with status 5.
"""

import json
import math
import subprocess
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from statistics import fmean, geometric_mean

from benchwhy.system import jdk
from dev.benchmark import load
from dev.benchmark.lab import Lab, Outcome

WORKLOADS: dict[str, list[str]] = {
    "PartitionBenchmark.route": [],
    "ParseBenchmark.line": [],
    "TaskStoreBenchmark.Insert.job": ["-p", "size=10000"],
    "LogBenchmark.levels": [],
    "HandOffBenchmark.blockingQueue": [],
    "CollectionBenchmark.hashMap": [],
    "CollectionBenchmark.sort": [],
    "LibraryBenchmark.jackson": [],
    "LibraryBenchmark.guavaCache": [],
}
# The workloads with the highest gain, a middling one and the lowest.
_SHORT = ("LibraryBenchmark.jackson", "PartitionBenchmark.route", "HandOffBenchmark.blockingQueue")
# An edit that moves the heap and the start-up a little. It would show as a change if the JIT had one fixed outcome.
_HARMLESS = {"@Benchmark\n": "static { new java.util.BitSet(4096).flip(0, 100); }\n    @Benchmark\n"}
_BUDGET = "75s"
_PLAIN_PAIRS_A_ROUND = 3


@dataclass
class Tally:
    """The log changes that pairs of forks with the same work showed, and all the time that it took to get them."""

    changes: list[float] = field(default_factory=list)
    seconds: float = 0

    @property
    def variance(self) -> float:
        """The true change is zero, so a bias counts too."""
        return fmean(change**2 for change in self.changes)

    @property
    def cost(self) -> float:
        """A number in proportion to the time that any given precision takes."""
        return self.variance * self.seconds / len(self.changes)

    def __str__(self) -> str:
        return f"{math.sqrt(self.variance):6.2%} in {self.seconds / len(self.changes):4.1f} s (n={len(self.changes)})"


def measure(lab: Lab, rounds: int) -> Iterator[str]:
    """Measure every workload, on the idle machine and under load."""
    return _measure(lab, rounds, list(WORKLOADS), ["idle", "loaded"])


def short(lab: Lab, rounds: int) -> Iterator[str]:
    """Measure three workloads on the idle machine."""
    return _measure(lab, rounds, _SHORT, ["idle"])


def _measure(lab: Lab, rounds: int, workloads: Sequence[str], machines: Sequence[str]) -> Iterator[str]:
    gains: dict[str, list[float]] = {machine: [] for machine in machines}
    outcomes: list[Outcome] = []
    head = lab.plant("harmless", {f"{workload.partition('.')[0]}.java": _HARMLESS for workload in WORKLOADS})
    for machine, found in gains.items():
        with load.bursty() if machine == "loaded" else nullcontext():
            for workload in workloads:
                lockstep, plain, compared = _by_turns(lab, head, workload, rounds)
                outcomes += compared
                if not lockstep.changes:
                    yield f"{machine:7}{workload:32}LEFT OUT, since no pair fitted the budget"
                    continue
                found.append(plain.cost / lockstep.cost)
                yield f"{machine:7}{workload:32}whole forks {plain}  lockstep {lockstep}  {found[-1]:6.1f}x"
        yield f"{machine:7}{geometric_mean(found):.1f}x, as a geometric mean"
    overall = geometric_mean(gain for found in gains.values() for gain in found)
    verdicts = Counter(outcome.case["verdict"] for outcome in outcomes)
    statuses = Counter(outcome.status for outcome in outcomes)
    yield f"Time to equal precision: {overall:.1f}x better, as a geometric mean"
    yield f"False alarms: {verdicts['slower'] + verdicts['faster']} in {verdicts.total()}"
    yield f"Verdicts: {dict(verdicts)}. Exit statuses: {dict(statuses)}"


def _by_turns(lab: Lab, head: str, workload: str, rounds: int) -> tuple[Tally, Tally, list[Outcome]]:
    """Return benchwhy's tally, that of whole forks, and benchwhy's runs."""
    options = WORKLOADS[workload]
    lockstep = Tally()
    plain = Tally()
    outcomes = []
    for _ in range(rounds):
        outcome = lab.run("compare", head, workload, "--all", "--budget", _BUDGET, "--", *options)
        outcomes.append(outcome)
        lockstep.seconds += outcome.seconds
        if pairs := outcome.case.get("pairs"):
            lockstep.changes += map(math.log1p, pairs)
            for _ in range(_PLAIN_PAIRS_A_ROUND):
                _add_plain_pair(plain, lab, outcome, options)
    return lockstep, plain, outcomes


def _add_plain_pair(tally: Tally, lab: Lab, like: Outcome, options: Sequence[str]) -> None:
    start = time.monotonic()
    first, second = (_plain_score(lab, like, options) for _ in range(2))
    tally.changes.append(math.log(second / first))
    tally.seconds += time.monotonic() - start


def _plain_score(lab: Lab, like: Outcome, options: Sequence[str]) -> float:
    """One fork with benchwhy's heap flags and at least its warm-up, measured for a second."""
    result = lab.folder / "plain.json"
    warmup = f"{round(1000 * max(1, like.case['plan']['warmup_seconds']))}ms"
    lengths = ["-f", "1", "-wi", "1", "-w", warmup, "-i", "1", "-r", "1s"]
    flags = ["-jvmArgsAppend", " ".join(like.case["jvm_flags"]), "-rf", "json", "-rff", str(result)]
    java = [str(jdk.find().tool("java")), "-jar", str(lab.jar)]
    subprocess.run([*java, like.case["benchmark"], *lengths, *flags, *options], check=True, capture_output=True)
    return float(json.loads(result.read_bytes())[0]["primaryMetric"]["score"])

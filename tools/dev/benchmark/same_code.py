"""The same work on both sides: false alarms, and time to equal precision against plain JMH.

Any change that a pair of forks shows is noise. The head has a harmless edit in each benchmark's class.

- benchwhy runs one `compare --all --pairs 8` on the whole suite. It is timed as a whole command, with its pilots and
  controls, and each workload is charged with its own time and an equal part of the rest.
- Whole forks are then eight pairs of plain `java -jar` for each workload, one side after the other. They have
  benchwhy's heap flags, at least its warm-up, and 1 s of measurement.

A row gives the root mean square of each method's changes, and its wall time for each pair. Variance times time is in
proportion to the time that any given precision takes, and the gain is that of whole forks divided by benchwhy's. With
eight pairs, a row's gain can be off by a factor of four. The suite's gain divides the sums over all workloads, so the
noisiest decide it. A false alarm is the verdict `slower` or `faster`.
"""

import json
import math
import subprocess
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean, geometric_mean
from typing import Any

from benchwhy.system import jdk
from dev.benchmark import load
from dev.benchmark.lab import Lab

WORKLOADS = (
    "PartitionBenchmark.route",
    "ParseBenchmark.line",
    "TaskStoreBenchmark.Insert.job",
    "LogBenchmark.levels",
    "HandOffBenchmark.blockingQueue",
    "CollectionBenchmark.hashMap",
    "CollectionBenchmark.sort",
    "LibraryBenchmark.jackson",
    "LibraryBenchmark.guavaCache",
)
_SIZED = "TaskStoreBenchmark.Insert.job"
# The workloads with the highest gain, a middling one and the lowest.
_SHORT = ("LibraryBenchmark.jackson", "PartitionBenchmark.route", "HandOffBenchmark.blockingQueue")
# An edit that moves the heap and the start-up a little. It would show as a change if the JIT had one fixed outcome.
_HARMLESS = {"@Benchmark\n": "static { new java.util.BitSet(4096).flip(0, 100); }\n    @Benchmark\n"}
_PAIRS = 8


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


def idle(lab: Lab, _rounds: int) -> Iterator[str]:
    """Measure every workload on the idle machine."""
    return _measure(lab, WORKLOADS)


def loaded(lab: Lab, _rounds: int) -> Iterator[str]:
    """Measure every workload under load."""
    with load.bursty():
        yield from _measure(lab, WORKLOADS)


def short(lab: Lab, _rounds: int) -> Iterator[str]:
    """Measure three workloads on the idle machine."""
    return _measure(lab, _SHORT)


def _measure(lab: Lab, workloads: Sequence[str]) -> Iterator[str]:
    head = lab.plant("harmless", {f"{workload.partition('.')[0]}.java": _HARMLESS for workload in WORKLOADS})
    flags = ["--param", "size=10000"] if _SIZED in workloads else []
    cases, seconds = lab.compare_all(head, workloads, "--pairs", str(_PAIRS), *flags)
    other_seconds = (seconds - sum(case["seconds"] for case in cases)) / len(cases)
    costs = []
    for case in cases:
        ours = Tally(list(map(math.log1p, case["pairs"])), case["seconds"] + other_seconds)
        plain = _whole_forks(lab, case)
        costs.append((plain.cost, ours.cost))
        name = case["benchmark"].rpartition("bench.")[2]
        yield f"{name:32}whole forks {plain}  {case['plan']['schedule']:8} {ours}  {plain.cost / ours.cost:6.1f}x"
    plain_total, our_total = map(sum, zip(*costs, strict=True))
    typical = geometric_mean(plain_cost / our_cost for plain_cost, our_cost in costs)
    verdicts = Counter(case["verdict"] for case in cases)
    yield f"Time to equal precision: {plain_total / our_total:.1f}x for the suite, {typical:.1f}x as a geometric mean"
    yield f"False alarms: {verdicts['slower'] + verdicts['faster']} in {verdicts.total()}. Verdicts: {dict(verdicts)}"


def _whole_forks(lab: Lab, like: dict[str, Any]) -> Tally:
    start = time.monotonic()
    changes = [math.log(_plain_score(lab, like) / _plain_score(lab, like)) for _ in range(_PAIRS)]
    return Tally(changes, time.monotonic() - start)


def _plain_score(lab: Lab, like: dict[str, Any]) -> float:
    """One fork with benchwhy's heap flags and at least its warm-up, measured for a second."""
    result = lab.folder / "plain.json"
    warmup = f"{round(1000 * max(1, like['plan']['warmup_seconds']))}ms"
    lengths = ["-f", "1", "-wi", "1", "-w", warmup, "-i", "1", "-r", "1s"]
    params = [word for name, value in like.get("params", {}).items() for word in ("-p", f"{name}={value}")]
    flags = ["-jvmArgsAppend", " ".join(like["jvm_flags"]), "-rf", "json", "-rff", str(result)]
    java = [str(jdk.find().tool("java")), "-jar", str(lab.jar)]
    subprocess.run([*java, f"{like['benchmark']}$", *lengths, *flags, *params], check=True, capture_output=True)
    return float(json.loads(result.read_bytes())[0]["primaryMetric"]["score"])

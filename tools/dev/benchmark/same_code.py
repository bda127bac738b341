"""The same work on both sides: false alarms, and time to equal precision against plain JMH."""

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
    """Run both methods by turns, so that they meet the same machine."""
    ratios: dict[str, list[float]] = {"idle": [], "loaded": []}
    verdicts: Counter[str] = Counter()
    head = lab.plant("harmless", {f"{workload.partition('.')[0]}.java": _HARMLESS for workload in WORKLOADS})
    for machine, found in ratios.items():
        with load.bursty() if machine == "loaded" else nullcontext():
            for workload, options in WORKLOADS.items():
                lockstep, plain = Tally(), Tally()
                for _ in range(rounds):
                    outcome = lab.run("compare", head, workload, "--all", "--budget", _BUDGET, "--", *options)
                    verdicts[outcome.case["verdict"]] += 1
                    lockstep.changes += map(math.log1p, outcome.case["pairs"])
                    lockstep.seconds += outcome.seconds
                    for _ in range(_PLAIN_PAIRS_A_ROUND):
                        _add_plain_pair(plain, lab, outcome, options)
                found.append(plain.cost / lockstep.cost)
                yield f"{machine:7}{workload:32}whole forks {plain}  lockstep {lockstep}  {found[-1]:6.1f}x"
        yield f"{machine:7}{geometric_mean(found):.1f}x, as a geometric mean. Verdicts so far: {dict(verdicts)}"
    overall = geometric_mean(ratio for found in ratios.values() for ratio in found)
    yield f"Time to equal precision: {overall:.1f}x better, as a geometric mean"
    yield f"False alarms: {verdicts['slower'] + verdicts['faster']} in {verdicts.total()}. Verdicts: {dict(verdicts)}"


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

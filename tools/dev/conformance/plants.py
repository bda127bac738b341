"""The changes that are planted in project/."""

from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).with_name("project")
HEAD_ENV = {"PLANTED": "1"}


@dataclass(frozen=True)
class Plant:
    """`metric` is the one that shows the change, and `forks` is the count that the benchmark declares.

    A head that fails by itself is of no use as both sides of a comparison, and does not `repeat`.
    A head that is not `slower` is faster, or only looks slower to a careless comparison.
    """

    name: str
    metric: str = "time"
    forks: int = 3
    repeats: bool = True
    slower: bool = True

    @property
    def benchmark(self) -> str:
        """The name that JMH gives it."""
        return f"planted.{self.name}"


PLANTS = [
    Plant("Clocks.Throttle.send"),
    Plant("Clocks.BusyThrottle.send"),
    Plant("Clocks.Paced.send", slower=False),
    Plant("Clocks.TimedDrain.append"),
    Plant("Clocks.Lease.call", slower=False),
    Plant("Clocks.Session.call", slower=False),
    Plant("Clocks.ExpiringCache.get"),
    Plant("Clocks.PeriodicFlush.write"),
    Plant("Clocks.Linger.send"),
    Plant("Clocks.Retries.call"),
    Plant("Lifetimes.FullTable.put"),
    Plant("Lifetimes.LateWork.put"),
    Plant("Lifetimes.SlowStart.get", slower=False),
    Plant("Lifetimes.Drift.scan"),
    Plant("Lifetimes.Compaction.append"),
    Plant("Lifetimes.Backlog.add", forks=2),
    Plant("Lifetimes.FatalLeak.handle", forks=1, repeats=False),
    Plant("Lifetimes.SlowLeak.handle"),
    Plant("Lifetimes.LargerCache.handle", slower=False),
    Plant("Lifetimes.FullHeap.churn", forks=5),
    Plant("Metrics.Writer.store", "member:write"),
    Plant("Metrics.Attempts.offer", "counter:accepted"),
    Plant("Metrics.Tail.request", "p0.99"),
    Plant("Metrics.Median.request", "p0.5"),
    Plant("Metrics.Garbage.encode", "allocation"),
    Plant("Threading.Pool.query"),
    Plant("Threading.HandOff.put"),
    Plant("Threading.Interrupted.pipe"),
    Plant("Threading.Processors.split"),
    Plant("Plain.MoreWork.hash", forks=5),
    Plant("Plain.LessWork.hash", forks=5, slower=False),
    Plant("Plain.Batch.step"),
    Plant("Plain.ColdStart.boot", forks=20),
    Plant("Plain.Shots.load"),
]
# The default set, and what each change is there for.
SHORT = {
    "Plain.MoreWork.hash",  # Lockstep.
    "Clocks.Session.call",  # A cost that only freezing would cause.
    "Clocks.Throttle.send",  # Unfrozen, since it waits.
    "Metrics.Tail.request",  # Unfrozen, since it is sampled. Only a percentile is worse.
    "Metrics.Writer.store",  # Several threads. Only a member is worse.
    "Metrics.Garbage.encode",  # Only allocation is worse.
    "Clocks.BusyThrottle.send",  # Declared, since it notices a freeze.
    "Lifetimes.Backlog.add",  # An iteration fixture, after which the cost grows.
    "Lifetimes.Drift.scan",  # Declared, since its cost grows.
    "Lifetimes.LateWork.put",  # Declared, since the control differs.
    "Lifetimes.SlowLeak.handle",  # The leak check.
    "Threading.Interrupted.pipe",  # Declared, since JMH has to interrupt it.
    "Plain.Shots.load",  # Single shots, one side after the other.
}

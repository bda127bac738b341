"""The runs that are recorded: each has a known cause, in the workloads of dev/benchmark/."""

from dataclasses import dataclass, field

from dev.benchmark import hard_plants
from dev.benchmark.lab import Lab
from dev.scratch import Edits

# The JDKs whose compilation logs are stored.
JDKS = (8, 11, 17, 25)

_BRIEF = ("--warmup", "1.5", "--measure", "0.6")
_PLANTS = {plant.name: plant for plant in hard_plants.ALL}
_PAUSE = "if (batches % 40 == 0) java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);"


@dataclass(frozen=True)
class Scenario:
    """A task on one benchmark. `explain` compares main with the `edits`, if there are any."""

    task: str
    benchmark: str
    flags: tuple[str, ...]
    edits: Edits = field(default_factory=dict)
    branch: str = ""

    def arguments(self, lab: Lab) -> list[str]:
        """Plant the edits in a lab, and return the flags that name the sides and the durations."""
        if not self.edits:
            return ["--ref", "main", *self.flags]
        head = lab.plant(self.branch, self.edits)
        if self.task == "profile":
            return ["--jar", str(lab.build(head)), *self.flags]
        return ["--base", "main", "--head", head, *self.flags]


def _planted(name: str) -> Scenario:
    plant = _PLANTS[name]
    flags = (*plant.flags, "--schedule", "lockstep", *_BRIEF)
    return Scenario("explain", f"OrdersBenchmark.{plant.benchmark}", flags, plant.edits, name)


def _decisions(major: int) -> Scenario:
    edits = {"Orders.java": _PLANTS["result-allocated"].replacements | _PLANTS["third-target"].replacements}
    flags = ("--java", str(major), "--mode", "jit", *_BRIEF)
    return Scenario("profile", "OrdersBenchmark.price", flags, edits, "two-decisions")


SCENARIOS = {
    **{name: _planted(name) for name in ("twice-the-calls", "result-allocated", "library-upgrade", "leak")},
    "tail": Scenario(
        "explain",
        "OrdersBenchmark.latency",
        ("--metric", "p0.99", "--schedule", "together", "--warmup", "1.5", "--measure", "1"),
        {"Orders.java": {"part < 16": "part < 640", "private long flush() {": f"private long flush() {{ {_PAUSE}"}},
        "pause",
    ),
    **{f"jdk-{major}": _decisions(major) for major in JDKS},
    "two-speeds": Scenario("explain", "UnstableBenchmark.lookUp", ("--warmup", "0.7", "--measure", "0.4")),
    "slow-moments": Scenario("explain", "UnstableBenchmark.write", ("--forks", "4", "--warmup", "1")),
}

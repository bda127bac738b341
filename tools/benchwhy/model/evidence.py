"""What was observed of a case."""

from msgspec import Struct

from benchwhy.model.deadlocks import Hang
from benchwhy.model.errors import FailureError
from benchwhy.model.machine import Machine
from benchwhy.model.measurements import Control, Discarded, ForkPair, Overrun, Pilot, Reading
from benchwhy.model.notices import Failure, Notice
from benchwhy.model.plan import Constraints, ControlWaiver, Plan


class Evidence(Struct):
    """How a case ran, what was measured, and what failed. It has `trials` or `readings`, and never both."""

    unit_nanos: float = 1  # The nanoseconds in the benchmark's unit of time.
    threads: int = 1  # The number of benchmark threads, or 0 if it is not known.
    jvm_flags: list[list[str]] = []  # Each side's effective flags.
    machine: Machine | None = None  # After a merge, the shard's machine, if that is not the run's.

    plan: Plan | None = None  # Only a JMH case has one.
    constraints: Constraints = Constraints()
    pilots: list[Pilot] = []  # The forks from which the first plan was made.
    pilot_seconds: float = 0  # The time that the pilot took.
    declared_seconds: float = 0  # How long a fork would iterate under JMH itself.
    trials: list[ForkPair] = []  # The pairs of forks, if benchwhy drove JMH.
    controls: list[Control] = []  # The pairs that ran as JMH would, to check the trials.
    overruns: list[Overrun] = []  # The pairs whose head was too slow to wait for.
    discarded: list[Discarded] = []  # The pairs that proved their plan wrong, or had such a plan.

    readings: list[Reading] = []  # Each side's printed scores, base first, if the harness timed itself.
    seconds: float = 0  # The time that the readings took.

    notices: list[Notice] = []  # The warnings that arose before or during the measurement.
    failure: Failure | str | None = None  # Why the case failed.
    base_failure: Failure | str | None = None  # Why the base alone failed. It ends the measuring, and fails no case.
    fails_in_base: bool = False  # Whether the base fails as well as the head.
    hang: Hang | None = None  # The deadlock or stall behind the failure.

    @property
    def measured(self) -> int:
        """The number of pairs so far; with one side, of forks."""
        return len(self.readings[-1].forks) if self.readings else len(self.trials)

    @property
    def measured_seconds(self) -> float:
        """The time that those pairs took."""
        return self.seconds + sum(pair.seconds for pair in self.trials)

    @property
    def control_waiver(self) -> ControlWaiver | None:
        """Why its short pairs can clear the case without a control, if they have none."""
        return "steady" if self.plan and self.plan.steady and not self.controls else None

    @property
    def has_failed(self) -> bool:
        """Whether a failure on either side has ended the measuring."""
        return bool(self.failure or self.base_failure)

    def set_failures(self, head: Failure | str | None, base: Failure | str | None) -> None:
        """Record each side's failure, if any. Beside one of the head, only the fact of the base's is kept."""
        self.failure = head
        self.base_failure = None if head else base
        self.fails_in_base = bool(head and base)

    def fail(self, error: FailureError) -> None:
        """Record why the case cannot go on."""
        self.failure = error.failure
        self.hang = error.hang

    def copy_plan_from(self, other: "Evidence") -> None:
        """Copy the threads and unit of the same case in another run, and its plan if this case has none."""
        if not self.plan:
            self.plan = other.plan
            self.constraints = other.constraints
        self.threads = other.threads
        self.unit_nanos = other.unit_nanos

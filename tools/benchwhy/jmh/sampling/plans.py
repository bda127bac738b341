"""The three ways of measuring a case, and the pilot that comes before two of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from benchwhy.jmh.driver.declared import Iterations, Phase
from benchwhy.model.measurements import Block
from benchwhy.model.plan import Heap, Reason, Schedule


@dataclass(frozen=True)
class TimedWarmup:
    """A warm-up that benchwhy times itself, in place of the benchmark's iterations."""

    seconds: float  # The shortest that it may be.
    operations: tuple[float, ...] = ()  # The fewest operations of each side.
    awaits_jit: bool = False  # Whether it then goes on while the JIT is busy, or operations are lacking.
    iteration_seconds: float | None = None  # The length of its iterations, if they must have one.


@dataclass(frozen=True)
class Lockstep:
    """Short turns, in which one side runs while the other is frozen. A control must agree."""

    reason: Reason
    warmup: TimedWarmup | Phase
    turn_seconds: float
    turns: int
    heap: Heap
    pinned: bool = False  # Whether both sides' workers are on the same CPUs.
    least_seconds: float = 0  # The shortest measurement that a later pair may choose while it has stalls.
    fixed_length: bool = True  # Whether later pairs keep this number of turns.
    steady: bool = False  # Whether each call does what the last did, so that only an alarm needs a control.
    splits_iterations: bool = False  # Whether the turns lie inside the declared iterations and their fixtures.
    percentile_seconds: float = 0  # The length of an unfrozen iteration after the turns, which gives the percentiles.


@dataclass(frozen=True)
class Unfrozen:
    """Short forks that run their iterations back to back. A control must agree."""

    reason: Reason
    warmup: TimedWarmup | Phase
    turn_seconds: float
    turns: int
    heap: Heap
    together: bool = False  # Whether the sides run at once, and not one after the other.
    least_seconds: float = 0  # The shortest measurement that shows the case's stalls and tail.
    # Whether one more iteration of warm-up uses up what the fork gained in the pauses of the others.
    has_unpaused_warmup: bool = False
    splits_iterations: bool = False


@dataclass(frozen=True)
class Declared:
    """Forks that run as in JMH, with the declared iterations and their own heap."""

    reason: Reason
    warmup: Phase
    turn_seconds: float
    turns: int
    together: bool = False  # Whether the sides run at once, and not one after the other.

    @classmethod
    def of(cls, reason: Reason, iterations: Iterations, *, together: bool) -> "Declared":
        """Return the plan that runs some iterations."""
        measurement = iterations.measurement
        return cls(reason, iterations.warmup, measurement.seconds, measurement.iterations, together)

    @property
    def heap(self) -> Heap:
        """A heap that the benchmark's flags and the JVM alone size."""
        return Heap(own=True)

    @property
    def seconds(self) -> float:
        """The length of all iterations of one fork."""
        return self.warmup.total_seconds + self.turns * self.turn_seconds


PairPlan = Lockstep | Unfrozen | Declared


@dataclass(frozen=True)
class PilotPlan:
    """The forks from which a first plan is made."""

    turn_seconds: float
    heap: Heap
    takes_turns: bool  # Whether the sides take turns, and do not run one after the other.
    inspects: bool = False
    splits_iterations: bool = False


def schedule(plan: PairPlan) -> Schedule:
    """Return how a plan's two sides share the machine."""
    if isinstance(plan, Lockstep):
        return "lockstep"
    return "together" if plan.together else "forks"


def runs_at_once(plan: PairPlan) -> bool:
    """Tell whether both sides use the CPUs at the same time."""
    return not isinstance(plan, Lockstep) and plan.together


def has_own_durations(plan: PairPlan) -> bool:
    """Tell whether a plan keeps the benchmark's iterations, on which the score may depend."""
    return isinstance(plan.warmup, Phase)


def splits_iterations(plan: PairPlan | PilotPlan | None) -> bool:
    """Tell whether a plan's turns lie inside the declared iterations."""
    return isinstance(plan, Lockstep | Unfrozen | PilotPlan) and plan.splits_iterations


def unpinned_after(plan: PairPlan, blocks: Sequence[Block]) -> Lockstep | None:
    """Return the plan without its pinning if a pinned worker has started a thread, which inherits its one CPU."""
    if isinstance(plan, Lockstep) and plan.pinned and any(block.started_threads for block in blocks):
        return replace(plan, pinned=False)
    return None


def for_percentiles(plan: PairPlan) -> PairPlan:
    """Return a plan whose measured iterations are those that give its percentiles."""
    if not (isinstance(plan, Lockstep) and (seconds := plan.percentile_seconds)):
        return plan
    return Unfrozen(
        plan.reason, plan.warmup, seconds, 1, plan.heap, together=True, least_seconds=seconds, has_unpaused_warmup=True
    )


def for_one_side(plan: PairPlan) -> Unfrozen | Declared:
    """Return a plan of two sides as it would be for the base alone."""
    plan = for_percentiles(plan)
    if isinstance(plan, Declared):
        return replace(plan, reason=Reason.ONE_SIDE, together=False)
    warmup = plan.warmup
    if isinstance(warmup, TimedWarmup):
        warmup = replace(warmup, operations=warmup.operations[:1])
    return Unfrozen(
        Reason.ONE_SIDE,
        warmup,
        plan.turn_seconds,
        plan.turns,
        plan.heap,
        least_seconds=plan.least_seconds,
        has_unpaused_warmup=True,
        splits_iterations=plan.splits_iterations,
    )


def turns_for(seconds: float, turn_seconds: float) -> int:
    """Return how many turns fill the time. Of several, each side goes first in exactly half."""
    return max(2, 2 * round(seconds / turn_seconds / 2))

"""What a case is likely to cost and to show, found without measuring it properly."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from benchwhy.analysis import costs
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver.declared import Phase
from benchwhy.jmh.driver.interface import Driver, ForkType, LaunchFacts
from benchwhy.jmh.sampling import failures, fork_pair, iterations, plans, sharing, shortcuts
from benchwhy.jmh.sampling.first_plan import TURN_SECONDS
from benchwhy.jmh.sampling.fork_pair import PairOptions
from benchwhy.jmh.sampling.plans import Declared, Lockstep, PairPlan, TimedWarmup, Unfrozen
from benchwhy.jmh.sampling.situation import Situation
from benchwhy.measure.timings import USUAL_PAIRS
from benchwhy.model.errors import FailureError
from benchwhy.model.measurements import ForkPair
from benchwhy.model.metrics import ALLOCATION_FLOOR
from benchwhy.model.plan import Heap, Reason
from benchwhy.system.clock import OutOfTimeError

_HELD = Heap(held=True)
_IN_LOCKSTEP = Lockstep(Reason.SCREENING, TimedWarmup(0.7), TURN_SECONDS, turns=20, heap=_HELD)
_APART = Unfrozen(Reason.SCREENING, TimedWarmup(0.4, iteration_seconds=0.2), turn_seconds=0.2, turns=1, heap=_HELD)
_MOST_WARMUP_SHOTS = 3
_LONGEST_SECONDS = 15
# A base that takes no longer by itself is not why a pair took too long.
_QUICK_BASE_SECONDS = 4
# A failure comes before any slowdown that screening can find.
_FAILED = 1000.0


class _Costs(NamedTuple):
    """The usual seconds of a pilot and of a pair, without the forks' start, and of controls in declared lengths."""

    pilot: float
    pair: float
    controls: float


# These lie between the times of a steady case and those of any other, since only its pilot tells which a case is.
_ONE_THREAD = _Costs(pilot=4, pair=1.3, controls=0.3)
# Such a case is never steady, and the sides of its control seldom fit the CPUs together.
_SEVERAL_THREADS = _Costs(pilot=10, pair=3, controls=2)


def screen(driver: Driver[ForkType], measuring: MeasurementOptions) -> float | None:
    """Return how much worse one brief, barely warm pair finds the head's time or allocation.

    A pair that fails or takes too long says nothing, unless the base does neither by itself.
    """
    is_single_shot = driver.launches[0].mode == "ss"
    apart = _one_shot(driver.launches[0]) if is_single_shot else _APART
    plan = apart if is_single_shot else _plan(Situation.at_start(driver, measuring))
    outcome = _attempt(driver, plan, _LONGEST_SECONDS)
    if not isinstance(outcome, ForkPair):
        seconds = _LONGEST_SECONDS if outcome else _QUICK_BASE_SECONDS
        if not isinstance(_attempt(driver.only(0), apart, seconds), ForkPair):
            return None
        # The sides may need the same port or file, and the first use of a large heap can be slow by itself.
        if plan != apart or outcome is None:
            outcome = _attempt(driver, apart, _LONGEST_SECONDS)
    if isinstance(outcome, ForkPair):
        return _worst_change(outcome)
    return None if outcome and failures.is_of_base(outcome, driver) else _FAILED


def expected_seconds(launch: LaunchFacts, measuring: MeasurementOptions, start_seconds: float) -> float:
    """Return a case's likely time to a first verdict, given how long a fork takes to start and set it up."""
    declared = iterations.for_control(launch, measuring).total_seconds
    keeps_iterations = launch.collects_around_iterations or (
        launch.benchmark.iteration_fixture and launch.benchmark.sees_iterations
    )
    if launch.mode == "ss" or keeps_iterations:
        return USUAL_PAIRS * (declared + 2 * start_seconds)
    given = (measuring.warmup_seconds or 0) + 2 * (measuring.measure_seconds or 0)
    usual = _SEVERAL_THREADS if launch.benchmark.several_threads else _ONE_THREAD
    pairs = USUAL_PAIRS * (max(usual.pair, given) + start_seconds)
    return (usual.pilot + start_seconds) + pairs + usual.controls * (declared + start_seconds)


def _one_shot(launch: LaunchFacts) -> PairPlan:
    """Return the plan of one measured shot. It is the cold one only if the benchmark measures that."""
    declared = launch.declared
    earlier = declared.warmup.iterations or declared.measurement.iterations // 2
    return Declared(Reason.SCREENING, Phase(min(earlier, _MOST_WARMUP_SHOTS), 0), turn_seconds=0, turns=1)


def _plan(situation: Situation) -> PairPlan:
    has_fixture = situation.head.depends_on_iteration_length
    if sharing.reason_to_keep_apart(situation) or (has_fixture and not shortcuts.can_split_iterations(situation)):
        return _APART
    can_pin = all(launch.can_be_pinned for launch in situation.launches)
    return replace(_IN_LOCKSTEP, pinned=can_pin, splits_iterations=has_fixture)


def _measure(driver: Driver[ForkType], plan: PairPlan) -> ForkPair:
    pair, blocks = fork_pair.measure(driver, plan, 0, options=PairOptions(reads_files=False))
    unpinned = plans.unpinned_after(plan, blocks)
    return _measure(driver, unpinned) if unpinned else pair


def _attempt(driver: Driver[ForkType], plan: PairPlan, seconds: float) -> ForkPair | FailureError | None:
    """Return a pair, or its failure, or None if it takes longer."""
    clock = driver.computer.clock
    with suppress(OutOfTimeError), clock.within(seconds):
        try:
            return _measure(driver, plan)
        except FailureError as failure:
            return failure
    clock.check()
    return None


def _worst_change(pair: ForkPair) -> float:
    base, head = pair.forks
    old, new = (max(0, costs.bytes_per_operation(fork) or 0) for fork in pair.forks)
    allocation = (new + ALLOCATION_FLOOR) / (old + ALLOCATION_FLOOR) - 1
    time = costs.nanos_per_operation(head) / costs.nanos_per_operation(base) - 1
    return min(_FAILED, max(time, allocation) if allocation > 0 else time)

"""What a case is likely to cost and to show, found without measuring it properly."""

from contextlib import suppress

from benchwhy.analysis import costs
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.sampling import fork_pair, iterations, planning
from benchwhy.jmh.sampling.fork_pair import JmhCase
from benchwhy.measure.timings import USUAL_PAIRS
from benchwhy.model.errors import FailureError
from benchwhy.model.measurements import ForkPair
from benchwhy.model.metrics import ALLOCATION_FLOOR
from benchwhy.model.plan import Heap, Plan
from benchwhy.system.clock import SYSTEM_CLOCK, OutOfTimeError

_IN_LOCKSTEP = Plan("lockstep", "short-turns", planning.TURN_SECONDS, 20, warmup_seconds=0.7, heap=Heap(held=True))
_APART = Plan("forks", "asked", 0.2, 1, warmup_seconds=0.4, warmup_iteration_seconds=0.2, heap=Heap(held=True))
_ONE_SHOT = Plan("forks", "single-shot", 0, 1, warmup_iterations=0, heap=Heap(own=True))
_LONGEST_SECONDS, _QUICK_SECONDS = 15, 1.5
# A failure comes before any slowdown that a look can find.
_FAILED = 1000.0
_PILOT_SECONDS, _PAIR_SECONDS = 8, 3


def screen(case: JmhCase, measuring: MeasurementOptions, trace_seconds: float | None) -> float | None:
    """Return how much worse one brief, barely warm pair finds the head's time or allocation.

    A pair that takes too long says nothing, unless the base's trace was quick: then the head may hang.
    """
    head, plan = case.launches[-1], _IN_LOCKSTEP
    if head.mode == "ss":
        plan = _ONE_SHOT
    elif head.depends_on_iteration_length or planning.reason_to_keep_apart(case, measuring):
        plan = _APART
    with suppress(OutOfTimeError), SYSTEM_CLOCK.within(_LONGEST_SECONDS):
        try:
            return _worst_change(fork_pair.measure(case, plan, 0)[0])
        except FailureError:
            return _FAILED
    SYSTEM_CLOCK.check()
    return _FAILED if trace_seconds and trace_seconds < _QUICK_SECONDS else None


def expected_seconds(launch: Launch, measuring: MeasurementOptions, start_seconds: float) -> float:
    """Return a case's likely time to a first verdict, given how long a fork takes to start and set it up."""
    declared = iterations.estimated_seconds(launch, measuring)
    if launch.mode == "ss" or launch.depends_on_iteration_length:
        return USUAL_PAIRS * (declared + 2 * start_seconds)
    given = (measuring.warmup_seconds or 0) + 2 * (measuring.measure_seconds or 0)
    return _PILOT_SECONDS + declared + USUAL_PAIRS * max(_PAIR_SECONDS, given) + (USUAL_PAIRS + 2) * start_seconds


def _worst_change(pair: ForkPair) -> float:
    base, head = pair.forks
    old, new = (max(0, costs.bytes_per_operation(fork) or 0) for fork in pair.forks)
    allocation = (new + ALLOCATION_FLOOR) / (old + ALLOCATION_FLOOR) - 1
    time = costs.nanos_per_operation(head) / costs.nanos_per_operation(base) - 1
    return min(_FAILED, max(time, allocation) if allocation > 0 else time)

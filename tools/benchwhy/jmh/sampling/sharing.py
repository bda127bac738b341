"""Whether the two sides of a case can be alive, or running, at the same time."""

from collections.abc import Sequence

from benchwhy.jmh.sampling import heaps
from benchwhy.jmh.sampling.situation import Situation
from benchwhy.model.measurements import ForkResult
from benchwhy.model.plan import Heap, Reason

# Metaspace, code cache, stacks and the collector's tables.
_BYTES_BESIDE_HEAP = 200 << 20
# Two sides may ask for this much of the CPUs between them, since each has a collector beside its workers.
MOST_DEMAND = 1.15


def reason_to_keep_apart(situation: Situation, heap: Heap | None = None) -> Reason | None:
    """Return why the sides must never be alive together, if they start with that heap."""
    if situation.constraints.apart:
        return situation.constraints.apart
    launches = situation.launches
    if len(launches) == 1:
        return Reason.ONE_SIDE
    if situation.measuring.schedule == "forks":
        return Reason.ASKED
    if situation.measuring.schedule != "auto":
        return None
    return None if bytes_needed(situation, heap or Heap()) < situation.free_memory else Reason.MEMORY


def bytes_needed(situation: Situation, heap: Heap) -> int:
    """Return the memory of all sides, if they start with that heap."""
    sides = zip(situation.launches, heaps.by_side(heap, len(situation.launches)), strict=True)
    return sum((launch.user_heap_bytes or own.initial_bytes or 0) + _BYTES_BESIDE_HEAP for launch, own in sides)


def most_bytes(situation: Situation) -> int:
    """Return the memory of all sides, if their heaps grow as far as they can."""
    return sum(launch.largest_heap_bytes + _BYTES_BESIDE_HEAP for launch in situation.launches)


def can_run_at_once(situation: Situation, forks: Sequence[ForkResult]) -> bool:
    """Tell whether the sides can run at once without slowing each other, judging by earlier `forks`, if any.

    Threads that hand work to each other need a CPU each even if they seldom run at once, unless they mostly wait.
    """
    if situation.measuring.schedule == "together":
        return True
    if any(fork.cpu_demand is None or fork.waits_for_io for fork in forks):
        return False
    demand = sum(fork.cpu_demand or 0 for fork in forks)
    threads = sum(launch.resolved.threads for launch in situation.launches)
    if threads <= situation.cpus:
        return demand <= MOST_DEMAND * situation.cpus
    return bool(forks) and demand <= situation.cpus / 2


def can_run_declared_at_once(situation: Situation, forks: Sequence[ForkResult]) -> bool:
    """Tell whether declared forks may run at once. Single shots never do, since nothing would keep them in step."""
    if situation.head.mode == "ss" or situation.constraints.was_crowded or reason_to_keep_apart(situation):
        return False
    if any(control.noisy for control in situation.controls):
        return False
    return can_run_at_once(situation, forks)

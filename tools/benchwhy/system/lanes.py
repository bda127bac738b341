"""Lanes: groups of CPUs, in each of which one step of a run is taken at a time."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from itertools import accumulate, chain
from typing import Generic, NamedTuple, TypeVar

from benchwhy.system import interrupts
from benchwhy.system.clock import Clock

Result = TypeVar("Result")

# Starting and warming a pair takes longer on one core, and a control takes two.
_USE_OF_FURTHER_LANE = 0.4


class Claim(NamedTuple):
    """The CPUs and the memory that a step needs, or that it is given."""

    cpus: float
    memory_bytes: float

    def holds(self, other: "Claim") -> bool:
        """Tell whether another claim lies within this one."""
        return other.cpus <= self.cpus and other.memory_bytes <= self.memory_bytes


WHOLE_MACHINE = Claim(math.inf, math.inf)


def divided(cores: Sequence[Sequence[int]], quota: float, most: int | None) -> list[list[int]]:
    """Return the CPUs of each lane: one core, or more if the quota or the user allows fewer lanes.

    The hardware threads of a core are never apart, since a busy one changes what code costs on the other.
    """
    usable = int(quota // len(cores[0])) if cores else 0
    count = max(1, min(len(cores), usable, most or usable))
    width = len(cores) // count
    return [list(chain.from_iterable(cores[lane * width : (lane + 1) * width])) for lane in range(count)]


def speed_up(lanes: int, cases: int) -> float:
    """Return how many times sooner some lanes are likely to measure some cases than one would."""
    return 1 + _USE_OF_FURTHER_LANE * max(0, min(lanes, cases) - 1)


class Lanes(Generic[Result]):
    """The steps that are running, and their claims. Each runs in a thread that is confined to its lanes' CPUs.

    Linux passes a thread's CPUs on to the processes that it starts. A step that has the whole machine is not confined,
    and runs in the caller's thread. A simulation overrides `_launch` and `_await_any`.
    """

    def __init__(self, cpus: Sequence[Sequence[int]], memory_bytes: int, clock: Clock) -> None:
        self.count = len(cpus)
        self._cpus = cpus
        self._memory_bytes = memory_bytes
        self._clock = clock
        self._running: dict[Future[Result], tuple[list[int], Claim]] = {}
        self._threads = ThreadPoolExecutor(self.count)

    def close(self) -> None:
        """End the steps that are still running, and wait until they have stopped their processes."""
        with interrupts.deferred(), self._clock.expired():
            self._threads.shutdown()

    @property
    def is_busy(self) -> bool:
        """Whether any step is running."""
        return bool(self._running)

    @property
    def is_full(self) -> bool:
        """Whether each lane has a step."""
        return not self._free()

    def has_room(self, claim: Claim) -> bool:
        """Tell whether a step can begin now, and leave a lane for others."""
        memory = claim.memory_bytes + sum(other.memory_bytes for _, other in self._running.values())
        return memory <= self._memory_bytes and 0 < len(self._lanes_for(claim)) < self.count

    def start(self, step: Callable[[Claim], Result], claim: Claim) -> None:
        """Begin a step for which there is room, and tell it what it has been given."""
        lanes = self._lanes_for(claim)
        cpus = [cpu for lane in lanes for cpu in self._cpus[lane]]
        given = Claim(len(cpus), claim.memory_bytes)
        self._running[self._launch(lambda: step(given), cpus)] = (lanes, claim)

    def next_result(self) -> Result:
        """Wait for any step to end, and return its result or raise its exception."""
        ended = self._await_any(list(self._running))
        del self._running[ended]
        return ended.result()

    def _free(self) -> list[int]:
        return sorted(set(range(self.count)).difference(*(lanes for lanes, _ in self._running.values())))

    def _lanes_for(self, claim: Claim) -> list[int]:
        """Return the fewest free lanes that hold a claim's CPUs, or none."""
        free = self._free()
        totals = accumulate(len(self._cpus[lane]) for lane in free)
        return next((free[:count] for count, cpus in enumerate(totals, 1) if cpus >= claim.cpus), [])

    def _launch(self, work: Callable[[], Result], cpus: Sequence[int]) -> Future[Result]:
        def confined() -> Result:
            os.sched_setaffinity(0, cpus)
            return work()

        return self._threads.submit(copy_context().run, confined)

    def _await_any(self, steps: Sequence[Future[Result]]) -> Future[Result]:
        return wait(steps, return_when=FIRST_COMPLETED).done.pop()

"""Lanes: groups of CPUs, in each of which one step of a run is taken at a time."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

from benchwhy.system import interrupts
from benchwhy.system.clock import Clock

Result = TypeVar("Result")

# On one CPU, JMH's threads wait so long for each other that a fork takes three times as long to warm up.
_CPUS_A_LANE = 2
# Some steps need the whole machine, and the last cases leave lanes empty.
_USE_OF_FURTHER_LANE = 0.7


class Claim(NamedTuple):
    """The CPUs and the memory that a step needs, or that it is given."""

    cpus: float
    memory_bytes: float

    def holds(self, other: "Claim") -> bool:
        """Tell whether another claim lies within this one."""
        return other.cpus <= self.cpus and other.memory_bytes <= self.memory_bytes


WHOLE_MACHINE = Claim(math.inf, math.inf)


def divided(cores: Sequence[Sequence[int]], quota: float, most: int | None) -> list[list[int]]:
    """Return the CPUs of each lane. `most` is the user's number of lanes, which may leave each a single CPU.

    The hardware threads of a core are never apart, since a busy one changes what code costs on the other.
    """
    cpus = int(min(quota, sum(map(len, cores))))
    count = max(1, min(len(cores), cpus, most or cpus // _CPUS_A_LANE))
    width = len(cores) // count
    return [list(chain.from_iterable(cores[lane * width : (lane + 1) * width])) for lane in range(count)]


def speed_up(lanes: int, cases: int) -> float:
    """Return how many times sooner some lanes are likely to measure some cases than one would."""
    return 1 + _USE_OF_FURTHER_LANE * max(0, min(lanes, cases) - 1)


class Lanes(Generic[Result]):
    """The steps that are running, and their claims. Each runs in a thread that is confined to its lane's CPUs.

    Linux passes a thread's CPUs on to the processes that it starts. A step that has the whole machine is not confined,
    and runs in the caller's thread. A simulation overrides `_launch` and `_await_any`.
    """

    def __init__(self, cpus: Sequence[Sequence[int]], memory_bytes: int, clock: Clock) -> None:
        self.count = len(cpus)
        self._cpus = cpus
        self._room = Claim(min(map(len, cpus)), memory_bytes)
        self._clock = clock
        self._running: dict[Future[Result], tuple[int, Claim]] = {}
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
        return len(self._running) == self.count

    def has_room(self, claim: Claim) -> bool:
        """Tell whether a step can begin in a lane now."""
        memory = claim.memory_bytes + sum(other.memory_bytes for _, other in self._running.values())
        return not self.is_full and self._room.holds(Claim(claim.cpus, memory))

    def start(self, step: Callable[[Claim], Result], claim: Claim) -> None:
        """Begin a step for which there is room, and tell it what it has been given."""
        lane = min(set(range(self.count)) - {taken for taken, _ in self._running.values()})
        given = Claim(self._room.cpus, claim.memory_bytes)
        self._running[self._launch(lambda: step(given), self._cpus[lane])] = (lane, claim)

    def next_result(self) -> Result:
        """Wait for any step to end, and return its result or raise its exception."""
        ended = self._await_any(list(self._running))
        del self._running[ended]
        return ended.result()

    def _launch(self, work: Callable[[], Result], cpus: Sequence[int]) -> Future[Result]:
        def confined() -> Result:
            os.sched_setaffinity(0, cpus)
            return work()

        return self._threads.submit(copy_context().run, confined)

    def _await_any(self, steps: Sequence[Future[Result]]) -> Future[Result]:
        return wait(steps, return_when=FIRST_COMPLETED).done.pop()

"""The serving of forks that run at once, each at its own pace, so that none waits for the other between iterations."""

import math
from collections.abc import Generator, Mapping
from contextlib import ExitStack, closing
from functools import partial
from typing import Generic

from benchwhy.jmh.driver.interface import Driver, ForkType
from benchwhy.model.measurements import Block

# One fork's work. It yields after each command, to wait for the answer.
Steps = Generator[None, None, Block]

# Each virtual CPU has neighbours of its own, so two busy workers change places this often.
_SWAP_SECONDS = 0.1


def run(driver: Driver[ForkType], work: Mapping[ForkType, Steps], *, swaps: bool) -> list[Block]:
    """Run each fork's steps to their end, and return their blocks."""
    dispatcher = _Dispatcher(driver, work, swaps=swaps)
    with ExitStack() as stack:
        for fork, steps in work.items():
            stack.enter_context(closing(steps))
            dispatcher.advance(fork)
        for fork in work:
            while fork not in dispatcher.blocks:
                fork.await_answer(partial(dispatcher.has_answered, fork))
                dispatcher.advance(fork)
    return [dispatcher.blocks[fork] for fork in work]


class _Dispatcher(Generic[ForkType]):
    """Serves all forks while the watchdog waits for one. `blocks` has the results of those that are done."""

    def __init__(self, driver: Driver[ForkType], work: Mapping[ForkType, Steps], *, swaps: bool) -> None:
        self._driver = driver
        self._clock = driver.computer.clock
        self._work = work
        self._order = list(work)
        self._next_swap = self._clock.now() if swaps else math.inf
        self.blocks: dict[ForkType, Block] = {}

    def advance(self, fork: ForkType) -> None:
        try:
            next(self._work[fork])
        except StopIteration as end:
            self.blocks[fork] = end.value

    def has_answered(self, watched: ForkType, seconds: float) -> bool:
        end = self._clock.now() + seconds
        while True:
            if self._clock.now() >= self._next_swap:
                self._swap()
            waiting = [fork for fork in self._work if fork not in self.blocks]
            ready = self._driver.answered(waiting, max(0, min(end, self._next_swap) - self._clock.now()))
            for fork in ready:
                if fork is not watched:
                    self.advance(fork)
            if watched in ready or self._clock.now() >= end:
                return watched in ready

    def _swap(self) -> None:
        # The worker that moves first waits longer for its new CPU.
        self._order.reverse()
        self._driver.swap_cpus(self._order)
        self._next_swap = self._clock.now() + _SWAP_SECONDS

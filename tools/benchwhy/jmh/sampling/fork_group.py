"""Forks that are alive at the same time, and take turns."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Generic

from benchwhy.jmh.driver.interface import Driver, ForkSettings, ForkType
from benchwhy.jmh.driver.replies import IterationResult
from benchwhy.jmh.sampling import heaps
from benchwhy.jmh.sampling.blocks import Recorder
from benchwhy.jmh.sampling.overruns import OverrunWatch
from benchwhy.model.measurements import Block

TEARDOWN_SECONDS = 0.001


class ForkGroup(Generic[ForkType]):
    """Forks in the order of their sides. With `flip`, the last fork goes first.

    With a `watch`, a very slow head is not waited for.
    """

    def __init__(
        self,
        driver: Driver[ForkType],
        forks: Sequence[ForkType],
        watch: OverrunWatch | None = None,
        *,
        flip: bool = False,
    ) -> None:
        self.driver = driver
        self.forks = forks
        self.watch = watch
        self.clock = driver.computer.clock
        self._order = sorted(range(len(forks)), reverse=flip)

    def warm_up_iteration(self, seconds: float, *, repeat_for: float = 0, last: bool = False) -> list[IterationResult]:
        """Run a warm-up iteration in all forks at once."""
        for place in self._order:
            self.forks[place].begin_iteration(seconds, measured=False, repeat_for=repeat_for, last=last)
        results: list[IterationResult] = []
        for fork in self.forks:
            if self.watch and results and not last:
                self.watch.await_step(fork, results[0])
            results.append(fork.await_iteration())
        return results

    def set_affinity(self, *, pinned: bool) -> None:
        """Pin or unpin the workers of all forks."""
        for fork in self.forks:
            fork.set_affinity(pinned=pinned)

    def take_turns(self, seconds: float, turns: int, *, last: bool = False, warmup_seconds: float = 0) -> list[Block]:
        """Give each fork `turns` iterations while the others are frozen. The order flips every round."""
        with ExitStack() as stack:
            recorders = [stack.enter_context(closing(Recorder(fork))) for fork in self.forks]
            with self.frozen():
                for turn in range(turns):
                    is_last = last and turn == turns - 1
                    for place in reversed(self._order) if turn % 2 else self._order:
                        recorders[place].add(self._turn(self.forks[place], seconds, last=is_last))
            return [recorder.block(warmup_seconds) for recorder in recorders]

    @contextmanager
    def frozen(self, running: ForkType | None = None) -> Iterator[None]:
        """Freeze all forks but the `running` one, which the background threads of the others would slow."""
        others = [fork for fork in self.forks if fork is not running and len(self.forks) > 1]
        for fork in others:
            fork.freeze()
        try:
            yield
        finally:
            for fork in others:
                fork.thaw()

    def finish(self, *, torn_down: bool = False) -> None:
        """Let JMH run the teardown, which it does in an iteration marked as the last, and let the JVMs exit."""
        if not torn_down:
            self.warm_up_iteration(TEARDOWN_SECONDS, last=True)
        for fork in self.forks:
            fork.shut_down()
        for fork in self.forks:
            fork.await_exit()

    def _turn(self, fork: ForkType, seconds: float, *, last: bool) -> IterationResult:
        fork.begin_iteration(seconds, measured=True, last=last)
        if len(self.forks) == 1:
            return fork.await_iteration()
        fork.thaw()
        result = fork.await_iteration()
        fork.freeze()
        return result


def sides_alive(driver: Driver[ForkType], *, at_same_time: bool, flip: bool = False) -> list[list[int]]:
    """Return the groups of sides that are alive at the same time, in the order in which they run."""
    sides = list(range(len(driver.launches)))
    if at_same_time:
        return [sides]
    return [[side] for side in sorted(sides, reverse=flip)]


@contextmanager
def start(
    driver: Driver[ForkType],
    sides: Sequence[int],
    settings: ForkSettings,
    watch: OverrunWatch | None = None,
    *,
    flip: bool = False,
) -> Iterator[ForkGroup[ForkType]]:
    """Start the forks of some sides, the last one first if `flip`. Each gets its own part of the settings' heap."""
    own_heaps = heaps.by_side(settings.heap, len(driver.launches))
    forks: dict[int, ForkType] = {}
    with ExitStack() as stack:
        for side in sorted(sides, reverse=flip):
            forks[side] = stack.enter_context(driver.start(side, settings._replace(heap=own_heaps[side])))
        for fork in forks.values():
            fork.await_start()
        yield ForkGroup(driver, [forks[side] for side in sides], watch, flip=flip)

"""Forks that are alive at the same time, and take turns."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from benchwhy.harnesses.jmh import threads
from benchwhy.harnesses.jmh.blocks import Block, Recorder
from benchwhy.harnesses.jmh.fork import Fork, IterationResult
from benchwhy.harnesses.jmh.launch import Launch
from benchwhy.model.run import Heap


class ForkGroup:
    """The forks are in the order of their sides. `order` says which of them goes first."""

    def __init__(self, forks: Sequence[Fork], order: Sequence[int]) -> None:
        self.forks = forks
        self._order = order

    def all_at_once(
        self, seconds: Sequence[float], *, repeat_for: float = 0, last: bool = False
    ) -> list[IterationResult]:
        """Run an iteration that is not measured, of the given length in each fork."""
        for side in self._order:
            self.forks[side].begin(seconds[side], measured=False, repeat_for=repeat_for, last=last)
        return [fork.tally() for fork in self.forks]

    def place(self, *, pinned: bool) -> None:
        """Pin the workers or set them free. Pinning a whole JVM would change its collector and pool sizes."""
        for fork in self.forks:
            (threads.pin if pinned else threads.unpin)(fork.workers)

    def take_turns(self, seconds: float, turns: int, *, last: bool = False, warmup_seconds: float = 0) -> list[Block]:
        """Give each fork `turns` iterations while the others are frozen. The order flips every round."""
        with ExitStack() as stack:
            recorders = [stack.enter_context(closing(Recorder(fork))) for fork in self.forks]
            with self.frozen():
                for turn in range(turns):
                    for side in reversed(self._order) if turn % 2 else self._order:
                        recorders[side].add(self._turn(self.forks[side], seconds, last=last and turn == turns - 1))
            return [recorder.block(warmup_seconds) for recorder in recorders]

    @contextmanager
    def frozen(self, but: Fork | None = None) -> Iterator[None]:
        """Stop the forks. A waiting fork's own threads would otherwise slow the one that is measured."""
        others = [fork.process for fork in self.forks if fork is not but and len(self.forks) > 1]
        for process in others:
            process.freeze()
        try:
            yield
        finally:
            for process in others:
                process.thaw()

    def finish(self, *, torn_down: bool = False) -> None:
        """Let JMH run the teardown, which it does in an iteration marked as the last, and let the JVMs exit."""
        if not torn_down:
            self.all_at_once([0.001] * len(self.forks), last=True)
        for fork in self.forks:
            fork.shut_down()
        for fork in self.forks:
            fork.await_exit()

    def _turn(self, fork: Fork, seconds: float, *, last: bool) -> IterationResult:
        fork.begin(seconds, measured=True, last=last)
        if len(self.forks) == 1:
            return fork.tally()
        fork.process.thaw()
        tally = fork.tally()
        fork.process.freeze()
        return tally


@contextmanager
def start_forks(seats: Sequence[tuple[Launch, Heap, Path, int]], *, flip: bool = False) -> Iterator[ForkGroup]:
    """Start a fork for each launch, heap, log and side, the last one first if `flip`."""
    order = sorted(range(len(seats)), reverse=flip)
    with ExitStack() as stack:
        forks = {side: stack.enter_context(Fork(*seats[side])) for side in order}
        for fork in forks.values():
            fork.await_start()
        yield ForkGroup([forks[side] for side in sorted(forks)], order)

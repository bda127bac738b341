"""Forks that are alive at the same time, and take turns."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from benchwhy.jmh.driver import threads
from benchwhy.jmh.driver.jvm_fork import Fork, IterationResult
from benchwhy.jmh.sampling.blocks import Block, Recorder
from benchwhy.jmh.sampling.overruns import OverrunWatch


class ForkGroup:
    """Forks in the order of their sides. With `flip`, the last fork goes first."""

    def __init__(self, forks: Sequence[Fork], watch: OverrunWatch | None = None, *, flip: bool) -> None:
        self.forks = forks
        self._watch = watch
        self._order = sorted(range(len(forks)), reverse=flip)

    def warm_up_iteration(
        self, seconds: Sequence[float], *, repeat_for: float = 0, last: bool = False
    ) -> list[IterationResult]:
        """Run a warm-up iteration in all forks at once. `seconds` has each fork's length."""
        for side in self._order:
            self.forks[side].begin_iteration(seconds[side], measured=False, repeat_for=repeat_for, last=last)
        results: list[IterationResult] = []
        for fork in self.forks:
            if self._watch and results and not last:
                self._watch.await_step(fork, results[0])
            results.append(fork.await_iteration())
        return results

    def set_affinity(self, *, pinned: bool) -> None:
        """Pin or unpin the worker threads. Pinning a whole JVM would change its collector and pool sizes."""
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
    def frozen(self, running: Fork | None = None) -> Iterator[None]:
        """Freeze all forks but the `running` one, which the background threads of the others would slow."""
        others = [fork.process for fork in self.forks if fork is not running and len(self.forks) > 1]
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
            self.warm_up_iteration([0.001] * len(self.forks), last=True)
        for fork in self.forks:
            fork.shut_down()
        for fork in self.forks:
            fork.await_exit()

    def _turn(self, fork: Fork, seconds: float, *, last: bool) -> IterationResult:
        fork.begin_iteration(seconds, measured=True, last=last)
        if len(self.forks) == 1:
            return fork.await_iteration()
        fork.process.thaw()
        result = fork.await_iteration()
        fork.process.freeze()
        return result

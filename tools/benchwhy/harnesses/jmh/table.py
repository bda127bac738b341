"""Forks that are alive at the same time, and take turns."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchwhy.errors import FailureError
from benchwhy.harnesses.jmh import threads
from benchwhy.harnesses.jmh.fork import Counters, LiveFork, Tally
from benchwhy.harnesses.jmh.launch import Launch
from benchwhy.results import Fork, Heap, Role


@dataclass(frozen=True)
class Block:
    """One fork's run of turns: the result to store, and what only planning needs."""

    result: Fork
    heap_bytes: int
    heap_grew: bool
    started_threads: bool
    helpers_share: float


class Table:
    """The forks are in the order of their sides. `order` says which of them goes first."""

    def __init__(self, forks: Sequence[LiveFork], order: Sequence[int]) -> None:
        self.forks = forks
        self._order = order
        self._workers: list[list[int]] = [[] for _ in forks]

    def all_at_once(self, seconds: Sequence[float], *, repeat_for: float = 0, last: bool = False) -> list[Tally]:
        """Run an iteration that is not measured, of the given length in each fork."""
        for side in self._order:
            self.forks[side].begin(seconds[side], measured=False, repeat_for=repeat_for, last=last)
        return [fork.tally() for fork in self.forks]

    def place(self, *, pinned: bool) -> None:
        """Pin the workers or set them free. Pinning a whole JVM would change its collector and pool sizes."""
        self._workers = [known or fork.workers() for known, fork in zip(self._workers, self.forks, strict=True)]
        for workers in self._workers:
            (threads.pin if pinned else threads.unpin)(workers)

    def take_turns(self, seconds: float, turns: int, *, last: bool = False, warmup_seconds: float = 0) -> list[Block]:
        """Give each fork `turns` iterations while the others are frozen. The order flips every round."""
        before = [fork.counters() for fork in self.forks]
        tallies: list[list[Tally]] = [[] for _ in self.forks]
        with ExitStack() as stack:
            stack.enter_context(self.frozen())
            places = zip(self.forks, self._workers, strict=True)
            watches = [stack.enter_context(closing(threads.Watch(fork.process.pid, ids))) for fork, ids in places]
            for turn in range(turns):
                for side in reversed(self._order) if turn % 2 else self._order:
                    tallies[side].append(self._turn(self.forks[side], seconds, last=last and turn == turns - 1))
                    watches[side].read()
        after = [fork.counters() for fork in self.forks]
        return [
            _block(*parts, warmup_seconds) for parts in zip(self.forks, tallies, watches, before, after, strict=True)
        ]

    @contextmanager
    def frozen(self, but: LiveFork | None = None) -> Iterator[None]:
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
            fork.dismiss()
        for fork in self.forks:
            fork.await_exit()

    def _turn(self, fork: LiveFork, seconds: float, *, last: bool) -> Tally:
        fork.begin(seconds, measured=True, last=last)
        if len(self.forks) == 1:
            return fork.tally()
        fork.process.thaw()
        tally = fork.tally()
        fork.process.freeze()
        return tally


@contextmanager
def seated(seats: Sequence[tuple[Launch, Heap, Path]], *, flip: bool = False) -> Iterator[Table]:
    """Start a fork for each launch, heap and log, the last one first if `flip`."""
    order = sorted(range(len(seats)), reverse=flip)
    with ExitStack() as stack:
        forks = {side: stack.enter_context(LiveFork(*seats[side])) for side in order}
        for fork in forks.values():
            fork.await_start()
        yield Table([forks[side] for side in sorted(forks)], order)


def _block(
    fork: LiveFork,
    tallies: Sequence[Tally],
    watch: threads.Watch,
    before: Counters,
    after: Counters,
    warmup_seconds: float,
) -> Block:
    columns = list(zip(*(tally.roles for tally in tallies), strict=True))
    roles = [
        Role(int(columns[at][0]), list(columns[at + 1]), list(columns[at + 2])) for at in range(0, len(columns), 3)
    ]
    if not all(sum(role.nanos) > 0 for role in roles):
        raise FailureError(f"JMH timed no operation in the fork of {fork.launch.harness.name}. Try a longer --turn.")
    wall_nanos = sum(tally.wall_nanos for tally in tallies)
    grew, started = after.heap_bytes > before.heap_bytes, after.threads_started > before.threads_started
    same_threads = not started and after.threads_alive == before.threads_alive
    result = Fork(
        roles,
        preempted=watch.preempted(wall_nanos),
        seconds=wall_nanos / 1e9,
        warmup_seconds=warmup_seconds,
        jit_seconds=(after.jit_millis - before.jit_millis) / 1000,
        gc_seconds=(after.gc_millis - before.gc_millis) / 1000,
        gc_count=int(after.gc_count - before.gc_count),
        allocated_bytes=after.allocated_bytes - before.allocated_bytes if same_threads else None,
        all_operations=sum(tally.all_operations for tally in tallies),
    )
    return Block(result, int(after.heap_bytes), grew, started, watch.helpers_share(wall_nanos))

"""One fork of each side, measured as the plan says."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path

from benchwhy.measure import table, warming
from benchwhy.measure.jmh.fork import LiveFork
from benchwhy.measure.jmh.launch import Launch
from benchwhy.measure.table import Block
from benchwhy.results import Heap, Plan, Trial

# Given a fork and its side, surrounds its turns: with a profiler, say.
Observer = Callable[[LiveFork, int], AbstractContextManager[object]]


@dataclass(frozen=True)
class Subject:
    """A case's launch on each side, base first, and the file for what each side prints."""

    launches: list[Launch]
    logs: list[Path]

    def groups(self, schedule: str, *, flip: bool = False) -> list[list[int]]:
        """Return the sides that are alive together, in the order in which they run."""
        sides = list(range(len(self.launches)))
        return [sides] if schedule == "lockstep" else [[side] for side in sorted(sides, reverse=flip)]

    def seated(self, sides: Sequence[int], heap: Heap, *, flip: bool = False) -> AbstractContextManager[table.Table]:
        """Start the forks of some sides."""
        return table.seated(
            [self.launches[side] for side in sides], [self.logs[side] for side in sides], heap, flip=flip
        )


def measure(subject: Subject, plan: Plan, number: int, observer: Observer | None = None) -> tuple[Trial, list[Block]]:
    """Run the trial with that number. Every other one puts the head first, which gives base, head, head, base."""
    start, flip = time.monotonic(), number % 2 == 1
    single_shot = subject.launches[0].mode == "ss"
    blocks: dict[int, Block] = {}
    for sides in subject.groups(plan.schedule, flip=flip):
        with subject.seated(sides, plan.heap, flip=flip) as forks:
            operations = [plan.warmup_operations[side] if plan.warmup_operations else 0 for side in sides]
            warmed = warming.warm_up(forks, plan, operations)
            forks.place(pinned=plan.pinned)
            with ExitStack() as observers:
                for side, fork in zip(sides, forks.forks, strict=True):
                    if observer:
                        observers.enter_context(observer(fork, side))
                # One more shot for the teardown would be one more than the benchmark provides for.
                taken = forks.take_turns(plan.turn_seconds, plan.turns, last=single_shot, warmup_seconds=warmed)
            blocks.update(zip(sides, taken, strict=True))
            forks.finish(torn_down=single_shot)
    in_order = [blocks[side] for side in sorted(blocks)]
    return Trial([block.result for block in in_order], time.monotonic() - start), in_order

"""One fork of each side, measured as the plan says."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path

from benchwhy.harnesses.jmh import table, warming
from benchwhy.harnesses.jmh.fork import LiveFork
from benchwhy.harnesses.jmh.launch import Launch
from benchwhy.harnesses.jmh.table import Block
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
        heaps = self.heaps(heap)
        return table.seated([(self.launches[side], heaps[side], self.logs[side]) for side in sides], flip=flip)

    @property
    def has_one_jvm(self) -> bool:
        """Whether the sides' JVMs start alike. If not, how each sizes its heap is part of what is compared."""
        starts = [(launch.harness.jdk, launch.harness.env, launch.own_flags) for launch in self.launches]
        return starts[0] == starts[-1]

    def heap(self, sizes: Sequence[int], *, held: bool) -> Heap:
        """Return the heap for sides that have needed these sizes."""
        return Heap(max(sizes), held) if self.has_one_jvm else Heap(sizes[-1], held, sizes[0])

    def heaps(self, heap: Heap) -> list[Heap]:
        """Return each side's heap."""
        return [Heap(heap.base_bytes or heap.initial_bytes, heap.held)] * (len(self.launches) - 1) + [heap]

    def flags(self, heap: Heap) -> list[list[str]]:
        """Return each side's effective JVM flags."""
        return [launch.flags(own) for launch, own in zip(self.launches, self.heaps(heap), strict=True)]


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

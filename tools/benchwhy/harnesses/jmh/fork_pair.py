"""One fork of each side, measured as the plan says."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from msgspec import structs

from benchwhy.config.settings import MetricSettings
from benchwhy.harnesses.jmh import fork_group, unfrozen, warming
from benchwhy.harnesses.jmh.blocks import Block
from benchwhy.harnesses.jmh.fork import Fork
from benchwhy.harnesses.jmh.fork_group import ForkGroup
from benchwhy.harnesses.jmh.launch import Launch
from benchwhy.measure.result_files import ResultFiles
from benchwhy.model.errors import FailureError
from benchwhy.model.run import ForkPair, Heap, Plan
from benchwhy.store import run_store

# Given a fork and its side, surrounds its turns: with a profiler, say.
Observer = Callable[[Fork, int], AbstractContextManager[object]]


class WritesResultsError(Exception):
    """The case writes result files, and its plan is not the one in which their figures can be trusted."""


@dataclass(frozen=True)
class JmhCase:
    """A case's launch on each side, base first, and the file for what each side prints.

    `metrics` are the settings that may name its result files.
    """

    launches: list[Launch]
    logs: list[Path]
    metrics: Mapping[str, MetricSettings] = field(default_factory=dict)

    def with_launches(self, change: Callable[[Launch], Launch]) -> Self:
        """Return the subject with each launch changed."""
        return replace(self, launches=list(map(change, self.launches)))

    def groups(self, schedule: str, *, flip: bool = False) -> list[list[int]]:
        """Return the sides that are alive together, in the order in which they run."""
        sides = list(range(len(self.launches)))
        return [[side] for side in sorted(sides, reverse=flip)] if schedule == "forks" else [sides]

    def start_forks(self, sides: Sequence[int], heap: Heap, *, flip: bool = False) -> AbstractContextManager[ForkGroup]:
        """Start the forks of some sides."""
        heaps = self.heaps(heap)
        return fork_group.start_forks(
            [(self.launches[side], heaps[side], self.logs[side], side) for side in sides], flip=flip
        )

    @property
    def has_one_jvm(self) -> bool:
        """Whether the sides' JVMs start alike. If not, how each sizes its heap is part of what is compared."""
        starts = [(launch.jmh.jdk, launch.jmh.env, launch.own_flags) for launch in self.launches]
        return starts[0] == starts[-1]

    def heap(self, sizes: Sequence[int], *, held: bool) -> Heap:
        """Return the heap for sides that have needed these sizes."""
        return Heap(max(sizes), held) if self.has_one_jvm else Heap(sizes[-1], held, sizes[0])

    def heaps(self, heap: Heap) -> list[Heap]:
        """Return each side's heap."""
        base = structs.replace(heap, initial_bytes=heap.base_bytes or heap.initial_bytes)
        return [base] * (len(self.launches) - 1) + [heap]

    def flags(self, heap: Heap) -> list[list[str]]:
        """Return each side's effective JVM flags."""
        return [launch.flags(own) for launch, own in zip(self.launches, self.heaps(heap), strict=True)]


def measure(
    subject: JmhCase, plan: Plan, number: int, observer: Observer | None = None, *, probes_heap: bool = False
) -> tuple[ForkPair, list[Block]]:
    """Run the trial with that number. Every other one puts the head first, which gives base, head, head, base."""
    start, flip = time.monotonic(), number % 2 == 1
    blocks: dict[int, Block] = {}
    files: dict[int, ResultFiles] = {}

    @contextmanager
    def observed(fork: Fork) -> Iterator[None]:
        # What the warm-up wrote is no result.
        files[fork.side] = ResultFiles(subject.metrics, fork.folder)
        with observer(fork, fork.side) if observer else nullcontext():
            yield

    for sides in subject.groups(plan.schedule, flip=flip):
        with subject.start_forks(sides, plan.heap, flip=flip) as forks:
            operations = [plan.warmup_operations[side] if plan.warmup_operations else 0 for side in sides]
            warmed = 0 if plan.is_declared else warming.warm_up(forks, plan, operations)
            if plan.schedule == "lockstep":
                taken = _in_lockstep(forks, plan, observed, warmed)
            else:
                work = {
                    fork: unfrozen.steps(fork, plan, observed(fork), warmed=warmed, probes_heap=probes_heap)
                    for fork in forks.forks
                }
                taken = unfrozen.run(work, swaps=len(sides) > 1)
                forks.finish(torn_down=True)
        for side, block in zip(sides, taken, strict=True):
            if files[side].written() and not (plan.is_declared and len(sides) == 1 and not probes_heap):
                raise WritesResultsError
            blocks[side] = _with_files(block, files[side], run_store.files_folder(subject.logs[side], number), side)
    in_order = [blocks[side] for side in sorted(blocks)]
    return ForkPair([block.result for block in in_order], time.monotonic() - start), in_order


def _in_lockstep(
    forks: ForkGroup, plan: Plan, observed: Callable[[Fork], AbstractContextManager[None]], warmed: float
) -> list[Block]:
    # One more shot for the teardown would be one more than the benchmark provides for.
    single_shot = forks.forks[0].launch.mode == "ss"
    forks.place(pinned=plan.pinned)
    with ExitStack() as observers:
        for fork in forks.forks:
            observers.enter_context(observed(fork))
        taken = forks.take_turns(plan.turn_seconds, plan.turns, last=single_shot, warmup_seconds=warmed)
    forks.finish(torn_down=single_shot)
    return taken


def _with_files(block: Block, files: ResultFiles, kept_in: Path, side: int) -> Block:
    try:
        metrics = [*block.result.metrics, *files.collect(kept_in)]
    except FailureError as failure:
        failure.side = side
        raise
    return replace(block, result=structs.replace(block.result, metrics=metrics))

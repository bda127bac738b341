"""One fork of each side, measured as the plan says."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from msgspec import structs

from benchwhy.config.settings import MetricSettings
from benchwhy.jmh.driver.jvm_fork import Fork
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.sampling import unfrozen, warming
from benchwhy.jmh.sampling.blocks import Block
from benchwhy.jmh.sampling.fork_group import ForkGroup
from benchwhy.jmh.sampling.overruns import OverrunWatch
from benchwhy.measure.result_files import ResultFiles
from benchwhy.model.errors import FailureError
from benchwhy.model.measurements import ForkPair
from benchwhy.model.plan import Heap, Plan
from benchwhy.store import run_store

# Makes a context, such as a profiler's recording, for the measured iterations of a fork and its side.
Observer = Callable[[Fork, int], AbstractContextManager[object]]


class WritesResultsError(Exception):
    """The case wrote result files under a plan that would distort their figures."""


@dataclass(frozen=True)
class JmhCase:
    """A case's launch on each side, base first, and each side's log file.

    `metrics` are the settings that may name its result files. With a `watch`, a very slow head is not waited for.
    """

    launches: list[Launch]
    logs: list[Path]
    metrics: Mapping[str, MetricSettings] = field(default_factory=dict)
    watch: OverrunWatch | None = None

    def with_launches(self, change: Callable[[Launch], Launch]) -> Self:
        """Return a copy with each launch changed."""
        return replace(self, launches=list(map(change, self.launches)))

    def groups(self, schedule: str, *, flip: bool = False) -> list[list[int]]:
        """Return the sides that are alive together, in the order in which they run."""
        sides = list(range(len(self.launches)))
        return [[side] for side in sorted(sides, reverse=flip)] if schedule == "forks" else [sides]

    @contextmanager
    def start_forks(self, sides: Sequence[int], heap: Heap, *, flip: bool = False) -> Iterator[ForkGroup]:
        """Start the forks of some sides, the last one first if `flip`."""
        heaps, forks = self.heaps(heap), {}
        with ExitStack() as stack:
            for side in sorted(sides, reverse=flip):
                forks[side] = stack.enter_context(Fork(self.launches[side], heaps[side], self.logs[side], side))
            for fork in forks.values():
                fork.await_start()
            yield ForkGroup([forks[side] for side in sides], self.watch, flip=flip)

    @property
    def has_same_jvm(self) -> bool:
        """Whether the sides' JVMs start alike. If not, how each sizes its heap is part of what is compared."""
        jvms = [(launch.jmh.jdk, launch.jmh.env, launch.user_flags) for launch in self.launches]
        return jvms[0] == jvms[-1]

    def heap(self, sizes: Sequence[int], *, held: bool) -> Heap:
        """Return the heap for sides that have needed these sizes."""
        return Heap(max(sizes), held) if self.has_same_jvm else Heap(sizes[-1], held, sizes[0])

    def heaps(self, heap: Heap) -> list[Heap]:
        """Return each side's heap."""
        base = structs.replace(heap, initial_bytes=heap.base_bytes or heap.initial_bytes)
        return [base] * (len(self.launches) - 1) + [heap]

    def flags(self, heap: Heap) -> list[list[str]]:
        """Return each side's effective JVM flags."""
        return [launch.flags(side_heap) for launch, side_heap in zip(self.launches, self.heaps(heap), strict=True)]


def measure(
    jmh_case: JmhCase, plan: Plan, number: int, observer: Observer | None = None, *, probes_heap: bool = False
) -> tuple[ForkPair, list[Block]]:
    """Measure one pair of forks. An odd `number` puts the head first, which gives base, head, head, base."""
    start, flip = time.monotonic(), number % 2 == 1
    counts = _iteration_counts(plan, probes_heap=probes_heap)
    jmh_case = jmh_case.with_launches(lambda launch: launch.announcing(*counts))
    blocks: dict[int, Block] = {}
    files: dict[int, ResultFiles] = {}

    @contextmanager
    def observed(fork: Fork) -> Iterator[None]:
        # Files that the warm-up wrote are not results.
        files[fork.side] = ResultFiles(jmh_case.metrics, fork.folder)
        with observer(fork, fork.side) if observer else nullcontext():
            yield

    for sides in jmh_case.groups(plan.schedule, flip=flip):
        with jmh_case.start_forks(sides, plan.heap, flip=flip) as group:
            operations = [plan.warmup_operations[side] if plan.warmup_operations else 0 for side in sides]
            warmup_seconds = 0 if plan.is_declared else warming.warm_up(group, plan, operations)
            if plan.schedule == "lockstep":
                group_blocks = _in_lockstep(group, plan, observed, warmup_seconds)
            else:
                work = {
                    fork: unfrozen.steps(
                        fork, plan, observed(fork), warmup_seconds, jmh_case.watch, probes_heap=probes_heap
                    )
                    for fork in group.forks
                }
                group_blocks = unfrozen.run(work, swaps=len(sides) > 1)
                group.finish(torn_down=True)
        for side, block in zip(sides, group_blocks, strict=True):
            if files[side].written() and not (plan.is_declared and len(sides) == 1 and not probes_heap):
                raise WritesResultsError
            blocks[side] = _with_files(block, files[side], run_store.files_folder(jmh_case.logs[side], number), side)
    in_order = [blocks[side] for side in sorted(blocks)]
    return ForkPair([block.result for block in in_order], time.monotonic() - start), in_order


def _iteration_counts(plan: Plan, *, probes_heap: bool) -> tuple[int, int]:
    """Return the most iterations of warm-up and of measurement that a fork runs. The teardown may take one more."""
    if plan.is_declared:
        return plan.warmup_iterations or 0, plan.turns + (unfrozen.PROBE_ITERATIONS if probes_heap else 0)
    is_torn_down_in_last_shot = plan.turn_seconds == 0
    return warming.most_iterations(plan) + (0 if is_torn_down_in_last_shot else 1), plan.turns


def _in_lockstep(
    group: ForkGroup, plan: Plan, observed: Callable[[Fork], AbstractContextManager[None]], warmup_seconds: float
) -> list[Block]:
    # The last single shot runs the teardown, since the benchmark's state may not last for an extra shot.
    single_shot = group.forks[0].launch.mode == "ss"
    group.set_affinity(pinned=plan.pinned)
    with ExitStack() as observers:
        for fork in group.forks:
            observers.enter_context(observed(fork))
        group_blocks = group.take_turns(plan.turn_seconds, plan.turns, last=single_shot, warmup_seconds=warmup_seconds)
    group.finish(torn_down=single_shot)
    return group_blocks


def _with_files(block: Block, files: ResultFiles, folder: Path, side: int) -> Block:
    try:
        metrics = [*block.result.metrics, *files.collect(folder)]
    except FailureError as failure:
        failure.side = side
        raise
    return replace(block, result=structs.replace(block.result, metrics=metrics))

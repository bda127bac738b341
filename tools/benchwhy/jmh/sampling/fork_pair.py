"""One fork of each side, measured as the plan says."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

from msgspec.structs import replace

from benchwhy.jmh.driver.interface import Driver, ForkSettings, ForkType, WrittenFiles
from benchwhy.jmh.sampling import fork_group, heap_probe, lockstep, plans, unfrozen, warming
from benchwhy.jmh.sampling.fork_group import ForkGroup
from benchwhy.jmh.sampling.overruns import OverrunWatch
from benchwhy.jmh.sampling.plans import Declared, Lockstep, PairPlan
from benchwhy.model.errors import FailureError
from benchwhy.model.measurements import Block, ForkPair

# Makes a context, such as a profiler's recording, for the measured iterations of a fork.
Observer = Callable[[ForkType], AbstractContextManager[object]]


class WritesResultsError(Exception):
    """The case wrote result files under a plan that would distort their figures."""


@dataclass(frozen=True)
class PairOptions:
    """What a pair does besides following its plan."""

    watch: OverrunWatch | None = None  # With one, a very slow head is not waited for.
    may_interrupt: bool = True  # Whether JMH's timeout may end an iteration.
    probes_heap: bool = False  # Whether unfrozen forks go on, to show what each operation leaves on the heap.
    reads_files: bool = True  # Whether result files count.
    is_seeded: bool = False  # Whether the forks get the same random numbers, which no other pair has.
    scores_all_calls: bool = False  # In sample mode, whether the score is the time of all calls over their number.


_PLAIN = PairOptions()


def measure(
    driver: Driver[ForkType],
    plan: PairPlan,
    number: int,
    observer: Observer[ForkType] | None = None,
    options: PairOptions = _PLAIN,
) -> tuple[ForkPair, list[Block]]:
    """Measure one pair of forks. An odd `number` puts the head first, which gives base, head, head, base."""
    clock = driver.computer.clock
    start = clock.now()
    flip = number % 2 == 1
    settings = ForkSettings(
        plan.heap,
        _most_iterations(plan, options),
        options.may_interrupt,
        scores_all_calls=options.scores_all_calls,
        splits_iterations=plans.splits_iterations(plan),
        seed=driver.new_seed() if options.is_seeded else None,
    )
    blocks: dict[int, Block] = {}
    files: dict[int, WrittenFiles] = {}

    @contextmanager
    def observed(fork: ForkType) -> Iterator[None]:
        # Files that the warm-up wrote are not results.
        files[fork.side] = driver.watch_files(fork)
        with observer(fork) if observer else nullcontext():
            yield

    at_same_time = isinstance(plan, Lockstep) or plan.together
    for sides in fork_group.sides_alive(driver, at_same_time=at_same_time, flip=flip):
        with fork_group.start(driver, sides, settings, options.watch, flip=flip) as group:
            blocks.update(zip(sides, _run(group, plan, observed, options), strict=True))
        is_as_in_jmh = isinstance(plan, Declared) and len(sides) == 1 and not options.probes_heap
        for side in sides:
            if options.reads_files and files[side].exist():
                if not is_as_in_jmh:
                    raise WritesResultsError
                blocks[side] = _with_files(blocks[side], files[side], number, side)
    in_order = [blocks[side] for side in sorted(blocks)]
    return ForkPair([block.result for block in in_order], clock.now() - start), in_order


def _run(group: ForkGroup[ForkType], plan: PairPlan, observed: Observer[ForkType], options: PairOptions) -> list[Block]:
    if isinstance(plan, Lockstep):
        return lockstep.run(group, plan, observed)
    return unfrozen.run(group, plan, observed, probes_heap=options.probes_heap)


def _most_iterations(plan: PairPlan, options: PairOptions) -> tuple[int, int]:
    """Return the most iterations of warm-up and of measurement that a fork runs, with the one for its teardown."""
    if plans.splits_iterations(plan):  # Its fixtures cannot see the count.
        return 1, 1
    warmup = warming.most_iterations(plan.warmup)
    if isinstance(plan, Declared):
        probes = heap_probe.ITERATIONS if options.probes_heap else 0
        return warmup, plan.turns + probes
    is_torn_down_in_last_shot = plan.turn_seconds == 0
    if is_torn_down_in_last_shot:
        return warmup, plan.turns
    return warmup + 1, plan.turns


def _with_files(block: Block, files: WrittenFiles, number: int, side: int) -> Block:
    try:
        metrics = [*block.result.metrics, *files.collect(number)]
    except FailureError as failure:
        failure.side = side
        raise
    return replace(block, result=replace(block.result, metrics=metrics))

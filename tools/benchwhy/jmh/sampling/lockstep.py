"""The schedule in which the sides take short turns, and each is frozen while the other runs."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack

from msgspec.structs import replace

from benchwhy.jmh.driver.interface import ForkType
from benchwhy.jmh.sampling import unfrozen, warming
from benchwhy.jmh.sampling.fork_group import ForkGroup
from benchwhy.jmh.sampling.plans import Lockstep
from benchwhy.model.measurements import Block


def run(
    group: ForkGroup[ForkType], plan: Lockstep, observer: Callable[[ForkType], AbstractContextManager[object]]
) -> list[Block]:
    """Run the warm-up, the turns with an observer around them, and the teardown."""
    warmup_seconds = warming.warm_up(group, plan.warmup)
    # The last single shot runs the teardown, since the benchmark's state may not last for an extra shot.
    single_shot = group.forks[0].launch.mode == "ss"
    group.set_affinity(pinned=plan.pinned)
    with ExitStack() as observers:
        for fork in group.forks:
            observers.enter_context(observer(fork))
        blocks = group.take_turns(plan.turn_seconds, plan.turns, last=single_shot, warmup_seconds=warmup_seconds)
    if plan.percentile_seconds:
        group.set_affinity(pinned=False)
        unfrozen_blocks = unfrozen.one_iteration(group, plan.percentile_seconds, measured=True)
        blocks = list(map(_with_metrics_of, blocks, unfrozen_blocks))
    group.finish(torn_down=single_shot)
    return blocks


def _with_metrics_of(block: Block, other: Block) -> Block:
    """The percentiles of turns would show the first calls after each freeze."""
    return replace(block, result=replace(block.result, metrics=other.result.metrics))

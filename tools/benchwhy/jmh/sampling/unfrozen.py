"""The schedules in which no fork is frozen. Each runs its iterations back to back, alone or beside the other side's."""

from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass

from msgspec.structs import replace

from benchwhy.jmh.driver.interface import Fork, ForkType
from benchwhy.jmh.sampling import dispatcher, heap_probe, warming
from benchwhy.jmh.sampling.blocks import Recorder
from benchwhy.jmh.sampling.dispatcher import Steps
from benchwhy.jmh.sampling.fork_group import TEARDOWN_SECONDS, ForkGroup
from benchwhy.jmh.sampling.overruns import OverrunWatch
from benchwhy.jmh.sampling.plans import Declared, TimedWarmup, Unfrozen
from benchwhy.model.findings import Metric
from benchwhy.model.measurements import Block
from benchwhy.model.metrics import RETAINED
from benchwhy.system.clock import Clock

_UNPAUSED_WARMUP_SECONDS = 0.3


def run(
    group: ForkGroup[ForkType],
    plan: Unfrozen | Declared,
    observer: Callable[[ForkType], AbstractContextManager[object]],
    *,
    probes_heap: bool,
) -> list[Block]:
    """Run the warm-up, the measurement with an observer around it, and the teardown."""
    if isinstance(plan, Declared):
        work = _Work(plan, group.clock, group.watch, 0, probes_heap)
    else:
        work = _Work(plan, group.clock, None, warming.warm_up(group, plan.warmup), probes_heap)
    steps = {fork: work.steps(fork, observer(fork)) for fork in group.forks}
    blocks = dispatcher.run(group.driver, steps, swaps=len(group.forks) > 1)
    group.finish(torn_down=True)
    return blocks


def one_iteration(group: ForkGroup[ForkType], seconds: float, *, measured: bool = False) -> list[Block]:
    """Record one iteration in all forks at once. The workers of a `measured` one change places."""

    def iterate(fork: Fork) -> Steps:
        with closing(Recorder(fork)) as recorder:
            fork.begin_iteration(seconds, measured=measured)
            yield
            recorder.add(fork.await_iteration())
            return recorder.block()

    return dispatcher.run(group.driver, {fork: iterate(fork) for fork in group.forks}, swaps=measured)


@dataclass(frozen=True)
class _Work:
    """What each fork does at its own pace, after the `warm_seconds` that they all had in step."""

    plan: Unfrozen | Declared
    clock: Clock
    watch: OverrunWatch | None
    warm_seconds: float
    probes_heap: bool

    def steps(self, fork: Fork, observer: AbstractContextManager[object]) -> Steps:
        plan = self.plan
        declared = isinstance(plan, Declared)
        single_shot = fork.launch.mode == "ss"
        start = self.clock.now()
        if not single_shot:
            # The first reading loads classes. Before the measurement, that pause would fill a token bucket.
            fork.counters()
        call_limit = yield from self._warm_up(fork)
        warmup_seconds = self.warm_seconds + self.clock.now() - start
        cold = single_shot and not warming.most_iterations(plan.warmup)
        with observer, closing(Recorder(fork, declared=declared, cold=cold)) as recorder:
            for turn in range(1, plan.turns + 1):
                ends_with_measurement = single_shot or (declared and not self._may_probe(fork))
                torn_down = turn == plan.turns and ends_with_measurement
                fork.begin_iteration(plan.turn_seconds, measured=True, declared=declared, last=torn_down)
                if self.watch and call_limit and turn == 1:
                    self.watch.await_iteration(fork, plan.turn_seconds, call_limit)
                yield
                recorder.add(fork.await_iteration())
            block = recorder.block(warmup_seconds)
        if self._may_probe(fork):
            block = _with_retained(block, (yield from heap_probe.retained_growth(fork)))
        if not torn_down:
            fork.begin_iteration(TEARDOWN_SECONDS, measured=declared, last=True)
            yield
            fork.await_iteration()
        return block

    def _may_probe(self, fork: Fork) -> bool:
        """The benchmark's state may not last for an extra single shot, and an extra timeout is a long wait."""
        return self.probes_heap and fork.launch.mode != "ss" and not fork.was_interrupted

    def _warm_up(self, fork: Fork) -> Generator[None, None, float | None]:
        """Run the warm-up iterations. If the last shows a head that is far behind, return its next call's limit."""
        start = self.clock.now()
        call_limit = None
        for seconds in self._warmup_iterations():
            fork.begin_iteration(seconds, measured=False, declared=isinstance(self.plan, Declared))
            yield
            iteration = fork.await_iteration()
            if self.watch:
                call_limit = self.watch.limit_after(fork, iteration, seconds)
                next_end = self.clock.now() - start + iteration.wall_nanos / 1e9
                if call_limit and next_end > self.watch.warmup_seconds:
                    break
        return call_limit

    def _warmup_iterations(self) -> list[float]:
        plan = self.plan
        if isinstance(plan, Declared):
            return [plan.warmup.seconds] * plan.warmup.iterations
        if plan.has_unpaused_warmup and isinstance(plan.warmup, TimedWarmup) and plan.warmup.seconds:
            return [min(_UNPAUSED_WARMUP_SECONDS, plan.warmup.seconds)]
        return []


def _with_retained(block: Block, growth: float | None) -> Block:
    if growth is None:
        return block
    metrics = [*block.result.metrics, Metric(RETAINED, growth, "B/op")]
    return replace(block, result=replace(block.result, metrics=metrics))

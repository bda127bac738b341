"""Forks that are never frozen. Each runs its iterations back to back, alone or while the other side's does."""

import math
import select
import time
from collections.abc import Generator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import pairwise

from msgspec import structs

from benchwhy.jmh.driver import threads
from benchwhy.jmh.driver.jvm_fork import Fork
from benchwhy.jmh.sampling.blocks import Block, Recorder
from benchwhy.jmh.sampling.overruns import OverrunWatch
from benchwhy.model.findings import Metric
from benchwhy.model.metrics import RETAINED
from benchwhy.model.plan import Plan

# One fork's work. It yields after each command, to wait for the answer.
Steps = Generator[None, None, Block]

# Each virtual CPU has neighbours of its own, so two busy workers change places this often.
_SWAP_SECONDS = 0.1
_LEAD_IN_SECONDS = 0.3
_HEAP_STEPS = 3
# The iterations that a probe of the heap adds to the measured ones: its steps, and one for the teardown.
PROBE_ITERATIONS = _HEAP_STEPS + 1
_HEAP_STEP_SECONDS = 0.25
# What JMH, the JIT and lazy set-up leave on the heap in a step is well below this.
_LEAST_GROWTH_BYTES = 4096
_TEARDOWN_SECONDS = 0.001


def steps(
    fork: Fork,
    plan: Plan,
    observer: AbstractContextManager[object],
    warmup_seconds: float,
    watch: OverrunWatch | None,
    *,
    probes_heap: bool,
) -> Steps:
    """Run a declared plan's warm-up, the measurement with an observer around it, and the teardown."""
    declared, single_shot, start = plan.is_declared, fork.launch.mode == "ss", time.monotonic()
    if not single_shot:
        # The first reading loads classes. Before the measurement, that pause would fill a token bucket.
        fork.counters()
    call_limit = yield from _warm_up(fork, plan, watch if declared else None)
    warmup_seconds += time.monotonic() - start
    cold = single_shot and not plan.warmup_iterations
    with observer, closing(Recorder(fork, declared=declared, cold=cold)) as recorder:
        for turn in range(1, plan.turns + 1):
            # The benchmark's state may not last for an extra single shot, and an extra timeout is a long wait.
            probes_heap = probes_heap and not single_shot and not fork.was_interrupted
            torn_down = turn == plan.turns and (single_shot or (declared and not probes_heap))
            fork.begin_iteration(plan.turn_seconds, measured=True, declared=declared, last=torn_down)
            if watch and call_limit and turn == 1:
                watch.await_iteration(fork, plan.turn_seconds, call_limit)
            yield
            recorder.add(fork.await_iteration())
        block = recorder.block(warmup_seconds)
    if probes_heap and not fork.was_interrupted and (growth := (yield from _retained_growth(fork))) is not None:
        metrics = [*block.result.metrics, Metric(RETAINED, growth, "B/op")]
        block = replace(block, result=structs.replace(block.result, metrics=metrics))
    if not torn_down:
        fork.begin_iteration(_TEARDOWN_SECONDS, measured=declared, last=True)
        yield
        fork.await_iteration()
    return block


def _warm_up(fork: Fork, plan: Plan, watch: OverrunWatch | None) -> Generator[None, None, float | None]:
    """Run the warm-up iterations. If the last shows a head that is far behind, return the limit for its next call."""
    start = time.monotonic()
    call_limit = None
    for seconds in _warmup_iterations(plan):
        fork.begin_iteration(seconds, measured=False, declared=plan.is_declared)
        yield
        iteration = fork.await_iteration()
        call_limit = watch.limit_after(fork, iteration, seconds) if watch else None
        next_end = time.monotonic() - start + iteration.wall_nanos / 1e9
        if watch and call_limit and next_end > watch.warmup_seconds:
            break
    return call_limit


def _warmup_iterations(plan: Plan) -> list[float]:
    """Return the warm-up iterations. A short plan has one, which uses up what the fork gained in earlier pauses."""
    if plan.is_declared:
        return [plan.warmup_iteration_seconds or 0] * (plan.warmup_iterations or 0)
    return [min(_LEAD_IN_SECONDS, plan.warmup_seconds)] if plan.needs_control and plan.warmup_seconds else []


def one_iteration(forks: Sequence[Fork], seconds: float) -> list[Block]:
    """Record one iteration of warm-up in all forks at once."""

    def iterate(fork: Fork) -> Steps:
        with closing(Recorder(fork)) as recorder:
            fork.begin_iteration(seconds, measured=False)
            yield
            recorder.add(fork.await_iteration())
            return recorder.block()

    return run({fork: iterate(fork) for fork in forks}, swaps=False)


def run(work: Mapping[Fork, Steps], *, swaps: bool) -> list[Block]:
    """Run each fork's steps at its own pace, so that no fork waits for the other between two iterations."""
    dispatcher = _Dispatcher(work, swaps=swaps)
    with ExitStack() as stack:
        for fork, fork_steps in work.items():
            stack.enter_context(closing(fork_steps))
            dispatcher.advance(fork)
        for fork in work:
            while fork not in dispatcher.blocks:
                fork.await_answer(partial(dispatcher.has_answered, fork))
                dispatcher.advance(fork)
    return [dispatcher.blocks[fork] for fork in work]


class _Dispatcher:
    """Serves all forks while the watchdog waits for one. `blocks` has the results of those that are done."""

    def __init__(self, work: Mapping[Fork, Steps], *, swaps: bool) -> None:
        self._work, self._order = work, list(work)
        self._next_swap = time.monotonic() if swaps else math.inf
        self.blocks: dict[Fork, Block] = {}

    def advance(self, fork: Fork) -> None:
        try:
            next(self._work[fork])
        except StopIteration as end:
            self.blocks[fork] = end.value

    def has_answered(self, watched: Fork, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while True:
            if time.monotonic() >= self._next_swap:
                # The worker that moves first waits longer for its new CPU.
                self._order.reverse()
                threads.swap([fork.known_workers for fork in self._order])
                self._next_swap = time.monotonic() + _SWAP_SECONDS
            waiting = [fork for fork in self._work if fork not in self.blocks]
            ready = select.select(waiting, [], [], max(0, min(deadline, self._next_swap) - time.monotonic()))[0]
            for fork in ready:
                if fork is not watched:
                    self.advance(fork)
            if watched in ready or time.monotonic() >= deadline:
                return watched in ready


def _retained_growth(fork: Fork) -> Generator[None, None, float | None]:
    """Return the bytes that each operation leaves on the heap: 0 unless it keeps growing, or None if unknown.

    The collections come after the measurement. Before it, they would compact and shrink a heap that JMH leaves alone.
    """
    retained, operations = [], 0.0
    for step in range(_HEAP_STEPS + 1):
        if step:
            fork.begin_iteration(_HEAP_STEP_SECONDS, measured=True)
            yield
            operations += fork.await_iteration().all_operations
        fork.begin_collection()
        yield
        retained.append(fork.retained_bytes())
        if math.isnan(retained[-1]):
            return None
        # What is kept in batches can skip a step. A queue's contents go down as well as up.
        growths = [after - before for before, after in pairwise(retained)]
        steps_without_growth = sum(growth < _LEAST_GROWTH_BYTES for growth in growths)
        if steps_without_growth > 1 or min(growths, default=0) < -_LEAST_GROWTH_BYTES:
            return 0
    return (retained[-1] - retained[0]) / max(1, operations)

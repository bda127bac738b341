"""The warm-up of forks. Nothing is measured yet, so they all run at once."""

import math
import time
from collections.abc import Sequence

from benchwhy.analysis.noise import BUSY_JIT
from benchwhy.jmh.driver import threads
from benchwhy.jmh.driver.jvm_fork import Counters, IterationResult
from benchwhy.jmh.sampling.fork_group import ForkGroup
from benchwhy.model.plan import Plan

_STEP_SECONDS = 0.1
_QUIET_STEPS = 2
# The benchmark is inlined into JMH's loop, which the JIT compiles for good after some 600 calls or
# 100,000 rounds. Many brief iterations reach the first figure seconds sooner than the second.
_BRIEF_ITERATIONS = 1500
_BRIEF_SECONDS = 0.00025
# Sample mode takes 20 samples for each whole millisecond.
_BRIEF_SAMPLED_SECONDS = 0.001
# How much longer than planned a fork may wait for its JIT, on a machine that has become busy.
_LONGEST_WAIT_FACTOR = 4
_LONGEST_PAUSE_SECONDS = 0.5
_POLL_SECONDS = 0.01


class Warmup:
    """The warm-up of a group of forks, step by step. `iteration_seconds`, if given, fixes each iteration's length.

    With `await_jit`, the workers rest after each step until the compilers are idle. Otherwise the workers of two forks
    take the CPUs from the compilers, which then finish later, and in an order that differs from fork to fork.
    """

    def __init__(self, group: ForkGroup, iteration_seconds: float | None, *, await_jit: bool) -> None:
        self._group, self._await_jit = group, await_jit
        self._iteration_seconds = iteration_seconds
        self._iterations = 0.0
        self.operations = [0.0] * len(group.forks)
        self._results: list[list[IterationResult]] = []
        self._counters: list[list[Counters]] = [[fork.counters() for fork in group.forks]]

    @property
    def seconds(self) -> float:
        """How long the steps took. The first also runs the set-up, which warms nothing and is left out."""
        steps = [max(result.wall_nanos for result in step) / 1e9 for step in self._results]
        return sum(steps[1:]) + min(steps[0], self._iteration_seconds or _STEP_SECONDS) if steps else 0

    def step(self) -> None:
        """Run one step in all forks."""
        forks = self._group.forks
        if self._iteration_seconds:
            results = self._group.warm_up_iteration([self._iteration_seconds] * len(forks))
        else:
            brief = _BRIEF_SAMPLED_SECONDS if forks[0].launch.mode == "sample" else _BRIEF_SECONDS
            seconds = brief if self._iterations < _BRIEF_ITERATIONS else _STEP_SECONDS / 4
            results = self._group.warm_up_iteration([seconds] * len(forks), repeat_for=_STEP_SECONDS)
            if self._await_jit:
                self._pause_for_compilers()
        self._iterations += min(result.iterations for result in results)
        self.operations = [ops + result.all_operations for ops, result in zip(self.operations, results, strict=True)]
        self._results.append(results)
        self._counters.append([fork.counters() for fork in forks])

    def jit_is_quiet(self) -> bool:
        """Tell whether no fork has compiled much lately, nor is compiling now."""
        steps = 1 if (self._iteration_seconds or 0) > _STEP_SECONDS * _QUIET_STEPS else _QUIET_STEPS
        if len(self._results) < steps:
            return False
        millis = sum(step[0].wall_nanos for step in self._results[-steps:]) / 1e6
        recent = zip(self._counters[-1 - steps], self._counters[-1], strict=True)
        if any(after.jit_millis - before.jit_millis > BUSY_JIT * millis for before, after in recent):
            return False
        return not self._is_compiling()

    def _pause_for_compilers(self) -> None:
        end = time.monotonic() + _LONGEST_PAUSE_SECONDS
        while self._is_compiling() and time.monotonic() < end:
            time.sleep(_POLL_SECONDS)

    def _is_compiling(self) -> bool:
        return any(threads.is_compiling(fork.process.pid) for fork in self._group.forks)


def most_iterations(plan: Plan) -> int:
    """Return how many iterations a warm-up takes at most. Brief ones, which the user must ask for, are not counted."""
    if plan.warmup_iterations is not None or not plan.warmup_iteration_seconds:
        return plan.warmup_iterations or 0
    seconds = _LONGEST_WAIT_FACTOR * max(1, plan.warmup_seconds) if plan.await_jit else plan.warmup_seconds
    return math.ceil(seconds / plan.warmup_iteration_seconds) + 1


def warm_up(group: ForkGroup, plan: Plan, operations: Sequence[float]) -> float:
    """Warm the forks as planned, and return how long that took."""
    if plan.warmup_iterations is not None:
        start = time.monotonic()
        for _ in range(plan.warmup_iterations):
            group.warm_up_iteration([plan.warmup_iteration_seconds or 0] * len(group.forks))
        return time.monotonic() - start
    warmup = Warmup(group, plan.warmup_iteration_seconds, await_jit=plan.await_jit)
    while warmup.seconds < plan.warmup_seconds:
        warmup.step()
    while plan.await_jit and warmup.seconds < _LONGEST_WAIT_FACTOR * max(1, plan.warmup_seconds):
        has_enough = all(total >= needed for total, needed in zip(warmup.operations, operations, strict=True))
        if has_enough and warmup.jit_is_quiet():
            break
        warmup.step()
    return warmup.seconds

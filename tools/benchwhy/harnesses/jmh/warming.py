"""Warming forks up. Nothing is measured yet, so they all run at once."""

import time
from collections.abc import Sequence

from benchwhy.analysis.warmup import BUSY_JIT
from benchwhy.harnesses.jmh import threads
from benchwhy.harnesses.jmh.fork import Counters, IterationResult
from benchwhy.harnesses.jmh.fork_group import ForkGroup
from benchwhy.model.run import Plan

_STEP_SECONDS = 0.1
_QUIET_STEPS = 2
# The benchmark is inlined into JMH's loop, which the JIT compiles for good after some 600 calls or
# 100,000 rounds. Many brief iterations reach the first figure seconds sooner than the second.
_BRIEF_ITERATIONS = 1500
_BRIEF_SECONDS = 0.00025
# Sample mode takes 20 samples for each whole millisecond.
_BRIEF_SAMPLED_SECONDS = 0.001
# How much longer than planned a fork may wait for its JIT, on a machine that has become busy.
_PATIENCE_FACTOR = 4


class Warming:
    """The warm-up of a table's forks, step by step. `own_seconds` keeps the benchmark's own iteration length."""

    def __init__(self, table: ForkGroup, own_seconds: float | None) -> None:
        self._table = table
        self._own_seconds = own_seconds
        self._iterations = 0.0
        self.operations = [0.0] * len(table.forks)
        self.tallies: list[list[IterationResult]] = []
        self.counters: list[list[Counters]] = [[fork.counters() for fork in table.forks]]

    @property
    def seconds(self) -> float:
        """How long the steps took. The first also runs the set-up, which warms nothing and is left out."""
        steps = [max(tally.wall_nanos for tally in step) / 1e9 for step in self.tallies]
        return sum(steps[1:]) + min(steps[0], self._own_seconds or _STEP_SECONDS) if steps else 0

    def step(self) -> None:
        """Run all forks for a moment."""
        forks = self._table.forks
        if self._own_seconds:
            tallies = self._table.all_at_once([self._own_seconds] * len(forks))
        else:
            brief = _BRIEF_SAMPLED_SECONDS if forks[0].launch.mode == "sample" else _BRIEF_SECONDS
            seconds = brief if self._iterations < _BRIEF_ITERATIONS else _STEP_SECONDS / 4
            tallies = self._table.all_at_once([seconds] * len(forks), repeat_for=_STEP_SECONDS)
        self._iterations += min(tally.iterations for tally in tallies)
        self.operations = [done + tally.all_operations for done, tally in zip(self.operations, tallies, strict=True)]
        self.tallies.append(tallies)
        self.counters.append([fork.counters() for fork in forks])

    def jit_is_quiet(self) -> bool:
        """Tell whether no fork has compiled much lately, nor is compiling now."""
        steps = 1 if self._own_seconds and self._own_seconds > _STEP_SECONDS * _QUIET_STEPS else _QUIET_STEPS
        if len(self.tallies) < steps:
            return False
        millis = sum(step[0].wall_nanos for step in self.tallies[-steps:]) / 1e6
        lately = zip(self.counters[-1 - steps], self.counters[-1], strict=True)
        if any(now.jit_millis - then.jit_millis > BUSY_JIT * millis for then, now in lately):
            return False
        return not any(threads.is_compiling(fork.process.pid) for fork in self._table.forks)


def warm_up(table: ForkGroup, plan: Plan, operations: Sequence[float]) -> float:
    """Warm the forks as planned, and return how long that took."""
    if plan.warmup_iterations is not None:
        start = time.monotonic()
        for _ in range(plan.warmup_iterations):
            table.all_at_once([plan.warmup_iteration_seconds or 0] * len(table.forks))
        return time.monotonic() - start
    warming = Warming(table, plan.warmup_iteration_seconds)
    while warming.seconds < plan.warmup_seconds:
        warming.step()
    while plan.await_jit and warming.seconds < _PATIENCE_FACTOR * max(1, plan.warmup_seconds):
        if (
            all(done >= needed for done, needed in zip(warming.operations, operations, strict=True))
            and warming.jit_is_quiet()
        ):
            break
        warming.step()
    return warming.seconds

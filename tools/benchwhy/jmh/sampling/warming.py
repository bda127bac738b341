"""The warm-up of forks. Nothing is measured yet, so they all run at once."""

import math
from typing import Generic

from benchwhy.analysis.noise import BUSY_JIT
from benchwhy.jmh.driver.declared import Phase
from benchwhy.jmh.driver.interface import ForkType
from benchwhy.jmh.driver.replies import Counters, IterationResult
from benchwhy.jmh.sampling.fork_group import ForkGroup
from benchwhy.jmh.sampling.plans import TimedWarmup

_STEP_SECONDS = 0.1
_QUIET_STEPS = 2
# The benchmark is inlined into JMH's loop, which the JIT compiles for good after some 600 calls or
# 100,000 rounds. Many brief iterations reach the first figure seconds sooner than the second.
_BRIEF_ITERATIONS = 1500
_BRIEF_SECONDS = 0.00025
# Sample mode takes 20 samples for each whole millisecond.
_BRIEF_SAMPLED_SECONDS = 0.001
_LATER_SECONDS = _STEP_SECONDS / 4
# How much longer than planned a fork may wait for its JIT, on a machine that has become busy.
_LONGEST_WAIT_FACTOR = 4
_LONGEST_PAUSE_SECONDS = 0.5
_POLL_SECONDS = 0.01


class Warmup(Generic[ForkType]):
    """The warm-up of a group of forks, step by step. `iteration_seconds`, if given, fixes each iteration's length.

    If it `awaits_jit`, the workers rest after each step until the compilers are idle. Otherwise the workers of two
    forks take the CPUs from the compilers, which then finish later, and in an order that differs from fork to fork.
    """

    def __init__(self, group: ForkGroup[ForkType], iteration_seconds: float | None, *, awaits_jit: bool) -> None:
        self._group = group
        self._awaits_jit = awaits_jit
        self._iteration_seconds = iteration_seconds
        self._iterations = 0.0
        self._results: list[list[IterationResult]] = []
        self._counters: list[list[Counters]] = [[fork.counters() for fork in group.forks]]
        self.seconds = 0.0
        self.operations = [0.0] * len(group.forks)

    def step(self) -> None:
        """Run one step in all forks."""
        results = self._run_step()
        seconds = max(result.wall_nanos for result in results) / 1e9
        if not self._results:  # The first step also runs the set-up, which warms nothing.
            seconds = min(seconds, self._iteration_seconds or _STEP_SECONDS)
        self.seconds += seconds
        self.operations = [ops + result.all_operations for ops, result in zip(self.operations, results, strict=True)]
        self._iterations += min(result.iterations for result in results)
        self._results.append(results)
        self._counters.append([fork.counters() for fork in self._group.forks])

    def jit_is_quiet(self) -> bool:
        """Tell whether no fork has compiled much lately, nor is compiling now."""
        is_one_enough = (self._iteration_seconds or 0) > _STEP_SECONDS * _QUIET_STEPS
        steps = 1 if is_one_enough else _QUIET_STEPS
        if len(self._results) < steps:
            return False
        millis = sum(step[0].wall_nanos for step in self._results[-steps:]) / 1e6
        recent = zip(self._counters[-1 - steps], self._counters[-1], strict=True)
        if any(after.jit_millis - before.jit_millis > BUSY_JIT * millis for before, after in recent):
            return False
        return not _is_compiling(self._group)

    def _run_step(self) -> list[IterationResult]:
        if self._iteration_seconds:
            return self._group.warm_up_iteration(self._iteration_seconds)
        results = self._group.warm_up_iteration(self._seconds_of_repeated_iteration(), repeat_for=_STEP_SECONDS)
        if self._awaits_jit:
            pause_for_compilers(self._group)
        return results

    def _seconds_of_repeated_iteration(self) -> float:
        if self._iterations >= _BRIEF_ITERATIONS:
            return _LATER_SECONDS
        return _BRIEF_SAMPLED_SECONDS if self._group.forks[0].launch.mode == "sample" else _BRIEF_SECONDS


def pause_for_compilers(group: ForkGroup[ForkType]) -> None:
    """Let the workers rest until no fork is compiling, or for a short while."""
    end = group.clock.now() + _LONGEST_PAUSE_SECONDS
    while _is_compiling(group) and group.clock.now() < end:
        group.clock.sleep(_POLL_SECONDS)


def _is_compiling(group: ForkGroup[ForkType]) -> bool:
    return any(fork.is_compiling() for fork in group.forks)


def most_iterations(planned: TimedWarmup | Phase) -> int:
    """Return how many iterations a warm-up takes at most. Brief ones, which the user must ask for, are not counted."""
    if isinstance(planned, Phase):
        return planned.iterations
    if not planned.iteration_seconds:
        return 0
    return math.ceil(_longest_seconds(planned) / planned.iteration_seconds) + 1


def warm_up(group: ForkGroup[ForkType], planned: TimedWarmup | Phase) -> float:
    """Warm the forks as planned, and return how long that took."""
    if isinstance(planned, Phase):
        start = group.clock.now()
        for _ in range(planned.iterations):
            group.warm_up_iteration(planned.seconds)
        return group.clock.now() - start
    needed = [planned.operations[fork.side] if planned.operations else 0 for fork in group.forks]
    warmup = Warmup(group, planned.iteration_seconds, awaits_jit=planned.awaits_jit)
    while warmup.seconds < planned.seconds:
        warmup.step()
    while warmup.seconds < _longest_seconds(planned):
        has_enough = all(done >= least for done, least in zip(warmup.operations, needed, strict=True))
        if has_enough and warmup.jit_is_quiet():
            break
        warmup.step()
    return warmup.seconds


def _longest_seconds(planned: TimedWarmup) -> float:
    return _LONGEST_WAIT_FACTOR * max(1, planned.seconds) if planned.awaits_jit else planned.seconds

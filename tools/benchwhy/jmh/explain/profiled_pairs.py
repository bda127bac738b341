"""Pairs of forks that are measured under the profiler."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from statistics import geometric_mean

from benchwhy.analysis import costs
from benchwhy.jmh.driver.jvm_case import JmhCase
from benchwhy.jmh.driver.jvm_fork import JvmFork
from benchwhy.jmh.explain.causes import attribution
from benchwhy.jmh.explain.causes.recorded import ProfiledFork, Stacks
from benchwhy.jmh.explain.recorder import Recorder, Recording
from benchwhy.jmh.sampling import fork_pair
from benchwhy.jmh.sampling.fork_pair import PairOptions
from benchwhy.jmh.sampling.plans import PairPlan
from benchwhy.jvm.stacks import Frame
from benchwhy.model.measurements import ForkPair
from benchwhy.model.metrics import RETAINED, TAIL

# Sampling a call, and recording it as slow, can each take tens of microseconds.
_LEAST_TRACED_NANOS = 100_000


class ProfiledPairs:
    """The pairs of a case. `trials` has them all, and only those since the latest `focus` are analysed."""

    def __init__(self, jmh_case: JmhCase, plan: PairPlan, recorder: Recorder) -> None:
        self.jmh_case = jmh_case.with_launches(recorder.logging)
        self.plan = plan
        self._recorder = recorder
        self.trials: list[ForkPair] = []
        self._pairs: list[list[ProfiledFork]] = []
        self._slow_calls: list[str] = []
        self._live = False

    def __len__(self) -> int:
        return len(self._pairs)

    def add(self) -> None:
        """Measure a pair."""
        made: dict[int, Recording] = {}

        @contextmanager
        def observer(fork: JvmFork) -> Iterator[None]:
            with self._recorder.record(fork, self._slow_calls, live=self._live) as made[fork.side]:
                yield

        # A probe of the heap puts off the teardown, which would let go of what the benchmark's state retains.
        pair, _ = fork_pair.measure(
            self.jmh_case, self.plan, len(self.trials), observer, PairOptions(probes_heap=self._live)
        )
        self.trials.append(pair)
        forks = []
        for side, log_cost in enumerate(costs.log_costs(pair)):
            launch = self.jmh_case.launches[side]
            fork = ProfiledFork(
                result=pair.forks[side],
                nanos=math.exp(log_cost),
                unit_nanos=launch.resolved.unit_nanos,
                is_throughput=launch.mode == "thrpt",
                stacks=made[side].stacks,
                read_log=partial(self._recorder.log_text, made[side].pid),
            )
            forks.append(fork)
        self._pairs.append(forks)

    def focus(self, metric: str) -> None:
        """Have later pairs record what a tail or retained heap needs. An earlier pair shows which calls are slow."""
        if metric == TAIL and not self._slow_calls:
            if not self._pairs:
                self.add()
            self._slow_calls = self._calls_in_tail()
            self._pairs = [] if self._slow_calls else self._pairs
        elif metric == RETAINED and not self._live:
            self._live = True
            self._pairs = []

    def read(self) -> list[list[ProfiledFork]]:
        """Return the pairs that are analysed, with their samples."""
        self._recorder.read()
        return self._pairs

    def stacks(self, side: int) -> list[Stacks]:
        """Return the samples of each of a side's forks."""
        return [pair[side].stacks for pair in self.read()]

    def frames(self, side: int) -> set[Frame]:
        """Return the frames of the project and its libraries in a side's samples."""
        lists = ((*each.wall, *each.alloc, *each.focus) for each in self.stacks(side))
        return {
            frame
            for frame in {frame for samples in lists for sample in samples for frame in sample.frames}
            if frame.is_users
        }

    def _calls_in_tail(self) -> list[str]:
        """Return the benchmark's methods with a duration between the sides' tails, if those can be traced."""
        forks = [fork for pair in self.read() for fork in pair]
        tails = [nanos for fork in forks if (nanos := fork.nanos_of(TAIL))]
        calls = [nanos * self.jmh_case.launches[-1].resolved.operations_a_call for nanos in tails]
        if max(calls, default=0) < 2 * _LEAST_TRACED_NANOS:
            return []
        least = round(max(_LEAST_TRACED_NANOS, geometric_mean(calls)))
        entries = {
            sample.frames[0] for fork in forks for sample in attribution.timed_parts(fork.stacks.wall) if sample.frames
        }
        return sorted({f"{frame.name}:{least}ns" for frame in entries if frame.is_users})

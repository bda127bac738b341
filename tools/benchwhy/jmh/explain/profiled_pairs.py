"""Pairs of forks that are measured under the profiler, and their costs broken down by any metric."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import fmean, geometric_mean

from benchwhy.analysis import costs
from benchwhy.jmh.driver.jvm_fork import Fork
from benchwhy.jmh.explain.causes import attribution, fork_decisions
from benchwhy.jmh.explain.causes.attribution import CostBreakdown, IsOwn, Pair
from benchwhy.jmh.explain.causes.compilation_log import CompilationLog
from benchwhy.jmh.explain.causes.fork_decisions import ForkDecisions
from benchwhy.jmh.explain.recorder import Recorder, Recording
from benchwhy.jmh.sampling import fork_pair
from benchwhy.jmh.sampling.fork_pair import JmhCase
from benchwhy.jvm.stacks import Frame
from benchwhy.model import metrics
from benchwhy.model.measurements import ForkPair, ForkResult
from benchwhy.model.metrics import ALLOCATION, MEMBER, RETAINED, TAIL, TIME, Comparison
from benchwhy.model.plan import Plan

# Sampling a call, and recording it as slow, can each take tens of microseconds.
_LEAST_TRACED_NANOS = 100_000


@dataclass
class _Profiled:
    side: int
    result: ForkResult
    nanos: float  # Per operation, without the time that other programs took.
    recording: Recording
    log: CompilationLog | None = None

    @property
    def allocated(self) -> float:
        counted = costs.bytes_per_operation(self.result)
        sampled = sum(sample.weight for sample in self.recording.alloc) / max(1, self.result.all_operations)
        return sampled if counted is None else counted

    def metric(self, name: str) -> float | None:
        return next((metric.score for metric in self.result.metrics if metric.name == name), None)


class ProfiledPairs:
    """The pairs of a case. `trials` has them all, and only those since the latest `focus` are analysed."""

    def __init__(self, jmh_case: JmhCase, plan: Plan, recorder: Recorder) -> None:
        self.jmh_case, self.plan, self._recorder = jmh_case.with_launches(recorder.logging), plan, recorder
        self.trials: list[ForkPair] = []
        self._pairs: list[list[_Profiled]] = []
        self._slow_calls: list[str] = []
        self._live = False

    def __len__(self) -> int:
        return len(self._pairs)

    def add(self) -> None:
        """Measure a pair."""
        made: dict[int, Recording] = {}

        @contextmanager
        def observer(fork: Fork, side: int) -> Iterator[None]:
            with self._recorder.record(fork, self._slow_calls, live=self._live) as made[side]:
                yield

        # A probe of the heap puts off the teardown, which would let go of what the benchmark's state retains.
        pair, _ = fork_pair.measure(self.jmh_case, self.plan, len(self.trials), observer, probes_heap=self._live)
        self.trials.append(pair)
        sides = enumerate(zip(pair.forks, costs.log_costs(pair), strict=True))
        self._pairs.append([_Profiled(side, fork, math.exp(log), made[side]) for side, (fork, log) in sides])

    def focus(self, metric: str) -> None:
        """Have later pairs record what a tail or retained heap needs. An earlier pair shows which calls are slow."""
        if metric == TAIL and not self._slow_calls:
            if not self._pairs:
                self.add()
            self._slow_calls = self._calls_in_tail()
            self._pairs = [] if self._slow_calls else self._pairs
        elif metric == RETAINED and not self._live:
            self._live, self._pairs = True, []

    def recordings(self, side: int) -> list[Recording]:
        """Return a side's recordings."""
        return [pair[side].recording for pair in self._read()]

    def frames(self, side: int) -> set[Frame]:
        """Return the frames of the project and its libraries in a side's samples."""
        lists = ((*each.wall, *each.alloc, *each.focus) for each in self.recordings(side))
        return {
            frame
            for frame in {frame for samples in lists for sample in samples for frame in sample.frames}
            if frame.is_users
        }

    def decisions(self, side: int, is_own: IsOwn) -> list[ForkDecisions]:
        """Return the JIT's decisions in each of a side's forks."""
        found = []
        for fork in (pair[side] for pair in self._read()):
            wall = fork.recording.wall
            fork.log = fork.log or self._recorder.log(fork.recording.pid, wall)
            found.append(fork_decisions.of_fork(wall, fork.recording.alloc, fork.allocated, fork.log, is_own))
        return found

    def breakdowns(self, target: Comparison | None, is_own: IsOwn) -> list[Pair]:
        """Return each pair's costs in a metric, or else in time. For a tail they are the time in slow calls."""
        metric, pairs = target.metric if target else TIME, self._read()
        if metric == ALLOCATION:
            sides = (
                [attribution.of_bytes(fork.recording.alloc, fork.allocated, is_own) for fork in pair] for pair in pairs
            )
            return [(base, head) for base, head in sides]
        if target and metric == RETAINED:
            return self._survivors((target.head or 0) - (target.base or 0), is_own)
        totals = [(pair, [self._nanos(fork, TIME if metric == TAIL else metric) for fork in pair]) for pair in pairs]
        known = [(pair, old, new) for pair, (old, new) in totals if old and new]
        # Each pair is scaled to the usual speed of the base, so that a slow minute does not count for more.
        usual = fmean([old for _, old, _ in known] or [0])
        return [
            (_of_time(base, metric, usual, is_own), _of_time(head, metric, usual * new / old, is_own))
            for (base, head), old, new in known
        ]

    def _read(self) -> list[list[_Profiled]]:
        self._recorder.read()
        return self._pairs

    def _nanos(self, fork: _Profiled, metric: str) -> float | None:
        launch, score = self.jmh_case.launches[fork.side], fork.metric(metric)
        if metric == TIME or not score:
            return fork.nanos if metric == TIME else None
        return launch.resolved.unit_nanos * (1 / score if launch.mode == "thrpt" else score)

    def _calls_in_tail(self) -> list[str]:
        """Return the benchmark's methods with a duration between the sides' tails, if those can be traced."""
        forks = [fork for pair in self._read() for fork in pair]
        tails = [nanos for fork in forks if (nanos := self._nanos(fork, TAIL))]
        calls = [nanos * self.jmh_case.launches[-1].resolved.operations_a_call for nanos in tails]
        if max(calls, default=0) < 2 * _LEAST_TRACED_NANOS:
            return []
        least = round(max(_LEAST_TRACED_NANOS, geometric_mean(calls)))
        entries = {
            sample.frames[0]
            for fork in forks
            for sample in attribution.timed_parts(fork.recording.wall)
            if sample.frames
        }
        return sorted({f"{frame.name}:{least}ns" for frame in entries if frame.is_users})

    def _survivors(self, growth: float, is_own: IsOwn) -> list[Pair]:
        """Divide the measured growth among the sites. The profiler follows too few objects to measure it."""
        counts = [[sum(sample.weight for sample in fork.recording.focus) for fork in pair] for pair in self._pairs]
        scale = abs(growth / (fmean(head - base for base, head in counts) or math.inf))
        sides = (
            [
                attribution.of_bytes(fork.recording.focus, scale * count, is_own)
                for fork, count in zip(*row, strict=True)
            ]
            for row in zip(self._pairs, counts, strict=True)
        )
        return [(base, head) for base, head in sides]


def _of_time(fork: _Profiled, metric: str, total: float, is_own: IsOwn) -> CostBreakdown:
    wall, parts = fork.recording.wall, costs.parts(fork.result) if metric == TIME else [1.0]
    if metrics.family(metric) == MEMBER:
        wall = [sample for sample in wall if attribution.member_of(sample) in {"", metric.partition(":")[2]}]
    elif metric == TAIL and fork.recording.focus_kind:
        slow, whole = (
            sum(sample.weight for sample in attribution.timed_parts(samples))
            for samples in (fork.recording.focus, wall)
        )
        wall, total = fork.recording.focus, total * slow / (whole or 1)
    nanos = [total * part / sum(parts) for part in parts]
    return attribution.of_time(wall, fork.recording.alloc, nanos, fork.allocated, is_own)

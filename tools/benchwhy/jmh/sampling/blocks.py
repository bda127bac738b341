"""A fork's measured iterations, recorded and turned into its result."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

from benchwhy.analysis import agreement, costs
from benchwhy.jmh.driver.interface import Fork
from benchwhy.jmh.driver.replies import NO_COUNTERS, Counters, IterationResult
from benchwhy.model.errors import FailureError
from benchwhy.model.findings import Metric
from benchwhy.model.measurements import Block, ForkResult, GroupMember
from benchwhy.model.metrics import COUNTER, MEDIAN, MEMBER, PERCENTILE_SAMPLES, TAIL

# The modes in which JMH's score is the mean of its iterations' times per operation.
AVERAGED_MODES = {"avgt", "ss"}
# A waiting fork with more reads and writes than this a second may be waiting for a disk or a peer.
_TRANSFERS_A_SECOND = 20


class Recorder:
    """Collects a fork's iterations and counters into a Block.

    The iterations of a `declared` plan are averaged as JMH does it. A `cold` fork is asked for no counter, since the
    classes that read them would be loaded before the benchmark's first call.
    """

    def __init__(self, fork: Fork, *, declared: bool = False, cold: bool = False) -> None:
        self._fork = fork
        self._cold = cold
        self._averages_scores = declared and fork.launch.mode in AVERAGED_MODES
        self._before = self._counters()
        self._meter = fork.start_meter(cold=cold)
        self._iterations: list[IterationResult] = []

    def add(self, iteration: IterationResult) -> None:
        """Record an iteration that has just ended."""
        self._iterations.append(iteration)
        self._meter.end_iteration()

    def close(self) -> None:
        """End the recording."""
        self._meter.close()

    def block(self, warmup_seconds: float = 0) -> Block:
        """Return the block of the iterations so far."""
        wall_nanos = sum(iteration.wall_nanos for iteration in self._iterations)
        seconds = wall_nanos / 1e9
        activity = self._meter.activity(wall_nanos)
        before = self._before
        after = self._counters()
        members = self._members()
        preempted = activity.preempted
        if self._averages_scores:
            preempted = _scaled(preempted, members[0]) if preempted else []
            members = [
                GroupMember(member.threads, _scaled(member.nanos, member), _scaled(member.operations, member))
                for member in members
            ]
        metrics = (*self._secondary_results(), *self._percentiles())
        does_io = activity.transfers > _TRANSFERS_A_SECOND * max(1, seconds)
        result = ForkResult(
            members,
            preempted=preempted,
            seconds=seconds,
            warmup_seconds=warmup_seconds,
            jit_seconds=(after.jit_millis - before.jit_millis) / 1000,
            gc_seconds=(after.gc_millis - before.gc_millis) / 1000,
            gc_count=int(after.gc_count - before.gc_count),
            allocated_bytes=self._allocated_bytes(after),
            all_operations=sum(iteration.all_operations for iteration in self._iterations),
            jmh_bytes=None if after.jmh_bytes is None else after.jmh_bytes - (before.jmh_bytes or 0),
            metrics=[metric for metric in metrics if math.isfinite(metric.score)],
            cpu_demand=activity.cpu_demand,
            waits_for_io=agreement.is_waiting(activity.cpu_demand) and does_io,
        )
        return Block(
            result,
            heap_bytes=int(after.heap_bytes),
            heap_grew=after.heap_bytes > before.heap_bytes,
            started_threads=after.threads_started > before.threads_started,
            helpers_share=activity.helpers_share,
        )

    def _counters(self) -> Counters:
        return NO_COUNTERS if self._cold else self._fork.counters()

    def _allocated_bytes(self, after: Counters) -> float | None:
        """Return the bytes that the iterations allocated, if they are known."""
        before = self._before
        # JMH's histograms would swamp any estimate of its own bytes.
        if self._cold or (after.jmh_bytes is None and self._fork.launch.mode == "sample"):
            return None
        if after.threads_started == before.threads_started and after.threads_alive == before.threads_alive:
            allocated = after.allocated_bytes - before.allocated_bytes
        else:
            allocated = after.ever_allocated_bytes - before.ever_allocated_bytes
        return allocated if math.isfinite(allocated) else None

    def _members(self) -> list[GroupMember]:
        columns = list(zip(*(iteration.members for iteration in self._iterations), strict=True))
        members = [
            GroupMember(int(columns[start][0]), list(columns[start + 1]), list(columns[start + 2]))
            for start in range(0, len(columns), 3)
        ]
        if not all(sum(member.nanos) > 0 for member in members):
            failure = FailureError("untimed", name=self._fork.launch.side_name)
            failure.side = self._fork.side
            raise failure
        return members

    def _secondary_results(self) -> Iterator[Metric]:
        """Yield each member's score, and each counter as a rate, or as a count for each operation."""
        launch = self._fork.launch
        iterations = self._iterations
        # A profiler of JMH's adds results of its own, and not to every iteration.
        if launch.has_jmh_profilers or not iterations[0].secondary:
            return
        unit_nanos = launch.resolved.unit_nanos
        walls = [iteration.wall_nanos for iteration in iterations]
        for index, (kind, label) in enumerate(self._fork.labels()):
            values = [iteration.secondary[2 * index + 1] for iteration in iterations]
            if kind == "events":
                operations = max(1, sum(iteration.all_operations for iteration in iterations))
                yield Metric(f"{COUNTER}:{label}", sum(values) / operations, "#/op")
            elif kind == "operations":
                yield Metric(f"{COUNTER}:{label}", fmean(values, walls) * unit_nanos, costs.unit("thrpt", unit_nanos))
            elif any(values):
                clocks = 1 if launch.mode == "thrpt" else iterations[0].secondary[2 * index]
                if self._averages_scores:
                    cost = fmean([clocks / rate for rate in values if rate])
                else:
                    cost = clocks / fmean(values, walls)
                score = costs.score(cost, launch.mode, unit_nanos)
                yield Metric(f"{MEMBER}:{label}", score, costs.unit(launch.mode, unit_nanos))

    def _percentiles(self) -> Iterator[Metric]:
        if self._fork.launch.mode == "sample":
            unit_nanos = self._fork.launch.resolved.unit_nanos
            count, *nanos = self._fork.percentiles()
            for name, value in zip((MEDIAN, TAIL), nanos, strict=True):
                if count >= PERCENTILE_SAMPLES[name]:
                    yield Metric(name, value / unit_nanos, costs.unit("sample", unit_nanos))


def _scaled(values: Sequence[float], member: GroupMember) -> list[float]:
    """Return each iteration's value as it would be if all had made the mean number of operations."""
    mean = fmean(member.operations)
    return [value * mean / count if count else value for value, count in zip(values, member.operations, strict=True)]

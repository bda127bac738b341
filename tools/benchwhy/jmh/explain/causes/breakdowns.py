"""The costs of profiled pairs, broken down by any metric."""

import math
from collections.abc import Sequence
from statistics import fmean

from benchwhy.analysis import costs
from benchwhy.jmh.explain.causes import attribution
from benchwhy.jmh.explain.causes.attribution import CostBreakdown, IsOwn, Pair
from benchwhy.jmh.explain.causes.recorded import ProfiledFork
from benchwhy.jvm.stacks import Sample
from benchwhy.model import metrics
from benchwhy.model.metrics import ALLOCATION, MEMBER, RETAINED, TAIL, TIME, Comparison


def of_pairs(pairs: Sequence[Sequence[ProfiledFork]], target: Comparison | None, is_own: IsOwn) -> list[Pair]:
    """Return each pair's costs in a metric, or else in time. For a tail they are the time in slow calls."""
    if target is None:
        return _of_times(pairs, TIME, is_own)
    if target.metric == ALLOCATION:
        return [(_of_allocation(base, is_own), _of_allocation(head, is_own)) for base, head in pairs]
    if target.metric == RETAINED:
        return _of_survivors(pairs, (target.head or 0) - (target.base or 0), is_own)
    return _of_times(pairs, target.metric, is_own)


def _of_allocation(fork: ProfiledFork, is_own: IsOwn) -> CostBreakdown:
    return attribution.of_bytes(fork.stacks.alloc, fork.allocated, is_own)


def _of_survivors(pairs: Sequence[Sequence[ProfiledFork]], growth: float, is_own: IsOwn) -> list[Pair]:
    """Divide the measured growth among the sites. The profiler follows too few objects to measure it."""
    sampled_growth = fmean(_weight(head.stacks.focus) - _weight(base.stacks.focus) for base, head in pairs)
    scale = abs(growth / (sampled_growth or math.inf))

    def of_fork(fork: ProfiledFork) -> CostBreakdown:
        return attribution.of_bytes(fork.stacks.focus, scale * _weight(fork.stacks.focus), is_own)

    return [(of_fork(base), of_fork(head)) for base, head in pairs]


def _of_times(pairs: Sequence[Sequence[ProfiledFork]], metric: str, is_own: IsOwn) -> list[Pair]:
    """Scale each pair to the usual speed of the base, so that a slow minute does not count for more."""
    scaled_by = TIME if metric == TAIL else metric
    totals = [(pair, [fork.nanos_of(scaled_by) for fork in pair]) for pair in pairs]
    known = [(pair, old, new) for pair, (old, new) in totals if old and new]
    usual = fmean([old for _, old, _ in known] or [0])
    return [
        (_of_time(base, metric, usual, is_own), _of_time(head, metric, usual * new / old, is_own))
        for (base, head), old, new in known
    ]


def _of_time(fork: ProfiledFork, metric: str, total: float, is_own: IsOwn) -> CostBreakdown:
    wall = fork.stacks.wall
    if metrics.family(metric) == MEMBER:
        wall = [sample for sample in wall if attribution.member_of(sample) in {"", metric.partition(":")[2]}]
    elif metric == TAIL and fork.stacks.focus_kind:
        slow = _weight(attribution.timed_parts(fork.stacks.focus))
        whole = _weight(attribution.timed_parts(wall))
        total = total * slow / (whole or 1)
        wall = fork.stacks.focus
    parts = costs.parts(fork.result) if metric == TIME else [1.0]
    return attribution.of_time(wall, fork.stacks.alloc, attribution.divided(total, parts), fork.allocated, is_own)


def _weight(samples: Sequence[Sample]) -> float:
    return sum(sample.weight for sample in samples)

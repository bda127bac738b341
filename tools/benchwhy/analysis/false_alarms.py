"""The division of a run's false-alarm rate among its shards, cases and metrics. No other module divides it.

A case's share is stored as `among`: the number of equal shares that would make up the whole rate.
stats/alpha_spending.py then spreads a metric's share over its looks.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from benchwhy.analysis.comparison import MetricTest
from benchwhy.model.case import Allocation, Candidate, Case
from benchwhy.model.metrics import MEMORY
from benchwhy.model.run import Run, Shard
from benchwhy.stats.alpha_spending import AlphaSpending

# The part of the rate for the cases that are not expected to fit the budget, and are measured if time is left.
_SPARE_SHARE = 0.1
# The part of a case's share that goes to its memory. Bytes hardly vary, so they need little of it.
_MEMORY_SHARE = 0.1


def sharing_cases(run: Run) -> int:
    """Return the number of shares into which the rate is divided for a case that has stored none."""
    return max(1, _count_due(run.cases), *(case.allocation.among or 0 for case in run.cases))


def spending_of(run: Run, case: Case, sharing: int | None = None) -> AlphaSpending:
    """Return a case's schedule of alpha spending. Passing the run's `sharing` cases saves counting them again."""
    among = case.allocation.among or sharing or sharing_cases(run)
    fixed = run.fixed_pairs or 0
    return AlphaSpending(among, bool(fixed), run.resumes, cut_short=case.evidence.measured < fixed)


def keep_shares_of_suite(run: Run) -> None:
    """Give each case the share that it has in the whole suite, before the suite is dealt out to shards."""
    among = sharing_cases(run)
    for case in run.cases:
        case.allocation.among = among


def share_within_shard(shard: Shard, cases: Sequence[Candidate]) -> None:
    """Divide an equal part of the rate among a shard's cases, since it cannot know how many the others measure."""
    among = shard.count * _count_due(cases)
    for case in cases:
        case.allocation.among = among if case.is_due else None


def share_with_added(shard: Shard, cases: Sequence[Case], added: int) -> None:
    """Divide a shard's part of the rate again, after some more of its cases have become due."""
    due = [case.allocation for case in cases if case.is_due]
    earlier = len(due) - added
    shares = max((allocation.among or 0 for allocation in due), default=0)
    among = math.ceil(shares * len(due) / earlier) if earlier and shares else max(shares, shard.count * len(due))
    for allocation in due:
        allocation.among = among


def favour_first(order: Sequence[Allocation], fitting: int) -> None:
    """Give most of some cases' rate to the first few of them, which are expected to fit the budget."""
    count = len(order)
    if fitting >= count:
        return
    for place, allocation in enumerate(order):
        share = (1 - _SPARE_SHARE) / fitting if place < fitting else _SPARE_SHARE / (count - fitting)
        shards = (allocation.among or count) / count
        allocation.among = math.ceil(shards / share)


def share_among_metrics(tests: Sequence[MetricTest]) -> tuple[float, list[MetricTest]]:
    """Divide a case's share among its gated metrics. Return the usual metric's part, and each test weighted."""
    gated = [test.samples.metric for test in tests if test.gated]
    memory = sum(1 for metric in gated if metric in MEMORY)
    others = len(gated) - memory
    if not (memory and others):
        return 1 / max(1, memory + others), list(tests)
    share = (1 - _MEMORY_SHARE) / others
    weight = _MEMORY_SHARE / memory / share
    return share, [replace(test, weight=weight) if test.samples.metric in MEMORY else test for test in tests]


def _count_due(cases: Sequence[Candidate]) -> int:
    return sum(1 for case in cases if case.is_due)

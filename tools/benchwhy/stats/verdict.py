"""The interval of a ratio, from the log change of each pair of forks, and the verdict that an interval supports."""

import math
from collections.abc import Sequence
from statistics import fmean

from benchwhy.model.findings import Interval
from benchwhy.model.metrics import Verdict
from benchwhy.stats import t_interval
from benchwhy.stats.alpha_spending import AlphaSpending, fewest_pairs

# With too few pairs to rule out forks at two speeds, the speeds are taken to be up to this far apart.
TWO_SPEEDS = math.log(1.3)
# Keeps the limits finite, for JSON, when two or three pairs disagree wildly.
WIDEST = 20.0
# Two pairs are overwhelming at 10 times as slow, three at 4.6 times, and four at 3.2 times. Forks of the same code
# would need two speeds that far apart, and even then N pairs in a row have a chance of at most 1 in 4^N.
_OVERWHELMING = math.log(100)


def change(log_changes: Sequence[float], alpha: float) -> Interval | None:
    """Return the change in time per operation, where 0.06 is 6% slower."""
    if len(log_changes) < 2:
        return None
    return interval(fmean(log_changes), t_interval.stdev(log_changes), len(log_changes), alpha)


def plain_interval(log_changes: Sequence[float], alpha: float) -> Interval:
    """Return the change with Student's interval alone, which may guide a search but gives no verdict."""
    logs = t_interval.mean_interval(log_changes, alpha)
    return Interval(*(math.expm1(min(WIDEST, value)) for value in (logs.estimate, logs.low, logs.high)))


def judge(change: Interval | None, threshold: float) -> Verdict:
    """Return the verdict that an interval supports."""
    if change is None:
        return "inconclusive"
    if change.low > 0 and change.estimate > threshold:
        return "slower"
    if change.high < 0 and change.estimate < -threshold:
        return "faster"
    return cleared(change, threshold)


def cleared(change: Interval, threshold: float) -> Verdict:
    """Return what an interval rules out: a change past the threshold, only a slowdown past it, or neither."""
    if change.high > threshold:
        return "inconclusive"
    return "unchanged" if change.low >= -threshold else "not-slower"


def is_overwhelming(log_changes: Sequence[float]) -> bool:
    """Tell whether every pair is slower by more than the speeds of forks differ, which needs no planned look."""
    return len(log_changes) > 1 and len(log_changes) * min(log_changes) >= _OVERWHELMING


def resolvable(stdev: float, pairs: int) -> float:
    """Return the smallest change that this many pairs of one case would tell from zero."""
    return interval(0, stdev, max(2, pairs), AlphaSpending(fixed=True).alpha(pairs)).high


def interval(mean: float, stdev: float, pairs: int, alpha: float) -> Interval:
    """Return the change for log changes with this mean and standard deviation."""
    half_width = min(WIDEST, t_interval.quantile(pairs - 1, alpha) * stdev / math.sqrt(pairs))
    if pairs < fewest_pairs(alpha):
        half_width = max(half_width, TWO_SPEEDS)
    return Interval(math.expm1(mean), math.expm1(mean - half_width), math.expm1(mean + half_width))

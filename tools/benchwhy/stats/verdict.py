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


def change(log_changes: Sequence[float], alpha: float) -> Interval | None:
    """Return the change in time per operation, where 0.06 is 6% slower."""
    if len(log_changes) < 2:
        return None
    return interval(fmean(log_changes), t_interval.stdev(log_changes), len(log_changes), alpha)


def plain_interval(log_changes: Sequence[float], alpha: float) -> Interval:
    """Return the change with Student's interval alone, which is enough to steer by and not to judge."""
    logs = t_interval.mean_interval(log_changes, alpha)
    return Interval(*(math.expm1(min(WIDEST, each)) for each in (logs.estimate, logs.low, logs.high)))


def judge(found: Interval | None, threshold: float) -> Verdict:
    """Return the verdict that an interval supports."""
    if found is None:
        return "inconclusive"
    if found.low > 0 and found.estimate > threshold:
        return "slower"
    if found.high < 0 and found.estimate < -threshold:
        return "faster"
    return "unchanged" if -threshold <= found.low and found.high <= threshold else "inconclusive"


def resolvable(spread: float, pairs: int) -> float:
    """Return the smallest change that this many pairs of one case would tell from zero."""
    return interval(0, spread, max(2, pairs), AlphaSpending(fixed=True).alpha(pairs)).high


def interval(mean: float, spread: float, pairs: int, alpha: float) -> Interval:
    """Return the change for log changes with this mean and standard deviation."""
    half = min(WIDEST, t_interval.quantile(pairs - 1, alpha) * spread / math.sqrt(pairs))
    if pairs < fewest_pairs(alpha):
        half = max(half, TWO_SPEEDS)
    return Interval(math.expm1(mean), math.expm1(mean - half), math.expm1(mean + half))

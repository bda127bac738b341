"""The interval and the verdict of a case, from the log change of each pair of forks."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from scipy.special import chdtri

from benchwhy.analysis import student
from benchwhy.analysis.looks import Looks, fewest_pairs
from benchwhy.findings import Interval

Verdict = Literal["slower", "faster", "unchanged", "inconclusive", "failed", "added", "removed"]

# With too few pairs to rule out forks at two speeds, the speeds are taken to be up to this far apart.
TWO_SPEEDS = math.log(1.3)
# Keeps the limits finite, for JSON, when two or three pairs disagree wildly.
WIDEST = 20.0


def change(log_changes: Sequence[float], alpha: float) -> Interval | None:
    """Return the change in time per operation, where 0.06 is 6% slower."""
    if len(log_changes) < 2:
        return None
    return _change(fmean(log_changes), student.spread(log_changes), len(log_changes), alpha)


def loosely(log_changes: Sequence[float], alpha: float) -> Interval:
    """Return the change with Student's interval alone, which is enough to steer by and not to judge."""
    logs = student.mean_interval(log_changes, alpha)
    return Interval(*(math.expm1(min(WIDEST, each)) for each in (logs.estimate, logs.low, logs.high)))


def judge(interval: Interval | None, threshold: float) -> Verdict:
    """Return the verdict that an interval supports."""
    if interval is None:
        return "inconclusive"
    if interval.low > 0 and interval.estimate > threshold:
        return "slower"
    if interval.high < 0 and interval.estimate < -threshold:
        return "faster"
    return "unchanged" if -threshold <= interval.low and interval.high <= threshold else "inconclusive"


def pairs_to_decide(
    log_changes: Sequence[float], looks: Looks, threshold: float, *, hopeful: bool = False
) -> int | None:
    """Return the number of pairs at which a case would be decided, if it goes on as it began.

    If `hopeful`, grant it a spread and a mean that are as kind as its pairs make at all plausible.
    """
    count = len(log_changes)
    mean, scatter = fmean(log_changes), student.spread(log_changes)
    means = [mean]
    if hopeful:
        doubt = 2 * scatter / math.sqrt(count)
        means = [mean - doubt, min(max(0, mean - doubt), mean + doubt), mean + doubt]
        scatter *= math.sqrt((count - 1) / chdtri(count - 1, 0.05))
    for pairs, alpha in Looks(looks.cases).planned():
        if pairs > count and any(
            judge(_change(at, scatter, pairs, alpha), threshold) != "inconclusive" for at in means
        ):
            return pairs
    return None


def resolvable(spread: float, pairs: int) -> float:
    """Return the smallest change that this many pairs of one case would tell from zero."""
    return _change(0, spread, max(2, pairs), Looks(fixed=True).alpha(pairs)).high


def _change(mean: float, spread: float, pairs: int, alpha: float) -> Interval:
    half = min(WIDEST, student.quantile(pairs - 1, alpha) * spread / math.sqrt(pairs))
    if pairs < fewest_pairs(alpha):
        half = max(half, TWO_SPEEDS)
    return Interval(math.expm1(mean), math.expm1(mean - half), math.expm1(mean + half))

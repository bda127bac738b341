"""The interval by which one case is cleared, and the test by which a slowdown is suspected.

A miss concerns only the case that regressed, so these error rates are not shared among cases or metrics.
The values are the differences that the pairs showed, on a scale on which more is worse.
"""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from scipy.special import stdtrit

from benchwhy.model.findings import Interval
from benchwhy.stats import speeds, t_interval

FEWEST_PAIRS = 3
CONFIDENCE = 0.95
# The chance that a case which is slower by twice its threshold is ever cleared.
MISS_RATE = 0.02
# The one-sided error rate at which a slowdown is suspected.
_SUSPICION_RATE = 0.05


def upper_limit(mean: float, stdev: float, pairs: int) -> float:
    """Return the smallest threshold at which some pairs clear a case.

    Student's limit must lie within the threshold. That limit is tried after every pair, so a noisy case would pass it
    sooner or later. A second limit must therefore lie within twice the threshold. Its error rates, summed over all
    numbers of pairs from three, are MISS_RATE.
    """
    error = stdev / math.sqrt(pairs)
    usual = mean + t_interval.quantile(pairs - 1, 1 - CONFIDENCE) * error
    miss_rate = MISS_RATE * 2 / (pairs * (pairs - 1))
    sequential = mean + t_interval.quantile(pairs - 1, 2 * miss_rate) * error
    return max(usual, sequential / 2) if sequential > 0 else usual


def interval(values: Sequence[float], threshold: float) -> Interval:
    """Return the mean of three or more values, and the limits that clear it."""
    low = -_upper_limit_of([-value for value in values], threshold)
    return Interval(fmean(values), low, _upper_limit_of(values, threshold))


def is_suspect(values: Sequence[float], threshold: float) -> bool:
    """Tell whether the values, or those at the forks' usual speed, point to a change past the threshold."""
    split = speeds.split(values, threshold)
    return _is_unrefuted(values, threshold) or (split is not None and _is_unrefuted(split.usual, threshold))


def _upper_limit_of(values: Sequence[float], threshold: float) -> float:
    """Return the upper limit. The pairs at an unusual speed are left out if the base had that speed as often."""
    mean = fmean(values)
    limit = upper_limit(mean, t_interval.stdev(values), len(values))
    split = speeds.split(values, threshold)
    if split is None or not split.is_base_as_slow:
        return limit
    usual = upper_limit(fmean(split.usual), t_interval.stdev(split.usual), len(split.usual))
    return min(limit, max(mean, usual))


def _is_unrefuted(values: Sequence[float], threshold: float) -> bool:
    """Tell whether the mean was once significantly above zero, and has stayed past the threshold ever since."""
    if len(values) < 2 or fmean(values) <= threshold:
        return False
    counts = np.arange(1, len(values) + 1)
    means = np.cumsum(values) / counts
    variances = np.maximum(0, np.cumsum(np.square(values)) - counts * means**2) / np.maximum(1, counts - 1)
    margins = -stdtrit(np.maximum(1, counts - 1), _SUSPICION_RATE) * np.sqrt(variances / counts)
    last_refuted = counts[means <= threshold].max(initial=1)
    return bool((means > margins)[last_refuted:].any())

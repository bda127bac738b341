"""Means, their errors, and Student's t."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from benchwhy.model.findings import Interval

FloatArray = NDArray[np.float64]


def mean_interval(values: Sequence[float], alpha: float) -> Interval:
    """Return the mean of two or more values and Student's interval for it.

    Identical code gives symmetric differences, for which heavy tails make this interval wider than it
    need be, not narrower (Efron 1969, "Student's t-test under symmetry conditions").
    """
    mean, half = fmean(values), quantile(len(values) - 1, alpha) * error_of_mean(values)
    return Interval(mean, mean - half, mean + half)


def stdev(values: Sequence[float]) -> float:
    """Return the standard deviation of two or more values. For so few, numpy takes ten times as long."""
    mean = fmean(values)
    return math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1))


def error_of_mean(values: Sequence[float]) -> float:
    """Return the standard error. One value shows none."""
    return stdev(values) / math.sqrt(len(values)) if len(values) > 1 else 0


def welch_half_width(base: Sequence[float], head: Sequence[float], alpha: float) -> float:
    """Return half of Welch's interval for a difference of means, with Satterthwaite's degrees of freedom."""
    old_variance, new_variance = (error_of_mean(side) ** 2 for side in (base, head))
    freedom = welch_freedom(old_variance, new_variance, len(base), len(head))
    return quantile(freedom, alpha) * math.sqrt(old_variance + new_variance + 1e-30)


def welch_freedom(old_variance: float, new_variance: float, base_forks: int, head_forks: int) -> float:
    """Return Satterthwaite's degrees of freedom, from the variances of the two means."""
    variance = old_variance + new_variance + 1e-30
    freedom = variance**2 / (old_variance**2 / (base_forks - 1) + new_variance**2 / (head_forks - 1) + 1e-60)
    # When a few forks happen to agree, their number of degrees is overestimated along with their precision.
    return min(freedom, 2 * min(base_forks, head_forks) - 2)


def quantile(freedom: float, alpha: float) -> float:
    """Return how many standard errors an interval reaches to each side, if it is to miss with that chance."""
    return -float(stdtrit(max(1, freedom), alpha / 2))

"""Means, their errors, and Student's t."""

import math
from collections.abc import Sequence
from statistics import fmean

from scipy.special import stdtrit

from benchwhy.findings import Interval


def mean_interval(values: Sequence[float], alpha: float) -> Interval:
    """Return the mean of two or more values and Student's interval for it.

    Identical code gives symmetric differences, for which heavy tails make this interval wider than it
    need be, not narrower (Efron 1969, "Student's t-test under symmetry conditions").
    """
    mean, half = fmean(values), quantile(len(values) - 1, alpha) * error_of_mean(values)
    return Interval(mean, mean - half, mean + half)


def spread(values: Sequence[float]) -> float:
    """Return the standard deviation of two or more values. For so few, numpy takes ten times as long."""
    mean = fmean(values)
    return math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1))


def error_of_mean(values: Sequence[float]) -> float:
    """Return the standard error. One value shows none."""
    return spread(values) / math.sqrt(len(values)) if len(values) > 1 else 0


def quantile(freedom: float, alpha: float) -> float:
    """Return how many standard errors an interval reaches to each side, if it is to miss with that chance."""
    return -float(stdtrit(max(1, freedom), alpha / 2))

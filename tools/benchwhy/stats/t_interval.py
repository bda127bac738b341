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
    mean, half_width = fmean(values), quantile(len(values) - 1, alpha) * error_of_mean(values)
    return Interval(mean, mean - half_width, mean + half_width)


def stdev(values: Sequence[float]) -> float:
    """Return the standard deviation of two or more values. For so few, numpy takes ten times as long."""
    mean = fmean(values)
    return math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1))


def error_of_mean(values: Sequence[float]) -> float:
    """Return the standard error of the mean, or 0 for a single value."""
    return stdev(values) / math.sqrt(len(values)) if len(values) > 1 else 0


def welch_half_width(base: Sequence[float], head: Sequence[float], alpha: float) -> float:
    """Return half of Welch's interval for a difference of means, with Satterthwaite's degrees of freedom."""
    base_variance, head_variance = (error_of_mean(side) ** 2 for side in (base, head))
    dof = welch_dof(base_variance, head_variance, len(base), len(head))
    return quantile(dof, alpha) * math.sqrt(base_variance + head_variance + 1e-30)


def welch_dof(base_variance: float, head_variance: float, base_forks: int, head_forks: int) -> float:
    """Return Satterthwaite's degrees of freedom, from the variances of the two means."""
    variance = base_variance + head_variance + 1e-30
    dof = variance**2 / (base_variance**2 / (base_forks - 1) + head_variance**2 / (head_forks - 1) + 1e-60)
    # When a few forks happen to agree, their number of degrees is overestimated along with their precision.
    return min(dof, 2 * min(base_forks, head_forks) - 2)


def quantile(dof: float, alpha: float) -> float:
    """Return the two-sided quantile of Student's t for an error rate."""
    return -float(stdtrit(max(1, dof), alpha / 2))

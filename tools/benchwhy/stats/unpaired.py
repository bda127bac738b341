"""The change between two sets of forks that were measured apart, as in two result files."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import numpy as np

from benchwhy.model.findings import Interval
from benchwhy.stats import permutation, t_interval
from benchwhy.stats.alpha_spending import FALSE_ALARM_RATE
from benchwhy.stats.permutation import Alarms
from benchwhy.stats.variances import Prior
from benchwhy.stats.verdict import TWO_SPEEDS, WIDEST

# With one fork on a side, how far two forks of the same code are allowed to differ.
ALLOWANCE = math.log(1.5)


@dataclass(frozen=True)
class Margin:
    """The log change that an alarm's estimate must pass, and the one that its whole interval must pass."""

    threshold: float = 0
    rounding: float = 0


@dataclass(frozen=True)
class UnpairedTest:
    """The error model by which each case of a diff is judged, as estimated from all of its cases."""

    alpha: float  # One case's error rate.
    prior: Prior
    critical_t: float  # The permutation test's limit.

    @classmethod
    def of(cls, metrics: Sequence[Sequence[Sequence[float]]], margins: Sequence[Margin] = (), cases: int = 0) -> Self:
        """Fit the model to each metric's log costs, by side. By default each is a case, and any change is an alarm."""
        alpha = FALSE_ALARM_RATE / max(1, cases or len(metrics))
        prior = Prior.of([sides for sides in metrics if min(map(len, sides)) > 1])
        alarms = [
            _alarms(base, head, margin, prior, alpha)
            for (base, head), margin in zip(metrics, margins or [Margin()] * len(metrics), strict=True)
            if permutation.has_enough_splits(len(base), len(head))
        ]
        return cls(alpha, prior, permutation.critical_t(alarms))

    def change(self, base: Sequence[float], head: Sequence[float], errors: Sequence[float] = ()) -> Interval:
        """Return the change, from log costs. `errors` are the printed ones, as parts of their scores."""
        if min(len(base), len(head)) < 2:
            half = max(ALLOWANCE, math.hypot(*map(math.log1p, errors)), max(base) - min(base), max(head) - min(head))
        else:
            half = min(WIDEST, self._half_width(base, head))
        mean = fmean(head) - fmean(base)
        return Interval(math.expm1(mean), math.expm1(mean - half), math.expm1(mean + half))

    def _half_width(self, base: Sequence[float], head: Sequence[float]) -> float:
        """Return the moderated t's half-width, widened to what the permutation test asks for.

        A change that is too large for forks at two speeds needs no such test, and passes by Welch's interval alone.
        """
        forks = len(base), len(head)
        welch_width = max(TWO_SPEEDS, t_interval.welch_half_width(base, head, self.alpha))
        if not permutation.has_enough_splits(*forks):
            return welch_width
        variance = t_interval.error_of_mean(base) ** 2 + t_interval.error_of_mean(head) ** 2
        error = float(self.prior.errors(np.array(variance), *forks))
        return min(welch_width, error * max(self.prior.quantile(*forks, self.alpha), self.critical_t))


def _alarms(base: Sequence[float], head: Sequence[float], margin: Margin, prior: Prior, alpha: float) -> Alarms:
    """Return the splits of a case's forks that the moderated t alone would call `slower` or `faster`."""
    differences, variances = permutation.differences(base, head)
    sizes, errors = abs(differences), prior.errors(variances, len(base), len(head))
    half_widths = prior.quantile(len(base), len(head), alpha) * errors
    t_values = np.where(sizes > np.maximum(margin.threshold, half_widths + margin.rounding), sizes / errors, 0)
    others = t_values[1:]
    return Alarms(float(t_values[0]), others[others > 0], 1 / len(t_values))

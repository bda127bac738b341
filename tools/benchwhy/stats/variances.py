"""The distribution of variances between forks over a suite, and each case's standard error in the light of it.

This is the moderated t of Smyth 2004, "Linear models and empirical Bayes methods for assessing differential
expression in microarray experiments".
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, zeta

from benchwhy.stats import t_interval
from benchwhy.stats.t_interval import FloatArray

# Forks that agree more closely than this differ only by floating-point error.
_LEAST_VARIANCE = 1e-24
_LEAST_DOF = 0.01


@dataclass(frozen=True)
class Prior:
    """The prior distribution of the variances of a suite's cases."""

    variance: float = 0  # The typical variance.
    freedom: float = 0  # The prior's degrees of freedom. The more the variances differ, the fewer it has.
    ratio: float = 1  # The head's typical variance over the base's.

    @classmethod
    def of(cls, cases: Sequence[Sequence[Sequence[float]]]) -> Self:
        """Fit the prior to the mean and the spread of the log variances. Each case has two or more forks a side."""
        variances = np.array([[t_interval.stdev(side) ** 2 for side in sides] for sides in cases]).reshape(-1, 2)
        dofs = np.array([[len(side) - 1 for side in sides] for sides in cases]).reshape(-1, 2)
        is_varying = variances.min(axis=1) > _LEAST_VARIANCE
        variances, dofs = variances[is_varying], dofs[is_varying]
        if not len(variances):
            return cls()
        base_log, head_log = (np.log(variances) - _log_bias(dofs)).mean(axis=0)
        ratio = math.exp(head_log - base_log)
        if len(variances) == 1:
            return cls(ratio=ratio)
        totals = dofs.sum(axis=1)
        logs = np.log((variances * dofs).sum(axis=1) / totals) - _log_bias(totals)
        # zeta(2, x) is the trigamma function: the variance that sampling alone gives to a log variance.
        excess = logs.var(ddof=1) - zeta(2, totals / 2).mean()
        # A prior that outweighed a case's own forks would make the one noisy case of a steady suite look steady.
        candidates = np.geomspace(np.median(totals), _LEAST_DOF)
        dof = float(np.interp(excess, zeta(2, candidates / 2), candidates))
        return cls(math.exp(logs.mean() + _log_bias(np.array(dof))), dof, ratio)

    def errors(self, sampling_variances: FloatArray, base_forks: int, head_forks: int) -> FloatArray:
        """Return the standard errors of differences of means, from their variances as the forks alone give them."""
        dof = self._case_dof(base_forks, head_forks)
        typical = self.variance * (1 / base_forks + 1 / head_forks)
        shrunk = (dof * sampling_variances + self.freedom * typical) / (dof + self.freedom)
        return np.sqrt(np.maximum(shrunk, _LEAST_VARIANCE))

    def quantile(self, base_forks: int, head_forks: int, alpha: float) -> float:
        """Return the two-sided quantile of the moderated t for an error rate."""
        return t_interval.quantile(self._case_dof(base_forks, head_forks) + self.freedom, alpha)

    def _case_dof(self, base_forks: int, head_forks: int) -> float:
        return t_interval.welch_dof(1 / base_forks, self.ratio / head_forks, base_forks, head_forks)


def _log_bias(dof: NDArray[np.int64] | FloatArray) -> FloatArray:
    """Return the mean of log(sample variance / true variance), for normal values."""
    return np.asarray(digamma(dof / 2) - np.log(dof / 2))

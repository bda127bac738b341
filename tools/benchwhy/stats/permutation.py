"""A permutation test over a whole suite, which holds its false-alarm rate however the forks are distributed.

If nothing changed, the forks of a case could as well have been split between the sides in any other way. So a case
counts as changed only if few other splits, of any case, give as large a t. This is the step-down maxT procedure of
Westfall and Young 1993, "Resampling-based multiple testing", with Bonferroni's bound over the cases.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from benchwhy.stats.alpha_spending import FALSE_ALARM_RATE
from benchwhy.stats.t_interval import FloatArray

# The test's false-alarm rate. It holds something back for sides that scatter differently, which it does not allow for.
_RATE = 0.6 * FALSE_ALARM_RATE
# With few forks, the most extreme split alone can be likelier than that. Memory needs a tenth of the run's rate.
_HIGHEST_RATE = 0.9 * FALSE_ALARM_RATE
# Beyond this many splits, a seeded sample of them is used.
_MOST_SPLITS = 1000
# Keeps floating-point error from deciding between splits with the same t.
_TIE = 1 + 1e-6


@dataclass(frozen=True)
class Alarms:
    """The splits of one case that would raise an alarm."""

    observed: float  # The real split's t, or 0 if it would raise none.
    others: FloatArray  # The t of each other split that would.
    chance: float  # The probability of any one split.


def has_enough_splits(base_forks: int, head_forks: int) -> bool:
    """Tell whether the most extreme split of this many forks is rare enough to count as evidence."""
    return min(base_forks, head_forks) > 1 and 1 / _count_splits(base_forks, head_forks) <= _HIGHEST_RATE


def differences(base: Sequence[float], head: Sequence[float]) -> tuple[FloatArray, FloatArray]:
    """Return the difference of means for each split, the real one first, and Welch's variance of each difference."""
    values = np.array([*base, *head])
    values -= values.mean()
    in_head = _splits(len(base), len(head))
    head_sums, head_squares = in_head @ values, in_head @ values**2
    base_squares = values @ values - head_squares
    base_variances = (base_squares - head_sums**2 / len(base)) / (len(base) - 1)
    head_variances = (head_squares - head_sums**2 / len(head)) / (len(head) - 1)
    return head_sums * (1 / len(base) + 1 / len(head)), base_variances / len(base) + head_variances / len(head)


def critical_t(cases: Sequence[Alarms]) -> float:
    """Return the t that a case has to pass. The splits of a case that passes it are no longer held against the rest."""
    if not cases:
        return 0
    tolerated = max(0, _RATE - max(case.chance for case in cases))
    counts = [len(case.others) for case in cases]
    others = np.concatenate([case.others for case in cases])
    order = np.argsort(-others)
    others = others[order]
    chances = np.repeat([case.chance for case in cases], counts)[order]
    observed = np.repeat([case.observed for case in cases], counts)[order]
    critical = math.inf
    while True:
        too_common = others[np.cumsum(chances * (observed <= critical)) > tolerated]
        lowered = _TIE * float(too_common[0]) if len(too_common) else 0
        if lowered == critical:
            return critical
        critical = lowered


def _count_splits(base_forks: int, head_forks: int) -> int:
    """Count the splits. Exchanging two sides of equal size only changes the sign, and is not counted."""
    return math.comb(base_forks + head_forks, head_forks) // (2 if base_forks == head_forks else 1)


@cache
def _splits(base_forks: int, head_forks: int) -> FloatArray:
    """Return a row for each split, the real one first, with 1 for each fork that it gives to the head."""
    forks, count = base_forks + head_forks, _count_splits(base_forks, head_forks)
    if count <= _MOST_SPLITS:
        bases = list(combinations(range(forks), base_forks))[:count]
        return np.array([[fork not in base for fork in range(forks)] for base in bases], dtype=float)
    real = np.repeat([0.0, 1.0], [base_forks, head_forks])
    drawn = np.random.default_rng(0).permuted(np.tile(real, (_MOST_SPLITS, 1)), axis=1)
    return np.vstack([real, drawn[(drawn != real).any(axis=1) & (drawn == real).any(axis=1)]])

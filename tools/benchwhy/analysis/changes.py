"""Where a series of log costs steps from one level to another."""

import math
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import median_filter

from benchwhy.analysis import student
from benchwhy.analysis.costs import Series
from benchwhy.analysis.looks import FALSE_ALARM_RATE

AVAILABLE = find_spec("ruptures") is not None
# A level must hold for this many commits. One or two slow runs are the machine's.
SHORTEST_LEVEL = 3
_SPIKE_SPREADS = 3
_TAIL_SPREADS = 5
# The median of the differences between neighbours, for normal noise with a standard deviation of 1.
_MEDIAN_STEP = 0.954
_LEAST_SPREAD = 1e-4
# Noise on real machines has heavier tails than the test assumes.
_CAUTION = 0.3


def steps(logs: Sequence[float], threshold: float) -> list[tuple[int, float]]:
    """Return the place of the first value of each new level, and the change there, where 0.05 is 5% more.

    ruptures proposes places (PELT, Killick et al. 2012). The weakest is dropped until each that is left is past the
    threshold, and passes a t-test that allows for having been chosen among all places.
    """
    if len(logs) < 2 * SHORTEST_LEVEL or not AVAILABLE:
        return []
    from ruptures import KernelCPD  # noqa: PLC0415 - Only `history` needs it.

    values = np.asarray(logs) - logs[0]
    spread = max(_LEAST_SPREAD, float(np.median(np.abs(np.diff(values)))) / _MEDIAN_STEP)
    usual = median_filter(values, size=2 * SHORTEST_LEVEL - 1, mode="mirror")
    calm = np.where(np.abs(values - usual) > _SPIKE_SPREADS * spread, usual, values)
    search = KernelCPD(kernel="linear", min_size=SHORTEST_LEVEL).fit(calm / spread)
    edges = [0, *map(int, search.predict(pen=3 * math.log(len(values))))]
    while len(edges) > 2:
        changes, strengths = _tested(values, edges, spread, threshold)
        if strengths.min() >= 1:
            return [(_placed(values, calm, edges, at), float(changes[at - 1])) for at in range(1, len(edges) - 1)]
        del edges[1 + int(strengths.argmin())]
    return []


def _tested(values: Series, edges: Sequence[int], spread: float, threshold: float) -> tuple[Series, Series]:
    """Return each step, and how far it is past the hardest of its tests, where 1 is just."""
    levels, sizes = [values[start:end] for start, end in pairwise(edges)], np.diff(edges)
    middles = np.repeat([np.median(level) for level in levels], sizes)
    clipped = np.clip(values, middles - _SPIKE_SPREADS * spread, middles + _SPIKE_SPREADS * spread)
    means, freedom = np.add.reduceat(clipped, edges[:-1]) / sizes, len(values) - len(sizes)
    # Heavy tails count for more in the noise than in the levels.
    residuals = np.clip(values - np.repeat(means, sizes), -_TAIL_SPREADS * spread, _TAIL_SPREADS * spread)
    scatter = max(_LEAST_SPREAD, math.sqrt(float(np.sum(residuals**2)) / freedom))
    needed = student.quantile(freedom, _CAUTION * FALSE_ALARM_RATE / len(values))
    errors = scatter * np.sqrt(1 / sizes[:-1] + 1 / sizes[1:])
    changes = np.expm1(np.diff(means))
    holds = [
        _holds(levels[at], means[at], means[at + 1]) and _holds(levels[at + 1], means[at + 1], means[at])
        for at in range(len(changes))
    ]
    return changes, np.minimum(np.abs(np.diff(means)) / errors / needed, np.abs(changes) / threshold) * holds


def _holds(level: Series, own: float, other: float) -> bool:
    """Tell whether enough values in a row are nearer to their own level. Spikes that lie close together are not."""
    nearer = np.abs(level - own) < np.abs(level - other)
    return bool(sliding_window_view(nearer, SHORTEST_LEVEL).all(axis=1).any())


def _placed(values: Series, calm: Series, edges: Sequence[int], at: int) -> int:
    """Choose the place again between the levels that are left. Absolute errors keep a spike from drawing it."""
    start, edge, end = edges[at - 1 : at + 2]
    before, after = calm[start:edge].mean(), calm[edge:end].mean()
    gains = np.cumsum(np.abs(values[start:end] - before) - np.abs(values[start:end] - after))
    return start + 1 + int(gains[:-1].argmin())

"""Where a series of log costs steps from one level to another."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.ndimage import median_filter

from benchwhy.stats import t_interval
from benchwhy.stats.alpha_spending import FALSE_ALARM_RATE
from benchwhy.stats.t_interval import FloatArray

# A level must hold for this many commits. One or two slow runs are put down to the machine.
SHORTEST_LEVEL = 3
_SPIKE_STDEVS, _TAIL_STDEVS = 3, 5
# The median of the differences between neighbours, for normal noise with a standard deviation of 1.
_MEDIAN_STEP = 0.954
_LEAST_STDEV = 1e-4
# Noise on real machines has heavier tails than the tests assume.
_ALPHA = 0.3 * FALSE_ALARM_RATE


def steps(logs: Sequence[float], threshold: float) -> list[tuple[int, float]]:
    """Return the index of the first value of each new level, and the change there, where 0.05 is 5% more."""
    if len(logs) < 2 * SHORTEST_LEVEL:
        return []
    values = np.asarray(logs) - logs[0]
    stdev = max(_LEAST_STDEV, float(np.median(np.abs(np.diff(values)))) / _MEDIAN_STEP)
    medians = median_filter(values, size=2 * SHORTEST_LEVEL - 1, mode="mirror")
    despiked = np.where(np.abs(values - medians) > _SPIKE_STDEVS * stdev, medians, values)
    edges = _partition(despiked / stdev, 3 * math.log(len(values)))
    while len(edges) > 2:
        changes, strengths = _t_tests(values, edges, stdev, threshold)
        if strengths.min() >= 1:
            for index in range(1, len(edges) - 1):
                edges[index] = _refine_edge(values, despiked, *edges[index - 1 : index + 2])
            return list(zip(edges[1:-1], changes.tolist(), strict=True))
        del edges[1 + int(strengths.argmin())]
    return []


def _partition(values: FloatArray, penalty: float) -> list[int]:
    """Return the edges of the levels with the least squared error, at a penalty for each (optimal partitioning)."""
    sums, lengths = np.append(0, values.cumsum()), np.arange(len(values), SHORTEST_LEVEL - 1, -1.0)
    costs, edges = np.append(0, np.full(len(values), np.inf)), {0: [0]}
    for starts, end in enumerate(range(SHORTEST_LEVEL, len(sums)), 1):
        totals = costs[:starts] - (sums[end] - sums[:starts]) ** 2 / lengths[-starts:]
        start = int(totals.argmin())
        costs[end], edges[end] = totals[start] + penalty, [*edges[start], end]
    return edges[len(values)]


def _t_tests(values: FloatArray, edges: Sequence[int], stdev: float, threshold: float) -> tuple[FloatArray, FloatArray]:
    """Return each step's change and strength. From 1 up it passes the threshold and a t-test that allows for search."""
    levels, sizes = list(pairwise(edges)), np.diff(edges)
    medians = np.repeat([np.median(values[start:end]) for start, end in levels], sizes)
    clipped = np.clip(values, medians - _SPIKE_STDEVS * stdev, medians + _SPIKE_STDEVS * stdev)
    means, dof = np.add.reduceat(clipped, edges[:-1]) / sizes, len(values) - len(sizes)
    residuals, shifts = values - np.repeat(means, sizes), np.diff(means)
    # Heavy tails count for more in the noise than in the levels.
    squares = np.minimum(np.abs(residuals), _TAIL_STDEVS * stdev) ** 2
    errors = max(_LEAST_STDEV, math.sqrt(squares.sum() / dof)) * np.sqrt(1 / sizes[:-1] + 1 / sizes[1:])
    critical_t, changes = t_interval.quantile(dof, _ALPHA / len(values)), np.expm1(shifts)
    holds = [
        _holds(residuals, *before, -shift, stdev) and _holds(residuals, *after, shift, stdev)
        for (before, after), shift in zip(pairwise(levels), shifts, strict=True)
    ]
    return changes, np.minimum(np.abs(shifts) / errors / critical_t, np.abs(changes) / threshold) * holds


def _holds(residuals: FloatArray, start: int, end: int, shift: float, stdev: float) -> bool:
    """Tell whether a level stays `shift` from its neighbour for longer than spikes of that size would by chance."""
    outward, size = residuals * np.sign(shift), abs(shift)
    longest_run = max(map(len, (outward[start:end] > -size / 2).tobytes().split(b"\0")))
    is_spike = (outward > max(size / 2, 2 * stdev)) & (outward < 2 * size)
    spike_rate = (np.count_nonzero(is_spike) - np.count_nonzero(is_spike[start:end])) / len(residuals)
    # A run of spikes can lie anywhere, but only one position makes it the first or the last level.
    positions = len(residuals) if start > 0 and end < len(residuals) else 1
    return bool(longest_run >= SHORTEST_LEVEL and positions * spike_rate**longest_run <= _ALPHA / 3)


def _refine_edge(values: FloatArray, despiked: FloatArray, start: int, edge: int, end: int) -> int:
    """Return the best edge between two of the final levels. Absolute errors keep a spike from attracting it."""
    before, after = despiked[start:edge].mean(), despiked[edge:end].mean()
    gains = np.cumsum(np.abs(values[start:end] - before) - np.abs(values[start:end] - after))
    return start + 1 + int(gains[:-1].argmin())

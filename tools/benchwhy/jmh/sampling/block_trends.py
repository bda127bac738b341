"""What a pilot's blocks of turns say about warm-up, growth and stalls."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from benchwhy.analysis import costs, noise
from benchwhy.model.measurements import ForkPair, ForkResult

# A shared machine alone moves a score by a third for seconds on end.
_COLD_FACTOR = 1.5
_LEAST_SHIFT = 0.02
_SHIFT_ERRORS = 6
_GROWTH_FACTOR = 1.25
_GROWTH_CONCORDANCE = 0.9
_FEWEST_BLOCKS = 6
# A shorter stall that costs 3% recurs within the shortest measurement.
_STALL_NANOS = 20e6
_STALL_SHARE = 0.01


def _quiet_cost(fork: ForkResult) -> float:
    """Return the cost in the quieter turns, which a busy machine and collections hardly move."""
    return float(np.quantile(costs.turn_costs(fork), 0.25))


def cold_blocks(blocks: Sequence[ForkResult], *, counts_jit: bool = True) -> int:
    """Return how many of one side's first blocks had a busy JIT, or were all much slower than the rest."""
    levels = [_quiet_cost(block) for block in blocks]
    compiling = [count for count, block in enumerate(blocks, 1) if counts_jit and noise.jit_is_busy(block)]
    slow = [count for count in range(1, len(blocks)) if min(levels[:count]) > _COLD_FACTOR * np.median(levels[count:])]
    return max(compiling + slow, default=0)


def blocks_before_shift(blocks: Sequence[ForkPair]) -> int:
    """Return after how many blocks the change between the sides moved for good, or 0.

    The machine cancels out of that change, so it shows a side that was only a few per cent cold.
    """
    values = np.array([math.log(_quiet_cost(block.forks[-1]) / _quiet_cost(block.forks[0])) for block in blocks])
    best, strongest = 0, float(_SHIFT_ERRORS)
    for count in range(1, len(values) - 1):
        before, after = values[:count], values[count:]
        shift = abs(before.mean() - after.mean())
        pooled = (before.var() * len(before) + after.var() * len(after)) / (len(values) - 2)
        t_value = shift / math.sqrt(max(pooled, 1e-12) * (1 / len(before) + 1 / len(after)))
        if shift > _LEAST_SHIFT and t_value > strongest:
            best, strongest = count, t_value
    return best


def grows(blocks: Sequence[ForkResult]) -> bool:
    """Tell whether one side gets steadily slower, as it does when each call leaves state behind."""
    levels = [_quiet_cost(block) for block in blocks]
    if len(levels) < _FEWEST_BLOCKS or levels[-1] < _GROWTH_FACTOR * levels[0]:
        return False
    return bool(np.mean([later > earlier for earlier, later in combinations(levels, 2)]) >= _GROWTH_CONCORDANCE)


def seconds_between_stalls(blocks: Sequence[ForkResult], *, turn_seconds: float, is_steady: bool = False) -> float:
    """Return how far apart one side's long stalls were, or 0 if it had none that matter.

    Calls that are all alike stall only for the collector, so any other stall of theirs was the machine's.
    """
    if is_steady and all(1e9 * block.gc_seconds < _STALL_NANOS for block in blocks):
        return 0
    nanos = np.concatenate([block.roles[0].nanos for block in blocks])
    preempted = np.concatenate([block.preempted or np.zeros(len(block.roles[0].nanos)) for block in blocks])
    excess = nanos - preempted - np.median(nanos)
    stalls = excess[excess > max(_STALL_NANOS, 2e9 * turn_seconds)]
    return sum(block.seconds for block in blocks) / len(stalls) if stalls.sum() > _STALL_SHARE * nanos.sum() else 0

"""Pairs whose forks settled at different speeds, told apart from the pairs whose forks settled at the same one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

# With fewer pairs, a head that is slow far more often than the base too often looks like it.
_FEWEST_PAIRS = 10
# Until there are this many, the head must not be slow even once more often than the base.
_PAIRS_FOR_UNEVEN_COUNTS = 24
_FEWEST_USUAL = 5
# If forks have three equally likely speeds, this part of the pairs has the same one on both sides.
_LEAST_USUAL_PART = 1 / 3
# An unusual pair lies at least this many times as far from the median as any usual one.
_LEAST_GAP = 2.5
# Two slow forks have the same speed if one's distance from the usual speed is within this factor of the other's.
_SAME_SPEED = 1.25


@dataclass(frozen=True)
class Split:
    """The pairs' differences, divided into those near their median and those far from it."""

    usual: list[float]  # In the order of measuring.
    slow_heads: list[float]  # How far each pair lies above the usual ones, the farthest first.
    slow_bases: list[float]  # How far each pair lies below them, the farthest first.

    @property
    def is_base_as_slow(self) -> bool:
        """Whether the base was as slow as the head's slowest fork, and about as often slow as the head."""
        heads, bases = self.slow_heads, self.slow_bases
        unusual = len(heads) + len(bases)
        # The difference of the counts has this standard deviation by chance.
        allowed = int(math.sqrt(unusual)) if len(self.usual) + unusual >= _PAIRS_FOR_UNEVEN_COUNTS else 0
        is_matched = all(head <= _SAME_SPEED * base for head, base in zip(heads, bases, strict=False))
        return is_matched and len(heads) <= len(bases) + (allowed if bases else 0)


def split(values: Sequence[float], least_distance: float) -> Split | None:
    """Divide the pairs' differences at the first wide gap from their median, if there is one."""
    if len(values) < _FEWEST_PAIRS:
        return None
    centre = median_low(values)
    distances = sorted(abs(value - centre) for value in values)
    for count in range(max(_FEWEST_USUAL, math.ceil(_LEAST_USUAL_PART * len(values))), len(values)):
        radius = distances[count - 1]
        if distances[count] > max(least_distance, _LEAST_GAP * radius):
            return Split(
                usual=[value for value in values if abs(value - centre) <= radius],
                slow_heads=sorted((value - centre for value in values if value - centre > radius), reverse=True),
                slow_bases=sorted((centre - value for value in values if centre - value > radius), reverse=True),
            )
    return None

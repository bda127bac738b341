"""The change between two sets of forks that were measured apart, as in two result files."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from benchwhy.analysis import student
from benchwhy.analysis.looks import FALSE_ALARM_RATE, Looks
from benchwhy.analysis.verdict import TWO_SPEEDS, WIDEST
from benchwhy.findings import Interval

# With one fork on a side, how far two forks of the same code are allowed to differ.
ALLOWANCE = math.log(1.5)
# The part of the false-alarm rate that is set aside for forks at two speeds. Looks leaves as much unspent.
_TWO_SPEEDS_RATE = 0.4 * FALSE_ALARM_RATE


@dataclass(frozen=True)
class Suite:
    """What all cases tell about each one. `ranges` are how far the forks of a side lay apart, widest case first."""

    alpha: float
    ranges: list[float]

    @classmethod
    def of(cls, cases: Sequence[Sequence[Sequence[float]]]) -> Self:
        """Take the log costs of each case's forks, by side."""
        ranges = (max(max(side) - min(side) for side in sides) for sides in cases)
        return cls(Looks(max(1, len(cases)), fixed=True).alpha(0), sorted(ranges, reverse=True))

    def change(self, base: Sequence[float], head: Sequence[float], errors: Sequence[float] = ()) -> Interval:
        """Return the change, from log costs. `errors` are the printed ones, as parts of their scores."""
        if min(len(base), len(head)) < 2:
            half = max(ALLOWANCE, math.hypot(*map(math.log1p, errors)), *(max(s) - min(s) for s in (base, head)))
        else:
            half = student.welch_half_width(base, head, self.alpha)
            half = min(WIDEST, max(half, self._hidden_gap(len(base) + len(head))))
        mean = fmean(head) - fmean(base)
        return Interval(math.expm1(mean), math.expm1(mean - half), math.expm1(mean + half))

    def _hidden_gap(self, forks: int) -> float:
        """Return how far apart two speeds can be, and still pass for a change somewhere in the suite.

        Forks that settle at two speeds fall apart exactly by side with a chance of up to 2 in 2^forks. Far more
        often they mix within a side, where it shows. So a gap is safe once few enough cases show one as wide.
        """
        tolerated = int(_TWO_SPEEDS_RATE * 2.0 ** min(forks - 1, 60)) - 1
        if tolerated < 0:
            return TWO_SPEEDS
        return min(TWO_SPEEDS, self.ranges[tolerated]) if tolerated < len(self.ranges) else 0

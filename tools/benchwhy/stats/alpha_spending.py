"""Alpha spending: when a case has an interim analysis (a look), and how much of the false-alarm rate each spends.

The rate is shared equally among the cases, each case's share among its gated metrics, and each metric's among its
looks (Bonferroni each time). So it holds however cases and metrics depend on each other, and wherever a case stops.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

FALSE_ALARM_RATE = 0.01
MOST_PAIRS = 2000

_GROWTH = 1.3
# Each planned look spends this part of what the earlier ones left.
_SPENT = 0.25
# For the looks that fall between planned ones, when the budget ends or the user interrupts.
_RESERVE = 0.1
# Each of those leaves this part of the reserve to the next, since a run can be resumed any number of times.
_LEFT_FOR_RESUMING = 0.25
# On forks with two speeds Student's interval misses up to a third more often than it says. Planned looks
# overlap enough to make up for that; a single look has to hold something back.
_SINGLE_LOOK = 0.6


def fewest_pairs(alpha: float) -> int:
    """Return how many pairs it takes before their agreement can be trusted at this error rate.

    If forks settle at either of two speeds, a pair shows a slow head and a fast base with a chance of
    up to 1 in 4. That many pairs in a row, in either direction, look exactly like a real change.
    """
    return max(2, math.ceil(math.log(2 / alpha, 4)))


@dataclass(frozen=True)
class AlphaSpending:
    """The schedule of one case's looks, and the error rate of each."""

    cases: int = 1  # The number of cases that share the false-alarm rate.
    fixed: bool = False  # Whether the number of pairs was set beforehand, so that there is a single look.
    resumes: int = 0  # How often the run was resumed.
    cut_short: bool = False  # Whether the case has fewer than the fixed number of pairs.
    share: float = 1  # The part of the case's error rate that one of its metrics may spend.

    def planned(self) -> Iterator[tuple[int, float]]:
        """Yield the number of pairs and the error rate of each planned look."""
        alpha = FALSE_ALARM_RATE / self.cases * self.share * (1 - _RESERVE) * _SPENT
        pairs = fewest_pairs(alpha)
        while pairs <= MOST_PAIRS:
            yield pairs, alpha
            pairs, alpha = math.ceil(pairs * _GROWTH), alpha * (1 - _SPENT)

    def is_planned(self, pairs: int) -> bool:
        """Tell whether a case may be stopped on what it shows after this many pairs."""
        return not self.fixed and pairs in dict(self.planned())

    def alpha(self, pairs: int) -> float:
        """Return the error rate of an interval from this many pairs."""
        share = FALSE_ALARM_RATE / self.cases * self.share
        unplanned = share * _RESERVE * (1 - _LEFT_FOR_RESUMING) * _LEFT_FOR_RESUMING**self.resumes
        if self.fixed:
            return unplanned if self.cut_short else share * _SINGLE_LOOK
        return dict(self.planned()).get(pairs, unplanned)

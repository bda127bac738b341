"""The decisions of a bisection. Commits are known by their index, from the good end at 0 to the bad one."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from benchwhy.model.bisection import Step
from benchwhy.stats import t_interval

# A wrong step costs time but names nobody, since the answer is confirmed at the run's own error rate.
STEP_ALPHA = 0.02
_FEWEST_PAIRS = 3
MOST_PAIRS = 16


def is_clear(log_changes: Sequence[float], whole_change: float) -> bool:
    """Tell whether a commit's interval lies on one side of half the log change between the ends."""
    if len(log_changes) < _FEWEST_PAIRS:
        return False
    interval = t_interval.mean_interval(log_changes, STEP_ALPHA)
    return not interval.low <= whole_change / 2 <= interval.high


def looks_bad(log_changes: Sequence[float], whole_change: float) -> bool:
    """Tell whether a commit is nearer to the bad end."""
    return fmean(log_changes) > whole_change / 2


def bracket(steps: Mapping[int, Step], last: int) -> tuple[int, int]:
    """Return the newest commit that looks good, and the oldest that looks bad."""
    bad = min((index for index, step in steps.items() if step.looks == "bad"), default=last)
    return max((index for index, step in steps.items() if step.looks == "good" and index < bad), default=0), bad


def next_index(steps: Mapping[int, Step], last: int) -> int | None:
    """Return the commit nearest to the middle that has not been tried."""
    good, bad = bracket(steps, last)
    untried = (index for index in range(good + 1, bad) if index not in steps)
    return min(untried, key=lambda index: abs(2 * index - good - bad), default=None)


def widened(steps: Mapping[int, Step], last: int, whole_change: float) -> tuple[int, int]:
    """Return the range for a bracket that was not confirmed: out to commits that were clearly at an end's level."""
    good, bad = bracket(steps, last)
    fractions = {
        index: math.log1p(step.change.estimate) / whole_change
        for index, step in steps.items()
        if step.change and step.clear
    }
    start = max((index for index, fraction in fractions.items() if index < good and fraction < 1 / 4), default=0)
    end = min((index for index, fraction in fractions.items() if index > bad and fraction > 3 / 4), default=last)
    return start, end

"""The decisions of a bisection. Commits are known by their place, from the good end at 0 to the bad one."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from benchwhy.model.bisection import Step
from benchwhy.stats import t_interval

# A wrong step costs time but names nobody, since the answer is confirmed at the run's own error rate.
STEP_ALPHA = 0.02
_FEWEST_PAIRS = 3
MOST_PAIRS = 16


def is_clear(log_changes: Sequence[float], whole: float) -> bool:
    """Tell whether a commit's interval lies on one side of half the `whole` log change between the ends."""
    if len(log_changes) < _FEWEST_PAIRS:
        return False
    interval = t_interval.mean_interval(log_changes, STEP_ALPHA)
    return not interval.low <= whole / 2 <= interval.high


def looks_bad(log_changes: Sequence[float], whole: float) -> bool:
    """Tell whether a commit is nearer to the bad end."""
    return fmean(log_changes) > whole / 2


def bracket(steps: Mapping[int, Step], last: int) -> tuple[int, int]:
    """Return the newest commit that looks good, and the oldest that looks bad."""
    bad = min((place for place, step in steps.items() if step.looks == "bad"), default=last)
    return max((place for place, step in steps.items() if step.looks == "good" and place < bad), default=0), bad


def next_place(steps: Mapping[int, Step], last: int) -> int | None:
    """Return the commit nearest to the middle that has not been tried."""
    good, bad = bracket(steps, last)
    untried = (place for place in range(good + 1, bad) if place not in steps)
    return min(untried, key=lambda place: abs(2 * place - good - bad), default=None)


def widened(steps: Mapping[int, Step], last: int, whole: float) -> tuple[int, int]:
    """Return the range for a bracket that was not confirmed: out to commits that were clearly at an end's level."""
    good, bad = bracket(steps, last)
    parts = {at: math.log1p(step.change.estimate) / whole for at, step in steps.items() if step.change and step.clear}
    return (
        max((place for place, part in parts.items() if place < good and part < 1 / 4), default=0),
        min((place for place, part in parts.items() if place > bad and part > 3 / 4), default=last),
    )

"""Brief pairs of the cases that the change does not seem to reach. No list of the ways to reach code is complete."""

import math
from collections.abc import Sequence

from benchwhy.measure import priorities
from benchwhy.measure.budget import DEFAULT_SECONDS, FOR_SPOT_CHECKS, Budget
from benchwhy.measure.priorities import Screen
from benchwhy.model.case import Case
from benchwhy.model.metrics import LARGE_SLOWDOWN
from benchwhy.model.reach import Impact, Reach

# A brief pair is barely warm and noisy. A case looks different if this many in a row are off by this factor, one way.
_PAIRS = 3
_FACTOR = 1 + LARGE_SLOWDOWN
# One cold call is far noisier still.
_SINGLE_SHOT_FACTOR = 2
# One pair is enough at this factor.
_PLAIN_FACTOR = 10


def waiting(cases: Sequence[Case]) -> list[Case]:
    """Return the skipped cases that have had no check: the closest to the change first, and other methods early."""
    skipped = [case for case in cases if case.impact.needs_spot_check and not case.allocation.is_spot_checked]
    levels = sorted({case.impact.closeness or 0 for case in skipped}, reverse=True)
    by_level = ([case for case in skipped if case.impact.closeness == level] for level in levels)
    return [case for equals in by_level for case in priorities.covering_order(equals)]


def run(cases: Sequence[Case], budget: Budget, screen: Screen) -> list[Case]:
    """Check cases in their order while the time for that lasts. Return those that look different, and are now due."""
    seconds = FOR_SPOT_CHECKS * (DEFAULT_SECONDS if math.isinf(budget.left) else budget.left)
    with budget.part(), budget.clock.within(seconds):
        for case in cases:
            _check(case, screen)
    different = [case for case in cases if case.allocation.screening is not None]
    for case in different:
        case.impact = Impact(Reach("looks-different"))
    return different


def _check(case: Case, screen: Screen) -> None:
    """Leave a case a result of screening if its pairs differ. That stays if the time ends before one refutes it."""
    limit = _SINGLE_SHOT_FACTOR if case.spec.mode == "ss" else _FACTOR
    factors: list[float] = []
    while len(factors) < _PAIRS and (change := screen(case)) is not None:
        factors.append(1 + change)
        differs = min(factors) > limit or max(factors) < 1 / limit
        case.allocation.is_spot_checked = True
        case.allocation.screening = min(factors) - 1 if differs else None
        if not differs or factors[-1] > _PLAIN_FACTOR:
            return

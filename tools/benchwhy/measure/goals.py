"""What more time would be for in one case, how urgent that is, and whether it takes a pair or a control."""

from enum import IntEnum
from typing import NamedTuple

from benchwhy.analysis.judgement import Judgement
from benchwhy.model.case import Case
from benchwhy.model.metrics import CLEARED
from benchwhy.stats.alpha_spending import MOST_PAIRS

# The pairs of one visit to a case. A cleared case gets them too while time lasts: a slow speed that half of the head's
# forks have is missing from this many less than 1 time in 50.
VISIT_PAIRS = 6
# After this many pairs a noisy case lets other cases examine, and ranks with the suspects. A suspect gets its control.
_MANY_PAIRS = 2 * VISIT_PAIRS
# After this many, either of those takes turns with the other undecided cases.
_VERY_MANY_PAIRS = 4 * VISIT_PAIRS
# The reasons that more pairs or a control can remove.
_PASSING_REASONS = {"no-pairs", "few-pairs", "noise", "no-control", "control-differs"}


class Goal(IntEnum):
    """The uses of time, the most urgent first."""

    EXAMINE = 0  # Evidence on a change that has none.
    CONFIRM = 1  # A suspected slowdown.
    CLEAR = 2
    SPEED_UP = 3


class Need(NamedTuple):
    """A case's claim on the budget. Among cases with one goal, those with fewer `visits` go first."""

    goal: Goal
    visits: int
    is_required: bool  # Whether a first verdict or the status may depend on it, so that it may take the whole budget.
    wants_control: bool

    @property
    def rank(self) -> tuple[Goal, int]:
        """The case's place in the order, the lowest first."""
        return self.goal, self.visits


def of(case: Case, judged: Judgement, *, runs_unexamined: bool) -> Need | None:
    """Return what a case needs next, if anything. `runs_unexamined` says that it runs a change without evidence."""
    count = case.evidence.measured
    if case.evidence.has_failed or count >= MOST_PAIRS or _is_closed(judged):
        return None
    if is_suspect(judged):
        goal = _goal_when_in_doubt(count)
        wants_control = _wants_control(case, judged, due=judged.pairs.is_final or count >= _MANY_PAIRS)
        return Need(goal, count // VISIT_PAIRS, is_required=True, wants_control=wants_control)
    is_due = judged.pairs.is_final or count >= VISIT_PAIRS
    if runs_unexamined:
        wants_control = _wants_control(case, judged, due=is_due or judged.pairs.rules_out_large_slowdown)
        goal = Goal.EXAMINE if count < _MANY_PAIRS else _goal_when_in_doubt(count)
        visits = 0 if goal == Goal.EXAMINE else count // VISIT_PAIRS
        return Need(goal, visits, is_required=True, wants_control=wants_control)
    if judged.verdict not in CLEARED:
        is_first_visit = count < VISIT_PAIRS or judged.control != "agrees"
        visits = 0 if is_first_visit else count // VISIT_PAIRS + 1
        is_required = is_first_visit or judged.pairs.reads_worse
        return Need(Goal.CLEAR, visits, is_required, _wants_control(case, judged, due=is_due))
    if count < VISIT_PAIRS:
        return Need(Goal.CLEAR, 1, is_required=True, wants_control=False)
    if _may_be_faster(judged):
        return Need(Goal.SPEED_UP, count // VISIT_PAIRS, is_required=False, wants_control=False)
    return None


def is_suspect(judged: Judgement) -> bool:
    """Tell whether a case is suspected, or slower between two of its looks."""
    return judged.suspected or judged.verdict == "slower"


def _goal_when_in_doubt(count: int) -> Goal:
    """Return the rank of a case that has had some pairs, and would fail the run as it stands."""
    return Goal.CONFIRM if count < _VERY_MANY_PAIRS else Goal.CLEAR


def _is_closed(judged: Judgement) -> bool:
    """Tell whether the case is slower for good, or undecided for a reason that no more pairs would remove."""
    if judged.verdict == "slower":
        return judged.pairs.is_final
    is_lasting = judged.reason not in {None, *_PASSING_REASONS}
    return judged.verdict == "failed" or (is_lasting and judged.pairs.count >= VISIT_PAIRS and not judged.suspected)


def _wants_control(case: Case, judged: Judgement, *, due: bool) -> bool:
    """Tell whether a control is next. One that differs from a few pairs is not repeated before more pairs agree."""
    if judged.control in {"agrees", "noisy"}:
        return False
    return case.evidence.measured >= VISIT_PAIRS if case.evidence.controls else due


def _may_be_faster(judged: Judgement) -> bool:
    """Tell whether a cleared case is faster between two of its looks, or likely to be after twice its pairs."""
    pairs = judged.pairs
    if judged.verdict == "faster":
        return not pairs.is_final
    needed = pairs.pairs_to_speed_up() if judged.verdict == "not-slower" else None
    return needed is not None and needed <= 2 * pairs.count

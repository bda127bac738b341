"""The order of the cases, for a budget that may not hold them all."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, chain, groupby, zip_longest
from typing import TypeVar

from benchwhy.analysis import false_alarms
from benchwhy.measure.budget import FOR_SCREENING, FOR_SCREENING_AGAIN, FOR_SCREENING_UNSEEN, Budget
from benchwhy.model.case import Candidate, Case
from benchwhy.model.metrics import LARGE_SLOWDOWN
from benchwhy.model.reach import Rank

# For each case that fits the budget, so many of the worst are screened again.
_SCREENED_AGAIN = 3
# What counts for every case, as if screening had found it this much slower.
_LEAST_SUSPICION = 0.05

_Ordered = TypeVar("_Ordered", bound=Candidate)
# Returns how much worse one brief pair finds a case, as a fraction, or None if it cannot tell.
Screen = Callable[[Case], float | None]


def covering_order(cases: Sequence[_Ordered]) -> list[_Ordered]:
    """Return one case of each method, then those that bring each method's other parameter values, and then the rest."""
    grids: dict[tuple[str, tuple[int, ...]], list[_Ordered]] = defaultdict(list)
    for case in sorted(cases, key=_rank):
        grids[case.spec.benchmark, tuple(case.spec.sides)].append(case)
    samples = []
    rests = []
    for grid in grids.values():
        places = _covering_sample(grid)
        samples.append([grid[place] for place in places])
        rests.append([case for place, case in enumerate(grid) if place not in places])
    return _in_turn(samples) + _in_turn(rests)


def assign(cases: Sequence[Case], budget: Budget, screen: Screen | None) -> None:
    """Give each case its priority, by its rank. If they do not all fit, screen them, and put the worst first.

    Screening measures forks of its own, which no verdict uses, so choosing by it raises no false alarm.
    """
    ranks = groupby(sorted(cases, key=_rank), _rank)
    order = [case for _, equals in ranks for case in covering_order(list(equals))]
    if screen and _fitting(order, budget) < len(order):
        _screen(order, budget, screen)
        order = _likeliest_first(order)
        false_alarms.favour_first([case.allocation for case in order], _fitting(order, budget))
    for priority, case in enumerate(order):
        case.allocation.priority = priority


def _rank(case: Candidate) -> Rank:
    return case.impact.rank


def _in_turn(lists: Sequence[Sequence[_Ordered]]) -> list[_Ordered]:
    """Return the first case of each list, then the second of each, and so on."""
    return [case for case in chain.from_iterable(zip_longest(*lists)) if case]


def _covering_sample(grid: Sequence[Candidate]) -> list[int]:
    """Return the places of a few cases that together have each value of each parameter, and each mode.

    Start from the last case, which usually has the largest parameter values.
    """
    values = [{*case.spec.params.items(), ("", case.spec.mode)} for case in grid]
    missing = set().union(*values)
    places = []
    # The first pass takes the cases that are new in every value, and each later pass asks for one fewer.
    for wanted in range(max(map(len, values)), 0, -1):
        for place in reversed(range(len(grid))):
            if len(values[place] & missing) >= wanted:
                missing -= values[place]
                places.append(place)
    return places


def _screen(order: Sequence[Case], budget: Budget, screen: Screen) -> None:
    """Screen each case once, and the worst again. Those get the mean of their two results.

    Those that were seen to run the change come first, with every method early. The others get a smaller part.
    """
    seen = [case for case in order if _rank(case) <= Rank.SET_UP]
    for cases, part in ((covering_order(seen), FOR_SCREENING), (order[len(seen) :], FOR_SCREENING_UNSEEN)):
        with budget.part(part if seen else FOR_SCREENING):
            for case in sorted(cases, key=_has_failed_trace):
                if not case.allocation.is_spot_checked:
                    case.allocation.screening = screen(case)
    candidates = [case for case in _likeliest_first(order) if not seen or _screened_rank(case) <= Rank.SET_UP]
    with budget.part(FOR_SCREENING_AGAIN):
        for case in candidates[: _SCREENED_AGAIN * _fitting(order, budget)]:
            results = [result for result in (case.allocation.screening, screen(case)) if result is not None]
            case.allocation.screening = sum(results) / len(results) if results else None


def _has_failed_trace(case: Case) -> bool:
    return bool(case.impact.reach and case.impact.reach.failure)


def _screened_rank(case: Case) -> Rank:
    is_clearly_worse = (case.allocation.screening or 0) > LARGE_SLOWDOWN
    return min(_rank(case), Rank.MEASURED_CALL) if is_clearly_worse else _rank(case)


def _fitting(order: Sequence[Case], budget: Budget) -> int:
    """Return how many of the first cases are expected to get a verdict. One is always tried."""
    totals = accumulate(case.allocation.expected_seconds or 0 for case in order)
    return max(1, sum(1 for total in totals if total <= budget.left))


def _likeliest_first(cases: Sequence[Case]) -> list[Case]:
    """Sort by rank, and within one by suspicion. One that is clearly worse ranks as if it ran the change.

    An unscreened case gets half of its method's worst, and a method's later cases count less.
    """
    worst: dict[str, float] = defaultdict(float)
    for case in cases:
        worst[case.spec.benchmark] = max(worst[case.spec.benchmark], case.allocation.screening or 0)

    def suspicion(case: Case) -> float:
        screened = case.allocation.screening
        if screened is None:
            screened = worst[case.spec.benchmark] / 2
        return max(0, screened) + _LEAST_SUSPICION

    seen = Counter[str]()
    scores = {}
    for case in sorted(cases, key=suspicion, reverse=True):
        seen[case.spec.benchmark] += 1
        scores[case.id] = suspicion(case) / seen[case.spec.benchmark]
    return sorted(cases, key=lambda case: (_screened_rank(case), -scores[case.id]))

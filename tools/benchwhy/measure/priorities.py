"""The order of the cases, for a budget that may not hold them all."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, zip_longest
from typing import get_args

from benchwhy.analysis import false_alarms
from benchwhy.measure.budget import Budget
from benchwhy.model.case import Case
from benchwhy.model.reach import ReachKind

# The parts of the budget for a first brief look at each case, and then for a second at the worst.
_FIRST_LOOKS, _SECOND_LOOKS = 0.35, 0.15
_LOOKED_AT_AGAIN = 3
# What counts for a case that runs changed code, as if a brief look had found it this much slower.
_RUNS_CHANGED_CODE = 0.05
_KINDS = get_args(ReachKind)


def covering_order(cases: Sequence[Case]) -> list[Case]:
    """Return one case of each method, then those that bring each method's other parameter values, and then the rest."""
    grids: dict[tuple[str, tuple[int, ...]], list[Case]] = defaultdict(list)
    for case in sorted(cases, key=lambda case: _KINDS.index(case.impact.reach.kind) if case.impact.reach else 0):
        grids[case.spec.benchmark, tuple(case.spec.sides)].append(case)
    samples = [list(_covering_sample(grid)) for grid in grids.values()]
    sampled = {id(case) for sample in samples for case in sample}
    rests = [[case for case in grid if id(case) not in sampled] for grid in grids.values()]
    return [case for lists in (samples, rests) for case in chain.from_iterable(zip_longest(*lists)) if case]


def assign(cases: Sequence[Case], budget: Budget, screen: Callable[[Case], float | None] | None) -> None:
    """Give each case its priority. If they do not all fit, screen them, and put the likeliest to be slower first.

    Screening measures forks of its own, which no verdict uses, so choosing by it raises no false alarm.
    """
    order = covering_order(cases)
    if screen and _fitting(order, budget) < len(order):
        with budget.part(_FIRST_LOOKS):
            for case in order:
                case.allocation.screening = screen(case)
        with budget.part(_SECOND_LOOKS):
            for case in _likeliest_first(order)[: _LOOKED_AT_AGAIN * _fitting(order, budget)]:
                looks = [look for look in (case.allocation.screening, screen(case)) if look is not None]
                case.allocation.screening = sum(looks) / len(looks) if looks else None
        order = _likeliest_first(order)
        false_alarms.favour_first(order, _fitting(order, budget))
    for priority, case in enumerate(order):
        case.allocation.priority = priority


def _covering_sample(grid: Sequence[Case]) -> Iterator[Case]:
    """Yield cases until each value of each parameter, and each mode, is in one. The last, often largest, lead."""
    values = {id(case): {*case.spec.params.items(), ("", case.spec.mode)} for case in grid}
    missing, left = set().union(*values.values()), list(reversed(grid))
    # The first pass takes the cases that are new in every value, and each later pass asks for one fewer.
    for wanted in range(max(map(len, values.values())), 0, -1):
        for case in left:
            if len(values[id(case)] & missing) >= wanted:
                missing -= values[id(case)]
                yield case


def _fitting(order: Sequence[Case], budget: Budget) -> int:
    """Return how many of the first cases are expected to get a verdict. One is always tried."""
    return max(
        1, sum(total <= budget.left for total in accumulate(case.allocation.expected_seconds or 0 for case in order))
    )


def _likeliest_first(cases: Sequence[Case]) -> list[Case]:
    """Sort by suspicion. A case without a look inherits some of its method's, and a method's later cases count less."""
    worst: dict[str, float] = defaultdict(float)
    for case in cases:
        worst[case.spec.benchmark] = max(worst[case.spec.benchmark], case.allocation.screening or 0)

    def suspicion(case: Case) -> float:
        looked = worst[case.spec.benchmark] / 2 if case.allocation.screening is None else case.allocation.screening
        return max(0, looked) + _RUNS_CHANGED_CODE * (case.impact.reach is None or case.impact.reach.kind != "may-run")

    seen, scores = Counter[str](), {}
    for case in sorted(cases, key=suspicion, reverse=True):
        seen[case.spec.benchmark] += 1
        scores[id(case)] = suspicion(case) / seen[case.spec.benchmark]
    return sorted(cases, key=lambda case: scores[id(case)], reverse=True)

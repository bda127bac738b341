"""Which parts of a change the cases have examined."""

from collections.abc import Iterable, Sequence

from benchwhy.model.case import Case
from benchwhy.model.reach import Rank


def to_examine(cases: Sequence[Case]) -> list[frozenset[str]]:
    """Return, for each case, the changes that it or another case which runs them must examine.

    A change falls to the cases that run it while they are measured, or else to those that run it in a set-up, or else
    to those that may run it. Where it is not known what a case runs, its benchmark stands for that. A case whose base
    fails can compare nothing, through no fault of the change.
    """
    comparable = [case.impact for case in cases if not case.has_broken_base]
    seen = {change for impact in comparable for change in impact.changes}
    timed = {change for impact in comparable for change in set(impact.changes).difference(impact.set_up_changes)}
    return [frozenset() if case.has_broken_base else _of_case(case, seen, timed) for case in cases]


def unexamined(changes: Sequence[frozenset[str]], examines: Iterable[bool]) -> set[str]:
    """Return the changes that none of their cases examines. Both arguments have an entry for each case."""
    examined = (of_case for of_case, does in zip(changes, examines, strict=True) if does)
    return set().union(*changes).difference(*examined)


def _of_case(case: Case, seen: set[str], timed: set[str]) -> frozenset[str]:
    impact = case.impact
    reach = impact.reach
    whole = frozenset([case.spec.benchmark])
    unseen = frozenset(impact.possible_changes) - seen
    changes = unseen.union(set(impact.changes) - timed.intersection(impact.set_up_changes))
    if impact.rank == Rank.CHOSEN:
        only_looks_faster = case.allocation.is_spot_checked and (case.allocation.screening or 0) < 0
        return changes if only_looks_faster else changes | whole
    is_like_a_traced_one = reach and reach.method and (seen or not impact.has_untraced_value)
    if reach and reach.kind == "untraced" and unseen and not is_like_a_traced_one:
        return whole
    if impact.changes or impact.possible_changes:
        return changes
    is_removed_and_reached = case.spec.only_in == "base" and reach is not None and not impact.is_missed
    return whole if case.is_due or is_removed_and_reached else frozenset()

"""Which parts of a change the cases have examined."""

from collections.abc import Iterable, Sequence

from benchwhy.model.case import Case


def to_examine(cases: Sequence[Case]) -> list[frozenset[str]]:
    """Return, for each case, the changes that it or another case which runs them must examine.

    A change that no case is seen to run falls to the cases that may run it. Where it is not known what a case runs, its
    benchmark stands for that. A case whose base fails can compare nothing, through no fault of the change.
    """
    comparable = [case for case in cases if not case.has_broken_base]
    seen = {change for case in comparable for change in case.impact.changes}
    return [frozenset() if case.has_broken_base else _of_case(case, seen) for case in cases]


def unexamined(changes: Sequence[frozenset[str]], examines: Iterable[bool]) -> set[str]:
    """Return the changes that none of their cases examines. Both arguments have an entry for each case."""
    examined = (of_case for of_case, does in zip(changes, examines, strict=True) if does)
    return set().union(*changes).difference(*examined)


def _of_case(case: Case, seen: set[str]) -> frozenset[str]:
    impact = case.impact
    if impact.changes or impact.possible_changes:
        return frozenset(impact.changes).union(change for change in impact.possible_changes if change not in seen)
    is_removed_and_reached = case.spec.only_in == "base" and impact.reach is not None and not impact.is_missed
    return frozenset([case.spec.benchmark] if case.is_due or is_removed_and_reached else [])

"""The controls that one case of a benchmark method has for the method's other parameter values."""

from typing import NamedTuple

from benchwhy.jmh.sampling import pilot_findings
from benchwhy.model.case import Case


class _Subject(NamedTuple):
    """What a control checks: the classes that vary from call to call, and the changes that run beside them."""

    varying: frozenset[str]
    changes: frozenset[str]


class SharedControls:
    """The whole controls of one method's cases that have agreed with their pairs."""

    def __init__(self) -> None:
        self._checked: list[_Subject] = []

    def add(self, case: Case) -> None:
        """Record that a case's whole control has agreed."""
        if subject := _subject(case):
            self._checked.append(subject)

    def covers(self, case: Case) -> bool:
        """Tell whether another case's control has checked all that this one's would."""
        own = _subject(case)
        return own is not None and any(
            own.varying <= other.varying and own.changes <= other.changes for other in self._checked
        )


def _subject(case: Case) -> _Subject | None:
    """Return what a control would check, unless the change itself may depend on a fork's age."""
    evidence = case.evidence
    reach = case.impact.reach
    plan = evidence.plan
    if not (reach and reach.kind in {"runs", "may-run"} and plan and plan.pinned and evidence.pilots):
        return None
    inspections = evidence.pilots[-1].inspections
    if not pilot_findings.is_confined(evidence.pilots[-1]) or inspections[0].varying != inspections[-1].varying:
        return None
    changes = frozenset((*case.impact.changes, *case.impact.possible_changes))
    varying = frozenset(inspections[-1].varying)
    outer_classes = tuple({name.partition("$")[0] for name in varying})
    is_changed = any(change.startswith(outer_classes) for change in changes)
    return None if is_changed or plan.splits_iterations or evidence.threads > 1 else _Subject(varying, changes)

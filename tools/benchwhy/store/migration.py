"""What an earlier version stored in another form than today's."""

from benchwhy.model.case import Case
from benchwhy.model.notices import Failure


def updated(case: Case) -> Case:
    """Return a stored case in today's form. Version 0.2.0 kept some failures of the base as warnings alone."""
    codes = {warning.code for warning in case.evidence.notices}
    if "base-fails-too" in codes:
        case.evidence.fails_in_base = True
    if "base-failed" in codes:
        case.evidence.base_failure = Failure("no-result")
    case.evidence.notices = [
        warning for warning in case.evidence.notices if warning.code not in {"base-fails-too", "base-failed"}
    ]
    return case

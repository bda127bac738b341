"""What an earlier version stored in another form than today's."""

from benchwhy.model.notices import Failure
from benchwhy.model.run import Case


def updated(case: Case) -> Case:
    """Return a stored case in today's form. Version 0.2.0 kept some failures of the base as warnings alone."""
    codes = {warning.code for warning in case.notices}
    if "base-fails-too" in codes:
        case.fails_in_base = True
    if "base-failed" in codes:
        case.base_failure = Failure("no-result")
    case.notices = [warning for warning in case.notices if warning.code not in {"base-fails-too", "base-failed"}]
    return case

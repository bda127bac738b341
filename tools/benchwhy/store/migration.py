"""What an earlier version stored in another form than today's."""

from benchwhy.model.evidence import Evidence
from benchwhy.model.notices import Failure


def update(evidence: Evidence) -> None:
    """Bring stored evidence into today's form. Version 0.2.0 kept some failures of the base as warnings alone."""
    codes = {warning.code for warning in evidence.notices}
    if "base-fails-too" in codes:
        evidence.fails_in_base = True
    if "base-failed" in codes:
        evidence.base_failure = Failure("no-result")
    evidence.notices = [
        warning for warning in evidence.notices if warning.code not in {"base-fails-too", "base-failed"}
    ]

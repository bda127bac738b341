"""The exit status: the one that each case calls for, and the run's."""

from benchwhy.analysis.judgement import Judgement
from benchwhy.model.case import Case
from benchwhy.model.errors import Status
from benchwhy.model.metrics import CLEARED
from benchwhy.model.report import Report
from benchwhy.model.run import AcceptedCase, Run


def fails_closed(run: Run) -> bool:
    """Tell whether a run answers for a change. Only `compare` does, since a `diff` cannot measure more."""
    return run.kind == "compare" and not run.diagnostic


def is_accepted(run: Run, case: Case, judged: Judgement) -> bool:
    """Tell whether a maintainer has accepted a slowdown that the case shows or points to."""
    if run.accepted_cases is None:
        return run.accepted and judged.verdict == "slower"
    may_be_slower = judged.verdict == "slower" or judged.suspected
    return run.accepted and may_be_slower and AcceptedCase.of(case.spec) in run.accepted_cases


def of_case(run: Run, case: Case, judged: Judgement) -> Status:
    """Return the status that a case calls for."""
    if judged.verdict == "failed" and not (fails_closed(run) and case.has_broken_base):
        return Status.FAILED
    if is_accepted(run, case, judged):
        return Status.FINE
    if judged.verdict == "slower":
        return Status.SLOWER
    if fails_closed(run) and judged.suspected and not run.gate.allows_undecided:
        return Status.IN_DOUBT
    must_be_cleared = case.is_due if fails_closed(run) else judged.reason is not None
    return Status.IN_DOUBT if run.gate.strict and must_be_cleared and judged.verdict not in CLEARED else Status.FINE


def of_report(report: Report) -> Status:
    """Return the status of a run. A failure wins over a slowdown, and that over a doubt."""
    statuses = {case.status for case in report.cases}
    if report.failure or Status.FAILED in statuses:
        return Status.FAILED
    scales_worse = any(sweep.verdict == "slower" for sweep in report.growth)
    if Status.SLOWER in statuses or (scales_worse and not report.accepted):
        return Status.SLOWER
    if not report.finished:
        return Status.FAILED
    if report.has_nothing_in_common:
        return Status.BAD_INPUT
    if Status.IN_DOUBT in statuses or (report.unexamined_changes and not report.allows_undecided):
        return Status.IN_DOUBT
    return Status.FINE

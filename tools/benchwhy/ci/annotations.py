"""GitHub's annotations: a mark at the guilty line of each case that is slower, suspected or failed."""

from collections.abc import Iterator, Sequence
from itertools import chain

from benchwhy.model.errors import Status
from benchwhy.model.report import CaseReport, Report
from benchwhy.report import case_labels, explanations, headline, metrics, tables
from benchwhy.text.document import text_of
from benchwhy.text.messages import Messages

# GitHub keeps this many of each level from one step.
_MOST = 10


class Annotation(str):
    """A workflow command of benchwhy's own, which must reach GitHub's runner as it is."""

    __slots__ = ()


def of_reports(reports: Sequence[Report], messages: Messages, *, only_warns: bool = False) -> Iterator[Annotation]:
    """Yield those of the worst cases, and one that counts the rest. One that fails no run is only a warning."""
    marked = [
        (label, case, "warning" if only_warns or case.status == Status.FINE else "error")
        for report in reports
        for label, case in zip(case_labels.labels(report.cases, messages), report.cases, strict=True)
        if case.verdict in {"slower", "failed"} or case.suspected
    ]
    marked.sort(key=lambda each: tables.rank(each[1]))
    shown = marked if len(marked) <= _MOST else marked[: _MOST - 1]
    for label, case, level in shown:
        yield _command(level, {"title": f"benchwhy: {label}", **_location(case)}, _message(label, case, messages))
    if rest := marked[len(shown) :]:
        yield _command(rest[0][2], {"title": "benchwhy"}, messages.text("comment.more-annotations", count=len(rest)))


def _command(level: str, properties: dict[str, str], message: str) -> Annotation:
    assignments = ",".join(f"{name}={_escaped(value, ':,')}" for name, value in properties.items())
    return Annotation(f"::{level} {assignments}::{_escaped(message)}")


def _location(case: CaseReport) -> dict[str, str]:
    """Return the first suspect's line, or the line at which a thread hung."""
    waiters = [*chain(*case.hang.cycles), *case.hang.stuck] if case.hang else []
    places = [(suspect.file, suspect.line) for suspect in (case.suspects or [])[:1]]
    places += [(waiter.at.file, waiter.at.line) for waiter in waiters if waiter.at and waiter.at.code]
    return next(({"file": file, "line": str(line or 1)} for file, line in places if file), {})


def _message(label: str, case: CaseReport, messages: Messages) -> str:
    if case.explanation_of_verdict and case.suspects:
        return text_of(explanations.sentence(label, case.explanation_of_verdict, messages))
    if case.verdict == "slower":
        return text_of(metrics.headline(label, case, messages))
    if case.verdict != "failed":
        return text_of(headline.suspicion(label, case, messages))
    failure = messages.failure(case.failure or messages.text("lead.case-failed", case=label))
    return f"{messages.text('lead.case-both-failed', case=label)}\n{failure}" if case.fails_in_base else failure


def _escaped(text: str, reserved: str = "") -> str:
    """Escape text for a workflow command, as GitHub's runner reads it."""
    return "".join(f"%{ord(letter):02X}" if letter in f"%\r\n{reserved}" else letter for letter in text)

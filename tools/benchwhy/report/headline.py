"""The first sentences of a comparison: what got worse, or that nothing did and how much of the change that covers."""

from collections import Counter
from collections.abc import Iterator, Sequence

from benchwhy.model.errors import Status
from benchwhy.model.metrics import CLEARED, LARGE_SLOWDOWN, TIME
from benchwhy.model.names import without_package
from benchwhy.model.report import CaseReport, Report
from benchwhy.report import metrics, reach, variants
from benchwhy.report.tables import Labelled
from benchwhy.text.document import Line, Span, code
from benchwhy.text.messages import Messages

_MOST_NAMED = 3


def of(report: Report, cases: Sequence[Labelled], messages: Messages) -> Line:
    """Return the answer, and the number of cases with each verdict. The worst case comes first in `cases`."""
    counts = Counter(case.verdict for _, case in cases if case.verdict)
    parts: list[Line] = [
        [Span(messages.text("lead.count", count=count, verdict=messages.text(f"verdict.{verdict}")), verdict)]
        for verdict, count in counts.items()
    ]
    sentences = list(_answer(report, cases, messages))
    if names := variants.names(report.sides, messages):
        sentences.append(messages.line("lead.variants", base=names[0], head=names[1]))
    if parts:
        sentences.append([*messages.join(parts, "list"), *messages.line("join.stop")])
    # A file cannot tell a removed benchmark from one that crashed.
    if report.kind == "diff" and counts["removed"]:
        sentences.append(messages.line("lead.missing", count=counts["removed"]))
    return messages.join([*sentences, *_changed_settings(report, messages)])


def suspicion(label: str, case: CaseReport, messages: Messages) -> Line:
    """Return the sentence on a case that is suspected."""
    if case.at_least is not None:
        return messages.line("lead.suspect", case=label, change=f"{case.at_least:,.0%}")
    for result in case.comparisons or []:
        if result.gated and result.change and result.change.estimate > (result.threshold or 0):
            key = "lead.suspect" if result.metric == TIME else "lead.suspect-metric"
            return messages.line(key, case=label, metric=result.metric, change=f"{result.change.estimate:,.1%}")
    return messages.line("lead.suspect-unmeasured", case=label)


def unexamined(report: Report, messages: Messages) -> Line:
    """Return the sentence that names the changes which no case has examined."""
    changes = report.unexamined_changes
    names = [code(change if "/" in change else without_package(change)) for change in changes[:_MOST_NAMED]]
    named = reach.abridged(names, len(changes), messages)
    return [*messages.line("lead.unexamined", limit=LARGE_SLOWDOWN), *named, *messages.line("join.stop")]


def reasons_for_status(report: Report, messages: Messages) -> Iterator[Line]:
    """Yield what makes the status other than the verdicts alone suggest, and what can be done about it."""
    if accepted := sum(case.accepted for case in report.cases):
        yield messages.line("lead.accepted", count=accepted)
    is_undecided = report.unexamined_changes or any(case.suspected and not case.accepted for case in report.cases)
    if report.status == Status.IN_DOUBT and is_undecided and not report.allows_undecided:
        yield messages.line("lead.undecided")
    elif report.status == Status.IN_DOUBT:
        yield messages.line("lead.strict", count=sum(case.status == Status.IN_DOUBT for case in report.cases))
    elif report.status == Status.FINE and is_undecided:
        yield messages.line("lead.allowed")


def _answer(report: Report, cases: Sequence[Labelled], messages: Messages) -> Iterator[Line]:
    faults = [line for label, case in cases if (line := _fault(label, case, messages))]
    yield from faults[:1]
    if report.unexamined_changes and not faults:
        yield unexamined(report, messages)
    if faults or report.unexamined_changes:
        return
    if report.kind == "compare" and report.finished:
        yield from _all_clear(report, messages)
    yield next((metrics.headline(label, case, messages) for label, case in cases if case.verdict == "faster"), [])


def _fault(label: str, case: CaseReport, messages: Messages) -> Line:
    if case.verdict == "slower":
        return metrics.headline(label, case, messages)
    if case.suspected:
        return suspicion(label, case, messages)
    return messages.line("lead.fails", case=label) if case.status == Status.FAILED else []


def _all_clear(report: Report, messages: Messages) -> Iterator[Line]:
    """Yield the sentences of a finished comparison that has found no fault, and has examined all that it could."""
    verdicts = {case.verdict for case in report.cases}
    if not report.examined_changes and verdicts.isdisjoint(CLEARED):
        yield messages.line("lead.not-reached" if verdicts <= {"not-reached"} else "lead.not-compared")
        return
    yield messages.line("lead.not-found" if any(case.undecided for case in report.cases) else "lead.cleared")
    if any(case.reach and case.reach.kind == "runs" for case in report.cases):
        yield messages.line("lead.covers", count=report.examined_changes)
    if report.unreached_changes and not report.change_coverage:
        yield messages.line("lead.not-run", count=len(report.unreached_changes))


def _changed_settings(report: Report, messages: Messages) -> Iterator[Line]:
    if report.changed_settings:
        names = messages.join(list(map(code, report.changed_settings)), "list")
        yield [*messages.line("lead.settings"), *names, *messages.line("join.stop")]
    if report.changed_settings and report.settings_from:
        yield messages.line("lead.settings-from", ref=report.settings_from)

"""The parts of a document that tell what a change reaches, and the document of a dry run."""

from collections.abc import Iterator, Sequence

from benchwhy.analysis import summary
from benchwhy.model.names import without_package
from benchwhy.model.reach import Reach
from benchwhy.model.report import Report
from benchwhy.model.run import Run
from benchwhy.report import case_labels
from benchwhy.report.tables import Labelled
from benchwhy.text import number_format
from benchwhy.text.document import Block, Bullets, Heading, Line, Paragraph, code, plain, table
from benchwhy.text.messages import Messages

_MOST_CAUSES = 3
_MOST_CASES_NAMED = 3
_MOST_LINES = 20


def sentence(reach: Reach | None, messages: Messages) -> Line:
    """Return why a case is measured."""
    if reach is None:
        return messages.line("reach.all")
    causes = [code(cause if "/" in cause else without_package(cause)) for cause in reach.by[:_MOST_CAUSES]]
    return [*messages.line(f"reach.{reach.kind}"), *abridged(causes, reach.count, messages)]


def blocks(report: Report, cases: Sequence[Labelled], messages: Messages) -> Iterator[Block]:
    """Yield what reached the cases, with those that it reached in the same way together, and what reached none."""
    by_sentence: dict[tuple[object, ...], tuple[Line, list[Line]]] = {}
    for label, case in cases:
        if case.reach and case.reach.kind != "none":
            why = sentence(case.reach, messages)
            by_sentence.setdefault(tuple(why), (why, []))[1].append(code(label))
    lines = [
        [*abridged(labels[:_MOST_CASES_NAMED], len(labels), messages), *messages.line("join.colon"), *why]
        for why, labels in by_sentence.values()
    ]
    if lines:
        yield Heading(messages.line("reach.title"))
        yield from _first_lines(lines, messages)
    yield from _unreached(report.unreached_changes, messages)


def plan_document(run: Run, budget_seconds: float, messages: Messages) -> Iterator[Block]:
    """Yield the cases that would be measured, why each is in, and the time that they are likely to take."""
    labels = case_labels.labels(summary.summarise(run).cases, messages)
    due = [(label, case) for label, case in zip(labels, run.cases, strict=True) if case.is_due]
    seconds = sum(case.allocation.expected_seconds or 0 for _, case in due)
    times = {"time": number_format.duration(seconds), "budget": number_format.duration(budget_seconds)}
    yield Paragraph(messages.line("plan.lead", count=len(due), total=len(run.cases), **times), "lead")
    if seconds > budget_seconds:
        yield Paragraph(messages.line("plan.over", **times))
    if due:
        rows = [
            [
                code(label),
                sentence(case.impact.reach, messages),
                plain(number_format.duration(case.allocation.expected_seconds or 0)),
            ]
            for label, case in due
        ]
        yield table(messages.columns("benchmark", "why", "expected"), rows)
    yield from _unreached(run.unreached_changes or [], messages)
    yield from (Paragraph(messages.warning(warning)) for warning in run.notices)


def _unreached(methods: Sequence[str], messages: Messages) -> Iterator[Block]:
    if methods:
        yield Heading(messages.line("reach.unreached"))
        yield from _first_lines(list(map(code, methods)), messages)


def _first_lines(lines: Sequence[Line], messages: Messages) -> Iterator[Block]:
    yield Bullets(lines[:_MOST_LINES])
    if len(lines) > _MOST_LINES:
        yield Paragraph(messages.line("reach.more", count=len(lines) - _MOST_LINES), "aside")


def abridged(shown: Sequence[Line], count: int, messages: Messages) -> Line:
    """Return a list of some things, and how many more there are."""
    more = messages.line("join.more", count=count - len(shown)) if count > len(shown) else []
    return messages.join([*shown, more], "list")

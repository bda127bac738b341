"""The parts of a document that show a bisection."""

from collections.abc import Iterator

from benchwhy.model.bisection import Bisection, Step
from benchwhy.model.metrics import TIME
from benchwhy.report import tables
from benchwhy.text import number_format
from benchwhy.text.document import Block, Bullets, Heading, Line, Paragraph, Span, code, joined, plain, table
from benchwhy.text.messages import Messages

_HASH_LENGTH = 12


def answer(label: str, search: Bisection, messages: Messages) -> Line:
    """Return the sentence that names the commit, or the range."""
    facts = {
        "case": label if search.metric == TIME else f"{label}: {search.metric}",
        "after": (search.after or "")[:_HASH_LENGTH],
        "commit": search.suspects[-1][:_HASH_LENGTH],
        "subject": search.subject,
        "count": len(search.suspects),
        "change": number_format.change(search.change.estimate).lstrip("+") if search.change else "",
    }
    return messages.line(f"bisect.{'culprit' if search.culprit else 'skipped' if search.change else 'range'}", **facts)


def blocks(search: Bisection, messages: Messages) -> Iterator[Block]:
    """Yield the steps, and links to the reports of skipped commits and of the confirmation."""
    if search.steps:
        yield Heading(messages.line("bisect.steps"))
        columns = messages.columns("commit", "looks", "change", "interval", "pairs")
        yield table(columns, [_row(step, messages) for step in search.steps])
    if search.change:
        change, limits = number_format.change(search.change.estimate), tables.limits(search.change, messages)
        yield Paragraph(messages.line("bisect.confirmed", change=change, limits=limits), "aside")
    skipped = [step for step in search.steps if step.looks == "skipped" and step.folder]
    links = [(messages.text("bisect.why-skipped", commit=step.commit[:_HASH_LENGTH]), step.folder) for step in skipped]
    links += [(messages.text("bisect.confirmation"), search.folder)] if search.folder else []
    if links:
        yield Bullets([[Span(text, link=f"{folder}/report.html")] for text, folder in links])


def _row(step: Step, messages: Messages) -> list[Line]:
    outcome = messages.text(f"bisect.looks-{step.looks}")
    if step.change and not step.clear:
        outcome += messages.text("bisect.unclear")
    outcome += messages.text("bisect.same-as", commit=step.same_as[:_HASH_LENGTH]) if step.same_as else ""
    return [
        joined([code(step.commit[:_HASH_LENGTH]), plain(step.subject)], " "),
        [Span(outcome, {"good": "unchanged", "bad": "slower", "skipped": "inconclusive"}[step.looks])],
        plain(number_format.change(step.change.estimate) if step.change else ""),
        plain(tables.limits(step.change, messages) if step.change else ""),
        plain(str(step.pairs or "")),
    ]

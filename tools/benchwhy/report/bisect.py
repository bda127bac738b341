"""The parts of a document that show a bisection."""

from collections.abc import Iterator

from benchwhy.model.bisection import Bisection, Step
from benchwhy.model.metrics import TIME
from benchwhy.report import tables
from benchwhy.text import number_format
from benchwhy.text.document import Block, Bullets, Heading, Line, Paragraph, Span, code, joined, plain, table
from benchwhy.text.messages import Messages

_SHORT = 12


def answer(label: str, found: Bisection, messages: Messages) -> Line:
    """Return the sentence that names the commit, or the range."""
    facts = {
        "case": label if found.metric == TIME else f"{label}: {found.metric}",
        "after": (found.after or "")[:_SHORT],
        "commit": found.suspects[-1][:_SHORT],
        "subject": found.subject,
        "count": len(found.suspects),
        "change": number_format.change(found.change.estimate).lstrip("+") if found.change else "",
    }
    return messages.line(f"bisect.{'culprit' if found.culprit else 'skipped' if found.change else 'range'}", **facts)


def blocks(found: Bisection, messages: Messages) -> Iterator[Block]:
    """Yield the steps, and the way to the confirmation's own report."""
    if found.steps:
        yield Heading(messages.line("bisect.steps"))
        keys = ("commit", "looks", "change", "interval", "pairs")
        yield table(
            [messages.column(key, figures=key in keys[2:]) for key in keys],
            [_row(each, messages) for each in found.steps],
        )
    if found.change:
        change = number_format.change(found.change.estimate)
        yield Paragraph(
            messages.line("bisect.confirmed", change=change, limits=tables.limits(found.change, messages)), "aside"
        )
    skipped = [step for step in found.steps if step.looks == "skipped" and step.folder]
    links = [(messages.text("bisect.why-skipped", commit=step.commit[:_SHORT]), step.folder) for step in skipped]
    links += [(messages.text("bisect.confirmation"), found.folder)] if found.folder else []
    if links:
        yield Bullets([[Span(text, link=f"{folder}/report.html")] for text, folder in links])


def _row(step: Step, messages: Messages) -> list[Line]:
    looks = messages.text(f"bisect.looks-{step.looks}") + (
        "" if step.clear or not step.change else messages.text("bisect.unclear")
    )
    return [
        joined([code(step.commit[:_SHORT]), plain(step.subject)], " "),
        [Span(looks, {"good": "unchanged", "bad": "slower", "skipped": "inconclusive"}[step.looks])],
        plain(number_format.change(step.change.estimate) if step.change else ""),
        plain(tables.limits(step.change, messages) if step.change else ""),
        plain(str(step.pairs or "")),
    ]

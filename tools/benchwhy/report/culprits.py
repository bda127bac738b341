"""The parts of a document that show a bisection."""

from collections.abc import Iterator

from benchwhy.bisection import Bisection, Step
from benchwhy.model.metrics import TIME
from benchwhy.report import figures, tables
from benchwhy.report.document import Block, Bullets, Heading, Line, Paragraph, Span, code, joined, plain, table
from benchwhy.report.words import Words

_SHORT = 12


def answer(label: str, found: Bisection, words: Words) -> Line:
    """Return the sentence that names the commit, or the range."""
    facts = {
        "case": label if found.metric == TIME else f"{label}: {found.metric}",
        "after": (found.after or "")[:_SHORT],
        "commit": found.suspects[-1][:_SHORT],
        "subject": found.subject,
        "count": len(found.suspects),
        "change": figures.change(found.change.estimate).lstrip("+") if found.change else "",
    }
    return words.line(f"bisect.{'culprit' if found.culprit else 'skipped' if found.change else 'range'}", **facts)


def blocks(found: Bisection, words: Words) -> Iterator[Block]:
    """Yield the steps, and the way to the confirmation's own report."""
    if found.steps:
        yield Heading(words.line("bisect.steps"))
        keys = ("commit", "looks", "change", "interval", "pairs")
        yield table(
            [words.column(key, figures=key in keys[2:]) for key in keys], [_row(each, words) for each in found.steps]
        )
    if found.change:
        change = figures.change(found.change.estimate)
        yield Paragraph(
            words.line("bisect.confirmed", change=change, limits=tables.limits(found.change, words)), "aside"
        )
    skipped = [step for step in found.steps if step.looks == "skipped" and step.folder]
    links = [(words.text("bisect.why-skipped", commit=step.commit[:_SHORT]), step.folder) for step in skipped]
    links += [(words.text("bisect.confirmation"), found.folder)] if found.folder else []
    if links:
        yield Bullets([[Span(text, link=f"{folder}/report.html")] for text, folder in links])


def _row(step: Step, words: Words) -> list[Line]:
    looks = words.text(f"bisect.looks-{step.looks}") + (
        "" if step.clear or not step.change else words.text("bisect.unclear")
    )
    return [
        joined([code(step.commit[:_SHORT]), plain(step.subject)], " "),
        [Span(looks, {"good": "unchanged", "bad": "slower", "skipped": "inconclusive"}[step.looks])],
        plain(figures.change(step.change.estimate) if step.change else ""),
        plain(tables.limits(step.change, words) if step.change else ""),
        plain(str(step.pairs or "")),
    ]

"""Writing a run's reports."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from benchwhy.analysis import summary
from benchwhy.formats import json_text
from benchwhy.model.report import Report
from benchwhy.model.run import Run
from benchwhy.report import export, junit, layout, markdown, page, terminal
from benchwhy.store import redaction
from benchwhy.system import atomic
from benchwhy.text.document import Block, Line, Paragraph
from benchwhy.text.messages import Messages


def publish(run: Run, folder: Path, *, quiet: bool = False) -> Report:
    """Write report.json, report.md, report.html and the exports, and print the report unless `quiet`."""
    run, messages = redaction.redacted(run), Messages()
    report = summary.summarise(run)
    atomic.write(folder / "report.json", json_text.indented(summary.in_english(report)))
    if not report.diagnostic:
        _export(report, folder, compared=run.has_two_sides)
        atomic.write(folder / "junit.xml", junit.render(report, messages))
    blocks = layout.document(report, run, messages)
    write(blocks, run.kind, folder, messages, layout.sides(report, messages, compared=run.has_two_sides))
    if not quiet:
        show(blocks, folder, messages)
    return report


def write(blocks: Sequence[Block], kind: str, folder: Path, messages: Messages, sides: Line = ()) -> None:
    """Write a document as report.md and report.html. The page names the `sides` at its top."""
    atomic.write(folder / "report.md", markdown.render(blocks, messages).encode())
    html = page.render(blocks, kind, sides, messages)
    atomic.write(folder / "report.html", html.encode())


def show(blocks: Sequence[Block], folder: Path, messages: Messages) -> None:
    """Print a document, and where its page is."""
    footer = Paragraph(messages.line("footer.report", path=folder / "report.html"))
    with suppress(OSError):  # The terminal may have hung up.
        terminal.show([*blocks, footer], folder, messages)


def _export(report: Report, folder: Path, *, compared: bool) -> None:
    atomic.write(folder / "results.csv", export.table(report.cases, compared=compared))
    atomic.write(folder / "results.json", export.jmh_json(report.cases))
    if compared:
        atomic.write(folder / "results-base.json", export.jmh_json(report.cases, base=True))

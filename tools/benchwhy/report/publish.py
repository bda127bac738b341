"""Writing a run's reports."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from benchwhy import redaction, store
from benchwhy.report import export, junit, layout, markdown, page, summary, terminal
from benchwhy.report.document import Block, Paragraph
from benchwhy.report.model import Report
from benchwhy.report.words import Words
from benchwhy.results import Run


def publish(run: Run, folder: Path, words: Words, *, quiet: bool = False) -> Report:
    """Write report.json, report.md, report.html and the exports, and print the report unless `quiet`."""
    run = redaction.redacted(run)
    report = summary.summarise(run)
    store.write(folder / "report.json", export.indented(report))
    if not report.diagnostic:
        _export(report, folder, compared=run.has_two_sides)
        store.write(folder / "junit.xml", junit.render(report, words))
    blocks = layout.document(report, run, words)
    write(blocks, run.kind, folder, words)
    if not quiet:
        show(blocks, folder, words)
    return report


def write(blocks: Sequence[Block], kind: str, folder: Path, words: Words) -> None:
    """Write a document as report.md and report.html."""
    store.write(folder / "report.md", markdown.render(blocks, words).encode())
    store.write(folder / "report.html", page.render(blocks, words.text(f"title.{kind}"), words.language).encode())


def show(blocks: Sequence[Block], folder: Path, words: Words) -> None:
    """Print a document, and where its page is."""
    with suppress(OSError):  # The terminal may have hung up.
        terminal.show([*blocks, Paragraph(words.line("footer.report", path=folder / "report.html"))], folder, words)


def _export(report: Report, folder: Path, *, compared: bool) -> None:
    store.write(folder / "results.csv", export.table(report.cases, compared=compared))
    store.write(folder / "results.json", export.jmh_json(report.cases))
    if compared:
        store.write(folder / "results-base.json", export.jmh_json(report.cases, base=True))

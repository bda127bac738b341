"""A document in the terminal."""

from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from benchwhy.system import secrets
from benchwhy.system.streams import printable
from benchwhy.text.document import Block, Bullets, Heading, Line, Paragraph, Span, Table, Verbatim
from benchwhy.text.messages import Messages

_STYLES = {"slower": "bold red", "failed": "bold magenta", "faster": "green", "inconclusive": "yellow", "code": "cyan"}
_ROLES = {"lead": "bold", "aside": "dim"}
# A log has no width of its own, and a table is easier to search with its rows unbroken.
_LOG_WIDTH = 200
_MOST_ROWS = 100


def show(blocks: Sequence[Block], folder: Path, messages: Messages) -> None:
    """Print a document. Its links lead into `folder`."""
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _LOG_WIDTH
    for block in blocks:
        match block:
            case Heading(line):
                console.print(_text(line, folder, "bold underline"), soft_wrap=True)
            case Paragraph(line, role):
                console.print(_text(line, folder, _ROLES.get(role, "")), soft_wrap=True)
            case Verbatim(text):
                console.print(Text(printable(text)), soft_wrap=True)
            case Bullets(lines):
                shown = (Text("- ") + _text(line, folder) for line in lines[:_MOST_ROWS])
                console.print(Text("\n").join(shown), soft_wrap=True)
                _tell_the_rest(len(lines), console, messages)
            case Table(columns, rows):
                console.print(fitted(Table(columns, rows[:_MOST_ROWS]), console))
                _tell_the_rest(len(rows), console, messages)
            case _:
                continue
        console.print()


def fitted(table: Table, console: Console) -> RichTable:
    """Return a table, with as many of its lesser columns as fit. That of a run in progress has its raw parameters."""
    shown = list(range(len(table.columns)))
    lesser = [at for at in shown if not table.columns[at].essential]
    cells = [[_text(list(map(_without_secrets, cell)), Path()) for cell in row] for row in table.rows]
    widths = [
        max(Text(column.title).cell_len, *(row[at].cell_len for row in cells), 0) + 2
        for at, column in enumerate(table.columns)
    ]
    while lesser and sum(widths[at] for at in shown) > console.width:
        shown.remove(lesser.pop(0))
    made = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for at in shown:
        column = table.columns[at]
        made.add_column(
            Text(column.title), justify="right" if column.figures else "left", no_wrap=column.figures, overflow="fold"
        )
    for row in cells:
        made.add_row(*(row[at] for at in shown))
    return made


def _without_secrets(span: Span) -> Span:
    return Span(secrets.redact_name(span.text), span.style, span.link)


def _tell_the_rest(count: int, console: Console, messages: Messages) -> None:
    if count > _MOST_ROWS:
        console.print(_text(messages.line("lead.rest", count=count - _MOST_ROWS), Path()))


def _text(line: Line, folder: Path, style: str = "") -> Text:
    texts = ((f"{span.text}: {folder / span.link}" if span.link else span.text, span.style) for span in line)
    return Text.assemble(*((printable(text), _STYLES.get(own, "")) for text, own in texts), style=style)

"""A document in the terminal."""

from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table as RichTable
from rich.text import Text

from benchwhy.system import secrets
from benchwhy.system.streams import printable
from benchwhy.text.document import Block, Bullets, Diff, Heading, Line, Paragraph, Span, Table, Verbatim
from benchwhy.text.messages import Messages

_STYLES = {"slower": "bold red", "failed": "bold magenta", "faster": "green", "inconclusive": "yellow", "code": "cyan"}
_MARKS = {"+": "green", "-": "red"}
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
            case Diff():
                marked = (Text(printable(line), _MARKS.get(line[0], "")) for line in block.lines())
                console.print(Text("\n").join(marked), soft_wrap=True)
            case Bullets(lines):
                shown = (Text("- ") + _text(line, folder) for line in lines[:_MOST_ROWS])
                console.print(Text("\n").join(shown), soft_wrap=True)
                _print_omitted_count(len(lines), console, messages)
            case Table(columns, rows):
                console.print(fitted(Table(columns, rows[:_MOST_ROWS]), console))
                _print_omitted_count(len(rows), console, messages)
            case _:
                continue
        console.print()


def fitted(table: Table, console: Console) -> RichTable:
    """Return a table with the optional columns that fit. Cells are redacted, as a live run has raw parameters."""
    shown = list(range(len(table.columns)))
    optional = [index for index in shown if not table.columns[index].essential]
    cells = [[_text(list(map(_redacted, cell)), Path()) for cell in row] for row in table.rows]
    widths = [
        max(Text(column.title).cell_len, *(row[index].cell_len for row in cells), 0) + 2
        for index, column in enumerate(table.columns)
    ]
    while optional and sum(widths[index] for index in shown) > console.width:
        shown.remove(optional.pop(0))
    rendered = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index in shown:
        column = table.columns[index]
        justify: JustifyMethod = "right" if column.numeric else "left"
        rendered.add_column(Text(column.title), justify=justify, no_wrap=column.numeric, overflow="fold")
    for row in cells:
        rendered.add_row(*(row[index] for index in shown))
    return rendered


def _redacted(span: Span) -> Span:
    return Span(secrets.redact_name(span.text), span.style, span.link)


def _print_omitted_count(count: int, console: Console, messages: Messages) -> None:
    if count > _MOST_ROWS:
        console.print(_text(messages.line("lead.rest", count=count - _MOST_ROWS), Path()))


def _text(line: Line, folder: Path, style: str = "") -> Text:
    texts = ((f"{span.text}: {folder / span.link}" if span.link else span.text, span.style) for span in line)
    return Text.assemble(*((printable(text), _STYLES.get(kind, "")) for text, kind in texts), style=style)

"""A report as blocks that every medium can draw. Spans hold plain text, and only a renderer adds markup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    """`style` is "code", a verdict, or empty. `link` is relative to the run's folder."""

    text: str
    style: str = ""
    link: str | None = None


Line = Sequence[Span]


@dataclass(frozen=True)
class Heading:
    """The start of a part."""

    line: Line


@dataclass(frozen=True)
class Paragraph:
    """`role` is "lead" for what the reader came for, or "aside"."""

    line: Line
    role: str = ""


@dataclass(frozen=True)
class Verbatim:
    """Another program's words."""

    text: str


@dataclass(frozen=True)
class Bullets:
    """A list, most important first."""

    lines: Sequence[Line]


@dataclass(frozen=True)
class Column:
    """A column of figures is set to the right. A narrow terminal leaves out those that are not `essential`."""

    title: str
    figures: bool = False
    essential: bool = True


@dataclass(frozen=True)
class Table:
    """Rows, most important first."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[Line]]


@dataclass(frozen=True)
class Chart:
    """Drawn only for the page, as SVG."""

    caption: str
    draw: Callable[[], str]


@dataclass(frozen=True)
class Fold:
    """Details that only the page has room for."""

    title: Line
    blocks: Sequence["Block"]
    opened: bool = False


Block = Heading | Paragraph | Verbatim | Bullets | Table | Chart | Fold


def plain(text: str) -> Line:
    """Return text as a line."""
    return [Span(text)] if text else []


def code(text: str) -> Line:
    """Return a name as a line."""
    return [Span(text, "code")] if text else []


def joined(lines: Sequence[Line], separator: str) -> Line:
    """Join the lines that are not empty."""
    return [span for line in lines if line for span in (Span(separator), *line)][1:]


def table(columns: Sequence[Column], rows: Sequence[Sequence[Line]]) -> Table:
    """Return a table without the columns that are empty."""
    used = [at for at in range(len(columns)) if any(row[at] for row in rows)]
    return Table([columns[at] for at in used], [[row[at] for at in used] for row in rows])


def text_of(line: Line) -> str:
    """Return a line without its styles."""
    return "".join(span.text for span in line)

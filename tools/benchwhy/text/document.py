"""A report as blocks that every medium can draw. Spans hold plain text, and only a renderer adds markup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len


@dataclass(frozen=True)
class Span:
    """A piece of text. `style` is "code", a verdict, or empty. `link` is a URL, or a path in the run's folder."""

    text: str
    style: str = ""
    link: str | None = None


Line = Sequence[Span]


@dataclass(frozen=True)
class Heading:
    """The title of a section."""

    line: Line


@dataclass(frozen=True)
class Paragraph:
    """A paragraph. `role` is "lead" for the main result, "aside" for small print, or empty."""

    line: Line
    role: str = ""


@dataclass(frozen=True)
class Verbatim:
    """Preformatted text, such as another program's output."""

    text: str


@dataclass(frozen=True)
class Bullets:
    """A list, most important first."""

    lines: Sequence[Line]


@dataclass(frozen=True)
class Column:
    """A table's column. A `numeric` one is aligned right. A narrow terminal drops those that are not `essential`."""

    title: str
    numeric: bool = False
    essential: bool = True


@dataclass(frozen=True)
class Table:
    """A table, with its most important rows first."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[Line]]


@dataclass(frozen=True)
class DiffRow:
    """A line of a diff. `mark` is +, - or a space, and a `hot` line accounts for much of the change."""

    mark: str
    number: int
    base: str
    head: str
    text: str
    hot: bool = False


@dataclass(frozen=True)
class Diff:
    """Lines of source with each side's cost. `titles` head the two costs, and None stands for left-out lines."""

    titles: tuple[str, str]
    rows: Sequence[DiffRow | None]

    def lines(self) -> list[str]:
        """Return it as plain text, in which each line begins with its mark."""
        rows = [DiffRow(" ", 0, *self.titles, ""), *self.rows]
        width = max(cell_len(cost) for row in rows if row for cost in (row.base, row.head))

        def padded(cost: str) -> str:
            return " " * (width - cell_len(cost)) + cost

        return [
            f"{row.mark}{row.number or '':>5} {padded(row.base)} {padded(row.head)} | {row.text}".rstrip()
            if row
            else "@@"
            for row in rows
        ]


@dataclass(frozen=True)
class Chart:
    """A chart, which only the HTML page draws, as SVG."""

    caption: str
    draw: Callable[[], str]


@dataclass(frozen=True)
class Fold:
    """A collapsible section, which only the HTML page has room for."""

    title: Line
    blocks: Sequence["Block"]
    opened: bool = False


Block = Heading | Paragraph | Verbatim | Bullets | Table | Diff | Chart | Fold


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
    used = [index for index in range(len(columns)) if any(row[index] for row in rows)]
    return Table([columns[index] for index in used], [[row[index] for index in used] for row in rows])


def text_of(line: Line) -> str:
    """Return a line without its styles."""
    return "".join(span.text for span in line)

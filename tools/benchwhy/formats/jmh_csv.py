"""JMH's table as cells: its CSV in any locale, what a spreadsheet saves of it, or a Markdown table."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from benchwhy.formats import jmh_table, numbers
from benchwhy.formats.jmh_table import Row
from benchwhy.formats.result import LONGEST_LINE, Result, UnreadableError, lines
from benchwhy.model import units
from benchwhy.model.units import MODES

_HEADER = re.compile(r"(?i)(?:^|[,;\t])[ \"]*Mode[ \"]*([,;\t])")
_TEXT_TITLES = re.compile(r"Benchmark +(?:\(\S+\) +)*Mode +[A-Z]")
_NEEDED = {"benchmark", "mode", "score", "unit"}
_BEGUN = re.compile(r'"[\w$]*(\.[\w$.:]*("|$)|$)')
_PARAMETER = re.compile(r"(?i)param:\s*(.+)|\((.+)\)")
_PLUS_MINUS = re.compile(r"\s*(?:\S?±|\+/?-|^[?\ufffd](?= ?\d))\s*")


@dataclass(frozen=True)
class _Header:
    """A table's titles. `columns` has the place of each of JMH's own, and `params` of each parameter.

    One that `is_of_text` has the titles of JMH's text table, and so its three decimals.
    """

    line: int
    titles: list[str]
    delimiter: str
    columns: dict[str, int]
    params: dict[str, int]
    is_of_text: bool


def recognises(text: str) -> bool:
    """Tell whether a line has the titles of JMH's columns.

    The reader of the text table takes one whose spaces became tabs, and a Markdown table that stands beside one.
    """
    filled = (numbered for numbered in lines(f"{text}\n.") if numbered[1].strip())
    headers = ((header, below) for (number, line), (_, below) in pairwise(filled) if (header := _header(number, line)))
    header, below = next(headers, (None, ""))
    if header and header.is_of_text:
        return len(_cells(below, header.delimiter)) == len(header.titles) and not _TEXT_TITLES.search(text)
    return header is not None


def read(text: str) -> list[Result]:
    """Lines that are not rows, such as a title or a log's, are passed over."""
    records = list(_records(text.replace("\N{ARABIC DECIMAL SEPARATOR}", ".")))
    is_of_text = all(header.is_of_text for _, header, _ in records)
    return jmh_table.results([_row(*record) for record in records], has_three_decimals=is_of_text)


def _header(number: int, line: str) -> _Header | None:
    if not (mode := _HEADER.search(line)):
        return None
    titles = _cells(line, mode[1])
    lowered = [title.lower() for title in titles]
    columns = {_column(title): place for place, title in enumerate(lowered)}
    if not columns.keys() >= _NEEDED:
        return None
    matches = enumerate(map(_PARAMETER.fullmatch, titles))
    params = {named[1] or named[2]: place for place, named in matches if named}
    if is_of_text := "units" in lowered:
        between = range(columns["benchmark"] + 1, columns["mode"])
        params |= {titles[place]: place for place in between if titles[place] and place not in params.values()}
    return _Header(number, titles, mode[1], columns, params, is_of_text)


def _column(title: str) -> str:
    """Return the name that a column has in both of JMH's tables."""
    if re.match(r"(?:score )?error\b", title):
        return "error"
    return "score" if re.fullmatch(r"score ?± ?error", title) else title.replace("units", "unit")


def _cells(record: str, delimiter: str) -> list[str]:
    reader = csv.reader(io.StringIO(record[:LONGEST_LINE]), delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(reader, [])]


def _records(text: str) -> Iterator[tuple[int, _Header, list[str]]]:
    header, numbered = None, list(lines(text))
    remaining = iter(enumerate(numbered, 1))
    for position, (number, line) in remaining:
        if titles := _header(number, line):
            header = titles
        elif header:
            cells = _cells(line, header.delimiter)
            needed = {title: "".join(cells[header.columns[title] :][:1]) for title in _NEEDED}
            is_row, record = needed["mode"].lower() in MODES, line
            # A quoted value can hold line breaks.
            while is_row and record.count('"') % 2 and len(record) < LONGEST_LINE and (more := next(remaining, None)):
                record += f"\n{more[1][1]}"
                cells = _cells(record, header.delimiter)
            # JMH ends every row, so one that stops at a delimiter has lost its last cell.
            is_unended = position == len(numbered) and len(cells) == len(header.titles) and line.endswith((",", ";"))
            is_short = record.count('"') % 2 or any(header.titles[len(cells) :])
            if (is_short or (is_unended and header.titles[-1])) and (is_row or _BEGUN.match(line)):
                raise UnreadableError(number, "the row is cut off.")
            if record != line and not any("\n" in cells[place] for place in header.params.values()):
                raise UnreadableError(number, "the row has a quote that it does not close.")
            if is_row:
                yield number, header, cells
            elif all(needed.values()) and units.nanos(needed["unit"]):
                raise UnreadableError(number, f"JMH has no mode '{needed['mode'][:40]}'.")


def _row(line: int, header: _Header, cells: Sequence[str]) -> Row:
    if any(cells[len(header.titles) :]):
        raise UnreadableError(line, "the row has more cells than the table has columns.")
    named = {title: cells[place] for title, place in header.columns.items() if place < len(cells)}
    if not named["benchmark"] or not named["score"]:
        raise UnreadableError(line, "the row has no name or no score.")
    score, error = named["score"], _PLUS_MINUS.sub("", named.get("error", ""))
    if not jmh_table.APPROXIMATE.fullmatch(score):
        score, *beside = _PLUS_MINUS.split(score, maxsplit=1)
        error = "".join(beside) or error
    threads = int(numbers.printed(named["threads"], line)[0]) if named.get("threads", "")[:1].isdigit() else 0
    params = {name: _as_typed(cells[place]) for name, place in header.params.items()}
    name, mode = _as_typed(named["benchmark"]), named["mode"].lower()
    return Row(line, header.line, name, params, mode, threads, score, error, named["unit"])


def _as_typed(cell: str) -> str:
    """Undo what the export adds to keep a cell from being a formula, and a spreadsheet's own spelling of truth."""
    return cell.lower() if cell in {"TRUE", "FALSE"} else re.sub(r"^'(?=[=+\-@])", "", cell)

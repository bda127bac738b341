"""JMH's table as cells: its CSV in any locale, what a spreadsheet saves of it, or a Markdown table."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from benchwhy.formats import jmh_table, numbers
from benchwhy.formats.jmh_table import Row
from benchwhy.formats.parameters import FORMULA_GUARD
from benchwhy.formats.result import LONGEST_LINE, Result, UnreadableError, lines
from benchwhy.model import units
from benchwhy.model.notices import notice
from benchwhy.model.units import MODES

_HEADER = re.compile(r"(?i)(?:^|[,;\t])[ \"]*Mode[ \"]*([,;\t])")
_TEXT_TITLES = re.compile(r"Benchmark +(?:\(\S+\) +)*Mode +[A-Z]")
_NEEDED = {"benchmark", "mode", "score", "unit"}
_ROW_START = re.compile(r'"[\w$]*(\.[\w$.:]*("|$)|$)')
_PARAMETER = re.compile(r"(?i)param:\s*(.+)|\((.+)\)")
_PLUS_MINUS = re.compile(r"\s*(?:\S?±|\+/?-|^[?\ufffd](?= ?\d))\s*")


@dataclass(frozen=True)
class _Header:
    """A table's titles. `columns` has the index of each of JMH's standard columns, and `params` of each parameter.

    `is_text_table` means that the titles are those of JMH's text table, whose numbers have three decimals.
    """

    line: int
    titles: list[str]
    delimiter: str
    columns: dict[str, int]
    params: dict[str, int]
    is_text_table: bool


def recognises(text: str) -> bool:
    """Tell whether a line has the titles of JMH's columns.

    jmh_text is left to read a text table whose spaces became tabs, and one that has a Markdown table beside it.
    """
    filled = (numbered for numbered in lines(f"{text}\n.") if numbered[1].strip())
    headers = ((header, below) for (number, line), (_, below) in pairwise(filled) if (header := _header(number, line)))
    header, below = next(headers, (None, ""))
    if header and header.is_text_table:
        return len(_cells(below, header.delimiter)) == len(header.titles) and not _TEXT_TITLES.search(text)
    return header is not None


def read(text: str) -> list[Result]:
    """Return the results. Lines that are not rows, such as headings or a log's lines, are skipped."""
    records = list(_records(text.replace("\N{ARABIC DECIMAL SEPARATOR}", ".")))
    is_text_table = all(header.is_text_table for _, header, _ in records)
    rows = [_row(*record) for record in records]
    may_be_cut = bool(rows) and _ends_in_open_value(text, *records[-1][:2]) and _check_last_value(rows)
    results = jmh_table.results(rows, has_three_decimals=is_text_table)
    if may_be_cut and results:
        results[-1].notices.append(notice("unended"))
    return results


def _header(number: int, line: str) -> _Header | None:
    if not (mode := _HEADER.search(line)):
        return None
    titles = _cells(line, mode[1])
    lowered = [title.lower() for title in titles]
    columns = {_column(title): index for index, title in enumerate(lowered)}
    if not columns.keys() >= _NEEDED:
        return None
    matches = enumerate(map(_PARAMETER.fullmatch, titles))
    params = {match[1] or match[2]: index for index, match in matches if match}
    if is_text_table := "units" in lowered:
        between = range(columns["benchmark"] + 1, columns["mode"])
        params |= {titles[index]: index for index in between if titles[index] and index not in params.values()}
    return _Header(number, titles, mode[1], columns, params, is_text_table)


def _column(title: str) -> str:
    """Return the name that a column has in both of JMH's tables."""
    if re.match(r"(?:score )?error\b", title):
        return "error"
    return "score" if re.fullmatch(r"score ?± ?error", title) else title.replace("units", "unit")


def _cells(record: str, delimiter: str) -> list[str]:
    reader = csv.reader(io.StringIO(record[:LONGEST_LINE]), delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(reader, [])]


def _records(text: str) -> Iterator[tuple[int, _Header, list[str]]]:
    header, remaining = None, lines(text)
    for number, line in remaining:
        if titles := _header(number, line):
            header = titles
        elif header:
            cells = _cells(line, header.delimiter)
            needed = {title: "".join(cells[header.columns[title] :][:1]) for title in _NEEDED}
            is_row, record = needed["mode"].lower() in MODES, line
            # A quoted value can hold line breaks.
            while is_row and record.count('"') % 2 and len(record) < LONGEST_LINE and (more := next(remaining, None)):
                record += f"\n{more[1]}"
                cells = _cells(record, header.delimiter)
            is_short = record.count('"') % 2 or any(header.titles[len(cells) :])
            if is_short and (is_row or _ROW_START.match(line)):
                raise UnreadableError(number, "the row is cut off.")
            if record != line and not any("\n" in cells[index] for index in header.params.values()):
                raise UnreadableError(number, "the row has a quote that it does not close.")
            if is_row:
                yield number, header, cells
            elif all(needed.values()) and units.nanos(needed["unit"]):
                raise UnreadableError(number, "JMH has no mode '{mode:.40}'.", mode=needed["mode"])


def _ends_in_open_value(text: str, line: int, header: _Header) -> bool:
    """Tell whether the text ends with the row on that line, in a parameter that no quote or line break closes."""
    is_last_line = line == text.count("\n") + 1
    has_parameter_last = len(header.titles) - 1 in header.params.values()
    return is_last_line and has_parameter_last and not text.endswith(('"', "\r"))


def _check_last_value(rows: Sequence[Row]) -> bool:
    """Refuse a last value that the other rows show to be cut off, and tell whether they leave a doubt.

    JMH leaves the cell blank for a benchmark that lacks the parameter, so a whole row can end at a delimiter.
    """
    *earlier, last = rows
    name, value = list(last.params.items())[-1]
    benchmark, is_secondary, _ = last.name.partition(":")
    own = {row.params.get(name, "") for row in earlier if row.name == benchmark}
    every = {row.params.get(name, "") for row in earlier}
    if value in own:
        return False
    if (is_secondary and own) or (not value and (own or not any(every))):
        raise UnreadableError(last.line, "the row is cut off. If it is whole, end it with a line break.")
    return (not value or value not in every) and any(other.startswith(value) for other in every)


def _row(line: int, header: _Header, cells: Sequence[str]) -> Row:
    if any(cells[len(header.titles) :]):
        raise UnreadableError(line, "the row has more cells than the table has columns.")
    by_column = {title: cells[index] for title, index in header.columns.items() if index < len(cells)}
    if not by_column["benchmark"] or not by_column["score"]:
        raise UnreadableError(line, "the row has no name or no score.")
    score, error = by_column["score"], _PLUS_MINUS.sub("", by_column.get("error", ""))
    if not jmh_table.APPROXIMATE.fullmatch(score):
        score, *beside = _PLUS_MINUS.split(score, maxsplit=1)
        error = "".join(beside) or error
    threads = int(numbers.printed(by_column["threads"], line)[0]) if by_column.get("threads", "")[:1].isdigit() else 0
    params = {name: _as_typed(cells[index]) for name, index in header.params.items()}
    name, mode = _as_typed(by_column["benchmark"]), by_column["mode"].lower()
    return Row(line, header.line, name, params, mode, threads, score, error, by_column["unit"])


def _as_typed(cell: str) -> str:
    """Return a cell without its formula guard, and with a spreadsheet's TRUE or FALSE in lower case."""
    return cell.lower() if cell in {"TRUE", "FALSE"} else FORMULA_GUARD.sub("", cell)

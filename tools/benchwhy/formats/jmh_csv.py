"""JMH's CSV, as JMH writes it in any locale or as a spreadsheet saves it again."""

import csv
import re
from collections.abc import Iterator, Sequence

from benchwhy.formats import jmh_table
from benchwhy.formats.jmh_table import Row
from benchwhy.formats.result import Result, UnreadableError, lines, printed
from benchwhy.harnesses.jmh.catalog import MODES

_HEADER = re.compile(r"(?i)(?:^|[,;\t])[ \"]*Mode[ \"]*([,;\t])")
_NEEDED = {"benchmark", "mode", "score", "unit"}
_BEGUN = re.compile(r'"[\w$]*(\.[\w$.:]*("|$)|$)')
_NO_NUMBER = {"", "nan", "n/a", "-", "#n/a", "#num!"}
# 1,234 and 1.234 are a thousand and more in one locale, and one and a bit in another.
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPING = re.compile(r"[ '\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}]")

_Record = tuple[int, dict[str, str], dict[str, str]]


def recognises(text: str) -> bool:
    """Tell whether a line has the titles of JMH's columns."""
    return any(_titles(line) for _, line in lines(text))


def read(text: str) -> list[Result]:
    """Lines that are not rows, such as a title or a log's, are passed over."""
    records = list(_records(text))
    mark = _decimal_mark([(line, cells[name]) for line, cells, _ in records for name in ("score", "error")])
    return jmh_table.results(_row(*record, mark) for record in records)


def _titles(line: str) -> tuple[list[str], str] | None:
    if found := _HEADER.search(line):
        titles = _cells(line, found[1])
        if {title.lower() for title in titles} >= _NEEDED:
            return titles, found[1]
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _records(text: str) -> Iterator[_Record]:
    titles: list[str] = []
    delimiter, numbered = ",", list(lines(text))
    for number, line in numbered:
        if header := _titles(line):
            titles, delimiter = header
        elif titles:
            cells = _cells(line, delimiter)
            named = {title.lower(): cell for title, cell in zip(titles, cells, strict=False)}
            is_row = named.get("mode", "").lower() in MODES
            # JMH ends every row, so one that stops at a delimiter has lost its last cell.
            unended = number == len(numbered) and len(cells) == len(titles) and titles[-1] and not cells[-1]
            short = line.count('"') % 2 or any(titles[len(cells) :]) or unended
            if short and (is_row or _BEGUN.match(line)):
                raise UnreadableError(number, "the row is cut off.")
            if is_row:
                yield _record(number, titles, cells)
            elif all(named.get(title) for title in _NEEDED):
                raise UnreadableError(number, f"JMH has no mode '{named['mode'][:40]}'.")


def _record(line: int, titles: Sequence[str], cells: Sequence[str]) -> _Record:
    if any(cells[len(titles) :]):
        raise UnreadableError(line, "the row has more cells than the table has columns.")
    named, params = {"error": ""}, {}
    for title, cell in zip(titles, cells, strict=False):
        if title.lower().startswith("param:") and cell:
            params[title.partition(":")[2].strip()] = _as_typed(cell)
        named["error" if title.lower().startswith("score error") else title.lower()] = cell
    return line, named, params


def _as_typed(cell: str) -> str:
    """Undo what the export adds to keep a cell from being a formula, and a spreadsheet's own spelling of truth."""
    return cell.lower() if cell in {"TRUE", "FALSE"} else re.sub(r"^'(?=[=+\-@])", "", cell)


def _decimal_mark(numbers: Sequence[tuple[int, str]]) -> str:
    marks: dict[str, int] = {}
    for line, text in numbers:
        last = re.search(r"([.,])\d*(?:[eE].*)?$", text)
        if last and text.count(last[1]) == 1 and not _AMBIGUOUS.fullmatch(text):
            marks.setdefault(last[1], line)
    if len(marks) > 1:
        raise UnreadableError(max(marks.values()), "the table has both decimal points and decimal commas.")
    if not marks and (doubtful := [(line, text) for line, text in numbers if "," in text]):
        line, text = doubtful[0]
        raise UnreadableError(line, f"the comma in {text} may mark decimals or thousands. Save it without grouping.")
    return next(iter(marks), ".")


def _row(line: int, cells: dict[str, str], params: dict[str, str], mark: str) -> Row:
    def number(text: str) -> tuple[float | None, float]:
        plain = _GROUPING.sub("", text).replace("," if mark == "." else ".", "")
        return (None, 0) if text.lower() in _NO_NUMBER else printed(plain, line)

    if not cells["benchmark"] or not cells["score"]:
        raise UnreadableError(line, "the row has no name or no score.")
    score, step = number(cells["score"])
    threads = int(number(cells.get("threads", ""))[0] or 0)
    name, mode = _as_typed(cells["benchmark"]), cells["mode"].lower()
    return Row(line, name, params, mode, threads, score, step, number(cells["error"])[0], cells["unit"])

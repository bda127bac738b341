"""The table that JMH prints last: alone, trimmed, or with the log before it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from benchwhy.formats import jmh_log, jmh_table, parameters, progress
from benchwhy.formats.jmh_table import Row
from benchwhy.formats.numbers import GROUPING
from benchwhy.formats.result import Result, UnreadableError, lines
from benchwhy.model.units import MODES

_HEADER = re.compile(r"Benchmark\s+((?:\S+\s+)*?)(Mode)\s+((?:\w+\s+)*?)(?:Score|Mean)\b")
_HEADER_WITHOUT_MODE = re.compile(r"Benchmark\s.*\bScore\s.*\bUnits?$")
_MODE = rf"(?<=\s)(?P<mode>{'|'.join(MODES)})(?=\s|$)"
# The figures have no letters but these. What follows the unit is someone's remark.
_CELLS = re.compile(
    rf"(?s:.*){_MODE}(?P<figures>(?:\s+(?:[^\sA-Za-z#%]|NaN|Infinity|(?<=\d)[eE](?=[-+]?\d))+)+)\s+(?P<unit>\S+)(?:\s|$)"
)
_CUT_ROW = re.compile(rf"[\w$.]+\.[\w$]+[:\s].*{_MODE}(?![^\d]*[A-Za-z])")
_SCORE_UNIT = re.compile(r"ops/\w+|\w+/op")
_NUMBER = re.compile(
    rf"NaN|-?Infinity|\d{{1,3}}(?: \d{{3}})+(?:[.,]\d+)?(?![\d.,])|-?\d[\d.,{GROUPING}]*(?:[eE][-+]?\d+)?"
)
_SPACED_SCORE = re.compile(r"\s*\d{1,3}(?: \d{3})+(?:[.,]\d+)?")
_COUNT = re.compile(r"\s*\d+\s+(?![\s±])")
_SPACED_NAME = r"\S+(?: \S+)*"
_MOST_LINES_OF_A_ROW = 10


@dataclass(frozen=True)
class _Header:
    """The titles of a table. `line` is 0 if the table has none.

    `ends` are where the parameters' columns end. `counts` is the number of columns between the mode and the score.
    """

    line: int = 0
    names: list[str] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    mode_end: int = 0
    counts: int = 1
    counts_end: int = 0


def recognises(text: str) -> bool:
    """Tell whether the text has JMH's table, a row of it, or the log that leads to one."""
    if "# Benchmark mode: " in text:
        return True
    stripped = (line.strip() for _, line in lines(text))
    return any(_HEADER.match(line) or _HEADER_WITHOUT_MODE.match(line) or _cells(line, _Header()) for line in stripped)


def read(text: str) -> list[Result]:
    """Return the table's results. A log adds full names, each fork's score, and the benchmarks that failed."""
    numbered = list(lines(text.replace("\N{ARABIC DECIMAL SEPARATOR}", ".")))
    logged, rows = jmh_log.read(numbered), list(_rows(numbered))
    last_table = max((row.line for row in rows), default=0)
    if not (rows or logged or "# Run complete" in text):
        for number, line in numbered:
            if _HEADER.match(line.strip()):
                raise UnreadableError(number, "no row with a mode, a score and a unit follows these titles.")
            if _HEADER_WITHOUT_MODE.match(line.strip()):
                raise UnreadableError(number, "the table has no Mode column. Paste it with all of JMH's columns.")
    if not (last_table or "# Run complete" in text) or (last_table and logged and logged[-1].line > last_table):
        raise UnreadableError(numbered[-1][0], "it ends before JMH's table of results.")
    return jmh_log.merge(jmh_table.results(rows, has_three_decimals=True), logged)


def _rows(numbered: Sequence[tuple[int, str]]) -> Iterator[Row]:
    header, last_name, after_last_row = _Header(), "", 0
    primary: Row | None = None
    for index, (number, line) in enumerate(numbered):
        text = line.strip()
        if titles := _HEADER.match(text):
            header, after_last_row = _header(number, titles), index + 1
        elif cells := _cells(text, header):
            if header.names and 0 < index - after_last_row < _MOST_LINES_OF_A_ROW:
                cells = _joined([line for _, line in numbered[after_last_row : index + 1]], header) or cells
            row = _row(number, cells, header, _name(cells, primary))
            primary = primary if ":" in row.name else row
            last_name, after_last_row = row.name, index + 1
            yield row
        elif (header.line or last_name) and _CUT_ROW.match(text):
            raise UnreadableError(number, "the row has no score or no unit. Is it cut off?")
        elif index == len(numbered) - 1 and text and last_name and text[:4] == last_name[: min(4, len(text))]:
            raise UnreadableError(number, "the row is cut off.")


def _header(line: int, titles: re.Match[str]) -> _Header:
    columns = list(re.finditer(r"\S+", titles[1]))
    names = [column[0].removeprefix("(").removesuffix(")") for column in columns]
    ends = [titles.start(1) + column.end() for column in columns]
    return _Header(line, names, ends, titles.end(2), len(titles[3].split()), titles.start(3) + len(titles[3].rstrip()))


def _cells(text: str, header: _Header) -> re.Match[str] | None:
    """Return the cells of a line that is a row. The test is stricter where there are no titles."""
    if not any(mode in text for mode in MODES) or not (cells := _CELLS.match(text)):
        return None
    name, is_score = text.split(None, 1)[0], _SCORE_UNIT.match(cells["unit"])
    if header.line:
        return cells if is_score or re.match(r"[\w$.]*\.[\w$]+$|[\w$.]+:\S", name) else None
    has_decimals = re.search(r"\d[.,]\d|[^\d\s.,] ?\d|NaN|Infinity", cells["figures"])
    return cells if has_decimals and re.fullmatch(r"[\w$.]+(:\S+)?", name) and (is_score or ":" in name) else None


def _joined(parts: Sequence[str], header: _Header) -> re.Match[str] | None:
    """Return the cells of these lines, if they are one row whose parameter values have line breaks."""
    cells = _cells("\n".join(parts).strip(), header) if parts[0].strip() else None
    return cells if cells and _aligned_values(cells, header, _name(cells, None)) is not None else None


def _name(cells: re.Match[str], primary: Row | None) -> str:
    """Return a row's name. A profiler's can have spaces, and ends where the values of its `primary` row begin."""
    text = cells.string[: cells.start("mode")]
    first_word = cells.string.split(None, 1)[0]
    if ":" not in first_word:
        return first_word
    if primary and first_word.startswith(f"{primary.name}:"):
        values = "".join(rf"\s+{re.escape(word)}" for value in primary.params.values() for word in value.split())
        if name := re.fullmatch(rf"({_SPACED_NAME}?){values}\s+", text):
            return name[1]
    padded = re.match(rf"({_SPACED_NAME})(?:  |\t)", text)
    return padded[1] if padded else first_word


def _row(line: int, cells: re.Match[str], header: _Header, name: str) -> Row:
    values = _aligned_values(cells, header, name)
    if values is None:
        between = cells.string[len(name) : cells.start("mode")].strip()
        splits = [re.split(r"\s{2,}|\t", between) if between else [], between.split()]
        if not header.line:
            values = splits["  " not in cells.string and "\t" not in cells.string]
        elif (values := next((split for split in splits if len(split) == len(header.names)), None)) is None:
            if not header.names:
                raise UnreadableError(line, "its values do not fit the columns above.")
            raise UnreadableError(line, "its values do not fit the columns {names}.", names=", ".join(header.names))
    params = dict(zip(header.names or map(parameters.unnamed, range(len(values))), values, strict=True))
    score, error = _figures(line, cells, header)
    return Row(line, header.line, name, params, cells["mode"], 0, score, error, progress.unit_alone(cells["unit"]))


def _aligned_values(cells: re.Match[str], header: _Header, name: str) -> list[str] | None:
    """Return the parameters' values if each ends where its title does, as JMH pads them, in Java's UTF-16 units."""
    text = cells.string[: cells.end("mode")]
    if not text.isascii():
        text = re.sub(r"[\U00010000-\U0010ffff]", lambda wide: f"{wide[0]}\0", text)
    starts = [len(name), *header.ends]
    if len(text) != header.mode_end or text[starts[-1] :].strip() != cells["mode"]:
        return None
    if not all(text[start : start + 1].isspace() for start in starts):
        return None
    return [text[start:end].replace("\0", "").strip() for start, end in zip(starts, header.ends, strict=False)]


def _figures(line: int, cells: re.Match[str], header: _Header) -> tuple[str, str]:
    """Return the score and the error. The count may be blank, and the sign before the error garbled or lost."""
    text = cells["figures"]
    start = cells.end("figures") - len(text.lstrip())
    is_past_counts = cells.end("mode") == header.mode_end and start > header.counts_end
    if not (is_past_counts and _SPACED_SCORE.fullmatch(text)):
        for _ in range(header.counts):
            text = text[count.end() :] if (count := _COUNT.match(text)) else text
    text = text.strip()
    if (approximate := jmh_table.APPROXIMATE.match(text)) and not re.match(r"[\d.,]", text[approximate.end() :]):
        return approximate[0], ""
    figures = _NUMBER.findall(re.sub(r"\+/?-", "±", text))
    if header.counts and len(figures) == 3 and re.fullmatch(rf"\d{{1,3}}([.,{GROUPING}]\d{{3}})+", figures[0]):
        del figures[0]
    if not (1 <= len(figures) <= 2 and _NUMBER.match(text)):
        raise UnreadableError(line, "'{text:.40}' is not a score with its error.", text=" ".join(text.split()))
    return figures[0], "".join(figures[1:])

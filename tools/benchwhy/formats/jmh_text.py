"""The table that JMH prints last, alone or with the log before it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchwhy.formats import jmh_log, jmh_table
from benchwhy.formats.jmh_table import Row
from benchwhy.formats.result import Result, UnreadableError, lines, printed
from benchwhy.harnesses.jmh.catalog import MODES

_HEADER = re.compile(r"\bBenchmark\s+((?:\(\S+\)\s+)*)Mode\s.*\bUnits\b")
_MODE = re.compile(rf"(?<=\s)({'|'.join(MODES)})(?=\s|$)")
_DECIMAL = re.compile(r"-?\d+[.,]\d+|NaN")
_TINY = re.compile(r"\S{1,3} (?:0|10(\S*))(?: |$)")
# JMH prints three decimals, and a smaller score as the nearest power of ten.
_STEP = 0.001
_POWER_ERROR = 10**0.5 - 1


@dataclass(frozen=True)
class _Header:
    """`prefix` counts the words that a build tool put before it. `ends` are where its parameters' columns end."""

    prefix: int
    names: list[str]
    ends: list[int]


def recognises(text: str) -> bool:
    """Tell whether the text has JMH's table, or the log that leads to one."""
    return any(_HEADER.search(line) or "# Benchmark mode: " in line for _, line in lines(text))


def read(text: str) -> list[Result]:
    """A log adds full names, each fork's score, and the benchmarks that failed."""
    numbered = list(lines(text))
    logged, rows = jmh_log.read(numbered), list(_rows(numbered))
    last_table = max((row.line for row in rows), default=0)
    if not (last_table or "# Run complete" in text) or (last_table and logged and logged[-1].line > last_table):
        raise UnreadableError(len(numbered), "it ends before JMH's table of results.")
    return jmh_log.completed(jmh_table.results(rows), logged)


def _rows(numbered: Sequence[tuple[int, str]]) -> Iterator[Row]:
    header, last_name = None, ""
    for number, line in numbered:
        if found := _HEADER.search(line):
            columns = list(re.finditer(r"\((\S+)\)", line[found.start(1) : found.end(1)]))
            ends = [found.start(1) - found.start() + column.end() for column in columns]
            header = _Header(len(line[: found.start()].split()), [column[1] for column in columns], ends)
        elif header and (words := line.split(None, header.prefix))[header.prefix :]:
            rest = words[-1].strip()
            modes = list(_MODE.finditer(rest))
            if modes and re.match(r"[\w$.]+\.[\w$]+[:\s]", rest):
                last_name = rest.split()[0]
                yield _row(number, rest, modes[-1], header)
            elif number == len(numbered) and last_name and rest[:4] == last_name[: min(4, len(rest))]:
                raise UnreadableError(number, "the row is cut off.")


def _row(line: int, text: str, mode: re.Match[str], header: _Header) -> Row:
    name, *values = text[: mode.start()].split()
    if len(values) != len(header.names):
        # Some value has a space, or is empty. Each ends where its column's title does.
        starts = [len(name), *header.ends]
        values = [text[start:end].strip() for start, end in zip(starts, header.ends, strict=False)]
        if text[starts[-1] : mode.start()].strip() or any(text[end : end + 1].strip() for end in header.ends):
            raise UnreadableError(line, f"its values do not fit the columns {', '.join(header.names) or 'above'}.")
    params = {key: value for key, value in zip(header.names, values, strict=True) if value != "N/A"}
    *figures, unit = text[mode.end() :].split() or [""]
    score, step, error = _figures(line, " ".join(figures))
    return Row(line, name, params, mode[1], 0, score, step, error, unit)


def _figures(line: int, text: str) -> tuple[float | None, float, float | None]:
    """The count has no decimals and may be blank. Whatever became of the sign before the error is passed over."""
    text = re.sub(r"^\d+( |$)", "", text)
    if tiny := _TINY.match(text):
        power = unicodedata.normalize("NFKC", tiny[1] or "").replace("\N{MINUS SIGN}", "-")
        if not re.fullmatch(r"-\d\d?", power):
            return 0, _STEP, None
        return 10.0 ** int(power), 0, _POWER_ERROR * 10.0 ** int(power)
    numbers = [None if each == "NaN" else printed(each.lstrip("-"), line) for each in _DECIMAL.findall(text)]
    if not numbers:
        raise UnreadableError(line, "the row has no score. Is it cut off?")
    score, error = [*numbers, None][:2]
    return score[0] if score else None, score[1] if score else 0, error[0] if error else None

"""The rows of JMH's tables, which are the same as CSV and as text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchwhy.formats import jmh_secondary, numbers, parameters
from benchwhy.formats.jmh_json import PROFILER_MARK, metric_name
from benchwhy.formats.result import Key, Result, UnreadableError, check_direction
from benchwhy.model import units
from benchwhy.model.findings import Metric
from benchwhy.model.measurements import Reading
from benchwhy.model.notices import Failure, notice

# JMH prints a score below half of its last decimal as the nearest power of ten. Many consoles garble that.
APPROXIMATE = re.compile(r"(?:[^\w\s.,+-]|[^\x00-\x7f])+ ?(?:0|10\S*)|10[?^⁻\ufffd]\S+")
_EXPONENT = re.compile(r"10\^?[^\w\s](\d\d?)$")
_NO_NUMBER = {"", "nan", "infinity", "-infinity", "n/a", "-", "#n/a", "#num!"}
# It would pass for a minute, which JMH writes as min, and is as likely the start of ms.
_CUT_UNIT = "ops/m"
_DEFAULT_STEP = 0.001
# The true score is within this factor of its power of ten.
_POWER_FACTOR = 10**0.5


@dataclass(frozen=True)
class Row:
    """A line of a table, with its cells as text. A name with a colon is a secondary metric's.

    `table` is the line of its titles. The rows of one table have one decimal mark.
    """

    line: int
    table: int
    name: str
    params: dict[str, str]
    mode: str
    threads: int
    score: str
    error: str
    unit: str


def results(rows: Sequence[Row], *, has_three_decimals: bool) -> list[Result]:
    """Return the primary rows, each with its secondary metrics."""
    by_key: dict[Key, Result] = {}
    absent = _absent_parameters(rows)
    for row, reading in _readings(rows, has_three_decimals=has_three_decimals):
        name, secondary, metric = row.name.partition(":")
        params = {key: value for key, value in row.params.items() if (name, key) not in absent}
        result = Result(name, params, row.mode, row.threads, reading, None if reading else Failure("no-score"))
        earlier = by_key.get(result.key)
        if secondary:
            if earlier:
                _add_secondary(earlier, metric_name(metric), reading, row.unit)
            continue
        check_direction(row.mode, row.unit, row.line)
        if units.nanos(row.unit) is None or "/" not in row.unit or row.unit == _CUT_UNIT:
            raise UnreadableError(
                row.line, "'{unit:.40}' is not a unit of {mode}. Is the line cut off?", unit=row.unit, mode=row.mode
            )
        if earlier and (earlier.reading and earlier.reading.score) != (reading and reading.score):
            raise UnreadableError(row.line, "{name} has a second score. Keep one run's table in each file.", name=name)
        by_key[result.key] = result
    for result in by_key.values():
        if result.reading and result.reading.metrics:
            result.reading.metrics = jmh_secondary.classified(result.reading, result.mode, result.threads)
    return list(by_key.values())


def _add_secondary(result: Result, name: str, reading: Reading | None, unit: str) -> None:
    if unit == PROFILER_MARK:
        result.notices = [notice("profiled")]
    elif result.reading and reading and reading.score is not None:
        result.reading.metrics.append(Metric(name, reading.score, unit, step=reading.step))


def _absent_parameters(rows: Sequence[Row]) -> set[tuple[str, str]]:
    """Return each benchmark with the columns that are not its parameters. Beside other values, a blank is a value."""
    values: dict[tuple[str, str], set[str]] = defaultdict(set)
    for row in rows:
        for key, value in row.params.items():
            values[row.name.partition(":")[0], key].add(value)
    return {column for column, cells in values.items() if len(cells) == 1 and cells.issubset(parameters.ABSENT)}


def _readings(rows: Sequence[Row], *, has_three_decimals: bool) -> Iterator[tuple[Row, Reading | None]]:
    tables: dict[int, list[Row]] = defaultdict(list)
    for row in rows:
        tables[row.table].append(row)
    for table in tables.values():
        cells = [(row.line, cell) for row in table for cell in (row.score, row.error) if _is_number(cell)]
        mark = numbers.decimal_mark(cells, has_three_decimals=has_three_decimals)
        # jmh.scorePrecision sets the decimals of the whole table.
        step = numbers.printed(cells[0][1].lstrip("-"), cells[0][0], mark)[1] if cells else None
        for row in table:
            yield row, _approximate(row, step) if APPROXIMATE.fullmatch(row.score) else _exact(row, mark)


def _is_number(cell: str) -> bool:
    return cell.lower() not in _NO_NUMBER and not APPROXIMATE.fullmatch(cell)


def _exact(row: Row, mark: str) -> Reading | None:
    if not _is_number(row.score):
        return None
    is_negative = ":" in row.name and row.score.startswith("-")
    score, step = numbers.printed(row.score[is_negative:], row.line, mark)
    error = numbers.printed(row.error, row.line, mark)[0] if _is_number(row.error) else None
    return Reading(row.unit, score=-score if is_negative else score, error=error, step=step)


def _approximate(row: Row, table_step: float | None) -> Reading:
    """Return a reading whose step and error cover every score that JMH prints in this way."""
    if "10" not in row.score:
        return Reading(row.unit, score=0, step=table_step or 1)
    exponent = _EXPONENT.search(unicodedata.normalize("NFKC", row.score))
    if exponent is None:
        # All that is known is that it lies between 0 and half of the last decimal.
        limit = (table_step or _DEFAULT_STEP) / 2
        return Reading(row.unit, score=limit / 2, error=limit / 2, step=limit)
    score = 10.0 ** -int(exponent[1])
    above, below = score * _POWER_FACTOR - score, score - score / _POWER_FACTOR
    # A step reaches equally far both ways, so the error covers the rest above. A secondary metric has no error.
    return Reading(row.unit, score=score, error=above, step=2 * (above if ":" in row.name else below))

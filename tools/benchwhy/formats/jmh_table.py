"""The rows of JMH's tables, which are the same as CSV and as text."""

from collections.abc import Iterable
from dataclasses import dataclass

from benchwhy.analysis import units
from benchwhy.findings import Metric
from benchwhy.formats import jmh_secondary
from benchwhy.formats.jmh_json import metric_name
from benchwhy.formats.result import Key, Result, UnreadableError
from benchwhy.results import Reading


@dataclass(frozen=True)
class Row:
    """A line of a table. A name with a colon is a secondary metric's. A score of None was NaN."""

    line: int
    name: str
    params: dict[str, str]
    mode: str
    threads: int
    score: float | None
    step: float
    error: float | None
    unit: str


def results(rows: Iterable[Row]) -> list[Result]:
    """Return the primary rows, each with its secondary metrics."""
    found: dict[Key, Result] = {}
    for row in rows:
        name, secondary, metric = row.name.partition(":")
        result = Result(name, row.params, row.mode, row.threads, None)
        known = found.get(result.key)
        if secondary:
            if known and known.reading and row.score is not None:
                known.reading.metrics.append(Metric(metric_name(metric), row.score, row.unit, step=row.step))
            continue
        if units.nanos(row.unit) is None or "/" not in row.unit or row.unit.startswith("ops/") != (row.mode == "thrpt"):
            raise UnreadableError(row.line, f"'{row.unit[:40]}' is not a unit of {row.mode}. Is the line cut off?")
        if row.score is None:
            result.failure = "JMH gave it no score."
        else:
            result.reading = Reading(row.unit, score=row.score, error=row.error, step=row.step)
        if known and (known.reading and known.reading.score) != row.score:
            raise UnreadableError(row.line, f"{name} has a second score. Keep one run's table in each file.")
        found[result.key] = result
    for result in found.values():
        if result.reading and result.reading.metrics:
            result.reading.metrics = jmh_secondary.classified(result.reading, result.mode, result.threads)
    return list(found.values())

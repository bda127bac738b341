"""A report's scores for other programs: JMH's own JSON, and CSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

import msgspec

from benchwhy.formats.json_text import indented
from benchwhy.model import units
from benchwhy.model.findings import Interval, Metric
from benchwhy.model.metrics import ALLOCATION, CV, MEDIAN, TIME
from benchwhy.model.report import CaseReport
from benchwhy.report import metrics

_COLUMNS = ("Benchmark", "Mode", "Threads", "Samples", "Score", "Score Error (99.9%)", "Unit")
_COMPARED = ("Base Score", "Verdict", "Change", "Change Low", "Change High")
_JMH_NAMES = {ALLOCATION: "gc.alloc.rate.norm", MEDIAN: "p0.50"}
_FORMULA = re.compile(r"\s*[=+\-@\t\r]")


def jmh_json(cases: Sequence[CaseReport], *, base: bool = False) -> bytes:
    """Return one side's scores as JMH would write them, with one iteration for each fork."""
    entries = []
    for case in cases:
        score, forks = (case.base_score, case.base_forks) if base else (case.score, case.forks)
        if score is not None:
            error = None if base else case.error
            limits = ["NaN", "NaN"] if error is None else [score - error, score + error]
            entry = {
                "benchmark": case.benchmark,
                "mode": case.mode,
                "threads": case.threads or 1,
                "forks": len(forks or [score]),
                **({"jdkVersion": case.java} if case.java and not base else {}),
                **({"params": case.params} if case.params else {}),
                "primaryMetric": {
                    "score": score,
                    "scoreError": "NaN" if error is None else error,
                    "scoreConfidence": limits,
                    "scoreUnit": _unit(case),
                    "rawData": [[fork] for fork in forks or []],
                },
                "secondaryMetrics": dict(_secondary(case, base=base)),
            }
            entries.append(entry)
    return indented(entries)


def _secondary(case: CaseReport, *, base: bool) -> Iterator[tuple[str, dict[str, object]]]:
    """Yield what a harness printed, or else the metrics that benchwhy measured, by JMH's names where it has them."""
    secondary = list((case.base_metrics if base else case.metrics) or [])
    for comparison in (case.comparisons or []) if case.plan else []:
        score, forks = (comparison.base, comparison.base_forks) if base else (comparison.head, comparison.forks)
        if score is not None and comparison.metric not in {TIME, CV}:
            secondary.append(
                Metric(_JMH_NAMES.get(comparison.metric, comparison.metric), score, comparison.unit, forks or [])
            )
    for metric in secondary:
        raw = {"rawData": [[fork] for fork in metric.forks]} if metric.forks else {}
        yield metric.name, {"score": metric.score, "scoreUnit": metric.unit, **raw}


def table(cases: Sequence[CaseReport], *, compared: bool) -> bytes:
    """Return JMH's CSV of the head, and the comparison after it. A metric of interest has a row, as in JMH.

    The byte-order mark tells Excel that it is UTF-8.
    """
    scored = [case for case in cases if case.score is not None]
    params = sorted({name for case in scored for name in case.params})
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow([*_COLUMNS, *(f"Param: {name}" for name in params), *(_COMPARED if compared else ())])
    for case in scored:
        values = list(map(case.params.get, params))
        cells = [case.benchmark, case.mode, case.threads, len(case.forks or []) or None, case.score, case.error]
        comparison: list[object] = [case.base_score, case.verdict, *_interval_cells(case.change)] if compared else []
        writer.writerow(map(_escaped, [*cells, _unit(case), *values, *comparison]))
        for metric in metrics.of_interest(case):
            name = f"{case.benchmark}:{_JMH_NAMES.get(metric.metric, metric.metric)}"
            cells = [name, case.mode, case.threads, len(metric.forks or []) or None, metric.head, None]
            comparison = [metric.base, metric.verdict, *_interval_cells(metric.change)] if compared else []
            if metric.head is not None:
                writer.writerow(map(_escaped, [*cells, metric.unit, *values, *comparison]))
    return stream.getvalue().encode("utf-8-sig", errors="replace")


def _interval_cells(change: Interval | None) -> tuple[float | None, ...]:
    return msgspec.structs.astuple(change) if change else (None,) * 3


def _unit(case: CaseReport) -> str:
    return f"{case.unit}/op" if case.unit in units.NANOS else case.unit or ""


def _escaped(cell: object) -> object:
    """Escape a cell: a spreadsheet would run a formula, and a line break would end the row for JMH's readers."""
    if not isinstance(cell, str):
        return cell
    text = re.sub(r"[\r\n]", " ", cell)
    return f"'{text}" if _FORMULA.match(text) and not re.fullmatch(r"[-+]?[\d.]+", text) else text

"""A report's scores for other programs: JMH's own JSON, and CSV."""

import csv
import io
import re
from collections.abc import Sequence

import msgspec

from benchwhy.analysis import units
from benchwhy.report.model import CaseReport

_COLUMNS = ("Benchmark", "Mode", "Threads", "Samples", "Score", "Score Error (99.9%)", "Unit")
_COMPARED = ("Base Score", "Verdict", "Change", "Change Low", "Change High")
_FORMULA = re.compile(r"\s*[=+\-@\t\r]")


def jmh_json(cases: Sequence[CaseReport], *, base: bool = False) -> bytes:
    """Return one side's scores as JMH would write them, with one iteration for each fork."""
    entries = []
    for case in cases:
        score, forks = (case.base_score, case.base_forks) if base else (case.score, case.forks)
        if score is not None:
            error = None if base else case.error
            limits = ["NaN", "NaN"] if error is None else [score - error, score + error]
            metrics = (case.base_metrics if base else case.metrics) or []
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
                "secondaryMetrics": {each.name: {"score": each.score, "scoreUnit": each.unit} for each in metrics},
            }
            entries.append(entry)
    return indented(entries)


def indented(value: object) -> bytes:
    """Return JSON that a person can read too."""
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def table(cases: Sequence[CaseReport], *, compared: bool) -> bytes:
    """Return JMH's CSV of the head, and the comparison after it. The byte-order mark tells Excel that it is UTF-8."""
    scored = [case for case in cases if case.score is not None]
    params = sorted({name for case in scored for name in case.params})
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow([*_COLUMNS, *(f"Param: {name}" for name in params), *_COMPARED * compared])
    for case in scored:
        own = [case.benchmark, case.mode, case.threads, len(case.forks or []) or None, case.score, case.error]
        change = msgspec.structs.astuple(case.change) if case.change else (None,) * 3
        comparison = [case.base_score, case.verdict, *change] * compared
        writer.writerow(map(_inert, [*own, _unit(case), *map(case.params.get, params), *comparison]))
    return stream.getvalue().encode("utf-8-sig", errors="replace")


def _unit(case: CaseReport) -> str:
    return f"{case.unit}/op" if case.unit in units.NANOS else case.unit or ""


def _inert(cell: object) -> object:
    """A spreadsheet would run text that begins like a formula. A line break would end the row for JMH's readers."""
    if not isinstance(cell, str):
        return cell
    text = re.sub(r"[\r\n]", " ", cell)
    return f"'{text}" if _FORMULA.match(text) and not re.fullmatch(r"[-+]?[\d.]+", text) else text

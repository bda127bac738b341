"""benchwhy's own report.json. Of a comparison, the head's scores are read."""

import re

from msgspec import Struct

from benchwhy.formats import json_text
from benchwhy.formats.result import Result, UnreadableError, checked_score
from benchwhy.model.errors import UserError
from benchwhy.model.findings import Metric
from benchwhy.model.machine import Machine
from benchwhy.model.measurements import Reading
from benchwhy.model.metrics import CV, TIME, Comparison
from benchwhy.model.plan import Heap, users_flags
from benchwhy.model.run import SCHEMA

_KEY = re.compile(r'"schema"\s*:\s*"benchwhy/')


class _Plan(Struct):
    heap: Heap = Heap()


class _Case(Struct):
    benchmark: str
    params: dict[str, str]
    mode: str
    java: str | None = None
    threads: int = 0
    score: float | None = None
    unit: str = ""
    error: float | None = None
    step: float = 0
    forks: list[float] = []
    metrics: list[Metric] = []
    comparisons: list[Comparison] = []
    jvm_flags: list[str] | None = None
    plan: _Plan | None = None
    verdict: str | None = None
    failure: str | None = None


class _Report(Struct):
    schema: str
    diagnostic: bool
    cases: list[_Case]
    machine: Machine | None = None


def recognises(text: str) -> bool:
    """Tell whether the text names benchwhy's schema."""
    return json_text.start(text, "{", _KEY) is not None


def read(text: str) -> list[Result]:
    """Return the results. Scores that were taken under a profiler are refused."""
    report = json_text.decode(text, "{", _KEY, _Report)
    if report.schema != SCHEMA:
        raise UnreadableError(
            UserError("its schema"),
            "this benchwhy reads {known}, and not {schema}. Upgrade it.",
            known=SCHEMA,
            schema=report.schema,
        )
    if report.diagnostic:
        raise UnreadableError(
            UserError("a diagnostic run"), "a profiler was attached, so its scores compare with no others."
        )
    kept = (case for case in report.cases if case.verdict != "removed" and (case.score is not None or case.failure))
    return [_result(case, report.machine) for case in kept]


def _compared_metrics(case: _Case) -> list[Metric]:
    """Return a case's comparisons as metrics. A case that benchwhy drove itself has no printed metrics."""
    return [
        Metric(comparison.metric, comparison.head, comparison.unit, comparison.forks or [], comparison.metric)
        for comparison in case.comparisons
        if comparison.head is not None and comparison.metric not in {TIME, CV}
    ]


def _result(case: _Case, machine: Machine | None) -> Result:
    result = Result(case.benchmark, case.params, case.mode, case.threads, None, case.failure)
    if case.score is not None:
        setup = {"java": case.java, "machine": f"{machine.processor}, {machine.cpus:g} CPUs" if machine else None}
        if case.jvm_flags is not None:
            setup["flags"] = " ".join(users_flags(case.jvm_flags, case.plan.heap if case.plan else Heap()))
        result.reading = Reading(
            case.unit,
            [checked_score(fork, case.benchmark) for fork in case.forks],
            score=checked_score(case.score, case.benchmark),
            error=case.error,
            step=case.step,
            metrics=case.metrics or _compared_metrics(case),
            setup={name: value for name, value in setup.items() if value is not None},
        )
    return result

"""JMH's JSON, of every version and mode."""

import math
import re
from typing import Any

import msgspec
from msgspec import Struct

from benchwhy.errors import plainly
from benchwhy.findings import Metric
from benchwhy.formats import json_text
from benchwhy.formats.result import Result, UnreadableError, checked
from benchwhy.harnesses.jmh.catalog import MODES
from benchwhy.notices import notice
from benchwhy.results import Reading

# JMH spells NaN and the infinities as text.
_Number = float | str
_PROFILER = re.compile(r"(async|jfr|stack|perfasm|xperfasm|dtraceasm)\b")


class _Secondary(Struct, rename="camel"):
    score: _Number
    score_unit: str


class _Primary(_Secondary):
    score_error: _Number | None = None
    raw_data: list[list[_Number]] = []
    raw_data_histogram: list[list[list[tuple[_Number, float]]]] = []


class _Entry(Struct, rename="camel"):
    benchmark: str
    mode: str
    primary_metric: _Primary
    threads: int = 0
    params: dict[str, Any] = {}
    secondary_metrics: dict[str, _Secondary] = {}
    jmh_version: str = ""
    jdk_version: str = ""
    vm_name: str = ""
    jvm_args: list[str] | None = None


_ENTRY = msgspec.json.Decoder(_Entry)


def recognises(text: str) -> bool:
    """Tell whether the text is, or begins as, a list of JMH's results."""
    return json_text.opens(text, "[", "jmhVersion", "benchmark", "primaryMetric") or text[:100].strip() == "[]"


def read(text: str) -> list[Result]:
    """Each entry is cut down to its forks' means at once, so that a large file takes little memory."""
    results = []
    for number, raw in enumerate(json_text.decode(text, "[", list[msgspec.Raw]), 1):
        try:
            results.append(_result(_ENTRY.decode(raw), f"result {number}"))
        except (msgspec.ValidationError, ValueError, OverflowError) as error:
            raise UnreadableError(f"result {number}", f"{plainly(error)}.") from error
    return results


def metric_name(name: str) -> str:
    """Return a secondary metric's name as JMH 1.37 spells it. Earlier ones have a middle dot."""
    return re.sub(r"^\W+|^\w+\W(?=p[01]\.\d+$)", "", name)


def _result(entry: _Entry, place: str) -> Result:
    if entry.mode not in MODES:
        raise UnreadableError(place, f"JMH has no mode '{entry.mode[:40]}'.")
    primary = entry.primary_metric
    params = {name: str(value) for name, value in entry.params.items()}
    result = Result(entry.benchmark, params, entry.mode, entry.threads, None)
    if math.isnan(float(primary.score)):
        result.failure = "JMH gave it no score."
        return result
    forks = [math.fsum(map(float, fork)) / len(fork) for fork in primary.raw_data if fork]
    forks += [_sampled_mean(fork) for fork in primary.raw_data_histogram if any(fork)]
    error = math.nan if primary.score_error is None else float(primary.score_error)
    metrics = [
        Metric(metric_name(name), float(of.score), of.score_unit) for name, of in entry.secondary_metrics.items()
    ]
    setup = {"java": entry.jdk_version, "vm": entry.vm_name, "jmh": entry.jmh_version}
    result.reading = Reading(
        primary.score_unit,
        [checked(fork, place) for fork in forks],
        score=checked(float(primary.score), place),
        error=error if 0 <= error < math.inf else None,
        metrics=[metric for metric in metrics if math.isfinite(metric.score)],
        setup={name: value for name, value in setup.items() if value}
        | ({} if entry.jvm_args is None else {"flags": " ".join(entry.jvm_args)}),
    )
    if any(_PROFILER.match(metric.name) for metric in metrics):
        result.notices.append(notice("profiled"))
    return result


def _sampled_mean(iterations: list[list[tuple[_Number, float]]]) -> float:
    buckets = [bucket for iteration in iterations for bucket in iteration]
    return math.fsum(float(value) * count for value, count in buckets) / max(1, sum(count for _, count in buckets))

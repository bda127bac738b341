"""JMH's JSON, of every version and mode."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from benchwhy.formats import jmh_secondary, json_text
from benchwhy.formats.result import Place, Result, UnreadableError, check_direction, checked_score
from benchwhy.model.errors import UserError, without_root
from benchwhy.model.findings import Metric
from benchwhy.model.measurements import Reading
from benchwhy.model.metrics import COUNTER, PERCENTILE_SAMPLES
from benchwhy.model.notices import Failure, notice
from benchwhy.model.units import MODES

# JMH spells NaN and the infinities as text.
_Number = float | str
# A fork's sampled times: each iteration's values, with their counts.
_Histograms = list[list[tuple[_Number, float]]]
_KEY = re.compile(r'"(?:jmhVersion|primaryMetric|benchmark"\s*:\s*"[^"]*"\s*,\s*"mode)"')
_LIST_START = re.compile(r'\s*\[\s*(?:\]\s*$|\{\s*"benchmark")')
_LIST_END = re.compile(r"\}\s*\]\s*$")
# The unit of the row by which a profiler that gives only text, or a file, shows that it ran.
PROFILER_MARK = "---"


class _Metric(Struct, rename="camel"):
    score: _Number
    score_unit: str
    raw_data: list[list[_Number]] = []


class _PrimaryMetric(_Metric):
    score_error: _Number | None = None
    raw_data_histogram: list[_Histograms] = []


class _Entry(Struct, rename="camel"):
    benchmark: str
    mode: str
    primary_metric: _PrimaryMetric
    threads: int = 0
    params: dict[str, Any] = {}
    secondary_metrics: dict[str, _Metric] = {}
    jmh_version: str = ""
    jdk_version: str = ""
    vm_name: str = ""
    jvm_args: list[str] | None = None


_ENTRY = msgspec.json.Decoder(_Entry)


def recognises(text: str) -> bool:
    """Tell whether the text is, or begins as, a list of JMH's results. A script's whole list of scores is not."""
    if json_text.start(text, "[", _KEY) is None and not _LIST_START.match(text):
        return False
    return '"primaryMetric"' in text or '"jmhVersion"' in text or not _LIST_END.search(text[-100:])


def read(text: str) -> list[Result]:
    """Return the results. Each entry is reduced to its forks' means at once, so a large file takes little memory."""
    results = []
    for number, raw in enumerate(json_text.decode(text, "[", _KEY, list[msgspec.Raw]), 1):
        place = UserError("result {number}", number=number)
        try:
            results.append(_result(_ENTRY.decode(raw), place))
        except (msgspec.ValidationError, ValueError, OverflowError) as error:
            raise UnreadableError(place, "{problem}.", problem=without_root(error)) from error
    return results


def metric_name(name: str) -> str:
    """Return a secondary metric's name as JMH 1.37 spells it. Earlier versions add a middle dot.

    A percentile behind a full stop, such as pauses.p0.99, is a profiler's and not the benchmark's.
    """
    return re.sub(r"^Â?\W+|^\w+[^\w.](?=p[01]\.\d+$)", "", name)


def _result(entry: _Entry, place: Place) -> Result:
    if entry.mode not in MODES:
        raise UnreadableError(place, "JMH has no mode '{mode:.40}'.", mode=entry.mode)
    primary = entry.primary_metric
    check_direction(entry.mode, primary.score_unit, place)
    params = {name: _as_text(value) for name, value in entry.params.items()}
    result = Result(entry.benchmark, params, entry.mode, entry.threads, None)
    if math.isnan(float(primary.score)):
        result.failure = Failure("no-score")
        return result
    histograms = [fork for fork in primary.raw_data_histogram if any(fork)]
    forks = [*_means(primary), *map(_sampled_mean, histograms)]
    error = math.nan if primary.score_error is None else float(primary.score_error)
    metrics = [
        Metric(metric_name(name), float(figure.score), figure.score_unit, list(filter(math.isfinite, _means(figure))))
        for name, figure in entry.secondary_metrics.items()
    ]
    setup = {"java": entry.jdk_version, "vm": entry.vm_name, "jmh": entry.jmh_version}
    result.reading = Reading(
        primary.score_unit,
        [checked_score(fork, place) for fork in forks],
        score=checked_score(float(primary.score), place),
        error=error if 0 <= error < math.inf else None,
        metrics=[metric for metric in metrics if math.isfinite(metric.score)],
        setup={name: value for name, value in setup.items() if value}
        | ({} if entry.jvm_args is None else {"flags": " ".join(entry.jvm_args)}),
    )
    if metrics:
        result.reading.metrics = jmh_secondary.classified(result.reading, entry.mode, entry.threads)
    if entry.mode == "avgt":
        result.reading.metrics += _counters_with_zeros(entry)
    if histograms:
        result.reading.metrics = _with_percentiles(result.reading, histograms)
    if any(metric.unit == PROFILER_MARK for metric in metrics):
        result.notices.append(notice("profiled"))
    return result


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _means(figure: _Metric) -> list[float]:
    return [sum(map(float, fork)) / len(fork) for fork in figure.raw_data if fork]


def _counters_with_zeros(entry: _Entry) -> Iterator[Metric]:
    """Yield, as rates, the counters that counted nothing in some iteration. Their time for each count is infinite."""
    unit = entry.primary_metric.score_unit
    for name, figure in entry.secondary_metrics.items():
        if figure.score_unit == unit and not math.isfinite(float(figure.score)):
            forks = [[float(time) for time in fork] for fork in figure.raw_data if fork] or [[math.inf]]
            rates = [sum(1 / time for time in fork if time > 0) / len(fork) for fork in forks]
            rate_unit = f"ops/{unit.partition('/')[0]}"
            yield Metric(name, sum(rates) / len(rates), rate_unit, rates, compared_as=f"{COUNTER}:{name}")


def _with_percentiles(reading: Reading, forks: list[_Histograms]) -> list[Metric]:
    """Take each fork's percentiles from its samples, where it has enough. JMH's raw values are those of iterations."""
    metrics = [metric for metric in reading.metrics if metric.compared_as not in PERCENTILE_SAMPLES]
    printed = {metric.compared_as: metric for metric in reading.metrics}
    counts = [sum(count for iteration in fork for _, count in iteration) for fork in forks]
    for name, fewest in PERCENTILE_SAMPLES.items():
        values = [_percentile(fork, float(name[1:])) for fork in forks]
        metric = printed.get(name) or Metric(name, sum(values) / len(values), reading.unit)
        is_enough = min(counts) >= fewest
        metrics.append(replace(metric, forks=values if is_enough else [], compared_as=name if is_enough else None))
    return metrics


def _percentile(iterations: _Histograms, level: float) -> float:
    buckets = sorted((float(value), count) for iteration in iterations for value, count in iteration)
    totals = list(accumulate(count for _, count in buckets))
    return buckets[min(len(buckets) - 1, bisect_left(totals, level * totals[-1]))][0]


def _sampled_mean(iterations: _Histograms) -> float:
    buckets = [bucket for iteration in iterations for bucket in iteration]
    return math.fsum(float(value) * count for value, count in buckets) / max(1, sum(count for _, count in buckets))

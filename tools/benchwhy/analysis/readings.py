"""Arithmetic on scores that a harness computed and printed itself."""

import math
from statistics import fmean

from msgspec.structs import replace

from benchwhy.model import units
from benchwhy.model.findings import Metric
from benchwhy.model.measurements import Reading

_LEAST = 1e-30


def score(reading: Reading) -> float:
    """Return the score as it was printed, or else the mean of the forks."""
    return fmean(reading.forks) if reading.score is None else reading.score


def converted(reading: Reading, unit: str) -> Reading | None:
    """Return a reading in another unit, or None if the units measure different things."""
    factor = units.factor(reading.unit, unit)
    if factor is None or reading.unit == unit:
        return None if factor is None else reading
    return replace(
        reading,
        unit=unit,
        forks=[value * factor for value in reading.forks],
        iterations=[[value * factor for value in fork] for fork in reading.iterations],
        score=None if reading.score is None else reading.score * factor,
        error=None if reading.error is None else reading.error * factor,
        step=reading.step * factor,
    )


def joined(first: Reading, second: Reading) -> Reading | None:
    """Return the forks of both as one reading. None if either has none, or their units measure different things."""
    other = converted(second, first.unit)
    if other is None or not (first.forks and other.forks):
        return None
    weights = len(first.forks), len(other.forks)
    others = {metric.name: metric for metric in other.metrics}
    return replace(
        first,
        forks=first.forks + other.forks,
        iterations=first.iterations + other.iterations,
        score=fmean([score(first), score(other)], weights),
        error=None,
        step=max(first.step, other.step),
        metrics=[_joined_metric(metric, others.get(metric.name), weights) for metric in first.metrics],
    )


def converted_metric(metric: Metric, unit: str) -> Metric | None:
    """Return a metric in another unit, or None if the units measure different things."""
    factor = units.factor(metric.unit, unit)
    if factor is None or metric.unit == unit:
        return None if factor is None else metric
    forks = [value * factor for value in metric.forks]
    return replace(metric, score=metric.score * factor, unit=unit, forks=forks, step=metric.step * factor)


def _joined_metric(first: Metric, second: Metric | None, weights: tuple[int, int]) -> Metric:
    if (more := second and converted_metric(second, first.unit)) is None:
        return first
    forks = (first.forks or [first.score]) + (more.forks or [more.score])
    return replace(first, score=fmean([first.score, more.score], weights), forks=forks, step=max(first.step, more.step))


def log_costs(reading: Reading, mode: str) -> list[float]:
    """Return the log of each fork's cost, or of the score's if there are none. A printed 0 lies below half a step."""
    sign = -1 if mode == "thrpt" else 1
    return [sign * math.log(_above_zero(value, reading.step)) for value in reading.forks or [score(reading)]]


def rounding(value: float, step: float) -> float:
    """Return by what part of itself a value may have been rounded, given the value of its last digit."""
    return step / 2 / _above_zero(value, step)


def _above_zero(value: float, step: float) -> float:
    return max(value, step / 4, _LEAST)

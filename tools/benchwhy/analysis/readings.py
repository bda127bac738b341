"""Arithmetic on scores that a harness computed and printed itself."""

import math
from collections.abc import Sequence
from statistics import fmean

from msgspec.structs import replace

from benchwhy.analysis import units
from benchwhy.findings import Interval, Metric
from benchwhy.results import Reading

_LEAST = 1e-30
_LARGEST_CHANGE = 1e9


def score(reading: Reading) -> float:
    """Return the score as it was printed, or else the mean of the forks."""
    return fmean(reading.forks) if reading.score is None else reading.score


def converted(reading: Reading, unit: str) -> Reading | None:
    """Return a reading in another unit, if it can be had."""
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
    more = converted(second, first.unit)
    if more is None or not (first.forks and more.forks):
        return None
    weights = len(first.forks), len(more.forks)
    others = {(metric.name, metric.unit): metric.score for metric in more.metrics}
    return replace(
        first,
        forks=first.forks + more.forks,
        iterations=first.iterations + more.iterations,
        score=fmean([score(first), score(more)], weights),
        error=None,
        step=max(first.step, more.step),
        metrics=[
            Metric(each.name, fmean([each.score, others.get((each.name, each.unit), each.score)], weights), each.unit)
            for each in first.metrics
        ],
    )


def log_costs(reading: Reading, mode: str) -> list[float]:
    """Return the log of each fork's cost, or of the score's if there are none. A printed 0 lies below half a step."""
    sign = -1 if mode == "thrpt" else 1
    return [sign * math.log(_above_zero(value, reading)) for value in reading.forks or [score(reading)]]


def paired(sides: Sequence[Reading], mode: str) -> list[float]:
    """Return the log change that each pair of processes showed; for one side, the log of each cost."""
    *base, head = (log_costs(side, mode) for side in sides)
    return [new - old for old, new in zip(base[0], head, strict=True)] if base else head


def rounding(reading: Reading) -> float:
    """Return by what part of itself a score may have been rounded."""
    return reading.step / 2 / _above_zero(score(reading), reading)


def blurred(change: Interval, base: Reading, head: Reading, mode: str) -> Interval:
    """Widen a change by what rounding can hide: 0.149 and 0.151 print as 0.1 and 0.2, in every fork alike."""
    below, above = map(rounding, (head, base) if mode == "thrpt" else (base, head))
    low = (1 + change.low) * max(0, 1 - above) / (1 + below) - 1
    high = (1 + change.high) * (1 + above) / max(_LEAST, 1 - below) - 1
    return Interval(change.estimate, low, max(change.high, min(high, _LARGEST_CHANGE)))


def _above_zero(value: float, reading: Reading) -> float:
    return max(value, reading.step / 4, _LEAST)

"""The report of a case whose scores a harness printed."""

import math
from collections.abc import Sequence
from statistics import fmean

from benchwhy.analysis import readings
from benchwhy.analysis.samples import Samples
from benchwhy.model.notices import notice
from benchwhy.model.report import Allocation, CaseReport
from benchwhy.model.run import Case, Reading
from benchwhy.stats import t_interval, unpaired

# JMH's own level for the error of a score.
_SCORE_ALPHA = 0.001
_ALLOCATED = ("B/op", "gc.alloc.rate.norm")
# Rounding by more than this part of a score is worth a warning.
_COARSE = 0.01


def add_scores(made: CaseReport, case: Case) -> None:
    """Fill in each side's scores."""
    sides: list[Reading | None] = [None, *case.readings]
    base, head = (case.readings[0], None) if case.only_in == "base" else sides[-2:]
    made.unit, made.seconds, made.threads = case.readings[-1].unit, case.seconds or None, case.threads or None
    made.direction = "higher" if case.mode == "thrpt" else "lower"
    made.java = case.readings[-1].setup.get("java", made.java)
    if base:
        made.base_score, made.base_forks, made.base_metrics = readings.score(base), base.forks, base.metrics or None
    if head:
        made.score, made.forks, made.metrics = readings.score(head), head.forks or None, head.metrics or None
        made.error, made.step = head.error, head.step or None
        add_scatter(made, head.forks)
        if (allocated := _allocated(head)) is not None:
            made.allocation = Allocation(allocated, _allocated(base) if base else None)
    if any(readings.rounding(readings.score(side), side.step) > _COARSE for side in case.readings):
        made.warnings.append(notice("coarse"))


def add_scatter(made: CaseReport, forks: Sequence[float]) -> None:
    """Fill in the error of the head's score, and its coefficient of variation."""
    if len(forks) > 1 and (mean := fmean(forks)):
        made.error, made.cv = t_interval.mean_interval(forks, _SCORE_ALPHA).high - mean, t_interval.stdev(forks) / mean


def add_confidence(made: CaseReport, time: Samples, alpha: float) -> None:
    """Fill in the confidence of a change between sides that were measured apart, or warn of too few forks."""
    if min(map(len, time.sides)) > 1:
        made.confidence = 1 - alpha
    else:
        made.warnings.append(notice("one-fork", factor=math.exp(unpaired.ALLOWANCE)))


def _allocated(reading: Reading) -> float | None:
    """JMH spreads the few bytes that it allocates itself over the operations."""
    return next((round(metric.score, 1) for metric in reading.metrics if metric.name in _ALLOCATED), None)

"""Each metric of a case as one value for each fork, whichever harness measured it.

A case holds JMH's `trials` or a program's `readings`. Whatever judges, schedules or bisects sees only these samples.

To add a metric, have the harness add a Metric, with a name, a value and a unit, to each fork's result, as
jmh/sampling/blocks.py does. This module then collects it, comparison.py judges its change, and the reports show it.

To gate it by default, add its name to GATED_BY_DEFAULT in model/metrics.py. Lower values then count as better, unless
this module gives it another direction. Have `of_pairs` always list it, so that each metric's share of the false-alarm
rate stays the same, and give it a floor in comparison.py if it can be near zero. Add a row in the manual's metrics.md.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from benchwhy.analysis import costs, readings
from benchwhy.model import metrics, units
from benchwhy.model.case import Case
from benchwhy.model.findings import Metric
from benchwhy.model.measurements import ForkPair, ForkResult, Reading
from benchwhy.model.metrics import ALLOCATION, COUNTER, CV, MEDIAN, MEMBER, MEMORY, RETAINED, TAIL, TIME, Direction
from benchwhy.stats import clearing

# The names under which Go and JMH print the bytes allocated per operation.
ALLOCATION_NAMES = ("B/op", "gc.alloc.rate.norm")
_BYTES = "B/op"
_RESERVED = {TIME, CV, MEDIAN, TAIL, MEMBER, RETAINED}
# Keeps a ratio finite where a value is 0, as a part of the largest value.
_LEAST_PART = 1e-3


@dataclass(frozen=True)
class Samples:
    """One metric's value in each fork of each side, base first. A side that lacks the metric has no values."""

    metric: str
    unit: str
    sides: list[list[float]]
    direction: Direction | None
    scores: list[float] | None = None  # The sides' figures, where those are not the means.
    log_costs: list[list[float]] | None = None  # In place of the values' logarithms, where a harness knows better.
    steps: tuple[float, ...] = ()  # The value of the last digit that each side printed.
    errors: list[float] = field(default_factory=list)  # The printed errors, as parts of their scores.
    jit: bool = False  # Whether a JIT can make the value differ from fork to fork.
    is_expected: bool = False  # Whether benchwhy tries to measure the metric in every fork.
    is_lower_limit: bool = False  # Whether the head's costs are at least those given, and may be any higher.

    @property
    def is_complete(self) -> bool:
        """Whether every side has values."""
        return all(self.sides)

    @property
    def is_ratio(self) -> bool:
        """Whether the sides are compared by their ratio. Bytes, and values that reach 0, are compared by difference."""
        return self.log_costs is not None or not (self.metric in MEMORY or min(map(min, self.sides)) <= 0)

    @property
    def sign(self) -> int:
        """-1 if a rise is an improvement, and otherwise 1."""
        return -1 if self.direction == "higher" else 1

    def score(self, side: int) -> float | None:
        """Return a side's figure."""
        if self.scores:
            return self.scores[side]
        return fmean(self.sides[side]) if self.sides[side] else None

    def geometric_means(self) -> list[float]:
        """Return the sides' figures whose ratio is the change. They are rounded, so that equal values stay exact."""
        return [float(f"{math.exp(self.sign * fmean(side)):.12g}") for side in self.logs()]

    def roundings(self) -> list[float]:
        """Return the part of itself by which each side's figure may have been rounded."""
        return [readings.rounding(self.score(side) or 0, step) for side, step in enumerate(self.steps)]

    def logs(self) -> list[list[float]]:
        """Return each fork's value on a logarithmic scale on which more is worse."""
        if self.log_costs is not None:
            return self.log_costs
        offset = 0.0
        if not self.is_ratio:
            values = [value for side in self.sides for value in side]
            least = metrics.ALLOCATION_FLOOR if self.metric == ALLOCATION else _LEAST_PART * max(map(abs, values)) or 1
            offset = least - min(0, *values)
        return [[self.sign * math.log(value + offset) for value in side] for side in self.sides]

    def log_changes(self) -> list[float]:
        """Return the log change that each pair showed; for one side, the log of each value."""
        if not self.is_complete:
            return []
        *base, head = self.logs()
        return [new - old for old, new in zip(base[0], head, strict=False)] if base else head


def of_case(case: Case) -> list[Samples]:
    """Return the case's metrics, time first. A case that was not measured has none."""
    evidence = case.evidence
    if evidence.readings:
        return list(_of_readings(case))
    # Enough whole pairs speak for themselves.
    if evidence.overruns and len(evidence.trials) < clearing.FEWEST_PAIRS:
        return [_of_overruns(case)]
    return of_pairs(case, evidence.trials) if evidence.trials else []


def log_changes_in_time(case: Case) -> list[float]:
    """Return the log change in time that each pair of a measured case showed."""
    return of_case(case)[0].log_changes()


def of_pairs(case: Case, pairs: Sequence[ForkPair]) -> list[Samples]:
    """Return the metrics of some of a JMH case's pairs.

    Allocation, retained heap and a sampled case's percentiles are always listed, with or without values, so that each
    metric's part of the false-alarm rate is the same at every look.
    """
    time_unit = costs.unit(case.spec.mode, case.evidence.unit_nanos)
    log_unit = math.log(case.evidence.unit_nanos)
    log_costs = [[log - log_unit for log in side] for side in zip(*map(costs.log_costs, pairs), strict=True)]
    listed = [Samples(TIME, time_unit, fork_scores(case, pairs), direction_of_score(case), log_costs=log_costs)]
    unit_of = dict.fromkeys((MEDIAN, TAIL), time_unit) if case.spec.mode == "sample" else {}
    unit_of |= {metric.name: metric.unit for side in _by_side(pairs) for fork in side for metric in fork.metrics}
    for name, unit in unit_of.items():
        if name != RETAINED:
            values = _values(pairs, name, unit)
            direction = _direction(name, case)
            listed.append(Samples(name, unit, values, direction, is_expected=name in {ALLOCATION, MEDIAN, TAIL}))
    allocated = [[costs.bytes_per_operation(fork) for fork in pair.forks] for pair in pairs]
    listed.append(Samples(ALLOCATION, _BYTES, _complete_pairs(allocated), "lower", jit=True, is_expected=True))
    retained = _values(pairs, RETAINED, _BYTES)
    if not all(retained) and case.evidence.controls:
        retained = _values([control.trial for control in case.evidence.controls], RETAINED, _BYTES)
    return [*listed, Samples(RETAINED, _BYTES, retained, "lower")]


def fork_scores(case: Case, pairs: Sequence[ForkPair]) -> list[list[float]]:
    """Return the score of each fork of each side, as JMH would print it."""
    nanos = [map(costs.nanos_per_operation, side) for side in _by_side(pairs)]
    return [[costs.score(cost, case.spec.mode, case.evidence.unit_nanos) for cost in side] for side in nanos]


def _of_overruns(case: Case) -> Samples:
    """Return the time of a case whose head was too slow to wait for, in those pairs and in any that were completed."""
    nanos = [[overrun.base_nanos, overrun.head_nanos] for overrun in case.evidence.overruns]
    nanos += [list(map(costs.nanos_per_operation, pair.forks)) for pair in case.evidence.trials]
    mode = case.spec.mode
    unit_nanos = case.evidence.unit_nanos
    sides = [[costs.score(cost, mode, unit_nanos) for cost in side] for side in zip(*nanos, strict=True)]
    return Samples(TIME, costs.unit(mode, unit_nanos), sides, direction_of_score(case), is_lower_limit=True)


def _by_side(pairs: Sequence[ForkPair]) -> Iterator[tuple[ForkResult, ...]]:
    return zip(*(pair.forks for pair in pairs), strict=True)


def _values(pairs: Sequence[ForkPair], name: str, unit: str) -> list[list[float]]:
    """Return each side's values of a secondary metric in one unit, as the sides can declare different ones."""

    def value(fork: ForkResult) -> float | None:
        converted = (readings.converted_metric(metric, unit) for metric in fork.metrics if metric.name == name)
        return next((metric.score for metric in converted if metric), None)

    return _complete_pairs([list(map(value, pair.forks)) for pair in pairs])


def _complete_pairs(rows: Sequence[Sequence[float | None]]) -> list[list[float]]:
    """Return each side's values from the pairs that have both, or else from all, if one side never has any."""
    complete = [row for row in rows if None not in row]
    sides = [[value for value in side if value is not None] for side in zip(*(complete or rows), strict=True)]
    return sides if complete or not all(sides) else [[] for _ in sides]


def _of_readings(case: Case) -> Iterator[Samples]:
    sides = case.evidence.readings
    scores = list(map(readings.score, sides))
    values = [side.forks or [score] for side, score in zip(sides, scores, strict=True)]
    log_costs = [readings.log_costs(side, case.spec.mode) for side in sides]
    steps = tuple(side.step for side in sides)
    errors = [side.error / score for side, score in zip(sides, scores, strict=True) if side.error and score]
    yield Samples(TIME, sides[-1].unit, values, direction_of_score(case), scores, log_costs, steps, errors)
    printed = list(map(_by_name, sides))
    for name, last in {name: metric for side in printed for name, metric in side.items()}.items():
        by_side = [readings.converted_metric(side[name], last.unit) if name in side else None for side in printed]
        unit = _BYTES if name == ALLOCATION else last.unit
        values = [metric.forks or [metric.score] if metric else [] for metric in by_side]
        figures = [metric.score for metric in by_side if metric] if all(by_side) else None
        steps = tuple(metric.step if metric else 0 for metric in by_side)
        yield Samples(name, unit, values, _direction(name, case), figures, steps=steps, jit=last.name != _BYTES)


def _by_name(reading: Reading) -> dict[str, Metric]:
    """Return the printed metrics under their compared names. Only a reader can give one a reserved name, like `cv`."""
    aliases = dict.fromkeys(ALLOCATION_NAMES, ALLOCATION)
    named = {metric.compared_as or aliases.get(metric.name, metric.name): metric for metric in reading.metrics}
    return {
        name: _as_count(metric) if metrics.family(name) == COUNTER else metric
        for name, metric in named.items()
        if metric.compared_as or metric.name not in _RESERVED
    }


def _as_count(counter: Metric) -> Metric:
    """Return a counter as a rate, so that more means more. In average-time mode JMH prints the time for a count."""
    time, _, per = counter.unit.partition("/")
    if per != "op" or not units.time_unit(time) or min(counter.score, *counter.forks or [1]) <= 0:
        return counter
    forks = [1 / value for value in counter.forks]
    return Metric(counter.name, 1 / counter.score, f"ops/{time}", forks, step=counter.step / counter.score**2)


def direction_of_score(case: Case) -> Direction:
    """Return which way a case's score is better."""
    return "higher" if case.spec.mode == "thrpt" else "lower"


def _direction(metric: str, case: Case) -> Direction | None:
    if metrics.family(metric) == MEMBER:
        return direction_of_score(case)
    return "lower" if metric in metrics.GATED_BY_DEFAULT else None

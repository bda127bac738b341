"""Each metric of a case as one value for each fork, whichever harness measured it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from benchwhy.analysis import costs, readings
from benchwhy.model import metrics, units
from benchwhy.model.findings import Metric
from benchwhy.model.metrics import (
    ALLOCATION,
    ALLOCATION_FLOOR,
    COUNTER,
    CV,
    MEDIAN,
    MEMBER,
    MEMORY,
    RETAINED,
    TAIL,
    TIME,
    Direction,
)
from benchwhy.model.run import Case, ForkPair, ForkResult, Reading

_BYTES = "B/op"
_PRINTED_NAMES = {"B/op": ALLOCATION, "gc.alloc.rate.norm": ALLOCATION}
_RESERVED = {TIME, CV, MEDIAN, TAIL, MEMBER, RETAINED}
# Keeps a ratio finite where a value is 0, as a part of the largest value.
_LEAST_PART = 1e-3


@dataclass(frozen=True)
class Samples:
    """One metric's value in each fork of each side, base first. A side that lacks the metric has no values.

    `scores` are the sides' figures where those are not the means. `log_costs` replace the logarithms of the values
    where a harness knows better, and `steps` are the values of the last digits that each side printed.
    `errors` are the printed ones, as parts of their scores. A value of `jit` code can differ from fork to fork.
    """

    metric: str
    unit: str
    sides: list[list[float]]
    direction: Direction | None
    scores: list[float] | None = None
    log_costs: list[list[float]] | None = None
    steps: tuple[float, ...] = ()
    errors: list[float] = field(default_factory=list)
    jit: bool = False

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
        return self.scores[side] if self.scores else fmean(self.sides[side]) if self.sides[side] else None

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
            least = ALLOCATION_FLOOR if self.metric == ALLOCATION else _LEAST_PART * max(map(abs, values)) or 1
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
    if case.readings:
        return list(_of_readings(case))
    return of_trials(case, case.trials) if case.trials else []


def of_trials(case: Case, trials: Sequence[ForkPair]) -> list[Samples]:
    """Return the metrics of some of a JMH case's trials.

    Allocation, retained heap and a sampled case's percentiles are always listed, with or without values, so that each
    metric's part of the false-alarm rate is the same at every look.
    """
    sides = list(zip(*(trial.forks for trial in trials), strict=True))
    unit, direction = costs.unit(case.mode, case.unit_nanos), _direction_of_score(case)
    scores = [[costs.score(costs.nanos_per_operation(fork), case.mode, case.unit_nanos) for fork in s] for s in sides]
    log_costs = [list(side) for side in zip(*map(costs.log_costs, trials), strict=True)]
    found = [Samples(TIME, unit, scores, direction, log_costs=log_costs)]
    named = dict.fromkeys((MEDIAN, TAIL), unit) if case.mode == "sample" else {}
    named |= {metric.name: metric.unit for side in sides for fork in side for metric in fork.metrics}
    for name, own_unit in named.items():
        if name != RETAINED:
            found.append(Samples(name, own_unit, _values(trials, name, own_unit), _direction(name, case)))
    allocated = [[costs.bytes_per_operation(fork) for fork in trial.forks] for trial in trials]
    found.append(Samples(ALLOCATION, _BYTES, _whole_pairs(allocated), "lower", jit=True))
    retained = _values(trials, RETAINED, _BYTES)
    if not all(retained) and case.controls:
        retained = _values([control.trial for control in case.controls], RETAINED, _BYTES)
    return [*found, Samples(RETAINED, _BYTES, retained, "lower")]


def _values(trials: Sequence[ForkPair], name: str, unit: str) -> list[list[float]]:
    """The sides can declare different units of time."""

    def value(fork: ForkResult) -> float | None:
        found = (readings.converted_metric(metric, unit) for metric in fork.metrics if metric.name == name)
        return next((metric.score for metric in found if metric), None)

    return _whole_pairs([list(map(value, trial.forks)) for trial in trials])


def _whole_pairs(rows: Sequence[Sequence[float | None]]) -> list[list[float]]:
    """Return each side's values from the pairs that have both, or else from all, if one side never has any."""
    whole = [row for row in rows if None not in row]
    sides = [[value for value in side if value is not None] for side in zip(*(whole or rows), strict=True)]
    return sides if whole or not all(sides) else [[] for _ in sides]


def _of_readings(case: Case) -> Iterator[Samples]:
    sides = case.readings
    scores = list(map(readings.score, sides))
    yield Samples(
        TIME,
        sides[-1].unit,
        [side.forks or [score] for side, score in zip(sides, scores, strict=True)],
        _direction_of_score(case),
        scores,
        [readings.log_costs(side, case.mode) for side in sides],
        tuple(side.step for side in sides),
        [side.error / score for side, score in zip(sides, scores, strict=True) if side.error and score],
    )
    printed = list(map(_by_name, sides))
    for name, last in {name: metric for side in printed for name, metric in side.items()}.items():
        own = [readings.converted_metric(side[name], last.unit) if name in side else None for side in printed]
        values = [metric.forks or [metric.score] if metric else [] for metric in own]
        yield Samples(
            name,
            _BYTES if name == ALLOCATION else last.unit,
            values,
            _direction(name, case),
            [metric.score for metric in own if metric] if all(own) else None,
            steps=tuple(metric.step if metric else 0 for metric in own),
            jit=last.name != _BYTES,
        )


def _by_name(reading: Reading) -> dict[str, Metric]:
    """A harness's own `time` or `cv` is not ours, and a percentile is one only if its reader says so."""
    named = {metric.compared_as or _PRINTED_NAMES.get(metric.name, metric.name): metric for metric in reading.metrics}
    return {
        name: _as_count(metric) if metrics.family(name) == COUNTER else metric
        for name, metric in named.items()
        if metric.compared_as or metric.name not in _RESERVED
    }


def _as_count(counter: Metric) -> Metric:
    """In average-time mode JMH prints the time for each count. As a rate, more means more in every mode."""
    time, _, per = counter.unit.partition("/")
    if per != "op" or not units.time_unit(time) or min(counter.score, *counter.forks or [1]) <= 0:
        return counter
    forks = [1 / value for value in counter.forks]
    return Metric(counter.name, 1 / counter.score, f"ops/{time}", forks, step=counter.step / counter.score**2)


def _direction_of_score(case: Case) -> Direction:
    return "higher" if case.mode == "thrpt" else "lower"


def _direction(metric: str, case: Case) -> Direction | None:
    if metrics.family(metric) == MEMBER:
        return _direction_of_score(case)
    return "lower" if metric in metrics.GATED_BY_DEFAULT else None

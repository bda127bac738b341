"""compare(): the change in one metric, its interval and its verdict. Every stop rule and report uses it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from scipy.special import chdtri

from benchwhy.analysis.samples import Samples
from benchwhy.model import metrics
from benchwhy.model.findings import Interval
from benchwhy.model.metrics import ALLOCATION, CV, MEMORY, RETAINED, TAIL, TIME, Comparison, Gate, MetricVerdict
from benchwhy.stats import t_interval, verdict
from benchwhy.stats.alpha_spending import AlphaSpending, fewest_pairs
from benchwhy.stats.unpaired import UnpairedTest

# The least threshold of the metrics that do not simply take the case's.
_LEAST_THRESHOLDS = {TAIL: 0.10}
# Retained heap grows on the head alone if the base's grows by less than a tenth as much.
_FIXED_THRESHOLDS = {ALLOCATION: 0.10, RETAINED: 9.0}
# With few forks, one side's may all have drawn the same of two values. They are taken to be up to this part apart,
# and under a JIT, which removes some objects in one fork and not in the next, this many bytes more.
_TWO_VALUES = 0.3
_ESCAPING_BYTES = 64
_LEAST_PART = 1e-3
_LARGEST_CHANGE = 1e9


@dataclass(frozen=True)
class MetricTest:
    """One metric's samples with the terms of its test."""

    samples: Samples
    threshold: float | None  # Without one, the metric gets a change and no verdict.
    gated: bool
    weight: float = 1  # The metric's error rate, as a multiple of the case's.
    unpaired: UnpairedTest | None = None  # The error model, if the sides' forks were measured apart.

    @cached_property
    def scale(self) -> float:
        """The value of which a difference is given as a part: the base's, unless that is 0 or nearly so."""
        base, head = (abs(fmean(side)) for side in self.samples.sides)
        return max(base, 1 if self.samples.metric == ALLOCATION else _LEAST_PART * head) or 1

    @cached_property
    def limit(self) -> float:
        """The threshold, raised for allocation to the smallest object."""
        floor = metrics.ALLOCATION_FLOOR / self.scale if self.samples.metric == ALLOCATION else 0
        return max(self.threshold or 0, floor)

    @cached_property
    def sides(self) -> list[list[float]]:
        """Each fork's value on the scale on which the sides are subtracted."""
        samples = self.samples
        if samples.is_ratio:
            return samples.logs()
        return [[samples.sign * value / self.scale for value in side] for side in samples.sides]

    @cached_property
    def differences(self) -> list[float]:
        """The head's value minus the base's, in each pair."""
        return [new - old for old, new in zip(*self.sides, strict=False)]


def threshold_of(metric: str, gate: Gate, case_threshold: float) -> float:
    """Return a metric's threshold. Its settings win over the case's."""
    default = _FIXED_THRESHOLDS.get(metric) or max(case_threshold, _LEAST_THRESHOLDS.get(metric, 0))
    return gate.rule(metric).threshold or default


def prepare(
    samples: Samples, gate: Gate, case_threshold: float | None, unpaired: UnpairedTest | None = None
) -> MetricTest:
    """Return a metric's test under a gate."""
    name, rule = samples.metric, gate.rule(samples.metric)
    threshold = threshold_of(name, gate, case_threshold) if case_threshold else None
    if rule.direction and not samples.direction:
        samples = replace(samples, direction=rule.direction)
    return MetricTest(samples, threshold, gate.covers(name) and samples.direction is not None, unpaired=unpaired)


def compare(test: MetricTest, alpha: float) -> Comparison:
    """Compare the head with the base. `alpha` is the error rate of the case's look."""
    samples = test.samples
    result = describe(samples, gated=test.gated)
    if len(samples.sides) < 2 or not samples.is_complete:
        return result
    if samples.metric == RETAINED and not grows_alone(test):
        result.verdict = "unchanged" if test.threshold else None
        return result
    alpha *= test.weight
    if test.unpaired:
        result.change = _unpaired_change(test, replace(test.unpaired, alpha=alpha))
    elif (pairs := len(test.differences)) > 1:
        result.change = _paired_change(test, fmean(test.differences), t_interval.stdev(test.differences), pairs, alpha)
    if test.threshold:
        result.threshold, result.verdict = test.limit, _verdict(test, result.change)
    return result


def describe(samples: Samples, *, gated: bool = False) -> Comparison:
    """Return a metric's figures, with no change."""
    base = samples.score(0) if len(samples.sides) > 1 else None
    result = Comparison(samples.metric, samples.unit, gated, base, samples.score(-1), direction=samples.direction)
    if samples.metric not in {TIME, CV}:
        result.forks, result.base_forks = samples.sides[-1] or None, None if base is None else samples.sides[0]
    return result


def grows_alone(test: MetricTest) -> bool:
    """Tell whether retained heap grew in most of the head's forks, and far less in the base's."""
    base, head = test.samples.sides
    factor = 1 + (test.threshold or _FIXED_THRESHOLDS[RETAINED])
    return 2 * sum(growth > 0 for growth in head) > len(head) and fmean(head) > factor * fmean(base)


def pairs_to_decide(test: MetricTest, spending: AlphaSpending, *, optimistic: bool = False) -> int | None:
    """Return the number of pairs at which a metric would be decided, if it goes on as it began.

    An `optimistic` forecast grants it the most favourable mean and deviation that its pairs make plausible.
    """
    count = len(test.differences) if test.samples.is_complete else 0
    if count < 2:
        return None
    mean, stdev = fmean(test.differences), t_interval.stdev(test.differences)
    means = [mean]
    if optimistic:
        margin = 2 * stdev / math.sqrt(count)
        means = [mean - margin, min(max(0, mean - margin), mean + margin), mean + margin]
        stdev *= math.sqrt((count - 1) / chdtri(count - 1, 0.05))
    for pairs, alpha in spending.planned():
        changes = (_paired_change(test, candidate, stdev, pairs, alpha * test.weight) for candidate in means)
        if pairs > count and any(_verdict(test, change) != "inconclusive" for change in changes):
            return pairs
    return None


def _verdict(test: MetricTest, change: Interval | None) -> MetricVerdict:
    outcome = verdict.judge(change, test.limit)
    # Doubt about how much memory was saved must not keep a case from its verdict.
    if outcome == "inconclusive" and test.samples.metric in MEMORY and change and change.high <= test.limit:
        return "unchanged"
    if test.samples.direction is None and outcome in {"slower", "faster"}:
        return "higher" if outcome == "slower" else "lower"
    return outcome


def _paired_change(test: MetricTest, mean: float, stdev: float, pairs: int, alpha: float) -> Interval:
    if test.samples.is_ratio:
        return _widen_for_rounding(verdict.interval(mean, stdev, pairs, alpha), test.samples)
    half = t_interval.quantile(pairs - 1, alpha) * stdev / math.sqrt(pairs)
    return _difference(test, mean, half, few=pairs < fewest_pairs(alpha))


def _unpaired_change(test: MetricTest, unpaired: UnpairedTest) -> Interval:
    base, head = test.sides
    if test.samples.is_ratio:
        return _widen_for_rounding(unpaired.change(base, head, test.samples.errors), test.samples)
    forks = min(len(base), len(head))
    half = t_interval.welch_half_width(base, head, unpaired.alpha) if forks > 1 else 0
    return _difference(test, fmean(head) - fmean(base), half, few=forks < fewest_pairs(unpaired.alpha))


def _difference(test: MetricTest, mean: float, half: float, *, few: bool) -> Interval:
    """Return the interval of a difference. Bytes seldom vary, so few forks widen it only if it would be an alarm."""
    samples = test.samples
    if few and (mean if samples.metric in MEMORY else abs(mean)) > test.limit:
        largest = max(abs(fmean(side)) for side in test.sides)
        escaping = _ESCAPING_BYTES if samples.jit and samples.metric == ALLOCATION else 0
        half = max(half, _TWO_VALUES * largest + escaping / test.scale)
    if samples.metric != ALLOCATION:  # Its floor is many times its last digit.
        half += sum(samples.steps) / 2 / test.scale
    # An amount cannot fall by more than all of it.
    is_amount = samples.sign > 0 and min(map(min, samples.sides)) >= 0
    return Interval(mean, max(-1 if is_amount else -_LARGEST_CHANGE, mean - half), min(_LARGEST_CHANGE, mean + half))


def _widen_for_rounding(change: Interval, samples: Samples) -> Interval:
    """Widen an interval by the scores' rounding: 0.149 and 0.151 print as 0.1 and 0.2, in every fork alike."""
    if not any(samples.steps):
        return change
    below, above = samples.roundings()[:: samples.sign]
    low = (1 + change.low) * max(0, 1 - above) / (1 + below) - 1
    high = (1 + change.high) * (1 + above) / max(1e-30, 1 - below) - 1
    return Interval(change.estimate, low, max(change.high, min(high, _LARGEST_CHANGE)))

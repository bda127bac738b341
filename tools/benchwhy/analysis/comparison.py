"""compare(): the change in one metric, its interval and its verdict. Every stop rule and report uses it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from msgspec import structs

from benchwhy.analysis.samples import Samples
from benchwhy.model import metrics
from benchwhy.model.findings import Interval
from benchwhy.model.metrics import (
    ALARMS,
    ALLOCATION,
    CLEARED,
    CV,
    LARGE_SLOWDOWN,
    MEMORY,
    RETAINED,
    TAIL,
    TIME,
    Comparison,
    Gate,
    MetricVerdict,
    Verdict,
)
from benchwhy.stats import clearing, t_interval, verdict
from benchwhy.stats.alpha_spending import AlphaSpending, fewest_pairs
from benchwhy.stats.unpaired import UnpairedTest

# The least threshold of the metrics that do not simply take the case's.
_LEAST_THRESHOLDS = {TAIL: 0.10}
# A heap grows in steps, so a probe of a second can tell only a leak that is twice as fast as the base's.
_FIXED_THRESHOLDS = {ALLOCATION: 0.10, RETAINED: 1.0}
# Some metrics take one of two values in each fork. A few forks can all take the same one by chance, so their interval
# is widened by this part of the value.
_TWO_VALUES = 0.3
# A JIT removes some objects in one fork and not in the next, which widens allocation by this many bytes more.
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
        least = 1 if self.samples.metric == ALLOCATION else _LEAST_PART * head
        return max(base, least) or 1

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

    def as_difference(self, change: float) -> float:
        """Return a change on the scale of `differences`."""
        return math.log1p(change) if self.samples.is_ratio else change


def threshold_of(metric: str, gate: Gate, case_threshold: float) -> float:
    """Return a metric's threshold. Its settings win over the case's."""
    default = _FIXED_THRESHOLDS.get(metric) or max(case_threshold, _LEAST_THRESHOLDS.get(metric, 0))
    return gate.rule(metric).threshold or default


def prepare(
    samples: Samples, gate: Gate, case_threshold: float | None, unpaired: UnpairedTest | None = None
) -> MetricTest:
    """Return a metric's test under a gate."""
    name = samples.metric
    rule = gate.rule(samples.metric)
    threshold = threshold_of(name, gate, case_threshold) if case_threshold else None
    if rule.direction and not samples.direction:
        samples = replace(samples, direction=rule.direction)
    return MetricTest(samples, threshold, gate.covers(name) and samples.direction is not None, unpaired=unpaired)


def compare(test: MetricTest, alpha: float) -> Comparison:
    """Compare the head with the base. `alpha` is the false-alarm rate of the case's look.

    The interval is the one that gives the verdict: an alarm's is at that rate, and any other at the rate of clearing.
    """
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
        result.confidence = 1 - alpha if min(map(len, samples.sides)) > 1 else None
    else:
        _add_paired_change(result, test, alpha)
    if test.threshold:
        _add_verdict(result, test)
    return result


def describe(samples: Samples, *, gated: bool = False) -> Comparison:
    """Return a metric's figures, with no change."""
    base = samples.score(0) if len(samples.sides) > 1 else None
    result = Comparison(samples.metric, samples.unit, gated, base, samples.score(-1), direction=samples.direction)
    if samples.metric not in {TIME, CV}:
        result.forks = samples.sides[-1] or None
        result.base_forks = None if base is None else samples.sides[0]
    return result


def grows_alone(test: MetricTest) -> bool:
    """Tell whether retained heap grew in most of the head's forks, and by more than its threshold beyond the base's."""
    base, head = test.samples.sides
    factor = 1 + (test.threshold or _FIXED_THRESHOLDS[RETAINED])
    grown = [growth for growth in head if growth > 0]
    return len(grown) > len(head) / 2 and fmean(head) > factor * fmean(base)


def reads_worse(test: MetricTest) -> bool:
    """Tell whether a metric's estimate is worse by more than its threshold, however few its pairs are."""
    if test.samples.metric == RETAINED:
        return grows_alone(test)
    return fmean(test.differences) > test.as_difference(test.limit)


def is_overwhelming(test: MetricTest) -> bool:
    """Tell whether a metric is time, and so much worse in every pair that a few of them are enough."""
    samples = test.samples
    is_paired_time = samples.metric == TIME and len(samples.sides) > 1 and not test.unpaired
    return is_paired_time and verdict.is_overwhelming(test.differences) and reads_worse(test)


def is_mere_noise(test: MetricTest, result: Comparison) -> bool:
    """Tell whether an undecided metric is a tail, or an allocation that varies by few bytes, and reads no worse."""
    if test.unpaired or result.change is None or result.suspected or reads_worse(test):
        return False
    if result.metric == ALLOCATION:
        return max(test.differences) * test.scale <= _ESCAPING_BYTES
    return result.metric == TAIL


def is_too_coarse(test: MetricTest) -> bool:
    """Tell whether the rounding of the printed scores would leave a metric undecided even if it had no noise."""
    if test.unpaired or not (any(test.samples.steps) and test.samples.is_complete):
        return False
    mean = fmean(test.differences)
    return verdict.judge(_as_change(test, Interval(mean, mean, mean)), test.limit) == "inconclusive"


def pairs_to_decide(test: MetricTest, spending: AlphaSpending) -> int | None:
    """Return the number of pairs at which a metric would be cleared or raise an alarm, if it goes on as it began."""
    return _first_look_with({*ALARMS, *CLEARED}, test, spending)


def pairs_to_speed_up(test: MetricTest, spending: AlphaSpending) -> int | None:
    """Return the number of pairs at which a metric would be `faster`, if it goes on as it began."""
    return _first_look_with({"faster"}, test, spending)


def _first_look_with(verdicts: set[str], test: MetricTest, spending: AlphaSpending) -> int | None:
    count = len(test.differences) if test.samples.is_complete else 0
    if count < 2:
        return None
    mean = fmean(test.differences)
    stdev = t_interval.stdev(test.differences)
    for pairs, alpha in spending.planned():
        if pairs <= count:
            continue
        outcome = verdict.judge(_alarm_interval(test, mean, stdev, pairs, alpha * test.weight), test.limit)
        if outcome not in ALARMS:
            high = clearing.upper_limit(mean, stdev, pairs)
            outcome = verdict.cleared(_as_change(test, Interval(mean, mean, high)), test.limit)
        if outcome in verdicts:
            return pairs
    return None


def _add_paired_change(result: Comparison, test: MetricTest, alpha: float) -> None:
    """Fill in the interval at the false-alarm rate, and the figures whose ratio is its estimate."""
    differences = test.differences
    if test.samples.is_ratio:
        result.base, result.head = test.samples.geometric_means()
    if test.samples.is_lower_limit:
        mean = fmean(differences)
        result.change = _as_change(test, Interval(mean, min(differences), verdict.WIDEST))
    elif len(differences) > 1:
        stdev = t_interval.stdev(differences)
        result.change = _alarm_interval(test, fmean(differences), stdev, len(differences), alpha)
        result.confidence = 1 - alpha


def _add_verdict(result: Comparison, test: MetricTest) -> None:
    result.threshold = test.limit
    outcome = verdict.judge(result.change, test.limit)
    if test.samples.is_lower_limit:
        outcome = "slower" if is_overwhelming(test) else "inconclusive"
    elif outcome not in ALARMS and not test.unpaired:
        outcome = _judge_without_alarm(result, test) or outcome
    result.verdict = _named(outcome, test)
    result.suspected = outcome == "inconclusive" and not test.unpaired and _is_suspect(test)


def _judge_without_alarm(result: Comparison, test: MetricTest) -> Verdict | None:
    """Replace an interval that raises no alarm by one that says more, if there is one, and return its verdict."""
    differences = test.differences
    if is_overwhelming(test):
        change = _as_change(test, Interval(fmean(differences), min(differences), max(differences)))
        if change.low > test.limit:
            result.change = change
            result.confidence = None
            return "slower"
    if len(differences) < clearing.FEWEST_PAIRS:
        return None
    result.change = _as_change(test, clearing.interval(differences, test.as_difference(test.limit)))
    result.confidence = clearing.CONFIDENCE
    return verdict.cleared(result.change, test.limit)


def _named(outcome: Verdict, test: MetricTest) -> MetricVerdict:
    """Return an outcome as it is named for a metric. One with no direction can only have moved or not."""
    if test.samples.direction is None:
        names: dict[Verdict, MetricVerdict] = {"slower": "higher", "faster": "lower", "not-slower": "inconclusive"}
        return names.get(outcome, outcome)
    # Doubt about how much memory was saved is not worth a verdict of its own.
    return "unchanged" if outcome == "not-slower" and test.samples.metric in MEMORY else outcome


def _is_suspect(test: MetricTest) -> bool:
    """Tell whether an undecided metric points to a slowdown. A large one counts from the first pair."""
    if test.samples.direction is None or is_too_coarse(test):
        return False
    if test.samples.is_lower_limit or fmean(test.differences) > test.as_difference(max(test.limit, LARGE_SLOWDOWN)):
        return True
    return clearing.is_suspect(test.differences, test.as_difference(test.limit))


def _alarm_interval(test: MetricTest, mean: float, stdev: float, pairs: int, alpha: float) -> Interval:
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
    size = mean if samples.metric in MEMORY else abs(mean)
    if few and size > test.limit:
        largest = max(abs(fmean(side)) for side in test.sides)
        escaping = _ESCAPING_BYTES if samples.jit and samples.metric == ALLOCATION else 0
        half = max(half, _TWO_VALUES * largest + escaping / test.scale)
    return _as_change(test, Interval(mean, mean - half, mean + half))


def _as_change(test: MetricTest, differences: Interval) -> Interval:
    """Return an interval on the scale of a test's differences as a change, widened by the scores' rounding."""
    samples = test.samples
    if samples.is_ratio:
        logs = (min(verdict.WIDEST, max(-verdict.WIDEST, log)) for log in structs.astuple(differences))
        return _widen_for_rounding(Interval(*map(math.expm1, logs)), samples)
    # The floor of allocation is many times its last digit.
    rounding = 0 if samples.metric == ALLOCATION else sum(samples.steps) / 2 / test.scale
    # An amount cannot fall by more than all of it.
    is_amount = samples.sign > 0 and min(map(min, samples.sides)) >= 0
    low = max(-1 if is_amount else -_LARGEST_CHANGE, differences.low - rounding)
    return Interval(differences.estimate, low, min(_LARGEST_CHANGE, differences.high + rounding))


def _widen_for_rounding(change: Interval, samples: Samples) -> Interval:
    """Widen an interval by the scores' rounding: 0.149 and 0.151 print as 0.1 and 0.2, in every fork alike."""
    if not any(samples.steps):
        return change
    below, above = samples.roundings()
    if samples.direction == "higher":
        below, above = above, below
    low = (1 + change.low) * max(0, 1 - above) / (1 + below) - 1
    high = (1 + change.high) * (1 + above) / max(1e-30, 1 - below) - 1
    return Interval(change.estimate, low, max(change.high, min(high, _LARGEST_CHANGE)))

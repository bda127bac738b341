"""The methods that account for a change, from the cost breakdowns of several pairs of forks."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from benchwhy.analysis import attribution, renames
from benchwhy.analysis.attribution import AttributedSample, CostBreakdown
from benchwhy.jvm import stacks
from benchwhy.model.findings import Cause, Explanation, Interval, Shift, Suspect
from benchwhy.stats import t_interval, verdict
from benchwhy.stats.alpha_spending import FALSE_ALARM_RATE

# The numbers of pairs at which an explanation is tested.
INTERIM_PAIRS = (6, 9, 12)
# Methods are tested only once the whole change is beyond doubt, so this is the risk of a wrong name beside it.
_METHOD_ALPHA = 0.05
# As a part of the base's cost. Two builds of the same code can differ by this much, from their layout in memory alone.
_LEAST_CHANGE = 0.01
_LEAST_SHARE = 0.1
_MOST_SHOWN = 5
# Allocation is the cause only if there are new bytes enough: each is granted up to this much time.
_NANOS_A_BYTE = 2.0
_LEAST_BYTES = 4

Pair = tuple[CostBreakdown, CostBreakdown]
_Measure = Callable[[CostBreakdown], dict[str, float]]


@dataclass(frozen=True)
class Candidate:
    """A suspect, and what is needed to find it in the source. `method` is the name in the class file."""

    suspect: Suspect
    method: str
    old_method: str
    base_lines: dict[int, float]
    head_lines: dict[int, float]
    compiled_worse: bool


def explain(breakdowns: Sequence[Pair]) -> tuple[Explanation, list[Candidate]]:
    """Return the change, and the methods that stand out from the noise in its direction, largest first."""
    matching = renames.match(*([sample for pair in breakdowns for sample in pair[side].time] for side in (0, 1)))
    pairs = _drop_steady_background([(_matched(base, matching), _matched(head, matching)) for base, head in breakdowns])
    change = verdict.change(
        [math.log(head.nanos / base.nanos) for base, head in pairs], FALSE_ALARM_RATE / len(INTERIM_PAIRS)
    )
    assert change is not None, "an explanation needs two pairs"
    base_nanos = float(np.mean([base.nanos for base, _ in pairs]))
    explanation = Explanation(len(pairs), change, change.estimate * base_nanos)
    if change.low <= 0 <= change.high or abs(change.estimate) < _LEAST_CHANGE:
        return explanation, []
    # Each pair is scaled to the usual speed of the base, so that a slow minute does not count for more.
    scales = [base_nanos / base.nanos for base, _ in pairs]
    least = _LEAST_SHARE * abs(explanation.nanos)
    self_gains = _gains(pairs, lambda side: attribution.by_method(side.time), scales, least)
    total_gains = _gains(pairs, lambda side: attribution.by_method(side.time, inclusive=True), scales, least)
    allocated = _gains(pairs, lambda side: attribution.by_method(side.allocation), [1.0] * len(pairs), _LEAST_BYTES)
    waited = _gains(pairs, _lock_wait, scales, least)
    old_names = {new: old for old, new in matching.new_names.items()}
    candidates = []
    for method in self_gains.keys() & total_gains.keys():
        # What a method gained at the expense of those that it calls has only moved.
        gain = min(self_gains[method], total_gains[method], key=lambda interval: interval.estimate / explanation.nanos)
        if gain.estimate / explanation.nanos > 0:
            old_name = old_names.get(method, method)
            candidates.append(_candidate(pairs, method, old_name, gain, explanation.nanos, allocated.get(method)))
    candidates.sort(key=lambda candidate: -candidate.suspect.share)
    explanation.allocation, explanation.lock_wait = _shifts(allocated), _shifts(waited)
    explanation.unexplained = max(0, 1 - sum(candidate.suspect.share for candidate in candidates[:_MOST_SHOWN]))
    return explanation, candidates[:_MOST_SHOWN]


def _lock_wait(side: CostBreakdown) -> dict[str, float]:
    return attribution.by_method([sample for sample in side.time if sample.cause == "lock"])


def _matched(side: CostBreakdown, matching: renames.Matching) -> CostBreakdown:
    return replace(side, time=matching.apply(side.time), allocation=matching.apply(side.allocation))


def _drop_steady_background(pairs: Sequence[Pair]) -> list[Pair]:
    """Drop background methods whose share stayed, since an always busy thread seems to grow with any slowdown."""

    def shares(side: CostBreakdown) -> dict[str, float]:
        amounts = attribution.by_method([sample for sample in side.time if sample.background])
        return {name: amount / side.nanos for name, amount in amounts.items()}

    def kept(side: CostBreakdown) -> CostBreakdown:
        time = [part for part in side.time if not (part.background and part.path) or part.path[-1].name in moved]
        return replace(side, time=time)

    moved = _gains(pairs, shares, [1.0] * len(pairs), _LEAST_CHANGE)
    return [(kept(base), kept(head)) for base, head in pairs]


def _gains(pairs: Sequence[Pair], measure: _Measure, scales: Sequence[float], least: float) -> dict[str, Interval]:
    """Return the changes that are large enough to matter, and whose intervals exclude zero."""
    amounts = [(measure(base), measure(head)) for base, head in pairs]
    names = {name for pair in amounts for side in pair for name, amount in side.items() if amount >= least}
    gains = {}
    for name in names:
        changes = [head.get(name, 0) - base.get(name, 0) for base, head in amounts]
        values = [change * scale for change, scale in zip(changes, scales, strict=True)]
        gain = t_interval.mean_interval(values, _METHOD_ALPHA / len(names))
        if gain.low * gain.high > 0 and abs(gain.estimate) >= least:
            gains[name] = gain
    return gains


def _shifts(gains: dict[str, Interval]) -> list[Shift]:
    largest = sorted(gains, key=lambda name: -abs(gains[name].estimate))[:_MOST_SHOWN]
    return [Shift(stacks.readable(name), gains[name]) for name in largest]


def _candidate(
    pairs: Sequence[Pair], method: str, old_name: str, gain: Interval, change_nanos: float, allocated: Interval | None
) -> Candidate:
    base, head = (
        [sample for pair in pairs for sample in pair[side].time if sample.path and sample.path[-1].name == method]
        for side in (0, 1)
    )
    slow, fast = (head, base) if change_nanos > 0 else (base, head)
    causes: dict[Cause, float] = defaultdict(float)
    for sign, side in ((1, slow), (-1, fast)):
        for sample in side:
            causes[sample.cause] += sign * sample.amount
    cause = max(causes, key=causes.__getitem__)
    # Most of the cost of allocating is inline code and cache misses, which look like any other use of the CPU.
    if cause == "cpu" and allocated and allocated.estimate * _NANOS_A_BYTE / gain.estimate >= 1:
        cause = "alloc"
    renamed = stacks.readable(old_name) if old_name != method else None
    suspect = Suspect(stacks.readable(method), cause, gain, gain.estimate / change_nanos, renamed_from=renamed)
    lost_inlining = _tier_share(fast, "i") - _tier_share(slow, "i") > 1 / 2
    worse = lost_inlining or _tier_share(slow, "01") - _tier_share(fast, "01") > 1 / 2
    return Candidate(suspect, method, old_name, _lines(base), _lines(head), compiled_worse=worse and bool(fast))


def _tier_share(samples: Sequence[AttributedSample], tiers: str) -> float:
    total = sum(sample.amount for sample in samples) or 1
    return sum(sample.amount for sample in samples if sample.path[-1].tier in tiers) / total


def _lines(samples: Sequence[AttributedSample]) -> dict[int, float]:
    lines: dict[int, float] = defaultdict(float)
    for sample in samples:
        lines[sample.path[-1].line] += sample.amount
    return lines

"""Which methods account for a change, from the accounts of several pairs of forks."""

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

LOOKS = (6, 9, 12)
# Methods are tested only once the whole change is beyond doubt, so this is the risk of a wrong name beside it.
_METHOD_ALPHA = 0.05
# Of the base's cost. Two builds of the same code can differ by this much, from their layout in memory alone.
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


def explain(measured: Sequence[Pair]) -> tuple[Explanation, list[Candidate]]:
    """Return the change, and the methods that stand out from the noise in its direction, largest first."""
    matching = renames.match(*([charge for pair in measured for charge in pair[side].time] for side in (0, 1)))
    pairs = _without_bystanders([(_matched(base, matching), _matched(head, matching)) for base, head in measured])
    change = verdict.change([math.log(head.nanos / base.nanos) for base, head in pairs], FALSE_ALARM_RATE / len(LOOKS))
    assert change is not None, "an explanation needs two pairs"
    usual = float(np.mean([base.nanos for base, _ in pairs]))
    found = Explanation(len(pairs), change, change.estimate * usual)
    if change.low <= 0 <= change.high or abs(change.estimate) < _LEAST_CHANGE:
        return found, []
    # Each pair is scaled to the usual speed of the base, so that a slow minute does not count for more.
    scales = [usual / base.nanos for base, _ in pairs]
    least = _LEAST_SHARE * abs(found.nanos)
    own = _gains(pairs, lambda side: attribution.by_method(side.time), scales, least)
    whole = _gains(pairs, lambda side: attribution.by_method(side.time, inclusive=True), scales, least)
    allocated = _gains(pairs, lambda side: attribution.by_method(side.allocation), [1.0] * len(pairs), _LEAST_BYTES)
    waited = _gains(
        pairs, lambda side: attribution.by_method([one for one in side.time if one.cause == "lock"]), scales, least
    )
    old_names = {new: old for old, new in matching.new_names.items()}
    leads = []
    for method in own.keys() & whole.keys():
        # What a method gained at the expense of those that it calls has only moved.
        gain = min(own[method], whole[method], key=lambda interval: interval.estimate / found.nanos)
        if gain.estimate / found.nanos > 0:
            leads.append(_lead(pairs, method, old_names.get(method, method), gain, found.nanos, allocated.get(method)))
    leads.sort(key=lambda lead: -lead.suspect.share)
    found.allocation, found.lock_wait = _shifts(allocated), _shifts(waited)
    found.unexplained = max(0, 1 - sum(lead.suspect.share for lead in leads[:_MOST_SHOWN]))
    return found, leads[:_MOST_SHOWN]


def _matched(side: CostBreakdown, matching: renames.Matching) -> CostBreakdown:
    return replace(side, time=matching.apply(side.time), allocation=matching.apply(side.allocation))


def _without_bystanders(pairs: Sequence[Pair]) -> list[Pair]:
    """A thread that is always as busy seems to grow with any slowdown. Keep the methods whose share moved."""

    def shares(side: CostBreakdown) -> dict[str, float]:
        amounts = attribution.by_method([one for one in side.time if one.background])
        return {name: amount / side.nanos for name, amount in amounts.items()}

    def kept(side: CostBreakdown) -> CostBreakdown:
        return replace(
            side, time=[one for one in side.time if not (one.background and one.path) or one.path[-1].name in moved]
        )

    moved = _gains(pairs, shares, [1.0] * len(pairs), _LEAST_CHANGE)
    return [(kept(base), kept(head)) for base, head in pairs]


def _gains(pairs: Sequence[Pair], measure: _Measure, scales: Sequence[float], least: float) -> dict[str, Interval]:
    """Return the changes that are large enough to matter, and whose intervals exclude zero."""
    amounts = [(measure(base), measure(head)) for base, head in pairs]
    names = {name for pair in amounts for side in pair for name, amount in side.items() if amount >= least}
    gains = {}
    for name in names:
        values = [
            (head.get(name, 0) - base.get(name, 0)) * scale for (base, head), scale in zip(amounts, scales, strict=True)
        ]
        gain = t_interval.mean_interval(values, _METHOD_ALPHA / len(names))
        if gain.low * gain.high > 0 and abs(gain.estimate) >= least:
            gains[name] = gain
    return gains


def _shifts(gains: dict[str, Interval]) -> list[Shift]:
    largest = sorted(gains, key=lambda name: -abs(gains[name].estimate))[:_MOST_SHOWN]
    return [Shift(stacks.readable(name), gains[name]) for name in largest]


def _lead(
    pairs: Sequence[Pair], method: str, old: str, gain: Interval, whole: float, allocated: Interval | None
) -> Candidate:
    base, head = (
        [one for pair in pairs for one in pair[side].time if one.path and one.path[-1].name == method]
        for side in (0, 1)
    )
    slow, fast = (head, base) if whole > 0 else (base, head)
    causes: dict[Cause, float] = defaultdict(float)
    for sign, side in ((1, slow), (-1, fast)):
        for charge in side:
            causes[charge.cause] += sign * charge.amount
    cause = max(causes, key=causes.__getitem__)
    # Most of the cost of allocating is inline code and cache misses, which look like any other use of the CPU.
    if cause == "cpu" and allocated and allocated.estimate * _NANOS_A_BYTE / gain.estimate >= 1:
        cause = "alloc"
    renamed = stacks.readable(old) if old != method else None
    suspect = Suspect(stacks.readable(method), cause, gain, gain.estimate / whole, renamed_from=renamed)
    worse = (
        _tier_share(fast, "i") - _tier_share(slow, "i") > 1 / 2
        or _tier_share(slow, "01") - _tier_share(fast, "01") > 1 / 2
    )
    return Candidate(suspect, method, old, _lines(base), _lines(head), compiled_worse=worse and bool(fast))


def _tier_share(listed: Sequence[AttributedSample], tiers: str) -> float:
    return sum(one.amount for one in listed if one.path[-1].tier in tiers) / (sum(one.amount for one in listed) or 1)


def _lines(listed: Sequence[AttributedSample]) -> dict[int, float]:
    lines: dict[int, float] = defaultdict(float)
    for charge in listed:
        lines[charge.path[-1].line] += charge.amount
    return lines

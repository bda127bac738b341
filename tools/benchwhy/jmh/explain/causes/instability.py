"""Whether one build's forks settle at several speeds, or vary from moment to moment, and what sets the slow apart."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, median
from typing import Literal, NamedTuple

import numpy as np

from benchwhy.analysis import costs
from benchwhy.jmh.explain.causes import attribution, gains, kinds, suspects
from benchwhy.jmh.explain.causes.attribution import AttributedSample, CostBreakdown, Pair
from benchwhy.jmh.explain.causes.edits import Edits
from benchwhy.jmh.explain.causes.jit import Finding
from benchwhy.jmh.explain.causes.suspects import Candidate
from benchwhy.jvm.stacks import Frame
from benchwhy.model.measurements import ForkResult

# Less variation than this leaves a comparison at the default threshold of 3% easy to decide.
_LEAST_GAP, _LEAST_SPREAD, LEAST_SCATTER = 0.03, 0.02, 0.05
# Splitting values from one bell curve puts the halves 2.7 of their own deviations apart.
_SEPARATION = 5
_LEAST_SHIFT = 0.02


class Speeds(NamedTuple):
    """The forks' speeds. `variation` leaves out what measuring adds, and `fast` and `slow` have the forks' indexes."""

    kind: Literal["one", "two", "spread"]
    variation: float
    fast: list[int]
    slow: list[int]


def speeds(logs: Sequence[float], error: float) -> Speeds:
    """Group forks by the logarithms of their costs, each of which has this standard error."""
    order = sorted(range(len(logs)), key=logs.__getitem__)
    values = np.array(sorted(logs))
    variation = math.sqrt(max(0, values.var(ddof=1) - error**2))
    within = {
        count: count * values[:count].var() + len(values[count:]) * values[count:].var()
        for count in range(1, len(values))
    }
    split = min(within, key=within.__getitem__)
    deviation = max(error, math.sqrt(within[split] / max(1, len(values) - 2)))
    if values[split:].mean() - values[:split].mean() >= max(_LEAST_GAP, _SEPARATION * deviation):
        return Speeds("two", variation, order[:split], order[split:])
    third = max(1, len(order) // 3)
    if variation >= max(_LEAST_SPREAD, 1.5 * error):
        return Speeds("spread", variation, order[:third], order[-third:])
    return Speeds("one", variation, [], [])


def scatter(forks: Sequence[Sequence[ForkResult]]) -> float:
    """Return how much a fork's moments usually vary, as a standard deviation of their logarithms."""
    logs = ([math.log(costs.nanos_per_operation(moment)) for moment in fork] for fork in forks)
    return median(float(np.std(values, ddof=1)) if len(values) > 1 else 0 for values in logs)


def extremes(moments: Sequence[ForkResult]) -> tuple[list[int], list[int]]:
    """Return the indexes of the faster half of a fork's moments, and of the slowest quarter."""
    order = sorted(range(len(moments)), key=lambda index: costs.nanos_per_operation(moments[index]))
    return order[: len(order) // 2], order[-max(1, len(order) // 4) :]


def pauses(fast: Sequence[ForkResult], slow: Sequence[ForkResult], change: float) -> tuple[float, float]:
    """Return the parts of a change that went to the collector, and to other programs on the worker's CPU."""

    def part(paused: Sequence[Sequence[float]]) -> float:
        before, after = (
            sum(seconds) / sum(each.seconds for each in side)
            for seconds, side in zip(paused, (fast, slow), strict=True)
        )
        return min(1, max(0, (after * (1 + change) - before) / change))

    collecting = [[each.gc_seconds for each in side] for side in (fast, slow)]
    return part(collecting), part([[sum(each.preempted) / 1e9 for each in side] for side in (fast, slow)])


def paired(fast: Sequence[CostBreakdown], slow: Sequence[CostBreakdown]) -> list[Pair]:
    """Deal two groups into independent pairs. Each member of the smaller group gets several of the larger."""
    count = min(len(fast), len(slow))
    return [(attribution.merged(fast[at::count]), attribution.merged(slow[at::count])) for at in range(count)]


def change(pairs: Sequence[Pair]) -> float:
    """Return how much longer the slow side takes."""
    return gains.whole(pairs) / fmean(fast.total for fast, _ in pairs)


def _with_inlined_calls(pairs: Sequence[Pair]) -> list[Pair]:
    """Give a line's samples to the one method that is inlined there, as C2 books part of a loop to its caller."""
    callees: dict[tuple[str, int], set[str]] = defaultdict(set)
    for sample in (sample for pair in pairs for side in pair for sample in side.parts):
        for depth, (caller, name) in enumerate(zip(sample.path, sample.callees, strict=True), 1):
            is_inlined = any(frame.name == name and frame.tier == "i" for frame in sample.path[depth : depth + 1])
            callees[caller.name, caller.line] |= {name if is_inlined else ""} if name else set()

    def moved(sample: AttributedSample) -> AttributedSample:
        names = callees[sample.path[-1].name, sample.path[-1].line] if sample.path and sample.cause == "cpu" else set()
        if len(names) != 1 or "" in names:
            return sample
        return replace(
            sample, path=(*sample.path, Frame(min(names), 0, "i")), callees=(*sample.callees[:-1], *names, "")
        )

    return [(attribution.mapped(fast, moved), attribution.mapped(slow, moved)) for fast, slow in pairs]


def culprits(pairs: Sequence[Pair], findings: Sequence[Finding], *, is_machine_cancelled: bool) -> list[Candidate]:
    """Return the methods that set the slow side apart.

    A slow machine slows all methods alike. Where it may be the cause, a method must take a larger share of the time.
    """
    ranking = suspects.rank(_with_inlined_calls(pairs), Edits(), findings)
    shifts = gains.certain(ranking.pairs, gains.shares, _LEAST_SHIFT)
    return [
        candidate
        for candidate in ranking.candidates
        if is_machine_cancelled
        or candidate.suspect.jit
        or candidate.suspect.cause in kinds.PAUSES
        or (candidate.method in shifts and shifts[candidate.method].estimate > 0)
    ]

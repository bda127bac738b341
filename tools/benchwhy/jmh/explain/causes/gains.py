"""Each method's change in cost over several pairs, with its interval."""

from collections.abc import Callable, Sequence
from statistics import fmean

from benchwhy.jmh.explain.causes import attribution
from benchwhy.jmh.explain.causes.attribution import CostBreakdown, Pair
from benchwhy.model.findings import Interval
from benchwhy.stats import t_interval

# Methods are tested only once the whole change is beyond doubt, so this is the risk of a wrong name beside it.
_METHOD_ALPHA = 0.05

Measure = Callable[[CostBreakdown], dict[str, float]]


def own(side: CostBreakdown) -> dict[str, float]:
    """Return each method's own cost."""
    return attribution.by_method(side.parts)


def inclusive(side: CostBreakdown) -> dict[str, float]:
    """Return the cost of each method with all below it."""
    return attribution.by_method(side.parts, inclusive=True)


def shares(side: CostBreakdown) -> dict[str, float]:
    """Return the part of the whole that is each method's own."""
    return {name: amount / side.total for name, amount in own(side).items()}


def allocated(side: CostBreakdown) -> dict[str, float]:
    """Return the bytes that are assigned to each method."""
    return attribution.by_method(side.allocation)


def lock_wait(side: CostBreakdown) -> dict[str, float]:
    """Return the time that each method waits for locks."""
    return attribution.by_method([sample for sample in side.parts if sample.cause == "lock"])


def whole(pairs: Sequence[Pair]) -> float:
    """Return the mean change in the total."""
    return fmean(head.total - base.total for base, head in pairs)


def of(pairs: Sequence[Pair], measure: Measure, least: float = 0) -> dict[str, Interval]:
    """Return the change of each method that costs at least so much in some fork. One pair gives no limits."""
    amounts = [(measure(base), measure(head)) for base, head in pairs]
    names = sorted({name for pair in amounts for side in pair for name, amount in side.items() if amount >= least})
    changes = {name: [head.get(name, 0) - base.get(name, 0) for base, head in amounts] for name in names}
    if len(pairs) == 1:
        return {name: Interval(change, min(0, 2 * change), max(0, 2 * change)) for name, [change] in changes.items()}
    return {name: t_interval.mean_interval(values, _METHOD_ALPHA / len(names)) for name, values in changes.items()}


def is_certain(gain: Interval) -> bool:
    """Tell whether a change's interval excludes zero."""
    return gain.low * gain.high > 0


def certain(pairs: Sequence[Pair], measure: Measure, least: float) -> dict[str, Interval]:
    """Return the changes that are at least so large, and beyond doubt."""
    return {
        name: gain
        for name, gain in of(pairs, measure, least).items()
        if is_certain(gain) and abs(gain.estimate) >= least
    }

"""Auxiliary counters that moved against each other between the sides."""

from collections.abc import Sequence
from itertools import permutations

from benchwhy.model import metrics
from benchwhy.model.metrics import COUNTER, Comparison


def shifted(comparisons: Sequence[Comparison]) -> list[str]:
    """Return the counters of which one clearly rose against another, unless settings say which way is better.

    The operations are then a different mix of work, such as more failed attempts, and their time says little.
    """
    rises = [
        (result, *_limits_of_ratio(result))
        for result in comparisons
        if metrics.family(result.metric) == COUNTER and result.change and result.threshold
    ]
    moved = {
        counter.metric
        for (first, low, _), (second, _, high) in permutations(rises, 2)
        if first.unit == second.unit
        and not (first.gated and second.gated)
        and low > high * (1 + (first.threshold or 0))
        for counter in (first, second)
    }
    return sorted(name.partition(":")[2] for name in moved)


def _limits_of_ratio(counter: Comparison) -> tuple[float, float]:
    """Return the limits of the head's count over the base's."""
    low, high = (counter.change.low, counter.change.high) if counter.change else (0, 0)
    if counter.direction != "higher":
        return 1 + low, 1 + high
    is_ratio = min(*(counter.base_forks or [0]), *(counter.forks or [0])) > 0
    return (1 / (1 + high), 1 / max(1e-12, 1 + low)) if is_ratio else (1 - high, 1 - low)

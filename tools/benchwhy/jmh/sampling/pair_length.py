"""How long a case's pairs should be."""

import math
from collections.abc import Sequence

import numpy as np

from benchwhy.analysis import costs, noise
from benchwhy.jmh.sampling import block_trends
from benchwhy.jmh.sampling.plans import Lockstep, turns_for
from benchwhy.model.measurements import ForkPair

SHORTEST_SECONDS = 0.6
# Calls that are all alike can stall only for the collector, which a few turns show.
SHORTEST_STEADY_SECONDS = 0.3
LONGEST_SECONDS = 4.0
# Forks of the same code are taken to differ by at least this much; a few pairs cannot show less.
_LEAST_FORK_STDEV = 0.007
_ENOUGH_PAIRS = 5
# Pairs whose error is this part of the threshold clear a case in the six that it gets anyway.
_ENOUGH_PRECISION = 0.5
# A change that every pair shows to be this large is decided at the first look, however short the pairs are.
_PLAIN_CHANGE = math.log(1.4)


def shortest_seconds(*, is_steady: bool) -> float:
    """Return how long each side of a pair in lockstep is measured at least."""
    return SHORTEST_STEADY_SECONDS if is_steady else SHORTEST_SECONDS


def next_turns(plan: Lockstep, pairs: Sequence[ForkPair], threshold: float) -> int:
    """Return the number of turns for the pair after some that a plan has had."""
    turn_seconds = plan.turn_seconds
    overhead_seconds = pairs[-1].seconds - 2 * len(pairs[-1].forks[0].roles[0].nanos) * turn_seconds
    seconds = best_seconds(pairs, turn_seconds, overhead_seconds, shortest_seconds(is_steady=plan.steady), threshold)
    sides = zip(*(pair.forks for pair in pairs), strict=True)
    # A stall that the pilot saw, and two long pairs did not, was the machine's.
    if len(pairs) < 2 or any(
        block_trends.seconds_between_stalls(side, turn_seconds=turn_seconds, is_steady=plan.steady) for side in sides
    ):
        seconds = max(seconds, plan.least_seconds)
    return turns_for(seconds, turn_seconds)


def best_seconds(
    pairs: Sequence[ForkPair],
    turn_seconds: float,
    overhead_seconds: float,
    shortest: float = SHORTEST_SECONDS,
    threshold: float = 0,
) -> float:
    """Return how long to measure each side, to get the most precision from a second of the budget.

    A pair costs `overhead + 2t` and has the variance `between + within / t`. The product of the two
    is least at `t = sqrt(overhead * within / (2 * between))`. Only earlier pairs enter this: a pair
    that chose its own length would stop early whenever it had missed a rare stall.
    """
    values = [costs.log_value(pair) for pair in pairs]
    if len(pairs[0].forks) > 1 and (min(values) > _PLAIN_CHANGE or max(values) < -_PLAIN_CHANGE):
        return shortest
    variances = [noise.sampling_variance(costs.influence(pair)) for pair in pairs]
    lengths = [len(pair.forks[0].roles[0].nanos) * turn_seconds for pair in pairs]
    within = float(np.mean(np.multiply(variances, lengths)))
    # Until there are enough pairs to tell, forks that scatter much are taken to differ much too.
    least_stdev = max(_LEAST_FORK_STDEV, _ENOUGH_PRECISION * threshold)
    between = max(least_stdev**2, variances[0] / 4 if len(pairs) < _ENOUGH_PAIRS else 0)
    if len(pairs) > 1:
        between = max(between, float(np.var(values, ddof=1) - np.mean(variances)))
    return min(LONGEST_SECONDS, max(shortest, math.sqrt(max(0, overhead_seconds) * within / (2 * between))))

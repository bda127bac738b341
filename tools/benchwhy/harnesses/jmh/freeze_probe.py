"""Whether a benchmark reads differently in turns than when it runs undisturbed.

A rate limiter earns permits while its fork is frozen, and a peer may time out.
"""

import math

from benchwhy.analysis import costs
from benchwhy.harnesses.jmh.fork_group import ForkGroup

_DIFFERENT = math.log(1.3)
# The machine alone makes two short runs differ that much, but seldom the same way so many times.
_REPEATS = 6
_SECONDS = 0.1


def notices_turns(table: ForkGroup, turn_seconds: float, *, pinned: bool) -> bool:
    """Tell whether one of the forks keeps reading much faster, or keeps reading much slower, in turns."""
    suspected = {(side, sign) for side in range(len(table.forks)) for sign in (-1, 1)}
    for _ in range(_REPEATS):
        table.place(pinned=pinned)
        blocks = table.take_turns(turn_seconds, max(4, round(_SECONDS / turn_seconds)))
        table.place(pinned=False)
        gaps = {
            side: math.log(costs.nanos_per_operation(blocks[side].result) / _undisturbed(table, side, turn_seconds))
            for side in {side for side, _ in suspected}
        }
        suspected = {(side, sign) for side, sign in suspected if sign * gaps[side] > _DIFFERENT}
        if not suspected:
            return False
    return True


def _undisturbed(table: ForkGroup, side: int, turn_seconds: float) -> float:
    """The first iteration uses up whatever the fork gained while it was frozen. Warm-up has its own batch size."""
    fork = table.forks[side]
    with table.frozen(but=fork):
        for _ in range(2):
            fork.begin(max(_SECONDS, 2 * turn_seconds), measured=True)
            tally = fork.tally()
    return tally.cost

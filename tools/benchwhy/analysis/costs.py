"""The cost of an operation in a fork, and the change that a pair of forks shows.

Cost is total time over total operations. A median of turns would miss a rare stall, and a mean of the
turns' scores would exaggerate it.
"""

import math
from collections.abc import Sequence

import numpy as np

from benchwhy.model import units
from benchwhy.model.measurements import ForkPair, ForkResult, GroupMember
from benchwhy.model.metrics import ALLOCATION_FLOOR
from benchwhy.stats.t_interval import FloatArray

# JMH makes about 500 bytes of results in each turn. This bounds them where they were not counted.
_BYTES_A_TURN = 2048


def nanos_per_operation(fork: ForkResult) -> float:
    """Return a fork's cost as JMH would: a group's members count by their threads."""
    return sum(parts(fork))


def parts(fork: ForkResult) -> list[float]:
    """Return what each member of a group adds to `nanos_per_operation`."""
    threads = sum(role.threads for role in fork.roles)
    return [role.threads / threads * sum(role.nanos) / sum(role.operations) for role in fork.roles]


def score(cost: float, mode: str, unit_nanos: float) -> float:
    """Return a cost in the form that JMH prints."""
    return unit_nanos / cost if mode == "thrpt" else cost / unit_nanos


def unit(mode: str, unit_nanos: float) -> str:
    """Return the unit that JMH prints."""
    name = next(name for name, nanos in units.NANOS.items() if nanos == unit_nanos)
    return f"ops/{name}" if mode == "thrpt" else f"{name}/op"


def bytes_per_operation(fork: ForkResult) -> float | None:
    """Return what an operation allocates, or None if that is unknown or lost among what JMH makes each turn.

    From a byte up it is rounded to whole bytes, so that one object more is exactly its size more.
    """
    if fork.allocated_bytes is None:
        return None
    operations = max(1, fork.all_operations)
    if fork.jmh_bytes is not None:
        exact = max(0, fork.allocated_bytes - fork.jmh_bytes) / operations
        return round(exact, 0 if exact >= 1 else 1)
    jmh_bytes = _BYTES_A_TURN * sum(role.threads * len(role.nanos) for role in fork.roles)
    if fork.allocated_bytes > jmh_bytes:
        return fork.allocated_bytes / operations
    return 0 if jmh_bytes / operations < ALLOCATION_FLOOR else None


def turn_costs(fork: ForkResult) -> FloatArray:
    """Return the cost in each turn."""
    threads = sum(role.threads for role in fork.roles)
    return np.asarray(np.sum([role.threads / threads * _ratio(role.nanos, role.operations) for role in fork.roles], 0))


def log_value(pair: ForkPair) -> float:
    """Return the log of the head's cost over the base's; for a lone fork, of its cost."""
    logs = log_costs(pair)
    return logs[-1] - sum(logs[:-1])


def log_costs(pair: ForkPair) -> list[float]:
    """Return the log of each fork's cost, without the time that other programs took from it."""
    return [math.log(_cost(fork.roles, times)) for fork, times in zip(pair.forks, _corrected_times(pair), strict=True)]


def influences(pair: ForkPair) -> list[FloatArray]:
    """Return, for each fork, how far each turn moves the log of its cost. Each series sums to zero."""
    series = []
    for fork, times in zip(pair.forks, _corrected_times(pair), strict=True):
        members = list(zip(fork.roles, times, strict=True))
        weights = [role.threads * nanos.sum() / sum(role.operations) for role, nanos in members]
        moves = [nanos / nanos.sum() - np.divide(role.operations, sum(role.operations)) for role, nanos in members]
        series.append(np.average(moves, axis=0, weights=weights))
    return series


def influence(pair: ForkPair) -> FloatArray:
    """Return how far each round of turns moves `log_value`."""
    *base, head = influences(pair)
    return head - base[0] if base else head


def _cost(roles: Sequence[GroupMember], times: Sequence[FloatArray]) -> float:
    costs = [nanos.sum() / sum(role.operations) for role, nanos in zip(roles, times, strict=True)]
    # This runs for each pair at each look, and np.average takes far longer for so few values.
    weighted = sum(cost * role.threads for cost, role in zip(costs, roles, strict=True))
    return float(weighted / sum(role.threads for role in roles))


def _corrected_times(pair: ForkPair) -> list[list[FloatArray]]:
    """Return the turns' times by fork and member, less preemption if both sides can be corrected alike."""
    if len(pair.forks) > 1 and all(fork.preempted for fork in pair.forks):
        return [[_without_preemption(fork.roles[0], np.asarray(fork.preempted))] for fork in pair.forks]
    return [[np.asarray(role.nanos) for role in fork.roles] for fork in pair.forks]


def _without_preemption(role: GroupMember, preempted: FloatArray) -> FloatArray:
    """Return the turns' times less preemption, with no turn made faster than an undisturbed one.

    Some of a wait can fall outside JMH's clock. No turn loses more than it waited, so the benchmark's stalls stay.
    """
    nanos = np.asarray(role.nanos)
    undisturbed = np.median(_ratio(role.nanos, role.operations)[preempted <= np.median(preempted)])
    return np.asarray(nanos - np.clip(nanos - undisturbed * np.asarray(role.operations), 0, preempted))


def _ratio(nanos: Sequence[float], operations: Sequence[float]) -> FloatArray:
    return np.asarray(np.divide(nanos, np.maximum(operations, 1e-9)))

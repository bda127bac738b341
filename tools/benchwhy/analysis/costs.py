"""The cost of an operation in a fork, and the change that a pair of forks shows.

Cost is total time over total operations. A median of turns would miss a rare stall, and a mean of the
turns' scores would exaggerate it.
"""

import math
from collections.abc import Sequence

import numpy as np

from benchwhy.model import units
from benchwhy.model.run import ForkPair, ForkResult, GroupMember
from benchwhy.stats.t_interval import FloatArray

# JMH makes about 500 bytes of results in each turn. This bounds them where they were not counted.
_BYTES_A_TURN = 2048
_SMALLEST_OBJECT_BYTES = 16


def nanos_per_operation(fork: ForkResult) -> float:
    """Return a fork's cost as JMH would: a group's members count by their threads."""
    return sum(parts(fork))


def parts(fork: ForkResult) -> list[float]:
    """Return what each role adds to `nanos_per_operation`."""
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
    jmhs_own = _BYTES_A_TURN * sum(role.threads * len(role.nanos) for role in fork.roles)
    if fork.allocated_bytes > jmhs_own:
        return fork.allocated_bytes / operations
    return 0 if jmhs_own / operations < _SMALLEST_OBJECT_BYTES else None


def turn_costs(fork: ForkResult) -> FloatArray:
    """Return the cost in each turn."""
    threads = sum(role.threads for role in fork.roles)
    return np.asarray(np.sum([role.threads / threads * _ratio(role.nanos, role.operations) for role in fork.roles], 0))


def log_value(trial: ForkPair) -> float:
    """Return the log of the head's cost over the base's; for a lone fork, of its cost."""
    logs = log_costs(trial)
    return logs[-1] - sum(logs[:-1])


def log_costs(trial: ForkPair) -> list[float]:
    """Return the log of each fork's cost, without the time that other programs took from it."""
    return [math.log(_cost(fork.roles, times)) for fork, times in zip(trial.forks, _own_times(trial), strict=True)]


def influences(trial: ForkPair) -> list[FloatArray]:
    """Return, for each fork, how far each turn moves the log of its cost. Each series sums to zero."""
    series = []
    for fork, times in zip(trial.forks, _own_times(trial), strict=True):
        weights = [
            role.threads * nanos.sum() / sum(role.operations) for role, nanos in zip(fork.roles, times, strict=True)
        ]
        moves = [
            nanos / nanos.sum() - np.divide(role.operations, sum(role.operations))
            for role, nanos in zip(fork.roles, times, strict=True)
        ]
        series.append(np.average(moves, axis=0, weights=weights))
    return series


def influence(trial: ForkPair) -> FloatArray:
    """Return how far each round of turns moves `log_value`."""
    *base, head = influences(trial)
    return head - base[0] if base else head


def _cost(roles: Sequence[GroupMember], times: Sequence[FloatArray]) -> float:
    costs = [nanos.sum() / sum(role.operations) for role, nanos in zip(roles, times, strict=True)]
    return float(np.average(costs, weights=[role.threads for role in roles]))


def _own_times(trial: ForkPair) -> list[list[FloatArray]]:
    """Take out the time that other programs stole, but only where both sides can be treated alike."""
    if len(trial.forks) > 1 and all(fork.preempted for fork in trial.forks):
        return [[_without_preemption(fork.roles[0], np.asarray(fork.preempted))] for fork in trial.forks]
    return [[np.asarray(role.nanos) for role in fork.roles] for fork in trial.forks]


def _without_preemption(role: GroupMember, preempted: FloatArray) -> FloatArray:
    """Some of a wait can fall outside JMH's clock, so no turn is made faster than an undisturbed one.

    Nor does a turn lose more than the kernel saw it wait, so a stall of the benchmark's own stays.
    """
    nanos = np.asarray(role.nanos)
    undisturbed = np.median(_ratio(role.nanos, role.operations)[preempted <= np.median(preempted)])
    return np.asarray(nanos - np.clip(nanos - undisturbed * np.asarray(role.operations), 0, preempted))


def _ratio(nanos: Sequence[float], operations: Sequence[float]) -> FloatArray:
    return np.asarray(np.divide(nanos, np.maximum(operations, 1e-9)))

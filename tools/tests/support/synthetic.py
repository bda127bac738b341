"""Measurements with known properties, for the tests that need no JVM."""

import numpy as np

from benchwhy.model.run import SCHEMA, Case, ForkPair, ForkResult, GroupMember, Machine, Plan, Run, Side

TURN_NANOS = 8e6


def fork(costs, **fields):
    """A fork whose turns all last as long, with the given nanoseconds per operation."""
    operations = [TURN_NANOS / float(cost) for cost in costs]
    return ForkResult(
        [GroupMember(1, [TURN_NANOS] * len(operations), operations)],
        seconds=len(operations) * TURN_NANOS / 1e9,
        all_operations=sum(operations),
        **fields,
    )


def pair(change, rng, scatter=0.002, turns=40):
    return ForkPair([fork(cost * rng.lognormal(0, scatter, turns)) for cost in (1000, 1000 * (1 + change))], 3.0)


def case(name, changes, mode="avgt", **fields):
    rng = np.random.default_rng(len(changes))
    return Case(
        f"a.b.{name}",
        fields.pop("params", {}),
        mode,
        [0, 1],
        threshold=0.03,
        plan=Plan("lockstep", "short-turns", 0.008, 40) if changes else None,
        trials=[pair(change, rng) for change in changes],
        **fields,
    )


def around(change, spread=0.002, count=12):
    return [change + spread * (-1) ** at for at in range(count)]


def run(*cases, kind="compare", **fields):
    sides = [Side("main", "17.0.15", "1.37", "a" * 40), Side("working tree", "17.0.15", "1.37", "b" * 40, edited=True)]
    machine = Machine("Linux", "A processor", 2, 8 << 30)
    return Run(SCHEMA, kind, "0.1.0", "2026-01-01T00:00:00Z", machine, sides, list(cases), finished=True, **fields)

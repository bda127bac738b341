"""Measurements with known properties, for the tests that need no JVM."""

import numpy as np
from msgspec import structs

from benchwhy.model.case import Case
from benchwhy.model.machine import Machine
from benchwhy.model.measurements import ForkPair, ForkResult, GroupMember
from benchwhy.model.plan import Plan
from benchwhy.model.run import SCHEMA, Run, Side
from benchwhy.store import flat_form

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


def case_with(*spec, **fields):
    """A case with any fields of any of its parts."""
    return Case(*flat_form.parts_of(flat_form.FlatCase(*spec, **fields)))


def changed(case, **fields):
    """A copy of a case, with other values in any fields of any of its parts."""
    return type(case)(*flat_form.parts_of(structs.replace(flat_form.flat_case(case), **fields)))


def case(name, changes, mode="avgt", **fields):
    rng = np.random.default_rng(len(changes))
    return case_with(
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

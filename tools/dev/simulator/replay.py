"""Simulated benchmarks whose forks repeat the turns that a real run stored.

Each kind of fork plays the stored forks of that kind in their order, and begins anew when it runs out of forks or
turns. So the stored policy meets the same figures again, and another policy meets figures of the same case.
The turns hold the real machine's noise, so a replay needs a computer without any. Time and allocation are replayed,
and the waiting, freezing and warm-up that the pilot saw. Other metrics and failures are not.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from statistics import fmean, harmonic_mean

import numpy as np

from benchwhy.analysis import costs
from benchwhy.jmh.driver.catalog import Benchmark
from benchwhy.jmh.sampling import pilot_findings
from benchwhy.jmh.sampling.blocks import AVERAGED_MODES
from benchwhy.model.case import Case
from benchwhy.model.evidence import Evidence
from benchwhy.model.measurements import ForkPair, ForkResult, Pilot
from benchwhy.model.plan import Plan
from benchwhy.model.run import Run
from dev.simulator.workloads import ForkKind, Iteration, SimulatedBenchmark, Speed, Workload

_IO_TRANSFERS_A_SECOND = 1000


@dataclass(frozen=True)
class _Turns:
    """One stored fork: the time per operation of each turn, and how long a turn was asked to be."""

    nanos: list[float]
    turn_seconds: float

    def speed(self, iteration: Iteration) -> float:
        """Return the time per operation of the turns that an iteration covers. A warm-up has the fork's mean."""
        if iteration.measured_age is None or not self.turn_seconds:
            covered = self.nanos
        else:
            first = round(iteration.measured_age / self.turn_seconds)
            count = max(1, round(iteration.seconds / self.turn_seconds))
            covered = [self.nanos[turn % len(self.nanos)] for turn in range(first, first + count)]
        return harmonic_mean(covered)


@dataclass(frozen=True)
class _Replayed(Workload):
    forks: Sequence[_Turns] = ()

    def new_speed(self, _random: Random, number: int) -> Speed:
        return self.forks[number % len(self.forks)].speed


def of(run: Run) -> list[SimulatedBenchmark]:
    """Return a benchmark for each case of which a run has pairs of JMH's forks."""
    return [_benchmark(case) for case in run.cases if case.evidence.trials and len(case.spec.sides) == 2]


def _benchmark(case: Case) -> SimulatedBenchmark:
    evidence = case.evidence
    sides = [_workload(evidence, side, case.spec.mode) for side in (0, 1)]
    changes = case.impact.changes or ["Work.run"]
    return SimulatedBenchmark(sides, _declaration(case), case.spec.params, evidence.threads, changes)


def _declaration(case: Case) -> Benchmark:
    """Return the iterations of the longest declared plan. A case that ran them without a pilot has a fixture."""
    evidence = case.evidence
    bare = Benchmark(case.spec.benchmark, case.spec.mode)
    declared = [plan for plan, _ in _pairs(evidence) if plan.is_declared]
    if not declared:
        return bare
    plan = max(declared, key=lambda each: each.total_seconds)
    return Benchmark(
        bare.name,
        bare.mode,
        warmup_count=plan.warmup_iterations,
        warmup_seconds=plan.warmup_iteration_seconds,
        measure_count=plan.turns,
        measure_seconds=plan.turn_seconds,
        iteration_fixture=len(declared) == len(_pairs(evidence)) and not evidence.pilots,
        sees_iterations=True,
    )


def _pairs(evidence: Evidence) -> list[tuple[Plan, ForkPair]]:
    """Return all stored pairs with their plans. Those of one kind are in the order in which they ran."""
    assert evidence.plan
    return [
        *((each.plan, each.trial) for each in evidence.discarded),
        *((each.plan, each.trial) for each in evidence.controls),
        *((evidence.plan, pair) for pair in evidence.trials),
    ]


def _workload(evidence: Evidence, side: int, mode: str) -> Workload:
    """Return a side's workload. A kind of fork of which none is stored plays the others."""
    pairs = _pairs(evidence)
    # A replayed throughput is that of one thread, and the stored one is that of all.
    scale = evidence.threads if mode == "thrpt" else 1
    pilot = next((pilot for pilot in reversed(evidence.pilots) if side in pilot.sides), None)
    usual = _of_pairs(pairs, side, mode, scale)
    if pilot:
        usual = replace(usual, jit_seconds=pilot.warmup_seconds, heap_bytes=pilot.heap_bytes[pilot.sides.index(side)])
        usual = replace(usual, varying=() if pilot_findings.is_steady(pilot) else usual.varying)
    by_kind: dict[ForkKind, Workload] = {}
    if short := [each for each in pairs if not each[0].is_declared]:
        by_kind["short"] = replace(_of_pairs(short, side, mode, scale), jit_seconds=usual.jit_seconds)
    if declared := [each for each in pairs if each[0].is_declared]:
        by_kind["declared"] = _of_pairs(declared, side, mode, scale)
    if pilot:
        by_kind["pilot"] = _of_pilot(pilot, pilot.sides.index(side), usual, scale)
    return replace(usual, by_kind=by_kind)


def _of_pairs(pairs: Sequence[tuple[Plan, ForkPair]], side: int, mode: str, scale: int) -> _Replayed:
    forks = []
    for plan, pair in pairs:
        nanos = costs.turn_costs(pair.forks[side])
        average = fmean if plan.is_declared and mode in AVERAGED_MODES else harmonic_mean
        # The verdict rests on the time without preemption.
        correction = math.exp(costs.log_costs(pair)[side]) / average(nanos.tolist())
        forks.append(_Turns((scale * correction * nanos).tolist(), plan.turn_seconds))
    return _with_activity(_Replayed(forks=forks, jit_seconds=0), [pair.forks[side] for _, pair in pairs])


def _of_pilot(pilot: Pilot, place: int, usual: _Replayed, scale: int) -> _Replayed:
    blocks = [row[place] for row in pilot.blocks]
    workload = _with_activity(usual, [pilot.undisturbed[place]])
    if not blocks:
        return workload
    nanos = scale * np.concatenate([costs.turn_costs(block.result) for block in blocks])
    turn_seconds = sum(block.result.seconds for block in blocks) / len(nanos)
    gaps = pilot.freeze_gaps[place] if pilot.freeze_gaps else []
    return replace(
        workload,
        forks=[_Turns(nanos.tolist(), turn_seconds)],
        thawed_factor=math.exp(min(gaps, key=abs, default=0)),
        helpers=fmean(block.helpers_share for block in blocks),
    )


def _with_activity(workload: _Replayed, forks: Sequence[ForkResult]) -> _Replayed:
    """Add what some forks allocated, and how much they waited. A demand for more CPUs is in their turns already."""
    demand = fmean(1 if fork.cpu_demand is None else fork.cpu_demand for fork in forks)
    return replace(
        workload,
        allocated_bytes=fmean(costs.bytes_per_operation(fork) or 0 for fork in forks),
        cpu_demand=min(1, demand),
        transfers_a_second=_IO_TRANSFERS_A_SECOND if any(fork.waits_for_io for fork in forks) else 0,
    )

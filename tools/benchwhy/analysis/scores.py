"""The scores' part of a case's report, from JMH's pairs of forks or from what another harness printed."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from benchwhy.analysis import costs, noise, readings, samples
from benchwhy.model.case import Case
from benchwhy.model.evidence import Evidence
from benchwhy.model.measurements import ForkPair, Reading
from benchwhy.model.notices import notice
from benchwhy.model.report import AllocatedBytes, CaseScores, ControlReport
from benchwhy.model.run import Run
from benchwhy.stats import t_interval

# JMH's own level for the error of a score.
_SCORE_ALPHA = 0.001
_ALLOCATION_ALPHA = 0.01
# Rounding by more than this part of a score is worth a warning.
_COARSE = 0.01


def add(report: CaseScores, run: Run, case: Case) -> None:
    """Fill in a case's scores, and how they were measured."""
    evidence = case.evidence
    report.java = run.sides[case.spec.sides[-1]].java
    report.machine = evidence.machine
    has_profiled_score = any(profile.nanos_per_operation for profile in case.diagnosis.profiles)
    if evidence.trials or evidence.overruns or has_profiled_score:
        report.threads = evidence.threads
        report.unit = costs.unit(case.spec.mode, evidence.unit_nanos)
        report.jvm_flags = evidence.jvm_flags[-1] if evidence.jvm_flags else None
    if evidence.trials:
        _add_trials(report, run, case)
    elif evidence.readings:
        _add_readings(report, run, case)
    elif evidence.overruns:
        report.plan = evidence.plan
        report.seconds = evidence.pilot_seconds
    if report.unit is not None:
        report.direction = samples.direction_of_score(case)
    if report.forks and len(report.forks) > 1 and (mean := fmean(report.forks)):
        report.error = t_interval.mean_interval(report.forks, _SCORE_ALPHA).high - mean
        report.cv = t_interval.stdev(report.forks) / mean


def _add_trials(report: CaseScores, run: Run, case: Case) -> None:
    evidence = case.evidence
    *base, head = samples.fork_scores(case, evidence.trials)
    report.score = float(np.mean(head))
    report.forks = head
    if base:
        report.base_score = float(np.mean(base[0]))
        report.base_forks = base[0]
        report.pairs = [math.expm1(costs.log_value(pair)) for pair in evidence.trials]
    report.allocation = None if run.diagnostic else _allocation(evidence.trials)
    report.plan = evidence.plan
    report.control = _control(evidence)
    report.control_waiver = evidence.control_waiver
    report.seconds = evidence.pilot_seconds + evidence.measured_seconds
    is_simultaneous = evidence.plan is not None and evidence.plan.schedule != "forks"
    report.noise = noise.split(evidence.trials, lockstep=is_simultaneous)
    for side, *forks in zip(case.spec.sides, *(pair.forks for pair in evidence.trials), strict=True):
        busy = list(filter(noise.jit_is_busy, forks))
        if case.spec.mode != "ss" and len(busy) > len(forks) / 2:
            report.warnings.append(notice("jit-busy", side=run.sides[side].name))


def _control(evidence: Evidence) -> ControlReport | None:
    """Return how much of JMH's own run was covered: by the controls, or by pairs that run as declared."""
    plans = [control.plan for control in evidence.controls]
    if evidence.plan and evidence.plan.is_declared:
        plans.append(evidence.plan)
    if not plans:
        return None
    paired = (control.trial for control in evidence.controls if len(control.trial.forks) > 1)
    changes = [math.expm1(costs.log_value(pair)) for pair in paired]
    return ControlReport(max(plan.total_seconds for plan in plans), evidence.declared_seconds, changes)


def _allocation(trials: Sequence[ForkPair]) -> AllocatedBytes | None:
    """Return the mean bytes per operation. The change has an interval, as the JIT removes objects in some forks."""
    rows = ([costs.bytes_per_operation(fork) for fork in pair.forks] for pair in trials)
    known = np.array([row for row in rows if None not in row], dtype=float)
    if not known.size:
        return None
    *base, head = map(float, known.mean(axis=0))
    gains = list(known[:, -1] - known[:, 0])
    change = t_interval.mean_interval(gains, _ALLOCATION_ALPHA) if base and len(gains) > 1 else None
    return AllocatedBytes(head, base[0] if base else None, change)


def _add_readings(report: CaseScores, run: Run, case: Case) -> None:
    sides: list[Reading | None] = [None, *case.evidence.readings]
    base, head = (case.evidence.readings[0], None) if case.spec.only_in == "base" else sides[-2:]
    report.unit = case.evidence.readings[-1].unit
    report.seconds = case.evidence.seconds or None
    report.threads = case.evidence.threads or None
    report.java = case.evidence.readings[-1].setup.get("java", report.java)
    if base:
        report.base_score = readings.score(base)
        report.base_forks = base.forks
        report.base_metrics = base.metrics or None
    if head:
        report.score = readings.score(head)
        report.forks = head.forks or None
        report.metrics = head.metrics or None
        report.error = head.error
        report.step = head.step or None
        if (allocated := _printed_allocation(head)) is not None:
            report.allocation = AllocatedBytes(allocated, _printed_allocation(base) if base else None)
    # The sides of a diff were measured apart, and make no pairs.
    if run.has_two_sides and not (case.spec.only_in or run.diagnostic or run.kind == "diff"):
        report.pairs = list(map(math.expm1, samples.log_changes_in_time(case)))
    if any(readings.rounding(readings.score(side), side.step) > _COARSE for side in case.evidence.readings):
        report.warnings.append(notice("coarse"))


def _printed_allocation(reading: Reading) -> float | None:
    """Return the bytes per operation, rounded because JMH spreads its own few bytes over the operations."""
    return next((round(metric.score, 1) for metric in reading.metrics if metric.name in samples.ALLOCATION_NAMES), None)

"""Computing the report model from a stored run."""

import math

import numpy as np

from benchwhy.analysis import costs, noise, readings, student, verdict, warmup
from benchwhy.analysis.looks import Looks, fewest_pairs
from benchwhy.analysis.unpaired import Suite
from benchwhy.notices import notice
from benchwhy.report import printed, sweeps
from benchwhy.report.model import Allocation, CaseReport, Report
from benchwhy.results import SCHEMA, Case, Run

_ALLOCATION_ALPHA = 0.01
_HIGH_CV = 0.05


def summarise(run: Run) -> Report:
    """Return the report of a run, finished or not."""
    compared, suite = run.compared, printed.suite_of(run.cases) if run.kind == "diff" else None
    cases = [summarise_case(run, case, compared, suite) for case in run.cases]
    return Report(
        SCHEMA,
        run.kind,
        run.diagnostic,
        run.version,
        run.created,
        run.finished,
        run.seconds,
        run.sides,
        run.notices,
        cases,
        run.failure,
        run.machine,
        [] if run.diagnostic else sweeps.fitted(cases, run.over, compared=run.has_two_sides),
        run.shard,
        run.bisection.culprit if run.bisection else None,
        run.bisection,
    )


def summarise_case(run: Run, case: Case, compared: int | None = None, suite: Suite | None = None) -> CaseReport:
    """Return the report of one case. Whoever makes many passes the run's `compared`; a diff's cases need its suite."""
    made = CaseReport(case.benchmark, case.params, case.mode, list(case.notices), run.sides[case.sides[-1]].java)
    made.failure, made.profiles = case.failure, case.profiles or None
    made.hang, made.locks, made.machine = case.hang, case.locks or None, case.machine
    if case.trials or any(profile.nanos_per_operation for profile in case.profiles):
        made.threads, made.unit = case.threads, costs.unit(case.mode, case.unit_nanos)
        made.direction = "higher" if case.mode == "thrpt" else "lower"
        made.jvm_flags = case.jvm_flags[-1] if case.jvm_flags else None
    if case.trials:
        _add_scores(made, run, case)
    elif case.readings:
        printed.add_scores(made, case)
    if run.has_two_sides and not run.diagnostic:
        fixed = run.fixed_pairs or 0
        _add_verdict(
            made,
            case,
            Looks(case.among or compared or run.compared, bool(fixed), run.resumes, case.measured < fixed),
            suite,
        )
    if case.explanation:
        made.explanation, made.suspects = case.explanation, case.explanation.suspects
        made.change = made.change or case.explanation.change
    if case.failure or any(profile.failure for profile in case.profiles):
        made.verdict = "failed"
    doubtful = made.verdict == "inconclusive" or (run.kind == "run" and (made.cv or 0) > _HIGH_CV)
    if made.noise and doubtful:
        source = made.noise.dominant
        made.warnings.append(notice(f"noisy-{source.replace('_', '-')}", share=getattr(made.noise, source)))
    return made


def _add_scores(made: CaseReport, run: Run, case: Case) -> None:
    sides = list(zip(*(trial.forks for trial in case.trials), strict=True))
    *base, head = (
        [costs.score(costs.nanos_per_operation(fork), case.mode, case.unit_nanos) for fork in side] for side in sides
    )
    made.forks, made.score = head, float(np.mean(head))
    printed.add_scatter(made, head)
    if base:
        made.base_score, made.base_forks = float(np.mean(base[0])), base[0]
        made.pairs = [math.expm1(costs.log_value(trial)) for trial in case.trials]
    made.allocation = None if run.diagnostic else _allocation(case)
    made.plan, made.seconds = case.plan, case.pilot_seconds + sum(trial.seconds for trial in case.trials)
    made.noise = noise.split(case.trials, lockstep=case.plan is not None and case.plan.schedule == "lockstep")
    for place, forks in zip(case.sides, sides, strict=True):
        if case.mode != "ss" and 2 * sum(map(warmup.jit_is_busy, forks)) > len(forks):
            made.warnings.append(notice("jit-busy", side=run.sides[place].name))


def _allocation(case: Case) -> Allocation | None:
    """Forks of the same code can allocate differently, as the JIT removes some objects in one and not in another."""
    rows = ([costs.bytes_per_operation(fork) for fork in trial.forks] for trial in case.trials)
    known = np.array([row for row in rows if None not in row], dtype=float)
    if not known.size:
        return None
    *base, head = map(float, known.mean(axis=0))
    gains = list(known[:, -1] - known[:, 0])
    change = student.mean_interval(gains, _ALLOCATION_ALPHA) if base and len(gains) > 1 else None
    return Allocation(head, base[0] if base else None, change)


def _add_verdict(made: CaseReport, case: Case, looks: Looks, suite: Suite | None) -> None:
    """A case without a threshold, as in `scale`, gets its change and no verdict."""
    if case.only_in:
        made.verdict = "added" if case.only_in == "head" else "removed"
        return
    if suite is None:
        values = readings.paired(case.readings, case.mode) if case.readings else list(map(math.log1p, made.pairs or []))
        made.pairs, alpha = list(map(math.expm1, values)) or None, looks.alpha(len(values))
        made.change, made.confidence = verdict.change(values, alpha), 1 - alpha if len(values) > 1 else None
    elif case.readings:
        made.change = printed.unpaired_change(made, case, suite)
    if made.change and case.readings:
        made.change = readings.blurred(made.change, case.readings[0], case.readings[1], case.mode)
    if case.threshold:
        made.threshold, made.verdict = case.threshold, verdict.judge(made.change, case.threshold)
    if made.verdict == "inconclusive" and not case.failure:
        if suite is None:
            _add_what_would_settle(made, case, looks)
        elif made.confidence:
            made.warnings.append(notice("more-forks"))


def _add_what_would_settle(made: CaseReport, case: Case, looks: Looks) -> None:
    values = list(map(math.log1p, made.pairs or []))
    if len(values) < (fewest := fewest_pairs(looks.alpha(len(values)))):
        enough = fewest if looks.fixed else next(looks.planned())[0]
        made.warnings.append(notice("few-pairs", needed=max(enough, len(values) + 1)))
    if made.change is None or notice("coarse") in made.warnings:
        return
    if needed := verdict.pairs_to_decide(values, looks, case.threshold or 0):
        made.seconds_to_settle = case.pilot_seconds + needed * ((made.seconds or 0) - case.pilot_seconds) / len(values)
        made.warnings.append(notice("needs-time", needed=needed, seconds=made.seconds_to_settle))
    else:
        made.warnings.append(notice("out-of-reach"))

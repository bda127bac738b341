"""Computing the report model from a stored run."""

import math

import numpy as np

from benchwhy.analysis import costs, noise, verdict, warmup
from benchwhy.analysis.looks import Looks, fewest_pairs
from benchwhy.notices import notice
from benchwhy.report.model import Allocation, CaseReport, Report
from benchwhy.results import SCHEMA, Case, Run

# JMH's own level for the error of a score.
_SCORE_ALPHA = 0.001
_ALLOCATION_ALPHA = 0.01
_HIGH_CV = 0.05


def summarise(run: Run) -> Report:
    """Return the report of a run, finished or not."""
    cases = [summarise_case(run, case) for case in run.cases]
    return Report(
        SCHEMA,
        run.kind,
        run.diagnostic,
        run.version,
        run.created,
        run.finished,
        run.seconds,
        run.machine,
        run.sides,
        run.notices,
        cases,
        run.failure,
    )


def summarise_case(run: Run, case: Case) -> CaseReport:
    """Return the report of one case."""
    made = CaseReport(case.benchmark, case.params, case.mode, run.sides[case.sides[-1]].java, list(case.notices))
    made.failure, made.profiles = case.failure, case.profiles or None
    if case.trials or case.profiles:
        made.threads, made.unit = case.threads, costs.unit(case.mode, case.unit_nanos)
        made.direction = "higher" if case.mode == "thrpt" else "lower"
        made.jvm_flags = case.jvm_flags[-1] if case.jvm_flags else None
    if case.trials:
        _add_scores(made, run, case)
    if run.kind == "compare":
        _add_verdict(made, run, case)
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
    if len(head) > 1:
        made.error = verdict.mean_interval(head, _SCORE_ALPHA).high - made.score
        made.cv = float(np.std(head, ddof=1)) / made.score
    if base:
        made.base_score = float(np.mean(base[0]))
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
    change = verdict.mean_interval(gains, _ALLOCATION_ALPHA) if base and len(gains) > 1 else None
    return Allocation(head, base[0] if base else None, change)


def _add_verdict(made: CaseReport, run: Run, case: Case) -> None:
    if case.only_in:
        made.verdict = "added" if case.only_in == "head" else "removed"
        return
    looks, values = Looks(run.compared, fixed=run.fixed_pairs is not None), list(map(math.log1p, made.pairs or []))
    alpha, threshold = looks.alpha(len(values)), case.threshold or 0
    made.threshold, made.change = threshold, verdict.change(values, alpha)
    made.verdict = verdict.judge(made.change, threshold)
    made.confidence = 1 - alpha if made.change else None
    if made.verdict != "inconclusive" or case.failure:
        return
    if len(values) < fewest_pairs(alpha):
        enough = fewest_pairs(alpha) if looks.fixed else next(looks.planned())[0]
        made.warnings.append(notice("few-pairs", needed=max(enough, len(values) + 1)))
    if made.change and (needed := verdict.pairs_to_decide(values, looks, threshold)):
        made.seconds_to_settle = case.pilot_seconds + needed * float(np.mean([trial.seconds for trial in case.trials]))
        made.warnings.append(notice("needs-time", needed=needed, seconds=made.seconds_to_settle))
    elif made.change:
        made.warnings.append(notice("out-of-reach"))

"""Computing the report model from a stored run."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from benchwhy.analysis import agreement, comparison, costs, external_scores, growth, judgement, noise, samples, warmup
from benchwhy.analysis.judgement import Judgement
from benchwhy.model import metrics
from benchwhy.model.metrics import CV, Comparison
from benchwhy.model.notices import Failure, Notice, notice
from benchwhy.model.report import Allocation, CaseReport, ControlReport, Report
from benchwhy.model.run import SCHEMA, Case, Run
from benchwhy.stats import t_interval
from benchwhy.stats.alpha_spending import fewest_pairs
from benchwhy.stats.unpaired import UnpairedTest
from benchwhy.text.messages import Messages

_ALLOCATION_ALPHA = 0.01
_HIGH_CV = 0.05


def summarise(run: Run) -> Report:
    """Return the report of a run, finished or not."""
    compared, suite = run.compared, judgement.suite_of(run.cases, run.gate) if run.kind == "diff" else None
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
        [*run.notices, *_unused_metrics(run, cases)],
        cases,
        run.failure,
        run.machine,
        [] if run.diagnostic else growth.fitted(cases, run.over, compared=run.has_two_sides),
        run.shard,
        run.bisection.culprit if run.bisection else None,
        run.bisection,
        run.gate.strict,
    )


def in_english(report: Report) -> Report:
    """Return a report as report.json gives it, where every failure is English text."""
    english = Messages("en")

    def text(failure: Failure | str | None) -> str | None:
        return None if failure is None else english.failure(failure)

    def of_case(case: CaseReport) -> CaseReport:
        profiles = case.profiles and [replace(profile, failure=text(profile.failure)) for profile in case.profiles]
        return replace(case, failure=text(case.failure), base_failure=text(case.base_failure), profiles=profiles)

    return replace(report, failure=text(report.failure), cases=list(map(of_case, report.cases)))


def summarise_case(run: Run, case: Case, compared: int | None = None, suite: UnpairedTest | None = None) -> CaseReport:
    """Return the report of one case. Whoever makes many passes the run's `compared`; a diff's cases need its suite."""
    made = CaseReport(case.benchmark, case.params, case.mode, list(case.notices), run.sides[case.sides[-1]].java)
    made.failure, made.base_failure, made.profiles = case.failure, case.base_failure, case.profiles or None
    made.hang, made.locks, made.machine = case.hang, case.locks or None, case.machine
    if case.trials or any(profile.nanos_per_operation for profile in case.profiles):
        made.threads, made.unit = case.threads, costs.unit(case.mode, case.unit_nanos)
        made.direction = "higher" if case.mode == "thrpt" else "lower"
        made.jvm_flags = case.jvm_flags[-1] if case.jvm_flags else None
    if case.trials:
        _add_scores(made, run, case)
    elif case.readings:
        external_scores.add_scores(made, case)
    if run.has_two_sides and case.only_in and not run.diagnostic:
        made.verdict = "added" if case.only_in == "head" else "removed"
    elif not run.diagnostic:
        judged = judgement.judge(case, run.gate, judgement.looks_at(run, case, compared), suite)
        made.comparisons = _comparisons(judged) or None
        if run.has_two_sides:
            _add_verdict(made, run, case, judged, suite)
    if case.explanation:
        made.explanation, made.suspects = case.explanation, case.explanation.suspects
        made.change = made.change or case.explanation.change
    if case.failure or any(profile.failure for profile in case.profiles):
        made.verdict = "failed"
    is_time_in_doubt = (
        made.verdict == "inconclusive" and made.comparisons and made.comparisons[0].verdict == made.verdict
    )
    if made.noise and (is_time_in_doubt or (run.kind == "run" and (made.cv or 0) > _HIGH_CV)):
        source = made.noise.dominant
        made.warnings.append(notice(f"noisy-{source.replace('_', '-')}", share=getattr(made.noise, source)))
    return made


def _add_scores(made: CaseReport, run: Run, case: Case) -> None:
    sides = list(zip(*(trial.forks for trial in case.trials), strict=True))
    *base, head = (
        [costs.score(costs.nanos_per_operation(fork), case.mode, case.unit_nanos) for fork in side] for side in sides
    )
    made.forks, made.score = head, float(np.mean(head))
    external_scores.add_scatter(made, head)
    if base:
        made.base_score, made.base_forks = float(np.mean(base[0])), base[0]
        made.pairs = [math.expm1(costs.log_value(trial)) for trial in case.trials]
    made.allocation = None if run.diagnostic else _allocation(case)
    made.plan, made.seconds = case.plan, case.pilot_seconds + sum(trial.seconds for trial in case.trials)
    made.control = _control(case)
    made.noise = noise.split(case.trials, lockstep=case.plan is not None and case.plan.schedule != "forks")
    for place, forks in zip(case.sides, sides, strict=True):
        if case.mode != "ss" and 2 * sum(map(warmup.jit_is_busy, forks)) > len(forks):
            made.warnings.append(notice("jit-busy", side=run.sides[place].name))


def _control(case: Case) -> ControlReport | None:
    """Return how much of JMH's own run was seen: by the controls, or by pairs that run as declared."""
    plans = [control.plan for control in case.controls] + ([case.plan] if case.plan and case.plan.is_declared else [])
    if not plans:
        return None
    paired = [control.trial for control in case.controls if len(control.trial.forks) > 1]
    changes = [math.expm1(costs.log_value(trial)) for trial in paired]
    return ControlReport(max(plan.iteration_seconds for plan in plans), case.declared_seconds, changes)


def _allocation(case: Case) -> Allocation | None:
    """Forks of the same code can allocate differently, as the JIT removes some objects in one and not in another."""
    rows = ([costs.bytes_per_operation(fork) for fork in trial.forks] for trial in case.trials)
    known = np.array([row for row in rows if None not in row], dtype=float)
    if not known.size:
        return None
    *base, head = map(float, known.mean(axis=0))
    gains = list(known[:, -1] - known[:, 0])
    change = t_interval.mean_interval(gains, _ALLOCATION_ALPHA) if base and len(gains) > 1 else None
    return Allocation(head, base[0] if base else None, change)


def _comparisons(judged: Judgement) -> list[Comparison]:
    """Return the metrics that have a value, and each side's coefficient of variation over its forks."""
    found = [each for each in judged.comparisons if each.base is not None or each.head is not None]
    sides = judged.tests[0].samples.sides if judged.tests else []
    if sides and all(len(side) > 1 and fmean(side) for side in sides):
        variations = [[t_interval.stdev(side) / fmean(side)] for side in sides]
        found.append(comparison.describe(samples.Samples(CV, "", variations, None)))
    return found


def _add_verdict(made: CaseReport, run: Run, case: Case, judged: Judgement, suite: UnpairedTest | None) -> None:
    """A case without a threshold, as in `scale`, gets its change and no verdict."""
    if judged.tests:
        made.change = judged.comparisons[0].change
        if suite:
            external_scores.add_confidence(made, judged.tests[0].samples, suite.alpha * judged.looks.share)
        else:
            made.pairs = list(map(math.expm1, judged.tests[0].differences))
            made.confidence = 1 - judged.looks.alpha(judged.pairs) if judged.pairs > 1 else None
    made.threshold = case.threshold
    # Pairs that were measured before the base failed may show a slowdown, or leave room for one.
    if case.base_failure and not (judged.tests and judged.verdict in {"slower", "inconclusive"}):
        made.verdict = "added"
    elif not judged.tests and not case.failure:
        made.verdict = "not-measured"
    elif case.threshold:
        made.verdict = judged.verdict
        doubt = "agrees" if case.has_failed else agreement.of(case, run.gate, slower=judged.verdict == "slower")
        if doubt != "agrees":
            made.verdict = "inconclusive"
            made.warnings.append(notice("no-control") if doubt == "unchecked" else notice("control-differs"))
            for each in judged.deciding:
                each.verdict = "inconclusive"
        elif not case.failure:
            made.warnings += _why_undecided(made, case, judged, unpaired=suite is not None)
    if case.base_failure:
        made.warnings.append(notice("base-failed"))


def _why_undecided(made: CaseReport, case: Case, judged: Judgement, *, unpaired: bool) -> Iterator[Notice]:
    yield from (notice("metric-missing", metric=each.metric) for each in judged.deciding if each.head is None)
    if judged.shifted:
        yield notice("counters-shifted", names=", ".join(judged.shifted))
    if not judged.deciding:
        yield notice("nothing-gated")
    if made.verdict != "inconclusive" or all(each.verdict != "inconclusive" for each in judged.deciding):
        return
    if unpaired:
        yield from [notice("more-forks")] if made.confidence else []
        return
    looks, pairs = judged.looks, judged.pairs
    if pairs < (fewest := fewest_pairs(looks.alpha(pairs))):
        enough = fewest if looks.fixed else next(looks.planned())[0]
        yield notice("few-pairs", needed=max(enough, pairs + 1))
    needs = judged.pairs_to_decide()
    if pairs > 1 and None not in needs:
        needed = max(filter(None, needs))
        made.seconds_to_settle = case.pilot_seconds + needed * ((made.seconds or 0) - case.pilot_seconds) / pairs
        yield notice("needs-time", needed=needed, seconds=made.seconds_to_settle)
    elif pairs > 1 and notice("coarse") not in made.warnings:
        yield notice("out-of-reach")


def _unused_metrics(run: Run, cases: Sequence[CaseReport]) -> Iterator[Notice]:
    """Yield a warning for each name in the gate or its rules that no case has, as a misspelt one would gate nothing."""
    seen = {each.metric for case in cases for each in case.comparisons or []}
    if seen and run.finished and not run.shard:
        seen |= {*map(metrics.family, seen), *metrics.GATED_BY_DEFAULT}
        named = {*run.gate.rules, *(run.gate.metrics or [])}
        yield from (notice("metric-unused", metric=name) for name in sorted(named - seen))

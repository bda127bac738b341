"""The report model, computed from a stored run."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

from msgspec.structs import replace

from benchwhy.analysis import agreement, comparison, growth, judgement, samples, scores
from benchwhy.analysis.judgement import Judgement
from benchwhy.model import metrics
from benchwhy.model.metrics import CV, Comparison
from benchwhy.model.notices import Failure, Notice, notice
from benchwhy.model.report import CaseReport, Report
from benchwhy.model.run import SCHEMA, Case, Run
from benchwhy.stats import t_interval
from benchwhy.stats.alpha_spending import fewest_pairs
from benchwhy.stats.unpaired import ALLOWANCE, UnpairedTest
from benchwhy.text.messages import Messages

_HIGH_CV = 0.05


def summarise(run: Run) -> Report:
    """Return the report of a run, finished or not."""
    compared, unpaired = run.compared, judgement.unpaired_test(run.cases, run.gate) if run.kind == "diff" else None
    cases = [summarise_case(run, case, compared, unpaired) for case in run.cases]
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
        run.unreached_changes or [],
        run.accepted,
    )


def in_english(report: Report) -> Report:
    """Return a report as report.json gives it, where every failure is English text."""
    english = Messages("en")

    def text(failure: Failure | str | None) -> str | None:
        return None if failure is None else english.failure(failure)

    def case_in_english(case: CaseReport) -> CaseReport:
        profiles = case.profiles and [replace(profile, failure=text(profile.failure)) for profile in case.profiles]
        return replace(case, failure=text(case.failure), base_failure=text(case.base_failure), profiles=profiles)

    return replace(report, failure=text(report.failure), cases=list(map(case_in_english, report.cases)))


def summarise_case(
    run: Run, case: Case, compared: int | None = None, unpaired: UnpairedTest | None = None
) -> CaseReport:
    """Return the report of one case. `compared` saves counting the run's cases, and a diff needs its `unpaired`."""
    report = CaseReport(case.benchmark, case.params, case.mode, list(case.notices))
    scores.add(report, run, case)
    _add_verdict(report, run, case, compared, unpaired)
    report.reach, report.reached_by = case.reach, case.reach.by if case.reach else None
    report.at_most = report.largest_slowdown if report.verdict == "inconclusive" else None
    _add_diagnosis(report, case)
    return report


def _add_diagnosis(report: CaseReport, case: Case) -> None:
    report.failure, report.base_failure = case.failure, case.base_failure
    report.hang, report.locks, report.profiles = case.hang, case.locks or None, case.profiles or None
    report.instability = case.instability
    if case.explanation:
        report.explanation, report.suspects = case.explanation, case.explanation.suspects


def _add_verdict(report: CaseReport, run: Run, case: Case, compared: int | None, unpaired: UnpairedTest | None) -> None:
    """Fill in the comparisons, the change in time and the verdict, and warn of what leaves them in doubt."""
    if run.has_two_sides and case.only_in and not run.diagnostic:
        report.verdict = "added" if case.only_in == "head" else "removed"
    elif case.reach and not case.is_due:
        report.verdict = "not-reached"
    elif not run.diagnostic:
        judged = judgement.judge(case, run.gate, judgement.alpha_spending_of(run, case, compared), unpaired)
        report.comparisons = _comparisons(judged) or None
        if run.has_two_sides:
            _add_change(report, judged, unpaired)
            _decide(report, run, case, judged, unpaired)
    if case.explanation:
        report.change = report.change or case.explanation.change
    if case.failure or any(profile.failure for profile in case.profiles):
        report.verdict = "failed"
    is_time_in_doubt = report.comparisons and report.comparisons[0].verdict == report.verdict == "inconclusive"
    if report.noise and (is_time_in_doubt or (run.kind == "run" and (report.cv or 0) > _HIGH_CV)):
        source = report.noise.dominant
        report.warnings.append(notice(f"noisy-{source.replace('_', '-')}", share=getattr(report.noise, source)))


def _comparisons(judged: Judgement) -> list[Comparison]:
    """Return the metrics that have a value, and each side's coefficient of variation over its forks."""
    results = [result for result in judged.comparisons if result.base is not None or result.head is not None]
    sides = judged.tests[0].samples.sides if judged.tests else []
    if sides and all(len(side) > 1 and fmean(side) for side in sides):
        variations = [[t_interval.stdev(side) / fmean(side)] for side in sides]
        results.append(comparison.describe(samples.Samples(CV, "", variations, None)))
    return results


def _add_change(report: CaseReport, judged: Judgement, unpaired: UnpairedTest | None) -> None:
    if not judged.tests:
        return
    report.change = judged.comparisons[0].change
    if not unpaired:
        report.confidence = 1 - judged.looks.alpha(judged.pairs) if judged.pairs > 1 else None
    elif min(map(len, judged.tests[0].samples.sides)) > 1:
        report.confidence = 1 - unpaired.alpha * judged.looks.share
    else:
        report.warnings.append(notice("one-fork", factor=math.exp(ALLOWANCE)))


def _decide(report: CaseReport, run: Run, case: Case, judged: Judgement, unpaired: UnpairedTest | None) -> None:
    """Fill in the verdict of a case with two sides. A case without a threshold, as in `scale`, gets none."""
    report.threshold = case.threshold
    # Pairs that were measured before the base failed may show a slowdown, or leave room for one.
    if case.base_failure and not (judged.tests and judged.verdict in {"slower", "inconclusive"}):
        report.verdict = "added"
    elif not judged.tests and not case.failure:
        report.verdict = "not-measured"
    elif case.threshold:
        report.verdict = judged.verdict
        control = "agrees" if case.has_failed else agreement.of(case, run.gate, slower=judged.verdict == "slower")
        if control != "agrees":
            report.verdict = "inconclusive"
            report.warnings.append(notice("no-control") if control == "unchecked" else notice("control-differs"))
            for result in judged.deciding:
                result.verdict = "inconclusive"
        elif not case.failure:
            report.warnings += _why_undecided(report, case, judged, is_unpaired=unpaired is not None)
    if case.base_failure:
        report.warnings.append(notice("base-failed"))


def _why_undecided(report: CaseReport, case: Case, judged: Judgement, *, is_unpaired: bool) -> Iterator[Notice]:
    yield from (notice("metric-missing", metric=result.metric) for result in judged.deciding if result.head is None)
    if judged.shifted:
        yield notice("counters-shifted", names=", ".join(judged.shifted))
    if not judged.deciding:
        yield notice("nothing-gated")
    if report.verdict != "inconclusive" or all(result.verdict != "inconclusive" for result in judged.deciding):
        return
    if is_unpaired:
        if report.confidence:
            yield notice("more-forks")
        return
    spending, pairs = judged.looks, judged.pairs
    if pairs < (fewest := fewest_pairs(spending.alpha(pairs))):
        enough = fewest if spending.fixed else next(spending.planned())[0]
        yield notice("few-pairs", needed=max(enough, pairs + 1))
    needs = judged.pairs_to_decide()
    if pairs > 1 and None not in needs:
        needed = max(filter(None, needs))
        report.seconds_to_settle = case.pilot_seconds + needed * ((report.seconds or 0) - case.pilot_seconds) / pairs
        yield notice("needs-time", needed=needed, seconds=report.seconds_to_settle)
    elif pairs > 1 and notice("coarse") not in report.warnings:
        yield notice("out-of-reach")


def _unused_metrics(run: Run, cases: Sequence[CaseReport]) -> Iterator[Notice]:
    """Yield a warning for each name in the gate or its rules that no case has, as a misspelt one would gate nothing."""
    present = {result.metric for case in cases for result in case.comparisons or []}
    if present and run.finished and not run.shard:
        present |= {*map(metrics.family, present), *metrics.GATED_BY_DEFAULT}
        named = {*run.gate.rules, *(run.gate.metrics or [])}
        yield from (notice("metric-unused", metric=name) for name in sorted(named - present))

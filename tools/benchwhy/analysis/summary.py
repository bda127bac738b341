"""The report model, computed from a stored run."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

from msgspec.structs import replace

from benchwhy.analysis import comparison, coverage, false_alarms, growth, judgement, samples, scores, status
from benchwhy.analysis.judgement import Judgement, PairEvidence
from benchwhy.model import metrics
from benchwhy.model.case import Case
from benchwhy.model.errors import Status
from benchwhy.model.metrics import ALARMS, ALLOCATION, CLEARED, CV, Comparison
from benchwhy.model.notices import Failure, Notice, notice
from benchwhy.model.reach import Reach
from benchwhy.model.report import CaseReport, Report
from benchwhy.model.run import SCHEMA, Run
from benchwhy.stats import clearing, t_interval
from benchwhy.stats.unpaired import ALLOWANCE, UnpairedTest
from benchwhy.text import number_format
from benchwhy.text.messages import Messages

_HIGH_CV = 0.05


def summarise(run: Run) -> Report:
    """Return the report of a run, finished or not."""
    sharing = false_alarms.sharing_cases(run)
    unpaired = judgement.unpaired_test(run.cases, run.gate) if run.kind == "diff" else None
    judged = [_judge(run, case, sharing, unpaired) for case in run.cases]
    cases = [_case_report(run, *each) for each in zip(run.cases, judged, strict=True)]
    report = Report(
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
        run.gate.allows_undecided,
        changed_settings=run.changed_settings,
        settings_from=run.settings_from,
        change_coverage=run.change_coverage,
        spot_checks=sum(case.allocation.is_spot_checked for case in run.cases),
    )
    if status.fails_closed(run):
        _add_coverage(report, run, judged)
    report.status = status.of_report(report)
    return report


def in_english(report: Report) -> Report:
    """Return a report as report.json gives it, where every failure is English text."""
    english = Messages("en")

    def text(failure: Failure | str | None) -> str | None:
        return None if failure is None else english.failure(failure)

    def worded(warnings: Sequence[Notice]) -> list[Notice]:
        return list(map(english.worded, warnings))

    def case_in_english(case: CaseReport) -> CaseReport:
        profiles = case.profiles and [replace(profile, failure=text(profile.failure)) for profile in case.profiles]
        return replace(
            case,
            failure=text(case.failure),
            base_failure=text(case.base_failure),
            profiles=profiles,
            warnings=worded(case.warnings),
        )

    cases = list(map(case_in_english, report.cases))
    return replace(report, failure=text(report.failure), warnings=worded(report.warnings), cases=cases)


def summarise_case(run: Run, case: Case, sharing: int | None = None) -> CaseReport:
    """Return the report of one case that was measured in pairs. `sharing` saves counting the run's cases."""
    return _case_report(run, case, _judge(run, case, sharing, None))


def _judge(run: Run, case: Case, sharing: int | None, unpaired: UnpairedTest | None) -> Judgement:
    return judgement.judge(case, run.gate, false_alarms.spending_of(run, case, sharing), unpaired)


def _add_coverage(report: Report, run: Run, judged: Sequence[Judgement]) -> None:
    changes = coverage.to_examine(run.cases)
    examines = (each.examines or case.accepted for each, case in zip(judged, report.cases, strict=True))
    report.unexamined_changes = sorted(coverage.unexamined(changes, examines))
    was_missed = any(case.verdict in ALARMS and case.reach == Reach("looks-different") for case in report.cases)
    if was_missed and report.change_coverage:
        report.change_coverage = report.change_coverage.doubted()
        report.unreached_changes = []
    report.examined_changes = len(set().union(*changes)) - len(report.unexamined_changes)


def _case_report(run: Run, case: Case, judged: Judgement) -> CaseReport:
    report = CaseReport(case.spec.benchmark, case.spec.params, case.spec.mode, list(case.evidence.notices))
    if case.evidence.fails_in_base:
        report.warnings.append(notice("base-fails-too"))
    scores.add(report, run, case)
    if not run.diagnostic:
        _add_verdict(report, run, case, judged)
    if run.kind == "run" and run.finished and not (case.evidence.measured or case.evidence.failure):
        report.verdict = "not-measured"
    report.reach = case.impact.reach
    report.reached_by = case.impact.reach.by if case.impact.reach else None
    _add_diagnosis(report, case)
    report.warnings += _source_of_noise(report, run)
    return report


def _add_diagnosis(report: CaseReport, case: Case) -> None:
    report.failure = case.evidence.failure
    report.base_failure = case.evidence.base_failure
    report.fails_in_base = case.evidence.fails_in_base
    report.hang = case.evidence.hang
    report.locks = case.diagnosis.locks or None
    report.profiles = case.diagnosis.profiles or None
    report.instability = case.diagnosis.instability
    if case.diagnosis.explanation:
        report.explanation = case.diagnosis.explanation
        report.suspects = case.diagnosis.explanation.suspects
        report.change = report.change or case.diagnosis.explanation.change
    # A diagnostic run's scores are never judged, but it can fail.
    has_failed_profile = any(profile.failure for profile in case.diagnosis.profiles)
    if report.verdict is None and (case.evidence.failure or has_failed_profile):
        report.verdict = "failed"
        report.status = Status.FAILED


def _add_verdict(report: CaseReport, run: Run, case: Case, judged: Judgement) -> None:
    """Fill in the verdict, the comparisons and the change in time, and warn of what leaves them in doubt."""
    report.verdict = judged.verdict
    report.undecided = judged.reason
    report.suspected = judged.suspected
    report.accepted = status.is_accepted(run, case, judged)
    report.status = status.of_case(run, case, judged)
    if case.is_due:
        report.comparisons = _comparisons(judged) or None
    if case.is_due and run.has_two_sides:
        report.threshold = case.allocation.threshold
        report.at_most = judged.at_most
        _add_change(report, judged.pairs)
        if case.allocation.threshold and not case.evidence.failure:
            report.warnings += _why_undecided(report, case, judged)
    if case.evidence.base_failure:
        report.warnings.append(notice("base-failed"))


def _comparisons(judged: Judgement) -> list[Comparison]:
    """Return the metrics that have a value, and each side's coefficient of variation over its forks."""
    results = [result for result in judged.comparisons if result.base is not None or result.head is not None]
    time = judged.pairs.tests[0].samples if judged.pairs.tests else None
    if time and not time.is_lower_limit and all(len(side) > 1 and fmean(side) for side in time.sides):
        variations = [[t_interval.stdev(side) / fmean(side)] for side in time.sides]
        results.append(comparison.describe(samples.Samples(CV, "", variations, None)))
    return results


def _add_change(report: CaseReport, pairs: PairEvidence) -> None:
    if not pairs.tests:
        return
    test = pairs.tests[0]
    time = pairs.comparisons[0]
    report.change = time.change
    report.confidence = time.confidence
    if test.samples.is_lower_limit and time.change:
        report.at_least = time.change.low
        report.warnings.append(notice("overrun"))
    if test.unpaired and time.confidence is None:
        report.warnings.append(notice("one-fork", factor=math.exp(ALLOWANCE)))


def _why_undecided(report: CaseReport, case: Case, judged: Judgement) -> Iterator[Notice]:
    """Yield the warnings that say what leaves a case, or one of its metrics, without a verdict."""
    pairs = judged.pairs
    if judged.reason in {"no-control", "control-differs", "noisy-control"}:
        yield notice(judged.reason)
    elif pairs.tests:
        yield from (notice("metric-missing", metric=result.metric) for result in pairs.gated if result.head is None)
        if pairs.shifted:
            yield notice("counters-shifted", names=", ".join(pairs.shifted))
        if not pairs.gated:
            yield notice("nothing-gated")
    if judged.verdict in CLEARED:
        yield from (_left_open(result) for result in pairs.gated if result.verdict == "inconclusive")
    if judged.reason in {"few-pairs", "noise"} and report.at_least is None:
        yield from _what_would_settle(report, case, pairs)


def _left_open(result: Comparison) -> Notice:
    """Return the warning that says what a noisy metric of a cleared case rules out."""
    high = result.change.high if result.change else math.inf
    limit = number_format.size(high * max(1, result.base or 0)) if result.metric == ALLOCATION else f"{high:,.0%}"
    return notice("metric-noisy", metric=result.metric, limit=limit)


def _what_would_settle(report: CaseReport, case: Case, pairs: PairEvidence) -> Iterator[Notice]:
    if pairs.tests[0].unpaired:
        if report.confidence:
            yield notice("more-forks")
        return
    if pairs.count < clearing.FEWEST_PAIRS:
        yield notice("few-pairs", needed=clearing.FEWEST_PAIRS)
    if needed := pairs.pairs_to_decide():
        seconds_per_pair = ((report.seconds or 0) - case.evidence.pilot_seconds) / pairs.count
        report.seconds_to_settle = case.evidence.pilot_seconds + needed * seconds_per_pair
        yield notice("needs-time", needed=needed, seconds=report.seconds_to_settle)
    elif pairs.count > 1:
        yield notice("out-of-reach")


def _source_of_noise(report: CaseReport, run: Run) -> Iterator[Notice]:
    is_time_in_doubt = report.comparisons and report.comparisons[0].verdict == report.verdict == "inconclusive"
    if report.noise and (is_time_in_doubt or (run.kind == "run" and (report.cv or 0) > _HIGH_CV)):
        source = report.noise.dominant
        yield notice(f"noisy-{source.replace('_', '-')}", share=getattr(report.noise, source))


def _unused_metrics(run: Run, cases: Sequence[CaseReport]) -> Iterator[Notice]:
    """Yield a warning for each name in the gate or its rules that no case has, as a misspelt one would gate nothing."""
    present = {result.metric for case in cases for result in case.comparisons or []}
    if present and run.finished and not run.shard:
        present |= {*map(metrics.family, present), *metrics.GATED_BY_DEFAULT}
        named = {*run.gate.rules, *(run.gate.metrics or [])}
        yield from (notice("metric-unused", metric=name) for name in sorted(named - present))

"""judge(): a case's verdict from its pairs, controls and failures. The stop rule, the report and the status use it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from msgspec import structs

from benchwhy.analysis import agreement, comparison, counters, false_alarms, samples
from benchwhy.analysis.agreement import Agreement
from benchwhy.analysis.comparison import MetricTest
from benchwhy.model.case import Case
from benchwhy.model.metrics import (
    ALARMS,
    CLEARED,
    LARGE_SLOWDOWN,
    MEMORY,
    TAIL,
    TIME,
    Comparison,
    Gate,
    UndecidedReason,
    Verdict,
)
from benchwhy.stats import clearing
from benchwhy.stats.alpha_spending import AlphaSpending
from benchwhy.stats.unpaired import Margin, UnpairedTest

# A screening pair is barely warm, so only a head that it found twice as slow is suspected.
_SUSPECT_SCREENING = 1.0


@dataclass(frozen=True)
class PairEvidence:
    """What a case's pairs show, whatever its controls and failures do."""

    tests: list[MetricTest]
    comparisons: list[Comparison]  # One for each of `tests`, time first.
    looks: AlphaSpending  # The case's schedule, with the error rate of a gated metric other than memory.
    count: int
    shifted: list[str]  # The names of the counters that moved against each other.

    @cached_property
    def gated(self) -> list[Comparison]:
        """The gated comparisons that have a verdict."""
        return [result for result in self.comparisons if result.gated and result.verdict]

    @cached_property
    def undecided(self) -> list[tuple[MetricTest, Comparison]]:
        """The gated metrics that keep the case from being cleared."""
        both = zip(self.tests, self.comparisons, strict=True)
        undecided = [(test, result) for test, result in both if result.gated and result.verdict == "inconclusive"]
        if not any(result.metric == TIME for result in self.gated):
            return undecided
        return [(test, result) for test, result in undecided if not comparison.is_mere_noise(test, result)]

    @cached_property
    def verdict(self) -> Verdict:
        """The worst verdict of the gated metrics. Memory is `faster` or `not-slower` only if nothing else is gated."""
        verdicts = {result.verdict for result in self.gated}
        if "failed" in verdicts:
            return "failed"
        if "slower" in verdicts:
            return "slower"
        if self.undecided or self.shifted or not verdicts:
            return "inconclusive"
        timing = {result.verdict for result in self.gated if result.metric not in MEMORY} or verdicts
        if "faster" in timing:
            return "faster"
        return "not-slower" if "not-slower" in timing or "inconclusive" in verdicts else "unchanged"

    @property
    def is_final(self) -> bool:
        """Whether measuring may stop at this verdict. An alarm between two looks stands only if the run ends there."""
        if self.verdict not in ALARMS:
            return self.verdict != "inconclusive"
        return self.looks.is_planned(self.count) or comparison.is_overwhelming(self.tests[0])

    @property
    def is_suspect(self) -> bool:
        """Whether any gated metric points to a slowdown."""
        return any(result.suspected or result.verdict == "slower" for result in self.gated)

    @property
    def reads_worse(self) -> bool:
        """Whether the estimate of an undecided metric is past its threshold."""
        return any(result.change and comparison.reads_worse(test) for test, result in self.undecided)

    @property
    def largest_slowdown(self) -> float | None:
        """The highest upper limit of the gated times, or else of the other gated metrics. None rules nothing out."""
        times = [result for result in self.gated if result.metric not in {TAIL, *MEMORY}]
        return None if self.shifted else _highest_limit(times or self.gated)

    @property
    def rules_out_large_slowdown(self) -> bool:
        """Whether the case is cleared, or at least cannot be slower by LARGE_SLOWDOWN."""
        limit = self.largest_slowdown
        return self.verdict in CLEARED or (limit is not None and limit <= LARGE_SLOWDOWN)

    def pairs_to_decide(self) -> int | None:
        """Return the number of pairs that would decide the case if it went on as it began, unless none would."""
        needs = [comparison.pairs_to_decide(test, self.looks) for test, _ in self.undecided]
        return None if None in needs else max(filter(None, needs), default=None)

    def pairs_to_speed_up(self) -> int | None:
        """Return the number of pairs at which a cleared case would be `faster`, unless none would."""
        timing = (test for test in self.tests if test.gated and test.samples.metric not in MEMORY)
        return min(filter(None, (comparison.pairs_to_speed_up(test, self.looks) for test in timing)), default=None)


@dataclass(frozen=True)
class Judgement:
    """What is known of a case. A case with one side or no threshold has no verdict, unless it failed."""

    verdict: Verdict | None
    reason: UndecidedReason | None  # Why the verdict is `inconclusive` or `not-measured`.
    suspected: bool  # Whether something points to a slowdown that is neither confirmed nor refuted.
    pairs: PairEvidence
    control: Agreement

    @property
    def comparisons(self) -> list[Comparison]:
        """The pairs' comparisons. Those that a control should support, and does not, are `inconclusive`."""
        if self.control == "agrees":
            return self.pairs.comparisons
        return [
            structs.replace(result, verdict="inconclusive") if result.gated and result.verdict else result
            for result in self.pairs.comparisons
        ]

    @property
    def at_most(self) -> float | None:
        """The largest worsening that the evidence leaves possible in an undecided metric, or else in time."""
        if self.control != "agrees" or self.pairs.shifted or self.verdict not in {"inconclusive", *CLEARED}:
            return None
        undecided = [result for _, result in self.pairs.undecided]
        return _highest_limit(undecided) if undecided else self.pairs.largest_slowdown

    @property
    def examines(self) -> bool:
        """Whether the case has found the changes that it runs slower, or has ruled out a large slowdown in them."""
        if self.verdict in {"slower", *CLEARED}:
            return True
        return self.verdict == "inconclusive" and self.control == "agrees" and self.pairs.rules_out_large_slowdown


def judge(case: Case, gate: Gate, spending: AlphaSpending, unpaired: UnpairedTest | None = None) -> Judgement:
    """Return a case's verdict. `unpaired` is the error model for sides that were measured apart."""
    pairs = _evidence(case, gate, spending, unpaired)
    control: Agreement = "agrees"
    # After a failure no control can run, and none is asked for.
    if case.allocation.threshold and not case.evidence.has_failed:
        control = agreement.of(case, gate, pairs.verdict)
    verdict = _verdict(case, pairs, control)
    reason = _reason(pairs, control) if verdict in {"inconclusive", "not-measured"} else None
    suspected = verdict not in {"slower", None, *CLEARED} and _is_suspect(case, gate, pairs, control)
    return Judgement(verdict, reason, suspected, pairs, control)


def unpaired_test(cases: Sequence[Case], gate: Gate) -> UnpairedTest:
    """Return the error model of a diff's cases, from their times and their other gated ratios."""
    compared = [tests for case in cases if (tests := _tests(case, gate)) and len(tests[0].samples.sides) == 2]
    ratios = [
        test
        for test in chain.from_iterable(compared)
        if (test.gated or test.samples.metric == TIME) and test.samples.is_complete and test.samples.is_ratio
    ]
    margins = [Margin(math.log1p(test.limit), sum(test.samples.roundings())) for test in ratios]
    return UnpairedTest.of([test.sides for test in ratios], margins, len(compared))


def _verdict(case: Case, pairs: PairEvidence, control: Agreement) -> Verdict | None:
    if case.evidence.failure:
        return "failed"
    if len(case.spec.sides) < 2:
        return None
    if case.spec.only_in:
        return "added" if case.spec.only_in == "head" else "removed"
    if not case.is_due:
        return "not-reached"
    # Pairs that were measured before the base failed may show a slowdown, or leave room for one.
    if case.evidence.base_failure and not (pairs.tests and pairs.verdict in {"slower", "inconclusive"}):
        return "added"
    if not pairs.tests:
        return "not-measured"
    if not case.allocation.threshold:
        return None
    return pairs.verdict if control == "agrees" else "inconclusive"


def _reason(pairs: PairEvidence, control: Agreement) -> UndecidedReason:
    """Return the first reason that applies to an undecided case."""
    applies: dict[UndecidedReason, bool] = {
        "no-pairs": not pairs.tests,
        "no-control": control == "unchecked",
        "control-differs": control == "disagrees",
        "noisy-control": control == "noisy",
        "nothing-gated": not pairs.gated,
        "counters-shifted": bool(pairs.shifted),
        "metric-missing": all(result.head is None for _, result in pairs.undecided),
        "few-pairs": pairs.count < clearing.FEWEST_PAIRS,
        "rounding": all(comparison.is_too_coarse(test) for test, _ in pairs.undecided),
    }
    return next((reason for reason, is_true in applies.items() if is_true), "noise")


def _is_suspect(case: Case, gate: Gate, pairs: PairEvidence, control: Agreement) -> bool:
    """Tell whether the pairs point to a slowdown, or other forks do and the pairs have not overruled them."""
    if pairs.is_suspect:
        return True
    is_outweighed = control == "agrees" and pairs.count >= clearing.FEWEST_PAIRS
    if not is_outweighed and agreement.shows_slowdown(case, gate):
        return True
    return not (pairs.count or case.evidence.has_failed) and (case.allocation.screening or 0) > _SUSPECT_SCREENING


def _evidence(case: Case, gate: Gate, spending: AlphaSpending, unpaired: UnpairedTest | None) -> PairEvidence:
    tests = _tests(case, gate, unpaired)
    # One fork cannot tell how much a tail differs between forks, and it differs more than a mean does.
    tests = [replace(test, gated=False) if unpaired and _is_lone_tail(test) else test for test in tests]
    share, tests = false_alarms.share_among_metrics(tests)
    spending = replace(spending, share=share)
    alpha = unpaired.alpha * share if unpaired else spending.alpha(case.evidence.measured)
    comparisons = [comparison.compare(test, alpha) for test in tests]
    for test, result in zip(tests, comparisons, strict=True):
        if result.gated and case.allocation.threshold and result.base is not None and result.head is None:
            result.verdict = _verdict_if_missing(test, gate)
    shifted = counters.shifted(comparisons) if gate.metrics is None else []
    return PairEvidence(tests, comparisons, spending, case.evidence.measured, shifted)


def _tests(case: Case, gate: Gate, unpaired: UnpairedTest | None = None) -> list[MetricTest]:
    return [comparison.prepare(metric, gate, case.allocation.threshold, unpaired) for metric in samples.of_case(case)]


def _verdict_if_missing(test: MetricTest, gate: Gate) -> Verdict | None:
    """Return the verdict on a gated metric that only the base has.

    A metric that the user gave a direction is required. One that benchwhy could not measure may have any value.
    Other metrics are missing because a member was renamed, or because files were made with other options.
    """
    if gate.rule(test.samples.metric).direction:
        return "failed"
    return "inconclusive" if test.samples.is_expected else None


def _is_lone_tail(test: MetricTest) -> bool:
    return test.samples.metric == TAIL and min(map(len, test.samples.sides)) < 2


def _highest_limit(results: Sequence[Comparison]) -> float | None:
    """Return the highest upper limit of some comparisons, unless an undecided one has none."""
    if any(result.change is None and result.verdict == "inconclusive" for result in results):
        return None
    return max((result.change.high for result in results if result.change), default=None)

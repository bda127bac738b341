"""A case's verdict from the comparisons of all its metrics, and whether more pairs could change it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, permutations

from benchwhy.analysis import comparison, samples
from benchwhy.analysis.comparison import MetricTest
from benchwhy.model import metrics
from benchwhy.model.metrics import COUNTER, MEMORY, TAIL, TIME, Comparison, Gate, Verdict
from benchwhy.model.run import Case, Run
from benchwhy.stats.alpha_spending import MOST_PAIRS, AlphaSpending
from benchwhy.stats.unpaired import Margin, UnpairedTest

# The part of a case's false-alarm rate that goes to its memory. Bytes hardly vary, so they need little of it.
_MEMORY_SHARE = 0.1


@dataclass(frozen=True)
class Judgement:
    """What a case's pairs show."""

    tests: list[MetricTest]
    comparisons: list[Comparison]  # One for each of `tests`, time first.
    looks: AlphaSpending  # The case's schedule, with the error rate of a gated metric other than memory.
    pairs: int
    shifted: list[str]  # The names of the counters that moved against each other.

    @property
    def deciding(self) -> list[Comparison]:
        """The gated comparisons that have a verdict."""
        return [result for result in self.comparisons if result.gated and result.verdict]

    @property
    def verdict(self) -> Verdict:
        """The worst verdict of the gated metrics. Less memory is `faster` only where nothing else is gated."""
        verdicts = {result.verdict for result in self.deciding}
        if "failed" in verdicts:
            return "failed"
        if "slower" in verdicts:
            return "slower"
        if "inconclusive" in verdicts or self.shifted or not verdicts:
            return "inconclusive"
        timing = {result.verdict for result in self.deciding if result.metric not in MEMORY}
        return "faster" if "faster" in (timing or verdicts) else "unchanged"

    def pairs_to_decide(self, *, optimistic: bool = False) -> list[int | None]:
        """Return the pairs that each undecided gated metric needs; None for one that is out of reach."""
        return [
            comparison.pairs_to_decide(test, self.looks, optimistic=optimistic)
            for test, result in zip(self.tests, self.comparisons, strict=True)
            if result.gated and result.verdict == "inconclusive"
        ]

    def is_over(self, affordable: float) -> bool:
        """Tell whether the case is decided, or clearly cannot be with `affordable` more pairs.

        One that is plainly not slower goes on only if twice its pairs are likely to decide it.
        """
        if not self.looks.is_planned(self.pairs):
            return self.pairs >= MOST_PAIRS
        if self.verdict != "inconclusive":
            return True
        undecided = [result for result in self.deciding if result.verdict == "inconclusive"]
        if all(result.change and result.change.high <= (result.threshold or 0) for result in undecided):
            return not any(
                needed and needed - self.pairs <= min(affordable, self.pairs) for needed in self.pairs_to_decide()
            )
        needs = self.pairs_to_decide(optimistic=True)
        return not any(needed and needed - self.pairs <= affordable for needed in needs)


def alpha_spending_of(run: Run, case: Case, compared: int | None = None) -> AlphaSpending:
    """Return a case's schedule of alpha spending. Passing the run's `compared` saves counting its cases again."""
    fixed = run.fixed_pairs or 0
    return AlphaSpending(case.among or compared or run.compared, bool(fixed), run.resumes, case.measured < fixed)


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


def judge(case: Case, gate: Gate, spending: AlphaSpending, unpaired: UnpairedTest | None = None) -> Judgement:
    """Compare every metric of a case. `unpaired` is the error model for sides that were measured apart."""
    tests = _tests(case, gate, unpaired)
    # One fork cannot tell how much a tail differs between forks, and it differs more than a mean does.
    tests = [replace(test, gated=False) if unpaired and _is_lone_tail(test) else test for test in tests]
    share, tests = _share_alpha(tests)
    spending = replace(spending, share=share)
    alpha = unpaired.alpha * share if unpaired else spending.alpha(case.measured)
    comparisons = [comparison.compare(test, alpha) for test in tests]
    for test, result in zip(tests, comparisons, strict=True):
        if result.gated and case.threshold and result.base is not None and result.head is None:
            result.verdict = _verdict_if_missing(test, gate)
    shifted = _shifted_counters(comparisons) if gate.metrics is None else []
    return Judgement(tests, comparisons, spending, case.measured, shifted)


def _tests(case: Case, gate: Gate, unpaired: UnpairedTest | None = None) -> list[MetricTest]:
    return [comparison.prepare(metric, gate, case.threshold, unpaired) for metric in samples.of_case(case)]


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


def _share_alpha(tests: Sequence[MetricTest]) -> tuple[float, list[MetricTest]]:
    """Divide a case's false-alarm rate among its gated metrics. Return the usual share, and each test weighted."""
    memory = sum(test.gated and test.samples.metric in MEMORY for test in tests)
    others = sum(test.gated for test in tests) - memory
    if not (memory and others):
        return 1 / max(1, memory + others), list(tests)
    share = (1 - _MEMORY_SHARE) / others
    weight = _MEMORY_SHARE / memory / share
    return share, [replace(test, weight=weight) if test.samples.metric in MEMORY else test for test in tests]


def _shifted_counters(comparisons: Sequence[Comparison]) -> list[str]:
    """Return the counters of which one clearly rose against another, unless settings say which way is better.

    The operations are then a different mix of work, such as more failed attempts, and their time says little.
    """
    rises = [
        (result, *_limits_of_ratio(result))
        for result in comparisons
        if metrics.family(result.metric) == COUNTER and result.change and result.threshold
    ]
    moved = {
        counter.metric
        for (first, low, _), (second, _, high) in permutations(rises, 2)
        if first.unit == second.unit
        and not (first.gated and second.gated)
        and low > high * (1 + (first.threshold or 0))
        for counter in (first, second)
    }
    return sorted(name.partition(":")[2] for name in moved)


def _limits_of_ratio(counter: Comparison) -> tuple[float, float]:
    """Return the limits of the head's count over the base's."""
    low, high = (counter.change.low, counter.change.high) if counter.change else (0, 0)
    if counter.direction != "higher":
        return 1 + low, 1 + high
    is_ratio = min(*(counter.base_forks or [0]), *(counter.forks or [0])) > 0
    return (1 / (1 + high), 1 / max(1e-12, 1 + low)) if is_ratio else (1 - high, 1 - low)

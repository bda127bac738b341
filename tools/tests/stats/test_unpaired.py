"""Seeded simulations of `diff`: its false alarms, its power and its claims of `unchanged`."""

import math
from itertools import combinations
from statistics import fmean, variance

import numpy as np
import pytest
from scipy.stats import binom

from benchwhy.analysis import summary
from benchwhy.model.findings import Metric
from benchwhy.model.measurements import Reading
from benchwhy.model.metrics import Gate
from benchwhy.stats import permutation, verdict
from benchwhy.stats.alpha_spending import FALSE_ALARM_RATE
from benchwhy.stats.unpaired import Margin, UnpairedTest
from benchwhy.stats.variances import Prior
from tests.support import synthetic

THRESHOLD = 0.03
SLOWDOWN = math.log(1.1)
ALARMS = {"slower", "faster"}
STEADY = [100, 100.4, 99.7, 100.9, 99.2]
# Log costs, in the shape (suites, cases, forks).
FORKS = {
    "normal": lambda rng, shape: rng.normal(0, 0.02, shape),
    "noisy": lambda rng, shape: rng.normal(0, 0.2, shape),
    "heavy-tailed": lambda rng, shape: 0.02 * rng.standard_t(2, shape),
    "two-speed": lambda rng, shape: rng.normal(0, 0.003, shape) + SLOWDOWN * rng.integers(0, 2, shape),
    "unequal": lambda rng, shape: rng.normal(0, 0.02, shape) * rng.lognormal(0, 1.2, (*shape[:2], 1)),
}


def verdicts(logs, base_forks):
    sides = [(case[:base_forks], case[base_forks:]) for case in logs.tolist()]
    suite = UnpairedTest.of(sides, [Margin(math.log1p(THRESHOLD))] * len(sides))
    return [verdict.judge(suite.change(*case), THRESHOLD) for case in sides]


def assert_few_alarms(suites, base_forks):
    flagged = sum(bool(ALARMS & set(verdicts(logs, base_forks))) for logs in suites)
    assert flagged <= binom.ppf(0.99, len(suites), FALSE_ALARM_RATE)


def reported(*cases):
    """Return the verdicts of a diff's report. Each case is a pair of readings."""
    compared = [
        synthetic.case_with(f"a.B.c{index}", {}, "avgt", [0, 1], threshold=THRESHOLD, readings=list(readings))
        for index, readings in enumerate(cases)
    ]
    return [case.verdict for case in summary.summarise(synthetic.run(*compared, kind="diff", gate=Gate())).cases]


def times(base, head, **fields):
    return Reading("ms", list(base), **fields), Reading("ms", list(head), **fields)


def scaled(forks, factor):
    return [factor * fork for fork in forks]


@pytest.mark.parametrize("kind", FORKS)
@pytest.mark.parametrize(
    ("cases", "base_forks", "head_forks"),
    [(1, 5, 5), (3, 2, 2), (3, 3, 3), (3, 5, 5), (3, 3, 10), (3, 10, 10), (10, 5, 5), (100, 5, 5)],
)
def test_one_unchanged_suite_in_a_hundred_is_flagged_at_most(kind, cases, base_forks, head_forks):
    shape = (min(1000, 5000 // cases), cases, base_forks + head_forks)
    assert_few_alarms(FORKS[kind](np.random.default_rng(cases), shape), base_forks)


def test_a_noisier_head_is_no_slowdown():
    assert_few_alarms(np.random.default_rng(1).normal(0, np.repeat([0.01, 0.04], 5), (800, 10, 10)), 5)


def test_one_noisy_case_does_not_borrow_the_precision_of_a_steady_suite():
    assert_few_alarms(np.random.default_rng(2).normal(0, [[0.2]] + [[0.005]] * 19, (400, 20, 10)), 5)


@pytest.mark.parametrize("slowed", [1, 10])
@pytest.mark.parametrize(
    ("kind", "forks", "least_power"),
    [("normal", 5, 0.95), ("unequal", 5, 0.5), ("heavy-tailed", 5, 0.35), ("two-speed", 10, 0.6)],
)
def test_ten_per_cent_is_found_in_a_suite_of_ten(kind, forks, least_power, slowed):
    suites = FORKS[kind](np.random.default_rng(3), (200, 10, 2 * forks))
    suites[:, :slowed, forks:] += SLOWDOWN
    power = fmean(judged == "slower" for logs in suites for judged in verdicts(logs, forks)[:slowed])
    assert power >= least_power


@pytest.mark.parametrize("kind", FORKS)
@pytest.mark.parametrize("slowdown", [math.log1p(THRESHOLD), SLOWDOWN])
def test_a_slowdown_is_seldom_called_unchanged(kind, slowdown):
    suites = FORKS[kind](np.random.default_rng(4), (300, 10, 10))
    suites[:, 0, 5:] += slowdown
    assert sum(verdicts(logs, 5)[0] == "unchanged" for logs in suites) <= FALSE_ALARM_RATE * len(suites)


def test_steady_cases_are_decided_beside_noisy_ones():
    noisy = times([100, 130, 85, 115, 70], [120, 75, 105, 90, 140])
    cases = times(STEADY, scaled(STEADY, 1.1)), times(STEADY, STEADY), noisy, noisy
    assert reported(*cases) == ["slower", "unchanged", "inconclusive", "inconclusive"]


@pytest.mark.parametrize(
    ("gap", "factor", "expected"), [(1.2, 1.1, "inconclusive"), (1.2, 1.4, "slower"), (1.025, 1.04, "slower")]
)
def test_a_change_counts_unless_two_speeds_elsewhere_could_raise_as_clear_an_alarm(gap, factor, expected):
    fast = [100, 100.01, 100.02, 100.03, 100.04]
    slow = scaled(fast, gap)
    two_speeds = times(fast[:2] + slow[2:], slow[:2] + fast[2:])
    assert reported(times(STEADY, scaled(STEADY, factor)), two_speeds)[0] == expected


def test_two_speeds_in_another_gated_metric_count_too():
    members = [100, 100.1, 120, 120.1, 120.2], [100.2, 100.3, 100.4, 120.3, 120.4]
    group = [Reading("ms", STEADY, metrics=[Metric("get", fmean(side), "ms", side, "member:get")]) for side in members]
    assert reported(times(STEADY, scaled(STEADY, 1.1)), group)[0] == "inconclusive"


def test_rounded_scores_are_not_taken_for_two_speeds():
    rounded = times([1, 1, 1.1, 1.1, 1.1], [1, 1, 1, 1.1, 1.1], step=0.1)
    assert reported(times(STEADY, scaled(STEADY, 1.1)), rounded)[0] == "slower"


@pytest.mark.parametrize(("factor", "expected"), [(1, "unchanged"), (1.1, "slower")])
def test_forks_that_are_all_equal_are_judged(factor, expected):
    assert reported(*[times([100] * 5, [100 * factor] * 5)] * 3) == [expected] * 3


@pytest.mark.parametrize(
    ("base_forks", "head_forks", "expected"),
    [(4, 4, "inconclusive"), (2, 8, "inconclusive"), (4, 5, "slower"), (3, 7, "slower"), (40, 40, "slower")],
)
def test_ten_per_cent_needs_enough_ways_to_split_the_forks(base_forks, head_forks, expected):
    forks = STEADY * 8
    assert reported(times(forks[:base_forks], scaled(forks[:head_forks], 1.1))) == [expected]


def test_each_split_has_the_difference_and_variance_of_its_sides():
    forks = np.random.default_rng(5).normal(20, 0.1, 9).tolist()
    splits = [(base, [fork for fork in forks if fork not in base]) for base in combinations(forks, 4)]
    differences, variances = permutation.differences(forks[:4], forks[4:])
    assert differences == pytest.approx([fmean(head) - fmean(base) for base, head in splits])
    assert variances == pytest.approx([variance(base) / 4 + variance(head) / 5 for base, head in splits])


def test_the_prior_recovers_the_distribution_that_the_variances_came_from():
    rng = np.random.default_rng(6)
    spreads = 0.02 * np.sqrt(3 / rng.chisquare(3, (3000, 1, 1)))
    prior = Prior.of(rng.normal(0, spreads, (3000, 2, 5)).tolist())
    assert prior.variance == pytest.approx(0.02**2, rel=0.1)
    assert prior.freedom == pytest.approx(3, rel=0.1)
    assert prior.ratio == pytest.approx(1, rel=0.1)

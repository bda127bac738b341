"""The promised error rates, in seeded simulations of whole runs with controls."""

from itertools import takewhile

import numpy as np
import pytest

from benchwhy.analysis import judgement
from benchwhy.model.metrics import CLEARED, Gate
from benchwhy.stats.alpha_spending import FALSE_ALARM_RATE, AlphaSpending
from benchwhy.stats.clearing import MISS_RATE
from tests.support import simulation, synthetic
from tests.support.fork_noise import FORKS, half_width_per_spread, is_within, pairs_of
from tests.support.simulation import Benchmark, compare

TWICE_THE_THRESHOLD = np.log(1.06)


def benchmark(kind, rng, change=0.0, short_change=None):
    """Forks that run as declared meet more of the machine's noise, so that some controls discard good pairs."""
    short = pairs_of(kind, rng, 300) + (change if short_change is None else short_change)
    return Benchmark(short, pairs_of(kind, rng, 100) + rng.normal(change, 0.03, 100))


@pytest.mark.parametrize("kind", FORKS)
def test_identical_code_is_seldom_flagged_and_seldom_fails_the_run(kind):
    rng = np.random.default_rng(1)
    reports = [compare([benchmark(kind, rng) for _ in range(2)])[0] for _ in range(200)]
    flagged = sum(any(case.verdict in {"slower", "faster"} for case in report.cases) for report in reports)
    assert is_within(flagged, 200, FALSE_ALARM_RATE)
    assert sum(report.status != 0 for report in reports) <= 0.02 * 200
    assert any(case.plan.is_declared for report in reports for case in report.cases)


@pytest.mark.parametrize("kind", FORKS)
@pytest.mark.parametrize("seconds", [26, 120])
def test_twice_the_threshold_is_seldom_cleared(kind, seconds):
    rng = np.random.default_rng(2)
    reports = [compare([benchmark(kind, rng, TWICE_THE_THRESHOLD)], seconds)[0] for _ in range(200)]
    assert is_within(sum(report.cases[0].verdict in CLEARED for report in reports), 200, MISS_RATE)


@pytest.mark.parametrize("kind", FORKS)
def test_short_pairs_that_wrongly_read_slower_are_discarded(kind):
    rng = np.random.default_rng(3)
    reports = [compare([benchmark(kind, rng, 0, short_change=0.7)])[0] for _ in range(20)]
    assert [report.status for report in reports] == [0] * 20


def test_a_slow_speed_that_only_the_head_has_is_a_regression():
    rng = np.random.default_rng(4)

    def draws():
        return rng.normal(0, 0.003, 300) + 2 * TWICE_THE_THRESHOLD * (rng.random(300) < 0.5)

    reports = [compare([Benchmark(draws(), draws())])[0] for _ in range(100)]
    assert is_within(sum(report.status != 3 for report in reports), 100, MISS_RATE)


@pytest.mark.parametrize("kind", ["two-speed", "seldom-slow"])
def test_speeds_that_both_sides_have_seldom_keep_a_case_open(kind):
    rng = np.random.default_rng(7)
    cases = [compare([Benchmark(pairs_of(kind, rng, 300))])[0].cases[0] for _ in range(100)]
    assert sum(case.verdict in CLEARED for case in cases) >= 90


def test_runs_find_five_per_cent_without_bias():
    rng = np.random.default_rng(2)
    cases = [compare([Benchmark(rng.normal(np.log(1.05), 0.02, 300))])[0].cases[0] for _ in range(200)]
    assert np.mean([case.verdict == "slower" for case in cases]) > 0.97
    assert np.mean([case.change.estimate for case in cases]) == pytest.approx(0.05, abs=0.003)


def test_one_slower_member_among_several_is_found():
    rng = np.random.default_rng(6)
    runs = [compare([Benchmark(rng.normal([0, 0, 0, np.log(1.08)], 0.02, (300, 4)))])[0] for _ in range(100)]
    assert sum(report.status == 3 for report in runs) >= 97


@pytest.mark.parametrize("kind", FORKS)
def test_identical_code_is_seldom_flagged_over_all_metrics(kind):
    rng = np.random.default_rng(5)
    runs = [compare([Benchmark(pairs_of(kind, rng, (40, 5)))], 60)[0] for _ in range(200)]
    assert is_within(sum(report.cases[0].verdict in {"slower", "faster"} for report in runs), 200, FALSE_ALARM_RATE)


@pytest.mark.parametrize("kind", FORKS)
@pytest.mark.parametrize("members", [0, 4])
def test_in_99_runs_of_100_the_alarm_intervals_of_all_gated_metrics_hold_the_truth(kind, members):
    """Memory is drawn like time here, which is far more noise than it has."""
    rng, runs = np.random.default_rng(members), 20_000
    case = synthetic.case("A.run", [0])
    case.evidence.trials = [simulation.pair(np.zeros(1 + members))]
    pairs, wrong = judgement.judge(case, Gate(), AlphaSpending()).pairs, np.zeros(runs, bool)
    assert sum(pairs.looks.share * test.weight for test in pairs.tests) == pytest.approx(1)
    for test in pairs.tests:
        values = pairs_of(kind, rng, (runs, 35))
        for count in (*takewhile(lambda count: count < 35, (count for count, _ in pairs.looks.planned())), 35):
            half = half_width_per_spread(count, pairs.looks.alpha(count) * test.weight)
            wrong |= abs(values[:, :count].mean(-1)) > half * values[:, :count].std(-1, ddof=1)
    assert wrong.mean() <= FALSE_ALARM_RATE

"""Seeded simulations of intervals, and the verdicts that they give."""

from itertools import takewhile

import numpy as np
import pytest

from benchwhy.model.findings import Interval
from benchwhy.stats import verdict
from benchwhy.stats.alpha_spending import FALSE_ALARM_RATE, AlphaSpending
from tests.support.fork_noise import FORKS, half_width_per_spread, pairs_of


@pytest.mark.parametrize("kind", FORKS)
@pytest.mark.parametrize("cases", [1, 5, 30, 200])
def test_in_99_runs_of_100_every_interval_at_every_look_holds_the_truth(kind, cases):
    """This is the worst case for false alarms too: no threshold, no case stops early, and the budget ends oddly."""
    rng, looks, runs = np.random.default_rng(cases), AlphaSpending(cases), max(1000, 20_000 // cases)
    counts = [*takewhile(lambda count: count < 35, (count for count, _ in looks.planned())), 35]
    missed = 0
    for _ in range(10):
        values, wrong = pairs_of(kind, rng, (runs // 10, cases, 35)), np.zeros(runs // 10, bool)
        for count in counts:
            seen = values[..., :count]
            half = half_width_per_spread(count, looks.alpha(count)) * seen.std(-1, ddof=1)
            wrong |= (abs(seen.mean(-1)) > half).any(-1)
        missed += wrong.sum()
    assert missed / runs <= FALSE_ALARM_RATE


@pytest.mark.parametrize("kind", FORKS)
@pytest.mark.parametrize("pairs", [2, 4, 5, 13, 22])
def test_a_fixed_number_of_pairs_covers_a_real_change(kind, pairs):
    rng = np.random.default_rng(pairs)
    alpha = AlphaSpending(fixed=True).alpha(pairs)
    intervals = [verdict.change(row, alpha) for row in pairs_of(kind, rng, (10_000, pairs)) + np.log(1.06)]
    assert np.mean([found.low <= 0.06 <= found.high for found in intervals]) >= 0.99


def test_the_looks_spend_no_more_than_the_rate_however_often_a_run_is_resumed():
    planned = sum(alpha for _, alpha in AlphaSpending(7).planned())
    assert 7 * (planned + sum(AlphaSpending(7, resumes=count).alpha(3) for count in range(20))) <= FALSE_ALARM_RATE
    cut_short = sum(AlphaSpending(7, fixed=True, resumes=count, cut_short=True).alpha(6) for count in range(20))
    assert 7 * (AlphaSpending(7, fixed=True).alpha(9) + cut_short) <= FALSE_ALARM_RATE


@pytest.mark.parametrize(
    ("interval", "expected"),
    [
        (Interval(0.04, 0.001, 0.08), "slower"),
        (Interval(-0.04, -0.08, -0.001), "faster"),
        (Interval(0.02, 0.01, 0.03), "unchanged"),
        (Interval(0.02, 0.005, 0.035), "inconclusive"),
        (Interval(0.2, -0.001, 0.4), "inconclusive"),
        (Interval(0, -0.031, 0.01), "not-slower"),
        (None, "inconclusive"),
    ],
)
def test_verdicts(interval, expected):
    assert verdict.judge(interval, 0.03) == expected


@pytest.mark.parametrize("values", [[0.0], [0.0, 0.0], [0.1, 0.1, 0.1]])
def test_a_few_pairs_that_agree_decide_nothing(values):
    assert verdict.judge(verdict.change(values, 0.01), 0.03) == "inconclusive"

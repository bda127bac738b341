"""Seeded simulations of whole runs under the scheduler."""

from itertools import takewhile
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binom

from benchwhy.analysis import judgement
from benchwhy.measure import budget as budgets
from benchwhy.measure import scheduler
from benchwhy.model.findings import Metric
from benchwhy.model.metrics import Gate
from benchwhy.model.run import Case, Plan, Reading
from benchwhy.stats.alpha_spending import FALSE_ALARM_RATE, AlphaSpending
from benchwhy.system import deadline
from tests.support.fork_noise import FORKS, half_width_per_spread, pairs_of


class SimulatedSampler:
    """Each draw is a pair's log change in time, or in time and then in each member of a group."""

    seconds_per_pair = 3.0
    step = 0

    def __init__(self, draws, clock):
        self.case = Case("a.B.c", {}, "avgt", [0, 1], threshold=0.03)
        self.checks, self._draws, self._clock = [], iter(draws), clock

    def add_pair(self):
        self._clock.now += self.seconds_per_pair
        self.record(next(self._draws))

    def record(self, draw):
        time, *members = np.exp(np.atleast_1d(draw)).tolist()
        self.case.readings = self.case.readings or [
            Reading(
                "ms",
                step=self.step,
                metrics=[Metric(str(at), 1, "ms", [], f"member:{at}") for at in range(len(members))],
            )
            for _ in range(2)
        ]
        for reading, values in zip(self.case.readings, ([1] * (1 + len(members)), [time, *members]), strict=True):
            for forks, value in zip([reading.forks, *(each.forks for each in reading.metrics)], values, strict=True):
                forks.append(200 * value)

    def check(self, *, slower):
        self.checks.append((self.case.measured, slower))


@pytest.fixture
def simulate(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    for module in (scheduler, budgets, deadline):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now))

    def run(draws, budget):
        everything = run.series = {at: SimulatedSampler(row, clock) for at, row in enumerate(draws)}

        def judge(case):
            return judgement.judge(case, Gate(), AlphaSpending(len(everything)))

        scheduler.measure_until_decided(list(everything.values()), judge, budgets.Budget(budget), lambda *_: None)
        judged = [judge(series.case) for series in everything.values()]
        return [each.verdict for each in judged], [each.tests[0].differences if each.tests else [] for each in judged]

    return run


@pytest.mark.parametrize("kind", FORKS)
@pytest.mark.slow
def test_runs_on_identical_code_raise_few_alarms(simulate, kind):
    rng = np.random.default_rng(1)
    runs = [simulate(pairs_of(kind, rng, (2, 60)), 180)[0] for _ in range(400)]
    assert sum(bool({"slower", "faster"} & set(verdicts)) for verdicts in runs) <= binom.ppf(0.99, 400, 0.01)


def test_slow_pairs_get_their_first_look_in_turn_while_the_budget_lasts(simulate, monkeypatch):
    monkeypatch.setattr(SimulatedSampler, "seconds_per_pair", 60.0)
    draws = np.random.default_rng(3).normal([[0.2], [0.1]], [[0.002], [0.5]], (2, 60))
    assert [list(map(len, simulate(draws, budget)[1])) for budget in (None, 500)] == [[6, 6], [6, 2]]


@pytest.mark.heavy
def test_runs_find_five_per_cent_without_bias(simulate):
    rng = np.random.default_rng(2)
    runs = [simulate(rng.normal(np.log(1.05), 0.02, (1, 60)), 180) for _ in range(300)]
    assert np.mean([verdicts == ["slower"] for verdicts, _ in runs]) > 0.97
    assert np.mean([np.expm1(np.mean(values)) for _, values in runs]) == pytest.approx(0.05, abs=0.003)


def test_time_goes_to_the_doubtful_case(simulate):
    rng = np.random.default_rng(3)
    draws = [rng.normal(mean, spread, 200) for mean, spread in ((0, 0.002), (0.3, 0.01), (0, 0.025), (0, 1))]
    verdicts, values = simulate(draws, 400)
    steady, obvious, doubtful, hopeless = map(len, values)
    assert verdicts[:3] == ["unchanged", "slower", "unchanged"]
    assert steady == obvious == next(AlphaSpending(4).planned())[0] < doubtful
    assert steady + obvious + doubtful + hopeless <= 400 / 3


@pytest.mark.parametrize("budget", [1, 100, None])
def test_no_number_of_cases_takes_more_than_the_budget(simulate, budget):
    _, values = simulate(np.random.default_rng(8).normal(0, 0.05, (100, 40)), budget)
    limit = budget or budgets.DEFAULT_SECONDS
    assert limit - 3 <= SimulatedSampler.seconds_per_pair * sum(map(len, values)) <= limit


def test_a_case_that_is_plainly_not_slower_stops(simulate):
    verdicts, [values] = simulate([[-0.028, -0.04, -0.016] * 300], 3000)
    assert verdicts == ["inconclusive"]
    assert len(values) < 12


def test_a_case_that_cannot_be_decided_in_the_budget_stops():
    series = SimulatedSampler([], None)
    for draw in ([0.2, -0.2] * 20)[: next(count for count, _ in AlphaSpending().planned() if count > 20)]:
        series.record(draw)
    judged = judgement.judge(series.case, Gate(), AlphaSpending())
    assert judged.is_over(affordable=3)
    assert not judged.is_over(affordable=2000)


def test_the_stop_rule_allows_for_rounding_as_the_report_does(simulate, monkeypatch):
    monkeypatch.setattr(SimulatedSampler, "step", 1)
    verdicts, [values] = simulate([np.log([1.016, 1.022, 1.019] * 20)], 600)
    assert verdicts == ["unchanged"]
    assert len(values) > 5


@pytest.mark.parametrize("kind", FORKS)
@pytest.mark.slow
def test_runs_on_identical_code_raise_few_alarms_over_all_metrics(simulate, kind):
    rng = np.random.default_rng(5)
    runs = [simulate(pairs_of(kind, rng, (1, 40, 5)), 90)[0] for _ in range(300)]
    assert sum(bool({"slower", "faster"} & set(verdicts)) for verdicts in runs) <= binom.ppf(0.99, 300, 0.01)


@pytest.mark.parametrize("kind", FORKS)
@pytest.mark.parametrize("members", [0, 4])
@pytest.mark.slow
def test_in_99_runs_of_100_the_intervals_of_all_gated_metrics_hold_the_truth(kind, members):
    """Allocation is drawn like time here, which is far more noise than it has."""
    rng, series, runs = np.random.default_rng(members), SimulatedSampler([], None), 20_000
    series.record(np.zeros(1 + members))
    for reading in series.case.readings:
        reading.metrics.append(Metric("B/op", 64, "B/op"))
    judged, wrong = judgement.judge(series.case, Gate(), AlphaSpending()), np.zeros(runs, bool)
    assert sum(judged.looks.share * test.weight for test in judged.tests) == pytest.approx(1)
    for test in judged.tests:
        values = pairs_of(kind, rng, (runs, 35))
        for count in (*takewhile(lambda count: count < 35, (count for count, _ in judged.looks.planned())), 35):
            half = half_width_per_spread(count, judged.looks.alpha(count) * test.weight)
            wrong |= abs(values[:, :count].mean(-1)) > half * values[:, :count].std(-1, ddof=1)
    assert wrong.mean() <= FALSE_ALARM_RATE


@pytest.mark.heavy
def test_one_slower_member_among_several_is_found(simulate):
    rng = np.random.default_rng(6)
    runs = [simulate(rng.normal([0, 0, 0, np.log(1.08)], 0.02, (1, 60, 4)), 180)[0] for _ in range(100)]
    assert runs.count(["slower"]) >= 97


def test_every_case_is_checked_and_only_a_slower_one_briefly(simulate):
    simulate(np.random.default_rng(7).normal([[0.3], [0], [-0.3]], 0.002, (3, 60)), None)
    assert [series.checks for series in simulate.series.values()] == [[(6, True)], [(6, False)], [(6, False)]]
    simulate(np.zeros((1, 5)), 7)
    assert simulate.series[0].checks == [(2, False)]


def test_a_case_whose_check_discards_its_pairs_gets_new_ones_within_the_default_budget(simulate, monkeypatch):
    def check(series, *, slower):
        if not (slower or series.case.plan):
            series.case.plan, series.case.readings = Plan("forks", "control-differs", 1, 1), []

    monkeypatch.setattr(SimulatedSampler, "check", check)
    monkeypatch.setattr(SimulatedSampler, "seconds_per_pair", 60.0)
    verdicts, [values] = simulate([[0] * 5 + [0.5] * 20], None)
    assert (verdicts, values) == (["slower"], pytest.approx([0.5] * 5))


def test_a_resumed_run_leaves_decided_cases_and_counts_the_time_spent(simulate, monkeypatch):
    draws = np.random.default_rng(4).normal([[0.3], [0.03]], [[0.002], [0.02]], (2, 200))
    _, whole = simulate(draws, 90)
    begin = SimulatedSampler.__init__

    def resumed(series, row, clock):
        begin(series, row[6:], clock)
        for draw in row[:6]:
            series.record(draw)

    monkeypatch.setattr(SimulatedSampler, "__init__", resumed)
    assert simulate(draws, 90)[1] == whole

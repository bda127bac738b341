"""The order of pairs and controls under a budget, in seeded simulations of whole runs."""

from itertools import groupby, repeat

import numpy as np
import pytest

from benchwhy.measure.budget import DEFAULT_SECONDS
from benchwhy.measure.goals import VISIT_PAIRS
from tests.support.simulation import Benchmark, compare


def around(change, spread=0.002, seed=0):
    return np.random.default_rng(seed).normal(np.log1p(change), spread, 700)


def checked(change, spread=0.002, seed=0, **fields):
    """A benchmark whose short pairs need a control, which agrees with them."""
    return Benchmark(around(change, spread, seed), repeat(np.log1p(change)), **fields)


def verdicts(report):
    return [case.verdict for case in report.cases]


def pairs(report):
    return [len(case.pairs or []) for case in report.cases]


def visits(world):
    return [(int(name), kind, len(list(steps))) for (name, kind), steps in groupby(world.steps)]


def test_evidence_comes_first_then_suspects_then_clearing_and_speed_ups_last():
    report, world = compare(
        [
            checked(-0.06, 0.03, seed=1, changes=["a"]),
            checked(0, changes=["a"]),
            checked(0.4, changes=["b"]),
            checked(0, changes=["c"]),
        ]
    )
    assert (report.status, verdicts(report)) == (3, ["faster", "unchanged", "slower", "unchanged"])
    assert visits(world) == [
        *[(0, "pair", 3), (0, "control", 1), (2, "pair", 1), (3, "pair", 3), (3, "control", 1)],
        *[(2, "pair", 5), (2, "brief control", 1)],
        *[(1, "pair", 3), (1, "control", 1)],
        *[(0, "pair", 3), (1, "pair", 3), (3, "pair", 3)],
        (0, "pair", pairs(report)[0] - VISIT_PAIRS),
    ]


def test_a_short_budget_examines_every_change_before_it_clears_a_second_case_of_any():
    report, _ = compare([checked(0, changes=[name], expected_seconds=33) for name in "aaaabbbbcccc"], 75)
    assert (report.status, report.examined_changes) == (0, 3)
    assert verdicts(report)[::4] == ["unchanged"] * 3
    assert verdicts(report).count("not-measured") == 9


def test_a_change_for_which_no_time_is_left_fails_the_run_and_is_not_begun():
    report, world = compare([checked(0, changes=[name], expected_seconds=33) for name in "ab"], 40)
    assert (report.status, report.unexamined_changes) == (5, ["b"])
    assert {name for name, _ in world.steps} == {"0"}


def test_a_noisy_case_lets_another_examine_its_change():
    report, world = compare([Benchmark([-0.9, 0.9] * 200), checked(0)], 70)
    assert visits(world)[:2] == [(0, "pair", 12), (1, "pair", 3)]
    assert (report.status, verdicts(report)) == (0, ["inconclusive", "unchanged"])


def test_a_costly_change_leaves_time_for_a_cheap_one():
    costly = [Benchmark([-0.9, 0.9] * 200, changes=["a"], pair_seconds=40) for _ in range(3)]
    report, world = compare([*costly, checked(0, changes=["b"], expected_seconds=33)], 400)
    assert (visits(world)[:2], report.unexamined_changes) == ([(0, "pair", 2), (3, "pair", 3)], ["a"])


def test_a_noisy_case_does_not_starve_a_suspect():
    benchmarks = [Benchmark(around(0.3), changes=["a"]), Benchmark([-1.5, 1.5] * 200, changes=["b"])]
    assert verdicts(compare(benchmarks, 60)[0]) == ["slower", "inconclusive"]


def test_one_control_that_differs_by_noise_does_not_fail_a_run_that_ends_there():
    report, _ = compare([checked(0), Benchmark(around(0), repeat(0.05))], 50)
    assert (report.status, report.cases[1].undecided) == (0, "no-control")


@pytest.mark.parametrize("seconds", range(20, 60, 4))
def test_the_time_of_a_control_is_kept_for_a_tripled_time(seconds):
    report, world = compare([checked(2, 0.02, declared_seconds=16)], seconds)
    assert (report.status, world.steps[-1][1]) == (3, "brief control")


def test_a_slowdown_with_no_time_for_its_control_is_suspected():
    report, _ = compare([checked(2, declared_seconds=100)], 30)
    [case] = report.cases
    assert (report.status, case.verdict, case.undecided, case.suspected) == (5, "inconclusive", "no-control", True)


@pytest.mark.parametrize(("times", "count"), [(12_000, 2), (11, 2), (5, 3)])
def test_the_larger_a_slowdown_the_fewer_pairs_it_needs_however_many_cases_there_are(times, count):
    others = [Benchmark(around(0), changes=["other"]) for _ in range(200)]
    report, _ = compare([Benchmark(around(times - 1, 0.03)), *others], 60)
    assert (verdicts(report)[0], pairs(report)[0]) == ("slower", count)


def test_time_goes_to_the_doubtful_case():
    report, _ = compare([Benchmark(around(*each)) for each in ((0, 0.002), (0.3, 0.01), (0, 0.05, 1))], 400)
    steady, obvious, doubtful = pairs(report)
    assert verdicts(report)[:2] == ["unchanged", "slower"]
    assert verdicts(report)[2] in {"unchanged", "not-slower"}
    assert steady == obvious == VISIT_PAIRS < doubtful


@pytest.mark.parametrize("seconds", [1, 100, None])
def test_no_number_of_cases_takes_more_than_the_budget(seconds):
    _, world = compare([Benchmark(around(0, 0.05, seed)) for seed in range(100)], seconds)
    assert world.seconds == pytest.approx(seconds or DEFAULT_SECONDS, abs=3)
    assert world.seconds <= (seconds or DEFAULT_SECONDS) + 1e-6


def test_a_case_that_is_plainly_not_slower_stops():
    report, _ = compare([Benchmark([-0.028, -0.04, -0.016] * 300)], 3000)
    assert (verdicts(report), pairs(report)) == (["not-slower"], [VISIT_PAIRS])


def test_the_default_budget_is_spent_in_full_only_on_what_the_status_needs():
    _, idle = compare([Benchmark([-0.12, 0.16] * 200)])
    report, suspect = compare([Benchmark([0.3, 0.31, 0.29, *[0.9, -0.8] * 200])])
    assert idle.seconds <= 180 < DEFAULT_SECONDS - 4 < suspect.seconds
    assert (report.status, report.cases[0].suspected) == (5, True)


def test_a_late_slowdown_has_its_short_pairs_discarded_and_is_found():
    report, world = compare([Benchmark(around(0), around(0.5))])
    assert (report.status, report.cases[0].change.estimate) == (3, pytest.approx(0.5, abs=0.01))
    assert visits(world)[:4] == [(0, "pair", 3), (0, "control", 1), (0, "pair", 3), (0, "control", 1)]


@pytest.mark.parametrize("seconds", range(25, 100, 5))
def test_a_late_slowdown_that_a_control_saw_never_passes_wherever_the_budget_ends(seconds):
    report, _ = compare([Benchmark(around(0), around(0.5)), Benchmark(around(0))], seconds)
    assert report.status in {3, 5}


def test_a_resumed_run_leaves_decided_cases_and_counts_the_time_spent():
    def benchmarks():
        return [Benchmark(around(0.3)), Benchmark(around(0.03, 0.02, seed=4))]

    def measure_six(samplers):
        for sampler in samplers * 6:
            sampler.add_pair()

    whole, _ = compare(benchmarks(), 90)
    resumed, world = compare(benchmarks(), 90, measure_six)
    assert [case.pairs for case in resumed.cases] == [case.pairs for case in whole.cases]
    assert {name for name, _ in world.steps} == {"1"}

"""The whole of `compare`, on simulated forks."""

import math
import re
from statistics import stdev

import pytest

from benchwhy.commands.compare import Options
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.measure.budget import DEFAULT_SECONDS
from benchwhy.model.metrics import CLEARED
from dev.simulator import __main__ as command
from dev.simulator import suites
from dev.simulator.comparison import compare
from dev.simulator.computer import SimulatedComputer
from tests.support.simulated_cases import benchmark

SLOWER = {"nanos": 1200}
KINDS = {
    "plain": {},
    "throughput": {"mode": "thrpt", "threads": 2},
    "waits": {"cpu_demand": 0.05},
    "sampled": {"mode": "sample"},
    "fixture": {"fixture": True},
    "shots": {"mode": "ss"},
    "grows": {"growth": 0.3},
    "stalls": {"stall_period": 0.8, "stall_seconds": 0.05},
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_benchmark_gets_both_verdicts(kind):
    suite = [benchmark(name="same", **KINDS[kind]), benchmark(SLOWER, name="slower", **KINDS[kind])]
    report = compare(suite, SimulatedComputer(noise=0.02)).report
    same, slower = report.cases
    assert same.verdict in CLEARED
    assert (report.status, slower.verdict) == (3, "slower")
    assert slower.change.estimate == pytest.approx(0.2, abs=0.04)


@pytest.mark.parametrize(
    ("head", "metric"),
    [
        ({"late_seconds": 4.5, "late_factor": 2}, "time"),
        ({"speeds": (1, 1.5, 1.5)}, "time"),
        ({"stall_period": 1, "stall_seconds": 0.25}, "time"),
        ({"nanos": 3e10}, "time"),
        ({"allocated_bytes": 400}, "allocation"),
        ({"leaked_bytes": 100}, "retained"),
    ],
)
def test_a_regression_that_short_pairs_could_miss_is_slower(head, metric):
    report = compare([benchmark(head, cold_factor=1)]).report
    assert (report.status, report.cases[0].leading.metric) == (3, metric)


@pytest.mark.parametrize(
    ("failing", "status", "verdict", "warnings"),
    [
        ({"base"}, 0, "added", ["base-failed"]),
        ({"head"}, 4, "failed", []),
        ({"base", "head"}, 0, "failed", ["base-fails-too"]),
    ],
)
def test_only_a_failure_of_the_head_alone_fails_the_run(failing, status, verdict, warnings):
    base, head = (0.1 if side in failing else math.inf for side in ("base", "head"))
    report = compare([benchmark({"fails_at": head}, fails_at=base)], options=Options(measures_all=True)).report
    [case] = report.cases
    assert (report.status, case.verdict, [each.code for each in case.warnings]) == (status, verdict, warnings)


def test_speeds_that_both_sides_have_are_no_regression():
    assert compare([benchmark(speeds=(1, 1, 1, 1.8))]).report.cases[0].verdict in CLEARED


def test_lockstep_cancels_the_noise_that_whole_forks_feel():
    def scatter(schedule):
        outcome = compare([benchmark()], None, Options(pairs=12), MeasurementOptions(schedule, measure_seconds=1))
        return stdev(outcome.report.cases[0].pairs)

    assert 3 * scatter("lockstep") < scatter("forks")


def test_screening_puts_a_slower_case_first_when_the_suite_does_not_fit():
    suite = [benchmark({"nanos": 2000} if place == 17 else None, name=f"run{place}") for place in range(30)]
    outcome = compare(suite, options=Options(budget_seconds=200))
    assert outcome.run.cases[17].allocation.priority == 0
    assert (outcome.report.status, outcome.report.cases[17].verdict) == (3, "slower")
    assert sum(case.verdict == "not-measured" for case in outcome.report.cases) > 20


@pytest.mark.parametrize("fixture", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_screening_finds_a_fifth_on_cpus_whose_speeds_differ_by_as_much(seed, fixture):
    heads = [{"nanos": 1200} if place == 17 else None for place in range(30)]
    suite = [benchmark(head, name=f"run{place}", fixture=fixture, splits=True) for place, head in enumerate(heads)]
    outcome = compare(suite, SimulatedComputer(noise=0.2, seed=seed), Options(budget_seconds=250), seed=seed)
    assert (outcome.run.cases[17].allocation.priority, outcome.report.status) == (0, 3)


def test_a_suite_of_500_cases_keeps_to_its_budget_in_simulated_time():
    outcome = compare(suites.draw(500, slower=0, slowdown=0, seed=1))
    verdicts = [case.verdict for case in outcome.report.cases]
    assert 0.9 * DEFAULT_SECONDS < outcome.run.seconds < DEFAULT_SECONDS + 1
    assert len(verdicts) == 500
    assert sum(verdict in CLEARED for verdict in verdicts) > 5
    assert "slower" not in verdicts


def test_a_run_whose_cases_need_no_pilot_opens_again():
    suite = [benchmark(fixture=True, name=f"run{place}") for place in range(10)]
    cases = compare(suite, options=Options(pairs=12)).run.cases
    assert [0 <= case.evidence.pilot_seconds < 1e-9 for case in cases] == [True] * 10


def test_a_seed_gives_the_same_run_again():
    first, again, other = (compare([benchmark()], seed=seed).report.cases[0].pairs for seed in (1, 1, 2))
    assert first == again != other


def test_the_command_tells_the_simulated_time_and_keeps_the_run(capsys, tmp_path):
    command.main(["--cases", "4", "--slower", "1", "--cpus", "8", "--output", str(tmp_path / "run")])
    printed = capsys.readouterr().out
    assert re.match(r"Settled 4 of 4 cases in \d+ simulated seconds", printed)
    assert "really slower: 1 slower" in printed
    assert (tmp_path / "run/report.html").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["--cases", "2"], "--slower must be"), (["--budget", "soon"], "--budget"), (["--replay", "none"], "not a run's")],
)
def test_the_command_names_a_mistake(capsys, words, cause):
    with pytest.raises(SystemExit):
        command.main(words)
    assert cause in capsys.readouterr().err

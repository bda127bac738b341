"""What an inspection saves a case, and when it must save nothing, on simulated forks."""

from dataclasses import replace
from statistics import stdev

import pytest
from msgspec import structs

from benchwhy.commands.compare import Options
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.sampling import pilot_findings
from benchwhy.model.metrics import CLEARED
from dev.simulator.comparison import compare
from dev.simulator.workloads import Workload
from tests.support.simulated_cases import Sampled, benchmark

STEADY = {"varying": ()}
CURSOR = {"varying": ("a.Bench",)}
LATE = {"late_seconds": 4.5, "late_factor": 2}


def with_sizes(*benchmarks):
    return [replace(each, params={"size": str(size)}) for size, each in enumerate(benchmarks)]


def test_a_steady_case_is_cleared_without_a_control_and_sooner():
    steady, other = (compare([benchmark(**traits)]).report for traits in (STEADY, {}))
    assert (steady.cases[0].control_waiver, steady.cases[0].control) == ("steady", None)
    assert (steady.status, steady.cases[0].verdict in CLEARED) == (0, True)
    assert 1.5 * steady.seconds < other.seconds


@pytest.mark.parametrize(("nanos", "verdict"), [(1200, "slower"), (800, "faster")])
def test_an_alarm_of_a_steady_case_has_a_control(nanos, verdict):
    [case] = compare([benchmark({"nanos": nanos}, **STEADY)]).run.cases
    assert [control.cut for control in case.evidence.controls] == [True]
    assert compare([benchmark({"nanos": nanos}, **STEADY)]).report.cases[0].verdict == verdict


def test_a_slowdown_that_only_the_short_pairs_of_a_steady_case_have_is_no_alarm():
    head = {"nanos": 1500, "by_kind": {"declared": Workload(**STEADY)}}
    [case] = compare([benchmark(head, **STEADY)]).report.cases
    assert case.plan.reason == "control-differs"
    assert case.verdict != "slower"


def test_controls_that_overrule_the_pairs_are_the_first_pairs_of_the_next_plan():
    sampled = Sampled(benchmark(LATE), pairs=4)
    evidence = sampled.evidence
    controls = [control.trial for control in evidence.controls]
    assert evidence.trials[: len(controls)] == controls
    assert len(evidence.trials) == 4 > len(controls)
    assert evidence.pilot_seconds + evidence.measured_seconds == pytest.approx(sampled.driver.computer.clock.now())


@pytest.mark.parametrize(
    ("simulated", "measuring"),
    [
        (benchmark({"varying": ("Work",)}, **STEADY), {}),
        (benchmark({"leaked_bytes": 100}, **STEADY), {}),
        (benchmark({"helpers": 0.01}, **STEADY), {}),
        (benchmark(cpu_demand=0.05, **STEADY), {}),
        (benchmark(threads=2, **STEADY), {}),
        (benchmark(jit_seconds=4, **STEADY), {}),
        (benchmark(**STEADY), {"warmup_seconds": 0.1}),
        (benchmark(fixture=True, **STEADY), {"turn_seconds": 0.01}),
    ],
)
def test_a_case_that_may_change_later_or_is_cold_in_jmh_has_its_control(simulated, measuring):
    evidence = Sampled(simulated, **measuring).evidence
    assert not evidence.plan.steady
    assert evidence.controls


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(
    "late",
    [
        benchmark(LATE, **CURSOR),
        benchmark(LATE, varying=("Work$Counter",)),
        benchmark({**LATE, "varying": ("a.Bench", "a.Statistics")}, **CURSOR),
        benchmark({"leaked_bytes": 100}, **CURSOR),
        replace(benchmark(LATE, **CURSOR), changes=["Work.run", "Work.rare"]),
    ],
)
def test_a_late_slowdown_of_one_parameter_value_is_found(late, place):
    suite = [benchmark(varying=late.sides[0].varying)] * 2
    suite.insert(place, late)
    report = compare(with_sizes(*suite)).report
    assert (report.status, report.cases[place].verdict) == (3, "slower")


def test_a_common_seed_takes_the_input_out_of_a_pair_and_leaves_it_in_the_forks():
    [case] = compare([benchmark(input_noise=0.4, **STEADY)], options=Options(pairs=12)).report.cases
    assert stdev(case.pairs) < 0.02
    assert max(case.forks) > 1.5 * min(case.forks)


def test_a_case_that_writes_files_is_not_seeded():
    assert not Sampled(benchmark(input_noise=0.1, transfers_a_second=1), checks=False).evidence.constraints.is_seeded


@pytest.mark.parametrize(("traits", "seconds"), [(STEADY, 0.3), ({}, 1)])
def test_turns_lie_inside_an_iteration_which_is_measured_whole_unless_it_is_steady(traits, seconds):
    plan = Sampled(benchmark(fixture=True, splits=True, **traits), pairs=1).plan
    assert (plan.schedule, plan.splits_iterations) == ("lockstep", True)
    assert plan.turns * plan.turn_seconds == pytest.approx(seconds, abs=0.02)


def test_compilations_that_a_fixture_causes_do_not_lengthen_the_warm_up():
    [pilot] = Sampled(benchmark(fixture=True, splits=True, **CURSOR), pairs=1).evidence.pilots
    pilot.blocks[-1] = [
        structs.replace(block, result=structs.replace(block.result, jit_seconds=1)) for block in pilot.blocks[-1]
    ]
    assert pilot_findings.cold_forks(pilot) == []
    assert pilot_findings.cold_forks(structs.replace(pilot, splits_iterations=False)) == [0, 1]


@pytest.mark.parametrize("traits", [{"fails_when_split": True}, {"cpu_demand": 0.05}, {"threads": 2}])
def test_a_fixture_that_cannot_take_turns_keeps_its_iterations(traits):
    sampled = Sampled(benchmark(fixture=True, splits=True, **traits))
    assert (sampled.plan.reason, sampled.plan.is_declared) == ("iteration-fixture", True)
    assert not sampled.evidence.has_failed


def test_brief_sampled_calls_take_turns_unless_a_fixture_runs_between_them():
    brief = benchmark(mode="sample")
    with_fixture = replace(brief, declaration=structs.replace(brief.declaration, invocation_fixture=True))
    in_turns, unfrozen = (Sampled(each).plan for each in (brief, with_fixture))
    assert (in_turns.schedule, in_turns.percentile_seconds, unfrozen.reason) == ("lockstep", 1, "sampled")


def test_the_other_values_of_a_suspected_method_come_before_other_methods():
    slower = with_sizes(*[benchmark({"nanos": 1500}, name="slower", **STEADY)] * 3)
    others = [benchmark(name=f"other{place}", **STEADY) for place in range(3)]
    outcome = compare([*slower, *others], options=Options(budget_seconds=200), measuring=MeasurementOptions())
    assert [case.verdict for case in outcome.report.cases[:3]] == ["slower"] * 3

"""What the pilot and the pairs do about forks that warm up, stall, wait, leak or fail, in simulation."""

from random import Random

import pytest

from benchwhy.analysis import costs
from benchwhy.config.jmh_options import JmhOptions
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.sampling import profiled_plans, stored_plans, transition
from benchwhy.jmh.sampling.sampler import ForkSampler
from benchwhy.jmh.sampling.situation import Situation
from benchwhy.jmh.sampling.transition import Event, PilotEnded
from benchwhy.model.metrics import RETAINED, Gate
from benchwhy.model.plan import Reason
from benchwhy.model.run import SCHEMA, Run, Side
from benchwhy.store import run_store
from benchwhy.system.clock import OutOfTimeError
from dev.simulator.computer import SimulatedComputer
from dev.simulator.driver import SimulatedDriver
from dev.simulator.workloads import Workload
from tests.support.simulated_cases import Sampled, benchmark


def changes(sampled):
    return [costs.log_value(pair) for pair in sampled.evidence.trials]


def retained(pair):
    return [metric.score for fork in pair.forks for metric in fork.metrics if metric.name == RETAINED]


def test_a_side_whose_jit_is_late_gets_a_longer_warm_up():
    sampled = Sampled(benchmark({"jit_seconds": 4}), checks=False)
    assert sampled.plan.warmup_seconds > 4
    assert changes(sampled) == pytest.approx([0] * 3, abs=0.03)


def test_a_side_that_is_slow_at_first_with_a_quiet_jit_is_not_judged_cold():
    sampled = Sampled(benchmark({"nanos": 3000, "late_seconds": 1.5, "late_factor": 1 / 3}))
    assert changes(sampled) == pytest.approx([0] * 3, abs=0.03)


def test_a_side_that_never_settles_is_named():
    sampled = Sampled(benchmark({"jit_seconds": 1000}), pairs=1, checks=False)
    assert [each.facts for each in sampled.evidence.notices if each.code == "unsettled"] == [{"side": "head"}]


def test_a_rare_stall_gets_pairs_that_are_long_enough_to_meet_it():
    sampled = Sampled(benchmark({"stall_period": 1, "stall_seconds": 0.25}), checks=False)
    assert sampled.plan.least_seconds > 1.5
    assert min(changes(sampled)) > 0.1


def test_noisy_turns_make_later_pairs_longer_unless_a_length_was_given():
    def lengths(**measuring):
        trials = Sampled(benchmark(turn_noise=0.2), pairs=6, checks=False, **measuring).evidence.trials
        return [len(pair.forks[0].roles[0].nanos) for pair in trials]

    assert lengths()[-1] > 1.5 * lengths()[0]
    assert lengths(measure_seconds=0.36) == [40] * 6


def test_a_slowdown_that_begins_after_the_short_pairs_end_costs_them_their_place():
    sampled = Sampled(benchmark({"late_seconds": 4.5, "late_factor": 2}))
    assert sampled.plan.reason == Reason.CONTROL_DIFFERS
    assert min(changes(sampled)) > 0.3
    assert [(each.cause, each.plan.schedule) for each in sampled.evidence.discarded] == [
        ("plan-changed", "lockstep")
    ] * 3
    assert [costs.log_value(each.trial) for each in sampled.evidence.discarded] == pytest.approx([0] * 3, abs=0.03)


def test_a_leak_is_probed_for_once_and_then_only_if_the_heads_heap_grew():
    leaking = Sampled(benchmark({"leaked_bytes": 100}, fixture=True)).evidence.trials
    assert list(map(retained, leaking)) == [[0, pytest.approx(100)]] * 3
    assert list(map(retained, Sampled(benchmark(fixture=True)).evidence.trials)) == [[0, 0], [], []]


def test_forks_that_write_result_files_leave_the_probe_to_others():
    sampled = Sampled(benchmark({"leaked_bytes": 100}, writes_files=True), pairs=2)
    assert list(map(retained, sampled.evidence.trials)) == [[], []]
    assert [retained(control.trial) for control in sampled.evidence.controls] == [[0, pytest.approx(100)]] * 2


def test_a_heap_that_grows_in_a_pair_is_raised_twice_and_then_reported():
    sampled = Sampled(benchmark(heap_growth=1e6), checks=False)
    assert (sampled.discards, sampled.warnings) == (["heap-grew"] * 2, {"heap-grew"})
    sizes = [*(each.plan.heap.initial_bytes for each in sampled.evidence.discarded), sampled.plan.heap.initial_bytes]
    assert sizes == sorted(set(sizes))


@pytest.mark.parametrize(("gc_share", "held"), [(0.02, [True]), (0.2, [True, False])])
def test_a_heap_is_kept_small_unless_that_takes_too_many_collections(gc_share, held):
    sampled = Sampled(benchmark(held_gc_share=gc_share), checks=False)
    assert [pilot.heap.held for pilot in sampled.evidence.pilots] == held
    assert sampled.plan.heap.held == held[-1]


@pytest.mark.parametrize(
    ("head", "pinned", "discards"),
    [
        ({}, True, []),
        ({"helpers": 0.5}, False, []),
        ({"starts_threads": True}, False, []),
        ({"by_kind": {"short": Workload(starts_threads=True)}}, False, ["started-threads"]),
    ],
)
def test_only_workers_that_need_no_other_thread_are_pinned(head, pinned, discards):
    sampled = Sampled(benchmark(head), checks=False)
    assert (sampled.plan.pinned, sampled.discards) == (pinned, discards)


@pytest.mark.parametrize(
    ("traits", "cpus", "schedule"),
    [
        ({"mode": "sample", "nanos": 1e5}, 1, "forks"),
        ({"mode": "sample", "threads": 2}, 2, "forks"),
        ({"mode": "sample", "threads": 2}, 4, "together"),
        ({"mode": "sample", "threads": 4}, 8, "together"),
        ({"cpu_demand": 0.05, "threads": 4}, 2, "together"),
        ({"cpu_demand": 0.05, "transfers_a_second": 500}, 8, "forks"),
    ],
)
def test_sides_run_at_once_only_with_cpus_enough_and_no_common_disk_or_peer(traits, cpus, schedule):
    sampled = Sampled(benchmark(**traits), cpus=cpus)
    assert {sampled.plan.schedule, *(control.plan.schedule for control in sampled.evidence.controls)} == {schedule}
    assert ("oversubscribed" in sampled.warnings) == (traits.get("threads", 1) > cpus)


@pytest.mark.parametrize("fixture", [False, True])
def test_sides_that_crowd_each_other_never_run_at_once_again(fixture):
    sampled = Sampled(benchmark({"by_kind": {"declared": Workload(helpers=1)}}, fixture=fixture))
    declared = [plan for plan in (sampled.plan, *(each.plan for each in sampled.evidence.controls)) if plan.is_declared]
    assert (sampled.discards, {plan.schedule for plan in declared}) == (["crowded"], {"forks"})


def test_whole_forks_go_base_head_head_base():
    started = Sampled(benchmark(), pairs=2, schedule="forks").driver.started
    assert [side for side, _ in started] == [0, 1, 0, 1, 1, 0, 0, 1]
    assert [kind for _, kind in started] == ["pilot"] * 2 + ["short"] * 4 + ["declared"] * 2


def test_a_slow_set_up_is_no_overrun():
    sampled = Sampled(benchmark({"setup_seconds": 8}))
    assert (sampled.plan.reason, sampled.evidence.overruns) == (Reason.SHORT_TURNS, [])
    assert changes(sampled) == pytest.approx([0] * 3, abs=0.03)


@pytest.mark.parametrize(
    ("base", "head", "expected"),
    [
        (False, True, (True, False, False)),
        (True, False, (False, True, False)),
        (True, True, (True, False, True)),
    ],
)
def test_a_failure_is_put_down_to_the_sides_that_have_it(base, head, expected):
    ages = {True: 0.1, False: float("inf")}
    evidence = Sampled(benchmark({"fails_at": ages[head]}, fails_at=ages[base])).evidence
    assert (bool(evidence.failure), bool(evidence.base_failure), evidence.fails_in_base) == expected


def test_a_head_that_dies_after_its_pilot_is_not_blamed_on_sharing():
    sampled = Sampled(benchmark({"by_kind": {"short": Workload(fails_at=0.1)}}))
    assert (sampled.evidence.failure.code, sampled.evidence.constraints.apart) == ("threw", None)


def test_all_time_is_in_the_pairs_or_the_pilots_even_if_the_deadline_passes():
    sampled = Sampled(benchmark({"late_seconds": 4.5, "late_factor": 2}))
    clock = sampled.driver.computer.clock
    with pytest.raises(OutOfTimeError), clock.within(1):
        sampled.sampler.add_pair()
    evidence = sampled.evidence
    assert evidence.measured == 3
    assert evidence.pilot_seconds + sum(pair.seconds for pair in evidence.trials) == pytest.approx(clock.now())


def stored_and_loaded(case, folder):
    sides = [Side(name, jmh="1.37") for name in ("base", "head")]
    run_store.save(folder, Run(SCHEMA, "compare", "0", "2026-01-01T00:00:00Z", None, sides, [case]))
    return run_store.load(folder).cases[0]


@pytest.mark.parametrize("traits", [{"is_exclusive": True}, {"writes_files": True, "leaked_bytes": 100}])
def test_a_resumed_case_keeps_what_its_forks_have_shown(traits, tmp_path):
    sampled = Sampled(benchmark(fixture=True, **traits), pairs=1)
    resumed = stored_and_loaded(sampled.case, tmp_path)
    ForkSampler(resumed, sampled.driver, sampled.measuring, Gate()).add_pair()
    assert (resumed.evidence.measured, resumed.evidence.plan) == (2, sampled.plan)


@pytest.mark.parametrize("traits", [{}, {"jit_seconds": 3}, {"cpu_demand": 0.05}, {"thawed_factor": 0.5}])
def test_a_stored_pilot_gives_the_same_plan_again(traits, tmp_path):
    sampled = Sampled(benchmark(**traits), pairs=1, checks=False)
    evidence = stored_and_loaded(sampled.case, tmp_path).evidence
    situation = Situation.at_start(sampled.driver, sampled.measuring)
    pilot_plan = transition.advance(None, Event.PAIR_IS_DUE, situation).plan
    assert (
        stored_plans.stored(transition.advance(pilot_plan, PilotEnded(evidence.pilots), situation).plan)
        == evidence.plan
    )


def test_jmhs_options_set_the_length_of_the_warm_up_and_the_measurement():
    options = JmhOptions(warmup_count=2, warmup_seconds=0.2, measure_count=3)
    driver = SimulatedDriver(benchmark(), SimulatedComputer(), Random(0), options)
    measuring = Situation.at_start(driver, MeasurementOptions()).measuring
    assert (measuring.warmup_seconds, measuring.measure_seconds) == (0.4, 3)


@pytest.mark.parametrize(
    ("traits", "explained", "unstable"),
    [
        ({}, (0.02, 76), (0.15, 8)),
        ({"fixture": True}, (1, 5), (1, 5)),
        ({"fixture": True, "is_exclusive": True}, (1, 5), (1, 5)),
        ({"thawed_factor": 0.5}, (1, 5), (0.15, 8)),
    ],
)
def test_profiled_forks_keep_the_declared_iterations_where_the_score_depends_on_them(traits, explained, unstable):
    sampled = Sampled(benchmark(**traits), pairs=1, checks=False)
    plan = stored_plans.loaded(sampled.plan)
    head = sampled.driver.launches[-1]
    for_change = profiled_plans.for_explanation(plan, head, sampled.measuring, cut=False)
    alone = profiled_plans.for_instability(plan, sampled.evidence.constraints, head, sampled.measuring)
    assert (for_change.turn_seconds, for_change.turns) == explained
    assert (alone.turn_seconds, alone.turns) == unstable

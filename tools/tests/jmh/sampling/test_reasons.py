"""Every way of measuring and every reason for one, on simulated forks."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from benchwhy.analysis import costs
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.sampling import screening, stored_plans
from benchwhy.jmh.sampling.plans import Declared, Lockstep, Unfrozen
from benchwhy.model.plan import Reason
from benchwhy.text.messages import Messages
from dev.simulator.computer import SimulatedComputer
from dev.simulator.driver import SimulatedDriver
from dev.simulator.workloads import Workload
from tests.support.simulated_cases import Sampled, benchmark

TWICE = {"nanos": 2000}
LONG = {"nanos": 3e7}
ONE_SIDE = replace(benchmark(), sides=[Workload()])

# For each reason: a benchmark whose head takes twice as long, the user's options, and the plan's type and schedule.
CASES = {
    Reason.SHORT_TURNS: (benchmark(TWICE), {}, Lockstep, "lockstep"),
    Reason.LONG_OPERATIONS: (benchmark({"nanos": 6e7}, **LONG), {}, Lockstep, "lockstep"),
    Reason.SLOW_START: (benchmark(TWICE, iteration_overhead=0.02), {}, Lockstep, "lockstep"),
    Reason.WAITS: (benchmark(TWICE, cpu_demand=0.05), {}, Unfrozen, "together"),
    Reason.SAMPLED: (benchmark({"nanos": 2e5}, nanos=1e5, mode="sample"), {}, Unfrozen, "together"),
    Reason.ASKED_TOGETHER: (benchmark(TWICE), {"schedule": "together"}, Unfrozen, "together"),
    Reason.ASKED: (benchmark(TWICE), {"schedule": "forks"}, Unfrozen, "forks"),
    Reason.MEMORY: (benchmark(TWICE, heap_bytes=9 << 30), {}, Unfrozen, "forks"),
    Reason.CANNOT_SHARE: (benchmark(TWICE, is_exclusive=True), {}, Unfrozen, "forks"),
    Reason.ITERATION_FIXTURE: (benchmark(TWICE, fixture=True), {}, Declared, "together"),
    Reason.SINGLE_SHOT: (benchmark(TWICE, mode="ss"), {}, Declared, "forks"),
    Reason.GROWING_STATE: (benchmark(TWICE, growth=0.3), {}, Declared, "together"),
    Reason.NOTICES_FREEZE: (benchmark({"thawed_factor": 0.5, **TWICE}), {}, Declared, "together"),
    Reason.INTERRUPTS: (benchmark(TWICE, needs_interrupt=True), {}, Declared, "together"),
    Reason.RESULT_FILES: (benchmark(TWICE, writes_files=True), {}, Declared, "forks"),
    Reason.CONTROL_DIFFERS: (benchmark({"by_kind": {"declared": Workload(**TWICE)}}), {}, Declared, "together"),
}
UNREPORTED = {Reason.CONTROL, Reason.SCREENING}
# These have no pairs of two sides that count, and a test each below.
OTHERS = {Reason.ONE_SIDE, Reason.SLOW_HEAD, *UNREPORTED}


def test_every_reason_has_a_test_and_a_sentence():
    assert {*CASES, *OTHERS} == set(Reason)
    for language in ("en", "zh"):
        sentences = Messages(language).sentences
        assert {reason for reason in Reason if f"reason.{reason}" not in sentences} == UNREPORTED


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("reason", CASES)
def test_a_benchmark_gets_its_plan_and_the_right_change(reason, seed):
    simulated, options, plan_type, schedule = CASES[reason]
    sampled = Sampled(simulated, seed=seed, **options)
    plan = stored_plans.loaded(sampled.plan)
    assert (plan.reason, type(plan), sampled.plan.schedule) == (reason, plan_type, schedule)
    assert np.exp([costs.log_value(pair) for pair in sampled.evidence.trials]) == pytest.approx([2] * 3, rel=0.15)
    assert stored_plans.stored(plan) == sampled.plan
    assert sampled.plan.needs_control == (plan_type is not Declared)


def test_one_side_runs_by_itself():
    sampled = Sampled(ONE_SIDE)
    assert (sampled.plan.reason, sampled.plan.schedule) == (Reason.ONE_SIDE, "forks")
    assert [costs.nanos_per_operation(*pair.forks) for pair in sampled.evidence.trials] == pytest.approx(
        [1000] * 3, 0.1
    )


def test_a_head_that_takes_half_a_minute_for_a_call_is_not_waited_for():
    sampled = Sampled(benchmark({"nanos": 3e10}, nanos=2e6, cold_factor=1), pairs=2)
    assert (sampled.plan.reason, sampled.evidence.trials) == (Reason.SLOW_HEAD, [])
    assert [1e9 < overrun.head_nanos < 3e10 for overrun in sampled.evidence.overruns] == [True, True]


def test_a_control_runs_the_declared_iterations_with_its_own_heap():
    [control] = Sampled(benchmark()).evidence.controls
    assert stored_plans.loaded(control.plan) == Declared(Reason.CONTROL, (3, 1), 1, 5, together=True)
    assert control.plan.heap.own


@pytest.mark.parametrize("traits", [{}, {"fixture": True}, {"mode": "ss"}, {"writes_files": True}])
def test_screening_takes_one_brief_pair(traits):
    driver = SimulatedDriver(benchmark(TWICE, **traits), SimulatedComputer(noise=0), Random(0))
    assert screening.screen(driver, MeasurementOptions()) == pytest.approx(1, abs=0.1)
    assert len(driver.started) == 2
    assert driver.computer.clock.now() < 2


@pytest.mark.parametrize(("base", "head", "is_suspect"), [(0, 0, False), (0.2, 0, False), (1e9, 0, True)])
def test_screening_suspects_only_a_failure_that_the_base_does_not_have(base, head, is_suspect):
    driver = SimulatedDriver(benchmark({"fails_at": head}, fails_at=base), SimulatedComputer(noise=0), Random(0))
    assert (screening.screen(driver, MeasurementOptions()) is not None) == is_suspect


def test_screening_measures_apart_the_sides_that_cannot_be_alive_together():
    driver = SimulatedDriver(benchmark(TWICE, is_exclusive=True), SimulatedComputer(noise=0), Random(0))
    assert screening.screen(driver, MeasurementOptions()) == pytest.approx(1, abs=0.1)


def test_screening_does_not_suspect_a_pair_that_was_slow_only_once(monkeypatch):
    driver = SimulatedDriver(benchmark(), SimulatedComputer(noise=0), Random(0))
    start, delays = SimulatedDriver.start, [20]

    def delayed(self, side, settings):
        self.computer.clock.sleep(delays.pop() if delays else 0)
        return start(self, side, settings)

    monkeypatch.setattr(SimulatedDriver, "start", delayed)
    assert screening.screen(driver, MeasurementOptions()) == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize(("base", "is_suspect"), [(2, True), (20, False)])
def test_screening_suspects_a_pair_that_takes_too_long_if_the_base_is_quick(base, is_suspect):
    simulated = benchmark({"setup_seconds": 100}, setup_seconds=base)
    driver = SimulatedDriver(simulated, SimulatedComputer(noise=0), Random(0))
    assert (screening.screen(driver, MeasurementOptions()) is not None) == is_suspect


@pytest.mark.parametrize(
    ("simulated", "reason"),
    [
        (benchmark(fixture=True), Reason.ITERATION_FIXTURE),
        (benchmark(mode="ss"), Reason.SINGLE_SHOT),
        (benchmark(cpu_demand=0.05), Reason.SHORT_TURNS),
        (benchmark(growth=0.3), Reason.SHORT_TURNS),
        (benchmark(thawed_factor=0.5), Reason.SHORT_TURNS),
        (benchmark({"by_kind": {"declared": Workload(**TWICE)}}), Reason.SHORT_TURNS),
    ],
)
def test_lockstep_that_was_asked_for_is_kept_and_gets_a_control(simulated, reason):
    sampled = Sampled(simulated, schedule="lockstep")
    assert (sampled.plan.reason, sampled.plan.schedule) == (reason, "lockstep")
    assert stored_plans.stored(stored_plans.loaded(sampled.plan)) == sampled.plan
    assert sampled.evidence.controls


def test_a_score_that_grows_or_changes_under_freezing_is_warned_of():
    assert Sampled(benchmark(growth=0.3), pairs=1).warnings == {"growing-state"}
    assert Sampled(benchmark(thawed_factor=0.5), pairs=1, schedule="lockstep").warnings == {"notices-freeze"}


def test_a_turn_that_was_asked_for_overrides_an_iteration_fixture():
    plan = Sampled(benchmark(fixture=True), turn_seconds=0.02).plan
    assert (plan.reason, plan.schedule, plan.turn_seconds) == (Reason.SHORT_TURNS, "lockstep", 0.02)


@pytest.mark.parametrize(
    ("traits", "head", "reason"),
    [
        ({"fixture": True}, {}, Reason.CANNOT_SHARE),
        ({"growth": 0.3}, {}, Reason.CANNOT_SHARE),
        ({"needs_interrupt": True}, {}, Reason.CANNOT_SHARE),
        ({}, {"late_seconds": 4, "late_factor": 2}, Reason.CONTROL_DIFFERS),
        ({"fixture": True, "nanos": 2e6, "cold_factor": 1}, {"nanos": 3e10}, Reason.CANNOT_SHARE),
        ({"nanos": 2e6, "cold_factor": 1}, {"nanos": 3e10}, Reason.SLOW_HEAD),
    ],
)
def test_sides_that_cannot_share_stay_apart_whatever_else_is_found(traits, head, reason):
    sampled = Sampled(benchmark(head, is_exclusive=True, **traits))
    assert (sampled.plan.reason, sampled.plan.schedule, sampled.evidence.has_failed) == (reason, "forks", False)
    assert {control.plan.schedule for control in sampled.evidence.controls} <= {"forks"}

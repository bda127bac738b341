"""Several cases at once: real threads, and whole comparisons on simulated machines."""

import os
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import replace
from itertools import islice

import pytest
from msgspec import structs

from benchwhy.analysis import agreement
from benchwhy.commands.compare import Options
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.sampling.plans import Lockstep, TimedWarmup
from benchwhy.jmh.sampling.spare_pairs import SparePairs
from benchwhy.model.errors import FailureError
from benchwhy.model.metrics import CLEARED, Gate
from benchwhy.model.plan import Heap, Reason
from benchwhy.system import lanes, machine
from benchwhy.system.clock import Clock, OutOfTimeError
from benchwhy.system.lanes import Claim, Lanes
from dev.simulator import suites
from dev.simulator.comparison import compare
from dev.simulator.computer import SimulatedComputer
from tests.support.simulated_cases import benchmark
from tests.support.toolchains import need

SMALL = Claim(1, 10)


@pytest.fixture
def two_lanes():
    need(len(machine.usable_cpus()) > 1, "A second CPU")
    clock = Clock()
    with closing(Lanes([[cpu] for cpu in machine.usable_cpus()[:2]], 100, clock)) as made:
        yield made, clock


@pytest.mark.parametrize(
    ("cores", "threads", "quota", "most", "widths"),
    [
        (0, 1, 8, None, [0]),
        (2, 1, 2, None, [2]),
        (2, 1, 2, 2, [1, 1]),
        (8, 1, 8, None, [2] * 4),
        (1, 2, 2, None, [2]),
        (2, 2, 4, 9, [2, 2]),
        (32, 2, 4.5, None, [32] * 2),
        (8, 1, 0.5, None, [8]),
        (8, 1, 8, 3, [2] * 3),
        (8, 1, 8, 1, [8]),
    ],
)
def test_a_lane_has_two_cpus_of_the_quota_and_whole_cores(cores, threads, quota, most, widths):
    by_core = [range(core * threads, (core + 1) * threads) for core in range(cores)]
    assert list(map(len, lanes.divided(by_core, quota, most))) == widths


def test_steps_run_at_once_and_their_processes_stay_in_their_lanes(two_lanes):
    made, _ = two_lanes
    before = os.sched_getaffinity(0)
    both = threading.Barrier(2, timeout=30)

    def step(_room):
        both.wait()
        with machine.on_all_cpus():
            assert os.sched_getaffinity(0) == before
        return subprocess.check_output([sys.executable, "-c", "import os; print(*os.sched_getaffinity(0))"]).split()

    made.start(step, SMALL)
    made.start(step, SMALL)
    [first], [second] = made.next_result(), made.next_result()
    assert first != second
    assert os.sched_getaffinity(0) == before


def test_the_running_steps_keep_within_the_memory_and_closing_ends_them(two_lanes):
    made, clock = two_lanes
    ended = []

    def step(_room):
        with pytest.raises(OutOfTimeError):
            wait_for_ever(clock)
        ended.append(True)

    made.start(step, Claim(1, 70))
    assert [made.has_room(claim) for claim in (SMALL, Claim(1, 40), Claim(2, 10))] == [True, False, False]
    made.close()
    assert ended == [True]


def wait_for_ever(clock):
    while True:
        clock.check()
        clock.sleep(0.001)


def test_a_step_has_the_deadline_of_its_caller_and_keeps_its_own_to_itself(two_lanes):
    made, clock = two_lanes
    inside = threading.Event()

    def step(_room):
        with clock.within(0.2):
            inside.set()
            wait_for_ever(clock)

    with clock.within(1000):
        made.start(step, SMALL)
        inside.wait()
        assert clock.seconds_left() > 900
        made.start(lambda _: clock.seconds_left(), SMALL)
        assert 900 < made.next_result() < 1000
        with pytest.raises(OutOfTimeError):
            made.next_result()


def run(suite, cpus, memory_bytes=32 << 30, **measuring):
    computer = SimulatedComputer(cpus, memory_bytes, noise=0.03)
    return compare(suite, computer, Options(), MeasurementOptions(**measuring)).report


def several(**traits):
    return [benchmark(name=f"run{place}", **traits) for place in range(8)]


def test_eight_cpus_settle_far_more_cases_in_a_minute_than_two():
    def rate(cpus):
        report = compare(suites.draw(24, 1, 0.2, seed=1), SimulatedComputer(cpus, 32 << 30, noise=0.03)).report
        assert report.status == 3
        return sum(case.verdict in {"slower", *CLEARED} for case in report.cases) / report.seconds

    assert rate(8) > 2.5 * rate(2)


@pytest.mark.parametrize(
    "traits",
    [
        {"threads": 2},
        {"helpers": 0.8},
        {"mode": "ss"},
        {"transfers_a_second": 1},
        {"state_bytes": 1 << 30},
        {"heap_bytes": 15 << 30},
        {"is_killed_in_lane": True},
    ],
)
def test_cases_that_would_disturb_each_other_have_the_machine_to_themselves(traits):
    alone, at_once = (run(several(**traits), 8, most_lanes=most) for most in (1, None))
    assert at_once.seconds > 0.6 * alone.seconds
    assert not any(case.failure for case in at_once.cases)


def test_idle_lanes_measure_further_pairs_of_a_noisy_case():
    noisy = [benchmark(varying=(), fork_noise=0.05)]
    alone, at_once = (run(noisy, 8, most_lanes=most) for most in (1, None))
    [slow], [quick] = alone.cases, at_once.cases
    assert {slow.verdict, quick.verdict} <= set(CLEARED)
    assert at_once.seconds / len(quick.pairs) < 0.5 * alone.seconds / len(slow.pairs)


def test_spare_pairs_do_not_put_off_the_control_of_a_slower_case():
    [case] = run([benchmark({"nanos": 1500})], 16).cases
    assert (case.verdict, len(case.pairs)) == ("slower", 5)


def test_pairs_whose_head_is_slow_count_although_they_end_last():
    suite = [benchmark({"speeds": (1, 1.5)}, varying=(), jit_seconds=2)]
    reports = [compare(suite, SimulatedComputer(32, 64 << 30), seed=seed).report for seed in range(30)]
    assert sum(report.status == 0 for report in reports) <= 2


def test_an_alarm_is_not_confirmed_by_a_control_that_ran_in_a_lane():
    [case] = compare([benchmark({"nanos": 1500})]).run.cases
    assert agreement.of(case, Gate(), "slower") == "agrees"
    case.evidence.controls = [structs.replace(control, in_lane=True) for control in case.evidence.controls]
    assert agreement.of(case, Gate(), "slower") == "unchecked"


def test_a_spare_pair_that_is_killed_gives_its_case_the_machine():
    [case] = run([benchmark(varying=(), is_killed_in_lane=True)], 8).cases
    assert case.verdict in CLEARED


def test_the_spare_pairs_of_an_earlier_plan_are_dropped_and_a_failure_is_raised_when_its_pair_is_taken():
    def measure(number):
        if number == 2:
            raise FailureError("threw", name="The fork of head")
        return number

    plan = Lockstep(Reason.SHORT_TURNS, TimedWarmup(1), 0.01, 10, Heap(), pinned=True)
    pairs = SparePairs()
    for spare in islice(pairs.offer(plan, measure, 1), 3):
        spare.measure()
        spare.keep()
    assert pairs.has(replace(plan, turns=20))
    assert pairs.take() == 1
    with pytest.raises(FailureError):
        pairs.take()
    assert not pairs.has(replace(plan, pinned=False))
    assert not pairs.has(plan)


def test_little_memory_leaves_lanes_empty():
    roomy, tight = (run(several(varying=()), 8, memory) for memory in (32 << 30, 2 << 30))
    assert tight.seconds > 1.5 * roomy.seconds


@pytest.mark.parametrize(
    ("cpus", "traits"),
    [(2, {}), (8, {}), (2, {"varying": ()}), (8, {"varying": ()}), (2, {"threads": 4, "cpu_demand": 4})],
)
def test_the_expected_time_is_true_to_a_factor_of_two(cpus, traits):
    outcome = compare(several(**traits), SimulatedComputer(cpus, noise=0.03))
    expected = sum(case.allocation.expected_seconds for case in outcome.run.cases)
    assert expected / 2 < outcome.run.seconds < 2 * expected

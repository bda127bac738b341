"""Which skipped cases get a brief pair, and which of those are then measured."""

import math

import pytest

from benchwhy.analysis import false_alarms
from benchwhy.measure import priorities, spot_checks
from benchwhy.measure.budget import Budget
from benchwhy.model.reach import Reach
from benchwhy.model.run import Shard
from benchwhy.system.clock import Clock
from tests.support import synthetic


class SteppedClock(Clock):
    time = 0

    def now(self):
        return self.time


def skipped(name, closeness=0, **params):
    return synthetic.case_with(name, params, "avgt", [0, 1], reach=Reach("none"), closeness=closeness)


@pytest.mark.parametrize(
    ("changes", "is_due"),
    [
        ([0.05], False),
        ([0.3, 0.02], False),
        ([0.3, -0.3], False),
        ([0.3, 0.4, 0.2], False),
        ([0.3, 0.4, 0.3], True),
        ([-0.3, -0.4, -0.3], True),
        ([14], True),
    ],
)
def test_a_case_is_measured_if_its_brief_pairs_keep_differing_one_way(changes, is_due):
    case, left = skipped("A.run"), list(changes)
    assert spot_checks.run([case], Budget(None), lambda _: left.pop(0)) == [case] * is_due
    assert (case.is_due, case.allocation.is_spot_checked, left) == (is_due, True, [])


@pytest.mark.parametrize(("change", "is_due"), [(0.6, False), (1.5, True)])
def test_a_single_shot_must_be_twice_as_slow(change, is_due):
    case = synthetic.changed(skipped("A.run"), mode="ss")
    assert spot_checks.run([case], Budget(None), lambda _: change) == [case] * is_due


def test_a_pair_that_tells_nothing_is_no_check():
    spot_checks.run([case := skipped("A.run")], Budget(None), lambda _: None)
    assert (case.is_due, case.allocation.is_spot_checked) == (False, False)


def test_a_difference_that_there_is_no_time_to_refute_is_measured():
    results = iter([0.5, None])
    assert spot_checks.run([case := skipped("A.run")], Budget(None), lambda _: next(results)) == [case]


def test_the_closest_come_first_then_other_methods_and_none_if_nothing_differs():
    grid = [skipped("A.run", size=size) for size in "123"]
    cases = [*grid, skipped("B.run"), skipped("C.run", 2), skipped("D.run", None)]
    order = [case.spec.benchmark for case in spot_checks.waiting(cases)]
    assert order == ["C.run", "A.run", "B.run", "A.run", "A.run"]


@pytest.mark.parametrize(("seconds", "checked"), [(None, 45), (200, 10), (math.inf, 45)])
def test_the_checks_keep_to_their_part_of_the_budget(seconds, checked):
    clock, cases = SteppedClock(), [skipped(f"A.run{number}") for number in range(100)]

    def screen(_):
        clock.time += 3
        clock.check()
        return 0

    spot_checks.run(cases, Budget(seconds, clock), screen)
    assert sum(case.allocation.is_spot_checked for case in cases) == checked


def test_cases_that_only_may_run_the_change_leave_most_of_the_budget_to_those_that_do():
    reaches = [Reach("runs")] * 5 + [Reach("may-run")] * 300
    cases = [
        synthetic.case_with(f"A.run{number}", {}, "avgt", [0, 1], reach=reach, expected_seconds=30)
        for number, reach in enumerate(reaches)
    ]
    budget = Budget(600, clock := SteppedClock())

    def screen(_):
        clock.time += 3
        clock.check()
        return 0

    priorities.assign(cases, budget, screen)
    assert 450 < budget.left < 500


@pytest.mark.parametrize(("earlier", "among", "expected"), [(2, 10, 20), (0, None, 6)])
def test_cases_that_a_shard_adds_get_their_false_alarms_from_its_own_part(earlier, among, expected):
    cases = [synthetic.case_with(f"A.run{n}", {}, "avgt", [0, 1], reach=Reach("runs")) for n in range(earlier + 2)]
    for case in cases[:earlier]:
        case.allocation.among = among
    false_alarms.share_with_added(Shard(1, 3), cases, 2)
    assert {case.allocation.among for case in cases} == {expected}

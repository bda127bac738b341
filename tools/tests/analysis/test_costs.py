"""A fork's cost per operation, from its turns."""

import math

import pytest

from benchwhy.analysis import costs
from benchwhy.model.measurements import ForkPair, ForkResult, GroupMember
from tests.support import synthetic


def change(base, head):
    return math.expm1(costs.log_value(ForkPair([base, head], 0)))


def test_a_rare_stall_counts_for_the_time_that_it_took():
    base = ForkResult([GroupMember(1, [8e6] * 100, [8000] * 100)])
    head = ForkResult([GroupMember(1, [8e6] * 99 + [88e6], [8000] * 100)])
    assert change(base, head) == pytest.approx(0.10)


def test_time_that_another_program_took_is_left_out():
    base = ForkResult([GroupMember(1, [8e6] * 10, [8000] * 10)], preempted=[0] * 10)
    head = ForkResult([GroupMember(1, [8e6] * 10, [8000] * 9 + [4000])], preempted=[0] * 9 + [4e6])
    assert change(base, head) == pytest.approx(0)


def test_a_stall_of_the_benchmarks_own_stays_beside_preemption():
    base = ForkResult([GroupMember(1, [8e6] * 10, [8000] * 10)], preempted=[0] * 10)
    head = ForkResult([GroupMember(1, [8e6] * 9 + [18e6], [8000] * 10)], preempted=[0] * 9 + [2e6])
    assert change(base, head) == pytest.approx(0.10)


def test_preemption_is_left_in_unless_both_sides_can_tell_it():
    base = ForkResult([GroupMember(1, [8e6] * 2, [8000, 4000])], preempted=[0, 4e6])
    head = ForkResult([GroupMember(1, [8e6] * 2, [8000, 4000])])
    assert change(base, head) == pytest.approx(0)


def test_a_slow_member_of_a_group_is_not_hidden_by_a_fast_one():
    quick = GroupMember(1, [8e6], [8e6])
    assert change(
        ForkResult([quick, GroupMember(1, [8e6], [800])]), ForkResult([quick, GroupMember(1, [8e6], [400])])
    ) == pytest.approx(1, 0.001)


@pytest.mark.parametrize(("mode", "score", "unit"), [("thrpt", 500, "ops/ms"), ("avgt", 0.002, "ms/op")])
def test_scores_are_as_jmh_prints_them(mode, score, unit):
    assert (costs.score(2000, mode, 1e6), costs.unit(mode, 1e6)) == (score, unit)


@pytest.mark.parametrize(("cost", "allocated", "expected"), [(1000, 8000 * 64, 64), (1000, 500, 0), (8e6, 500, None)])
def test_bytes_per_operation_leave_out_what_jmh_makes(cost, allocated, expected):
    assert costs.bytes_per_operation(synthetic.fork([cost], allocated_bytes=allocated)) == expected

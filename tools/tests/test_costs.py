import math

import numpy as np
import pytest

import made
from benchwhy.analysis import costs, noise, pair_length, warmup
from benchwhy.model.run import ForkPair, ForkResult, GroupMember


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
    assert costs.bytes_per_operation(made.fork([cost], allocated_bytes=allocated)) == expected


def noisy_trials(source):
    rng, ramp = np.random.default_rng(4), np.exp(-np.arange(80) / 15)

    def fork(shared):
        logs = {
            "warmup": rng.uniform(0, 0.5) * ramp,
            "within_fork": rng.normal(0, 0.1, 80),
            "between_forks": rng.normal(0, 0.03),
            "machine": shared + rng.normal(0, 0.05, 80),
        }[source]
        return made.fork(1000 * np.exp(logs + rng.normal(0, 0.002, 80)))

    return [ForkPair([fork(shared), fork(shared)], 3) for shared in rng.normal(0, 0.3, (60, 80))]


@pytest.mark.parametrize("source", ["warmup", "within_fork", "between_forks", "machine"])
def test_the_source_of_noise_is_named(source):
    assert noise.split(noisy_trials(source), lockstep=True).dominant == source


def test_pairs_grow_longer_only_where_that_helps():
    assert pair_length.best_seconds(noisy_trials("between_forks"), 0.008, 2) == pair_length.SHORTEST_SECONDS
    assert pair_length.best_seconds(noisy_trials("within_fork"), 0.008, 2) > 2 * pair_length.SHORTEST_SECONDS


def blocks(*levels, **fields):
    return [made.fork([level] * 30, **fields) for level in levels]


def test_a_busy_jit_means_cold_even_when_the_score_is_flat():
    assert warmup.cold_blocks(blocks(100, 100, jit_seconds=0.2) + blocks(100, 100, 100)) == 2


def test_slow_blocks_are_cold_but_a_drifting_machine_is_not():
    assert warmup.cold_blocks(blocks(300, 290, 100, 101, 99)) == 2
    assert warmup.cold_blocks(blocks(130, 120, 100, 125, 99)) == 0


def test_one_side_that_speeds_up_a_little_is_seen_through_drift():
    drift = [100, 130, 90, 120, 100, 140, 95, 110]
    heads = [level * (1.05 if at < 3 else 1) * (1 + 0.002 * (-1) ** at) for at, level in enumerate(drift)]
    assert warmup.blocks_before_shift([ForkPair(blocks(*both), 0) for both in zip(drift, heads, strict=True)]) == 3
    assert warmup.blocks_before_shift([ForkPair(blocks(level, level), 0) for level in drift]) == 0


def test_growth_is_told_from_noise():
    assert warmup.grows(blocks(100, 110, 125, 122, 140, 150, 170, 180))
    assert not warmup.grows(blocks(100, 140, 90, 130, 95, 120, 100, 135))


@pytest.mark.parametrize(("stall", "period"), [(200e6, 4.2), (25e6, 0)])
def test_only_a_stall_that_matters_lengthens_the_pairs(stall, period):
    fork = ForkResult([GroupMember(1, [8e6] * 499 + [8e6 + stall], [8000] * 500)], seconds=4 + stall / 1e9)
    assert warmup.seconds_between_stalls([fork], turn_seconds=0.008) == pytest.approx(period)

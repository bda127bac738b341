"""Telling cold, growing and stalling forks from steady ones."""

import pytest

from benchwhy.jmh.sampling import block_trends
from benchwhy.model.measurements import ForkPair, ForkResult, GroupMember
from tests.support import synthetic


def blocks(*levels, **fields):
    return [synthetic.fork([level] * 30, **fields) for level in levels]


def test_a_busy_jit_means_cold_even_when_the_score_is_flat():
    assert block_trends.cold_blocks(blocks(100, 100, jit_seconds=0.2) + blocks(100, 100, 100)) == 2


def test_slow_blocks_are_cold_but_a_drifting_machine_is_not():
    assert block_trends.cold_blocks(blocks(300, 290, 100, 101, 99)) == 2
    assert block_trends.cold_blocks(blocks(130, 120, 100, 125, 99)) == 0


def test_one_side_that_speeds_up_a_little_is_seen_through_drift():
    drift = [100, 130, 90, 120, 100, 140, 95, 110]
    heads = [level * (1.05 if at < 3 else 1) * (1 + 0.002 * (-1) ** at) for at, level in enumerate(drift)]
    assert (
        block_trends.blocks_before_shift([ForkPair(blocks(*both), 0) for both in zip(drift, heads, strict=True)]) == 3
    )
    assert block_trends.blocks_before_shift([ForkPair(blocks(level, level), 0) for level in drift]) == 0


def test_growth_is_told_from_noise():
    assert block_trends.grows(blocks(100, 110, 125, 122, 140, 150, 170, 180))
    assert not block_trends.grows(blocks(100, 140, 90, 130, 95, 120, 100, 135))


@pytest.mark.parametrize(("stall", "period"), [(200e6, 4.2), (25e6, 0)])
def test_only_a_stall_that_matters_lengthens_the_pairs(stall, period):
    fork = ForkResult([GroupMember(1, [8e6] * 499 + [8e6 + stall], [8000] * 500)], seconds=4 + stall / 1e9)
    assert block_trends.seconds_between_stalls([fork], turn_seconds=0.008) == pytest.approx(period)

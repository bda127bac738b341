"""The limits that clear one case, and the test that suspects a slowdown."""

import numpy as np
import pytest

from benchwhy.stats import clearing
from tests.support.fork_noise import FORKS, is_within, pairs_of

THRESHOLD = np.log(1.03)
TWO_SPEEDS = [-0.1, 0, 0, 85.0, 0, 0, 0, -45.9, 0, 0.1, -0.1]


def logs(per_cents):
    return [float(np.log1p(each / 100)) for each in per_cents]


def first_clearing(values):
    """Return the number of pairs at which a case that is tried after each is first cleared."""
    counts = range(clearing.FEWEST_PAIRS, len(values) + 1)
    return next((count for count in counts if clearing.interval(values[:count], THRESHOLD).high <= THRESHOLD), None)


@pytest.mark.parametrize("error", [0.01, 0.05, 0.2, 1, 10])
def test_twice_the_threshold_is_seldom_cleared_however_noisy_and_however_often_tried(error):
    values = np.random.default_rng(1).normal(np.log(1.06), error, (10_000, 300))
    cleared = np.zeros(len(values), bool)
    sums = values.cumsum(1)
    squares = np.square(values).cumsum(1)
    for count in range(clearing.FEWEST_PAIRS, 301):
        means = sums[:, count - 1] / count
        stdevs = np.sqrt((squares[:, count - 1] - count * means**2) / (count - 1))
        for run in np.flatnonzero(~cleared & (means + 1.9 * stdevs / np.sqrt(count) < THRESHOLD)):
            cleared[run] = clearing.upper_limit(means[run], stdevs[run], count) <= THRESHOLD
    assert cleared.mean() <= clearing.MISS_RATE


@pytest.mark.parametrize("kind", FORKS)
def test_twice_the_threshold_is_seldom_cleared_whatever_the_forks_do(kind):
    runs = (pairs_of(kind, np.random.default_rng(2), (2000, 30)) + np.log(1.06)).tolist()
    assert is_within(sum(first_clearing(values) is not None for values in runs), len(runs), clearing.MISS_RATE)


@pytest.mark.parametrize(("error", "most"), [(0.01, 3), (0.02, 5), (0.03, 7), (0.05, 15)])
def test_an_unchanged_case_is_cleared_in_few_pairs(error, most):
    runs = np.random.default_rng(3).normal(0, error, (400, 60)).tolist()
    assert np.median([first_clearing(values) or 60 for values in runs]) <= most


def test_an_ordinary_edit_is_cleared():
    assert clearing.interval(logs([0.1, 1.5, -2.2, -1.5, -0.4, 2.7]), THRESHOLD).high < THRESHOLD


def test_speeds_that_both_sides_have_do_not_keep_a_case_open():
    found = clearing.interval(logs(TWO_SPEEDS), THRESHOLD)
    assert -0.002 < found.low <= found.estimate <= found.high < 0.002


@pytest.mark.parametrize("unusual", [[85, 0], [85, -10], [85, 85, -45.9]], ids=["only", "slower", "more often"])
def test_a_speed_that_the_head_has_more_than_the_base_keeps_it_open(unusual):
    assert clearing.interval(logs([-0.1, 0, 0, 0, 0, 0, 0, 0.1, -0.1, *unusual]), THRESHOLD).high > 0.1


def test_a_slowdown_at_the_usual_speed_is_suspected_beside_speeds_that_both_sides_have():
    slowed = [value + np.log(1.06) for value in logs(TWO_SPEEDS)]
    assert clearing.interval(slowed, THRESHOLD).high > THRESHOLD
    assert clearing.is_suspect(slowed, THRESHOLD)
    assert not clearing.is_suspect(logs(TWO_SPEEDS), THRESHOLD)


@pytest.mark.parametrize(
    ("per_cents", "expected"),
    [
        ([8, 9, 7], True),
        ([8, 9, 7, -9, 12], True),
        ([8, 9, 7, -30], False),
        ([8, 9, 7, -30, 60], False),
        ([20, -10, 8], False),
        ([2, 2, 2], False),
        ([20], False),
    ],
)
def test_a_suspicion_stands_until_the_mean_falls_within_the_threshold(per_cents, expected):
    assert clearing.is_suspect(logs(per_cents), THRESHOLD) == expected

"""Change points in seeded series."""

import numpy as np
import pytest

from benchwhy.stats.changepoints import steps

NOISES = {
    "loud": lambda rng, shape: rng.normal(0, 0.08, shape),
    "heavy-tailed": lambda rng, shape: 0.03 * rng.standard_t(3, shape),
    "spiky": lambda rng, shape: rng.normal(0, 0.01, shape) + 0.3 * (rng.random(shape) < 0.03),
    "very spiky": lambda rng, shape: rng.normal(0, 0.01, shape) + 0.3 * (rng.random(shape) < 0.1),
}


@pytest.mark.parametrize("count", [8, 30, 200, 1000])
@pytest.mark.parametrize("noise", NOISES)
def test_flat_series_are_seldom_flagged(noise, count):
    assert sum(bool(steps(logs, 0.03)) for logs in NOISES[noise](np.random.default_rng(count), (1000, count))) <= 10


@pytest.mark.parametrize(("places", "size"), [([100], -0.05), ([197], 0.1), ([90, 93], 0.1), ([90, 110], 0.3)])
def test_long_new_and_undone_levels_are_placed_among_spikes(places, size):
    levels = size * (np.searchsorted(places, np.arange(200), "right") % 2)
    results = [steps(levels + noise, 0.03) for noise in NOISES["spiky"](np.random.default_rng(0), (300, 200))]
    assert sum([place for place, _ in result] == pytest.approx(places, abs=1) for result in results) >= 270


SERIES_NOISES = {
    "normal": lambda rng, count: rng.normal(0, 0.01, count),
    "loud": lambda rng, count: rng.normal(0, 0.08, count),
    "heavy-tailed": lambda rng, count: 0.03 * rng.standard_t(3, count),
    "spiky": lambda rng, count: rng.normal(0, 0.01, count) + 0.3 * (rng.random(count) < 0.03),
}


@pytest.mark.parametrize("count", [12, 40, 200])
def test_a_five_per_cent_step_is_placed_within_one_commit(count):
    rng, right = np.random.default_rng(count), 0
    for _ in range(500):
        at, step = rng.integers(count // 3, 2 * count // 3), rng.choice([1.05, 1 / 1.05])
        found = steps(list(SERIES_NOISES["normal"](rng, count) + np.log(step) * (np.arange(count) >= at)), 0.03)
        right += len(found) == 1 and abs(found[0][0] - at) <= 1 and (found[0][1] > 0) == (step > 1)
    assert right / 500 >= (0.99 if count > 12 else 0.85)


@pytest.mark.parametrize("count", [8, 30, 200])
@pytest.mark.parametrize("kind", SERIES_NOISES)
def test_flat_series_drawn_one_by_one_are_seldom_flagged(kind, count):
    rng = np.random.default_rng(count)
    assert sum(bool(steps(list(SERIES_NOISES[kind](rng, count)), 0.03)) for _ in range(1000)) <= 10


def test_a_step_that_is_undone_a_creep_and_series_without_noise():
    assert [at for at, _ in steps([0.0] * 10 + [0.1] * 5 + [0.0] * 10, 0.03)] == [10, 15]
    creep = steps(list(np.linspace(0, 0.2, 200) + SERIES_NOISES["normal"](np.random.default_rng(1), 200)), 0.03)
    assert 0.1 < sum(change for _, change in creep) < 0.2
    assert (steps([1.0] * 50, 0.03), steps([0.0] * 20 + [0.01] * 20, 0.03)) == ([], [])

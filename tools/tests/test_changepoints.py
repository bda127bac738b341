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


@pytest.mark.parametrize("count", [8, 30, 200, pytest.param(1000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("noise", NOISES)
def test_flat_series_are_seldom_flagged(noise, count):
    assert sum(bool(steps(logs, 0.03)) for logs in NOISES[noise](np.random.default_rng(count), (1000, count))) <= 10


@pytest.mark.parametrize(("places", "size"), [([100], -0.05), ([197], 0.1), ([90, 93], 0.1), ([90, 110], 0.3)])
def test_long_new_and_undone_levels_are_placed_among_spikes(places, size):
    levels = size * (np.searchsorted(places, np.arange(200), "right") % 2)
    results = [steps(levels + noise, 0.03) for noise in NOISES["spiky"](np.random.default_rng(0), (300, 200))]
    assert sum([place for place, _ in result] == pytest.approx(places, abs=1) for result in results) >= 270

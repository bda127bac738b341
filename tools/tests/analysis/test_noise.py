"""The sources of noise, and the length of pairs that they call for."""

import numpy as np
import pytest

from benchwhy.analysis import noise
from benchwhy.jmh.sampling import pair_length
from benchwhy.model.measurements import ForkPair
from tests.support import synthetic


def noisy_trials(source):
    rng, ramp = np.random.default_rng(4), np.exp(-np.arange(80) / 15)

    def fork(shared):
        logs = {
            "warmup": rng.uniform(0, 0.5) * ramp,
            "within_fork": rng.normal(0, 0.1, 80),
            "between_forks": rng.normal(0, 0.03),
            "machine": shared + rng.normal(0, 0.05, 80),
        }[source]
        return synthetic.fork(1000 * np.exp(logs + rng.normal(0, 0.002, 80)))

    return [ForkPair([fork(shared), fork(shared)], 3) for shared in rng.normal(0, 0.3, (60, 80))]


@pytest.mark.parametrize("source", ["warmup", "within_fork", "between_forks", "machine"])
def test_the_source_of_noise_is_named(source):
    assert noise.split(noisy_trials(source), lockstep=True).dominant == source


def test_pairs_grow_longer_only_where_that_helps():
    assert pair_length.best_seconds(noisy_trials("between_forks"), 0.008, 2) == pair_length.SHORTEST_SECONDS
    assert pair_length.best_seconds(noisy_trials("within_fork"), 0.008, 2) > 2 * pair_length.SHORTEST_SECONDS


@pytest.mark.parametrize(("factor", "is_shortest"), [(2, True), (0.5, True), (1.2, False)])
def test_pairs_stay_short_once_they_all_show_a_large_change(factor, is_shortest):
    rng = np.random.default_rng(1)
    pairs = [ForkPair([synthetic.fork(side * rng.lognormal(7, 0.3, 80)) for side in (1, factor)], 3) for _ in range(2)]
    assert (pair_length.best_seconds(pairs, 0.008, 2) == pair_length.SHORTEST_SECONDS) == is_shortest

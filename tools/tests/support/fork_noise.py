"""Simulated forks: the log cost of each, under several kinds of noise."""

import numpy as np
from scipy.stats import binom

from benchwhy.stats import verdict

FORKS = {
    "normal": lambda rng, shape: rng.normal(0, 0.03, shape),
    "heavy-tailed": lambda rng, shape: 0.02 * rng.standard_t(2, shape),
    "skewed": lambda rng, shape: 0.02 * rng.lognormal(0, 1, shape),
    "two-speed": lambda rng, shape: rng.normal(0, 0.002, shape) + 0.15 * (rng.random(shape) < 0.5),
    "seldom-slow": lambda rng, shape: rng.normal(0, 0.002, shape) + 0.15 * (rng.random(shape) < 0.1),
}


def pairs_of(kind, rng, shape):
    return FORKS[kind](rng, shape) - FORKS[kind](rng, shape)


def is_within(count, runs, rate):
    """Tell whether a count is one that a true rate no higher than the promised one gives 99 times in 100."""
    return count <= binom.ppf(0.99, runs, rate)


def half_width_per_spread(pairs, alpha):
    values = np.linspace(-0.01, 0.01, pairs)
    return np.log1p(verdict.change(list(values), alpha).high) / values.std(ddof=1)

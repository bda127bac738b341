"""How cost grows with size: the exponent k of `fixed + a * size^k`. Every error is relative."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchwhy.model.findings import Interval
from benchwhy.model.metrics import Verdict
from benchwhy.model.report import Shape
from benchwhy.stats import t_interval
from benchwhy.stats.t_interval import FloatArray

FEWEST_SIZES = 3
# The smallest change of the exponent that is a change of shape. Caches alone move it by a tenth or two.
THRESHOLD = 0.25
_ALPHA = 0.01
# The standard deviation that a size with one fork is taken to have.
_LONE_FORK = 0.09
# A model that misses by less is as good as exact, and one that misses by more is bad.
_CLOSE, _BAD = 0.05, math.log(1.2)
_EXPONENTS = np.arange(0.25, 5, 0.005)
_SHAPE_SLACK = 0.05


class _Model(NamedTuple):
    """`pull` is how much the log cost at each size moves the exponent."""

    exponent: float
    fixed: float
    misses: FloatArray
    pull: FloatArray

    @property
    def scatter(self) -> float:
        freedom = len(self.misses) - 2 - (self.fixed > 0)
        return math.sqrt(float(self.misses @ self.misses) / freedom) if freedom else 0


class Bend(NamedTuple):
    """The exponent up to a size, and from there on."""

    size: float
    early: float
    late: float


@dataclass(frozen=True)
class Curve:
    """A fit. `error` and `freedom` are the exponent's, from the forks. `points` are the logs of size and cost."""

    exponent: Interval
    error: float
    freedom: float
    points: tuple[FloatArray, FloatArray]
    fixed: float
    fitted: list[float]
    shapes: list[Shape]
    bend: Bend | None

    def is_steeper_than(self, other: "Curve", margin: float) -> bool:
        """Tell whether the exponent is higher by a margin, even if a fixed cost hides some of the other's."""
        most = self.exponent.estimate - margin
        if other.exponent.estimate >= most:
            return False
        with_fixed = _fixed_and_power(*other.points)
        return with_fixed is None or with_fixed.exponent < most


def fit(sizes: Sequence[float], forks: Sequence[Sequence[float]]) -> Curve:
    """Fit the log costs of the forks at each of three or more sizes, the smallest first."""
    x, y = np.log(sizes), np.array([fmean(each) for each in forks])
    counts = np.array([len(each) for each in forks])
    seen = np.array([t_interval.error_of_mean(each) for each in forks])
    errors = np.where(counts > 1, seen, _LONE_FORK)
    model = _best_model(x, y, seen)
    parts = (model.pull * errors) ** 2
    freedom = float(parts.sum() ** 2 / np.sum(parts**2 / np.where(counts > 1, counts - 1, 1000))) if parts.any() else 1
    error = math.sqrt(parts.sum())
    misfit = math.sqrt(max(0, model.scatter**2 - seen @ seen / len(seen)) * (model.pull @ model.pull))
    half = math.hypot(t_interval.quantile(freedom, _ALPHA) * error, 2 * misfit)
    exponent = Interval(model.exponent, model.exponent - half, model.exponent + half)
    bad = bool(np.any(np.abs(model.misses) > np.maximum(_BAD, 3 * seen)))
    return Curve(
        exponent,
        error,
        freedom,
        (x, y),
        model.fixed,
        np.exp(y - model.misses).tolist(),
        _shapes(x, exponent),
        _bend(sizes, x, y) if bad else None,
    )


def compare(base: Curve, head: Curve, sweeps: int) -> tuple[Interval, Verdict]:
    """Return the change of the exponent, and whether the shape got worse.

    A fixed cost that was removed, or outgrown, steepens a curve and leaves its shape as it was.
    """
    rise = head.exponent.estimate - base.exponent.estimate
    half = math.hypot(*(t_interval.quantile(side.freedom, _ALPHA / sweeps) * side.error for side in (base, head)))
    # A bend that both sides have is no doubt about their difference, but what only one has is.
    (x, old), (_, new) = base.points, head.points
    apart = _power(x, new - np.log(head.fitted) - old + np.log(base.fitted))
    half = max(half, 3 * apart.scatter * math.sqrt(apart.pull @ apart.pull))
    change = Interval(rise, rise - half, rise + half)
    if head.is_steeper_than(base, max(half, THRESHOLD)):
        return change, "slower"
    if base.is_steeper_than(head, max(half, THRESHOLD)):
        return change, "faster"
    return change, "unchanged" if abs(rise) + half <= THRESHOLD else "inconclusive"


def _power(x: FloatArray, y: FloatArray) -> _Model:
    centred = x - x.sum() / len(x)
    pull = centred / (centred @ centred)
    exponent = float(pull @ y)
    return _Model(exponent, 0, y - y.sum() / len(y) - exponent * centred, pull)


def _fixed_and_power(x: FloatArray, y: FloatArray) -> _Model | None:
    """For a given exponent the model is linear in its two costs, so each exponent of a fine grid is solved."""
    if y[-1] - y.min() < _BAD:
        return None
    flat = np.exp(y[-1] - y)
    growing = np.exp(np.outer(_EXPONENTS, x - x[-1])) * flat
    own, mixed, square = flat @ flat, growing @ flat, np.sum(growing**2, axis=1)
    with np.errstate(all="ignore"):
        factor = (own * growing.sum(axis=1) - mixed * flat.sum()) / (own * square - mixed**2)
        fixed = (flat.sum() - mixed * factor) / own
        ratios = np.outer(fixed, flat) + factor[:, None] * growing
        loss = np.where((fixed > 0) & (factor > 0), np.sum(np.log(ratios) ** 2, axis=1), np.inf)
    best = int(np.argmin(loss))
    if not np.isfinite(loss[best]):
        return None
    share = factor[best] * growing[best] / ratios[best]
    pull = np.linalg.pinv(np.column_stack([1 - share, share, share * (x - x[-1])]))[-1]
    return _Model(float(_EXPONENTS[best]), float(fixed[best] * np.exp(y[-1])), -np.log(ratios[best]), pull)


def _best_model(x: FloatArray, y: FloatArray, errors: FloatArray) -> _Model:
    """A fixed cost is believed if there is a bend, if it accounts for that, and if growth overtakes it.

    Three lone values always lie on such a curve, so they are no evidence for one.
    """
    plain, noise, known = _power(x, y), math.sqrt(errors @ errors / len(errors)), errors.all()
    bent = plain.scatter > (max(_CLOSE / 2, 2 * noise) if known else _CLOSE)
    model = _fixed_and_power(x, y) if bent and (known or len(y) > FEWEST_SIZES) else None
    if model is None or model.scatter > max(_CLOSE, 2 * noise, plain.scatter / 3 if len(y) > 4 else 0):
        return plain
    return model if math.exp(y[-2]) > 1.5 * model.fixed and math.exp(y[-1]) > 3 * model.fixed else plain


def _shapes(x: FloatArray, exponent: Interval) -> list[Shape]:
    """Return the usual shapes that the interval admits, the likeliest first."""
    log = _power(x, np.log(np.maximum(x, math.log(2)))).exponent
    looks: dict[Shape, float] = {
        "constant": 0,
        "log n": log,
        "sqrt n": 0.5,
        "linear": 1,
        "n log n": 1 + log,
        "quadratic": 2,
        "cubic": 3,
    }
    admitted = [each for each in looks if exponent.low - _SHAPE_SLACK <= looks[each] <= exponent.high + _SHAPE_SLACK]
    # No growth that can be told from none, and little room for any.
    flat = exponent.low <= 0 and exponent.estimate < THRESHOLD
    admitted.sort(key=lambda each: (not (flat and each == "constant"), abs(looks[each] - exponent.estimate)))
    # Caches alone make a linear cost look like n log n.
    return ["linear", *admitted] if admitted[:1] == ["n log n"] and "linear" in admitted else admitted


def _bend(sizes: Sequence[float], x: FloatArray, y: FloatArray) -> Bend:
    halves = {at: (_power(x[: at + 1], y[: at + 1]), _power(x[at:], y[at:])) for at in range(1, len(x) - 1)}
    at = min(halves, key=lambda at: sum(float(half.misses @ half.misses) for half in halves[at]))
    return Bend(sizes[at], halves[at][0].exponent, halves[at][1].exponent)

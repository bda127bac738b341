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
_LONE_FORK_STDEV = 0.09
# A model that misses by less is as good as exact, and one that misses by more is bad.
_CLOSE, _BAD = 0.05, math.log(1.2)
_EXPONENTS = np.arange(0.25, 5, 0.005)
_SHAPE_SLACK = 0.05


class _Model(NamedTuple):
    """A fitted model of the log costs."""

    exponent: float
    fixed: float
    residuals: FloatArray
    leverage: FloatArray  # How much the log cost at each size moves the exponent.

    @property
    def scatter(self) -> float:
        dof = len(self.residuals) - 2 - (self.fixed > 0)
        return math.sqrt(float(self.residuals @ self.residuals) / dof) if dof else 0


class Bend(NamedTuple):
    """The size at which a curve bends, and its exponents before and after."""

    size: float
    early: float
    late: float


@dataclass(frozen=True)
class Curve:
    """A fitted curve. `error` and `dof` are the exponent's, from the forks. `points` are the logs of size and cost."""

    exponent: Interval
    error: float
    dof: float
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
    x, y = np.log(sizes), np.array([fmean(logs) for logs in forks])
    counts = np.array([len(logs) for logs in forks])
    # The standard error of each size's mean.
    sems = np.array([t_interval.error_of_mean(logs) for logs in forks])
    errors = np.where(counts > 1, sems, _LONE_FORK_STDEV)
    model = _best_model(x, y, sems)
    terms = (model.leverage * errors) ** 2
    dof = float(terms.sum() ** 2 / np.sum(terms**2 / np.where(counts > 1, counts - 1, 1000))) if terms.any() else 1
    error = math.sqrt(terms.sum())
    misfit = math.sqrt(max(0, model.scatter**2 - sems @ sems / len(sems)) * (model.leverage @ model.leverage))
    half = math.hypot(t_interval.quantile(dof, _ALPHA) * error, 2 * misfit)
    exponent = Interval(model.exponent, model.exponent - half, model.exponent + half)
    is_poor_fit = bool(np.any(np.abs(model.residuals) > np.maximum(_BAD, 3 * sems)))
    fitted, bend = np.exp(y - model.residuals).tolist(), _bend(sizes, x, y) if is_poor_fit else None
    return Curve(exponent, error, dof, (x, y), model.fixed, fitted, _shapes(x, exponent), bend)


def compare(base: Curve, head: Curve, sweeps: int) -> tuple[Interval, Verdict]:
    """Return the change of the exponent, and whether the shape got worse.

    A fixed cost that was removed, or outgrown, steepens a curve and leaves its shape as it was.
    """
    rise = head.exponent.estimate - base.exponent.estimate
    half = math.hypot(*(t_interval.quantile(side.dof, _ALPHA / sweeps) * side.error for side in (base, head)))
    # Residuals that both sides have cancel out of the difference. The rest widen its interval.
    (x, old), (_, new) = base.points, head.points
    misfit = _power(x, new - np.log(head.fitted) - old + np.log(base.fitted))
    half = max(half, 3 * misfit.scatter * math.sqrt(misfit.leverage @ misfit.leverage))
    change = Interval(rise, rise - half, rise + half)
    if head.is_steeper_than(base, max(half, THRESHOLD)):
        return change, "slower"
    if base.is_steeper_than(head, max(half, THRESHOLD)):
        return change, "faster"
    return change, "unchanged" if abs(rise) + half <= THRESHOLD else "inconclusive"


def _power(x: FloatArray, y: FloatArray) -> _Model:
    centred = x - x.sum() / len(x)
    leverage = centred / (centred @ centred)
    exponent = float(leverage @ y)
    return _Model(exponent, 0, y - y.sum() / len(y) - exponent * centred, leverage)


def _fixed_and_power(x: FloatArray, y: FloatArray) -> _Model | None:
    """Fit a fixed cost and a power. For a given exponent the model is linear, so a fine grid of them is solved."""
    if y[-1] - y.min() < _BAD:
        return None
    flat = np.exp(y[-1] - y)
    growing = np.exp(np.outer(_EXPONENTS, x - x[-1])) * flat
    norm, mixed, square = flat @ flat, growing @ flat, np.sum(growing**2, axis=1)
    with np.errstate(all="ignore"):
        factor = (norm * growing.sum(axis=1) - mixed * flat.sum()) / (norm * square - mixed**2)
        fixed = (flat.sum() - mixed * factor) / norm
        ratios = np.outer(fixed, flat) + factor[:, None] * growing
        loss = np.where((fixed > 0) & (factor > 0), np.sum(np.log(ratios) ** 2, axis=1), np.inf)
    best = int(np.argmin(loss))
    if not np.isfinite(loss[best]):
        return None
    share = factor[best] * growing[best] / ratios[best]
    leverage = np.linalg.pinv(np.column_stack([1 - share, share, share * (x - x[-1])]))[-1]
    return _Model(float(_EXPONENTS[best]), float(fixed[best] * np.exp(y[-1])), -np.log(ratios[best]), leverage)


def _best_model(x: FloatArray, y: FloatArray, errors: FloatArray) -> _Model:
    """Return the plain power, unless there is a bend that a fixed cost accounts for and that growth overtakes.

    Three single forks always lie on a curve with a fixed cost, so they are no evidence for one.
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
    slopes: dict[Shape, float] = {
        "constant": 0,
        "log n": log,
        "sqrt n": 0.5,
        "linear": 1,
        "n log n": 1 + log,
        "quadratic": 2,
        "cubic": 3,
    }
    admitted = [name for name in slopes if exponent.low - _SHAPE_SLACK <= slopes[name] <= exponent.high + _SHAPE_SLACK]
    # A small exponent that cannot be told from 0 puts `constant` first.
    flat = exponent.low <= 0 and exponent.estimate < THRESHOLD
    admitted.sort(key=lambda name: (not (flat and name == "constant"), abs(slopes[name] - exponent.estimate)))
    # Caches alone make a linear cost look like n log n.
    return ["linear", *admitted] if admitted[:1] == ["n log n"] and "linear" in admitted else admitted


def _bend(sizes: Sequence[float], x: FloatArray, y: FloatArray) -> Bend:
    halves = {knee: (_power(x[: knee + 1], y[: knee + 1]), _power(x[knee:], y[knee:])) for knee in range(1, len(x) - 1)}
    knee = min(halves, key=lambda knee: sum(float(half.residuals @ half.residuals) for half in halves[knee]))
    return Bend(sizes[knee], halves[knee][0].exponent, halves[knee][1].exponent)

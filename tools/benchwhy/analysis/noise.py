"""Why the forks, or the pairs, of a case disagree."""

from collections.abc import Sequence

import numpy as np

from benchwhy.analysis import costs
from benchwhy.model.measurements import ForkPair, ForkResult
from benchwhy.model.report import Noise
from benchwhy.stats.t_interval import FloatArray

# A JIT that compiles for this part of the time is still at work. JMH's own code between turns takes up to 0.2.
BUSY_JIT = 0.3
_FEWEST_PAIRS = 3
_FEWEST_TURNS = 4


def jit_is_busy(fork: ForkResult) -> bool:
    """Tell whether the JIT did much during a fork's turns."""
    return fork.jit_seconds > BUSY_JIT * max(fork.seconds, 0.2)


def sampling_variance(influence: FloatArray) -> float:
    """Return the variance that scatter from one turn to the next gives a pair's value.

    Successive differences leave out slow drift, which more turns would not average away.
    """
    return float(np.sum(np.diff(influence) ** 2) / 2)


def split(pairs: Sequence[ForkPair], *, lockstep: bool) -> Noise | None:
    """Divide the variance of the pairs' values among its sources."""
    pairs = [pair for pair in pairs if len(pair.forks[0].roles[0].nanos) >= _FEWEST_TURNS]
    if len(pairs) < _FEWEST_PAIRS:
        return None
    series = [costs.influence(pair) for pair in pairs]
    values = np.array([costs.log_value(pair) for pair in pairs])
    # The first half of a pair's turns reads `lean` above its value, and the second half as much below.
    lean = np.array([2 * turns[: len(turns) // 2].sum() for turns in series])
    scatter = float(np.mean([sampling_variance(turns) for turns in series]))
    # A cold fork is slow early, and that lean also shifts its value. Drift leans either way.
    leaning_with_value = max(0, float(np.cov(values, lean)[0, 1]))
    beyond_scatter = max(0, float(np.mean(lean**2)) - scatter)
    warmup = min(beyond_scatter, leaning_with_value + float(lean.mean()) ** 2)
    drift = beyond_scatter - warmup
    if lockstep:
        shared = float(np.mean([_shared_scatter(pair) for pair in pairs]))
        machine = scatter * shared
        within = scatter * (1 - shared) + drift
    else:
        # Whole forks lie twice as far apart in time as the halves of one, and `lean` is half a gap.
        machine = 4 * drift
        within = scatter
    between = max(0, float(np.var(values, ddof=1)) - warmup - machine - within)
    total = warmup + within + between + machine
    return Noise(warmup / total, within / total, between / total, machine / total) if total > 0 else None


def _shared_scatter(pair: ForkPair) -> float:
    """Return how much of the turns' scatter both sides feel in the same round, which only the machine can cause."""
    base, head = costs.influences(pair)
    size = float(np.linalg.norm(base) * np.linalg.norm(head))
    return max(0, float(base @ head) / size) if size else 0

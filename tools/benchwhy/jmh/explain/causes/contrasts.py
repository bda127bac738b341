"""The explanation of an unsteady score: the slow against the fast, among forks and among each fork's moments."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from benchwhy.analysis import costs, noise
from benchwhy.jmh.explain.causes import attribution, fork_decisions, instability, jit
from benchwhy.jmh.explain.causes.attribution import CostBreakdown, IsOwn
from benchwhy.jmh.explain.causes.fork_decisions import ForkDecisions
from benchwhy.jmh.explain.causes.recorded import WatchedFork
from benchwhy.jmh.explain.causes.suspects import Locate
from benchwhy.model.findings import Contrast, Instability
from benchwhy.model.measurements import ForkPair, ForkResult


@dataclass(frozen=True)
class WatchedBuild:
    """All that the explanation of one build rests on."""

    forks: Sequence[WatchedFork]
    turns: ForkPair | None  # The same forks' results in turns, if they could take turns.
    flags: Sequence[str]
    is_own: IsOwn


def explain(build: WatchedBuild, locate: Locate) -> Instability:
    """Return how the forks and their moments vary, and what sets the slow ones apart."""
    timed = build.turns or ForkPair([fork.whole for fork in build.forks], 0)
    logs = costs.log_costs(timed)
    series = np.array(costs.influences(timed))
    if build.turns:
        # What all forks feel in the same round of turns is the machine's, and cancels.
        series = series - series.mean(axis=0)
    speeds = instability.speeds(logs, error=math.sqrt(fmean(map(noise.sampling_variance, series))))
    scatter = instability.scatter([fork.moments for fork in build.forks])
    found = Instability(list(map(math.exp, logs)), speeds.kind, speeds.variation, scatter, build.turns is not None)
    if speeds.slow:
        found.forks = _between_forks(build, speeds, found.nanos, locate)
    if scatter >= instability.LEAST_SCATTER:
        found.moments = _between_moments(build, locate)
    return found


def _between_forks(build: WatchedBuild, speeds: instability.Speeds, nanos: Sequence[float], locate: Locate) -> Contrast:
    groups = (speeds.fast, speeds.slow)
    fast, slow = ([_of_fork(build.forks[index], nanos[index], build.is_own) for index in group] for group in groups)
    decisions = [[_decisions(build.forks[index], build.is_own) for index in group] for group in groups]
    findings = jit.differing(decisions, build.flags, slow=1)
    pairs = instability.paired(fast, slow)
    is_in_turns = build.turns is not None
    culprits = instability.culprits(pairs, findings, is_machine_cancelled=is_in_turns)
    change = instability.change(pairs)
    quick, lagging = ([moment for index in group for moment in build.forks[index].moments] for group in groups)
    collecting, preempted = instability.pauses(quick, lagging, change)
    return Contrast(len(fast), len(slow), change, locate(culprits), collecting, 0 if is_in_turns else preempted)


def _between_moments(build: WatchedBuild, locate: Locate) -> Contrast:
    pairs = []
    quick: list[ForkResult] = []
    lagging: list[ForkResult] = []
    for fork in build.forks:
        fast, slow = instability.extremes(fork.moments)
        quick += [fork.moments[index] for index in fast]
        lagging += [fork.moments[index] for index in slow]
        pairs.append((_of_moments(fork, fast, build.is_own), _of_moments(fork, slow, build.is_own)))
    culprits = instability.culprits(pairs, [], is_machine_cancelled=False)
    change = instability.change(pairs)
    return Contrast(len(quick), len(lagging), change, locate(culprits), *instability.pauses(quick, lagging, change))


def _of_fork(fork: WatchedFork, nanos: float, is_own: IsOwn) -> CostBreakdown:
    parts = attribution.divided(nanos, costs.parts(fork.whole))
    return attribution.of_time(fork.wall, fork.alloc, parts, fork.allocated, is_own)


def _of_moments(fork: WatchedFork, indexes: Sequence[int], is_own: IsOwn) -> CostBreakdown:
    moments = ((fork.stacks[index], costs.parts(fork.moments[index])) for index in indexes)
    return attribution.merged(
        [attribution.of_time(stacks.wall, stacks.alloc, parts, fork.allocated, is_own) for stacks, parts in moments]
    )


def _decisions(fork: WatchedFork, is_own: IsOwn) -> ForkDecisions:
    return fork_decisions.of_fork(fork.wall, fork.alloc, fork.allocated, fork.log, is_own)

"""The explanation of a change between two sides, from their profiled pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import structs

from benchwhy.analysis import costs
from benchwhy.jmh.explain.causes import blame, breakdowns, fork_decisions, gains, jit, suspects, target
from benchwhy.jmh.explain.causes.attribution import IsOwn, Pair
from benchwhy.jmh.explain.causes.edits import Edits
from benchwhy.jmh.explain.causes.fork_decisions import ForkDecisions
from benchwhy.jmh.explain.causes.recorded import ProfiledFork
from benchwhy.jmh.explain.causes.suspects import Locate, Ranking
from benchwhy.jvm import stacks
from benchwhy.model.findings import Explanation, Interval
from benchwhy.model.measurements import ForkPair
from benchwhy.model.metrics import TIME, Comparison
from benchwhy.stats import verdict

_MOST_EDITS = 10


@dataclass(frozen=True)
class ProfiledChange:
    """All that an explanation rests on."""

    trials: Sequence[ForkPair]  # Every pair that was measured.
    pairs: Sequence[Sequence[ProfiledFork]]  # Those that were recorded as the metric needs.
    flags: Sequence[Sequence[str]]  # Each side's JVM flags.
    edits: Edits
    is_own: IsOwn  # The test for the frames that may be named.


def rank(change: ProfiledChange, metric: Comparison) -> Ranking | None:
    """Rank the methods, unless the builds are alike or the profiled pairs changed the other way."""
    if change.edits.is_alike:
        return None
    is_slower = metric.verdict == "slower"
    pairs = breakdowns.of_pairs(change.pairs, metric, change.is_own)
    if not pairs or (gains.whole(pairs) > 0) != is_slower:
        return None
    slow_side = 1 if is_slower else 0
    decisions = [[_decisions(pair[side], change.is_own) for pair in change.pairs] for side in (0, 1)]
    return suspects.rank(pairs, change.edits, jit.differing(decisions, change.flags[slow_side], slow=slow_side))


def explain(
    change: ProfiledChange, metric: Comparison | None, ranking: Ranking | None, locate: Locate
) -> tuple[Explanation, list[Pair]]:
    """Return the explanation, and the pairs' costs in the metric that was ranked, or else in time."""
    times = breakdowns.of_pairs(change.pairs, None, change.is_own)
    interval = verdict.change(list(map(costs.log_value, change.trials)), target.ALPHA)
    assert interval is not None, "an explanation needs two pairs"
    explanation = Explanation(len(change.trials), interval, gains.whole(times))
    explanation.metric = metric.metric if metric else TIME
    edited = [*sorted(map(stacks.readable, change.edits.changed)), *sorted(change.edits.others)]
    explanation.edits = edited[:_MOST_EDITS]
    if ranking is None:
        return explanation, times
    found = locate(ranking.candidates)
    if explanation.metric == TIME:
        explanation.allocation = ranking.shifts(gains.allocated, in_bytes=True)
        explanation.lock_wait = ranking.shifts(gains.lock_wait)
    else:
        explanation.amount = gains.whole(ranking.pairs)
        nanos = gains.of(ranking.blame.apply(blame.renamed(times, change.edits.new_names)), gains.own)
        found = [
            structs.replace(suspect, amount=suspect.nanos, nanos=nanos.get(candidate.method, Interval(0, 0, 0)))
            for suspect, candidate in zip(found, ranking.candidates, strict=True)
        ]
    explanation.suspects = found
    explanation.unexplained = max(0, 1 - sum(suspect.share for suspect in found))
    return explanation, ranking.pairs


def _decisions(fork: ProfiledFork, is_own: IsOwn) -> ForkDecisions:
    return fork_decisions.of_fork(fork.stacks.wall, fork.stacks.alloc, fork.allocated, fork.log, is_own)

"""Which of a JMH result's secondary figures are a group's members, counters or percentiles.

JMH's files do not say. A group's members make up its score exactly. Counters can do that on one thread, but on several
they also count the calls before and after the timing. So a result with an unknown thread count has no members.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from msgspec.structs import replace

from benchwhy.model import metrics
from benchwhy.model.findings import Metric
from benchwhy.model.measurements import Reading
from benchwhy.model.metrics import COUNTER, MEDIAN, MEMBER, TAIL

_PERCENTILES = {"p0.50": MEDIAN, "p0.99": TAIL}
_EVENTS = "#"
# The search for the members tries every choice among this many figures, and every way to share out these threads.
_MOST_CANDIDATES = 10
_MOST_AVERAGED = 4
_MOST_THREADS = 16


def classified(reading: Reading, mode: str, threads: int) -> list[Metric]:
    """Return a reading's metrics, each with the name by which it is compared. `threads` is 0 if unknown."""
    # A profiler's figures have dots in their names.
    unprofiled = [metric for metric in reading.metrics if re.fullmatch(r"[\w$]+", metric.name)]
    scored = [metric for metric in unprofiled if metric.unit == reading.unit]
    # Only these two modes score counters.
    members = _members(scored, reading, mode, threads) if mode in {"thrpt", "avgt"} else scored
    names = {metric.name: f"{COUNTER}:{metric.name}" for metric in unprofiled if metric.unit in {reading.unit, _EVENTS}}
    names |= {metric.name: f"{MEMBER}:{metric.name}" for metric in members}
    # A member's percentiles have the names of its group's.
    counts = Counter(metric.name for metric in reading.metrics)
    names |= {printed: name for printed, name in _PERCENTILES.items() if counts[printed] == 1}
    names |= {metric.name: metric.name for metric in reading.metrics if metrics.family(metric.name) != metric.name}
    return [
        replace(metric, compared_as=names[metric.name]) if metric.name in names else metric
        for metric in reading.metrics
    ]


def _members(scored: Sequence[Metric], reading: Reading, mode: str, threads: int) -> Sequence[Metric]:
    if threads < 2 or reading.score is None:
        return []
    candidates = scored[:_MOST_CANDIDATES]
    for size in range(2, 1 + min(len(candidates), threads)):
        for chosen in combinations(candidates, size):
            scores = [metric.score for metric in chosen]
            totals = [sum(scores)] if mode == "thrpt" else _weighted_means(scores, threads)
            if any(math.isclose(total, reading.score, rel_tol=1e-9, abs_tol=size * reading.step) for total in totals):
                return chosen
    return []


def _weighted_means(scores: Sequence[float], threads: int) -> Iterator[float]:
    """Yield the mean over the threads for each way to give every member at least one. Many threads are whole groups."""
    totals = [total for total in range(2, _MOST_THREADS + 1) if threads % total == 0]
    for total in totals if len(scores) <= _MOST_AVERAGED else [len(scores)]:
        for cuts in combinations(range(1, total), len(scores) - 1):
            counts = [end - start for start, end in pairwise([0, *cuts, total])]
            yield sum(count * score for count, score in zip(counts, scores, strict=True)) / total

"""Which case gets the next pair: time goes where the doubt is."""

import time
from collections.abc import Callable, Mapping
from typing import Protocol

from benchwhy.analysis import stopping, verdict
from benchwhy.analysis.looks import Looks
from benchwhy.results import Case

# The fewest that give an interval. Every case gets them, whatever the budget.
_FIRST_PAIRS = 2
_SECONDS_A_CASE = 90
_LEAST_DEFAULT_SECONDS = 180

# Told which case has just been added to, and how many seconds are likely to be left.
Listener = Callable[[int, float], None]


class Series(Protocol):
    """The measuring of one case, by any harness. A failure is recorded in the case."""

    case: Case

    @property
    def values(self) -> list[float]:
        """The log change that each pair showed; for one side, the log of each cost."""

    @property
    def seconds_a_trial(self) -> float:
        """How long the next trial is likely to take."""

    def add_trial(self) -> None:
        """Measure one more fork of each side."""


def measure_exactly(everything: Mapping[int, Series], count: int, listener: Listener) -> None:
    """Give every case the same number of trials, a round at a time, so that a slow minute falls on all alike.

    Every other round goes backwards, so that a steady drift does too.
    """
    for done in range(count):
        for index, series in reversed(list(everything.items())) if done % 2 else everything.items():
            if not series.case.failure and series.case.measured <= done:
                series.add_trial()
                listener(index, _seconds_left(everything, dict.fromkeys(everything, count)))


def measure_until_decided(
    everything: Mapping[int, Series], looks: Looks, budget: float | None, listener: Listener
) -> None:
    """Give every case a few pairs, then go on with the undecided one that has fewest, to its next look.

    Unless the user set the budget, every case reaches its first look. A real project can take half a minute to warm
    each pair up, and fewer pairs would spend minutes to decide nothing. What the cases have already counts as spent.
    """
    spent = sum(each.case.pilot_seconds + each.case.measured * each.seconds_a_trial for each in everything.values())
    deadline = time.monotonic() - spent + (budget or max(_LEAST_DEFAULT_SECONDS, _SECONDS_A_CASE * len(everything)))
    first_look = next(looks.planned())[0]
    first_pairs = _FIRST_PAIRS if budget else first_look
    aims = dict.fromkeys(everything, first_look)

    def review(index: int) -> None:
        if aim := _aim(everything[index], looks, deadline - time.monotonic(), aims.pop(index)):
            aims[index] = aim

    def add_pair(index: int) -> None:
        everything[index].add_trial()
        review(index)
        left, owed = deadline - time.monotonic(), dict.fromkeys(aims, first_pairs)
        listener(index, max(_seconds_left(everything, owed), min(left, _seconds_left(everything, aims))))

    def affordable(index: int) -> bool:
        return index in aims and time.monotonic() + everything[index].seconds_a_trial <= deadline

    for index in everything:
        review(index)
    for index, series in everything.items():
        while index in aims and series.case.measured < first_pairs:
            add_pair(index)
    while waiting := list(filter(affordable, aims)):
        index = min(waiting, key=lambda at: (everything[at].case.measured, at))
        add_pair(index)
        while affordable(index) and not looks.is_planned(everything[index].case.measured):
            add_pair(index)


def _aim(series: Series, looks: Looks, seconds_left: float, before: int) -> int | None:
    """Return how many pairs a case is likely to end with, or None if it gets no more."""
    if series.case.failure:
        return None
    values, threshold = series.values, series.case.threshold or 0
    if values and stopping.is_over(values, looks, threshold, seconds_left / series.seconds_a_trial):
        return None
    if looks.is_planned(len(values)):
        return verdict.pairs_to_decide(values, looks, threshold) or 10 * len(values)
    return before


def _seconds_left(everything: Mapping[int, Series], aims: Mapping[int, int]) -> float:
    """A case that has not begun is taken to be like the others."""
    begun = [series for series in everything.values() if series.case.measured]
    pilot = sum(series.case.pilot_seconds for series in begun) / max(1, len(begun))
    usual = sum(series.seconds_a_trial for series in begun) / max(1, len(begun))
    left = 0.0
    for index, aim in aims.items():
        series = everything[index]
        if not series.case.failure:
            done = series.case.measured
            left += max(0, aim - done) * series.seconds_a_trial if done else pilot + aim * usual
    return left

"""Which case gets the next pair: time goes where the doubt is."""

import time
from collections.abc import Callable, Mapping

from benchwhy.analysis import stopping, verdict
from benchwhy.analysis.looks import Looks
from benchwhy.measure.series import Series

# The fewest that give an interval. Every case gets them, whatever the budget.
_FIRST_PAIRS = 2
_SECONDS_A_CASE = 90
_LEAST_DEFAULT_SECONDS = 180

# Told which case has just been added to, and how many seconds are likely to be left.
Listener = Callable[[int, float], None]


def measure_exactly(everything: Mapping[int, Series], count: int, listener: Listener) -> None:
    """Give every case the same number of trials, a round at a time, so that a slow minute falls on all alike."""
    for _ in range(count):
        for index, series in everything.items():
            if not series.case.failure:
                series.add_trial()
                listener(index, _seconds_left(everything, dict.fromkeys(everything, count)))


def measure_until_decided(
    everything: Mapping[int, Series], looks: Looks, budget: float | None, listener: Listener
) -> None:
    """Give every case a few pairs, then go on with the undecided one that has fewest, to its next look.

    Unless the user set the budget, every case reaches its first look. A real project can take half a minute to warm
    each pair up, and fewer pairs would spend minutes to decide nothing.
    """
    deadline = time.monotonic() + (budget or max(_LEAST_DEFAULT_SECONDS, _SECONDS_A_CASE * len(everything)))
    first_look = next(looks.planned())[0]
    first_pairs = _FIRST_PAIRS if budget else first_look
    aims = dict.fromkeys(everything, first_look)

    def add_pair(index: int) -> None:
        series = everything[index]
        series.add_trial()
        left, threshold = deadline - time.monotonic(), series.case.threshold or 0
        if series.case.failure or stopping.is_over(series.values, looks, threshold, left / series.seconds_a_trial):
            del aims[index]
        elif looks.is_planned(len(series.values)):
            aims[index] = verdict.pairs_to_decide(series.values, looks, threshold) or 10 * len(series.values)
        owed = dict.fromkeys(aims, first_pairs)
        listener(index, max(_seconds_left(everything, owed), min(left, _seconds_left(everything, aims))))

    def affordable(index: int) -> bool:
        return index in aims and time.monotonic() + everything[index].seconds_a_trial <= deadline

    for index, series in everything.items():
        while index in aims and len(series.case.trials) < first_pairs:
            add_pair(index)
    while waiting := list(filter(affordable, aims)):
        index = min(waiting, key=lambda at: len(everything[at].case.trials))
        add_pair(index)
        while affordable(index) and not looks.is_planned(len(everything[index].case.trials)):
            add_pair(index)


def _seconds_left(everything: Mapping[int, Series], aims: Mapping[int, int]) -> float:
    """A case that has not begun is taken to be like the others."""
    begun = [series for series in everything.values() if series.case.trials]
    pilot = sum(series.case.pilot_seconds for series in begun) / max(1, len(begun))
    usual = sum(series.seconds_a_trial for series in begun) / max(1, len(begun))
    left = 0.0
    for index, aim in aims.items():
        series = everything[index]
        if not series.case.failure:
            done = len(series.case.trials)
            left += max(0, aim - done) * series.seconds_a_trial if done else pilot + aim * usual
    return left

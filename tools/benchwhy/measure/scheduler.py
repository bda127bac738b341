"""Which case gets the next pair: time goes where the doubt is."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from benchwhy.analysis.judgement import Judgement
from benchwhy.model.run import Case

# The fewest that give an interval. Every case gets them, whatever the budget.
_FIRST_PAIRS = 2
# Of a fixed number of trials, no more than these are measured before a control has checked their plan.
_UNCHECKED_TRIALS = 5
_SECONDS_A_CASE = 90
_LEAST_DEFAULT_SECONDS = 180

# Told which case has just been added to, and how many seconds are likely to be left.
Listener = Callable[[Case, float], None]
Judge = Callable[[Case], Judgement]


class Sampler(Protocol):
    """The measuring of one case, by any harness. A failure is recorded in the case."""

    case: Case

    @property
    def seconds_per_pair(self) -> float:
        """How long the next trial is likely to take."""

    def add_pair(self) -> None:
        """Measure one more fork of each side."""

    def check(self, *, slower: bool) -> None:
        """Make sure that the trials say what the harness would by itself, or else discard them.

        Trials that are clearly `slower` need less of a check.
        """


def measure_exactly(samplers: Sequence[Sampler], count: int, judge: Judge, listener: Listener) -> None:
    """Give every case the same number of trials, a round at a time, so that a slow minute falls on all alike.

    Every other round goes backwards, so that a steady drift does too.
    """
    everything = dict(enumerate(samplers))

    def tell(index: int) -> None:
        listener(everything[index].case, _seconds_left(everything, dict.fromkeys(everything, count)))

    def fill(index: int, trials: int) -> None:
        while not everything[index].case.has_failed and everything[index].case.measured < trials:
            everything[index].add_pair()
            tell(index)

    for trials in range(1, count + 1):
        for index in everything if trials % 2 else reversed(list(everything)):
            fill(index, trials)
        for index, series in everything.items() if trials in {_UNCHECKED_TRIALS, count} else ():
            if _checked(series, slower=trials == count and judge(series.case).verdict == "slower"):
                tell(index)
                fill(index, trials)


def measure_until_decided(samplers: Sequence[Sampler], judge: Judge, budget: float | None, listener: Listener) -> None:
    """Give every case a few pairs, then go on with the undecided one that has fewest, to its next look.

    Unless the user set the budget, every case reaches its first look. A real project can take half a minute to warm
    each pair up, and fewer pairs would spend minutes to decide nothing. What the cases have already counts as spent.
    """
    _Campaign(dict(enumerate(samplers)), judge, budget, listener).run()


class _Campaign:
    """`_aims` has the cases that are still open, with the number of pairs that each is likely to end with."""

    def __init__(
        self, everything: Mapping[int, Sampler], judge: Judge, budget: float | None, listener: Listener
    ) -> None:
        self._everything, self._judge, self._budget, self._listener = everything, judge, budget, listener
        spent = sum(
            each.case.pilot_seconds + each.case.measured * each.seconds_per_pair for each in everything.values()
        )
        allowed = budget or max(_LEAST_DEFAULT_SECONDS, _SECONDS_A_CASE * len(everything))
        self._deadline = time.monotonic() - spent + allowed
        self._aims = dict.fromkeys(everything, 0)
        self._owed = dict.fromkeys(everything, 0)
        self._at_look = dict.fromkeys(everything, False)

    def run(self) -> None:
        for index in self._everything:
            self._review(index)
        for index in self._everything:
            self._pay(index)
        while waiting := list(filter(self._is_affordable, self._aims)):
            index = min(waiting, key=lambda each: (self._everything[each].case.measured, each))
            self._add_pair(index)
            while self._is_affordable(index) and not self._at_look[index]:
                self._add_pair(index)
            self._pay(index)
        # The budget has ended between two looks at these.
        for index in list(self._aims):
            if self._review(index, is_last=True):
                self._tell(index)
                self._pay(index)

    def _pay(self, index: int) -> None:
        """Measure the pairs that a case gets whatever the time."""
        while index in self._aims and self._everything[index].case.measured < self._owed[index]:
            self._add_pair(index)

    def _add_pair(self, index: int) -> None:
        self._everything[index].add_pair()
        # A control can take minutes, and an interruption in it must not lose the pair.
        self._tell(index)
        if self._review(index):
            self._tell(index)

    def _review(self, index: int, *, is_last: bool = False) -> bool:
        """Check a case that has come to a look, and close it or set its aim. Tell whether the check did anything."""
        series, judged = self._everything[index], self._judge(self._everything[index].case)
        is_due = is_last or judged.looks.is_planned(judged.pairs)
        if checked := is_due and _checked(series, slower=judged.verdict == "slower"):
            judged = self._judge(series.case)
        first_look = next(judged.looks.planned())[0]
        self._owed[index] = _FIRST_PAIRS if self._budget else first_look
        self._at_look[index] = judged.looks.is_planned(judged.pairs)
        affordable = (self._deadline - time.monotonic()) / max(1e-9, series.seconds_per_pair)
        if series.case.has_failed or judged.is_over(affordable):
            del self._aims[index]
        elif self._at_look[index]:
            self._aims[index] = max(needed or 10 * judged.pairs for needed in judged.pairs_to_decide())
        elif judged.pairs < first_look:
            self._aims[index] = first_look
        return checked

    def _is_affordable(self, index: int) -> bool:
        return index in self._aims and time.monotonic() + self._everything[index].seconds_per_pair <= self._deadline

    def _tell(self, index: int) -> None:
        owed = _seconds_left(self._everything, {each: self._owed[each] for each in self._aims})
        wanted = min(self._deadline - time.monotonic(), _seconds_left(self._everything, self._aims))
        self._listener(self._everything[index].case, max(owed, wanted))


def _checked(series: Sampler, *, slower: bool) -> bool:
    """Check a case that has not failed, and tell whether that changed it."""
    case = series.case
    before = len(case.controls), case.plan, case.has_failed
    if not case.has_failed:
        series.check(slower=slower)
    return (len(case.controls), case.plan, case.has_failed) != before


def _seconds_left(everything: Mapping[int, Sampler], aims: Mapping[int, int]) -> float:
    """A case that has not begun is taken to be like the others."""
    begun = [series for series in everything.values() if series.case.measured]
    pilot = sum(series.case.pilot_seconds for series in begun) / max(1, len(begun))
    usual = sum(series.seconds_per_pair for series in begun) / max(1, len(begun))
    left = 0.0
    for index, aim in aims.items():
        series = everything[index]
        if not series.case.has_failed:
            done = series.case.measured
            left += max(0, aim - done) * series.seconds_per_pair if done else pilot + aim * usual
    return left

"""The order in which cases get their pairs. Time goes to the undecided cases."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from benchwhy.analysis.judgement import Judgement
from benchwhy.measure.budget import Budget
from benchwhy.model.run import Case
from benchwhy.system import deadline

# Of a fixed number of pairs, no more than these are measured before a control has checked their plan.
_UNCHECKED_PAIRS = 5
_SECONDS_PER_CASE = 90
_LEAST_DEFAULT_SECONDS = 180

# Called with the case that has just changed, and the estimated seconds left.
Listener = Callable[[Case, float], None]
Judge = Callable[[Case], Judgement]


class Sampler(Protocol):
    """The measuring of one case, by any harness. A failure is recorded in the case."""

    case: Case

    @property
    def seconds_per_pair(self) -> float:
        """How long the next pair is likely to take."""

    def add_pair(self) -> None:
        """Measure one more fork of each side."""

    def check(self, *, slower: bool) -> None:
        """Make sure that the pairs say what the harness would by itself, or else discard them.

        Pairs that are clearly `slower` need less of a check.
        """


def measure_exactly(samplers: Sequence[Sampler], count: int, judge: Judge, listener: Listener) -> None:
    """Give every case the same number of pairs, a round at a time, so that a slow minute falls on all alike.

    Every other round goes backwards, so that a steady drift does too.
    """

    def notify(sampler: Sampler) -> None:
        listener(sampler.case, _seconds_left(samplers, ((other, count) for other in samplers)))

    def fill(sampler: Sampler, pairs: int) -> None:
        while not sampler.case.has_failed and sampler.case.measured < pairs:
            sampler.add_pair()
            notify(sampler)

    for pairs in range(1, count + 1):
        for sampler in samplers if pairs % 2 else reversed(samplers):
            fill(sampler, pairs)
        for sampler in samplers if pairs in {_UNCHECKED_PAIRS, count} else ():
            if _check(sampler, slower=pairs == count and judge(sampler.case).verdict == "slower"):
                notify(sampler)
                fill(sampler, pairs)


def measure_until_decided(
    samplers: Sequence[Sampler], judge: Judge, budget: Budget, listener: Listener, part: float = 1
) -> None:
    """Bring each case in turn to its first look, then go on with the undecided one that has fewest pairs.

    A real project can take half a minute to warm each pair up, so a few pairs for every case would spend the budget and
    decide nothing. What the cases have already counts as spent.
    """
    spent = sum(sampler.case.pilot_seconds + sampler.case.measured * sampler.seconds_per_pair for sampler in samplers)
    budget.left -= spent
    # The default budget is a limit, and few undecided cases are not worth all of it.
    worth = math.inf if budget.is_given else max(_LEAST_DEFAULT_SECONDS, _SECONDS_PER_CASE * len(samplers)) - spent
    with budget.part(part):
        _Scheduler(samplers, judge, worth, listener).run()


@dataclass
class _State:
    """A sampler's progress. It gets `min_pairs` if the deadline allows, and is likely to end with `target_pairs`."""

    sampler: Sampler
    min_pairs: int = 0
    target_pairs: int = 0
    is_at_look: bool = False
    is_open: bool = True


class _Scheduler:
    """Spends a time budget on the open cases. A look is a number of pairs at which a verdict is planned."""

    def __init__(self, samplers: Sequence[Sampler], judge: Judge, seconds: float, listener: Listener) -> None:
        self._samplers, self._judge, self._listener = samplers, judge, listener
        self._states = list(map(_State, samplers))
        # First looks may go on past this, up to the deadline.
        self._end = time.monotonic() + min(seconds, deadline.seconds_left())

    def run(self) -> None:
        for state in self._states:
            self._review(state)
        for state in self._states:
            self._add_min_pairs(state)
        while affordable := list(filter(self._is_affordable, self._states)):
            state = min(affordable, key=lambda state: state.sampler.case.measured)
            self._add_pair(state)
            while self._is_affordable(state) and not state.is_at_look:
                self._add_pair(state)
            self._add_min_pairs(state)
        # The budget has ended between two looks at the cases that are still open.
        for state in self._states:
            if state.is_open and state.sampler.case.measured and self._review(state, is_last=True):
                self._notify(state)
                self._add_min_pairs(state)

    def _add_min_pairs(self, state: _State) -> None:
        sampler = state.sampler
        while state.is_open and sampler.case.measured < state.min_pairs and _fits(sampler):
            self._add_pair(state)

    def _add_pair(self, state: _State) -> None:
        state.sampler.add_pair()
        # A control can take minutes, and an interruption in it must not lose the pair.
        self._notify(state)
        if self._review(state):
            self._notify(state)

    def _review(self, state: _State, *, is_last: bool = False) -> bool:
        """Check a case that has come to a look, and close it or set its target. Tell whether the check changed it."""
        sampler, judgement = state.sampler, self._judge(state.sampler.case)
        is_due = is_last or judgement.looks.is_planned(judgement.pairs)
        if changed := is_due and _check(sampler, slower=judgement.verdict == "slower"):
            judgement = self._judge(sampler.case)
        first_look = next(judgement.looks.planned())[0]
        state.min_pairs = first_look
        state.is_at_look = judgement.looks.is_planned(judgement.pairs)
        affordable_pairs = (self._end - time.monotonic()) / max(1e-9, sampler.seconds_per_pair)
        if sampler.case.has_failed or judgement.is_over(affordable_pairs):
            state.is_open = False
        elif state.is_at_look:
            state.target_pairs = max(needed or 10 * judgement.pairs for needed in judgement.pairs_to_decide())
        elif judgement.pairs < first_look:
            state.target_pairs = first_look
        return changed

    def _is_affordable(self, state: _State) -> bool:
        return (
            state.is_open
            and state.sampler.case.measured > 0
            and time.monotonic() + state.sampler.seconds_per_pair <= self._end
        )

    def _notify(self, changed: _State) -> None:
        states = [state for state in self._states if state.is_open]
        least = _seconds_left(self._samplers, ((state.sampler, state.min_pairs) for state in states))
        wanted = _seconds_left(self._samplers, ((state.sampler, state.target_pairs) for state in states))
        self._listener(
            changed.sampler.case, min(deadline.seconds_left(), max(least, min(self._end - time.monotonic(), wanted)))
        )


def _fits(sampler: Sampler) -> bool:
    return sampler.seconds_per_pair < deadline.seconds_left()


def _check(sampler: Sampler, *, slower: bool) -> bool:
    """Check a case that has not failed, and tell whether that changed it."""
    case = sampler.case
    before = len(case.controls), case.plan, case.has_failed
    if not case.has_failed:
        sampler.check(slower=slower)
    return (len(case.controls), case.plan, case.has_failed) != before


def _seconds_left(samplers: Sequence[Sampler], targets: Iterable[tuple[Sampler, int]]) -> float:
    """Estimate the time to reach some numbers of pairs. A case that has not begun is taken to be like the others."""
    begun = [sampler for sampler in samplers if sampler.case.measured]
    pilot = sum(sampler.case.pilot_seconds for sampler in begun) / max(1, len(begun))
    usual = sum(sampler.seconds_per_pair for sampler in begun) / max(1, len(begun))
    left = 0.0
    for sampler, target in targets:
        if not sampler.case.has_failed:
            measured, expected = sampler.case.measured, sampler.case.expected_seconds or 0
            left += (
                max(0, target - measured) * sampler.seconds_per_pair
                if measured
                else (pilot + target * usual if begun else expected)
            )
    return left

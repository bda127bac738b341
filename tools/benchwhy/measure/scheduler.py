"""The order in which cases get their pairs and controls."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from benchwhy.analysis import coverage
from benchwhy.analysis.judgement import Judgement
from benchwhy.measure import goals
from benchwhy.measure.budget import Budget
from benchwhy.measure.goals import VISIT_PAIRS, Need
from benchwhy.measure.sampler import Sampler, check_fully
from benchwhy.model.case import Case
from benchwhy.stats import clearing
from benchwhy.system.clock import Clock

# Of a fixed number of pairs, no more than these are measured before a control has checked their plan.
_UNCHECKED_PAIRS = 5
# The expected times of a case and of a control are generous, so either is begun if this part of its time is left.
_LEAST_PART = 0.7

# Called with the case that has just changed, and the estimated seconds left.
Listener = Callable[[Case, float], None]
Judge = Callable[[Case], Judgement]


def measure_exactly(samplers: Sequence[Sampler], count: int, judge: Judge, listener: Listener) -> None:
    """Give every case the same number of pairs, a round at a time, so that a slow minute falls on all alike.

    Every other round goes backwards, so that a steady drift does too.
    """

    def notify(sampler: Sampler) -> None:
        listener(sampler.case, _seconds_left(samplers, ((other, count) for other in samplers)))

    def fill(sampler: Sampler, pairs: int) -> None:
        case = sampler.case
        while not case.evidence.has_failed and case.evidence.measured + len(case.evidence.overruns) < pairs:
            sampler.add_pair()
            notify(sampler)

    for pairs in range(1, count + 1):
        for sampler in samplers if pairs % 2 else reversed(samplers):
            fill(sampler, pairs)
        for sampler in samplers if pairs in {_UNCHECKED_PAIRS, count} else ():
            if check_fully(sampler, slower=pairs == count and judge(sampler.case).pairs.verdict == "slower"):
                notify(sampler)
                fill(sampler, pairs)


def measure_until_decided(
    samplers: Sequence[Sampler], judge: Judge, budget: Budget, listener: Listener, part: float = 1
) -> None:
    """Spend a part of the budget on the cases, by their goals and then in the order given.

    What the cases have already counts as spent.
    """
    spent = sum(
        sampler.case.evidence.pilot_seconds + sampler.case.evidence.measured * sampler.seconds_per_pair
        for sampler in samplers
    )
    budget.left -= spent
    worth = budget.seconds_worth_spending(len(samplers)) - spent
    with budget.part(part):
        _Scheduler(samplers, judge, worth, listener, budget.clock).run()


@dataclass
class _State:
    """A case, its latest judgement, and what follows from that."""

    sampler: Sampler
    judged: Judgement
    runs_unexamined: bool = False
    need: Need | None = None

    @property
    def has_evidence(self) -> bool:
        """Whether the changes that it runs need no other case for now."""
        return self.judged.examines or (goals.is_suspect(self.judged) and self.is_begun)

    @property
    def is_begun(self) -> bool:
        return self.sampler.seconds_per_pair > 0

    @property
    def has_pair_ready(self) -> bool:
        return self.is_begun and self.sampler.seconds_to_next_pair == 0

    @property
    def is_slower(self) -> bool:
        return self.judged.pairs.verdict == "slower"

    @property
    def control_seconds(self) -> float:
        """The time of the control that its pairs still need."""
        is_owed = self.need is not None and self.judged.control == "unchecked"
        return self.sampler.seconds_per_control(slower=self.is_slower) if is_owed else 0


class _Scheduler:
    """Takes the most urgent step that fits, until none is left."""

    def __init__(
        self, samplers: Sequence[Sampler], judge: Judge, seconds: float, listener: Listener, clock: Clock
    ) -> None:
        self._clock = clock
        self._judge = judge
        self._listener = listener
        self._states = [_State(sampler, judge(sampler.case)) for sampler in samplers]
        # Only the steps that are required may go on past this, up to the deadline.
        self._end = self._clock.now() + seconds

    def run(self) -> None:
        self._review_coverage()
        for state in self._states:
            self._review(state)
        while step := self._next_step():
            step()

    def _next_step(self) -> Callable[[], None] | None:
        waiting = [(state.need, state) for state in self._states if state.need]
        if ready := next((state for _, state in waiting if state.has_pair_ready), None):
            return partial(self._add_pair, ready)
        kept_seconds = sum(state.control_seconds for state in self._states)
        for need, state in sorted(waiting, key=lambda each: (each[0].goal, each[0].visits)):
            if step := self._step_that_fits(state, need, kept_seconds):
                return partial(step, state)
        # Before any case has begun, nothing in this run bears the estimates out.
        if waiting and self._clock.seconds_left() > 0 and not any(map(self._was_tried, self._states)):
            return partial(self._add_pair, waiting[0][1])
        return None

    def _step_that_fits(self, state: _State, need: Need, kept_seconds: float) -> Callable[[_State], None] | None:
        """Return a case's next step if there is time for it, and for the controls that `kept_seconds` are kept for."""
        sampler = state.sampler
        left = self._clock.seconds_left()
        if not need.is_required:
            left = min(left, self._end - self._clock.now())
        if not state.is_begun:
            least = _LEAST_PART * (sampler.case.allocation.expected_seconds or 0)
            return self._add_pair if least < left - kept_seconds else None
        control_fits = state.judged.control != "agrees" and _LEAST_PART * state.control_seconds < left
        if control_fits and need.wants_control:
            return self._check
        if sampler.seconds_to_next_pair <= left - kept_seconds:
            return self._add_pair
        has_enough = sampler.case.evidence.measured >= clearing.FEWEST_PAIRS
        if control_fits and (has_enough or state.is_slower):
            return self._check
        # Even with no time for a control, pairs can raise a suspicion or refute one.
        is_worthwhile = goals.is_suspect(state.judged) or not has_enough
        return self._add_pair if is_worthwhile and sampler.seconds_to_next_pair < left else None

    def _add_pair(self, state: _State) -> None:
        state.sampler.add_pair()
        self._update(state)

    def _check(self, state: _State) -> None:
        if state.sampler.check(slower=state.is_slower):
            self._update(state)
        else:  # The controls contradict a schedule that the user asked for.
            state.need = None

    def _update(self, state: _State) -> None:
        """Judge a case that has changed, and tell the listener."""
        had_evidence = state.has_evidence
        state.judged = self._judge(state.sampler.case)
        if state.has_evidence != had_evidence or state.sampler.case.evidence.has_failed:
            self._review_coverage()
        self._review(state)
        self._listener(state.sampler.case, self._seconds_left())

    def _review_coverage(self) -> None:
        """Find the cases that run a change without evidence, and what those need for which that has changed."""
        changes = coverage.to_examine([state.sampler.case for state in self._states])
        unexamined = coverage.unexamined(changes, (state.has_evidence for state in self._states))
        for state, of_case in zip(self._states, changes, strict=True):
            if state.runs_unexamined == unexamined.isdisjoint(of_case):
                state.runs_unexamined = not state.runs_unexamined
                self._review(state)

    @staticmethod
    def _review(state: _State) -> None:
        state.need = goals.of(state.sampler.case, state.judged, runs_unexamined=state.runs_unexamined)

    @staticmethod
    def _was_tried(state: _State) -> bool:
        return state.is_begun or state.sampler.case.evidence.has_failed

    def _seconds_left(self) -> float:
        """Estimate the time for the first visits, and for as much of the rest as is worth it."""
        samplers = [state.sampler for state in self._states]
        waiting = [state for state in self._states if state.need]
        least = _seconds_left(samplers, ((state.sampler, VISIT_PAIRS) for state in waiting))
        least += sum(state.control_seconds for state in waiting)
        revisited = (state.sampler for state in waiting if state.sampler.case.evidence.measured >= VISIT_PAIRS)
        more = sum(VISIT_PAIRS * sampler.seconds_per_pair for sampler in revisited)
        return min(self._clock.seconds_left(), max(least, min(self._end - self._clock.now(), least + more)))


def _seconds_left(samplers: Sequence[Sampler], targets: Iterable[tuple[Sampler, int]]) -> float:
    """Estimate the time to reach some numbers of pairs. A case that has not begun is taken to be like the others."""
    begun = [sampler for sampler in samplers if sampler.case.evidence.measured]
    pilot = sum(sampler.case.evidence.pilot_seconds for sampler in begun) / max(1, len(begun))
    usual = sum(sampler.seconds_per_pair for sampler in begun) / max(1, len(begun))
    left = 0.0
    for sampler, target in targets:
        evidence = sampler.case.evidence
        if evidence.has_failed:
            continue
        if evidence.measured:
            left += max(0, target - evidence.measured) * sampler.seconds_per_pair
        elif begun:
            left += pilot + target * usual
        else:
            left += sampler.case.allocation.expected_seconds or 0
    return left

"""The order in which cases get their pairs and controls."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from benchwhy.analysis import coverage
from benchwhy.analysis.judgement import Judgement
from benchwhy.measure import case_states, goals
from benchwhy.measure.budget import Budget
from benchwhy.measure.case_states import CaseState, Progress
from benchwhy.measure.goals import VISIT_PAIRS, Goal, Need
from benchwhy.measure.sampler import Sampler, Spare, check_fully
from benchwhy.model.case import Case
from benchwhy.stats import clearing
from benchwhy.system.clock import Clock
from benchwhy.system.lanes import WHOLE_MACHINE, Claim, Lanes, speed_up

# Of a fixed number of pairs, no more than these are measured before a control has checked their plan.
_UNCHECKED_PAIRS = 5
# The expected times of a case and of a control are generous, so either is begun if this part of its time is left.
_LEAST_PART = 0.7
# The changes without evidence take turns of this length, so that a costly one leaves time for the others.
_SECONDS_PER_CHANGE = 60

# Called with the case that has just changed, and the estimated seconds left.
Listener = Callable[[Case, float], None]
Judge = Callable[[Case], Judgement]


def measure_exactly(samplers: Sequence[Sampler], count: int, judge: Judge, listener: Listener) -> None:
    """Give every case the same number of pairs, a round at a time, so that a slow minute falls on all alike.

    Every other round goes backwards, so that a steady drift does too.
    """

    def notify(sampler: Sampler) -> None:
        cases = list(map(Progress.of, samplers))
        listener(sampler.case, case_states.seconds_left(cases, ((case, count) for case in cases)))

    def fill(sampler: Sampler, pairs: int) -> None:
        case = sampler.case
        while not case.evidence.has_failed and case.evidence.measured + len(case.evidence.overruns) < pairs:
            sampler.add_pair()
            notify(sampler)

    for pairs in range(1, count + 1):
        for sampler in samplers if pairs % 2 else reversed(samplers):
            fill(sampler, pairs)
        for sampler in samplers if pairs in {_UNCHECKED_PAIRS, count} else ():
            if check_fully(sampler, judge(sampler.case).pairs.verdict if pairs == count else None):
                notify(sampler)
                fill(sampler, pairs)


class Ended(NamedTuple):
    """A step that has ended. If it did not `act`, the case's controls leave nothing to do."""

    state: CaseState
    has_acted: bool


class SpareEnded(NamedTuple):
    """A case's spare pair that has ended."""

    state: CaseState


# What a lane gives back.
Result = Ended | SpareEnded


def measure_until_decided(
    samplers: Sequence[Sampler], judge: Judge, budget: Budget, listener: Listener, lanes: Lanes[Result], part: float = 1
) -> None:
    """Spend a part of the budget on the cases, by their goals and then in the order given.

    What the cases have already counts as spent.
    """
    spent = sum(Progress.of(sampler).seconds for sampler in samplers)
    spent /= speed_up(lanes.count, len(samplers))
    budget.left -= spent
    worth = budget.seconds_worth_spending(len(samplers)) - spent
    with budget.part(part), closing(lanes):
        _Scheduler(samplers, judge, worth, listener, budget.clock, lanes).run()


class _Step(NamedTuple):
    """A case's next pair, or the check of its pairs."""

    state: CaseState
    is_check: bool = False

    def claim(self) -> Claim:
        sampler = self.state.sampler
        return sampler.claim_of_control(self.state.judged.pairs.verdict) if self.is_check else sampler.claim_of_pair()

    def take(self, room: Claim) -> Ended:
        if self.is_check:
            return Ended(self.state, self.state.sampler.check(self.state.judged.pairs.verdict, room))
        self.state.sampler.add_pair(room)
        return Ended(self.state, has_acted=True)


def _measured(spare: Spare, state: CaseState, _room: Claim) -> SpareEnded:
    spare.measure()
    return SpareEnded(state)


@dataclass
class _Batch:
    """A case's step, and the spare pairs that began beside it, in that order.

    None counts until all have ended. A slow or hung head makes its pair end last, and must not be left out for that.
    """

    spares: list[Spare] = field(default_factory=list)
    running: int = 1
    step: Ended | None = None


class _Scheduler:
    """Takes the most urgent steps that fit, as many at once as the lanes hold, until none is left."""

    def __init__(
        self,
        samplers: Sequence[Sampler],
        judge: Judge,
        seconds: float,
        listener: Listener,
        clock: Clock,
        lanes: Lanes[Result],
    ) -> None:
        self._clock = clock
        self._judge = judge
        self._listener = listener
        self._lanes = lanes
        self._speed_up = speed_up(lanes.count, len(samplers))
        self._awaits_room: CaseState | None = None
        # The spare pairs that the running steps offer, in the order in which those take turns at the idle lanes.
        self._offers: dict[CaseState, tuple[Iterator[Spare], Claim]] = {}
        self._batches: dict[CaseState, _Batch] = {}
        self._states = [CaseState(sampler, judge(sampler.case), Progress.of(sampler)) for sampler in samplers]
        # Only the steps that are required may go on past this, up to the deadline.
        self._end = self._clock.now() + seconds

    def run(self) -> None:
        self._review_coverage()
        for state in self._states:
            state.review()
        while (step := self._most_urgent()) or any(state.is_running for state in self._states):
            if self._start_in_lane(step) if step else self._start_spare():
                continue
            result = step.take(WHOLE_MACHINE) if step and not self._lanes.is_busy else self._lanes.next_result()
            self._collect(result)

    def _collect(self, result: Result) -> None:
        """Record the end of a step or a spare pair, and update its case if nothing else of it is running."""
        batch = self._batches.setdefault(result.state, _Batch())
        batch.running -= 1
        if isinstance(result, Ended):
            batch.step = result
            self._offers.pop(result.state, None)
        if batch.step and not batch.running:
            del self._batches[result.state]
            for spare in batch.spares:
                spare.keep()
            self._update(batch.step)

    def _start_in_lane(self, step: _Step) -> bool:
        """Start a step beside the others, if there is room. One that would stay alone gets the whole machine."""
        if self._lanes.count == 1:
            return False
        spares = None if step.is_check or step.state.has_pair_ready else step.state.sampler.spares()
        if not spares and sum(1 for state in self._states if state.need) == 1:
            return False
        if not self._lanes.has_room(claim := step.claim()):
            self._awaits_room = step.state
            return False
        if spares:
            self._offers[step.state] = (spares, claim)
        step.state.is_running = True
        self._lanes.start(step.take, claim)
        return True

    def _start_spare(self) -> bool:
        """Give an idle lane a spare pair of a case that is being measured, if there is room for one."""
        state = next((state for state, (_, claim) in self._offers.items() if self._lanes.has_room(claim)), None)
        if state is None:
            return False
        spares, claim = self._offers[state] = self._offers.pop(state)
        batch = self._batches.setdefault(state, _Batch())
        batch.spares.append(next(spares))
        batch.running += 1
        self._lanes.start(partial(_measured, batch.spares[-1], state), claim)
        return True

    def _most_urgent(self) -> _Step | None:
        """Return the step of the highest rank for which there is time."""
        if self._lanes.is_full:
            return None
        waiting = [(state.need, state) for state in self._states if state.need and not state.is_running]
        if ready := next((state for _, state in waiting if state.has_pair_ready), None):
            return _Step(ready)
        kept_seconds = sum(state.control_seconds for state in self._states) / self._speed_up
        for need, state in self._in_order(waiting):
            if step := self._step_that_fits(state, need, kept_seconds):
                return step
        # Before any case has begun, nothing in this run bears the estimates out.
        was_tried = any(state.is_begun or state.is_running or state.progress.has_failed for state in self._states)
        return _Step(waiting[0][1]) if waiting and self._clock.seconds_left() > 0 and not was_tried else None

    def _in_order(self, waiting: Sequence[tuple[Need, CaseState]]) -> list[tuple[Need, CaseState]]:
        """Sort cases by rank, and those that examine by the turns that their changes have had.

        Among equals, a case that the lanes are being emptied for comes first. Then come those whose method is
        suspected with other parameter values.
        """
        suspected = {state.sampler.case.spec.benchmark for state in self._states if goals.is_suspect(state.judged)}
        seconds: dict[str, float] = defaultdict(float)
        for state in self._states:
            for change in state.unexamined if state.is_begun else ():
                seconds[change] += state.progress.seconds

        def place(need: Need, state: CaseState) -> tuple[float, ...]:
            least = min(seconds[change] for change in state.unexamined) if need.goal == Goal.EXAMINE else 0
            is_suspected = state.sampler.case.spec.benchmark in suspected
            return *need.rank, least // _SECONDS_PER_CHANGE, state is not self._awaits_room, not is_suspected

        return sorted(waiting, key=lambda each: place(*each))

    def _step_that_fits(self, state: CaseState, need: Need, kept_seconds: float) -> _Step | None:
        """Return a case's next step if there is time for it, and for the controls that `kept_seconds` are kept for."""
        pair = _Step(state)
        check = _Step(state, is_check=True)
        left = self._clock.seconds_left()
        if not need.is_required:
            left = min(left, self._end - self._clock.now())
        if not state.is_begun:
            least = _LEAST_PART * state.progress.expected_seconds * self._speed_up
            return pair if least < left - kept_seconds else None
        control_fits = state.judged.control != "agrees" and _LEAST_PART * state.control_seconds < left
        if control_fits and need.wants_control:
            return check
        pair_seconds = state.sampler.seconds_to_next_pair
        if pair_seconds <= left - kept_seconds:
            return pair
        has_enough = state.progress.pairs >= clearing.FEWEST_PAIRS
        if control_fits and (has_enough or state.judged.pairs.verdict == "slower"):
            return check
        # Even with no time for a control, pairs can raise a suspicion or refute one.
        is_worthwhile = goals.is_suspect(state.judged) or not has_enough
        return pair if is_worthwhile and pair_seconds < left else None

    def _update(self, ended: Ended) -> None:
        """Judge a case whose step has ended, and tell the listener."""
        state = ended.state
        state.is_running = False
        if not ended.has_acted:
            state.need = None
            state.control_seconds = 0
            return
        had_evidence = state.has_evidence
        state.judged = self._judge(state.sampler.case)
        state.progress = Progress.of(state.sampler)
        if state.has_evidence != had_evidence or state.progress.has_failed:
            self._review_coverage()
        state.review()
        self._listener(state.sampler.case, self._seconds_left())

    def _review_coverage(self) -> None:
        """Find the cases that run a change without evidence, and what those need for which that has changed."""
        changes = coverage.to_examine([state.sampler.case for state in self._states])
        unexamined = coverage.unexamined(changes, (state.has_evidence for state in self._states))
        for state, of_case in zip(self._states, changes, strict=True):
            if state.unexamined != (left := of_case & unexamined):
                state.unexamined = left
                state.review()

    def _seconds_left(self) -> float:
        """Estimate the time for the first visits, and for as much of the rest as is worth it."""
        cases = [state.progress for state in self._states]
        waiting = [state for state in self._states if state.need]
        at_once = speed_up(self._lanes.count, len(waiting))
        least = case_states.seconds_left(cases, ((state.progress, VISIT_PAIRS) for state in waiting), at_once)
        least += sum(state.control_seconds for state in waiting) / at_once
        revisited = (state.progress for state in waiting if state.progress.pairs >= VISIT_PAIRS)
        more = sum(VISIT_PAIRS * case.pair_seconds for case in revisited) / at_once
        return min(self._clock.seconds_left(), max(least, min(self._end - self._clock.now(), least + more)))

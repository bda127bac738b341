"""The pilot and the trials of one JMH case."""

import time

from msgspec.structs import replace

from benchwhy.analysis import costs, stopping, warmup
from benchwhy.deadlock.evidence import add_new
from benchwhy.errors import FailureError
from benchwhy.harnesses.jmh import planning, trial
from benchwhy.harnesses.jmh.trial import Subject
from benchwhy.measure.wishes import Wishes
from benchwhy.notices import notice
from benchwhy.results import Case, Plan, Trial

_HEAP_RAISES = 2


class ForkSeries:
    """Adds to a case, and records there a failure, which ends the series."""

    def __init__(self, case: Case, subject: Subject, wishes: Wishes) -> None:
        self.case = case
        self._subject = subject
        self._wishes = wishes
        self._heap_raises = 0

    @property
    def values(self) -> list[float]:
        """The log change that each pair showed."""
        return [costs.log_value(done) for done in self.case.trials]

    @property
    def seconds_a_trial(self) -> float:
        """How long the next trial is likely to take."""
        latest = self.case.trials[-3:]
        return sum(done.seconds for done in latest) / max(1, len(latest))

    def add_trial(self) -> None:
        """Measure one more, after a pilot if the case has no plan yet."""
        try:
            self.case.trials.append(self._measure(self.case.plan or self._pilot()))
        except FailureError as failure:
            self.case.fail(failure)
        add_new(self.case.locks, self._subject.launches[-1].guard.findings)

    def _pilot(self) -> Plan:
        start = time.monotonic()
        planned = planning.plan(self._subject, self._wishes)
        self.case.threads, self.case.unit_nanos = planned.threads, planned.unit_nanos
        self.case.notices += planned.notices
        self.case.pilot_seconds = time.monotonic() - start
        return planned.plan

    def _measure(self, plan: Plan) -> Trial:
        """A heap that grows in a turn touches its new pages there, so such a pair is done again with more."""
        while True:
            plan = self.case.plan = self._with_best_length(plan)
            self.case.jvm_flags = self._subject.flags(plan.heap)
            done, blocks = trial.measure(self._subject, plan, len(self.case.trials))
            sides = zip(blocks, self._subject.launches, strict=True)
            grown = [block.heap_bytes * (block.heap_grew and launch.own_heap_bytes is None) for block, launch in sides]
            if not any(grown) or self._heap_raises == _HEAP_RAISES:
                break
            self._heap_raises += 1
            before = [heap.initial_bytes or 0 for heap in self._subject.heaps(plan.heap)]
            plan = replace(plan, heap=self._subject.heap(list(map(max, before, grown)), held=plan.heap.held))
            self.case.pilot_seconds += done.seconds
        if any(block.heap_grew for block in blocks) and notice("heap-grew") not in self.case.notices:
            self.case.notices.append(notice("heap-grew"))
        return done

    def _with_best_length(self, plan: Plan) -> Plan:
        trials = self.case.trials
        if plan.fixed_length or not trials:
            return plan
        overhead = trials[-1].seconds - 2 * len(trials[-1].forks[0].roles[0].nanos) * plan.turn_seconds
        sides = zip(*(done.forks for done in trials), strict=True)
        stalls = any(warmup.seconds_between_stalls(side, turn_seconds=plan.turn_seconds) for side in sides)
        # A stall that the pilot saw, and two long pairs did not, was the machine's.
        least = plan.least_seconds if stalls or len(trials) < 2 else 0
        seconds = max(least, stopping.best_seconds(trials, plan.turn_seconds, overhead))
        return replace(plan, turns=planning.turns_for(seconds, plan.turn_seconds))

"""The measuring of one JMH case. The sampler does what the plan says, and transition.py says what follows."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Generic

from benchwhy.analysis import agreement, costs
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver.interface import Driver, ForkType, InterruptedIterationError, call_nanos
from benchwhy.jmh.sampling import (
    claims,
    declared_plans,
    empty_calls,
    failures,
    fork_pair,
    heaps,
    pilot,
    stored_plans,
    transition,
)
from benchwhy.jmh.sampling.declared_pairs import DeclaredPairs
from benchwhy.jmh.sampling.fork_pair import PairOptions, WritesResultsError
from benchwhy.jmh.sampling.overruns import OverrunError, OverrunWatch, SlowStepError
from benchwhy.jmh.sampling.plans import Declared, Lockstep, PairPlan, PilotPlan, Unfrozen
from benchwhy.jmh.sampling.situation import Situation
from benchwhy.jmh.sampling.spare_pairs import KilledSpareError, Measured, SparePairs
from benchwhy.jmh.sampling.transition import ControlEnded, Event, Observation, PairEnded, PilotEnded, Step
from benchwhy.measure.sampler import Spare
from benchwhy.model.case import Case
from benchwhy.model.deadlocks import add_new_findings
from benchwhy.model.errors import FailureError, HungError
from benchwhy.model.measurements import Control, Discarded, ForkPair, Overrun
from benchwhy.model.metrics import ALARMS, DEFAULT_THRESHOLD, RETAINED, TIME, Gate, Verdict
from benchwhy.model.notices import Notice, notice
from benchwhy.system import console
from benchwhy.system.lanes import WHOLE_MACHINE, Claim

_BASE_RETRIES = 2
# The time of the next pair is the mean of this many.
_RECENT_PAIRS = 3


class ForkSampler(Generic[ForkType]):
    """Adds pairs of forks and controls to a case's evidence. A failure is recorded there, and ends the sampling."""

    def __init__(self, case: Case, driver: Driver[ForkType], measuring: MeasurementOptions, gate: Gate) -> None:
        self.case = case
        self._evidence = case.evidence
        self._driver = driver
        self._measuring = measuring
        self._gate = gate
        self._name = ".".join(case.spec.benchmark.split(".")[-2:])
        # Only a verdict on time can rest on a lower limit. Scores and explanations need whole pairs.
        is_timed = case.allocation.threshold and gate.covers(TIME)
        self._watch = OverrunWatch(measuring.control_seconds, driver.computer.clock) if is_timed else None
        self._pilot_plan: PilotPlan | None = None
        self._base_retries = 0
        self._declared = DeclaredPairs(driver, case.evidence)
        self._spares = SparePairs()

    @property
    def seconds_per_pair(self) -> float:
        """How long the next pair is likely to take."""
        evidence = self._evidence
        if evidence.trials:
            return fmean([pair.seconds for pair in evidence.trials[-_RECENT_PAIRS:]])
        if evidence.overruns:
            return evidence.overruns[-1].seconds
        return evidence.controls[-1].trial.seconds if evidence.controls else 0

    @property
    def seconds_to_next_pair(self) -> float:
        """The time of a pair, unless a spare one is ready."""
        return 0 if self._spares.has(self._plan) else self.seconds_per_pair

    def seconds_per_control(self, verdict: Verdict | None) -> float:
        """Return how long the next control is likely to take. No iteration is shorter than a call."""
        plan = self._control_plan(verdict)
        call_seconds = max(map(self._slower_call_nanos, self._evidence.trials[-1:]), default=0) / 1e9
        seconds = max(plan.seconds, (plan.warmup.iterations + plan.turns) * call_seconds)
        if not plan.together:
            seconds *= len(self._driver.launches)
        # A pair's time stands for starting the forks, setting them up and probing their heaps.
        return seconds + self.seconds_per_pair

    def claim_of_pair(self) -> Claim:
        """Return what the next pilot or pair takes of the machine."""
        return claims.of(self._plan, self._evidence, self._situation())

    def claim_of_control(self, verdict: Verdict | None) -> Claim:
        """Return what the next control takes. An alarm's control also shows that other cases were not its cause."""
        if verdict in ALARMS:
            return WHOLE_MACHINE
        return claims.of(self._control_plan(verdict), self._evidence, self._situation())

    def spares(self) -> Iterator[Spare] | None:
        """Return pairs like the next, once a short plan has had one."""
        if not self._evidence.trials:
            return None
        plan = transition.advance(self._plan, Event.PAIR_IS_DUE, self._situation()).plan
        if not isinstance(plan, Lockstep | Unfrozen):
            return None
        run = partial(fork_pair.measure, self._driver, plan, options=self._options(may_interrupt=False))
        return self._spares.offer(plan, run, len(self._evidence.trials) + 1)

    def add_pair(self, room: Claim = WHOLE_MACHINE) -> None:
        """Measure a pair, after a pilot if the case has no plan yet. A plan that proves wrong loses its pairs."""
        with self._recording(room):
            while True:
                try:
                    return self._add_pair(room)
                except FailureError as failure:
                    is_hang = isinstance(failure, HungError)
                    if _is_killed_in_lane(failure, room):
                        raise
                    if event := transition.after_failure(self._plan, self._situation(), is_hang=is_hang):
                        # If the plan is not to blame, the retry fails in the same way.
                        self._advance(event)
                    elif self._may_retry(failure) and not is_hang:
                        self._base_retries += 1
                        return None
                    else:
                        raise

    def check(self, verdict: Verdict | None, room: Claim = WHOLE_MACHINE) -> bool:
        """Run a control that the pairs need, or move the case to its declared iterations if its controls disagree."""
        outcome = agreement.of(self.case, self._gate, verdict)
        if outcome in {"agrees", "noisy"} or (outcome == "disagrees" and self._measuring.schedule == "lockstep"):
            return False
        with self._recording(room):
            if outcome == "disagrees":
                console.say(
                    "{name}: its control differs from the short pairs, so it is measured as declared", name=self._name
                )
                self._advance(Event.CONTROLS_DIFFER)
            else:
                self._run_control(verdict, room)
        return True

    def _run_control(self, verdict: Verdict | None, room: Claim) -> None:
        try:
            self._add_control(room, cut=self._may_cut(verdict))
        except WritesResultsError:
            self._advance(Event.WROTE_FILES)

    @property
    def _plan(self) -> PairPlan | PilotPlan | None:
        """The plan that the evidence has, which may be that of an earlier run, or else the pilot that is due."""
        return stored_plans.loaded(self._evidence.plan) if self._evidence.plan else self._pilot_plan

    def _situation(self) -> Situation:
        evidence = self._evidence
        at_start = Situation.at_start(self._driver, self._measuring)
        return replace(
            at_start,
            threshold=min(self.case.allocation.threshold or 0, DEFAULT_THRESHOLD),
            watches_leaks=RETAINED in (self._gate.metrics or ()),
            constraints=evidence.constraints,
            trials=evidence.trials,
            controls=evidence.controls,
        )

    def _control_plan(self, verdict: Verdict | None) -> Declared:
        return declared_plans.control(self._plan, self._situation(), cut=self._may_cut(verdict))

    def _may_cut(self, verdict: Verdict | None) -> bool:
        return declared_plans.may_cut(self._plan, len(self._evidence.controls), verdict)

    def _options(self, *, may_interrupt: bool = True) -> PairOptions:
        known = self._evidence.constraints
        return PairOptions(
            self._watch, may_interrupt, is_seeded=known.is_seeded, scores_all_calls=known.scores_all_calls
        )

    def _advance(self, observed: Observation) -> Step:
        """Tell the transition of an observation, and record what follows."""
        evidence = self._evidence
        step = transition.advance(self._plan, observed, self._situation())
        if step.restarts and evidence.plan:
            evidence.discarded += [Discarded(step.restarts, evidence.plan, pair) for pair in evidence.trials]
            evidence.trials = list(step.first_pairs)
        self._pilot_plan = step.plan if isinstance(step.plan, PilotPlan) else None
        evidence.plan = stored_plans.stored(step.plan) if isinstance(step.plan, PairPlan) else None
        evidence.constraints = step.constraints
        self._add_notices(step.notices)
        return step

    def _is_kept(self, ended: PairEnded | ControlEnded, plan: PairPlan) -> bool:
        """Tell whether a pair or a control counts. One that does not is stored apart."""
        if cause := self._advance(ended).rejects:
            self._evidence.discarded.append(Discarded(cause, stored_plans.stored(plan), ended.pair))
        return cause is None

    @contextmanager
    def _recording(self, room: Claim) -> Iterator[None]:
        """Record a failure or an overrun, and count all time outside the kept pairs as pilot time."""
        evidence = self._evidence
        clock = self._driver.computer.clock
        start = clock.now()
        kept_before = sum(pair.seconds for pair in evidence.trials)
        try:
            yield
        except FailureError as failure:
            if _is_killed_in_lane(failure, room):
                self._advance(Event.KILLED_IN_LANE)
            else:
                failures.record(failure, evidence, self._driver, self._measuring)
        except OverrunError as overrun:
            self._advance(Event.HEAD_OVERRAN)
            evidence.overruns.append(Overrun(overrun.base_nanos, overrun.head_nanos, clock.now() - start))
        finally:
            newly_kept = sum(pair.seconds for pair in evidence.trials) - kept_before
            evidence.pilot_seconds = max(0, evidence.pilot_seconds + clock.now() - start - newly_kept)
            add_new_findings(self.case.diagnosis.locks, self._driver.lock_findings)

    def _may_retry(self, failure: FailureError) -> bool:
        """Tell whether a base that fails now and then gets another try, so that it cannot deny a case its verdict."""
        has_run = failures.is_of_base(failure, self._driver) and bool(self._evidence.trials)
        return has_run and self._base_retries < _BASE_RETRIES

    def _add_pair(self, room: Claim) -> None:
        if self._evidence.plan is None:
            self._describe_case()
        pair = None
        while pair is None:
            plan = self._advance(Event.PAIR_IS_DUE).plan
            assert plan is not None
            if room != WHOLE_MACHINE and not room.holds(self.claim_of_pair()):
                return
            try:
                pair = self._try_pair(plan)
            except InterruptedIterationError:
                self._advance(Event.INTERRUPTED)
            except WritesResultsError:
                self._advance(Event.WROTE_FILES)
            except KilledSpareError:
                self._advance(Event.KILLED_IN_LANE)
            except SlowStepError:
                # A control ends in an overrun if the head's calls are slow. If only its set-up is, the pilot goes on.
                with suppress(WritesResultsError):
                    self._add_control(room, cut=False)
        self._evidence.trials.append(pair)
        self._add_notices(empty_calls.notices(self._slower_call_nanos(pair)))

    def _describe_case(self) -> None:
        evidence = self._evidence
        head = self._driver.launches[-1]
        evidence.threads = head.resolved.threads
        evidence.unit_nanos = head.resolved.unit_nanos
        evidence.declared_seconds = head.declared.total_seconds
        cpus = self._driver.computer.describe().cpus
        if evidence.threads > cpus:
            self._add_notices([notice("oversubscribed", threads=evidence.threads, cpus=cpus)])

    def _try_pair(self, plan: PairPlan | PilotPlan) -> ForkPair | None:
        """Return a pair that counts, or None after a pilot or a pair that has changed the plan."""
        evidence = self._evidence
        if isinstance(plan, PilotPlan):
            pilots = pilot.run(self._driver, plan, self._situation().measuring, self._watch)
            evidence.pilots += pilots
            self._advance(PilotEnded(pilots))
            return None
        evidence.jvm_flags = heaps.jvm_flags(self._driver.launches, plan.heap)
        pair, blocks = self._measure(plan)
        return pair if self._is_kept(PairEnded(pair, blocks), plan) else None

    def _measure(self, plan: PairPlan) -> Measured:
        if isinstance(plan, Declared):
            return self._declared.pair(plan, self._options())
        if not self._spares.has(plan):
            options = self._options(may_interrupt=False)
            return fork_pair.measure(self._driver, plan, len(self._evidence.trials), options=options)
        pair, blocks = self._spares.take()
        # Its time passed outside this step, and is taken off again if it is kept.
        self._evidence.pilot_seconds += pair.seconds
        return pair, blocks

    def _add_control(self, room: Claim, *, cut: bool) -> None:
        plan = declared_plans.control(self._plan, self._situation(), cut=cut)
        if plan.seconds:
            console.say("{name}: control of {seconds:.0f} s a side", name=self._name, seconds=plan.seconds)
        else:
            console.say("{name}: control", name=self._name)
        pair = self._declared.control(plan, self._options(), cut=cut)
        if self._is_kept(ControlEnded(plan, pair), plan):
            is_noisy = agreement.is_too_noisy(pair)
            control = Control(stored_plans.stored(plan), pair, cut, is_noisy, in_lane=room != WHOLE_MACHINE)
            self._evidence.controls.append(control)

    def _slower_call_nanos(self, pair: ForkPair) -> float:
        return call_nanos(self._driver.launches[-1], max(map(costs.nanos_per_operation, pair.forks)))

    def _add_notices(self, notices: Iterable[Notice]) -> None:
        self._evidence.notices += [new for new in notices if new not in self._evidence.notices]


def _is_killed_in_lane(failure: FailureError, room: Claim) -> bool:
    return room != WHOLE_MACHINE and failures.was_killed(failure)

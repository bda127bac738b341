"""The pilot, the pairs and the controls of one JMH case."""

import dataclasses
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from benchwhy.analysis import agreement, costs
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver.jvm_fork import InterruptedIterationError
from benchwhy.jmh.sampling import block_trends, empty_calls, fork_pair, iterations, pair_length, planning
from benchwhy.jmh.sampling.fork_pair import JmhCase, WritesResultsError
from benchwhy.jmh.sampling.overruns import OverrunError, OverrunWatch, SlowStepError
from benchwhy.model.case import Case
from benchwhy.model.deadlocks import add_new_findings
from benchwhy.model.errors import FailureError, HungError
from benchwhy.model.measurements import Control, ForkPair, ForkResult, Overrun
from benchwhy.model.metrics import RETAINED, TIME, Gate
from benchwhy.model.notices import Failure, Notice, notice
from benchwhy.model.plan import Plan
from benchwhy.system import console, machine

_HEAP_RAISES = 2
_BASE_RETRIES = 2
# Noise alone makes a control differ now and then, so a second one may be cut short too.
_CUT_CONTROLS = 2


class ForkSampler:
    """Adds pairs of forks and controls to a case. A failure is recorded in the case, and ends the sampling."""

    def __init__(self, case: Case, jmh_case: JmhCase, measuring: MeasurementOptions, gate: Gate) -> None:
        self.case = case
        self._watch = OverrunWatch(measuring.control_seconds)
        # Only a verdict on time can rest on a lower limit. Scores and explanations need whole pairs.
        jmh_case = dataclasses.replace(
            jmh_case, watch=self._watch if case.allocation.threshold and gate.covers(TIME) else None
        )
        self._jmh_case, self._measuring, self._gate = jmh_case, measuring, gate
        self._name = ".".join(case.spec.benchmark.split(".")[-2:])
        self._short_case = jmh_case.with_launches(lambda launch: dataclasses.replace(launch, may_interrupt=False))
        self._heap_raises = 0
        self._crowded = self._ran_together = False
        self._base_retries = 0
        self._can_probe_heap = True

    @property
    def seconds_per_pair(self) -> float:
        """How long the next pair is likely to take."""
        case = self.case
        latest = (
            case.evidence.trials[-3:]
            or case.evidence.overruns[-1:]
            or [control.trial for control in case.evidence.controls[-1:]]
        )
        return sum(pair.seconds for pair in latest) / max(1, len(latest))

    @property
    def seconds_to_next_pair(self) -> float:
        """The time of a pair, which no other case shares."""
        return self.seconds_per_pair

    def add_pair(self) -> None:
        """Measure a pair, after a pilot if the case has no plan yet. A plan that proves wrong loses its pairs."""
        with self._bookkeeping():
            try:
                self._add_pair()
            except HungError:
                raise
            except FailureError as failure:
                if self._may_be_sharing():
                    # The sides may want the same port or file. If not, the retry fails in the same way.
                    self.case.evidence.plan, self.case.evidence.trials = None, []
                    self._add_pair("cannot-share")
                elif (
                    self._is_base_failure(failure) and self.case.evidence.trials and self._base_retries < _BASE_RETRIES
                ):
                    # A base that fails now and then must not end the case before it has a verdict.
                    self._base_retries += 1
                else:
                    raise

    def seconds_per_control(self, *, slower: bool) -> float:
        """Return how long the next control is likely to take. No iteration is shorter than a call."""
        case = self.case
        plan = self._declared_plan("control", cut=self._may_cut(slower=slower))
        slowest = max(
            (costs.nanos_per_operation(fork) for pair in case.evidence.trials[-1:] for fork in pair.forks), default=0
        )
        calls = (plan.warmup_iterations or 0) + plan.turns
        seconds = max(plan.iteration_seconds, calls * self._jmh_case.launches[-1].call_nanos(slowest) / 1e9)
        # A pair's time stands for starting the forks, setting them up and probing their heaps.
        return len(self._jmh_case.groups(plan.schedule)) * seconds + self.seconds_per_pair

    def check(self, *, slower: bool) -> bool:
        """Run a control that the pairs need, or move the case to its declared iterations if its controls disagree."""
        outcome = agreement.of(self.case, self._gate, slower=slower)
        if outcome == "agrees" or (outcome == "disagrees" and self._measuring.schedule == "lockstep"):
            return False
        with self._bookkeeping():
            if outcome == "disagrees":
                console.say(
                    "{name}: its control differs from the short pairs, so it is measured as declared", name=self._name
                )
                self._move_to_declared("control-differs")
                return True
            try:
                self._add_control(cut=self._may_cut(slower=slower))
            except WritesResultsError:
                self._move_to_declared("result-files")
        return True

    def _may_cut(self, *, slower: bool) -> bool:
        return slower and len(self.case.evidence.controls) < _CUT_CONTROLS

    @contextmanager
    def _bookkeeping(self) -> Iterator[None]:
        """Record a failure or an overrun, and count all time outside the kept pairs as pilot time."""
        case, start = self.case, time.monotonic()
        before = sum(pair.seconds for pair in case.evidence.trials)
        try:
            yield
        except FailureError as failure:
            self._record_failure(failure)
        except OverrunError as overrun:
            if not (case.evidence.plan and case.evidence.plan.is_declared):
                self._move_to_declared("slow-head")
            case.evidence.overruns.append(Overrun(overrun.base_nanos, overrun.head_nanos, time.monotonic() - start))
        finally:
            case.evidence.pilot_seconds += (
                time.monotonic() - start + before - sum(pair.seconds for pair in case.evidence.trials)
            )
        add_new_findings(case.diagnosis.locks, self._jmh_case.launches[-1].monitor.findings)

    def _record_failure(self, failure: FailureError) -> None:
        """Record a failure, and try the other side by itself, since a fault that the base has is not the change's."""
        case = self.case
        if self._is_base_failure(failure):
            if head_failure := self._failure_alone(side=1):
                case.evidence.fail(head_failure)
                case.evidence.fails_in_base = True
            else:
                case.evidence.base_failure = failure.failure
            return
        case.evidence.fail(failure)
        has_run_as_declared = case.evidence.controls or (
            case.evidence.trials and case.evidence.plan and case.evidence.plan.is_declared
        )
        if len(self._jmh_case.launches) > 1 and not has_run_as_declared:
            case.evidence.fails_in_base = self._failure_alone(side=0) is not None

    def _failure_alone(self, side: int) -> FailureError | None:
        """Run one side as JMH would, and return why it failed, if it did."""
        alone = JmhCase([self._jmh_case.launches[side]], [self._jmh_case.logs[side]], self._jmh_case.metrics)
        try:
            fork_pair.measure(
                alone, planning.as_declared(alone, self._measuring, "one-side"), len(self.case.evidence.trials)
            )
        except FailureError as failure:
            return failure
        return None

    def _is_base_failure(self, failure: FailureError) -> bool:
        return failure.side == 0 and len(self._jmh_case.launches) > 1

    def _may_be_sharing(self) -> bool:
        """Tell whether the sides were alive together, and have not yet shown that they can be."""
        plan = self.case.evidence.plan
        if self._measuring.schedule != "auto" or len(self._jmh_case.launches) == 1:
            return False
        if plan is None:
            return planning.reason_to_keep_apart(self._jmh_case, self._measuring) is None
        has_shared = self._ran_together or self.case.evidence.controls or len(self.case.evidence.trials) > 1
        return plan.schedule == "together" and plan.is_declared and not has_shared

    def _add_pair(self, apart_reason: str | None = None) -> None:
        pair = None
        while pair is None:
            try:
                plan = self.case.evidence.plan = self.case.evidence.plan or self._first_plan(apart_reason)
                pair = self._declared_pair(plan) if plan.is_declared else self._short_pair(plan)
            except InterruptedIterationError:
                self._move_to_declared(apart_reason or "interrupts")
            except WritesResultsError:
                self._move_to_declared("result-files")
            except SlowStepError:
                # A control ends in an overrun if the head's calls are slow. If only its set-up is, the pilot goes on.
                self._watch.watches_steps = False
                with suppress(WritesResultsError):
                    self._add_control(cut=False)
        self.case.evidence.trials.append(pair)
        slowest = max(map(costs.nanos_per_operation, pair.forks))
        self._add_notices(*empty_calls.notices(self._jmh_case.launches[-1].call_nanos(slowest)))

    def _first_plan(self, apart_reason: str | None) -> Plan:
        case, head = self.case, self._jmh_case.launches[-1]
        case.evidence.threads, case.evidence.unit_nanos = head.resolved.threads, head.resolved.unit_nanos
        case.evidence.declared_seconds = iterations.declared(head).total_seconds
        cpus = machine.describe().cpus
        if case.evidence.threads > cpus:
            self._add_notices(notice("oversubscribed", threads=case.evidence.threads, cpus=cpus))
        planned = planning.plan(self._short_case, self._measuring, apart_reason)
        self._add_notices(*planned.notices)
        return planned.plan

    def _add_notices(self, *notices: Notice) -> None:
        self.case.evidence.notices += [new for new in notices if new not in self.case.evidence.notices]

    def _move_to_declared(self, reason: str) -> None:
        self.case.evidence.plan, self.case.evidence.trials = self._declared_plan(reason), []

    def _declared_plan(self, reason: str, *, cut: bool = False) -> Plan:
        plan = planning.as_declared(self._jmh_case, self._measuring, reason, self._latest_forks(), cut=cut)
        was_apart = self.case.evidence.plan is not None and self.case.evidence.plan.reason in planning.APART
        return replace(plan, schedule="forks") if self._crowded or was_apart else plan

    def _latest_forks(self) -> list[ForkResult]:
        """Return the forks that best show what the sides ask of the machine: a control's, unless pairs are declared.

        Pinned turns are left out: each thaw wakes all threads and overstates the demand, though the workers work alone.
        """
        case, plan = self.case, self.case.evidence.plan
        if case.evidence.controls and not (plan and plan.is_declared and case.evidence.trials):
            return case.evidence.controls[-1].trial.forks
        return case.evidence.trials[-1].forks if case.evidence.trials and not (plan and plan.pinned) else []

    def _declared_pair(self, plan: Plan) -> ForkPair | None:
        """Return a pair, or None if it showed that the sides must run one after the other."""
        case, probes_heap = self.case, self._may_leak()
        if (
            case.evidence.trials and not case.evidence.controls
        ):  # The pairs so far show whether the sides can run at once.
            plan = case.evidence.plan = replace(plan, schedule=self._declared_plan(plan.reason).schedule)
        if probes_heap and plan.reason == "result-files":
            # Further iterations would be in the files' figures, so separate forks probe the heap.
            without_files = dataclasses.replace(self._jmh_case, metrics={})
            probe = self._as_declared(without_files, plan, len(case.evidence.trials), probes_heap=True)
            case.evidence.controls.append(Control(plan, probe))
            probes_heap = False
        case.evidence.jvm_flags = self._jmh_case.flags(plan.heap)
        pair = self._as_declared(self._jmh_case, plan, len(case.evidence.trials), probes_heap=probes_heap)
        if self._was_crowded(plan, pair):
            case.evidence.plan = replace(plan, schedule="forks")
            return None
        return pair

    def _as_declared(self, jmh_case: JmhCase, plan: Plan, number: int, *, probes_heap: bool) -> ForkPair:
        """Measure a declared pair. A fixture may have inputs for the declared iterations, and none for a probe."""
        if probes_heap and self._can_probe_heap:
            try:
                return fork_pair.measure(jmh_case, plan, number, probes_heap=True)[0]
            except FailureError as error:
                has_thrown = isinstance(error.failure, Failure) and error.failure.code == "threw"
                if not (has_thrown and any(launch.benchmark.iteration_fixture for launch in jmh_case.launches)):
                    raise
            pair, _ = fork_pair.measure(jmh_case, plan, number)
            self._can_probe_heap = False
            return pair
        return fork_pair.measure(jmh_case, plan, number)[0]

    def _may_leak(self) -> bool:
        """Tell whether to probe for a growing heap: in the first declared pair, and later only if the head's grew."""
        pairs = (*self.case.evidence.trials, *(control.trial for control in self.case.evidence.controls))
        grew = any(metric.name == RETAINED and metric.score for pair in pairs for metric in pair.forks[-1].metrics)
        is_compared = len(self._jmh_case.launches) > 1 and self._jmh_case.launches[-1].mode != "ss"
        return is_compared and (grew or not self.case.evidence.trials)

    def _short_pair(self, plan: Plan) -> ForkPair | None:
        """Return a pair, or None if it showed that the plan must change."""
        case, jmh_case = self.case, self._short_case
        plan = case.evidence.plan = self._with_best_length(plan)
        case.evidence.jvm_flags = jmh_case.flags(plan.heap)
        pair, blocks = fork_pair.measure(jmh_case, plan, len(case.evidence.trials))
        # A heap that grows in a turn touches its new pages there.
        sides = zip(blocks, jmh_case.launches, strict=True)
        grown = [
            block.heap_bytes if block.heap_grew and launch.user_heap_bytes is None else 0 for block, launch in sides
        ]
        if any(grown) and self._heap_raises < _HEAP_RAISES:
            self._heap_raises += 1
            before = [heap.initial_bytes or 0 for heap in jmh_case.heaps(plan.heap)]
            case.evidence.plan = replace(plan, heap=jmh_case.heap(list(map(max, before, grown)), held=plan.heap.held))
        elif plan.pinned and any(block.started_threads for block in blocks):  # They inherited the worker's one CPU.
            case.evidence.plan = replace(plan, pinned=False)
        elif self._was_crowded(plan, pair):
            case.evidence.plan = replace(plan, schedule="forks")
        elif any(block.heap_grew for block in blocks):
            self._add_notices(notice("heap-grew"))
        return pair if case.evidence.plan is plan else None

    def _add_control(self, *, cut: bool) -> None:
        case, plan = self.case, self._declared_plan("control", cut=cut)
        if plan.iteration_seconds:
            console.say("{name}: control of {seconds:.0f} s a side", name=self._name, seconds=plan.iteration_seconds)
        else:
            console.say("{name}: control", name=self._name)
        probes_heap = not cut and len(self._jmh_case.launches) > 1
        pair = self._as_declared(self._jmh_case, plan, len(case.evidence.controls), probes_heap=probes_heap)
        if not self._was_crowded(plan, pair):
            case.evidence.controls.append(Control(plan, pair, cut))

    def _was_crowded(self, plan: Plan, pair: ForkPair) -> bool:
        """Tell whether sides that ran at once asked for more than the machine has. They then never do so again."""
        together = plan.schedule == "together"
        crowded = together and not planning.can_run_together(self._jmh_case, self._measuring, pair.forks)
        self._crowded |= crowded
        self._ran_together |= together
        return crowded

    def _with_best_length(self, plan: Plan) -> Plan:
        trials = self.case.evidence.trials
        if plan.fixed_length or not trials:
            return plan
        overhead = trials[-1].seconds - 2 * len(trials[-1].forks[0].roles[0].nanos) * plan.turn_seconds
        sides = zip(*(pair.forks for pair in trials), strict=True)
        stalls = any(block_trends.seconds_between_stalls(side, turn_seconds=plan.turn_seconds) for side in sides)
        # A stall that the pilot saw, and two long pairs did not, was the machine's.
        least = plan.least_seconds if stalls or len(trials) < 2 else 0
        seconds = max(least, pair_length.best_seconds(trials, plan.turn_seconds, overhead))
        return replace(plan, turns=planning.turns_for(seconds, plan.turn_seconds))

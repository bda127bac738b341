"""advance(): the one place where a case's plan changes. It is pure, and a reason only ever labels its result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from benchwhy.jmh.sampling import (
    declared_plans,
    first_plan,
    heaps,
    pair_length,
    pilot_findings,
    plans,
    sharing,
    shortcuts,
)
from benchwhy.jmh.sampling.plans import Declared, Lockstep, PairPlan, PilotPlan, Unfrozen
from benchwhy.jmh.sampling.situation import Situation
from benchwhy.model.measurements import Block, DiscardCause, ForkPair, Pilot
from benchwhy.model.notices import Notice, notice
from benchwhy.model.plan import Constraints, Heap, Reason

_MOST_HEAP_RAISES = 2
# Left alone, a collector takes gigabytes to save a per cent or two, and each fork would spend seconds
# touching them. The heap is held unless collections then take more than G1's own goal of the time.
_HELD_GC_SHARE = 0.08


class Event(Enum):
    """The observations that have no figures."""

    PAIR_IS_DUE = auto()
    INTERRUPTED = auto()  # JMH's timeout had to end an iteration of a short plan.
    WROTE_FILES = auto()  # A fork wrote result files, whose figures the plan would distort.
    HEAD_OVERRAN = auto()  # The head was ended in a call that took far too long.
    CONTROLS_DIFFER = auto()
    FAILED_TOGETHER = auto()  # A fork failed, and the sides may want the same port or file.
    FAILED_SPLIT = auto()  # A fork failed whose turns lay inside its iterations.
    KILLED_IN_LANE = auto()  # A fork was killed while other cases ran, as one is when the memory runs out.


@dataclass(frozen=True)
class PilotEnded:
    """The record of each group of sides that was alive together."""

    pilots: Sequence[Pilot]


@dataclass(frozen=True)
class PairEnded:
    """A pair of the case's plan, and each of its forks' block."""

    pair: ForkPair
    blocks: Sequence[Block]


@dataclass(frozen=True)
class ControlEnded:
    """A control's pair, and the plan that it had."""

    plan: Declared
    pair: ForkPair


Observation = Event | PilotEnded | PairEnded | ControlEnded


@dataclass(frozen=True)
class Step:
    """What follows from an observation. With no plan, the case begins anew at its next pair."""

    plan: PairPlan | PilotPlan | None
    constraints: Constraints
    rejects: DiscardCause | None = None  # Why the pair or the control that has just ended does not count.
    restarts: DiscardCause | None = None  # Why the pairs so far do not count.
    first_pairs: Sequence[ForkPair] = ()  # The controls that take their place.
    notices: Sequence[Notice] = ()


def advance(plan: PairPlan | PilotPlan | None, observed: Observation, situation: Situation) -> Step:
    """Return what follows from an observation that was made under a plan."""
    match observed, plan:
        case Event.PAIR_IS_DUE, _:
            return _before_pair(plan, situation)
        case Event.HEAD_OVERRAN, Declared():
            return Step(plan, situation.constraints)
        case Event.KILLED_IN_LANE, _:
            return Step(plan, situation.constrained(needs_machine=True).constraints)
        case Event.CONTROLS_DIFFER, _:
            declared, first_pairs = declared_plans.after_controls(plan, situation)
            return Step(declared, situation.constraints, restarts="plan-changed", first_pairs=first_pairs)
        case Event() as event, _:
            return _after_event(plan, event, situation)
        case PilotEnded(pilots), PilotPlan() as pilot_plan:
            return _after_pilot(pilot_plan, pilots, situation)
        case PairEnded() as ended, Lockstep() | Unfrozen() | Declared() as pair_plan:
            return _after_pair(pair_plan, ended, situation)
        case ControlEnded(control, pair), _:
            return _after_control(plan, control, pair, situation)
    raise AssertionError(observed, plan)


def after_failure(plan: PairPlan | PilotPlan | None, situation: Situation, *, is_hang: bool) -> Event | None:
    """Return the event by which to give up a plan that may itself have made a fork fail."""
    if plans.splits_iterations(plan):
        return Event.FAILED_SPLIT
    return Event.FAILED_TOGETHER if not is_hang and _may_be_sharing(plan, situation) else None


def _may_be_sharing(plan: PairPlan | PilotPlan | None, situation: Situation) -> bool:
    """Tell whether a failure may come from a port or a file that both sides want.

    That is so if they were alive together, and have not yet shown that they can be.
    """
    if situation.measuring.schedule != "auto":
        return False
    if isinstance(plan, PilotPlan):
        return plan.takes_turns
    has_shared = situation.constraints.has_run_at_once or bool(situation.controls)
    return isinstance(plan, Declared) and plan.together and not has_shared


def _before_pair(plan: PairPlan | PilotPlan | None, situation: Situation) -> Step:
    if plan is None:
        return _begin(situation.constrained(apart=sharing.reason_to_keep_apart(situation)))
    trials = situation.trials
    if isinstance(plan, Lockstep) and trials and not plan.fixed_length:
        plan = replace(plan, turns=pair_length.next_turns(plan, trials, situation.threshold))
    elif isinstance(plan, Declared) and trials and not situation.controls:
        plan = replace(plan, together=sharing.can_run_declared_at_once(situation, trials[-1].forks))
    return Step(plan, situation.constraints)


def _begin(situation: Situation) -> Step:
    return Step(first_plan.before_pilot(situation), situation.constraints)


def _after_event(plan: PairPlan | PilotPlan | None, event: Event, situation: Situation) -> Step:
    """Give up the plan and its pairs. All events but failures lead to the declared iterations."""
    if event is Event.FAILED_TOGETHER:
        return Step(None, situation.constrained(apart=Reason.CANNOT_SHARE).constraints, restarts="failed-together")
    if event is Event.FAILED_SPLIT:
        return Step(None, situation.constrained(keeps_iterations=True).constraints, restarts="plan-changed")
    if event is Event.WROTE_FILES:
        situation = situation.constrained(apart=Reason.RESULT_FILES, writes_files=True)
    reason = {
        Event.INTERRUPTED: Reason.first(Reason.INTERRUPTS, situation.constraints.apart),
        Event.WROTE_FILES: Reason.RESULT_FILES,
        Event.HEAD_OVERRAN: Reason.SLOW_HEAD,
    }[event]
    declared = declared_plans.of(situation, reason, declared_plans.latest_forks(plan, situation))
    return Step(declared, situation.constraints, restarts="plan-changed")


def _after_pilot(plan: PilotPlan, pilots: Sequence[Pilot], situation: Situation) -> Step:
    findings = [pilot_findings.of(pilot) for pilot in pilots]
    if plan.heap.held and max(each.gc_share for each in findings) > _HELD_GC_SHARE:
        return Step(replace(plan, heap=Heap()), situation.constraints)
    heap = first_plan.needed_heap(situation, findings, held=plan.heap.held)
    if plan.takes_turns and (apart := sharing.reason_to_keep_apart(situation, heap)):
        return _begin(situation.constrained(apart=apart))
    situation = situation.constrained(
        notices_freeze=findings[0].notices_freeze,
        is_seeded=findings[0].can_be_seeded,
        scores_all_calls=shortcuts.scores_all_calls(situation, findings),
    )
    first, notices = first_plan.after_pilot(situation, plan, findings, heap)
    return Step(first, situation.constraints, notices=notices)


def _after_pair(plan: PairPlan, ended: PairEnded, situation: Situation) -> Step:
    if not isinstance(plan, Declared) and (heap := _raised_heap(plan.heap, ended.blocks, situation)):
        raised = situation.constrained(heap_raises=situation.constraints.heap_raises + 1)
        return Step(replace(plan, heap=heap), raised.constraints, rejects="heap-grew")
    if unpinned := plans.unpinned_after(plan, ended.blocks):
        return Step(unpinned, situation.constraints, rejects="started-threads")
    constraints, was_crowded = _after_sharing_cpus(plan, ended.pair, situation)
    if was_crowded and not isinstance(plan, Lockstep):
        return Step(replace(plan, together=False), constraints, rejects="crowded")
    has_grown = not isinstance(plan, Declared) and any(block.heap_grew for block in ended.blocks)
    return Step(plan, constraints, notices=[notice("heap-grew")] if has_grown else [])


def _after_control(plan: PairPlan | PilotPlan | None, control: Declared, pair: ForkPair, situation: Situation) -> Step:
    constraints, was_crowded = _after_sharing_cpus(control, pair, situation)
    return Step(plan, constraints, rejects="crowded" if was_crowded else None)


def _raised_heap(heap: Heap, blocks: Sequence[Block], situation: Situation) -> Heap | None:
    """Return a larger heap if one that benchwhy sized grew in a turn, since its new pages were first touched there."""
    sides = zip(blocks, situation.launches, strict=True)
    grown = [block.heap_bytes if block.heap_grew and launch.user_heap_bytes is None else 0 for block, launch in sides]
    if not any(grown) or situation.constraints.heap_raises >= _MOST_HEAP_RAISES:
        return None
    before = [own.initial_bytes or 0 for own in heaps.by_side(heap, len(blocks))]
    return heaps.for_sizes(list(map(max, before, grown)), held=heap.held, has_same_jvm=situation.has_same_jvm)


def _after_sharing_cpus(plan: PairPlan, pair: ForkPair, situation: Situation) -> tuple[Constraints, bool]:
    """Return the constraints after a pair, and whether its sides asked for more than the machine has at once."""
    if not plans.runs_at_once(plan):
        return situation.constraints, False
    situation = situation.constrained(has_run_at_once=True)
    if sharing.can_run_at_once(situation, pair.forks):
        return situation.constraints, False
    return situation.constrained(was_crowded=True).constraints, True

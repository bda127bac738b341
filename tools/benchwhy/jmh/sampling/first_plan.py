"""A case's first plan: from its declaration alone, or from what its pilot found."""

import math
from collections.abc import Sequence
from dataclasses import replace

from benchwhy.jmh.sampling import declared_plans, heaps, iterations, pair_length, plans, sharing, shortcuts
from benchwhy.jmh.sampling.pair_length import LONGEST_SECONDS
from benchwhy.jmh.sampling.pilot_findings import Findings
from benchwhy.jmh.sampling.plans import Lockstep, PairPlan, PilotPlan, TimedWarmup, Unfrozen
from benchwhy.jmh.sampling.situation import Situation
from benchwhy.model.metrics import PERCENTILE_SAMPLES, TAIL
from benchwhy.model.notices import Notice, notice
from benchwhy.model.plan import Heap, Reason

# Shorter turns cancel little more noise, and the controller would take over 3% of a CPU.
TURN_SECONDS = 0.009
# An unfrozen fork runs its iterations back to back. There are several, so that its scatter can be seen.
_UNFROZEN_TURN_SECONDS = 0.1
_SECONDS_AT_ONCE = 1.0
_SECONDS_APART = 2.0
# JMH thins its samples out anew in each iteration, which in a brief one keeps too many of the slowest.
_SAMPLED_TURN_SECONDS = 1.0
_WANTED_SAMPLES = 3 * PERCENTILE_SAMPLES[TAIL]
# If the wanted samples take more than this many declared measurements, JMH itself has too few for a tail.
_MOST_DECLARED_MEASUREMENTS = 3
# Each fork touches its whole heap as it starts, and the JVM would begin with a 64th of the memory.
_LITTLE_HEAP_BYTES = 128 << 20


def before_pilot(situation: Situation) -> PairPlan | PilotPlan:
    """Return the pilot, unless only the declared iterations will do."""
    measuring = situation.measuring
    apart = situation.constraints.apart
    has_fixture = any(launch.depends_on_iteration_length for launch in situation.launches)
    if situation.head.mode == "ss":
        reason = Reason.SINGLE_SHOT
    elif has_fixture and measuring.turn_seconds is None:
        if shortcuts.can_split_iterations(situation):
            return replace(_pilot(situation), splits_iterations=True)
        reason = Reason.ITERATION_FIXTURE
    else:
        return _pilot(situation)
    if measuring.schedule == "lockstep" and not apart:
        phases = iterations.for_control(situation.head, measuring)
        return Lockstep(reason, phases.warmup, phases.measurement.seconds, phases.measurement.iterations, Heap())
    return declared_plans.of(situation, Reason.first(reason, apart))


def needed_heap(situation: Situation, findings: Sequence[Findings], *, held: bool) -> Heap:
    """Return the heap that the pilot's forks came to need."""
    sizes = [size for each in findings for size in each.heap_bytes]
    if held and all(each.needs_little_heap for each in findings):
        sizes = [min(size, _LITTLE_HEAP_BYTES) for size in sizes]
    return heaps.for_sizes(sizes, held=held, has_same_jvm=situation.has_same_jvm)


def after_pilot(
    situation: Situation, pilot: PilotPlan, findings: Sequence[Findings], heap: Heap
) -> tuple[PairPlan, list[Notice]]:
    """Return the plan and its warnings. There are `findings` for each group of sides that was alive together."""
    apart = situation.constraints.apart
    forks = [fork for each in findings for fork in each.undisturbed]
    if situation.measuring.schedule != "lockstep":
        if any(each.grows for each in findings):
            reason = Reason.first(Reason.GROWING_STATE, apart)
            return declared_plans.of(situation, reason, forks), [notice("growing-state")]
        # Unfrozen forks will not do, since a short warm-up has pauses too.
        if findings[0].notices_freeze:
            return declared_plans.of(situation, Reason.NOTICES_FREEZE, forks), []
    notices = _notices(situation, findings)
    if not_frozen := apart or _reason_not_to_freeze(situation, findings[0]):
        if pilot.splits_iterations:
            return declared_plans.of(situation, Reason.ITERATION_FIXTURE, forks), notices
        together = not apart and sharing.can_run_at_once(situation, forks)
        return _unfrozen(situation, findings, not_frozen, heap, together=together), notices
    lockstep = _lockstep(situation, findings, heap)
    return (shortcuts.inside_iterations(lockstep, situation) if pilot.splits_iterations else lockstep), notices


def _pilot(situation: Situation) -> PilotPlan:
    takes_turns = situation.constraints.apart is None
    usual_turn = TURN_SECONDS if takes_turns else _UNFROZEN_TURN_SECONDS
    is_held = len(situation.launches) > 1 and situation.has_same_jvm and situation.head.user_heap_bytes is None
    turn_seconds = situation.measuring.turn_seconds or usual_turn
    return PilotPlan(turn_seconds, Heap(held=is_held), takes_turns, inspects=takes_turns and situation.has_agent)


def _notices(situation: Situation, findings: Sequence[Findings]) -> list[Notice]:
    notices = []
    if situation.measuring.warmup_seconds is None:
        unsettled = [situation.launches[side] for each in findings for side in each.unsettled]
        notices += [notice("unsettled", side=launch.side_name) for launch in unsettled]
    if findings[0].notices_freeze:
        notices.append(notice("notices-freeze"))
    return notices


def _reason_not_to_freeze(situation: Situation, findings: Findings) -> Reason | None:
    schedule = situation.measuring.schedule
    if schedule == "together":
        return Reason.ASKED_TOGETHER
    if schedule == "lockstep":
        return None
    if findings.waits:
        return Reason.WAITS
    is_sampled = situation.head.mode == "sample" and not situation.constraints.scores_all_calls
    return Reason.SAMPLED if is_sampled else None


def _lockstep(situation: Situation, findings: Sequence[Findings], heap: Heap) -> Lockstep:
    [found] = findings
    is_steady = shortcuts.is_steady(situation, found)
    seconds = _measure_seconds(situation, findings, pair_length.shortest_seconds(is_steady=is_steady))
    declared = iterations.for_control(situation.head, situation.measuring).measurement
    percentile_seconds = min(_SAMPLED_TURN_SECONDS, declared.seconds)
    return Lockstep(
        found.turn_reason,
        _warmup(situation, findings),
        found.turn_seconds,
        plans.turns_for(seconds, found.turn_seconds),
        heap,
        pinned=found.pinned,
        least_seconds=seconds,
        fixed_length=situation.measuring.measure_seconds is not None,
        steady=is_steady,
        percentile_seconds=percentile_seconds if situation.constraints.scores_all_calls else 0,
    )


def _unfrozen(
    situation: Situation, findings: Sequence[Findings], reason: Reason, heap: Heap, *, together: bool
) -> Unfrozen:
    seconds = _measure_seconds(situation, findings, _SECONDS_AT_ONCE if together else _SECONDS_APART)
    least_turn = _UNFROZEN_TURN_SECONDS
    fewest_turns = 2
    if situation.head.mode == "sample":
        declared = iterations.for_control(situation.head, situation.measuring).measurement
        seconds = max(seconds, _seconds_for_tail(situation, findings, declared.total_seconds))
        least_turn = min(_SAMPLED_TURN_SECONDS, declared.seconds)
        fewest_turns = 1
    turn_seconds = situation.measuring.turn_seconds or max(least_turn, *(each.turn_seconds for each in findings))
    turns = max(fewest_turns, math.ceil(seconds / turn_seconds - 1e-6))
    warmup = _warmup(situation, findings)
    return Unfrozen(
        reason, warmup, turn_seconds, turns, heap, together, least_seconds=seconds, has_unpaused_warmup=True
    )


def _measure_seconds(situation: Situation, findings: Sequence[Findings], usual_seconds: float) -> float:
    """Return the time that the user gave, or else the usual one, or enough for two of the pilot's stalls."""
    two_stalls = 2 * max(each.seconds_between_stalls for each in findings)
    return situation.measuring.measure_seconds or max(usual_seconds, min(LONGEST_SECONDS, two_stalls))


def _seconds_for_tail(situation: Situation, findings: Sequence[Findings], declared_seconds: float) -> float:
    """Return how long it takes to sample a tail, within the declared measurement, or 0 if there can be none."""
    seconds = _WANTED_SAMPLES * max(each.call_seconds for each in findings) / situation.head.resolved.threads
    return min(seconds, declared_seconds) if seconds <= _MOST_DECLARED_MEASUREMENTS * declared_seconds else 0


def _warmup(situation: Situation, findings: Sequence[Findings]) -> TimedWarmup:
    if (given := situation.measuring.warmup_seconds) is not None:
        return TimedWarmup(given)
    operations = tuple(count for each in findings for count in each.warmup_operations)
    return TimedWarmup(max(each.warmup_seconds for each in findings), operations, awaits_jit=True)

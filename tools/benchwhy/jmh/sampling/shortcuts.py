"""When a case may do without a control, take turns inside its iterations, or be timed by all of its calls."""

import math
from collections.abc import Sequence
from dataclasses import replace

from benchwhy.jmh.sampling import plans
from benchwhy.jmh.sampling.pilot_findings import Findings
from benchwhy.jmh.sampling.plans import Lockstep
from benchwhy.jmh.sampling.situation import Situation

# JMH keeps 20 samples a millisecond, so it samples only some of the calls that are much shorter than 50 microseconds.
_THINNED_CALL_SECONDS = 20e-6
# A shorter iteration holds no step of a warm-up, and costs little as declared.
_SHORTEST_SPLIT_SECONDS = 0.25
# Of a longer iteration, a pair measures the start, and a control checks the rest.
_LONGEST_WHOLE_SECONDS = 2


def scores_all_calls(situation: Situation, findings: Sequence[Findings]) -> bool:
    """Tell whether JMH samples so few of the calls that one stall would decide their mean.

    The time of all calls holds no fixture's, and is that of one thread.
    """
    if situation.head.mode != "sample" or len(situation.launches) < 2 or situation.head.resolved.threads > 1:
        return False
    has_fixture = any(
        each.depends_on_iteration_length or each.benchmark.invocation_fixture for each in situation.launches
    )
    return not has_fixture and min(each.call_seconds for each in findings) < _THINNED_CALL_SECONDS


def can_split_iterations(situation: Situation) -> bool:
    """Tell whether turns can lie inside the iterations, between their fixtures."""
    head = situation.head
    if not (situation.has_agent and situation.measuring.schedule in {"auto", "lockstep"}):
        return False
    if situation.constraints.apart or situation.constraints.keeps_iterations:
        return False
    if any(each.collects_around_iterations or each.benchmark.sees_iterations for each in situation.launches):
        return False
    is_long = min(head.declared.warmup.seconds, head.declared.measurement.seconds) >= _SHORTEST_SPLIT_SECONDS
    return is_long and situation.launches[0].declared == head.declared and head.resolved.threads == 1


def inside_iterations(plan: Lockstep, situation: Situation) -> Lockstep:
    """Return a plan that measures whole iterations, if they are short and their calls are not all alike."""
    plan = replace(plan, splits_iterations=True)
    iteration_seconds = situation.head.declared.measurement.seconds
    if plan.steady or iteration_seconds > _LONGEST_WHOLE_SECONDS:
        return plan
    seconds = math.ceil(plan.least_seconds / iteration_seconds) * iteration_seconds
    return replace(plan, turns=plans.turns_for(seconds, plan.turn_seconds), least_seconds=seconds, fixed_length=True)


def is_steady(situation: Situation, findings: Findings) -> bool:
    """Tell whether a control could show nothing that short pairs do not.

    That takes calls that are all alike, in forks that are as warm as JMH's, and JVMs that treat the short plan alike.
    """
    if not (findings.steady and situation.has_same_jvm and situation.head.resolved.threads == 1):
        return False
    is_warm = (
        situation.measuring.warmup_seconds is None
        and findings.warmup_seconds <= situation.head.declared.warmup.total_seconds
    )
    # With --turn, a fixture runs for each turn.
    is_reset = situation.measuring.turn_seconds and any(each.depends_on_iteration_length for each in situation.launches)
    return is_warm and not (is_reset or situation.watches_leaks)

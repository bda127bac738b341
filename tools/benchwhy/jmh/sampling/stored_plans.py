"""The one form in which runs store all three types of plan."""

from msgspec.structs import replace

from benchwhy.jmh.driver.declared import Phase
from benchwhy.jmh.sampling import plans
from benchwhy.jmh.sampling.plans import Declared, Lockstep, PairPlan, TimedWarmup, Unfrozen
from benchwhy.model.plan import Plan, Reason


def stored(plan: PairPlan) -> Plan:
    """Return a plan's stored form."""
    flat = Plan(plans.schedule(plan), plan.reason, plan.turn_seconds, plan.turns, heap=plan.heap, fixed_length=True)
    flat = _with_warmup(flat, plan.warmup)
    if isinstance(plan, Declared):
        return flat
    flat = replace(flat, least_seconds=plan.least_seconds, needs_control=True, splits_iterations=plan.splits_iterations)
    if isinstance(plan, Unfrozen):
        return flat
    flat = replace(flat, pinned=plan.pinned, fixed_length=plan.fixed_length)
    return replace(flat, steady=plan.steady, percentile_seconds=plan.percentile_seconds)


def loaded(flat: Plan) -> PairPlan:
    """Return the plan that was stored."""
    reason = Reason(flat.reason)
    together = flat.schedule == "together"
    iterations = Phase(flat.warmup_iterations or 0, flat.warmup_iteration_seconds or 0)
    if flat.is_declared:
        return Declared(reason, iterations, flat.turn_seconds, flat.turns, together)
    timed = TimedWarmup(
        flat.warmup_seconds, tuple(flat.warmup_operations), flat.await_jit, flat.warmup_iteration_seconds
    )
    common = (reason, iterations if flat.own_durations else timed, flat.turn_seconds, flat.turns, flat.heap)
    if flat.schedule == "lockstep":
        shortcuts = (flat.steady, flat.splits_iterations, flat.percentile_seconds)
        return Lockstep(*common, flat.pinned, flat.least_seconds, flat.fixed_length, *shortcuts)
    return Unfrozen(
        *common, together, flat.least_seconds, has_unpaused_warmup=True, splits_iterations=flat.splits_iterations
    )


def _with_warmup(flat: Plan, warmup: TimedWarmup | Phase) -> Plan:
    if isinstance(warmup, Phase):
        return replace(
            flat,
            warmup_seconds=warmup.total_seconds,
            warmup_iterations=warmup.iterations,
            warmup_iteration_seconds=warmup.seconds,
            own_durations=True,
        )
    return replace(
        flat,
        warmup_seconds=warmup.seconds,
        warmup_operations=list(warmup.operations),
        await_jit=warmup.awaits_jit,
        warmup_iteration_seconds=warmup.iteration_seconds,
    )

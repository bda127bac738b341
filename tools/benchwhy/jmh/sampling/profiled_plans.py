"""Plans for forks under a profiler, which needs longer turns and more samples than a verdict does."""

from dataclasses import replace

from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver.interface import LaunchFacts
from benchwhy.jmh.sampling import iterations, plans
from benchwhy.jmh.sampling.plans import Declared, Lockstep, PairPlan, TimedWarmup, Unfrozen
from benchwhy.model.plan import Constraints, Heap, Reason

# Long enough that the profiler's sampler, which is frozen with its fork, is seldom cut off.
TURN_SECONDS = 0.02
_PROFILE_SECONDS = 5.0
_PROFILE_WARMUP_SECONDS = 3.0
_EXPLANATION_SECONDS = 1.5
_INSTABILITY_SECONDS = 1.2
_INSTABILITY_TURNS = 8


def for_profile(launch: LaunchFacts, measuring: MeasurementOptions) -> Unfrozen:
    """Plan a lone fork without a pilot, in iterations as long as JMH's own profilers expect."""
    phases = iterations.for_control(launch, measuring)
    if launch.mode == "ss":
        return Unfrozen(Reason.SINGLE_SHOT, phases.warmup, 0, phases.measurement.iterations, Heap())
    measuring = iterations.with_jmh_options(measuring, launch)
    seconds = measuring.measure_seconds or _PROFILE_SECONDS
    warmup_iteration_seconds: float | None
    if launch.depends_on_iteration_length:
        turn_seconds = phases.measurement.seconds
        warmup_iteration_seconds = phases.warmup.seconds
    else:
        turn_seconds = launch.options.measure_seconds or min(1, seconds)
        # JMH's profilers work around every iteration, and older ones sleep there.
        warmup_iteration_seconds = turn_seconds if launch.has_jmh_profilers else None
    warmup = TimedWarmup(_PROFILE_WARMUP_SECONDS, awaits_jit=True, iteration_seconds=warmup_iteration_seconds)
    if measuring.warmup_seconds is not None:
        warmup = replace(warmup, seconds=measuring.warmup_seconds, awaits_jit=False)
    # Touching a growing heap would fill the samples. JMH's profilers show the collector as it is, growth and all.
    heap = Heap(held=not launch.has_jmh_profilers)
    return Unfrozen(Reason.ONE_SIDE, warmup, turn_seconds, max(1, round(seconds / turn_seconds)), heap)


def for_explanation(plan: PairPlan, head: LaunchFacts, measuring: MeasurementOptions, *, cut: bool) -> PairPlan:
    """Adapt a comparison's plan. With `cut`, the start of a declared measurement is enough."""
    if isinstance(plan, Declared) and cut:
        phases = iterations.cut_short(iterations.for_control(head, measuring), head)
        return Declared.of(plan.reason, phases, together=plan.together)
    if plans.has_own_durations(plan):
        return plan
    plan = plans.for_percentiles(plan)
    if isinstance(plan, Lockstep):
        plan = replace(plan, turn_seconds=max(plan.turn_seconds, TURN_SECONDS))
    seconds = _seconds(plan, head, measuring, _EXPLANATION_SECONDS)
    return replace(plan, turns=plans.turns_for(seconds, plan.turn_seconds))


def for_instability(
    compared: PairPlan, constraints: Constraints, launch: LaunchFacts, measuring: MeasurementOptions
) -> PairPlan:
    """Plan each of many lone forks, from the plan that their build would have in a comparison with itself."""
    plan = plans.for_one_side(compared)
    turn_seconds = _seconds(plan, launch, measuring, _INSTABILITY_SECONDS) / _INSTABILITY_TURNS
    if not plans.has_own_durations(plan):
        return replace(plan, turn_seconds=max(turn_seconds, plan.turn_seconds), turns=_INSTABILITY_TURNS)
    # A fork by itself is never frozen, and long iterations would hide its slow stretches.
    if constraints.notices_freeze:
        return replace(plan, turn_seconds=turn_seconds, turns=_INSTABILITY_TURNS)
    return plan


def _seconds(plan: PairPlan, launch: LaunchFacts, measuring: MeasurementOptions, usual_seconds: float) -> float:
    """Return the length of a measurement: the user's, or else the usual one, or what the pilot found it to need."""
    needed = 0 if isinstance(plan, Declared) else plan.least_seconds
    return iterations.with_jmh_options(measuring, launch).measure_seconds or max(usual_seconds, needed)

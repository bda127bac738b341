"""Choosing how a case is measured: the schedule, the warm-up and the turns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from benchwhy.analysis import agreement
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.sampling import iterations
from benchwhy.jmh.sampling.fork_pair import JmhCase
from benchwhy.jmh.sampling.iterations import Iterations
from benchwhy.jmh.sampling.pair_length import LONGEST_SECONDS, SHORTEST_SECONDS
from benchwhy.jmh.sampling.pilot import PilotResult, run_pilot
from benchwhy.model.measurements import ForkResult
from benchwhy.model.metrics import PERCENTILE_SAMPLES, TAIL
from benchwhy.model.notices import Notice, notice
from benchwhy.model.plan import Heap, Plan, Schedule
from benchwhy.system import machine

# Shorter turns cancel little more noise, and the controller would take over 3% of a CPU.
TURN_SECONDS = 0.009
# The reasons for which the sides of a case are never alive at the same time.
APART = ("one-side", "asked", "memory", "cannot-share", "result-files", "single-shot")
# An unfrozen fork runs its iterations back to back. There are several, so that its scatter can be seen.
_UNFROZEN_TURN_SECONDS = 0.1
_UNFROZEN_SECONDS = {"together": 1.0, "forks": 2.0}
# JMH thins its samples out anew in each iteration, which in a brief one keeps too many of the slowest.
_SAMPLED_TURN_SECONDS = 1.0
_WANTED_SAMPLES = 3 * PERCENTILE_SAMPLES[TAIL]
_PROFILED_SECONDS = 5.0
_PROFILED_WARMUP_SECONDS = 3.0
# Left alone, a collector takes gigabytes to save a per cent or two, and each fork would spend seconds
# touching them. The heap is held unless collections then take more than G1's own goal of the time.
_HELD_GC_SHARE = 0.08
# Metaspace, code cache, stacks and the collector's tables.
_BYTES_BESIDE_HEAP = 200 << 20
# Two sides may ask for this much of the CPUs between them, since each has a collector beside its workers.
_MOST_DEMAND = 1.15


@dataclass
class PlanResult:
    """A plan, and the notices that its pilot gave rise to."""

    plan: Plan
    notices: list[Notice] = field(default_factory=list)


def turns_for(seconds: float, turn_seconds: float) -> int:
    """Return how many turns fill the time. Of several, each side goes first in exactly half."""
    return max(2, 2 * round(seconds / turn_seconds / 2))


def plan(case: JmhCase, measuring: MeasurementOptions, apart: str | None = None) -> PlanResult:
    """Plan a case, with a pilot unless only its declared iterations will do. `apart` is one of APART."""
    head = case.launches[-1]
    measuring, apart = iterations.with_jmh_options(measuring, head), apart or reason_to_keep_apart(case, measuring)
    has_work = measuring.turn_seconds is None and any(launch.depends_on_iteration_length for launch in case.launches)
    if head.mode == "ss" or has_work:
        reason = "single-shot" if head.mode == "ss" else "iteration-fixture"
        if measuring.schedule == "lockstep" and not apart:
            declared_plan = _of_iterations(iterations.for_control(head, measuring), "lockstep", reason)
            return PlanResult(replace(declared_plan, heap=Heap(), needs_control=True))
        return PlanResult(as_declared(case, measuring, apart if apart in {"cannot-share", "memory"} else reason))
    pilots, heap = _run_pilots(case, measuring, "forks" if apart else "lockstep")
    if not apart and (apart := reason_to_keep_apart(case, measuring, heap)):
        pilots, heap = _run_pilots(case, measuring, "forks")
    forks = [fork for pilot in pilots for fork in pilot.forks]
    if any(pilot.grows for pilot in pilots) and measuring.schedule != "lockstep":
        reason = apart if apart in {"cannot-share", "memory"} else "growing-state"
        return PlanResult(as_declared(case, measuring, reason, forks), [notice("growing-state")])
    if pilots[0].notices_freeze and measuring.schedule != "lockstep":  # A short warm-up has pauses too.
        return PlanResult(as_declared(case, measuring, "notices-freeze", forks))
    unfrozen_reason = apart or _reason_not_to_freeze(pilots[0], measuring, head)
    schedule: Schedule = "lockstep"
    if unfrozen_reason:
        schedule = "together" if not apart and can_run_together(case, measuring, forks) else "forks"
    short_plan = _from_pilots(pilots, measuring, schedule, head)
    unsettled = [side for pilot in pilots for side in pilot.unsettled if measuring.warmup_seconds is None]
    notices = [notice("unsettled", side=side) for side in unsettled]
    if pilots[0].notices_freeze:
        notices.append(notice("notices-freeze"))
    return PlanResult(replace(short_plan, heap=heap, reason=unfrozen_reason or short_plan.reason), notices)


def as_declared(
    case: JmhCase, measuring: MeasurementOptions, reason: str, forks: Sequence[ForkResult] = (), *, cut: bool = False
) -> Plan:
    """Return the plan in which each fork runs as in JMH. `forks` show how much of the machine the sides ask for."""
    head = case.launches[-1]
    phases = iterations.for_control(head, measuring)
    is_apart = reason in APART or head.mode == "ss" or reason_to_keep_apart(case, measuring)
    together = not is_apart and can_run_together(case, measuring, forks)
    schedule: Schedule = "together" if together else "forks"
    return _of_iterations(iterations.cut_short(phases, head) if cut else phases, schedule, reason)


def can_run_together(case: JmhCase, measuring: MeasurementOptions, forks: Sequence[ForkResult]) -> bool:
    """Tell whether the sides can run at once without slowing each other, judging by earlier `forks`, if any.

    Threads that hand work to each other need a CPU each even if they seldom run at once, unless they mostly wait.
    """
    if measuring.schedule == "together":
        return True
    cpus = machine.describe().cpus
    has_room = sum(launch.resolved.threads for launch in case.launches) <= cpus
    if any(fork.cpu_demand is None or fork.waits_for_io for fork in forks):
        return False
    demand = sum(fork.cpu_demand or 0 for fork in forks)
    return demand <= _MOST_DEMAND * cpus if has_room else bool(forks) and demand <= cpus / 2


def reason_to_keep_apart(case: JmhCase, measuring: MeasurementOptions, heap: Heap | None = None) -> str | None:
    """Return why the sides must run one after the other, as far as that is known before they run."""
    if len(case.launches) == 1:
        return "one-side"
    if measuring.schedule != "auto":
        return "asked" if measuring.schedule == "forks" else None
    sides = zip(case.launches, case.heaps(heap or Heap()), strict=True)
    sizes = [launch.user_heap_bytes or side_heap.initial_bytes or 0 for launch, side_heap in sides]
    return None if sum(size + _BYTES_BESIDE_HEAP for size in sizes) < machine.free_memory() else "memory"


def without_pilot(launch: Launch, measuring: MeasurementOptions) -> Plan:
    """Plan a lone fork for a profiler, in iterations as long as JMH's own profilers expect."""
    phases, measuring = iterations.for_control(launch, measuring), iterations.with_jmh_options(measuring, launch)
    if launch.mode == "ss":
        return replace(_of_iterations(phases, "forks", "single-shot"), heap=Heap())
    keeps_declared = launch.depends_on_iteration_length
    seconds = measuring.measure_seconds or _PROFILED_SECONDS
    turn_seconds = phases.measurement.seconds if keeps_declared else launch.options.measure_seconds or min(1, seconds)
    # JMH's profilers work around every iteration, and older ones sleep there.
    profiled_seconds = turn_seconds if launch.extra_options else None
    return Plan(
        "forks",
        "one-side",
        turn_seconds,
        max(1, round(seconds / turn_seconds)),
        warmup_seconds=_PROFILED_WARMUP_SECONDS if measuring.warmup_seconds is None else measuring.warmup_seconds,
        await_jit=measuring.warmup_seconds is None,
        warmup_iteration_seconds=phases.warmup.seconds if keeps_declared else profiled_seconds,
        # Touching a growing heap would fill the samples. JMH's profilers show the collector as it is, growth and all.
        heap=Heap(held=not launch.extra_options),
    )


def _of_iterations(phases: Iterations, schedule: Schedule, reason: str) -> Plan:
    return Plan(
        schedule,
        reason,
        phases.measurement.seconds,
        phases.measurement.iterations,
        warmup_seconds=phases.warmup.total_seconds,
        warmup_iterations=phases.warmup.iterations,
        warmup_iteration_seconds=phases.warmup.seconds,
        heap=Heap(own=True),
        own_durations=True,
        fixed_length=True,
    )


def _run_pilots(case: JmhCase, measuring: MeasurementOptions, schedule: Schedule) -> tuple[list[PilotResult], Heap]:
    """Return the pilot's result for each group of sides, and the heap that the sides needed."""
    head = case.launches[-1]
    turn_seconds = measuring.turn_seconds or (TURN_SECONDS if schedule == "lockstep" else _UNFROZEN_TURN_SECONDS)
    held = len(case.launches) > 1 and case.has_same_jvm and head.user_heap_bytes is None
    while True:
        pilots = []
        for sides in case.groups(schedule):
            with case.start_forks(sides, Heap(held=held)) as group:
                pilots.append(run_pilot(group, measuring, turn_seconds))
                group.finish()
        if not held or max(pilot.gc_share for pilot in pilots) <= _HELD_GC_SHARE:
            return pilots, case.heap([size for pilot in pilots for size in pilot.heap_bytes], held=held)
        held = False


def _reason_not_to_freeze(pilot: PilotResult, measuring: MeasurementOptions, head: Launch) -> str | None:
    if measuring.schedule != "auto":
        return "asked-together" if measuring.schedule == "together" else None
    if any(agreement.is_waiting(fork.cpu_demand) for fork in pilot.forks):
        return "waits"
    return "sampled" if head.mode == "sample" else None


def _from_pilots(pilots: list[PilotResult], measuring: MeasurementOptions, schedule: Schedule, head: Launch) -> Plan:
    first, adaptive, frozen = pilots[0], measuring.warmup_seconds is None, schedule == "lockstep"
    turn_seconds = max(pilot.turn_seconds for pilot in pilots)
    stalls = min(LONGEST_SECONDS, 2 * max(pilot.stall_period_seconds for pilot in pilots))
    seconds = measuring.measure_seconds or max(stalls, SHORTEST_SECONDS if frozen else _UNFROZEN_SECONDS[schedule])
    if frozen:
        turns = turns_for(seconds, turn_seconds)
    else:
        least = _UNFROZEN_TURN_SECONDS
        if head.mode == "sample":
            measurement = iterations.for_control(head, measuring).measurement
            least = min(_SAMPLED_TURN_SECONDS, measurement.seconds)
            sampling = _WANTED_SAMPLES * max(pilot.call_seconds for pilot in pilots) / head.resolved.threads
            if sampling <= 3 * measurement.total_seconds:  # Else JMH itself has too few samples for a tail.
                seconds = max(seconds, min(sampling, measurement.total_seconds))
        turn_seconds = measuring.turn_seconds or max(turn_seconds, least)
        turns = max(1 if head.mode == "sample" else 2, math.ceil(seconds / turn_seconds - 1e-6))
    return Plan(
        schedule,
        first.turn_reason,
        turn_seconds,
        turns,
        warmup_seconds=max(pilot.warmup_seconds for pilot in pilots) if adaptive else measuring.warmup_seconds or 0,
        warmup_operations=[count for pilot in pilots for count in pilot.warmup_operations] if adaptive else [],
        await_jit=adaptive,
        pinned=frozen and first.pinned,
        least_seconds=seconds,
        fixed_length=measuring.measure_seconds is not None or not frozen,
        needs_control=True,
    )

"""Choosing how a case is measured: the schedule, the warm-up and the turns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from benchwhy.analysis import agreement
from benchwhy.analysis.pair_length import LONGEST_SECONDS, SHORTEST_SECONDS
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.harnesses.jmh import iterations, pilot
from benchwhy.harnesses.jmh.fork_pair import JmhCase
from benchwhy.harnesses.jmh.iterations import Iterations
from benchwhy.harnesses.jmh.launch import Launch
from benchwhy.harnesses.jmh.pilot import PilotResult
from benchwhy.model.metrics import PERCENTILE_SAMPLES, TAIL
from benchwhy.model.notices import Notice, notice
from benchwhy.model.run import ForkResult, Heap, Plan, Schedule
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
class Planned:
    """A plan and what came to light with it."""

    plan: Plan
    notices: list[Notice] = field(default_factory=list)


def turns_for(seconds: float, turn_seconds: float) -> int:
    """Return how many turns fill the time. Of several, each side goes first in exactly half."""
    return max(2, 2 * round(seconds / turn_seconds / 2))


def plan(subject: JmhCase, measuring: MeasurementOptions, apart: str | None = None) -> Planned:
    """Plan a case, with a pilot unless only its declared iterations will do. `apart` is one of APART."""
    head = subject.launches[-1]
    measuring, apart = iterations.with_jmh_options(measuring, head), apart or reason_to_keep_apart(subject, measuring)
    has_work = measuring.turn_seconds is None and any(launch.has_iteration_work for launch in subject.launches)
    if head.mode == "ss" or has_work:
        reason = "single-shot" if head.mode == "ss" else "iteration-fixture"
        if measuring.schedule == "lockstep" and not apart:
            own = _of_iterations(iterations.for_control(head, measuring), "lockstep", reason)
            return Planned(replace(own, heap=Heap(), needs_control=True))
        return Planned(as_declared(subject, measuring, apart if apart in {"cannot-share", "memory"} else reason))
    flights, heap = _pilot(subject, measuring, "forks" if apart else "lockstep")
    if not apart and (apart := reason_to_keep_apart(subject, measuring, heap)):
        flights, heap = _pilot(subject, measuring, "forks")
    forks = [fork for flight in flights for fork in flight.forks]
    if any(flight.grows for flight in flights) and measuring.schedule != "lockstep":
        reason = apart if apart in {"cannot-share", "memory"} else "growing-state"
        return Planned(as_declared(subject, measuring, reason, forks), [notice("growing-state")])
    if flights[0].notices_freeze and measuring.schedule != "lockstep":  # It would notice a short warm-up's pauses too.
        return Planned(as_declared(subject, measuring, "notices-freeze", forks))
    unfrozen = apart or _reason_not_to_freeze(flights[0], measuring, head)
    schedule: Schedule = "lockstep"
    if unfrozen:
        schedule = "together" if not apart and can_run_together(subject, measuring, forks) else "forks"
    made = _from_flights(flights, measuring, schedule, head)
    unsettled = [side for flight in flights for side in flight.unsettled if measuring.warmup_seconds is None]
    notices = [notice("unsettled", side=side) for side in unsettled]
    if flights[0].notices_freeze:
        notices.append(notice("notices-freeze"))
    return Planned(replace(made, heap=heap, reason=unfrozen or made.reason), notices)


def as_declared(
    subject: JmhCase, measuring: MeasurementOptions, reason: str, forks: Sequence[ForkResult] = (), *, cut: bool = False
) -> Plan:
    """Return the plan in which each fork runs as in JMH. `forks` show how much of the machine the sides ask for."""
    head = subject.launches[-1]
    own = iterations.for_control(head, measuring)
    is_apart = reason in APART or head.mode == "ss" or reason_to_keep_apart(subject, measuring)
    together = not is_apart and can_run_together(subject, measuring, forks)
    return _of_iterations(iterations.cut_short(own, head) if cut else own, "together" if together else "forks", reason)


def can_run_together(subject: JmhCase, measuring: MeasurementOptions, forks: Sequence[ForkResult]) -> bool:
    """Tell whether the sides can run at once without slowing each other, going by some forks of theirs, if any.

    Threads that hand work to each other need a CPU each even if they seldom run at once, unless they mostly wait.
    """
    if measuring.schedule == "together":
        return True
    cpus = machine.describe().cpus
    has_room = sum(launch.resolved.threads for launch in subject.launches) <= cpus
    if any(fork.cpu_demand is None or fork.waits_for_io for fork in forks):
        return False
    demand = sum(fork.cpu_demand or 0 for fork in forks)
    return demand <= _MOST_DEMAND * cpus if has_room else bool(forks) and demand <= cpus / 2


def reason_to_keep_apart(subject: JmhCase, measuring: MeasurementOptions, heap: Heap | None = None) -> str | None:
    """Return why the sides must run one after the other, as far as that is known before they run."""
    if len(subject.launches) == 1:
        return "one-side"
    if measuring.schedule != "auto":
        return "asked" if measuring.schedule == "forks" else None
    sides = zip(subject.launches, subject.heaps(heap or Heap()), strict=True)
    needed = sum((launch.own_heap_bytes or own.initial_bytes or 0) + _BYTES_BESIDE_HEAP for launch, own in sides)
    return None if needed < machine.free_memory() else "memory"


def without_pilot(launch: Launch, measuring: MeasurementOptions) -> Plan:
    """Plan a lone fork for a profiler, in iterations as long as JMH's own profilers expect."""
    own, measuring = iterations.for_control(launch, measuring), iterations.with_jmh_options(measuring, launch)
    if launch.mode == "ss":
        return replace(_of_iterations(own, "forks", "single-shot"), heap=Heap())
    keeps_own = launch.has_iteration_work
    seconds = measuring.measure_seconds or _PROFILED_SECONDS
    turn_seconds = own.measurement.seconds if keeps_own else launch.options.measure_seconds or min(1, seconds)
    return Plan(
        "forks",
        "one-side",
        turn_seconds,
        max(1, round(seconds / turn_seconds)),
        warmup_seconds=_PROFILED_WARMUP_SECONDS if measuring.warmup_seconds is None else measuring.warmup_seconds,
        await_jit=measuring.warmup_seconds is None,
        # These profilers work around every iteration, and older ones sleep there.
        warmup_iteration_seconds=own.warmup.seconds if keeps_own else turn_seconds if launch.extra_options else None,
        # Touching a growing heap would fill the samples. JMH's profilers show the collector as it is, growth and all.
        heap=Heap(held=not launch.extra_options),
    )


def _of_iterations(own: Iterations, schedule: Schedule, reason: str) -> Plan:
    return Plan(
        schedule,
        reason,
        own.measurement.seconds,
        own.measurement.iterations,
        warmup_seconds=own.warmup.total_seconds,
        warmup_iterations=own.warmup.iterations,
        warmup_iteration_seconds=own.warmup.seconds,
        heap=Heap(own=True),
        own_durations=True,
        fixed_length=True,
    )


def _pilot(subject: JmhCase, measuring: MeasurementOptions, schedule: Schedule) -> tuple[list[PilotResult], Heap]:
    """Return what the pilot of each group of sides saw, and the heap that they needed."""
    head = subject.launches[-1]
    turn_seconds = measuring.turn_seconds or (TURN_SECONDS if schedule == "lockstep" else _UNFROZEN_TURN_SECONDS)
    held = len(subject.launches) > 1 and subject.has_one_jvm and head.own_heap_bytes is None
    while True:
        flights = []
        for sides in subject.groups(schedule):
            with subject.start_forks(sides, Heap(held=held)) as table:
                flights.append(pilot.run_pilot(table, measuring, turn_seconds))
                table.finish()
        if not held or max(flight.gc_share for flight in flights) <= _HELD_GC_SHARE:
            return flights, subject.heap([size for flight in flights for size in flight.heap_bytes], held=held)
        held = False


def _reason_not_to_freeze(flight: PilotResult, measuring: MeasurementOptions, head: Launch) -> str | None:
    if measuring.schedule != "auto":
        return "asked-together" if measuring.schedule == "together" else None
    if any(agreement.is_waiting(fork.cpu_demand) for fork in flight.forks):
        return "waits"
    return "sampled" if head.mode == "sample" else None


def _from_flights(flights: list[PilotResult], measuring: MeasurementOptions, schedule: Schedule, head: Launch) -> Plan:
    first, adaptive, frozen = flights[0], measuring.warmup_seconds is None, schedule == "lockstep"
    turn_seconds = max(flight.turn_seconds for flight in flights)
    stalls = min(LONGEST_SECONDS, 2 * max(flight.stall_period_seconds for flight in flights))
    seconds = measuring.measure_seconds or max(stalls, SHORTEST_SECONDS if frozen else _UNFROZEN_SECONDS[schedule])
    if frozen:
        turns = turns_for(seconds, turn_seconds)
    else:
        least = _UNFROZEN_TURN_SECONDS
        if head.mode == "sample":
            measurement = iterations.for_control(head, measuring).measurement
            least = min(_SAMPLED_TURN_SECONDS, measurement.seconds)
            sampling = _WANTED_SAMPLES * max(flight.call_seconds for flight in flights) / head.resolved.threads
            if sampling <= 3 * measurement.total_seconds:  # Else JMH itself has too few samples for a tail.
                seconds = max(seconds, min(sampling, measurement.total_seconds))
        turn_seconds = measuring.turn_seconds or max(turn_seconds, least)
        turns = max(1 if head.mode == "sample" else 2, math.ceil(seconds / turn_seconds - 1e-6))
    return Plan(
        schedule,
        first.turn_reason,
        turn_seconds,
        turns,
        warmup_seconds=max(flight.warmup_seconds for flight in flights) if adaptive else measuring.warmup_seconds or 0,
        warmup_operations=[count for flight in flights for count in flight.warmup_operations] if adaptive else [],
        await_jit=adaptive,
        pinned=frozen and first.pinned,
        least_seconds=seconds,
        fixed_length=measuring.measure_seconds is not None or not frozen,
        needs_control=True,
    )

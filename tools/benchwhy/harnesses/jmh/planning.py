"""Choosing how a case is measured: the schedule, the warm-up and the turns."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from benchwhy.analysis.stopping import LONGEST_SECONDS, SHORTEST_SECONDS
from benchwhy.errors import FailureError, FloodError, HungError
from benchwhy.harnesses.jmh import pilot
from benchwhy.harnesses.jmh.launch import Launch
from benchwhy.harnesses.jmh.pilot import Flight
from benchwhy.harnesses.jmh.table import Table
from benchwhy.harnesses.jmh.trial import Subject
from benchwhy.measure import machine
from benchwhy.measure.wishes import Wishes, own_iterations
from benchwhy.notices import Notice, notice
from benchwhy.results import Heap, Plan, Schedule

# Shorter turns cancel little more noise, and the controller would take over 3% of a CPU.
TURN_SECONDS = 0.009
# A whole fork runs its iterations back to back. There are several, so that its scatter can be seen.
_WHOLE_FORK_TURN_SECONDS = 0.1
_WHOLE_FORK_SECONDS = 2.0
_PROFILED_SECONDS = 5.0
_PROFILED_WARMUP_SECONDS = 3.0
# Left alone, a collector takes gigabytes to save a per cent or two, and each fork would spend seconds
# touching them. The heap is held unless collections then take more than G1's own goal of the time.
_HELD_GC_SHARE = 0.08
# Metaspace, code cache, stacks and the collector's tables.
_BYTES_BESIDE_HEAP = 200 << 20


@dataclass
class Planned:
    """A plan and what came to light with it."""

    plan: Plan
    threads: int = 1
    unit_nanos: float = 1
    notices: list[Notice] = field(default_factory=list)


def turns_for(seconds: float, turn_seconds: float) -> int:
    """Return how many turns fill the time. Of several, each side goes first in exactly half."""
    return max(2, 2 * round(seconds / turn_seconds / 2))


def plan(subject: Subject, wishes: Wishes) -> Planned:
    """Run a pilot, and plan from what it saw."""
    wishes = wishes.with_jmh_options(subject.launches[-1])
    if len(subject.launches) == 1:
        return _plan(subject, wishes, "forks", "one-side")
    if wishes.schedule != "auto":
        return _plan(subject, wishes, wishes.schedule, "asked" if wishes.schedule == "forks" else None)
    if not _both_fit(subject, Heap()):
        return _plan(subject, wishes, "forks", "memory")
    try:
        planned = _plan(subject, wishes, "lockstep", None)
    except (HungError, FloodError):
        raise
    except FailureError:  # They may want the same port or file. If not, this fails in the same way.
        return _plan(subject, wishes, "forks", "cannot-share")
    if not _both_fit(subject, planned.plan.heap):
        return _plan(subject, wishes, "forks", "memory")
    if any(found.code == "notices-freeze" for found in planned.notices):
        return _plan(subject, wishes, "forks", "notices-freeze")
    return planned


def without_pilot(launch: Launch, wishes: Wishes) -> Plan:
    """Plan a lone fork for a profiler, in iterations as long as JMH's own profilers expect."""
    own, wishes = own_iterations(launch), wishes.with_jmh_options(launch)
    if launch.mode == "ss":
        return Plan("forks", "single-shot", 0, own.measure_count, warmup_iterations=own.warmup_count)
    keeps_own = launch.benchmark.iteration_fixture or launch.options.collects_between_iterations
    seconds = wishes.measure_seconds or _PROFILED_SECONDS
    turn_seconds = own.measure_seconds if keeps_own else launch.options.measure_seconds or min(1, seconds)
    return Plan(
        "forks",
        "one-side",
        turn_seconds,
        max(1, round(seconds / turn_seconds)),
        warmup_seconds=_PROFILED_WARMUP_SECONDS if wishes.warmup_seconds is None else wishes.warmup_seconds,
        await_jit=wishes.warmup_seconds is None,
        # These profilers work around every iteration, and older ones sleep there.
        warmup_iteration_seconds=own.warmup_seconds if keeps_own else turn_seconds if launch.extra_options else None,
        # Touching a growing heap would fill the samples. JMH's profilers show the collector as it is, growth and all.
        heap=Heap(held=not launch.extra_options),
    )


def _both_fit(subject: Subject, heap: Heap) -> bool:
    sides = zip(subject.launches, subject.heaps(heap), strict=True)
    needed = sum((launch.own_heap_bytes or own.initial_bytes or 0) + _BYTES_BESIDE_HEAP for launch, own in sides)
    return needed < machine.free_memory()


def _plan(subject: Subject, wishes: Wishes, schedule: Schedule, reason: str | None) -> Planned:
    head = subject.launches[-1]
    own = own_iterations(head)
    has_fixture = any(launch.benchmark.iteration_fixture for launch in subject.launches)
    keeps_own = wishes.turn_seconds is None and (has_fixture or head.options.collects_between_iterations)
    usual = TURN_SECONDS if schedule == "lockstep" else _WHOLE_FORK_TURN_SECONDS
    turn_seconds = wishes.turn_seconds or (own.measure_seconds if keeps_own else usual)
    own_warmup_seconds = own.warmup_seconds if keeps_own else None
    held = len(subject.launches) > 1 and subject.has_one_jvm and head.mode != "ss" and head.own_heap_bytes is None
    while True:
        flights = []
        for sides in subject.groups(schedule):
            with subject.seated(sides, Heap(held=held)) as table:
                if head.mode == "ss":
                    flights.append(_one_shot(table))
                else:
                    flights.append(pilot.fly(table, wishes, turn_seconds, own_warmup_seconds))
                    table.finish()
        if not held or max(flight.gc_share for flight in flights) <= _HELD_GC_SHARE:
            break
        held = False
    if head.mode == "ss":
        shots = Plan(
            schedule, "single-shot", 0, own.measure_count, warmup_iterations=own.warmup_count, own_durations=True
        )
        planned = Planned(replace(shots, fixed_length=True))
    else:
        planned = _from_flights(flights, wishes, schedule, own_warmup_seconds)
        if any(flight.grows for flight in flights):
            _fix_durations(planned, subject, wishes)
    heap = subject.heap([size for flight in flights for size in flight.heap_bytes], held=held)
    planned.plan = replace(planned.plan, heap=heap, reason=reason or planned.plan.reason)
    planned.threads, planned.unit_nanos = table.forks[-1].threads, table.forks[-1].unit_nanos
    return planned


def _one_shot(table: Table) -> Flight:
    """Single shots are run as declared. This one shows the heap, and fills the system's file cache."""
    blocks = table.take_turns(0, 1, last=True)
    table.finish(torn_down=True)
    return Flight(0, 0, [], heap_bytes=[block.heap_bytes for block in blocks])


def _from_flights(flights: list[Flight], wishes: Wishes, schedule: Schedule, own_warmup: float | None) -> Planned:
    first, adaptive = flights[0], wishes.warmup_seconds is None
    turn_seconds = max(flight.turn_seconds for flight in flights)
    stalls = min(LONGEST_SECONDS, 2 * max(flight.stall_period_seconds for flight in flights))
    seconds = wishes.measure_seconds or max(stalls, SHORTEST_SECONDS if schedule == "lockstep" else _WHOLE_FORK_SECONDS)
    reasons = {
        "iteration-fixture": own_warmup,
        "longer-turns": first.lengthened,
        "long-operations": first.long_operations,
    }
    made = Plan(
        schedule,
        next((reason for reason, holds in reasons.items() if holds), "short-turns"),
        turn_seconds,
        max(1, round(seconds / turn_seconds))
        if wishes.measure_seconds and own_warmup
        else turns_for(seconds, turn_seconds),
        warmup_seconds=max(flight.warmup_seconds for flight in flights) if adaptive else wishes.warmup_seconds or 0,
        warmup_operations=[count for flight in flights for count in flight.warmup_operations] if adaptive else [],
        await_jit=adaptive,
        warmup_iteration_seconds=own_warmup,
        pinned=first.pinned,
        least_seconds=seconds,
        fixed_length=wishes.measure_seconds is not None or schedule == "forks",
    )
    notices = [notice("unsettled", side=side) for flight in flights for side in flight.unsettled if adaptive]
    notices += [notice("notices-freeze")] if first.notices_freeze else []
    return Planned(made, notices=notices)


def _fix_durations(planned: Planned, subject: Subject, wishes: Wishes) -> None:
    """A cost that grows with the calls made depends on how long the fork runs, so that is left to the author."""
    own = own_iterations(subject.launches[-1])
    seconds = wishes.measure_seconds or own.measure_count * own.measure_seconds
    planned.plan = replace(
        planned.plan,
        reason="growing-state",
        turns=turns_for(seconds, planned.plan.turn_seconds),
        warmup_seconds=own.warmup_count * own.warmup_seconds
        if wishes.warmup_seconds is None
        else wishes.warmup_seconds,
        warmup_operations=[],
        await_jit=False,
        own_durations=True,
        fixed_length=True,
    )
    planned.notices.append(notice("growing-state"))

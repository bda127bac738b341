"""The running of a pilot: forks that are not counted, and whose record pilot_findings.py reads."""

import math
from collections.abc import Sequence

from benchwhy.analysis import agreement, costs
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver.interface import Driver, Fork, ForkSettings, ForkType
from benchwhy.jmh.sampling import fork_group, inspection, pilot_findings, unfrozen, warming
from benchwhy.jmh.sampling.fork_group import ForkGroup
from benchwhy.jmh.sampling.overruns import OverrunWatch
from benchwhy.jmh.sampling.pilot_findings import FREEZE_PROBES, Findings
from benchwhy.jmh.sampling.plans import PilotPlan
from benchwhy.jmh.sampling.warming import Warmup
from benchwhy.model.measurements import ForkResult, Pilot

_BLOCK_SECONDS = 0.25
_USUAL_BLOCKS = 8
_FEWEST_BLOCKS = 2
# Calls that are all alike cannot grow slower, so they are watched only for the JIT.
_STEADY_BLOCKS = 3
_SHORTEST_WARMUP_SECONDS = 0.5
_LONGEST_JIT_SECONDS = 30
# How long a fork is watched at least. A later change of speed is left to the control.
_SHORTEST_WATCH_SECONDS = 3
_LONGEST_WATCH_SECONDS = 20
_BRIEFEST_SECONDS = 0.001
_BRIEFEST_PROBES = 8
_UNDISTURBED_SECONDS = 0.2
_WAITING_PROBES = 2
_LONGEST_PROBED_TURN = 0.1
_FREEZE_PROBE_SECONDS = 0.1
_FEWEST_PROBED_TURNS = 4


def run(
    driver: Driver[ForkType], plan: PilotPlan, measuring: MeasurementOptions, watch: OverrunWatch | None
) -> list[Pilot]:
    """Return the record of each group of sides that is alive together."""
    settings = ForkSettings(
        plan.heap, may_interrupt=False, is_inspected=plan.inspects, splits_iterations=plan.splits_iterations
    )
    pilots = []
    for sides in fork_group.sides_alive(driver, at_same_time=plan.takes_turns):
        with fork_group.start(driver, sides, settings, watch) as group:
            pilots.append(_record(group, plan, measuring))
            group.finish()
    return pilots


def _record(group: ForkGroup[ForkType], plan: PilotPlan, measuring: MeasurementOptions) -> Pilot:
    """Run the pilot on new forks. Forks that wait for a clock or a peer are not frozen, even here."""
    warmup = _warm_up(group, measuring.warmup_seconds)
    snapshots = inspection.snapshots(group) if plan.inspects else []
    undisturbed = _undisturbed(group)
    pilot = Pilot(
        sides=[fork.side for fork in group.forks],
        heap=plan.heap,
        turn_seconds=plan.turn_seconds,
        can_pin=len(group.forks) > 1 and all(fork.launch.can_be_pinned for fork in group.forks),
        warmup_seconds=warmup.seconds,
        warmup_operations=warmup.operations,
        undisturbed=undisturbed,
        call_seconds=max(map(_call_seconds, group.forks, undisturbed)),
        splits_iterations=plan.splits_iterations,
    )
    if snapshots:
        call_seconds = pilot.call_seconds if plan.splits_iterations else None
        pilot.inspections = inspection.since(group, snapshots, fixture_call_seconds=call_seconds)
        warming.pause_for_compilers(group)
    if measuring.schedule == "lockstep" or not pilot_findings.waits(pilot):
        pilot.briefest_seconds = max(_briefest_seconds(group, fork, plan.turn_seconds) for fork in group.forks)
        _add_blocks(group, pilot, measuring)
        if not pilot_findings.is_steady(pilot):
            pilot.freeze_gaps = _probe_freezing(group, pilot_findings.of(pilot))
    pilot.heap_bytes = [int(fork.counters().heap_bytes) for fork in group.forks]
    return pilot


def _warm_up(group: ForkGroup[ForkType], given_seconds: float | None) -> Warmup[ForkType]:
    is_adaptive = given_seconds is None
    least_seconds = _SHORTEST_WARMUP_SECONDS if given_seconds is None else given_seconds
    warmup = Warmup(group, None, awaits_jit=is_adaptive)
    warmup.step()
    while warmup.seconds < least_seconds:
        warmup.step()
    while is_adaptive and warmup.seconds < _LONGEST_JIT_SECONDS and not warmup.jit_is_quiet():
        warmup.step()
    return warmup


def _undisturbed(group: ForkGroup[ForkType]) -> list[ForkResult]:
    """Record an iteration in which no fork is frozen. A host that pauses the machine looks like waiting, but once."""
    for _ in range(_WAITING_PROBES):
        forks = [block.result for block in unfrozen.one_iteration(group, _UNDISTURBED_SECONDS)]
        if not any(agreement.is_waiting(fork.cpu_demand) for fork in forks):
            break
    return forks


def _call_seconds(fork: Fork, result: ForkResult) -> float:
    resolved = fork.launch.resolved
    return result.seconds * resolved.threads * resolved.operations_a_call / max(1e-9, result.all_operations)


def _briefest_seconds(group: ForkGroup[ForkType], fork: ForkType, brief_enough: float) -> float:
    """Return how brief a fork's iteration can be. It is tried again only while a quicker one could matter."""
    briefest = math.inf
    with group.frozen(running=fork):
        for _ in range(_BRIEFEST_PROBES):
            fork.begin_iteration(_BRIEFEST_SECONDS, measured=False)
            briefest = min(briefest, fork.await_iteration().wall_nanos / 1e9)
            if not brief_enough < briefest < _BLOCK_SECONDS:
                break
    return briefest


def _add_blocks(group: ForkGroup[ForkType], pilot: Pilot, measuring: MeasurementOptions) -> None:
    """Take blocks of turns until the forks are old enough, and were warm in the last third of the blocks."""
    turn_seconds, _ = pilot_findings.turn(pilot)
    turns = max(1, round(_BLOCK_SECONDS / turn_seconds))
    block_seconds = turns * turn_seconds
    fewest = _fewest_blocks(block_seconds, pilot.warmup_seconds, measuring)
    if pilot_findings.is_steady(pilot):
        fewest = min(fewest, _STEADY_BLOCKS)
    blocks = pilot.blocks

    def awaits_warmth() -> bool:
        has_time = measuring.warmup_seconds is None and len(blocks) * block_seconds < _LONGEST_WATCH_SECONDS
        return has_time and bool(pilot_findings.cold_forks(pilot))

    pinned = False
    while len(blocks) < fewest or awaits_warmth():
        group.set_affinity(pinned=pinned)
        blocks.append(group.take_turns(turn_seconds, turns))
        pinned = pilot.can_pin and pilot_findings.work_alone(blocks[-1])


def _fewest_blocks(block_seconds: float, age_seconds: float, measuring: MeasurementOptions) -> int:
    if measuring.warmup_seconds is not None and measuring.measure_seconds is not None:
        return 1
    fewest = min(_USUAL_BLOCKS, max(_FEWEST_BLOCKS, math.ceil(_SHORTEST_WATCH_SECONDS / block_seconds)))
    if measuring.warmup_seconds is None:
        return max(fewest, math.ceil((_SHORTEST_WATCH_SECONDS - age_seconds) / block_seconds))
    return fewest


def _probe_freezing(group: ForkGroup[ForkType], findings: Findings) -> list[list[float]]:
    """Return each fork's log ratios of its time in turns to its undisturbed time, up to the first that clears it."""
    may_freeze = len(group.forks) > 1 and group.forks[0].launch.mode != "sample" and not findings.grows
    turn_seconds = findings.turn_seconds
    if not may_freeze or turn_seconds > _LONGEST_PROBED_TURN:
        return []
    gaps: list[list[float]] = [[] for _ in group.forks]
    suspected: Sequence[int] = range(len(group.forks))
    for _ in range(FREEZE_PROBES):
        group.set_affinity(pinned=findings.pinned)
        blocks = group.take_turns(turn_seconds, max(_FEWEST_PROBED_TURNS, round(_FREEZE_PROBE_SECONDS / turn_seconds)))
        group.set_affinity(pinned=False)
        for place in suspected:
            in_turns = costs.nanos_per_operation(blocks[place].result)
            gaps[place].append(math.log(in_turns / _undisturbed_nanos(group, group.forks[place], turn_seconds)))
        suspected = [place for place in suspected if pilot_findings.is_consistent_gap(gaps[place])]
        if not suspected:
            break
    return gaps


def _undisturbed_nanos(group: ForkGroup[ForkType], fork: ForkType, turn_seconds: float) -> float:
    """Return the time per operation of a second iteration. The first uses up what the fork gained while frozen."""
    with group.frozen(running=fork):
        for _ in range(2):
            # Measured, since the warm-up has its own batch size.
            fork.begin_iteration(max(_FREEZE_PROBE_SECONDS, 2 * turn_seconds), measured=True)
            result = fork.await_iteration()
    return result.nanos_per_operation

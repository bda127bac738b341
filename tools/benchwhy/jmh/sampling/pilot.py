"""The pilot: forks that are not counted, and show how long a case warms up and which turns it can take."""

import math
from dataclasses import dataclass, field

from benchwhy.analysis import agreement, costs
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver import threads
from benchwhy.jmh.sampling import block_trends, unfrozen
from benchwhy.jmh.sampling.blocks import Block
from benchwhy.jmh.sampling.fork_group import ForkGroup
from benchwhy.jmh.sampling.warming import Warmup
from benchwhy.model.measurements import ForkPair, ForkResult

_BLOCK_SECONDS = 0.25
_FEWEST_BLOCKS = 8
_SHORTEST_WARMUP = 0.5
_LONGEST_JIT_SECONDS = 30
# How long a fork is watched at least. A later change of speed is left to the control.
_HORIZON_SECONDS = 3
_LONGEST_WATCH_SECONDS = 20
_PROBES = 8
# An iteration is at least this many times as long as it takes its threads to start and stop.
_LEAST_OVER_START = 10
_UNDISTURBED_SECONDS = 0.2
_LONGEST_PROBED_TURN = 0.1
_FREEZE_LOG_RATIO = math.log(1.3)
# The machine alone makes two short runs differ that much, but seldom the same way so many times.
_FREEZE_PROBES = 6
_FREEZE_PROBE_SECONDS = 0.1


@dataclass
class PilotResult:
    """The findings of a pilot. `warmup_operations`, `forks` and `heap_bytes` have an entry for each fork.

    `forks` are from an iteration without freezing, and `call_seconds` is how long the slower side's calls took there.
    """

    turn_seconds: float
    warmup_seconds: float
    warmup_operations: list[float]
    forks: list[ForkResult]
    call_seconds: float
    turn_reason: str = "short-turns"
    heap_bytes: list[int] = field(default_factory=list)
    gc_share: float = 0
    pinned: bool = False
    stall_period_seconds: float = 0
    notices_freeze: bool = False
    grows: bool = False
    unsettled: list[str] = field(default_factory=list)


def run_pilot(group: ForkGroup, measuring: MeasurementOptions, turn_seconds: float) -> PilotResult:
    """Run the pilot on new forks. Forks that wait for a clock or a peer are not frozen, even here."""
    given_warmup = measuring.warmup_seconds
    warmup_run = Warmup(group, None, await_jit=given_warmup is None)
    warmup_run.step()
    while warmup_run.seconds < (_SHORTEST_WARMUP if given_warmup is None else given_warmup):
        warmup_run.step()
    while given_warmup is None and warmup_run.seconds < _LONGEST_JIT_SECONDS and not warmup_run.jit_is_quiet():
        warmup_run.step()
    forks = [block.result for block in unfrozen.one_iteration(group.forks, _UNDISTURBED_SECONDS)]
    call_seconds = max(
        result.seconds
        * fork.launch.resolved.threads
        * fork.launch.resolved.operations_a_call
        / max(1e-9, result.all_operations)
        for fork, result in zip(group.forks, forks, strict=True)
    )
    pilot = PilotResult(turn_seconds, warmup_run.seconds, list(warmup_run.operations), forks, call_seconds)
    if measuring.schedule != "lockstep" and any(agreement.is_waiting(fork.cpu_demand) for fork in forks):
        pilot.turn_seconds = max(turn_seconds, call_seconds)
    else:
        _lengthen_turns(group, pilot)
        _summarise_blocks(group, pilot, _take_blocks(group, measuring, pilot))
        may_freeze = len(group.forks) > 1 and group.forks[0].launch.mode != "sample" and not pilot.grows
        if may_freeze and pilot.turn_seconds <= _LONGEST_PROBED_TURN:
            pilot.notices_freeze = _notices_freeze(group, pilot.turn_seconds, pinned=pilot.pinned)
    pilot.heap_bytes = [int(fork.counters().heap_bytes) for fork in group.forks]
    return pilot


def _lengthen_turns(group: ForkGroup, pilot: PilotResult) -> None:
    """Lengthen turns that are too short. An iteration cannot end in a call, nor before each thread has had a CPU."""
    briefest = _briefest_iteration_seconds(group, pilot.turn_seconds)
    if briefest > pilot.turn_seconds:
        is_one_call = pilot.call_seconds > briefest / 4
        pilot.turn_reason = "long-operations" if is_one_call else "slow-start"
        pilot.turn_seconds = briefest if is_one_call else _LEAST_OVER_START * briefest


def _briefest_iteration_seconds(group: ForkGroup, enough: float) -> float:
    longest = 0.0
    for fork in group.forks:
        quickest = math.inf
        with group.frozen(running=fork):
            for _ in range(_PROBES):
                fork.begin_iteration(0.001, measured=False)
                quickest = min(quickest, fork.await_iteration().wall_nanos / 1e9)
                if not enough < quickest < _BLOCK_SECONDS:
                    break
        longest = max(longest, quickest)
    return longest


def _take_blocks(group: ForkGroup, measuring: MeasurementOptions, pilot: PilotResult) -> list[list[Block]]:
    """Take blocks of turns until the forks are old enough, and were warm in the last third of the blocks."""
    turns = max(1, round(_BLOCK_SECONDS / pilot.turn_seconds))
    seconds = turns * pilot.turn_seconds
    fewest = min(_FEWEST_BLOCKS, max(2, math.ceil(_HORIZON_SECONDS / seconds)))
    if measuring.warmup_seconds is None:
        fewest = max(fewest, math.ceil((_HORIZON_SECONDS - pilot.warmup_seconds) / seconds))
    elif measuring.measure_seconds is not None:
        fewest = 1
    blocks: list[list[Block]] = []
    while len(blocks) < fewest or (
        measuring.warmup_seconds is None and len(blocks) * seconds < _LONGEST_WATCH_SECONDS and _cold_sides(blocks)
    ):
        group.set_affinity(pinned=pilot.pinned)
        blocks.append(group.take_turns(pilot.turn_seconds, turns))
        pilot.pinned = _can_pin(group) and all(map(_works_alone, blocks[-1]))
    return blocks


def _can_pin(group: ForkGroup) -> bool:
    """Tell whether to consider pinning. Without ActiveProcessorCount, a pinned worker would count one processor."""
    return len(group.forks) > 1 and all(fork.launch.jmh.jdk.takes_processor_count for fork in group.forks)


def _works_alone(block: Block) -> bool:
    """Tell whether the workers need no other thread. One that a pinned worker starts or wakes shares its CPU."""
    return block.helpers_share < threads.BUSY_HELPERS and not block.started_threads


def _cold_sides(blocks: list[list[Block]]) -> list[int]:
    """Return the sides that were cold in the last third of the blocks."""
    return [side for side, cold in enumerate(_cold_counts(blocks)) if cold > len(blocks) - max(1, len(blocks) // 3)]


def _cold_counts(blocks: list[list[Block]]) -> list[int]:
    return [block_trends.cold_blocks([block.result for block in side]) for side in zip(*blocks, strict=True)]


def _summarise_blocks(group: ForkGroup, pilot: PilotResult, blocks: list[list[Block]]) -> None:
    cold = max(_cold_counts(blocks))
    if len(group.forks) > 1:
        cold = max(
            cold, block_trends.blocks_before_shift([ForkPair([side.result for side in row], 0) for row in blocks])
        )
    pilot.unsettled = [group.forks[side].launch.jmh.name for side in _cold_sides(blocks)]
    for index, side in enumerate(zip(*blocks, strict=True)):
        pilot.warmup_operations[index] += sum(block.result.all_operations for block in side[:cold])
        pilot.grows |= block_trends.grows([block.result for block in side])
        # Growing the heap stalls a pilot, but the counted forks start with all that it came to need.
        if warm := [block.result for block in side[cold:] if not block.heap_grew]:
            period = block_trends.seconds_between_stalls(warm, turn_seconds=pilot.turn_seconds)
            share = sum(fork.gc_seconds for fork in warm) / sum(fork.seconds for fork in warm)
            pilot.gc_share = max(pilot.gc_share, share)
            pilot.stall_period_seconds = max(pilot.stall_period_seconds, period)
    pilot.warmup_seconds += cold * len(blocks[0][0].result.roles[0].nanos) * pilot.turn_seconds
    alone = [all(map(_works_alone, row)) for row in blocks[len(blocks) // 2 :]]
    pilot.pinned = _can_pin(group) and 2 * sum(alone) > len(alone)


def _notices_freeze(group: ForkGroup, turn_seconds: float, *, pinned: bool) -> bool:
    """Tell whether a fork is consistently much faster, or much slower, in turns than when it runs undisturbed.

    A rate limiter earns permits while its fork is frozen, and a peer may time out.
    """
    suspected = {(side, sign) for side in range(len(group.forks)) for sign in (-1, 1)}
    for _ in range(_FREEZE_PROBES):
        group.set_affinity(pinned=pinned)
        blocks = group.take_turns(turn_seconds, max(4, round(_FREEZE_PROBE_SECONDS / turn_seconds)))
        group.set_affinity(pinned=False)
        gaps = {
            side: math.log(costs.nanos_per_operation(blocks[side].result) / _unfrozen_nanos(group, side, turn_seconds))
            for side in {side for side, _ in suspected}
        }
        suspected = {(side, sign) for side, sign in suspected if sign * gaps[side] > _FREEZE_LOG_RATIO}
        if not suspected:
            return False
    return True


def _unfrozen_nanos(group: ForkGroup, side: int, turn_seconds: float) -> float:
    """Return the time per operation of a second iteration. The first uses up what the fork gained while frozen."""
    fork = group.forks[side]
    with group.frozen(running=fork):
        for _ in range(2):
            # Measured, since the warm-up has its own batch size.
            fork.begin_iteration(max(_FREEZE_PROBE_SECONDS, 2 * turn_seconds), measured=True)
            result = fork.await_iteration()
    return result.nanos_per_operation

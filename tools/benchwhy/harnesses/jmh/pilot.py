"""A pair of forks that is not counted, but watched: how long it warms up, and what turns it can take."""

import math
from dataclasses import dataclass, field

from benchwhy.analysis import agreement, warmup
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.harnesses.jmh import freeze_probe, threads, unfrozen
from benchwhy.harnesses.jmh.blocks import Block
from benchwhy.harnesses.jmh.fork_group import ForkGroup
from benchwhy.harnesses.jmh.warming import Warming
from benchwhy.model.run import ForkPair, ForkResult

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


@dataclass
class PilotResult:
    """What a pilot saw. Lists have an entry for each of its forks.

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


def run_pilot(table: ForkGroup, measuring: MeasurementOptions, turn_seconds: float) -> PilotResult:
    """Watch forks that have just started. Those that wait for a clock or a peer are not frozen, even here."""
    warming = Warming(table, None)
    fixed = measuring.warmup_seconds
    warming.step()
    while warming.seconds < (_SHORTEST_WARMUP if fixed is None else fixed):
        warming.step()
    while fixed is None and warming.seconds < _LONGEST_JIT_SECONDS and not warming.jit_is_quiet():
        warming.step()
    forks = [block.result for block in unfrozen.one_iteration(table.forks, _UNDISTURBED_SECONDS)]
    call_seconds = max(
        result.seconds
        * live.launch.resolved.threads
        * live.launch.resolved.operations_a_call
        / max(1e-9, result.all_operations)
        for live, result in zip(table.forks, forks, strict=True)
    )
    flight = PilotResult(turn_seconds, warming.seconds, list(warming.operations), forks, call_seconds)
    if measuring.schedule != "lockstep" and any(agreement.is_waiting(fork.cpu_demand) for fork in forks):
        flight.turn_seconds = max(turn_seconds, call_seconds)
    else:
        _lengthen_turns(table, flight)
        _conclude(table, flight, _watch(table, measuring, flight))
        may_freeze = len(table.forks) > 1 and table.forks[0].launch.mode != "sample" and not flight.grows
        if may_freeze and flight.turn_seconds <= _LONGEST_PROBED_TURN:
            flight.notices_freeze = freeze_probe.notices_turns(table, flight.turn_seconds, pinned=flight.pinned)
    flight.heap_bytes = [int(fork.counters().heap_bytes) for fork in table.forks]
    return flight


def _lengthen_turns(table: ForkGroup, flight: PilotResult) -> None:
    """An iteration cannot end in the middle of a call, nor before each of its threads has had a CPU."""
    briefest = _briefest_iteration_seconds(table, flight.turn_seconds)
    if briefest > flight.turn_seconds:
        is_one_call = flight.call_seconds > briefest / 4
        flight.turn_reason = "long-operations" if is_one_call else "slow-start"
        flight.turn_seconds = briefest if is_one_call else _LEAST_OVER_START * briefest


def _briefest_iteration_seconds(table: ForkGroup, enough: float) -> float:
    longest = 0.0
    for fork in table.forks:
        quickest = math.inf
        with table.frozen(but=fork):
            for _ in range(_PROBES):
                fork.begin(0.001, measured=False)
                quickest = min(quickest, fork.tally().wall_nanos / 1e9)
                if not enough < quickest < _BLOCK_SECONDS:
                    break
        longest = max(longest, quickest)
    return longest


def _watch(table: ForkGroup, measuring: MeasurementOptions, flight: PilotResult) -> list[list[Block]]:
    """Take blocks of turns until the forks are old enough, and have been warm for the last third of them."""
    turns = max(1, round(_BLOCK_SECONDS / flight.turn_seconds))
    seconds = turns * flight.turn_seconds
    fewest = min(_FEWEST_BLOCKS, max(2, math.ceil(_HORIZON_SECONDS / seconds)))
    if measuring.warmup_seconds is None:
        fewest = max(fewest, math.ceil((_HORIZON_SECONDS - flight.warmup_seconds) / seconds))
    elif measuring.measure_seconds is not None:
        fewest = 1
    blocks: list[list[Block]] = []
    while len(blocks) < fewest or (
        measuring.warmup_seconds is None and len(blocks) * seconds < _LONGEST_WATCH_SECONDS and _still_cold(blocks)
    ):
        table.place(pinned=flight.pinned)
        blocks.append(table.take_turns(flight.turn_seconds, turns))
        flight.pinned = _can_pin(table) and all(map(_works_alone, blocks[-1]))
    return blocks


def _can_pin(table: ForkGroup) -> bool:
    """A JVM that cannot be told its number of processors would show a pinned worker just one."""
    return len(table.forks) > 1 and all(fork.launch.jmh.jdk.takes_processor_count for fork in table.forks)


def _works_alone(block: Block) -> bool:
    """A thread that a pinned worker starts would be pinned too, and one that it wakes is drawn to its CPU."""
    return block.helpers_share < threads.BUSY_HELPERS and not block.started_threads


def _still_cold(blocks: list[list[Block]]) -> list[int]:
    """Return the sides that were cold in the last third of the blocks."""
    return [side for side, cold in enumerate(_cold(blocks)) if cold > len(blocks) - max(1, len(blocks) // 3)]


def _cold(blocks: list[list[Block]]) -> list[int]:
    return [warmup.cold_blocks([block.result for block in side]) for side in zip(*blocks, strict=True)]


def _conclude(table: ForkGroup, flight: PilotResult, blocks: list[list[Block]]) -> None:
    cold = max(_cold(blocks))
    if len(table.forks) > 1:
        cold = max(cold, warmup.blocks_before_shift([ForkPair([side.result for side in row], 0) for row in blocks]))
    flight.unsettled = [table.forks[side].launch.jmh.name for side in _still_cold(blocks)]
    for at, side in enumerate(zip(*blocks, strict=True)):
        flight.warmup_operations[at] += sum(block.result.all_operations for block in side[:cold])
        flight.grows |= warmup.grows([block.result for block in side])
        # Growing the heap stalls a pilot, but the counted forks start with all that it came to need.
        if warm := [block.result for block in side[cold:] if not block.heap_grew]:
            period = warmup.seconds_between_stalls(warm, turn_seconds=flight.turn_seconds)
            share = sum(fork.gc_seconds for fork in warm) / sum(fork.seconds for fork in warm)
            flight.gc_share = max(flight.gc_share, share)
            flight.stall_period_seconds = max(flight.stall_period_seconds, period)
    flight.warmup_seconds += cold * len(blocks[0][0].result.roles[0].nanos) * flight.turn_seconds
    alone = [all(map(_works_alone, row)) for row in blocks[len(blocks) // 2 :]]
    flight.pinned = _can_pin(table) and 2 * sum(alone) > len(alone)

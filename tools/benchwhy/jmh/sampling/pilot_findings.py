"""What the record of a pilot shows: how long a case warms up, and which turns it can take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from benchwhy.analysis import agreement, costs
from benchwhy.jmh.driver.interface import BUSY_HELPERS
from benchwhy.jmh.sampling import block_trends
from benchwhy.model.measurements import Block, ForkPair, ForkResult, Inspection, Pilot
from benchwhy.model.plan import Reason

# An iteration is at least this many times as long as it takes its threads to start and stop.
_LEAST_OVER_START = 10
# An iteration that holds fewer calls than this is long because of them.
_FEW_CALLS = 4
_FREEZE_LOG_RATIO = math.log(1.3)
# The machine alone makes two short runs differ that much, but seldom the same way so many times.
FREEZE_PROBES = 6
_SMALL_STATE_BYTES = 16 << 20


@dataclass(frozen=True)
class Findings:
    """The findings on one group of sides. The lists but `unsettled` have an entry for each fork."""

    turn_seconds: float
    turn_reason: Reason
    warmup_seconds: float
    warmup_operations: list[float]
    undisturbed: list[ForkResult]
    waits: bool
    call_seconds: float
    heap_bytes: list[int]
    unsettled: Sequence[int] = ()  # The sides that were still cold at the end.
    gc_share: float = 0  # The largest part of a warm fork's time that went to collections.
    seconds_between_stalls: float = 0
    pinned: bool = False
    grows: bool = False
    notices_freeze: bool = False
    steady: bool = False  # Whether each call does what the last did, on a worker that needs no other thread.
    needs_little_heap: bool = False  # Whether it keeps few objects, and its calls make none.
    can_be_seeded: bool = False  # Whether it draws random numbers, and none can become a name that the sides share.


def of(pilot: Pilot) -> Findings:
    """Return a pilot's findings. One that has no blocks found its forks waiting, and froze none."""
    turn_seconds, turn_reason = turn(pilot)
    findings = Findings(
        turn_seconds=turn_seconds,
        turn_reason=turn_reason,
        warmup_seconds=pilot.warmup_seconds,
        warmup_operations=pilot.warmup_operations,
        undisturbed=pilot.undisturbed,
        waits=waits(pilot),
        call_seconds=pilot.call_seconds,
        heap_bytes=pilot.heap_bytes,
        needs_little_heap=_needs_little_heap(pilot),
        can_be_seeded=_can_be_seeded(pilot.inspections),
    )
    if not pilot.blocks:
        return replace(findings, turn_seconds=max(turn_seconds, pilot.call_seconds))
    return _with_blocks(findings, pilot)


def waits(pilot: Pilot) -> bool:
    """Tell whether a fork spends time waiting for a clock or a peer."""
    return any(agreement.is_waiting(fork.cpu_demand) for fork in pilot.undisturbed)


def is_steady(pilot: Pilot) -> bool:
    """Tell whether the inspection found nothing that varies from call to call."""
    return bool(pilot.inspections) and all(each.is_confined and not each.varying for each in pilot.inspections)


def is_small(inspection: Inspection) -> bool:
    """Tell whether a fork's state takes little of the heap, and of the CPU's last cache."""
    return inspection.state_bytes is not None and inspection.state_bytes <= _SMALL_STATE_BYTES


def turn(pilot: Pilot) -> tuple[float, Reason]:
    """Return the length of a turn. An iteration cannot end in a call, nor before each thread has had a CPU."""
    briefest = pilot.briefest_seconds
    if briefest <= pilot.turn_seconds:
        return pilot.turn_seconds, Reason.SHORT_TURNS
    if pilot.call_seconds > briefest / _FEW_CALLS:
        return briefest, Reason.LONG_OPERATIONS
    return _LEAST_OVER_START * briefest, Reason.SLOW_START


def cold_forks(pilot: Pilot) -> list[int]:
    """Return the places of the forks that were cold in the last third of the blocks."""
    early = len(pilot.blocks) - max(1, len(pilot.blocks) // 3)
    return [place for place, cold in enumerate(_cold_counts(pilot)) if cold > early]


def work_alone(row: Sequence[Block]) -> bool:
    """Tell whether all workers need no other thread. One that a pinned worker starts or wakes shares its CPU."""
    return all(block.helpers_share < BUSY_HELPERS and not block.started_threads for block in row)


def is_consistent_gap(gaps: Sequence[float]) -> bool:
    """Tell whether a fork was much faster in turns than when undisturbed in every probe, or much slower in every one.

    A rate limiter earns permits while its fork is frozen, and a peer may time out.
    """
    return all(gap > _FREEZE_LOG_RATIO for gap in gaps) or all(gap < -_FREEZE_LOG_RATIO for gap in gaps)


def _needs_little_heap(pilot: Pilot) -> bool:
    allocates = any(costs.bytes_per_operation(fork) != 0 for fork in pilot.undisturbed)
    return is_steady(pilot) and not allocates and all(map(is_small, pilot.inspections))


def _can_be_seeded(inspections: Sequence[Inspection]) -> bool:
    return any(each.draws_random for each in inspections) and not any(each.may_share_names for each in inspections)


def _with_blocks(findings: Findings, pilot: Pilot) -> Findings:
    blocks = pilot.blocks
    by_fork = list(zip(*blocks, strict=True))
    cold = _cold_count(pilot)
    turns_a_block = len(blocks[0][0].result.roles[0].nanos)
    cold_operations = [sum(block.result.all_operations for block in own[:cold]) for own in by_fork]
    # Growing the heap stalls a pilot, but the counted forks start with all that it came to need.
    warm = [[block.result for block in own[cold:] if not block.heap_grew] for own in by_fork]
    warm = [own for own in warm if own]
    stalls = [
        block_trends.seconds_between_stalls(own, turn_seconds=findings.turn_seconds, is_steady=is_steady(pilot))
        for own in warm
    ]
    late_rows = blocks[len(blocks) // 2 :]
    works_alone = 2 * sum(map(work_alone, late_rows)) > len(late_rows)
    return replace(
        findings,
        steady=is_steady(pilot) and works_alone and not cold_forks(pilot),
        warmup_seconds=pilot.warmup_seconds + cold * turns_a_block * findings.turn_seconds,
        warmup_operations=[first + more for first, more in zip(pilot.warmup_operations, cold_operations, strict=True)],
        unsettled=[pilot.sides[place] for place in cold_forks(pilot)],
        gc_share=max(map(_gc_share, warm), default=0),
        seconds_between_stalls=max(stalls, default=0),
        pinned=pilot.can_pin and works_alone,
        grows=any(block_trends.grows([block.result for block in own]) for own in by_fork),
        notices_freeze=any(len(gaps) == FREEZE_PROBES and is_consistent_gap(gaps) for gaps in pilot.freeze_gaps),
    )


def _cold_count(pilot: Pilot) -> int:
    """Return after how many blocks all forks were warm."""
    counts = _cold_counts(pilot)
    if len(counts) > 1:
        pairs = [ForkPair([block.result for block in row], 0) for row in pilot.blocks]
        counts.append(block_trends.blocks_before_shift(pairs))
    return max(counts)


def _cold_counts(pilot: Pilot) -> list[int]:
    """A fixture that does real work brings the JIT more code with each iteration, long after the calls are warm."""
    counts_jit = is_steady(pilot) or not pilot.splits_iterations
    by_fork = ([block.result for block in own] for own in zip(*pilot.blocks, strict=True))
    return [block_trends.cold_blocks(own, counts_jit=counts_jit) for own in by_fork]


def _gc_share(forks: Sequence[ForkResult]) -> float:
    return sum(fork.gc_seconds for fork in forks) / sum(fork.seconds for fork in forks)

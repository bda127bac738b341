"""Running many forks of one build under the profiler."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from statistics import fmean

import psutil

from benchwhy.analysis import agreement, costs
from benchwhy.harnesses.jmh import planning, warming
from benchwhy.harnesses.jmh.blocks import Block
from benchwhy.harnesses.jmh.fork_group import ForkGroup
from benchwhy.harnesses.jmh.fork_pair import JmhCase
from benchwhy.harnesses.jmh.profiling import explanation
from benchwhy.harnesses.jmh.profiling.recorder import Recorder, Recording
from benchwhy.jvm.stacks import Sample
from benchwhy.model.run import ForkPair, ForkResult, GroupMember, Plan, without_package
from benchwhy.system import console, machine

_FORKS, _FEWEST_FORKS = 16, 6
# No further fork is begun after this long.
_SECONDS = 120
_SECONDS_IN_TURNS = 0.6


@dataclass
class WatchedFork:
    """One fork's moments, each an iteration with a recording of its own."""

    seconds: float = 0
    blocks: list[Block] = field(default_factory=list)
    recordings: list[Recording] = field(default_factory=list)

    @property
    def moments(self) -> list[ForkResult]:
        """The result of each moment."""
        return [block.result for block in self.blocks]

    @property
    def whole(self) -> ForkResult:
        """The moments as the turns of one measurement."""
        members = [
            GroupMember(turns[0].threads, [turn.nanos[0] for turn in turns], [turn.operations[0] for turn in turns])
            for turns in zip(*(moment.roles for moment in self.moments), strict=True)
        ]
        return ForkResult(
            members,
            seconds=sum(moment.seconds for moment in self.moments),
            warmup_seconds=self.moments[0].warmup_seconds,
        )

    @property
    def wall(self) -> list[Sample]:
        """The wall-clock samples of all moments."""
        return [sample for each in self.recordings for sample in each.wall]

    @property
    def alloc(self) -> list[Sample]:
        """Their samples of allocation."""
        return [sample for each in self.recordings for sample in each.alloc]

    @property
    def allocated(self) -> float:
        """The bytes per operation."""
        return fmean(costs.bytes_per_operation(moment) or 0 for moment in self.moments)


def watch(
    jmh_case: JmhCase, plan: Plan, recordings: Recorder, count: int | None, *, may_keep: bool
) -> tuple[list[WatchedFork], ForkPair | None]:
    """Run each fork alone, as JMH would. If all can be kept frozen, time them in turns at the end."""
    [launch], start = jmh_case.launches, time.monotonic()
    watched, kept = list[WatchedFork](), list[ForkGroup]()
    with ExitStack() as alive:
        while len(watched) < (count or _FORKS) and (
            count or len(watched) < _FEWEST_FORKS or time.monotonic() < start + _SECONDS
        ):
            with ExitStack() as own:
                group = own.enter_context(jmh_case.start_forks([0], plan.heap))
                watched.append(_run_alone(group, plan, recordings))
                if len(watched) == 1:
                    may_keep = may_keep and _can_keep(group, watched[0], count or _FORKS)
                if may_keep:
                    group.forks[0].process.freeze()
                    kept.append(group)
                    alive.push(own.pop_all())
                else:
                    group.finish(torn_down=launch.mode == "ss")
            console.say(
                "Explaining {name}: fork {count}", name=without_package(launch.benchmark.name), count=len(watched)
            )
        return watched, _in_turns(kept, watched) if kept else None


def _run_alone(group: ForkGroup, plan: Plan, recordings: Recorder) -> WatchedFork:
    [fork], watched, start = group.forks, WatchedFork(), time.monotonic()
    warmup_seconds = warming.warm_up(group, plan, plan.warmup_operations or [0])
    for moment in range(1, plan.turns + 1):
        with recordings.record(fork) as made:
            is_last_shot = fork.launch.mode == "ss" and moment == plan.turns
            watched.blocks += group.take_turns(plan.turn_seconds, 1, last=is_last_shot, warmup_seconds=warmup_seconds)
        watched.recordings.append(made)
    watched.seconds = time.monotonic() - start
    return watched


def _can_keep(group: ForkGroup, first: WatchedFork, count: int) -> bool:
    """Tell whether so many forks fit in memory, and wait for nothing that would go on while they were frozen."""
    size = psutil.Process(group.forks[0].process.pid).memory_info().rss
    waits = 2 * sum(agreement.is_waiting(moment.cpu_demand) for moment in first.moments) > len(first.moments)
    return not waits and 1.5 * size * count < machine.free_memory()


def _in_turns(kept: Sequence[ForkGroup], watched: Sequence[WatchedFork]) -> ForkPair:
    group = ForkGroup([each.forks[0] for each in kept], flip=False)
    alone = [block.works_alone for fork in watched for block in fork.blocks]
    for fork in group.forks:
        fork.process.thaw()
    group.set_affinity(pinned=2 * sum(alone) > len(alone) and group.forks[0].launch.jmh.jdk.takes_processor_count)
    call_nanos = group.forks[0].launch.call_nanos(costs.nanos_per_operation(watched[0].whole))
    seconds = max(explanation.TURN_SECONDS, call_nanos / 1e9)
    blocks = group.take_turns(seconds, planning.turns_for(_SECONDS_IN_TURNS, seconds))
    group.finish()
    return ForkPair([block.result for block in blocks], 0)

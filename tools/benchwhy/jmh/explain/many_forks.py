"""Running many forks of one build under the profiler."""

import math
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

import psutil

from benchwhy.analysis import costs
from benchwhy.jmh.driver.interface import ForkSettings
from benchwhy.jmh.driver.jvm_case import JmhCase
from benchwhy.jmh.driver.jvm_fork import JvmFork
from benchwhy.jmh.explain.causes.recorded import WatchedFork
from benchwhy.jmh.explain.recorder import Recorder
from benchwhy.jmh.sampling import fork_group, plans, profiled_plans, warming
from benchwhy.jmh.sampling.fork_group import ForkGroup
from benchwhy.jmh.sampling.plans import Lockstep, PairPlan
from benchwhy.model.measurements import ForkPair
from benchwhy.model.names import without_package
from benchwhy.system import console, machine

_FORKS, _FEWEST_FORKS = 16, 6
# No further fork is begun after this long.
_SECONDS = 120
_SECONDS_IN_TURNS = 0.6
# The machine alone seldom makes one stretch of a fork so much slower than another.
_DISTORTED = 2.5


def watch(
    jmh_case: JmhCase, plan: PairPlan, in_turns: Lockstep | None, recordings: Recorder, count: int | None
) -> tuple[list[WatchedFork], ForkPair | None]:
    """Run each fork alone. With a plan for lockstep and memory enough, keep them all and then time them in turns."""
    [launch], end = jmh_case.launches, math.inf if count else time.monotonic() + _SECONDS
    watched, kept, wanted = list[WatchedFork](), list[ForkGroup[JvmFork]](), count or _FORKS
    with ExitStack() as alive:
        while len(watched) < wanted and (len(watched) < _FEWEST_FORKS or time.monotonic() < end):
            with ExitStack() as own:
                group = own.enter_context(fork_group.start(jmh_case, [0], ForkSettings(plan.heap)))
                watched.append(_run_alone(group, plan, recordings))
                if in_turns and not kept:
                    room = _room_for(group)
                    # Fewer forks in turns tell more than many that the machine's noise separates.
                    in_turns = in_turns if room >= (count or _FEWEST_FORKS) else None
                    wanted = min(wanted, room) if in_turns else wanted
                if in_turns:
                    group.forks[0].freeze()
                    kept.append(group)
                    alive.push(own.pop_all())
                else:
                    group.finish(torn_down=launch.mode == "ss")
            console.say(
                "Explaining {name}: fork {count}", name=without_package(launch.benchmark.name), count=len(watched)
            )
        return watched, _in_turns(kept, watched, in_turns) if in_turns else None


def _run_alone(group: ForkGroup[JvmFork], plan: PairPlan, recordings: Recorder) -> WatchedFork:
    [fork] = group.forks
    watched = WatchedFork(read_log=partial(recordings.log_text, fork.process.pid))
    start = time.monotonic()
    warmup_seconds = warming.warm_up(group, plan.warmup)
    for moment in range(1, plan.turns + 1):
        with recordings.record(fork) as made:
            is_last_shot = fork.launch.mode == "ss" and moment == plan.turns
            [block] = group.take_turns(plan.turn_seconds, 1, last=is_last_shot, warmup_seconds=warmup_seconds)
        watched.moments.append(block.result)
        watched.stacks.append(made.stacks)
    watched.seconds = time.monotonic() - start
    return watched


def _room_for(group: ForkGroup[JvmFork]) -> int:
    """Return how many forks of this one's size fit in memory, with a margin."""
    size: int = psutil.Process(group.forks[0].process.pid).memory_info().rss
    return int(machine.free_memory() / (1.25 * size))


def _in_turns(kept: Sequence[ForkGroup[JvmFork]], watched: Sequence[WatchedFork], plan: Lockstep) -> ForkPair | None:
    """Time the forks in turns, unless that changes their speeds, as when one is frozen while a timer holds its lock."""
    group = ForkGroup(kept[0].driver, [each.forks[0] for each in kept])
    seconds = max(profiled_plans.TURN_SECONDS, plan.turn_seconds)
    for fork in group.forks:
        fork.thaw()
    group.set_affinity(pinned=plan.pinned)
    results = [block.result for block in group.take_turns(seconds, plans.turns_for(_SECONDS_IN_TURNS, seconds))]
    group.finish()
    ratios = [
        costs.nanos_per_operation(result) / costs.nanos_per_operation(fork.whole)
        for result, fork in zip(results, watched, strict=True)
    ]
    return ForkPair(results, 0) if max(ratios) < _DISTORTED * min(ratios) else None

"""Counting calls in the edited methods, in a brief fork whose speed does not matter."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from benchwhy.config.settings import Project
from benchwhy.jmh.driver.interface import ForkSettings
from benchwhy.jmh.driver.jvm_case import JmhCase
from benchwhy.jmh.explain import call_counts
from benchwhy.jmh.explain.causes.edits import Calls
from benchwhy.jmh.sampling import fork_group
from benchwhy.jvm import stacks
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.notices import Notice, notice
from benchwhy.model.plan import Heap
from benchwhy.system import cache

_SET_UP_SECONDS = 0.05
_SECONDS = 0.3


class Counted(NamedTuple):
    """One side's calls per operation, which are 0 at a site that was not reached, and the methods that ran at all."""

    calls: Calls
    ran: set[str]


def on_both_sides(
    jmh_case: JmhCase, methods: Sequence[Sequence[str]], project: Project
) -> tuple[list[Counted], list[Notice]]:
    """Return each side's counts, or else a warning. Without them, an explanation may name another method."""
    try:
        return [_count(jmh_case, side, methods[side], project) for side in (0, 1)], []
    except (FailureError, UserError) as error:
        return [], [notice("calls-not-counted", error.failure)]


def _count(jmh_case: JmhCase, side: int, methods: Sequence[str], project: Project) -> Counted:
    """Count in some of a side's methods, named as `owner.signature`."""
    if not methods:
        return Counted({}, set())
    with cache.scratch() as scratch:
        flag = call_counts.flag(methods, scratch / "methods", project, jmh_case.launches[side].jmh.jdk)
        counting = jmh_case.with_launches(lambda launch: replace(launch, extra_flags=(flag,)))
        with fork_group.start(counting, [side], ForkSettings(Heap(own=True))) as group:
            [fork] = group.forks
            group.warm_up_iteration(_SET_UP_SECONDS)
            before = call_counts.read(fork.calls())
            fork.begin_iteration(_SECONDS, measured=True, last=True)
            operations = fork.await_iteration().all_operations
            after = call_counts.read(fork.calls())
            group.finish(torn_down=True)
    calls: dict[tuple[str, str], float] = defaultdict(float)
    for (method, called), number in after.items():
        # A lambda's calls are its holder's, but entering it is no call of the holder.
        if called or stacks.method_of(method) == method:
            calls[stacks.method_of(method), called] += (number - before[method, called]) / max(1, operations)
    return Counted(calls, {stacks.method_of(method) for method, _ in +after})

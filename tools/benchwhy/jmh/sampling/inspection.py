"""The inspection of a pilot's forks: what can make one of the benchmark's calls differ from the one before.

A call that finds the same objects as the last, and asks for no clock, file or random number, does the same work.
If that holds for all calls, nothing can begin later in a fork's life, and a short pair sees all that JMH would.
"""

from benchwhy.jmh.driver.interface import ForkType
from benchwhy.jmh.driver.replies import Snapshot
from benchwhy.jmh.sampling.fork_group import ForkGroup
from benchwhy.model.measurements import Inspection

# The owner of thread-local values and of system properties.
_NOBODY = "-"
_BRIEF_SECONDS = 0.001
# A fixture and the call after it may take this long, and this many calls, before they count as a phase of their own.
_FIXTURE_SECONDS = 0.02
_FIXTURE_CALLS = 4


def snapshots(group: ForkGroup[ForkType]) -> list[Snapshot]:
    """Take a snapshot of each fork, all at once."""
    for fork in group.forks:
        fork.begin_snapshot()
    return [fork.await_snapshot() for fork in group.forks]


def since(
    group: ForkGroup[ForkType], before: list[Snapshot], *, fixture_call_seconds: float | None
) -> list[Inspection]:
    """Return what has changed in each fork since some snapshots. The time of a call is given if there is a fixture."""
    if any(snapshot.state_bytes is None for snapshot in before):
        return [_of(snapshot, snapshot, is_reset=False) for snapshot in before]
    after = snapshots(group)
    resets = [False] * len(after) if fixture_call_seconds is None else _resets(group, after, fixture_call_seconds)
    return [
        _of(first, second, is_reset=is_reset) for first, second, is_reset in zip(before, after, resets, strict=True)
    ]


def _resets(group: ForkGroup[ForkType], usual: list[Snapshot], call_seconds: float) -> list[bool]:
    """Tell for each fork whether an iteration begins otherwise than it goes on. A new phase runs the fixtures."""
    for fork in group.forks:
        fork.begin_iteration(_BRIEF_SECONDS, measured=True)
    seconds = [fork.await_iteration().wall_nanos / 1e9 for fork in group.forks]
    fresh = snapshots(group)
    group.warm_up_iteration(_BRIEF_SECONDS)
    longest = _FIXTURE_SECONDS + _FIXTURE_CALLS * call_seconds
    forks = zip(seconds, usual, fresh, strict=True)
    return [took > longest or before.checksums != after.checksums for took, before, after in forks]


def _of(first: Snapshot, second: Snapshot, *, is_reset: bool) -> Inspection:
    """The first snapshot has the uses of the set-up and the warm-up, and the second those of the calls since."""
    owners = {owner for owner, _ in first.checksums.items() ^ second.checksums.items()}
    kinds = {kind for kind, _ in first.uses | second.uses}
    is_bounded = first.state_bytes is not None and second.state_bytes is not None
    has_grown = (second.state_bytes or 0) > (first.state_bytes or 0)
    return Inspection(
        varying=sorted(owners | {user for _, user in second.uses}),
        is_confined=is_bounded and not (has_grown or is_reset or second.has_threads or _NOBODY in owners),
        draws_random="random" in kinds,
        may_share_names="shared" in kinds,
        state_bytes=second.state_bytes,
    )

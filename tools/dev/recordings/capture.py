"""Runs benchwhy with the arguments after a name, and stores what its analysis was given under that name."""

import dataclasses
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from unittest.mock import patch

from msgspec import structs

from benchwhy import cli
from benchwhy.jmh.explain import locate
from benchwhy.jmh.explain.causes import change, contrasts, jit, suspects
from benchwhy.jmh.explain.causes.attribution import IsOwn, Pair
from benchwhy.jmh.explain.causes.recorded import ProfiledFork, Stacks, WatchedFork
from benchwhy.jmh.explain.causes.suspects import Locate, Ranking
from benchwhy.jvm.stacks import Frame, Sample
from benchwhy.model.findings import Explanation, Instability, JitDecision, Profile
from benchwhy.model.metrics import Comparison
from benchwhy.model.notices import Notice
from dev.recordings import stored, trimming


def main() -> None:
    """Store the recording, if its replay gives what the whole samples and logs gave."""
    name = sys.argv.pop(1)
    capture = _Capture()
    with (
        patch.object(change, "explain", capture.explain_change),
        patch.object(contrasts, "explain", capture.explain_build),
        patch.object(jit, "of_lone_fork", capture.of_lone_fork),
        suppress(SystemExit),
    ):
        cli.main()
    if not capture.made:
        sys.exit("The run explained nothing, so nothing is stored.")
    [(recording, expected)] = capture.made
    if (replayed := recording.replay()) != expected:
        sys.exit(f"The trimmed recording gives\n{replayed}\nwhere the run gave\n{expected}")
    file = stored.save(name, recording)
    print(f"Stored {file.name}: {file.stat().st_size} bytes.")


class _Capture:
    """Stand-ins for the three analyses. Each calls the real one, and keeps its input."""

    def __init__(self) -> None:
        self.made: list[tuple[stored.Recording, object]] = []  # Each with the result of the run.
        self._explain_change = change.explain
        self._explain_build = contrasts.explain
        self._of_lone_fork = jit.of_lone_fork

    def explain_change(
        self, profiled: change.ProfiledChange, metric: Comparison | None, ranking: Ranking | None, located: Locate
    ) -> tuple[Explanation, list[Pair]]:
        with patch.object(locate, "suspects", wraps=locate.suspects) as locating:
            result = self._explain_change(profiled, metric, ranking, located)
        if metric is None or ranking is None:
            return result
        sources: locate.Sources = locating.call_args.args[0]
        owners = {_owner(name) for each in ranking.candidates for name in (each.method, each.old_method)}
        pairs = [[_fork(fork, profiled.is_own) for fork in pair] for pair in profiled.pairs]
        recording = stored.Change(
            trials=list(profiled.trials),
            pairs=pairs,
            edits=profiled.edits,
            own_frames=_own_frames((fork.stacks for pair in pairs for fork in pair), profiled.is_own),
            metric=metric,
            sides=[_side(sources, side, owners) for side in (0, 1)],
            libraries={owner: sources.upgraded(owner) for owner in sorted(owners)},
        )
        self.made.append((recording, structs.replace(result[0])))
        return result

    def explain_build(self, build: contrasts.WatchedBuild, located: Locate) -> Instability:
        forks = [_moments(fork, build.is_own) for fork in build.forks]
        own_frames = _own_frames((stacks for fork in forks for stacks in fork.stacks), build.is_own)
        recording = stored.Build(forks, build.turns, own_frames)
        self.made.append((recording, self._explain_build(build, suspects.without_places)))
        return self._explain_build(build, located)

    def of_lone_fork(
        self, wall: Sequence[Sample], log_text: str, flags: Sequence[str], is_own: IsOwn
    ) -> tuple[list[JitDecision], list[Notice]]:
        decisions, warnings = self._of_lone_fork(wall, log_text, flags, is_own)
        kept = trimming.wall(wall, is_own)
        recording = stored.LoneFork(kept, trimming.log(log_text, kept), _own_frames([Stacks(wall=kept)], is_own))
        self.made.append((recording, Profile("jit", jit=decisions, warnings=warnings)))
        return decisions, warnings


def _fork(fork: ProfiledFork, is_own: IsOwn) -> stored.Fork:
    stacks = trimming.stacks(fork.stacks, is_own)
    log = trimming.log(fork.read_log(), stacks.wall)
    return stored.Fork(fork.result, fork.nanos, fork.unit_nanos, fork.is_throughput, stacks, log)


def _moments(fork: WatchedFork, is_own: IsOwn) -> stored.Moments:
    stacks = [trimming.stacks(each, is_own) for each in fork.stacks]
    return stored.Moments(fork.moments, stacks, trimming.log(fork.read_log(), fork.wall))


def _own_frames(stretches: Iterable[Stacks], is_own: IsOwn) -> set[Frame]:
    samples = (sample for each in stretches for sample in (*each.wall, *each.alloc, *each.focus))
    return {frame for sample in samples for frame in sample.frames if is_own(frame)}


def _owner(method: str) -> str:
    return method.rpartition(".")[0]


def _side(sources: locate.Sources, side: int, owners: set[str]) -> stored.Side:
    """Return the methods of some classes. Of a library's, only the names are kept."""
    kept = stored.Side({}, {})
    tree = sources.trees[side]
    for name, method in sources.methods[side].items():
        if _owner(name) not in owners:
            continue
        if method.file is None or tree is None:
            kept.methods[name] = dataclasses.replace(method, file=None, parts={})
        else:
            kept.methods[name] = dataclasses.replace(method, file=method.file.relative_to(tree))
            kept.files[method.file.relative_to(tree).as_posix()] = method.file.read_bytes()
    return kept


if __name__ == "__main__":
    main()

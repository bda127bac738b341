"""Finding suspects in the source or in a library: their lines, and whether the change touches them."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jmh.explain import libraries
from benchwhy.jmh.explain.causes import hunks, kinds
from benchwhy.jmh.explain.causes.suspects import Candidate
from benchwhy.jmh.explain.changed_methods import Method
from benchwhy.model.findings import Dependency, SourceLine, Suspect

_MOST_WITH_LINES = 3


@dataclass(frozen=True)
class Sources:
    """The code of two sides. `methods` and `trees` have an entry for each, and a jar has no tree."""

    methods: Sequence[Mapping[str, Method]]
    trees: Sequence[Path | None]
    edited: Set[str]
    upgraded: Callable[[str], Dependency | None]  # Returns a class's library, if its version differs.


def sources_of(builds: Sequence[JmhBuild], methods: Sequence[Mapping[str, Method]], edited: Set[str]) -> Sources:
    """Return the code of two builds."""
    base, head = (jmh.build for jmh in builds)
    return Sources(methods, [base.tree, head.tree], edited, partial(libraries.upgraded, base.classpath, head.classpath))


def suspects(sources: Sources, candidates: Sequence[Candidate]) -> list[Suspect]:
    """Return the suspects with their places."""
    located = [_locate(candidate, sources) for candidate in candidates]
    return [*located[:_MOST_WITH_LINES], *(replace(suspect, lines=[]) for suspect in located[_MOST_WITH_LINES:])]


def _locate(candidate: Candidate, sources: Sources) -> Suspect:
    methods = sources.methods
    old = methods[0].get(candidate.old_method)
    new = methods[1].get(candidate.method)
    shown = new or old
    if shown is None:
        return candidate.suspect
    tree = sources.trees[1 if new else 0]
    suspect = replace(candidate.suspect, touched=candidate.method in sources.edited)
    gain = suspect.nanos.estimate
    if shown.file is None or tree is None:
        costs = candidate.head_lines if new else candidate.base_lines
        line = max(
            costs, key=lambda at: (candidate.head_lines.get(at, 0) - candidate.base_lines.get(at, 0)) / gain, default=0
        )
        dependency = sources.upgraded(candidate.method.rpartition(".")[0]) if suspect.touched else None
        return replace(_with_cause(suspect, []), line=line or None, dependency=dependency)
    # A method that one side lacks is shown in that side's version of its file, if there is one.
    files = [_file(side, method, candidate.method) for side, method in zip(methods, (old, new), strict=True)]
    before, after = (
        hunks.Version(text, _numbers(method, costs), costs)
        for text, method, costs in zip(files, (old, new), (candidate.base_lines, candidate.head_lines), strict=True)
    )
    diff = hunks.of_file(before, after)
    places = hunks.in_method(diff, before, after)
    own = [diff[place] for place in places]
    return replace(
        _with_cause(suspect, own),
        file=shown.file.relative_to(tree).as_posix(),
        line=hunks.guilty_line(own, gain),
        lines=hunks.excerpt(diff, places, gain),
    )


def _with_cause(suspect: Suspect, lines: Sequence[SourceLine]) -> Suspect:
    in_edits = sum(line.head - line.base for line in lines if hunks.is_edited(line))
    decisions = {decision.kind for decision in suspect.jit}
    return replace(suspect, cause=kinds.with_decisions(suspect.cause, decisions, in_edits / suspect.nanos.estimate))


def _file(side: Mapping[str, Method], method: Method | None, name: str) -> list[str]:
    owner = name.rpartition(".")[0].partition("$")[0]
    method = method or next((each for other, each in side.items() if other.rpartition(".")[0] == owner), None)
    # javac counts lines at CR, LF and CR LF alone, as bytes.splitlines does.
    return (
        [line.decode("utf-8-sig", "replace") for line in method.file.read_bytes().splitlines()]
        if method and method.file
        else []
    )


def _numbers(method: Method | None, costs: Mapping[int, float]) -> set[int]:
    """Return the lines of the overloads that were edited or sampled."""
    if method is None:
        return set()
    parts = (
        facts
        for name, facts in method.parts.items()
        if name in method.edited or not costs.keys().isdisjoint(facts.lines)
    )
    return {line for facts in parts for line in facts.lines}

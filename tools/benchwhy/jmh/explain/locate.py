"""Finding suspects in the source or in a library: their lines, and whether the change touches them."""

from collections.abc import Mapping, Sequence, Set

from msgspec.structs import replace

from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jmh.explain import libraries
from benchwhy.jmh.explain.causes import hunks
from benchwhy.jmh.explain.causes.suspects import Candidate
from benchwhy.jmh.explain.changed_methods import Method
from benchwhy.model.findings import SourceLine, Suspect

_MOST_WITH_LINES = 3


def suspects(
    candidates: Sequence[Candidate],
    methods: Sequence[Mapping[str, Method]],
    edited: Set[str],
    builds: Sequence[JmhBuild],
) -> list[Suspect]:
    """Return the suspects with their places. `methods` and `builds` have an entry for each side."""
    located = [_locate(candidate, methods, builds, touched=candidate.method in edited) for candidate in candidates]
    return [*located[:_MOST_WITH_LINES], *(replace(suspect, lines=[]) for suspect in located[_MOST_WITH_LINES:])]


def _locate(
    candidate: Candidate, methods: Sequence[Mapping[str, Method]], builds: Sequence[JmhBuild], *, touched: bool
) -> Suspect:
    suspect, old, new = candidate.suspect, methods[0].get(candidate.old_method), methods[1].get(candidate.method)
    shown, tree = (new, builds[1].build.tree) if new else (old, builds[0].build.tree)
    if shown is None:
        return suspect
    gain, suspect = suspect.nanos.estimate, replace(suspect, touched=touched)
    if shown.file is None or tree is None:
        base, head = (jmh.build.classpath for jmh in builds)
        costs = candidate.head_lines if new else candidate.base_lines
        line = max(
            costs, key=lambda at: (candidate.head_lines.get(at, 0) - candidate.base_lines.get(at, 0)) / gain, default=0
        )
        dependency = libraries.upgraded(base, head, candidate.method.rpartition(".")[0]) if touched else None
        return replace(_with_cause(suspect, []), line=line or None, dependency=dependency)
    # A method that one side lacks is shown in that side's version of its file, if there is one.
    files = [_file(side, method, candidate.method) for side, method in zip(methods, (old, new), strict=True)]
    before, after = (
        hunks.Version(text, _numbers(method, other, costs), costs)
        for text, method, other, costs in zip(
            files, (old, new), (new, old), (candidate.base_lines, candidate.head_lines), strict=True
        )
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
    """Put a change down to the JIT if it decided otherwise, and the edited lines do not account for the cost."""
    edited = sum(line.head - line.base for line in lines if hunks.is_edited(line))
    kinds = {decision.kind for decision in suspect.jit}
    causes = {"cpu", *(("alloc", "gc") if "escape" in kinds else ())}
    is_jit = kinds and suspect.cause in causes and edited / suspect.nanos.estimate < 1 / 2
    return replace(suspect, cause="jit") if is_jit or kinds & {"too-large", "deoptimisation"} else suspect


def _file(side: Mapping[str, Method], method: Method | None, name: str) -> list[str]:
    owner = name.rpartition(".")[0].partition("$")[0]
    method = method or next((each for other, each in side.items() if other.rpartition(".")[0] == owner), None)
    # javac counts lines at CR, LF and CR LF alone, as bytes.splitlines does.
    return (
        [line.decode("utf-8-sig", "replace") for line in method.file.read_bytes().splitlines()]
        if method and method.file
        else []
    )


def _numbers(method: Method | None, other: Method | None, costs: Mapping[int, float]) -> set[int]:
    """Return the lines of the overloads that were edited or sampled."""
    if method is None:
        return set()
    edited = method.unlike(other)
    parts = (
        facts for name, facts in method.parts.items() if name in edited or not costs.keys().isdisjoint(facts.lines)
    )
    return {line for facts in parts for line in facts.lines}

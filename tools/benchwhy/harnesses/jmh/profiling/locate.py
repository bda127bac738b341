"""Finding suspects in the source: their file and line, and whether the change touches them."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

from msgspec.structs import replace

from benchwhy.analysis.suspects import Candidate
from benchwhy.harnesses.jmh.profiling.source_index import Method, SourceIndex
from benchwhy.impact.bytecode import BytecodeReader
from benchwhy.model.findings import Suspect

# Of two methods that gained about as much, the one that was edited is the likelier cause of the other.
_TOUCHED_WEIGHT = 2


def suspects(
    candidates: Sequence[Candidate], base: SourceIndex, head: SourceIndex, reader: BytecodeReader | None
) -> list[Suspect]:
    """Return the suspects, best first. Without a reader of bytecode they have no place in the source."""
    old = base.methods((candidate.old_method for candidate in candidates), reader) if reader else {}
    new = head.methods((candidate.method for candidate in candidates), reader) if reader else {}
    located = [
        _locate(candidate, old.get(candidate.old_method), new.get(candidate.method), base, head)
        for candidate in candidates
    ]
    return sorted(located, key=lambda suspect: -suspect.share * (_TOUCHED_WEIGHT if suspect.touched else 1))


def _locate(
    candidate: Candidate, old: Method | None, new: Method | None, base: SourceIndex, head: SourceIndex
) -> Suspect:
    shown, tree = (new, head.tree) if new else (old, base.tree)
    if shown is None:
        return candidate.suspect
    kept = _kept_lines(old.file, new.file) if old and new and old.file and new.file else {}
    sign = 1 if candidate.suspect.nanos.estimate > 0 else -1
    before, after = candidate.base_lines, candidate.head_lines
    gains = {line: sign * (after.get(line, 0) - before.get(kept.get(line, -1), 0)) for line in shown.lines}
    if new is None:
        gains = {line: before.get(line, 0) for line in shown.lines}
    touched = old is None or new is None or old.code != new.code
    # Samples land a few instructions late, so of an edited method only the edited lines are considered.
    edited = {line: gain for line, gain in gains.items() if line not in kept} if touched else {}
    lines = edited or gains
    same_work_slower = sum(edited.values()) < sum(gains.values()) / 2
    is_jit = candidate.suspect.cause == "cpu" and candidate.compiled_worse and same_work_slower
    return replace(
        candidate.suspect,
        cause="jit" if is_jit else candidate.suspect.cause,
        file=shown.file.relative_to(tree).as_posix() if shown.file else None,
        line=max(sorted(lines), key=lines.__getitem__, default=None),
        touched=touched,
    )


def _kept_lines(old: Path, new: Path) -> dict[int, int]:
    """Return the old number of each line that has not changed."""
    before, after = ([line.strip() for line in file.read_bytes().splitlines()] for file in (old, new))
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return {block.b + offset: block.a + offset for block in blocks for offset in range(1, block.size + 1)}

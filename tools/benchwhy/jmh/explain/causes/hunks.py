"""The lines of a diff that matter to a suspect, with the cost of each."""

from collections.abc import Mapping, Sequence, Set
from difflib import SequenceMatcher
from typing import NamedTuple

from benchwhy.model.findings import SourceLine

_CONTEXT = 2
_MOST_LINES = 30
_LEAST_PART = 0.1


class Version(NamedTuple):
    """A method on one side: its file's lines, the numbers of its own, and what those cost."""

    text: Sequence[str]
    numbers: Set[int]
    costs: Mapping[int, float]


def of_file(base: Version, head: Version) -> list[SourceLine]:
    """Return the whole diff of a file. A line that was only indented otherwise is unchanged."""
    before, after = ([line.strip() for line in side.text] for side in (base, head))
    rows: list[tuple[int | None, int | None]] = []
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(
        None, before, after, autojunk=False
    ).get_opcodes():
        old, new = range(old_start + 1, old_end + 1), range(new_start + 1, new_end + 1)
        if tag == "equal":
            rows += zip(old, new, strict=True)
        else:
            rows += [*((number, None) for number in old), *((None, number) for number in new)]
    return [
        SourceLine(
            (head.text[new - 1] if new else base.text[(old or 0) - 1]).rstrip(),
            old,
            new,
            base.costs.get(old, 0) if old else 0,
            head.costs.get(new, 0) if new else 0,
        )
        for old, new in rows
    ]


def is_edited(line: SourceLine) -> bool:
    """Tell whether only one side has a line."""
    return line.base_number is None or line.head_number is None


def in_method(lines: Sequence[SourceLine], base: Version, head: Version) -> list[int]:
    """Return the places of a method's lines in a diff. Its modifiers are on the line before its first statement."""
    old, new = ({*side.numbers, *(number - 1 for number in side.numbers)} for side in (base, head))
    return [place for place, line in enumerate(lines) if line.base_number in old or line.head_number in new]


def guilty_line(lines: Sequence[SourceLine], gain: float) -> int | None:
    """Return the number of the line that gained most. Samples land a little late, so an edited line is preferred."""
    kept = [line for line in lines if line.head_number]
    deleted = max((line for line in lines if not line.head_number), key=lambda line: -line.base / gain, default=None)
    if deleted and kept and -deleted.base / gain > 1 / 2 and not any(map(is_edited, kept)):
        return next((line for line in lines[lines.index(deleted) :] if line.head_number), kept[-1]).head_number
    shown = [line for line in kept if is_edited(line)] or kept or lines
    best = max(shown, key=lambda line: (line.head - line.base) / gain, default=None)
    return best.head_number or best.base_number if best else None


def excerpt(lines: Sequence[SourceLine], places: Sequence[int], gain: float) -> list[SourceLine]:
    """Return the costly and the edited lines among some `places`, with their neighbours."""
    parts = {place: abs((lines[place].head - lines[place].base) / gain) for place in places}
    wanted = [place for place in places if parts[place] >= _LEAST_PART or is_edited(lines[place])]
    shown: set[int] = set()
    for place in sorted(wanted, key=lambda place: -parts[place]):
        around = shown | set(range(max(0, place - _CONTEXT), min(len(lines), place + _CONTEXT + 1)))
        shown = around if len(around) <= _MOST_LINES else shown
    return [lines[place] for place in sorted(shown)]

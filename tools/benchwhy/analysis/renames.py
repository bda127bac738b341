"""Matching the methods of two sides, when a change renames some, extracts them or inlines them by hand."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from benchwhy.analysis import attribution
from benchwhy.analysis.attribution import AttributedSample

# A method with less of the whole is too seldom sampled to say that the other side lacks it.
_LEAST_SHARE = 0.005


@dataclass
class Matching:
    """`new_names` are the head's names for the base's methods. `folded` methods count as part of their callers."""

    new_names: dict[str, str] = field(default_factory=dict)
    folded: set[str] = field(default_factory=set)

    def apply(self, listed: Sequence[AttributedSample]) -> list[AttributedSample]:
        """Return charges of either side under the common names."""
        if not self.new_names and not self.folded:
            return list(listed)
        paths = ([frame for frame in charge.path if frame.name not in self.folded] for charge in listed)
        return [
            replace(
                charge, path=tuple(frame._replace(name=self.new_names.get(frame.name, frame.name)) for frame in path)
            )
            for charge, path in zip(listed, paths, strict=True)
        ]


def match(base: Sequence[AttributedSample], head: Sequence[AttributedSample]) -> Matching:
    """Explain the methods that only one side has, from the outermost inwards."""
    matching = Matching()
    while _rename_one(matching, matching.apply(base), matching.apply(head)):
        pass
    while any(_fold_one(matching, *map(matching.apply, sides)) for sides in ((base, head), (head, base))):
        pass
    return matching


def _only_in(side: Sequence[AttributedSample], other: Sequence[AttributedSample]) -> dict[str, float]:
    costs, others = attribution.by_method(side, inclusive=True), attribution.by_method(other, inclusive=True)
    least = _LEAST_SHARE * sum(charge.amount for charge in side)
    return {name: cost for name, cost in costs.items() if name not in others and cost > least}


def _rename_one(matching: Matching, base: Sequence[AttributedSample], head: Sequence[AttributedSample]) -> bool:
    """A method takes the place of one that vanished, if it has the same caller or the same name in another class."""
    gone, come = _only_in(base, head), _only_in(head, base)
    old_callers, new_callers = attribution.usual_callers(base), attribution.usual_callers(head)
    candidates = [
        (not same_name, abs(gone[old] - come[new]) / (gone[old] + come[new]), old, new)
        for old in gone
        for new in come
        if (same_name := old.rpartition(".")[2] == new.rpartition(".")[2])
        or old_callers.get(old) == new_callers.get(new)
    ]
    if candidates:
        *_, old, new = min(candidates)
        matching.new_names[old] = new
    return bool(candidates)


def _fold_one(matching: Matching, side: Sequence[AttributedSample], other: Sequence[AttributedSample]) -> bool:
    """A method was cut out of its caller if, on the side that lacks it, the caller has most of its cost."""
    own, others, callers = attribution.by_method(side), attribution.by_method(other), attribution.usual_callers(side)
    for name in _only_in(side, other):
        caller = callers.get(name, "")
        if others.get(caller, 0) - own.get(caller, 0) > own.get(name, 0) / 2 and caller:
            matching.folded.add(name)
            return True
    return False

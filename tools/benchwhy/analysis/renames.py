"""Matching the methods of two sides, when a change renames some, extracts them or inlines them by hand."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from benchwhy.analysis import attribution
from benchwhy.analysis.attribution import AttributedSample
from benchwhy.jvm.stacks import Frame

# A method with less of the whole is too seldom sampled to say that the other side lacks it.
_LEAST_SHARE = 0.005


@dataclass
class Matching:
    """The common names of two sides' methods."""

    new_names: dict[str, str] = field(default_factory=dict)  # The head's name for each renamed method of the base.
    folded: set[str] = field(default_factory=set)  # The methods that count as part of their callers.

    def apply(self, samples: Sequence[AttributedSample]) -> list[AttributedSample]:
        """Return either side's samples under the common names."""
        if not self.new_names and not self.folded:
            return list(samples)
        return [replace(sample, path=self._common_path(sample.path)) for sample in samples]

    def _common_path(self, path: Sequence[Frame]) -> tuple[Frame, ...]:
        kept = (frame for frame in path if frame.name not in self.folded)
        return tuple(frame._replace(name=self.new_names.get(frame.name, frame.name)) for frame in kept)


def match(base: Sequence[AttributedSample], head: Sequence[AttributedSample]) -> Matching:
    """Match the methods that only one side has, from the outermost inwards."""
    matching = Matching()
    while _rename_one(matching, matching.apply(base), matching.apply(head)):
        pass
    while any(_fold_one(matching, *map(matching.apply, sides)) for sides in ((base, head), (head, base))):
        pass
    return matching


def _only_in(side: Sequence[AttributedSample], other: Sequence[AttributedSample]) -> dict[str, float]:
    costs, others = attribution.by_method(side, inclusive=True), attribution.by_method(other, inclusive=True)
    least = _LEAST_SHARE * sum(sample.amount for sample in side)
    return {name: cost for name, cost in costs.items() if name not in others and cost > least}


def _rename_one(matching: Matching, base: Sequence[AttributedSample], head: Sequence[AttributedSample]) -> bool:
    """Match one added method with a removed one that has its caller, or its name in another class."""
    removed, added = _only_in(base, head), _only_in(head, base)
    old_callers, new_callers = attribution.usual_callers(base), attribution.usual_callers(head)
    candidates = [
        (not same_name, abs(removed[old] - added[new]) / (removed[old] + added[new]), old, new)
        for old in removed
        for new in added
        if (same_name := old.rpartition(".")[2] == new.rpartition(".")[2])
        or old_callers.get(old) == new_callers.get(new)
    ]
    if candidates:
        *_, old, new = min(candidates)
        matching.new_names[old] = new
    return bool(candidates)


def _fold_one(matching: Matching, side: Sequence[AttributedSample], other: Sequence[AttributedSample]) -> bool:
    """Fold one extracted method into its caller: on the side that lacks it, the caller has most of its cost."""
    costs, other_costs = attribution.by_method(side), attribution.by_method(other)
    callers = attribution.usual_callers(side)
    for name in _only_in(side, other):
        caller = callers.get(name, "")
        if other_costs.get(caller, 0) - costs.get(caller, 0) > costs.get(name, 0) / 2 and caller:
            matching.folded.add(name)
            return True
    return False

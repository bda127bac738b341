"""The method to blame for each sample: the innermost edited one on its stack, or else the innermost of the project.

An edited method is thus blamed for the unchanged code that it calls, and every sample counts once.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import pairwise

from benchwhy.jmh.explain.causes import attribution
from benchwhy.jmh.explain.causes.attribution import AttributedSample, Pair
from benchwhy.jmh.explain.causes.edits import Edits
from benchwhy.jmh.explain.causes.jit import Finding
from benchwhy.jvm.stacks import Frame

# A new method took over its caller's work if the caller became cheaper by this part of the new method's cost.
_MOVED_PART = 0.2
_MORE_CALLS = 1.15
_INVALIDATING = {"setTarget", "invalidateAll", "defineClass", "redefineClasses", "retransformClasses"}


@dataclass(frozen=True)
class Blame:
    """The rule by which each sample is attributed to the innermost method of `blamed` on its stack.

    `on_behalf` moves a method's samples to the edit that slowed it.
    """

    blamed: Set[str] = frozenset()
    on_behalf: Mapping[str, str] = field(default_factory=dict)
    everything: str | None = None  # A method that is also blamed for the stacks on which it is not.

    def method_for(self, path: Sequence[str]) -> str:
        """Return the method that is blamed for a stack of the project's methods."""
        name = next((name for name in reversed(path) if name in self.blamed), self.everything or "".join(path[-1:]))
        return self.on_behalf.get(name, name)

    def apply(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Return the pairs with each path ending at the method that is blamed."""
        return [(attribution.mapped(base, self._cut), attribution.mapped(head, self._cut)) for base, head in pairs]

    def _cut(self, sample: AttributedSample) -> AttributedSample:
        names = [frame.name for frame in sample.path]
        if not (method := self.method_for(names)):
            return sample
        if method in names:
            end = len(names) - names[::-1].index(method)
            return replace(sample, path=sample.path[:end], callees=sample.callees[:end])
        return replace(sample, path=(Frame(method, 0, ""),), callees=("".join(names[-1:]),))


def renamed(pairs: Sequence[Pair], new_names: Mapping[str, str]) -> list[Pair]:
    """Return the pairs with the head's names on both sides."""

    def rename(sample: AttributedSample) -> AttributedSample:
        path = tuple(frame._replace(name=new_names.get(frame.name, frame.name)) for frame in sample.path)
        return replace(sample, path=path, callees=tuple(new_names.get(name, name) for name in sample.callees))

    return [(attribution.mapped(base, rename) if new_names else base, head) for base, head in pairs]


def assign(pairs: Sequence[Pair], edits: Edits, findings: Sequence[Finding], *, slow: int) -> Blame:
    """Choose whom to blame. `slow` is the side that costs more, and `findings` are the JIT's decisions against it."""
    if any(finding.decision.kind == "deoptimisation" for finding in findings) and (cause := _invalidator(edits, slow)):
        return Blame({cause}, everything=cause)
    sides = [[sample for pair in pairs for sample in pair[side].parts] for side in (0, 1)]
    blamed = set(edits.changed - _merely_called_more(sides, edits, slow))
    on_behalf = {
        method: finding.path[-1]
        for finding in reversed(findings)
        if finding.decision.kind == "inlining" and finding.has_grown and not blamed.isdisjoint(finding.path[-1:])
        for method in _slowed_by_call(finding.unit, sides[slow], edits) - blamed
    }
    blamed |= on_behalf.keys()
    blamed |= {finding.path[-1] for finding in findings if finding.decision.kind == "megamorphic" and finding.path}
    blame = Blame(blamed, on_behalf)
    return replace(blame, blamed=blamed | _new_work(sides, blame, edits.added if slow else edits.removed, slow))


def _slowed_by_call(unit: Sequence[str], samples: Sequence[AttributedSample], edits: Edits) -> set[str]:
    """Return the methods of one piece of compiled code, all of which a call that is not inlined can slow.

    That includes what an edited method among them inlines, unless its edit has changed how often that is called.
    """
    inlined = {
        (caller.name, callee.name)
        for sample in samples
        for caller, callee in pairwise(sample.path)
        if caller.name in unit and callee.tier == "i"
    }
    counts = {callee: edits.counts(caller, callee) or (1, 1) for caller, callee in inlined}
    return {*unit, *(callee for callee, pair in counts.items() if max(pair) <= _MORE_CALLS * min(pair))}


def _invalidator(edits: Edits, slow: int) -> str | None:
    """Return the edited method that has begun to make HotSpot discard compiled code, which slows all of that code."""
    fast_calls, slow_calls = (edits.calls[side] if edits.calls else {} for side in (1 - slow, slow))
    # Such a call is rare, so a new one counts even if it was not made while the calls were counted.
    more = (key for key, count in slow_calls.items() if count > _MORE_CALLS * fast_calls.get(key, -1))
    return min((method for method, called in more if called in _INVALIDATING and method in edits.methods), default=None)


def _merely_called_more(sides: Sequence[Sequence[AttributedSample]], edits: Edits, slow: int) -> set[str]:
    """Return the edited methods whose cost grew mostly because another edited method leads to more calls."""
    fast_costs, slow_costs = (attribution.by_method(sides[side], inclusive=True) for side in (1 - slow, slow))
    callers, found = attribution.usual_callers(sides[slow], edits.methods), set()
    for method in edits.changed:
        if callers.get(method) and (counts := edits.counts(method)):
            few, many, before = counts[1 - slow], counts[slow], fast_costs.get(method, 0)
            from_calls = before * (many / few - 1) if few else slow_costs[method]
            if many > _MORE_CALLS * few and from_calls > (slow_costs[method] - before) / 2:
                found.add(method)
    return found


def _new_work(sides: Sequence[Sequence[AttributedSample]], blame: Blame, new: Set[str], slow: int) -> set[str]:
    """Return the outermost of the methods that only the slow side has, unless they took over their callers' work."""
    callers = attribution.usual_callers(sides[slow], {*blame.blamed, *new})
    outermost = {method for method in new if method in callers and callers[method] not in new}
    trial = replace(blame, blamed={*blame.blamed, *outermost})
    costs: list[dict[str, float]] = [{}, {}]
    for side, samples in zip(costs, sides, strict=True):
        for sample in samples:
            method = trial.method_for([frame.name for frame in sample.path])
            side[method] = side.get(method, 0) + sample.amount

    def saved(caller: str) -> float:
        return costs[1 - slow].get(caller, 0) - costs[slow].get(caller, 0) if caller else 0

    return {method for method in outermost if saved(callers[method]) <= _MOVED_PART * costs[slow].get(method, 0)}

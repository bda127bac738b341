"""The methods that account for a change, from the cost breakdowns of several pairs of forks."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from msgspec import structs

from benchwhy.jmh.explain.causes import attribution, blame, gains, kinds
from benchwhy.jmh.explain.causes.attribution import AttributedSample, CostBreakdown, Pair
from benchwhy.jmh.explain.causes.blame import Blame
from benchwhy.jmh.explain.causes.edits import Edits
from benchwhy.jmh.explain.causes.jit import Finding
from benchwhy.jvm import stacks
from benchwhy.model.findings import Callee, Interval, Shift, Suspect

_LEAST_SHARE = 0.1
_LEAST_BACKGROUND_SHIFT = 0.01
_MOST_SHOWN = 5
_MOST_CALLEES = 3
# Of two methods that gained about as much, the one that was edited is the likelier cause of the other.
_EDITED_WEIGHT = 2
_LEAST_BYTES = 4

_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True)
class Candidate:
    """A suspect, and what is needed to find it in the source. `method` is the name in the class file."""

    suspect: Suspect
    method: str
    old_method: str
    base_lines: dict[int, float]
    head_lines: dict[int, float]


# Returns the candidates' suspects, each with its place in the source.
Locate = Callable[[Sequence[Candidate]], list[Suspect]]


def without_places(candidates: Sequence[Candidate]) -> list[Suspect]:
    """Return the suspects as they are, where the source cannot be read."""
    return [candidate.suspect for candidate in candidates]


@dataclass(frozen=True)
class Ranking:
    """The candidates, best first, with the rule that gives them their costs and the pairs under that rule."""

    candidates: list[Candidate]
    blame: Blame
    pairs: list[Pair]

    def shifts(self, measure: gains.Measure, *, in_bytes: bool = False) -> list[Shift]:
        """Return the largest certain changes in what the methods allocate, or wait for."""
        least = _LEAST_BYTES if in_bytes else _LEAST_SHARE * abs(gains.whole(self.pairs))
        found = gains.certain(self.pairs, measure, least)
        largest = sorted(found, key=lambda name: -abs(found[name].estimate))[:_MOST_SHOWN]
        return [Shift(stacks.readable(name), found[name]) for name in largest]


def rank(pairs: Sequence[Pair], edits: Edits, findings: Sequence[Finding] = ()) -> Ranking:
    """Rank the methods behind a change that is known to be real. The best are named even if they are in doubt."""
    pairs = _drop_steady_background(blame.renamed(pairs, edits.new_names))
    ranking = _ranked(pairs, blame.assign(pairs, edits, findings, slow=int(gains.whole(pairs) > 0)), edits, findings)
    is_unedited = not ranking.candidates or ranking.candidates[0].method not in edits.methods
    if is_unedited and (only := edits.only_cause):
        ranking = _ranked(pairs, Blame({only}, everything=only), edits, findings)
        indirect = [replace(each, suspect=structs.replace(each.suspect, indirect=True)) for each in ranking.candidates]
        return replace(ranking, candidates=indirect)
    return ranking


def _drop_steady_background(pairs: Sequence[Pair]) -> list[Pair]:
    """Drop background methods whose share stayed, since an always busy thread seems to grow with any slowdown."""

    def shares(side: CostBreakdown) -> dict[str, float]:
        amounts = attribution.by_method([sample for sample in side.parts if sample.background])
        return {name: amount / (side.total or 1) for name, amount in amounts.items()}

    def kept(side: CostBreakdown) -> CostBreakdown:
        return replace(side, parts=[part for part in side.parts if not part.background or part.path[-1].name in moved])

    moved = gains.certain(pairs, shares, _LEAST_BACKGROUND_SHIFT)
    return [(kept(base), kept(head)) for base, head in pairs]


def _ranked(pairs: Sequence[Pair], rule: Blame, edits: Edits, findings: Sequence[Finding]) -> Ranking:
    blamed, whole = rule.apply(pairs), gains.whole(pairs)
    if not whole:
        return Ranking([], rule, blamed)
    own, inclusive = (
        gains.of(blamed, measure, _LEAST_SHARE * abs(whole) / 2) for measure in (gains.own, gains.inclusive)
    )
    # What an unedited method gained at the expense of those that it calls has only moved.
    for name in own.keys() - rule.blamed:
        own[name] = min(own[name], inclusive[name], key=lambda gain: gain.estimate / whole)
    order = sorted(own, key=lambda name: -own[name].estimate / whole * (_EDITED_WEIGHT if name in edits.methods else 1))
    large = [name for name in order if own[name].estimate / whole >= _LEAST_SHARE]
    best = large or [name for name in order[:1] if own[name].estimate / whole > 0]
    # Beside certain suspects, one in doubt is worth naming only if it is larger than they are.
    last = max((place for place, name in enumerate(best) if gains.is_certain(own[name])), default=len(best))
    allocated, candidates = gains.certain(blamed, gains.allocated, _LEAST_BYTES), []
    for name in best[: min(last + 1, _MOST_SHOWN)]:
        candidate = _candidate(blamed, name, own[name], edits, allocated.get(name))
        decisions = [finding.decision for finding in findings if rule.method_for(finding.path) == name]
        suspect = structs.replace(candidate.suspect, jit=decisions)
        candidates.append(replace(candidate, suspect=suspect))
    return Ranking(candidates, rule, blamed)


def _candidate(
    pairs: Sequence[Pair], method: str, gain: Interval, edits: Edits, allocated: Interval | None
) -> Candidate:
    sides = [
        [sample for pair in pairs for sample in pair[side].parts if sample.path and sample.path[-1].name == method]
        for side in (0, 1)
    ]

    def totals(key: Callable[[AttributedSample], _Key]) -> list[dict[_Key, float]]:
        sums: list[dict[_Key, float]] = [defaultdict(float), defaultdict(float)]
        for amounts, samples in zip(sums, sides, strict=True):
            for sample in samples:
                amounts[key(sample)] += sample.amount / len(pairs)
        return sums

    def parts_of_gain(key: Callable[[AttributedSample], _Key]) -> dict[_Key, float]:
        base, head = totals(key)
        parts = {name: (head.get(name, 0) - base.get(name, 0)) / gain.estimate for name in base | head}
        return dict(sorted(parts.items(), key=lambda item: -item[1]))

    cause = next(iter(parts_of_gain(lambda sample: sample.cause)))
    if allocated:
        cause = kinds.with_allocation(cause, allocated.estimate / gain.estimate)
    share = gain.estimate / gains.whole(pairs)
    callees = [
        Callee(stacks.readable(name), part * gain.estimate, part * share, *(edits.counts(method, name) or (None, None)))
        for name, part in parts_of_gain(lambda sample: sample.callees[-1]).items()
        if name not in {"", method} and abs(part) >= _LEAST_SHARE
    ]
    # What a callee gained may be what another lost, and the rows must show both.
    gained = [callee for callee in callees if callee.amount / gain.estimate > 0][:_MOST_CALLEES]
    lost = [callee for callee in callees if callee.amount / gain.estimate < 0][-_MOST_CALLEES:] if gained else []
    old_name = next((old for old, new in edits.new_names.items() if new == method), method)
    suspect = Suspect(
        stacks.readable(method),
        cause,
        gain,
        share,
        renamed_from=stacks.readable(old_name) if old_name != method else None,
        doubtful=not gains.is_certain(gain),
        callees=gained + lost,
    )
    base_lines, head_lines = totals(lambda sample: sample.path[-1].line)
    return Candidate(suspect, method, old_name, base_lines, head_lines)

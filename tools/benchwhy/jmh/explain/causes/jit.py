"""The JIT's costly decisions that differ consistently between two groups of forks."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from statistics import fmean
from typing import NamedTuple

from benchwhy.jmh.explain.causes import fork_decisions
from benchwhy.jmh.explain.causes.attribution import IsOwn
from benchwhy.jmh.explain.causes.compilation_log import HUGE_METHOD_LIMIT, CompilationLog
from benchwhy.jmh.explain.causes.fork_decisions import LEAST_BYTES, Choice, Evidence, ForkDecisions
from benchwhy.jvm import stacks
from benchwhy.jvm.stacks import Sample, method_of
from benchwhy.model.findings import JitDecision, JitKind
from benchwhy.model.notices import Notice, notice

# A decision differs if chance would split the forks so unevenly at most this often, as with 4 of 4 against 0 of 4.
_CHANCE = 0.02
_LEAST_DIFFERENCE = 0.6
_MOST_OF_A_KIND = 3
# The flag behind each reason that is about size, and its default.
_SIZE_LIMITS = {"hot method too big": ("FreqInlineSize", 325), "too big": ("MaxInlineSize", 35)}


class Finding(NamedTuple):
    """A decision, with the project's methods on the way to it and those compiled with its caller, outermost first."""

    decision: JitDecision
    path: tuple[str, ...]
    unit: tuple[str, ...] = ()

    @property
    def has_grown(self) -> bool:
        """Whether the method's size differs between the sides."""
        return self.decision.base_bytes != self.decision.head_bytes


def differing(sides: Sequence[Sequence[ForkDecisions]], flags: Sequence[str], *, slow: int) -> list[Finding]:
    """Return the costly decisions that the `slow` side's forks make and the other's do not. `flags` are its JVM's."""
    keys = {key for fork in sides[slow] for key in fork.costly}
    # Without samples of allocation, more bytes are put down to the objects that are no longer removed.
    fast_bytes, slow_bytes = (fmean(fork.allocated or 0 for fork in sides[side]) for side in (1 - slow, slow))
    is_unsampled = slow_bytes - fast_bytes >= LEAST_BYTES and all(
        fork.allocated is not None for side in sides for fork in side
    )
    keys |= {key for fork in sides[1 - slow] for key in fork.achieved if key.kind == "escape" and is_unsampled}
    found = []
    for key in keys:
        outcomes = [
            [each for fork in side if (each := _is_costly(fork, key, is_unsampled=is_unsampled)) is not None]
            for side in sides
        ]
        if _differ(outcomes[1 - slow], outcomes[slow]):
            unsampled = Evidence(key.method, "", slow_bytes - fast_bytes, (key.method,))
            evidence = [fork.costly[key] for fork in sides[slow] if key in fork.costly] or [unsampled]
            found.append((key, evidence, outcomes))
    return list(_findings(found, sides, flags, slow))


def notices(pairs: int) -> list[Notice]:
    """Return the warning that no decision could differ beyond chance in so few pairs, if that is so."""
    least = next(size for size in count(1) if _differ([False] * size, [True] * size))
    return [notice("few-pairs-for-jit", pairs=pairs, least=least)] if pairs < least else []


def without_c2(logs: Iterable[CompilationLog]) -> list[Notice]:
    """Return the warning that no log shows a compilation by C2, if that is so, as with GraalVM's compiler."""
    return [] if any(log.compilations for log in logs) else [notice("no-c2")]


def costly(fork: ForkDecisions, flags: Sequence[str]) -> list[JitDecision]:
    """Return a lone fork's costly decisions. That an object is allocated is not one, unless others remove it."""
    found = [(key, [evidence], [[], [True]]) for key, evidence in fork.costly.items() if key.kind != "escape"]
    return [finding.decision for finding in _findings(found, [[], [fork]], flags, 1, most=10)]


def of_lone_fork(
    wall: Sequence[Sample], log_text: str, flags: Sequence[str], is_own: IsOwn
) -> tuple[list[JitDecision], list[Notice]]:
    """Return the costly decisions in a fork's samples and log, and a warning if the log shows none of C2's."""
    log = fork_decisions.parse_log(log_text, wall)
    decisions = fork_decisions.of_fork(wall, [], 0, log, is_own)
    return costly(decisions, flags), without_c2([log])


def _is_costly(fork: ForkDecisions, key: Choice, *, is_unsampled: bool) -> bool | None:
    """Tell which choice a fork made, if it shows either."""
    if key in fork.costly or key in fork.achieved:
        return key in fork.costly
    return {"inlining": None, "megamorphic": None, "escape": is_unsampled or None}.get(key.kind, False)


def _differ(fast: Sequence[bool], slow: Sequence[bool]) -> bool:
    """Tell whether the slow forks make a choice far more often, by Fisher's exact test."""
    if not (fast and slow) or fmean(slow) - fmean(fast) < _LEAST_DIFFERENCE:
        return False
    made = sum(fast) + sum(slow)
    ways = sum(math.comb(len(slow), part) * math.comb(len(fast), made - part) for part in range(sum(slow), made + 1))
    return ways / math.comb(len(fast) + len(slow), made) <= _CHANCE


def _findings(
    found: Sequence[tuple[Choice, list[Evidence], list[list[bool]]]],
    sides: Sequence[Sequence[ForkDecisions]],
    flags: Sequence[str],
    slow: int,
    most: int = _MOST_OF_A_KIND,
) -> Iterator[Finding]:
    """Yield the weightiest of each kind. Code that keeps being discarded explains its own tiers and calls."""
    kinds: tuple[JitKind, ...] = ("too-large", "inlining", "megamorphic", "escape", "tier")
    if any(key.kind == "deoptimisation" for key, *_ in found):
        kinds = ("deoptimisation", "too-large")
    ranked = sorted(found, key=lambda entry: (-fmean(evidence.weight for evidence in entry[1]), entry[0]))
    for kind in kinds:
        for key, evidence, (base, head) in [entry for entry in ranked if entry[0].kind == kind][:most]:
            reason = Counter(each.reason for each in evidence).most_common(1)[0][0]
            sizes = [next((fork.sizes[key] for fork in side if key in fork.sizes), None) for side in sides]
            limit = HUGE_METHOD_LIMIT if kind == "too-large" else _size_limit(reason, flags)
            is_crossed = limit and (sizes[1 - slow] or 0) <= limit < (sizes[slow] or 0)
            decision = JitDecision(
                kind,
                stacks.readable(method_of(evidence[0].method)),
                reason,
                sum(base),
                len(base),
                sum(head),
                len(head),
                caller=stacks.readable(key.context) if kind in {"inlining", "megamorphic"} else None,
                type=key.context.replace("$", ".") if kind == "escape" else None,
                allocated=fmean(each.weight for each in evidence) if kind == "escape" else None,
                base_bytes=sizes[0],
                head_bytes=sizes[1],
                limit=limit if is_crossed else None,
            )
            yield Finding(decision, *Counter((each.path, each.unit) for each in evidence).most_common(1)[0][0])


def _size_limit(reason: str, flags: Sequence[str]) -> int | None:
    if reason not in _SIZE_LIMITS:
        return None
    name, default = _SIZE_LIMITS[reason]
    given = [value for flag in flags if (value := flag.removeprefix(f"-XX:{name}=")).isdigit()]
    return int(given[-1]) if given else default

"""The JIT's decisions in one fork's hot code."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from benchwhy.jmh.explain.causes import compilation_log
from benchwhy.jmh.explain.causes.attribution import IsOwn
from benchwhy.jmh.explain.causes.compilation_log import HUGE_METHOD_LIMIT, CompilationLog
from benchwhy.jvm import stacks
from benchwhy.jvm.stacks import Frame, Sample, method_of, simple_name
from benchwhy.model.findings import JitKind

# Parts of the workers' time.
_HOT_CALL, _HOT_METHOD = 0.005, 0.05
# A method is deoptimised a few times in any warm-up.
_REPEATED = 12
LEAST_BYTES = 8


class Choice(NamedTuple):
    """A matter that the JIT decides, named alike in every fork."""

    kind: JitKind
    method: str
    context: str = ""  # The caller, or the class that is allocated.


class Evidence(NamedTuple):
    """`weight` is a part of the time, or bytes per operation. `path` has the project's methods that lead there.

    Those in `unit` are compiled into one piece of code with the caller of the last frame.
    """

    method: str
    reason: str
    weight: float
    path: tuple[str, ...]
    unit: tuple[str, ...] = ()


@dataclass
class ForkDecisions:
    """One fork's `costly` decisions, and the inlining and removal of objects that it is known to have `achieved`."""

    costly: dict[Choice, Evidence] = field(default_factory=dict)
    achieved: set[Choice] = field(default_factory=set)
    sizes: dict[Choice, int] = field(default_factory=dict)
    allocated: float | None = None  # All bytes per operation, where allocation could not be sampled.


def hot_roots(wall: Sequence[Sample]) -> set[str]:
    """Return the methods in whose own compiled code the workers were seen."""
    return {frame.name for sample in wall if sample.is_workers for frame in sample.frames if frame.tier == "j"}


def parse_log(text: str, wall: Sequence[Sample]) -> CompilationLog:
    """Read a fork's compilation log, for the code in its samples."""
    return compilation_log.parse(text, hot_roots(wall))


class _Weights:
    """Parts of a fork's samples, each with the stack on which most of it lies."""

    def __init__(self, is_own: IsOwn) -> None:
        self._is_own = is_own
        self.totals: dict[tuple[str, ...], float] = defaultdict(float)
        self._heaviest: dict[tuple[str, ...], tuple[float, Sequence[Frame], int]] = {}

    def add(self, key: tuple[str, ...], weight: float, frames: Sequence[Frame], depth: int) -> None:
        self.totals[key] += weight
        if key not in self._heaviest or self._heaviest[key][0] < weight:
            self._heaviest[key] = weight, frames, depth

    def evidence(self, key: tuple[str, ...], method: str, reason: str) -> Evidence:
        _, frames, depth = self._heaviest[key]
        path = tuple(method_of(frame.name) for frame in frames[:depth] if self._is_own(frame))
        root = max((at for at in range(depth - 1) if frames[at].tier != "i"), default=0)
        unit = tuple(method_of(frame.name) for frame in frames[root : depth - 1] if self._is_own(frame))
        return Evidence(method, reason, self.totals[key], path, unit)


def of_fork(
    wall: Sequence[Sample], alloc: Sequence[Sample], bytes_per_operation: float, log: CompilationLog, is_own: IsOwn
) -> ForkDecisions:
    """Read a fork's decisions. The log gives the reasons, and the samples show which of them matter."""
    found, weights = ForkDecisions(allocated=None if alloc else bytes_per_operation), _weigh(wall, is_own)
    _add_calls(found, log, weights)
    _add_methods(found, log, weights)
    for compilation in log.compilations:
        found.achieved |= {Choice("escape", method_of(method), made) for method, made in compilation.eliminated}
    scale, sites = bytes_per_operation / (sum(sample.weight for sample in alloc) or 1), _Weights(is_own)
    for sample in alloc:
        if frames := [frame for frame in sample.frames[:-1] if frame.is_java]:
            sites.add((method_of(frames[-1].name), sample.frames[-1].name), scale * sample.weight, frames, len(frames))
    for (method, made), size in sites.totals.items():
        if size >= LEAST_BYTES:
            found.costly[Choice("escape", method, made)] = sites.evidence((method, made), method, "")
    return found


def _weigh(wall: Sequence[Sample], is_own: IsOwn) -> _Weights:
    samples, weights = [sample for sample in wall if sample.is_workers], _Weights(is_own)
    total = sum(sample.weight for sample in samples)
    for sample in samples:
        frames = [frame for frame in sample.frames if frame.is_java or frame.name.endswith("table stub")]
        depths: dict[tuple[str, ...], int] = {("seen", frame.name): at for at, frame in enumerate(frames, 1)}
        for at, (caller, callee) in enumerate(pairwise(frames), 1):
            if not callee.is_java:
                depths["dispatch", caller.name] = at
            elif callee.tier == "i":
                depths["inlined", caller.name, callee.name] = at + 1
            else:
                depths["called", caller.name, callee.name] = at + 1
                depths["called", caller.name, simple_name(callee.name)] = at
        if running := [(at, frame) for at, frame in enumerate(frames, 1) if frame.is_java and frame.tier != "i"]:
            at, frame = running[-1]
            depths["optimised" if frame.tier == "j" else "unoptimised", frame.name] = at
        for key, depth in depths.items():
            weights.add(key, sample.weight / total, frames, depth)
    return weights


def _add_calls(found: ForkDecisions, log: CompilationLog, weights: _Weights) -> None:
    totals = defaultdict(float, weights.totals)
    for call in (call for compilation in log.compilations for call in compilation.calls):
        caller, name = method_of(call.caller), simple_name(call.callee)
        inlining, dispatch = Choice("inlining", method_of(call.callee), caller), Choice("megamorphic", name, caller)
        called = "called", call.caller, name if call.virtual else call.callee
        if call.virtual:
            if totals[called] >= _HOT_CALL or (totals[called] and totals["dispatch", call.caller] >= _HOT_CALL):
                found.costly[dispatch] = weights.evidence(called, call.callee, call.reason)
            continue
        found.achieved.add(dispatch)
        if call.inlined:
            found.achieved.add(inlining)
            found.sizes.setdefault(inlining, call.size)
        elif totals[called] >= max(_HOT_CALL, totals["inlined", call.caller, call.callee]):
            found.costly[inlining] = weights.evidence(called, call.callee, call.reason)
            found.sizes[inlining] = call.size


def _add_methods(found: ForkDecisions, log: CompilationLog, weights: _Weights) -> None:
    totals = defaultdict(float, weights.totals)
    found.sizes |= {
        Choice("too-large", method_of(method)): size for method, size in sorted(log.sizes.items(), reverse=True)
    }
    for method in [key[1] for key in totals if key[0] == "seen"]:
        reasons, slow = log.deoptimisations.get(method, Counter()), ("unoptimised", method)
        if reasons.total() >= _REPEATED and totals["seen", method] >= _HOT_CALL:
            evidence = weights.evidence(("seen", method), method, reasons.most_common(1)[0][0])
            # Each caller that inlined the method is discarded with it, and the innermost is nearest to the cause.
            found.costly[Choice("deoptimisation", method_of(method))] = evidence._replace(weight=len(evidence.path))
        elif totals[slow] >= max(_HOT_METHOD, totals["optimised", method]) and not stacks.is_jmh(method):
            kind: JitKind = "too-large" if log.sizes.get(method, 0) > HUGE_METHOD_LIMIT else "tier"
            found.costly[Choice(kind, method_of(method))] = weights.evidence(slow, method, log.failures.get(method, ""))

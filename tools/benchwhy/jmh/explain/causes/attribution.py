"""The attribution of one fork's profile samples to the project's methods, per operation."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from benchwhy.jmh.explain.causes import kinds
from benchwhy.jvm.stacks import Frame, Sample, method_of
from benchwhy.model.findings import Cause

_STUB = re.compile(r"\.(\w+)_(?:thrpt|avgt|sample|ss)_jmhStub$")
# Frames that only pass a call on.
_GLUE = re.compile(r"\$\$Lambda|^java\.lang\.invoke\.|\.access\$\d+$")


IsOwn = Callable[[Frame], bool]


@dataclass(frozen=True)
class AttributedSample:
    """A part of the cost. The last frame of `path` is assigned everything below it."""

    path: tuple[Frame, ...]  # The project's frames, outermost first.
    callees: tuple[str, ...]  # The method that each of them was calling, or nothing.
    cause: Cause
    amount: float
    background: bool = False  # Whether it is from a thread other than JMH's workers.


@dataclass
class CostBreakdown:
    """One fork's cost per operation and its `parts`, in nanoseconds or in bytes, and what it allocates."""

    total: float
    parts: list[AttributedSample] = field(default_factory=list)
    allocation: list[AttributedSample] = field(default_factory=list)
    stacks: list[Sample] = field(default_factory=list)


Pair = tuple[CostBreakdown, CostBreakdown]


def of_time(
    wall: Sequence[Sample], alloc: Sequence[Sample], nanos: Sequence[float], bytes_per_operation: float, is_own: IsOwn
) -> CostBreakdown:
    """Divide a fork's measured time among its samples. Their number alone says nothing, as time is fixed.

    `nanos` has a part for each member of a group, in the order of their names, or else the whole.
    """
    breakdown = CostBreakdown(sum(nanos))
    members = by_member(wall)
    timed = [sample for samples in members.values() for sample in samples]
    parts = zip((members[name] for name in sorted(members)), nanos, strict=True)
    for samples, cost in parts if len(members) == len(nanos) else [(timed, breakdown.total)]:
        breakdown.stacks += _scaled(samples, cost)
    nanos_per_sample = breakdown.total / (sum(sample.weight for sample in timed) or 1)
    breakdown.parts = [_attribute(sample.frames, sample.weight, is_own) for sample in breakdown.stacks]
    # Another thread that runs the project's code can hold up the workers, or take their CPU.
    for sample in (sample for sample in wall if not sample.is_workers):
        other = _attribute(sample.frames, sample.weight * nanos_per_sample, is_own)
        if other.path and other.cause in kinds.WORK:
            breakdown.parts.append(replace(other, background=True))
    breakdown.allocation = of_bytes(alloc, bytes_per_operation, is_own).parts
    _attribute_pauses(breakdown)
    return breakdown


def of_bytes(alloc: Sequence[Sample], total: float, is_own: IsOwn) -> CostBreakdown:
    """Divide bytes among samples of allocation, whose last frames are classes. What a fixture makes counts too."""
    samples = [(_in_loop(sample) or sample) if sample.is_workers else sample for sample in _scaled(alloc, total)]
    parts = [replace(_attribute(sample.frames[:-1], sample.weight, is_own), cause="alloc") for sample in samples]
    return CostBreakdown(total, parts, stacks=samples)


def divided(total: float, parts: Sequence[float]) -> list[float]:
    """Divide a total in proportion to some parts."""
    return [total * part / sum(parts) for part in parts]


def by_member(wall: Sequence[Sample]) -> dict[str, list[Sample]]:
    """Return the parts of the workers' stacks that JMH times, by the name of their benchmark method."""
    members = defaultdict(list)
    for sample in wall:
        if (inner := _in_loop(sample)) and not is_fixture(sample):
            members[member_of(sample)].append(inner)
    return members


def timed_parts(wall: Sequence[Sample]) -> list[Sample]:
    """Return the parts of the workers' stacks that JMH times, of all members together."""
    return [sample for samples in by_member(wall).values() for sample in samples]


def member_of(sample: Sample) -> str:
    """Return the benchmark method in whose loop a sample is, or nothing."""
    return next((stub[1] for frame in sample.frames if (stub := _STUB.search(frame.name))), "")


def is_fixture(sample: Sample) -> bool:
    """Tell whether a sample is in a fixture that JMH's loop calls, where the clock is stopped."""
    inner = _in_loop(sample)
    first = inner.frames[0] if inner and inner.frames else None
    return first is not None and first.is_users and not first.name.endswith(f".{member_of(sample)}")


def merged(breakdowns: Sequence[CostBreakdown]) -> CostBreakdown:
    """Return the mean of several breakdowns, without their stacks."""
    parts, allocation = (
        [replace(sample, amount=sample.amount / len(breakdowns)) for samples in lists for sample in samples]
        for lists in ([each.parts for each in breakdowns], [each.allocation for each in breakdowns])
    )
    return CostBreakdown(fmean(each.total for each in breakdowns), parts, allocation)


def mapped(breakdown: CostBreakdown, change: Callable[[AttributedSample], AttributedSample]) -> CostBreakdown:
    """Return a breakdown with each of its samples changed."""
    return replace(
        breakdown, parts=list(map(change, breakdown.parts)), allocation=list(map(change, breakdown.allocation))
    )


def by_method(samples: Sequence[AttributedSample], *, inclusive: bool = False) -> dict[str, float]:
    """Add up each method's own cost or, if `inclusive`, with the project methods that it calls."""
    totals: dict[str, float] = defaultdict(float)
    for sample in samples:
        for name in {frame.name for frame in (sample.path if inclusive else sample.path[-1:])}:
            totals[name] += sample.amount
    return totals


def usual_callers(samples: Sequence[AttributedSample], among: Collection[str]) -> dict[str, str]:
    """Return the nearest of some methods from which each method is mostly reached, or nothing."""
    weights: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for sample in samples:
        nearest = ""
        for name in dict.fromkeys(frame.name for frame in sample.path):
            weights[name][nearest] += sample.amount
            nearest = name if name in among else nearest
    return {name: max(callers, key=callers.__getitem__) for name, callers in weights.items()}


def _scaled(samples: Sequence[Sample], total: float) -> list[Sample]:
    weight = sum(sample.weight for sample in samples) or 1
    return [sample._replace(weight=sample.weight * total / weight) for sample in samples]


def _in_loop(sample: Sample) -> Sample | None:
    """Return the part of a stack inside JMH's loop."""
    for index, frame in enumerate(sample.frames):
        if _STUB.search(frame.name):
            return sample._replace(frames=sample.frames[index + 1 :])
    return None


def _attribute(frames: Sequence[Frame], amount: float, is_own: IsOwn) -> AttributedSample:
    indexes = [index for index, frame in enumerate(frames) if is_own(frame)]
    cause = kinds.of_frames(frames[indexes[-1] + 1 :] if indexes else frames)
    path = tuple(frames[index]._replace(name=method_of(frames[index].name)) for index in indexes)
    return AttributedSample(path, tuple(_callee(frames, index) for index in indexes), cause, amount)


def _callee(frames: Sequence[Frame], index: int) -> str:
    below = (frames[at] for at in range(index + 1, len(frames)))
    return next((method_of(frame.name) for frame in below if frame.is_java and not _GLUE.search(frame.name)), "")


def _attribute_pauses(breakdown: CostBreakdown) -> None:
    """Move GC pauses to the methods that filled the heap, since a pause stops a worker wherever it happens to be."""
    paused = sum(sample.amount for sample in breakdown.parts if sample.cause == "gc")
    allocated = sum(sample.amount for sample in breakdown.allocation)
    if paused and allocated:
        breakdown.parts = [sample for sample in breakdown.parts if sample.cause != "gc"]
        for sample in breakdown.allocation:
            breakdown.parts.append(replace(sample, cause="gc", amount=paused * sample.amount / allocated))

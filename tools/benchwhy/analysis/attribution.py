"""The attribution of one fork's profile samples to the project's methods, per operation."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse

from benchwhy.jvm.stacks import Frame, Sample
from benchwhy.model.findings import Cause

_STUB = re.compile(r"\.(\w+)_(?:thrpt|avgt|sample|ss)_jmhStub$")
_LAMBDA = re.compile(r"lambda\$(.+)\$\d+$")
_INITIALISERS = {"new": "<init>", "static": "<clinit>"}
# What the frames below a project method say that it was doing. The first match counts.
_CAUSES: dict[Cause, re.Pattern[str]] = {
    "gc": re.compile(r"SafepointSynchronize::block|VMThread::execute|do_collection_pause|ZPageAllocator::\w*stall"),
    "wait": re.compile(r"ConditionObject\.await|Object\.wait|Thread\.(sleep|yield|join)"),
    "lock": re.compile(
        # An identity hash lives in the same word as a lock, and in the same class of the JVM.
        r"ObjectMonitor::|(Object|Lightweight)Synchronizer::(?!FastHashCode)|monitor_?(enter|exit)|complete_monitor_"
        r"|locks\.(ReentrantLock|ReentrantReadWriteLock|StampedLock)|concurrent\.Semaphore"
    ),
    "alloc": re.compile(r"MemAllocator::|OptoRuntime::new_|Runtime1::new_|Klass::allocate"),
    "jit": re.compile(r"[iv]table stub|I2C/C2I|Deoptimization::"),
}
_WAITING = re.compile(r"Unsafe\.park|sun\.nio\.ch\.|java\.net\.|java\.io\.(File|RandomAccess)")


@dataclass(frozen=True)
class AttributedSample:
    """A part of the cost, attributed to the innermost project frame, which pays for everything below it."""

    path: tuple[Frame, ...]  # The project's frames, outermost first.
    cause: Cause
    amount: float
    background: bool = False  # Whether it is from a thread other than JMH's workers.


@dataclass
class CostBreakdown:
    """One fork's nanoseconds per operation, and how they and its bytes per operation are made up."""

    nanos: float
    time: list[AttributedSample] = field(default_factory=list)
    allocation: list[AttributedSample] = field(default_factory=list)
    stacks: list[Sample] = field(default_factory=list)


def method_of(name: str) -> str:
    """Return the method in whose source a frame is. A lambda's number changes when another is added."""
    owner, _, method = name.rpartition(".")
    match = _LAMBDA.match(method)
    return f"{owner}.{_INITIALISERS.get(match[1], match[1])}" if match else name


def break_down(
    wall: Sequence[Sample],
    alloc: Sequence[Sample],
    nanos: Sequence[float],
    bytes_per_operation: float,
    in_project: Callable[[Frame], bool],
) -> CostBreakdown:
    """Divide a fork's measured cost among its samples. Their number alone says nothing, as time is fixed.

    `nanos` has a part for each member of a group, in the order of their names, or else the whole.
    """
    breakdown = CostBreakdown(sum(nanos))
    members: dict[str, list[Sample]] = defaultdict(list)
    for sample in wall:
        if trimmed := _timed_part(sample):
            members[trimmed.thread].append(trimmed)
    timed = [sample for samples in members.values() for sample in samples]
    parts = zip((members[name] for name in sorted(members)), nanos, strict=True)
    for samples, cost in parts if len(members) == len(nanos) else [(timed, breakdown.nanos)]:
        weight = sum(sample.weight for sample in samples)
        breakdown.stacks += [sample._replace(weight=sample.weight * cost / weight) for sample in samples]
    nanos_per_sample = breakdown.nanos / (sum(sample.weight for sample in timed) or 1)
    breakdown.time = [_attribute(sample.frames, sample.weight, in_project) for sample in breakdown.stacks]
    # Another thread that runs the project's code can hold up the workers, or take their CPU.
    for sample in filterfalse(_is_worker, wall):
        other = _attribute(sample.frames, sample.weight * nanos_per_sample, in_project)
        if other.path and other.cause in {"cpu", "alloc"}:
            breakdown.time.append(replace(other, background=True))
    scale = bytes_per_operation / (sum(sample.weight for sample in alloc) or 1)
    counted = filter(None, (_timed_part(sample) if _is_worker(sample) else sample for sample in alloc))
    breakdown.allocation = [_attribute(sample.frames[:-1], sample.weight * scale, in_project) for sample in counted]
    _attribute_pauses(breakdown)
    return breakdown


def _is_worker(sample: Sample) -> bool:
    return "-jmh-worker-" in sample.thread


def _timed_part(sample: Sample) -> Sample | None:
    """Return the part of a stack inside JMH's loop, unless it is in a fixture, where the clock is stopped.

    Its thread is named after the benchmark method.
    """
    for index, frame in enumerate(sample.frames):
        if stub := _STUB.search(frame.name):
            inner = sample.frames[index + 1 :]
            in_fixture = len(inner) > 0 and inner[0].is_users and not inner[0].name.endswith(f".{stub[1]}")
            return None if in_fixture else Sample(stub[1], inner, sample.weight)
    return None


def _attribute(frames: Sequence[Frame], amount: float, in_project: Callable[[Frame], bool]) -> AttributedSample:
    indexes = [index for index, frame in enumerate(frames) if in_project(frame)]
    below = " ".join(frame.name for frame in frames[indexes[-1] + 1 if indexes else 0 :])
    otherwise: Cause = "wait" if _WAITING.search(below) else "cpu"
    cause = next((cause for cause, signs in _CAUSES.items() if signs.search(below)), otherwise)
    path = tuple(frames[index]._replace(name=method_of(frames[index].name)) for index in indexes)
    return AttributedSample(path, cause, amount)


def _attribute_pauses(breakdown: CostBreakdown) -> None:
    """Move GC pauses to the methods that filled the heap, since a pause stops a worker wherever it happens to be."""
    paused = sum(sample.amount for sample in breakdown.time if sample.cause == "gc")
    allocated = sum(sample.amount for sample in breakdown.allocation)
    if paused and allocated:
        breakdown.time = [sample for sample in breakdown.time if sample.cause != "gc"]
        for sample in breakdown.allocation:
            breakdown.time.append(AttributedSample(sample.path, "gc", paused * sample.amount / allocated))


def by_method(samples: Sequence[AttributedSample], *, inclusive: bool = False) -> dict[str, float]:
    """Add up what each method pays itself or, if `inclusive`, with the project methods that it calls."""
    totals: dict[str, float] = defaultdict(float)
    for sample in samples:
        for name in {frame.name for frame in (sample.path if inclusive else sample.path[-1:])}:
            totals[name] += sample.amount
    return totals


def usual_callers(samples: Sequence[AttributedSample]) -> dict[str, str]:
    """Return the project method from which each is mostly called."""
    weights: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for sample in samples:
        for caller, called in zip(sample.path, sample.path[1:], strict=False):
            if caller.name != called.name:
                weights[called.name][caller.name] += sample.amount
    return {name: max(callers, key=callers.__getitem__) for name, callers in weights.items()}

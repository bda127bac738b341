"""Charging one fork's samples to the project's methods, per operation."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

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
    """`path` is the project's frames, outermost first. The last of them pays for everything below it."""

    path: tuple[Frame, ...]
    cause: Cause
    amount: float
    background: bool = False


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
    found = _LAMBDA.match(method)
    return f"{owner}.{_INITIALISERS.get(found[1], found[1])}" if found else name


def account(
    wall: Sequence[Sample],
    alloc: Sequence[Sample],
    nanos: Sequence[float],
    bytes_each: float,
    is_own: Callable[[Frame], bool],
) -> CostBreakdown:
    """Share out a fork's measured cost by its samples. Their number alone says nothing, as time is fixed.

    `nanos` has a part for each member of a group, in the order of their names, or else the whole.
    """
    made = CostBreakdown(sum(nanos))
    members: dict[str, list[Sample]] = defaultdict(list)
    for sample in wall:
        if found := _timed(sample):
            members[found.thread].append(found)
    timed = [sample for samples in members.values() for sample in samples]
    parts = zip((members[name] for name in sorted(members)), nanos, strict=True)
    for samples, cost in parts if len(members) == len(nanos) else [(timed, made.nanos)]:
        seen = sum(sample.weight for sample in samples)
        made.stacks += [sample._replace(weight=sample.weight * cost / seen) for sample in samples]
    each = made.nanos / (sum(sample.weight for sample in timed) or 1)
    made.time = [_charge(sample.frames, sample.weight, is_own) for sample in made.stacks]
    # Another thread that runs the project's code can hold up the workers, or take their CPU.
    others = (_charge(sample.frames, sample.weight * each, is_own) for sample in wall if not _is_worker(sample))
    made.time += [replace(one, background=True) for one in others if one.path and one.cause in {"cpu", "alloc"}]
    byte = bytes_each / (sum(sample.weight for sample in alloc) or 1)
    counted = (found for sample in alloc if (found := _timed(sample) if _is_worker(sample) else sample))
    made.allocation = [_charge(sample.frames[:-1], sample.weight * byte, is_own) for sample in counted]
    _charge_pauses_to_allocators(made)
    return made


def _is_worker(sample: Sample) -> bool:
    return "-jmh-worker-" in sample.thread


def _timed(sample: Sample) -> Sample | None:
    """Return the part of a stack inside JMH's loop, unless it is in a fixture, where the clock is stopped.

    Its thread is named after the benchmark method.
    """
    for at, frame in enumerate(sample.frames):
        if stub := _STUB.search(frame.name):
            inner = sample.frames[at + 1 :]
            in_fixture = len(inner) > 0 and inner[0].is_users and not inner[0].name.endswith(f".{stub[1]}")
            return None if in_fixture else Sample(stub[1], inner, sample.weight)
    return None


def _charge(frames: Sequence[Frame], amount: float, is_own: Callable[[Frame], bool]) -> AttributedSample:
    own = [at for at, frame in enumerate(frames) if is_own(frame)]
    below = " ".join(frame.name for frame in frames[own[-1] + 1 if own else 0 :])
    otherwise: Cause = "wait" if _WAITING.search(below) else "cpu"
    cause = next((cause for cause, signs in _CAUSES.items() if signs.search(below)), otherwise)
    return AttributedSample(tuple(frames[at]._replace(name=method_of(frames[at].name)) for at in own), cause, amount)


def _charge_pauses_to_allocators(made: CostBreakdown) -> None:
    """A pause stops a worker wherever it happens to be. Those who filled the heap brought it on."""
    paused = sum(charge.amount for charge in made.time if charge.cause == "gc")
    allocated = sum(charge.amount for charge in made.allocation)
    if paused and allocated:
        made.time = [charge for charge in made.time if charge.cause != "gc"]
        made.time += [
            AttributedSample(charge.path, "gc", paused * charge.amount / allocated) for charge in made.allocation
        ]


def by_method(charges: Sequence[AttributedSample], *, inclusive: bool = False) -> dict[str, float]:
    """Add up what each method pays itself or, if `inclusive`, with the project methods that it calls."""
    totals: dict[str, float] = defaultdict(float)
    for charge in charges:
        for name in {frame.name for frame in (charge.path if inclusive else charge.path[-1:])}:
            totals[name] += charge.amount
    return totals


def usual_callers(charges: Sequence[AttributedSample]) -> dict[str, str]:
    """Return the project method from which each is mostly called."""
    weights: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for charge in charges:
        for caller, called in zip(charge.path, charge.path[1:], strict=False):
            if caller.name != called.name:
                weights[called.name][caller.name] += charge.amount
    return {name: max(callers, key=callers.__getitem__) for name, callers in weights.items()}

"""The causes that a method's cost can have, and the evidence by which each is told."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass

from benchwhy.jvm.stacks import Frame
from benchwhy.model.findings import Cause, JitKind

# Allocation is the cause only if there are new bytes enough: each is granted up to this much time.
_NANOS_A_BYTE = 2.0
# The JIT is the cause only if the edited lines have less than this part of a method's change.
_MOST_IN_EDITS = 0.5
# These decisions slow all of a method's lines, the edited ones too.
_WHOLE_METHOD_DECISIONS = {"too-large", "deoptimisation"}


@dataclass(frozen=True)
class Kind:
    """A cause, and the pattern of the frames that show it below a project's method.

    A cause `is_work` if the thread runs the project's code, and does not wait for the JVM or for another thread.
    It `is_pause` if the thread stands still, which a slow machine does not explain.
    """

    cause: Cause
    frames: str
    is_work: bool = False
    is_pause: bool = False


# The first kind whose pattern matches counts.
KINDS = (
    Kind(
        "gc",
        r"SafepointSynchronize::block|VMThread::execute|do_collection_pause|ZPageAllocator::\w*stall",
        is_pause=True,
    ),
    Kind("wait", r"ConditionObject\.await|Object\.wait|Thread\.(sleep|yield|join)", is_pause=True),
    Kind(
        "lock",
        # An identity hash lives in the same word as a lock, and in the same class of the JVM.
        r"ObjectMonitor::|(Object|Lightweight)Synchronizer::(?!FastHashCode)|monitor_?(enter|exit)|complete_monitor_"
        r"|locks\.(ReentrantLock|ReentrantReadWriteLock|StampedLock)|concurrent\.Semaphore",
        is_pause=True,
    ),
    Kind("alloc", r"MemAllocator::|OptoRuntime::new_|Runtime1::new_|Klass::allocate", is_work=True),
    Kind("jit", r"[iv]table stub|I2C/C2I|Deoptimization::"),
    # A lock parks its thread too, so these frames count only after the lock's.
    Kind("wait", r"Unsafe\.park|sun\.nio\.ch\.|java\.net\.|java\.io\.(File|RandomAccess)", is_pause=True),
    Kind("cpu", r"", is_work=True),
)
WORK = frozenset(kind.cause for kind in KINDS if kind.is_work)
PAUSES = frozenset(kind.cause for kind in KINDS if kind.is_pause)
_PATTERNS = [(kind.cause, re.compile(kind.frames)) for kind in KINDS]


def of_frames(below: Sequence[Frame]) -> Cause:
    """Return the cause of one sample, from the frames below the innermost method of the project."""
    names = " ".join(frame.name for frame in below)
    return next(cause for cause, pattern in _PATTERNS if pattern.search(names))


def with_allocation(cause: Cause, bytes_per_nanosecond: float) -> Cause:
    """Return a method's cause, given how many more bytes it allocates for each nanosecond that it added.

    Most of the cost of allocating is inline code and cache misses, which look like any other use of the CPU.
    """
    return "alloc" if cause == "cpu" and bytes_per_nanosecond * _NANOS_A_BYTE >= 1 else cause


def with_decisions(cause: Cause, decisions: Set[JitKind], share_in_edits: float) -> Cause:
    """Return a method's cause, given the JIT's decisions that differ, and its edited lines' part of its change."""
    if decisions & _WHOLE_METHOD_DECISIONS:
        return "jit"
    if not decisions or share_in_edits >= _MOST_IN_EDITS:
        return cause
    is_of_escape = "escape" in decisions and cause in {"alloc", "gc"}
    return "jit" if cause == "cpu" or is_of_escape else cause

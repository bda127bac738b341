"""The raw results of forks and of programs."""

from typing import Literal

from msgspec import Struct

from benchwhy.model.findings import Metric
from benchwhy.model.plan import Heap, Plan

DiscardCause = Literal["heap-grew", "started-threads", "crowded", "failed-together", "plan-changed"]


class GroupMember(Struct, frozen=True):
    """The time and operations of each turn, for all threads or for one member of a group.

    JMH's average time is the mean of its iterations' scores. Declared iterations in that mode are therefore scaled to
    one number of operations, so that total time over total operations is JMH's score.
    """

    threads: int
    nanos: list[float]
    operations: list[float]


class ForkResult(Struct, frozen=True):
    """One JVM's measurement. The counters cover its turns and not its warm-up.

    `preempted` is how long, in each turn, other programs kept the worker from its CPU. It is empty
    where that cannot be told from waiting that the fork causes itself.
    """

    roles: list[GroupMember]
    preempted: list[float] = []
    seconds: float = 0
    warmup_seconds: float = 0
    jit_seconds: float = 0
    gc_seconds: float = 0
    gc_count: int = 0
    allocated_bytes: float | None = None  # None if threads came or went on a JDK that forgets ended threads' counts.
    all_operations: float = 0
    jmh_bytes: float | None = None  # The part of `allocated_bytes` that JMH itself allocated.
    metrics: list[Metric] = []  # Group members, counters, percentiles, retained heap and fields of result files.
    cpu_demand: float | None = None  # The mean number of threads that were running or ready to run.
    waits_for_io: bool = False  # Whether it does I/O while it waits, and so may share a disk or peer between sides.


class ForkPair(Struct, frozen=True):
    """One fork of each side, base first: the unit of evidence."""

    forks: list[ForkResult]
    seconds: float


class Control(Struct, frozen=True):
    """One fork of each side, run as JMH would, to check a shorter plan."""

    plan: Plan
    trial: ForkPair
    cut: bool = False  # Whether the control ended early.
    noisy: bool = False  # Whether it was too disturbed to confirm or refute anything.
    in_lane: bool = False  # Whether other cases may have been measured beside it.


class Block(Struct, frozen=True):
    """One fork's consecutive turns: their result, and the facts that only planning needs."""

    result: ForkResult
    heap_bytes: int
    heap_grew: bool
    started_threads: bool
    helpers_share: float  # The CPU time of all threads but the workers, as a part of the turns' time.


class Inspection(Struct, frozen=True):
    """What can make one call in a pilot's fork differ from the one before."""

    varying: list[str]  # The classes whose state changed, or that asked for a clock, a file or a random number.
    is_confined: bool  # Whether that is all: no other thread was alive, nothing grew, and no fixture reset anything.
    draws_random: bool  # Whether it made a generator without a seed, in its set-up or later.
    may_share_names: bool  # Whether it wrote files, used the network or has native code.
    state_bytes: int | None  # Roughly the size of its objects. None if they are too many to inspect.


class Pilot(Struct):
    """The record of a pilot's forks that were alive together. Its lists have an entry for each of the `sides`."""

    sides: list[int]
    heap: Heap
    turn_seconds: float  # The shortest turn that was asked for.
    can_pin: bool
    warmup_seconds: float  # The warm-up before anything was recorded.
    warmup_operations: list[float]
    undisturbed: list[ForkResult]  # An iteration in which no fork was frozen.
    call_seconds: float  # How long the slower side's calls took in that.
    briefest_seconds: float = 0  # How long an iteration takes at least.
    blocks: list[list[Block]] = []  # Rounds of turns, each with a block of each side.
    freeze_gaps: list[list[float]] = []  # The log ratios of the time in turns to the undisturbed time.
    heap_bytes: list[int] = []  # The size of the heap at the end.
    inspections: list[Inspection] = []
    splits_iterations: bool = False  # Whether iteration fixtures ran between some of the turns.


class Discarded(Struct, frozen=True):
    """A pair or a control that does not count, and the plan that it had."""

    cause: DiscardCause
    plan: Plan
    trial: ForkPair


class Overrun(Struct, frozen=True):
    """A pair whose head was ended in a measured call, which had by then taken many times as long as the base's."""

    base_nanos: float  # The base's time per operation.
    head_nanos: float  # A lower limit of the head's.
    seconds: float  # How long the pair took.


class Reading(Struct, omit_defaults=True):
    """One side of a case, as a harness that times itself printed it. Its figures are in `unit`."""

    unit: str
    forks: list[float] = []  # The mean of each process.
    iterations: list[list[float]] = []  # The values behind each mean, where they are few enough to keep.
    score: float | None = None  # As printed.
    error: float | None = None  # As printed.
    step: float = 0  # The value of the last printed digit.
    metrics: list[Metric] = []
    setup: dict[str, str] = {}  # What the output tells about the machine and the JVM.

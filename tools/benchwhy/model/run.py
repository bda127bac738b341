"""The types that a run stores. Reports are computed from them, so a field may be added but never changed."""

import heapq
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, Self

from msgspec import Struct, structs

from benchwhy.model.bisection import Bisection
from benchwhy.model.deadlocks import Hang, LockFinding
from benchwhy.model.errors import FailureError
from benchwhy.model.findings import Explanation, FlameFrame, Instability, Metric, Profile
from benchwhy.model.metrics import TIME_ALONE, Gate
from benchwhy.model.notices import Failure, Notice

SCHEMA = "benchwhy/1"
# The last of the flags that benchwhy itself adds to a fork's command line.
PRE_TOUCH = "-XX:+AlwaysPreTouch"
# The parameter that tells apart cases of one name in several modules. No field of Java has such a name.
MODULE_PARAM = "benchwhy.module"
_MOST_CAUSES_NAMED = 10

Kind = Literal["run", "compare", "profile", "explain", "scale", "bisect", "diff", "report"]
# The likeliest to be slower come first. A case `runs` changed code or `may-run` it. Other JVMs reach `everything`.
ReachKind = Literal["runs", "everything", "untraced", "may-run", "none"]
# The head has `added` an input beside the base's own, or has `replaced` some of those.
Inputs = Literal["same", "added", "replaced"]
Schedule = Literal["lockstep", "together", "forks"]


class Machine(Struct, frozen=True):
    """Where a run was measured. `cpus` and `memory_bytes` are what a container allows."""

    system: str
    processor: str
    cpus: float
    memory_bytes: int


class Side(Struct, frozen=True, omit_defaults=True):
    """One build on one JDK, or a side's result files."""

    name: str
    java: str | None = None
    jmh: str | None = None
    commit: str | None = None
    edited: bool = False  # Whether the files differ from `commit`.
    build_java: str | None = None  # The JDK that built it, if that is not `java`.
    content: str | None = None  # A checksum of the files.
    committed: int | None = None  # The commit's time, in seconds since 1970.
    subject: str | None = None  # The first line of the commit's message.
    variant: str | None = None
    conditions: str | None = None  # The toolchain, options and variables that both sides have and that affect scores.


class Shard(Struct, frozen=True):
    """One of `count` parts of a run. Numbers begin at 1."""

    number: int
    count: int

    def take(self, cases: list["Case"]) -> list["Case"]:
        """Return this shard's cases. The longest goes to the shard with least so far, and equals are dealt in turn."""
        loads, taken = [(0.0, 0, number) for number in range(1, self.count + 1)], set()
        for place in sorted(range(len(cases)), key=lambda place: -(cases[place].expected_seconds or 0)):
            seconds, count, number = loads[0]
            heapq.heapreplace(loads, (seconds + (cases[place].expected_seconds or 0), count + 1, number))
            taken.update([place] if number == self.number else [])
        return [cases[place] for place in sorted(taken)]


class Heap(Struct, frozen=True):
    """The heap that a fork starts with."""

    initial_bytes: int | None = None
    held: bool = False  # Whether the heap is kept from growing merely to make collections rarer.
    base_bytes: int | None = None  # The base's initial size, where the sides' JVMs differ and each chose its own.
    own: bool = False  # Whether the benchmark's flags and the JVM alone size the heap, as in JMH.


def users_flags(flags: list[str], heap: Heap) -> list[str]:
    """Return a fork's flags without those that the pilot chose, which differ from run to run."""
    return flags[flags.index(PRE_TOUCH) + 1 :] if PRE_TOUCH in flags and not heap.own else flags


class Reach(Struct, frozen=True, omit_defaults=True):
    """Whether a change reaches a case. `by` has the first few of the `count` methods, classes and files that do."""

    kind: ReachKind
    by: list[str] = []
    count: int = 0

    @classmethod
    def of(cls, kind: ReachKind, causes: Iterable[str]) -> Self:
        """Return a reach with the first few of its causes."""
        names = list(dict.fromkeys(causes))
        return cls(kind, names[:_MOST_CAUSES_NAMED], len(names))


class Plan(Struct, frozen=True):
    """How a case is measured."""

    schedule: Schedule
    reason: str  # The code of the sentence that explains the plan.
    turn_seconds: float
    turns: int
    warmup_seconds: float = 0  # The shortest warm-up.
    warmup_operations: list[float] = []  # The fewest operations of each side's warm-up.
    await_jit: bool = False  # Whether warm-up then continues while the JIT is busy.
    warmup_iterations: int | None = None  # The benchmark's warm-up iterations, in place of the three fields above.
    warmup_iteration_seconds: float | None = None
    heap: Heap = Heap()
    pinned: bool = False
    own_durations: bool = False  # Whether the score depends on the declared durations, which must then be kept.
    least_seconds: float = 0  # The shortest measurement that a later pair may choose.
    fixed_length: bool = False  # Whether later pairs keep the plan's length.
    needs_control: bool = False  # Whether the plan departs from JMH, so that a verdict needs a control that agrees.

    @property
    def is_declared(self) -> bool:
        """Whether each fork runs as in JMH, with its declared iterations and its own heap."""
        return self.heap.own

    @property
    def iteration_seconds(self) -> float:
        """The length of a declared plan's iterations together, warm-up included."""
        return (self.warmup_iterations or 0) * (self.warmup_iteration_seconds or 0) + self.turns * self.turn_seconds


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


class CaseId(NamedTuple):
    """A case's key, in its run and in one on other commits. Cases that programs print may also differ in threads."""

    benchmark: str
    params: tuple[tuple[str, str], ...]
    mode: str
    sides: tuple[int, ...]


class _Identity(Struct, omit_defaults=True):
    """Which case it is."""

    benchmark: str  # The full name.
    params: dict[str, str]  # The value of each parameter.
    mode: str  # JMH's short name of the mode, such as avgt.
    sides: list[int]  # Indexes into the run's sides, base first.
    only_in: Literal["base", "head"] | None = None  # The side that has the case, if the other lacks it.

    @property
    def id(self) -> CaseId:
        """The case's key."""
        return CaseId(self.benchmark, tuple(sorted(self.params.items())), self.mode, tuple(self.sides))


class _Planning(_Identity):
    """How a case is to be measured and judged."""

    threshold: float | None = None  # The smallest change in time that counts, as a fraction. None gives no verdict.
    unit_nanos: float = 1  # The nanoseconds in the benchmark's unit of time.
    threads: int = 1  # The number of benchmark threads, or 0 if it is not known.
    jvm_flags: list[list[str]] = []  # Each side's effective flags.
    plan: Plan | None = None  # Only a JMH case has one.
    pilot_seconds: float = 0  # The time that the pilot took.
    declared_seconds: float = 0  # How long a fork would iterate under JMH itself.
    reach: Reach | None = None  # None if the case is measured whatever changed.
    changes: list[str] = []  # Every changed method, class and file that its trace shows.
    possible_changes: list[str] = []  # The other changes that it may run or read.
    inputs: Inputs = "same"  # How the values, mode and command that both sides get relate to the base's own.
    expected_seconds: float | None = None  # The estimated time to its first verdict.
    screening: float | None = None  # How much worse a brief look found it, as a fraction. It is no evidence.
    priority: int | None = None  # Its place in the order of measuring.

    @property
    def is_due(self) -> bool:
        """Whether both sides have the case, and it is not known that the change misses it."""
        return self.only_in is None and not (self.reach and self.reach.kind == "none")

    def copy_plan_from(self, other: "Case") -> None:
        """Copy the threads and unit of the same case in another run, and its plan if this case has none."""
        self.plan, self.threads, self.unit_nanos = self.plan or other.plan, other.threads, other.unit_nanos


class _Measurements(_Planning):
    """What was measured. A case has `trials` or `readings`, and never both."""

    trials: list[ForkPair] = []  # The pairs of forks, if benchwhy drove JMH.
    controls: list[Control] = []  # The pairs that ran as JMH would, to check the trials.
    overruns: list[Overrun] = []  # The pairs whose head was too slow to wait for.
    readings: list[Reading] = []  # Each side's printed scores, base first, if the harness timed itself.
    seconds: float = 0  # The time that the readings took.
    notices: list[Notice] = []  # The warnings that arose before or during the measurement.

    @property
    def measured(self) -> int:
        """The number of pairs so far; with one side, of forks."""
        return len(self.readings[-1].forks) if self.readings else len(self.trials)


class _Diagnosis(_Measurements):
    """Why a case failed, and what the profilers and the lock tracking found."""

    failure: Failure | str | None = None  # Why the case failed.
    base_failure: Failure | str | None = None  # Why the base alone failed. It ends the measuring, and fails no case.
    fails_in_base: bool = False  # Whether the base fails as well as the head.
    hang: Hang | None = None  # The deadlock or stall behind the failure.
    locks: list[LockFinding] = []  # Potential deadlocks.
    profiles: list[Profile] = []  # One for each mode of `profile`.
    explanation: Explanation | None = None  # Why the sides differ.
    flame_graph: list[FlameFrame] = []  # The explanation's stacks.
    instability: Instability | None = None  # Why one side's score varies.

    @property
    def has_failed(self) -> bool:
        """Whether a failure on either side has ended the measuring."""
        return bool(self.failure or self.base_failure)

    @property
    def has_broken_base(self) -> bool:
        """Whether the base has failed through no fault of the change.

        An input that the head brings is to blame if both sides fail on it, or if it has displaced the base's own.
        """
        if self.fails_in_base:
            return self.inputs == "same"
        return bool(self.base_failure) and self.inputs != "replaced"

    def set_failures(self, head: Failure | str | None, base: Failure | str | None) -> None:
        """Record each side's failure, if any. Beside one of the head, only the fact of the base's is kept."""
        self.failure = head
        self.base_failure = None if head else base
        self.fails_in_base = bool(head and base)

    def fail(self, error: FailureError) -> None:
        """Record why the case cannot go on."""
        self.failure, self.hang = error.failure, error.hang

    def prefix_paths(self, folder: str) -> None:
        """Prefix the case's file paths with a folder, for a run that now lies inside another."""
        if self.explanation:
            self.explanation.files = {role: f"{folder}/{path}" for role, path in self.explanation.files.items()}
        if self.hang:
            self.hang = structs.replace(self.hang, dumps=[f"{folder}/{path}" for path in self.hang.dumps])


class Case(_Diagnosis):
    """One benchmark, mode and choice of parameters: the parts above, stored flat, and a shard's bookkeeping."""

    place: int | None = None  # The case's index in the whole suite.
    among: int | None = None  # The number of cases that share the false-alarm rate.
    machine: Machine | None = None  # After a merge, the shard's machine, if that is not the run's.


class Run(Struct):
    """One task's measurements."""

    schema: str
    kind: Kind
    version: str
    created: str
    machine: Machine | None  # None for results that were measured elsewhere.
    sides: list[Side] = []
    cases: list[Case] = []
    fixed_pairs: int | None = None  # The number of pairs, if it was set beforehand and the data are tested only once.
    seconds: float = 0
    finished: bool = False
    failure: Failure | str | None = None
    notices: list[Notice] = []
    over: str | None = None  # The parameter that was named as the size.
    recipe: dict[str, str] = {}  # A checksum of each thing that must stay the same for the run to be resumed.
    command: str = ""  # The command line that began the run.
    resumes: int = 0
    tracked: bool = False  # Whether the order of locks was tracked.
    shard: Shard | None = None
    bisection: Bisection | None = None
    gate: Gate = TIME_ALONE
    unreached_changes: list[str] | None = None  # The project's changed methods that no case runs, if that is known.
    planning_seconds: float = 0  # The part of the budget that went to tracing and screening.
    accepted: bool = False  # Whether a maintainer has accepted what is slower.
    accepted_cases: list[CaseId] | None = None  # The cases that the acceptance covers. None covers every slower one.
    changed_settings: list[str] = []  # The settings that judge the run, and that differ between the sides.
    settings_from: str | None = None  # The ref whose settings judged the run, if not those of the project's folder.

    @property
    def diagnostic(self) -> bool:
        """Whether a profiler or the agent was attached, so that the scores must never be compared."""
        return self.kind in {"profile", "explain"} or self.tracked

    @property
    def has_two_sides(self) -> bool:
        """Whether each case has a base and a head."""
        is_comparison = self.kind in {"compare", "bisect", "diff"} or (self.kind == "explain" and len(self.sides) != 1)
        return is_comparison or any(len(case.sides) > 1 for case in self.cases[:1])


def without_package(name: str) -> str:
    """Return Class.method. A package is taken to be the leading parts that do not begin with a capital."""
    return re.sub(r"^([a-z_][\w/-]*\.)+(?=[A-Z])", "", name)

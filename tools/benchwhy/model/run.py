"""What a run stores. Every report is computed from these, so a field may be added but never changed."""

import re
from typing import Literal, NamedTuple

from msgspec import Struct, structs

from benchwhy.model.bisection import Bisection
from benchwhy.model.deadlocks import Hang, LockFinding
from benchwhy.model.errors import FailureError
from benchwhy.model.findings import Explanation, Metric, Profile
from benchwhy.model.metrics import TIME_ALONE, Gate
from benchwhy.model.notices import Failure, Notice

SCHEMA = "benchwhy/1"
# The last of the flags that benchwhy gives a fork of its own accord.
PRE_TOUCH = "-XX:+AlwaysPreTouch"

Kind = Literal["run", "compare", "profile", "explain", "scale", "bisect", "diff", "report"]
Schedule = Literal["lockstep", "together", "forks"]


class Machine(Struct, frozen=True):
    """Where a run was measured. `cpus` and `memory_bytes` are what a container allows."""

    system: str
    processor: str
    cpus: float
    memory_bytes: int


class Side(Struct, frozen=True, omit_defaults=True):
    """One build on one JDK, or a side's result files.

    `edited` means that the files differ from `commit`, and `content` is equal for equal files. `committed` is in
    seconds since 1970. `build_java` is given if it is not `java`. `conditions` are the toolchain, options and
    variables that both sides have, and that change scores.
    """

    name: str
    java: str | None = None
    jmh: str | None = None
    commit: str | None = None
    edited: bool = False
    build_java: str | None = None
    content: str | None = None
    committed: int | None = None
    subject: str | None = None
    variant: str | None = None
    conditions: str | None = None


class Shard(Struct, frozen=True):
    """One of `count` parts of a run. Numbers begin at 1."""

    number: int
    count: int

    def take(self, cases: list["Case"]) -> list["Case"]:
        """Return this shard's cases. They are dealt out in turn, since neighbours take about equally long."""
        return cases[self.number - 1 :: self.count]


class Heap(Struct, frozen=True):
    """What a fork starts with. A `held` heap is not enlarged merely to make collections rarer.

    Where the sides' JVMs differ, each gets what it took by itself: the base `base_bytes`. An `own` heap is sized by
    the benchmark's flags and the JVM alone, as in JMH.
    """

    initial_bytes: int | None = None
    held: bool = False
    base_bytes: int | None = None
    own: bool = False


def users_flags(flags: list[str], heap: Heap) -> list[str]:
    """Return a fork's flags without those that the pilot chose, which differ from run to run."""
    return flags[flags.index(PRE_TOUCH) + 1 :] if PRE_TOUCH in flags and not heap.own else flags


class Plan(Struct, frozen=True):
    """How a case is measured. `reason` is the code of the sentence that says why.

    A fork warms up for at least `warmup_seconds` and its side's `warmup_operations`. If
    `await_jit`, it then goes on while the JIT is busy. With `warmup_iterations`, it runs that many
    of the benchmark's own in place of all this. `own_durations` must not be changed, as the score depends on them.
    Unless the plan has a `fixed_length`, later pairs choose their own, from `least_seconds` up. A plan that
    `needs_control` departs from JMH, so its pairs give a verdict only once a control agrees with them.
    """

    schedule: Schedule
    reason: str
    turn_seconds: float
    turns: int
    warmup_seconds: float = 0
    warmup_operations: list[float] = []
    await_jit: bool = False
    warmup_iterations: int | None = None
    warmup_iteration_seconds: float | None = None
    heap: Heap = Heap()
    pinned: bool = False
    own_durations: bool = False
    least_seconds: float = 0
    fixed_length: bool = False
    needs_control: bool = False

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
    where that cannot be told from waiting that the fork causes itself. `allocated_bytes` is unknown
    if threads came or went on a JDK that forgets an ended thread's count. `jmh_bytes` of them are JMH's own.

    `metrics` are its members, counters, percentiles, retained heap and the fields of its result files. `cpu_demand` is
    the mean number of its threads that were running or ready to run. One that `waits_for_io` reads or writes
    while it waits, and so may share a disk or a peer with the other side.
    """

    roles: list[GroupMember]
    preempted: list[float] = []
    seconds: float = 0
    warmup_seconds: float = 0
    jit_seconds: float = 0
    gc_seconds: float = 0
    gc_count: int = 0
    allocated_bytes: float | None = None
    all_operations: float = 0
    jmh_bytes: float | None = None
    metrics: list[Metric] = []
    cpu_demand: float | None = None
    waits_for_io: bool = False


class ForkPair(Struct, frozen=True):
    """One fork of each side, base first: the unit of evidence."""

    forks: list[ForkResult]
    seconds: float


class Control(Struct, frozen=True):
    """One fork of each side, run as JMH would, to check a shorter plan. One that was `cut` ended early."""

    plan: Plan
    trial: ForkPair
    cut: bool = False


class Reading(Struct, omit_defaults=True):
    """One side of a case, as a harness that times itself printed it. Its figures are in `unit`.

    `forks` has the mean of each process, and `iterations` the values behind each, where they are few enough to keep.
    `score` and `error` are the harness's own. `step` is the value of the last digit that it prints. `setup` holds
    what it tells about the machine and the JVM.
    """

    unit: str
    forks: list[float] = []
    iterations: list[list[float]] = []
    score: float | None = None
    error: float | None = None
    step: float = 0
    metrics: list[Metric] = []
    setup: dict[str, str] = {}


class CaseId(NamedTuple):
    """What tells a case from the others, in its run and in a run of the same benchmarks on other commits."""

    benchmark: str
    params: tuple[tuple[str, str], ...]
    mode: str
    sides: tuple[int, ...]


class Case(Struct, omit_defaults=True):
    """One benchmark, mode and choice of parameters. `sides` are places in the run's list.

    It has `trials` if benchwhy drove JMH, or else `readings`, base first, which took `seconds`. Threads that are not
    known are 0. A case that a shard measured has its `place` in the whole suite, the number of cases `among` which it
    shares the chance of a false alarm, and after a merge its `machine`, if that is not the run's.

    `declared_seconds` is how long one of JMH's own forks would iterate. A `base_failure` ends the measuring, and is no
    failure of the case.
    """

    benchmark: str
    params: dict[str, str]
    mode: str
    sides: list[int]
    threshold: float | None = None
    only_in: Literal["base", "head"] | None = None
    unit_nanos: float = 1
    threads: int = 1
    jvm_flags: list[list[str]] = []
    plan: Plan | None = None
    pilot_seconds: float = 0
    trials: list[ForkPair] = []
    failure: Failure | str | None = None
    notices: list[Notice] = []
    profiles: list[Profile] = []
    explanation: Explanation | None = None
    readings: list[Reading] = []
    seconds: float = 0
    hang: Hang | None = None
    locks: list[LockFinding] = []
    place: int | None = None
    among: int | None = None
    machine: Machine | None = None
    controls: list[Control] = []
    declared_seconds: float = 0
    base_failure: Failure | str | None = None

    @property
    def id(self) -> CaseId:
        """The case's identity."""
        return CaseId(self.benchmark, tuple(sorted(self.params.items())), self.mode, tuple(self.sides))

    def adopt_plan(self, other: "Case") -> None:
        """Take over what another run's pilot found out about the same case, unless this one has a plan."""
        self.plan, self.threads, self.unit_nanos = self.plan or other.plan, other.threads, other.unit_nanos

    def fail(self, error: FailureError) -> None:
        """Record why the case cannot go on."""
        self.failure, self.hang = error.failure, error.hang

    def move_files(self, folder: str) -> None:
        """Have its links lead into the folder of another run in which its own now lies."""
        if self.explanation:
            self.explanation.files = {role: f"{folder}/{path}" for role, path in self.explanation.files.items()}
        if self.hang:
            self.hang = structs.replace(self.hang, dumps=[f"{folder}/{path}" for path in self.hang.dumps])

    @property
    def has_failed(self) -> bool:
        """Whether a failure on either side has ended the measuring."""
        return bool(self.failure or self.base_failure)

    @property
    def measured(self) -> int:
        """How many forks, or pairs of them, it has."""
        return len(self.readings[-1].forks) if self.readings else len(self.trials)


class Run(Struct):
    """One task's measurements. With `fixed_pairs`, the data were looked at only once.

    `machine` is None for results that were measured elsewhere. `over` is the parameter that was named as the size.
    `recipe` has a checksum of each thing that must be the same for the run to be resumed, and `command` tells how it
    was begun. A `tracked` run had its locks followed.
    """

    schema: str
    kind: Kind
    version: str
    created: str
    machine: Machine | None
    sides: list[Side] = []
    cases: list[Case] = []
    fixed_pairs: int | None = None
    seconds: float = 0
    finished: bool = False
    failure: Failure | str | None = None
    notices: list[Notice] = []
    over: str | None = None
    recipe: dict[str, str] = {}
    command: str = ""
    resumes: int = 0
    tracked: bool = False
    shard: Shard | None = None
    bisection: Bisection | None = None
    gate: Gate = TIME_ALONE

    @property
    def diagnostic(self) -> bool:
        """Whether a profiler or the agent was attached, so that the scores must never be compared."""
        return self.kind in {"profile", "explain"} or self.tracked

    @property
    def has_two_sides(self) -> bool:
        """Whether each case has a base and a head."""
        return self.kind in {"compare", "explain", "bisect", "diff"} or any(
            len(case.sides) > 1 for case in self.cases[:1]
        )

    @property
    def compared(self) -> int:
        """The number of cases among which the chance of a false alarm is shared."""
        own = max(1, sum(case.only_in is None for case in self.cases))
        return max([own, *(case.among or 0 for case in self.cases)])


def without_package(name: str) -> str:
    """Return Class.method. A package is taken to be the leading parts that do not begin with a capital."""
    return re.sub(r"^([a-z_][\w/-]*\.)+(?=[A-Z])", "", name)

"""What the profilers found, as it is stored and as report.json gives it."""

from typing import Literal

from msgspec import Struct

from benchwhy.model.notices import Failure, Notice

Cause = Literal["cpu", "alloc", "lock", "wait", "gc", "jit"]
JitKind = Literal["inlining", "megamorphic", "escape", "too-large", "tier", "deoptimisation"]


class Interval(Struct, frozen=True):
    """An estimate and its confidence limits."""

    estimate: float
    low: float
    high: float


class RankingRow(Struct, frozen=True, omit_defaults=True):
    """A line of a ranking. `amount` is in its profile's unit, and `share` is of the whole profile."""

    name: str
    amount: float
    share: float
    by: list[str] = []


class Metric(Struct, frozen=True, omit_defaults=True):
    """A secondary result, beside a case's score."""

    name: str
    score: float
    unit: str
    forks: list[float] = []  # Its value in each fork, where the harness's output tells them.
    compared_as: str | None = None  # Its name among the compared metrics, if `name` does not tell that.
    step: float = 0  # The value of its last printed digit.


class JitDecision(Struct, frozen=True, omit_defaults=True):
    """A decision of the JIT that costs time in hot code.

    It was made in `base_forks` of the `base_total` forks that show either choice, and likewise for the head.
    """

    kind: JitKind
    method: str
    reason: str  # HotSpot's own words, or nothing if it gives none.
    base_forks: int
    base_total: int
    head_forks: int
    head_total: int
    caller: str | None = None
    type: str | None = None  # The class of the object that escapes.
    allocated: float | None = None  # The bytes per operation that those objects take.
    base_bytes: int | None = None  # The size of the method's bytecode.
    head_bytes: int | None = None
    limit: int | None = None  # The limit on that size, if it is what decided.


class Profile(Struct, omit_defaults=True):
    """One profiler's results for one case. `files` are relative to the run's folder."""

    mode: str
    files: dict[str, str] = {}
    nanos_per_operation: float | None = None
    rankings: dict[str, list[RankingRow]] = {}
    metrics: list[Metric] = []
    failure: Failure | str | None = None
    warnings: list[Notice] = []
    jit: list[JitDecision] = []


class Callee(Struct, frozen=True, omit_defaults=True):
    """A method in which part of a suspect's change was spent. The calls are the suspect's, per operation."""

    method: str
    amount: float
    share: float
    base_calls: float | None = None
    head_calls: float | None = None


class SourceLine(Struct, frozen=True, omit_defaults=True):
    """A line of a diff, and its cost per operation on each side. A side that lacks the line has no number for it."""

    text: str
    base_number: int | None = None
    head_number: int | None = None
    base: float = 0
    head: float = 0


class Dependency(Struct, frozen=True):
    """A library whose version differs between the sides."""

    artifact: str
    base: str
    head: str


class Suspect(Struct, frozen=True, omit_defaults=True):
    """A method whose cost per operation changed. `share` is its part of the change in the explained metric."""

    method: str
    cause: Cause
    nanos: Interval
    share: float
    file: str | None = None
    line: int | None = None
    touched: bool | None = None
    renamed_from: str | None = None
    amount: Interval | None = None  # Its change in the explained metric, if that is not time.
    doubtful: bool = False  # Whether its change may be noise.
    indirect: bool = False  # Whether it is named as the only changed method that ran, for a cost that arose elsewhere.
    callees: list[Callee] = []
    jit: list[JitDecision] = []
    dependency: Dependency | None = None
    lines: list[SourceLine] = []


class Shift(Struct, frozen=True):
    """A method's change in bytes, or in nanoseconds of lock wait, per operation."""

    method: str
    change: Interval


class Explanation(Struct, omit_defaults=True):
    """Why two sides differ in a metric, from profiled pairs. `change` and `nanos` are always those of time."""

    pairs: int
    change: Interval
    nanos: float
    suspects: list[Suspect] = []
    unexplained: float | None = None
    allocation: list[Shift] = []
    lock_wait: list[Shift] = []
    files: dict[str, str] = {}
    seconds: float = 0
    metric: str = "time"
    amount: float | None = None  # The change in a metric other than time, in nanoseconds or in bytes.
    edits: list[str] = []  # The first few changed methods that ran, and other changed classes and files.


class FlameFrame(Struct, frozen=True, array_like=True):
    """A frame of a differential flame graph, and its cost on each side. Its callees follow it, one level deeper."""

    depth: int
    name: str
    base: float
    head: float


class Contrast(Struct, omit_defaults=True):
    """What separates slow forks from fast ones, or slow moments from fast ones.

    `change` is how much longer the slow ones take. `gc` and `preempted` are the parts of that which went to the
    collector's pauses and to other programs.
    """

    fast: int
    slow: int
    change: float
    suspects: list[Suspect] = []
    gc: float = 0
    preempted: float = 0


class Instability(Struct, omit_defaults=True):
    """How steady one build's score is. The two variations are standard deviations, as parts of the score."""

    nanos: list[float]  # Each fork's time per operation.
    speeds: Literal["one", "two", "spread"]
    between_forks: float
    within_fork: float
    lockstep: bool  # Whether the forks were timed in turns, so that the machine's noise cancels between them.
    forks: Contrast | None = None
    moments: Contrast | None = None

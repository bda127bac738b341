"""What the profilers found, as it is stored and as report.json gives it."""

from typing import Literal

from msgspec import Struct

from benchwhy.model.notices import Failure, Notice

Cause = Literal["cpu", "alloc", "lock", "wait", "gc", "jit"]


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
    """A figure beside a case's score. `forks` has its value in each fork, where a harness's output tells them.

    `compared_as` is its name among the metrics, if the harness's own name does not tell that. `step` is the value
    of its last printed digit.
    """

    name: str
    score: float
    unit: str
    forks: list[float] = []
    compared_as: str | None = None
    step: float = 0


class Profile(Struct, omit_defaults=True):
    """One profiler's look at one case. `files` are relative to the run's folder."""

    mode: str
    files: dict[str, str] = {}
    nanos_per_operation: float | None = None
    rankings: dict[str, list[RankingRow]] = {}
    metrics: list[Metric] = []
    failure: Failure | str | None = None
    warnings: list[Notice] = []


class Suspect(Struct, frozen=True, omit_defaults=True):
    """A method whose cost per operation changed. `share` is its part of the measured change."""

    method: str
    cause: Cause
    nanos: Interval
    share: float
    file: str | None = None
    line: int | None = None
    touched: bool | None = None
    renamed_from: str | None = None


class Shift(Struct, frozen=True):
    """A method's change in bytes, or in nanoseconds of lock wait, per operation."""

    method: str
    change: Interval


class Explanation(Struct, omit_defaults=True):
    """Why two sides differ, from pairs that were measured with the profiler attached."""

    pairs: int
    change: Interval
    nanos: float
    suspects: list[Suspect] = []
    unexplained: float | None = None
    allocation: list[Shift] = []
    lock_wait: list[Shift] = []
    files: dict[str, str] = {}
    seconds: float = 0

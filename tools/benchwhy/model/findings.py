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
    """A secondary result, beside a case's score."""

    name: str
    score: float
    unit: str
    forks: list[float] = []  # Its value in each fork, where the harness's output tells them.
    compared_as: str | None = None  # Its name among the compared metrics, if `name` does not tell that.
    step: float = 0  # The value of its last printed digit.


class Profile(Struct, omit_defaults=True):
    """One profiler's results for one case. `files` are relative to the run's folder."""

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

"""The measurement options that the user set with flags and settings. The pilot chooses the rest."""

from dataclasses import dataclass
from typing import Literal, get_args

ScheduleChoice = Literal["auto", "lockstep", "together", "forks"]
SCHEDULES: tuple[ScheduleChoice, ...] = get_args(ScheduleChoice)


@dataclass(frozen=True)
class MeasurementOptions:
    """The schedule and each fork's durations. The pilot chooses for None. `control_seconds` caps a declared fork."""

    schedule: ScheduleChoice = "auto"
    warmup_seconds: float | None = None
    turn_seconds: float | None = None
    measure_seconds: float | None = None
    control_seconds: float = 60
    most_lanes: int | None = None  # The most cases to measure at once, in place of one for every two CPUs.


@dataclass(frozen=True)
class Timeouts:
    """How long a process may make no progress, where 0 is for ever, and how long it may take over one answer."""

    timeout_seconds: float = 60
    limit_seconds: float = 600

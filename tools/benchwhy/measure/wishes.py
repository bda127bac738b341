"""What the user fixed about a measurement, with benchwhy's flags or JMH's. The pilot chooses the rest."""

from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

from benchwhy.harnesses.jmh.launch import Launch

ScheduleChoice = Literal["auto", "lockstep", "forks"]
SCHEDULES: tuple[ScheduleChoice, ...] = get_args(ScheduleChoice)

# JMH's count, and in place of its 10 s, for a benchmark that declares neither.
_COUNT = 5
_SECONDS = 1.0


@dataclass(frozen=True)
class Wishes:
    """Durations are for each fork. None is left to the pilot."""

    schedule: ScheduleChoice = "auto"
    warmup_seconds: float | None = None
    turn_seconds: float | None = None
    measure_seconds: float | None = None

    def with_jmh_options(self, launch: Launch) -> Self:
        """Read -wi and -w, or -i and -r, as the total time that they would take in JMH."""
        options, own = launch.options, own_iterations(launch)
        warmup, measure = self.warmup_seconds, self.measure_seconds
        if warmup is None and (options.warmup_count, options.warmup_seconds) != (None, None):
            warmup = own.warmup_count * own.warmup_seconds
        if measure is None and (options.measure_count, options.measure_seconds) != (None, None):
            measure = own.measure_count * own.measure_seconds
        return replace(self, warmup_seconds=warmup, measure_seconds=measure)


@dataclass(frozen=True)
class Iterations:
    """A benchmark's own iterations."""

    warmup_count: int
    warmup_seconds: float
    measure_count: int
    measure_seconds: float


def own_iterations(launch: Launch) -> Iterations:
    """Return the iterations that the options after `--` ask for, or else the annotations."""
    options, declared, single_shot = launch.options, launch.benchmark, launch.mode == "ss"
    warmups = (options.warmup_count, declared.warmup_count, 0 if single_shot else _COUNT)
    return Iterations(
        next(count for count in warmups if count is not None),
        options.warmup_seconds or declared.warmup_seconds or _SECONDS,
        options.measure_count or declared.measure_count or (1 if single_shot else _COUNT),
        options.measure_seconds or declared.measure_seconds or _SECONDS,
    )

"""The iterations of a fork that runs as JMH would: declared, asked for by flags, or cut to the control's limit."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver.launch import Launch

_JMH_ITERATIONS, _JMH_SECONDS = 5, 10
# A phase for which nothing is declared takes this long, in place of JMH's 50 s.
_UNDECLARED_WARMUP_SECONDS = 5
_UNDECLARED_MEASURE_SECONDS = 10
# The length of its iterations, unless a fixture or a collection runs around each.
_UNDECLARED_ITERATION_SECONDS = 1
# A control that is cut short measures for this part of its time, and for no less than these seconds.
_CUT_PART = 0.2
_LEAST_CUT_SECONDS = 2


class Phase(NamedTuple):
    """The warm-up or the measurement. A single shot lasts 0 seconds."""

    iterations: int
    seconds: float

    @property
    def total_seconds(self) -> float:
        """The length of all its iterations."""
        return self.iterations * self.seconds

    def lasting(self, total_seconds: float) -> "Phase":
        """Return the whole iterations that fit in a time, or else one that fills it."""
        seconds = min(self.seconds, total_seconds)
        return Phase(int(total_seconds / seconds + 1e-6), seconds) if seconds else Phase(0, self.seconds)


@dataclass(frozen=True)
class Iterations:
    """A fork's warm-up and measurement iterations."""

    warmup: Phase
    measurement: Phase

    @property
    def total_seconds(self) -> float:
        """The length of all iterations."""
        return self.warmup.total_seconds + self.measurement.total_seconds


def declared(launch: Launch) -> Iterations:
    """Return JMH's own iterations: from its options, or else the annotations, or else its defaults."""
    params, timed = launch.resolved, launch.mode != "ss"
    return Iterations(
        Phase(params.warmup_count, params.warmup_seconds * timed),
        Phase(params.measure_count, params.measure_seconds * timed),
    )


def with_jmh_options(measuring: MeasurementOptions, launch: Launch) -> MeasurementOptions:
    """Read -wi and -w, or -i and -r, as the total time that they would take in JMH."""
    options, phases = launch.options, declared(launch)
    warmup, measure = measuring.warmup_seconds, measuring.measure_seconds
    if warmup is None and (options.warmup_count, options.warmup_seconds) != (None, None):
        warmup = phases.warmup.total_seconds
    if measure is None and (options.measure_count, options.measure_seconds) != (None, None):
        measure = phases.measurement.total_seconds
    return replace(measuring, warmup_seconds=warmup, measure_seconds=measure)


def for_control(launch: Launch, measuring: MeasurementOptions) -> Iterations:
    """Return the declared iterations within the control's limit. A length that the user gave is kept whole."""
    phases, benchmark, measuring = declared(launch), launch.benchmark, with_jmh_options(measuring, launch)
    if launch.mode == "ss":
        return phases
    warmup, measurement = phases.warmup, phases.measurement
    if (benchmark.warmup_count, benchmark.warmup_seconds, measuring.warmup_seconds) == (None, None, None):
        warmup = _undeclared(warmup, launch, _UNDECLARED_WARMUP_SECONDS)
    if (benchmark.measure_count, benchmark.measure_seconds, measuring.measure_seconds) == (None, None, None):
        measurement = _undeclared(measurement, launch, _UNDECLARED_MEASURE_SECONDS)
    part = min(1, measuring.control_seconds / max(1e-9, warmup.total_seconds + measurement.total_seconds))
    warmup, measurement = (
        phase.lasting(part * phase.total_seconds) if given is None else _filling(phase, given)
        for phase, given in ((warmup, measuring.warmup_seconds), (measurement, measuring.measure_seconds))
    )
    return Iterations(warmup, measurement)


def estimated_seconds(launch: Launch, measuring: MeasurementOptions) -> float:
    """Return about how long `for_control` lasts, without the JVM that resolves the declaration."""
    own, given = launch.benchmark, launch.options
    warmup = _length(given.warmup_count, given.warmup_seconds, own.warmup_count, own.warmup_seconds)
    measure = _length(given.measure_count, given.measure_seconds, own.measure_count, own.measure_seconds)
    lengths = (
        next(length for length in (measuring.warmup_seconds, warmup, _UNDECLARED_WARMUP_SECONDS) if length is not None),
        measuring.measure_seconds or measure or _UNDECLARED_MEASURE_SECONDS,
    )
    return 0 if launch.mode == "ss" else min(measuring.control_seconds, sum(lengths))


def cut_short(whole: Iterations, launch: Launch) -> Iterations:
    """Return a control's whole warm-up, in which a head may still catch up, and the start of its measurement."""
    total = whole.measurement.total_seconds
    seconds = min(total, max(_LEAST_CUT_SECONDS, _CUT_PART * total))
    if launch.depends_on_iteration_length:
        seconds = max(seconds, whole.measurement.seconds)
    return replace(whole, measurement=whole.measurement.lasting(seconds)) if total else whole


def _length(count: int | None, seconds: float | None, own_count: int | None, own_seconds: float | None) -> float | None:
    """Return a phase's length from JMH's options, its annotation and JMH's defaults, unless nothing is declared."""
    if (count, seconds, own_count, own_seconds) == (None,) * 4:
        return None
    iterations = next(each for each in (count, own_count, _JMH_ITERATIONS) if each is not None)
    return iterations * (seconds or own_seconds or _JMH_SECONDS)


def _undeclared(phase: Phase, launch: Launch, total_seconds: float) -> Phase:
    seconds = phase.seconds if launch.depends_on_iteration_length else min(phase.seconds, _UNDECLARED_ITERATION_SECONDS)
    return Phase(phase.iterations, seconds).lasting(total_seconds)


def _filling(phase: Phase, total_seconds: float) -> Phase:
    """Return the phase with the number of iterations that comes nearest to a time."""
    seconds = min(phase.seconds, total_seconds)
    return Phase(round(total_seconds / seconds), seconds) if seconds else Phase(0, phase.seconds)

"""The iterations of a fork that runs as JMH would: declared, asked for by flags, or cut to the control's limit."""

from dataclasses import replace

from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver.declared import Iterations, Phase
from benchwhy.jmh.driver.interface import LaunchFacts

# A phase for which nothing is declared takes this long, in place of JMH's 50 s.
_UNDECLARED_WARMUP_SECONDS = 5
_UNDECLARED_MEASURE_SECONDS = 10
# The length of its iterations, unless a fixture or a collection runs around each.
_UNDECLARED_ITERATION_SECONDS = 1
# A control that is cut short measures for this part of its time, and for no less than these seconds.
_CUT_PART = 0.2
_LEAST_CUT_SECONDS = 2


def with_jmh_options(measuring: MeasurementOptions, launch: LaunchFacts) -> MeasurementOptions:
    """Read -wi and -w, or -i and -r, as the total time that they would take in JMH."""
    options = launch.options
    if measuring.warmup_seconds is None and _is_any_given(options.warmup_count, options.warmup_seconds):
        measuring = replace(measuring, warmup_seconds=launch.declared.warmup.total_seconds)
    if measuring.measure_seconds is None and _is_any_given(options.measure_count, options.measure_seconds):
        measuring = replace(measuring, measure_seconds=launch.declared.measurement.total_seconds)
    return measuring


def for_control(launch: LaunchFacts, measuring: MeasurementOptions) -> Iterations:
    """Return the declared iterations within the control's limit. A length that the user gave is kept whole."""
    declared = launch.declared
    if launch.mode == "ss":
        return declared
    measuring = with_jmh_options(measuring, launch)
    benchmark = launch.benchmark
    warmup = declared.warmup
    if not _is_any_given(benchmark.warmup_count, benchmark.warmup_seconds, measuring.warmup_seconds):
        warmup = _undeclared(warmup, launch, _UNDECLARED_WARMUP_SECONDS)
    measurement = declared.measurement
    if not _is_any_given(benchmark.measure_count, benchmark.measure_seconds, measuring.measure_seconds):
        measurement = _undeclared(measurement, launch, _UNDECLARED_MEASURE_SECONDS)
    part = min(1, measuring.control_seconds / max(1e-9, warmup.total_seconds + measurement.total_seconds))
    return Iterations(
        _limited(warmup, part, measuring.warmup_seconds),
        _limited(measurement, part, measuring.measure_seconds),
    )


def cut_short(whole: Iterations, launch: LaunchFacts, *, is_steady: bool = False) -> Iterations:
    """Return a control's whole warm-up, in which a head may still catch up, and the start of its measurement."""
    total = whole.measurement.total_seconds
    if not total:
        return whole
    seconds = min(total, max(_LEAST_CUT_SECONDS, _CUT_PART * total))
    if launch.depends_on_iteration_length and not is_steady:
        seconds = max(seconds, whole.measurement.seconds)
    return replace(whole, measurement=_within(whole.measurement, seconds))


def _is_any_given(*values: float | None) -> bool:
    return any(value is not None for value in values)


def _undeclared(phase: Phase, launch: LaunchFacts, total_seconds: float) -> Phase:
    if not launch.depends_on_iteration_length:
        phase = Phase(phase.iterations, min(phase.seconds, _UNDECLARED_ITERATION_SECONDS))
    return _within(phase, total_seconds)


def _limited(phase: Phase, part: float, given_seconds: float | None) -> Phase:
    """Return a part of a phase, or else the number of its iterations that comes nearest to the given time."""
    if given_seconds is None:
        return _within(phase, part * phase.total_seconds)
    seconds = min(phase.seconds, given_seconds)
    return Phase(round(given_seconds / seconds), seconds) if seconds else Phase(0, phase.seconds)


def _within(phase: Phase, total_seconds: float) -> Phase:
    """Return the whole iterations that fit in a time, or else one that fills it."""
    seconds = min(phase.seconds, total_seconds)
    return Phase(int(total_seconds / seconds + 1e-6), seconds) if seconds else Phase(0, phase.seconds)

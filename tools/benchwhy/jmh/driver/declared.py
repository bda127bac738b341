"""The iterations that JMH itself would run: those of its options, or else the annotations, or else its defaults."""

from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from benchwhy.config.jmh_options import JmhOptions
from benchwhy.jmh.driver.catalog import Benchmark, Defaults

_Number = TypeVar("_Number", int, float)


class Phase(NamedTuple):
    """The warm-up or the measurement. A single shot lasts 0 seconds."""

    iterations: int
    seconds: float

    @property
    def total_seconds(self) -> float:
        """The length of all its iterations."""
        return self.iterations * self.seconds


@dataclass(frozen=True)
class Iterations:
    """A fork's warm-up and measurement iterations."""

    warmup: Phase
    measurement: Phase

    @property
    def total_seconds(self) -> float:
        """The length of all iterations."""
        return self.warmup.total_seconds + self.measurement.total_seconds


def iterations(benchmark: Benchmark, mode: str, options: JmhOptions, defaults: Defaults) -> Iterations:
    """Return the iterations as JMH's Runner.newBenchmarkParams resolves them, without the JVM that it would take."""
    if mode == "ss":
        warmup_shots = _first(options.warmup_count, benchmark.warmup_count, defaults.warmup_shots)
        measured_shots = _first(options.measure_count, benchmark.measure_count, defaults.measure_shots)
        return Iterations(Phase(warmup_shots, 0), Phase(measured_shots, 0))
    warmup = Phase(
        _first(options.warmup_count, benchmark.warmup_count, defaults.warmup_count),
        _first(options.warmup_seconds, benchmark.warmup_seconds, defaults.warmup_seconds),
    )
    measurement = Phase(
        _first(options.measure_count, benchmark.measure_count, defaults.measure_count),
        _first(options.measure_seconds, benchmark.measure_seconds, defaults.measure_seconds),
    )
    return Iterations(warmup, measurement)


def _first(given: _Number | None, annotated: _Number | None, default: _Number) -> _Number:
    return next(value for value in (given, annotated, default) if value is not None)

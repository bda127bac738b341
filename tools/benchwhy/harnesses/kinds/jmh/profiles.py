"""One JMH fork under one profiler."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from benchwhy.analysis import costs
from benchwhy.errors import FailureError, UserError
from benchwhy.findings import Metric
from benchwhy.harnesses.jmh import planning, trial
from benchwhy.harnesses.jmh.fork import LiveFork
from benchwhy.harnesses.jmh.launch import Launch
from benchwhy.harnesses.jmh.trial import Observer, Subject
from benchwhy.measure.wishes import Wishes
from benchwhy.profiler import recording
from benchwhy.profiler.convert import Converter
from benchwhy.profiler.sitting import ASYNC_MODES, Sitting

_JFR_SINCE_JMH = 25
# JMH leaves these out when they are zero.
_ZEROS = (Metric("gc.alloc.rate.norm", 0, "B/op"), Metric("gc.time", 0, "ms"))


def check_possible(launch: Launch, mode: str) -> None:
    """Refuse a mode that this JMH or JDK cannot do."""
    catalog, jdk = launch.harness.catalog, launch.harness.jdk
    if mode == "jfr" and catalog.is_older_than(_JFR_SINCE_JMH):
        raise UserError(f"--jfr needs JMH 1.{_JFR_SINCE_JMH} or later, and the project has {catalog.version}.")
    if mode == "alloc" and not recording.can_see_allocation(jdk):
        raise UserError(
            f"--mode alloc needs JDK 11 or later, or the debug symbols of JDK {jdk.version}. Try --mode gc."
        )


def profile(sitting: Sitting, launch: Launch, wishes: Wishes) -> None:
    """Run the sitting's mode."""
    mode = sitting.found.mode
    check_possible(launch, mode)
    with recording.plain_folder() as plain:
        if sitting.converter and mode in ASYNC_MODES:
            _with_async_profiler(sitting, launch, wishes, sitting.converter, plain / "profile.jfr")
        elif mode == "gc":
            _with_gc_profiler(sitting, launch, wishes)
        elif mode == "deadlock":
            _measure(sitting, launch, wishes, None)
        else:
            _with_flight_recorder(sitting, launch, wishes, plain)


def _with_async_profiler(sitting: Sitting, launch: Launch, wishes: Wishes, converter: Converter, file: Path) -> None:
    @contextmanager
    def observer(fork: LiveFork, _side: int) -> Iterator[None]:
        with recording.recorded(fork, converter.profiler, recording.EVENTS[sitting.found.mode], file):
            yield
        text = recording.summary(fork, converter.profiler)
        sitting.file("summary", "summary.txt").write_text(text, encoding="utf-8")

    _measure(sitting, replace(launch, extra_flags=recording.jvm_flags(converter.jdk)), wishes, observer)
    recording.keep(file, sitting.file("jfr", "profile.jfr"))
    sitting.draw(*converter.samples([file], sitting.found.mode))


def _with_gc_profiler(sitting: Sitting, launch: Launch, wishes: Wishes) -> None:
    @contextmanager
    def observer(fork: LiveFork, _side: int) -> Iterator[None]:
        yield
        metrics = {metric.name: metric for metric in (*_ZEROS, *fork.metrics()) if math.isfinite(metric.score)}
        sitting.found.metrics = [metrics[name] for name in sorted(metrics) if name.startswith("gc.")]

    _measure(sitting, replace(launch, extra_options=("-prof", "gc")), wishes, observer)


def _with_flight_recorder(sitting: Sitting, launch: Launch, wishes: Wishes, plain: Path) -> None:
    jdk = launch.harness.jdk
    flags = (*recording.jvm_flags(jdk), *(["-XX:+FlightRecorder"] if jdk.major < 13 else []))
    # JMH puts this after settings=, on jcmd's command line.
    profiler = f"jfr:dir={plain};configName=profile settings={recording.without_environment(plain)}"
    _measure(sitting, replace(launch, extra_flags=flags, extra_options=("-prof", profiler)), wishes, None)
    file = next(plain.glob("*/profile.jfr"), None)
    if file is None:
        raise FailureError(f"JMH's JFR profiler left no recording. The fork's log is {sitting.folder / 'jfr/fork.log'}")
    recording.keep(file, sitting.file("jfr", "profile.jfr"))


def _measure(sitting: Sitting, launch: Launch, wishes: Wishes, observer: Observer | None) -> None:
    case, plan = sitting.case, planning.without_pilot(launch, wishes)
    if launch.extra_options:  # JMH's profilers count the iterations to know which is the last.
        launch = replace(launch, options=replace(launch.options, measure_count=plan.turns))
    case.threads, case.unit_nanos = launch.resolved.threads, launch.resolved.unit_nanos
    done, _ = trial.measure(Subject([launch], [sitting.file("log", "fork.log")]), plan, 0, observer)
    case.jvm_flags = [launch.flags(plan.heap)]
    sitting.found.nanos_per_operation = costs.nanos_per_operation(done.forks[0])

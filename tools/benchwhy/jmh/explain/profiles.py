"""One JMH fork under one profiler."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from benchwhy.analysis import costs, hotspots
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver.interface import call_nanos
from benchwhy.jmh.driver.jvm_case import JmhCase
from benchwhy.jmh.driver.jvm_fork import JvmFork
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.explain import jmh_profilers, recorder
from benchwhy.jmh.explain.causes import empty_work, jit
from benchwhy.jmh.explain.source_index import SourceIndex
from benchwhy.jmh.sampling import fork_pair, profiled_plans
from benchwhy.jmh.sampling.fork_pair import Observer
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.findings import Metric
from benchwhy.profiler import recording
from benchwhy.profiler.convert import Converter
from benchwhy.profiler.profile_job import ASYNC_MODES, ProfileJob

_JFR_SINCE_JMH = 25
# JMH leaves these out when they are zero.
_ZEROS = (Metric("gc.alloc.rate.norm", 0, "B/op"), Metric("gc.time", 0, "ms"))


def check_possible(launch: Launch, mode: str) -> None:
    """Refuse a mode that this JMH or JDK cannot do."""
    catalog, jdk = launch.jmh.catalog, launch.jmh.jdk
    if mode == "jfr" and catalog.is_older_than(_JFR_SINCE_JMH):
        raise UserError(
            "--jfr needs JMH 1.{minor} or later, and the project has {version}.",
            minor=_JFR_SINCE_JMH,
            version=catalog.version,
        )
    if mode == "alloc" and not recording.can_see_allocation(jdk):
        raise UserError(
            "--mode alloc needs JDK 11 or later, or the debug symbols of JDK {version}. Try --mode gc.",
            version=jdk.version,
        )


def profile(job: ProfileJob, launch: Launch, measuring: MeasurementOptions) -> None:
    """Profile one fork in the job's mode."""
    mode = job.profile.mode
    check_possible(launch, mode)
    with recording.plain_folder() as plain:
        if job.converter and mode in ASYNC_MODES:
            _with_async_profiler(job, launch, measuring, job.converter, plain / "profile.jfr")
        elif job.converter and mode == "jit":
            _with_compilation_log(job, launch, measuring, job.converter)
        elif mode == "gc":
            _with_gc_profiler(job, launch, measuring)
        elif mode == "jmh":
            jmh_profilers.profile(job, launch, measuring)
        elif mode == "deadlock":
            _measure(job, launch, measuring, None)
        else:
            _with_flight_recorder(job, launch, measuring, plain)


def _with_async_profiler(
    job: ProfileJob, launch: Launch, measuring: MeasurementOptions, converter: Converter, file: Path
) -> None:
    @contextmanager
    def observer(fork: JvmFork) -> Iterator[None]:
        with recorder.recorded(fork, converter.profiler, recording.EVENTS[job.profile.mode], file):
            yield
        text = fork.profiler(converter.profiler.library, "flat=100,traces=50")
        job.file("summary", "summary.txt").write_text(text, encoding="utf-8")

    _measure(job, replace(launch, extra_flags=recording.jvm_flags(converter.jdk)), measuring, observer)
    recording.keep(file, job.file("jfr", "profile.jfr"))
    [samples] = converter.samples([file], job.profile.mode)
    job.draw(samples)
    if job.profile.mode in {"cpu", "wall"}:
        job.profile.warnings += empty_work.notices(samples, call_nanos(launch, job.profile.nanos_per_operation or 0))


def _with_compilation_log(job: ProfileJob, launch: Launch, measuring: MeasurementOptions, converter: Converter) -> None:
    made = []
    with recorder.start(converter, [launch]) as recordings:

        @contextmanager
        def observer(fork: JvmFork) -> Iterator[None]:
            with recordings.record(fork) as each:
                made.append(each)
                yield

        _measure(job, recordings.logging(launch), measuring, observer)
        recordings.read()
        log_text = recordings.log_text(made[0].pid)
    wall = made[0].stacks.wall
    job.profile.jit, notices = jit.of_lone_fork(wall, log_text, launch.user_flags, SourceIndex(launch.jmh).is_own)
    job.profile.rankings = hotspots.by_tier(wall)
    job.profile.warnings += notices
    job.profile.warnings += recording.blind_spots(launch.jmh.jdk)


def _with_gc_profiler(job: ProfileJob, launch: Launch, measuring: MeasurementOptions) -> None:
    @contextmanager
    def observer(fork: JvmFork) -> Iterator[None]:
        yield
        metrics = {metric.name: metric for metric in (*_ZEROS, *fork.metrics()) if math.isfinite(metric.score)}
        job.profile.metrics = [metrics[name] for name in sorted(metrics) if name.startswith("gc.")]

    _measure(job, replace(launch, extra_options=("-prof", "gc")), measuring, observer)


def _with_flight_recorder(job: ProfileJob, launch: Launch, measuring: MeasurementOptions, plain: Path) -> None:
    jdk = launch.jmh.jdk
    flags = (*recording.jvm_flags(jdk), *(["-XX:+FlightRecorder"] if jdk.major < 13 else []))
    # JMH puts this after settings=, on jcmd's command line.
    profiler = f"jfr:dir={plain};configName=profile settings={recording.without_environment(plain)}"
    _measure(job, replace(launch, extra_flags=flags, extra_options=("-prof", profiler)), measuring, None)
    file = next(plain.glob("*/profile.jfr"), None)
    if file is None:
        raise FailureError("no-recording", log=job.folder / "jfr/fork.log")
    recording.keep(file, job.file("jfr", "profile.jfr"))


def _measure(
    job: ProfileJob, launch: Launch, measuring: MeasurementOptions, observer: Observer[JvmFork] | None
) -> None:
    case = job.case
    plan = profiled_plans.for_profile(launch, measuring)
    if launch.extra_options:  # JMH's profilers count the iterations to know which is the last.
        launch = replace(launch, options=replace(launch.options, measure_count=plan.turns))
    case.evidence.threads, case.evidence.unit_nanos = launch.resolved.threads, launch.resolved.unit_nanos
    pair, _ = fork_pair.measure(JmhCase([launch], [job.file("log", "fork.log")]), plan, 0, observer)
    case.evidence.jvm_flags = [recorder.stored_flags(launch.flags(plan.heap))]
    job.profile.nanos_per_operation = costs.nanos_per_operation(pair.forks[0])

"""One fork under the profilers that JMH's -prof names. Plain JMH runs it, so that each works as it does there."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import quote_plus

from benchwhy.builds.job import error_lines
from benchwhy.changes import folders
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.deadlock.watchdog import Watched
from benchwhy.formats import jmh_json
from benchwhy.jmh.driver.host import PACKAGE, preview_flags
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.explain import recorder
from benchwhy.jmh.sampling import iterations
from benchwhy.model import units
from benchwhy.model.errors import FailureError
from benchwhy.profiler import recording
from benchwhy.profiler.profile_job import ProfileJob
from benchwhy.system import capture, secrets
from benchwhy.system.processes import Child


def profile(job: ProfileJob, launch: Launch, measuring: MeasurementOptions) -> None:
    """Keep JMH's output, its secondary results, and the files that the profilers leave in the fork's folder."""
    phases, build = iterations.for_control(launch, measuring), launch.jmh.build
    options = replace(launch.options, warmup_count=phases.warmup.iterations, warmup_seconds=phases.warmup.seconds)
    options = replace(options, measure_count=phases.measurement.iterations, measure_seconds=phases.measurement.seconds)
    job.case.evidence.threads, job.case.evidence.unit_nanos = launch.resolved.threads, launch.resolved.unit_nanos
    job.case.evidence.jvm_flags = [recorder.stored_flags(launch.user_flags)]
    secrets.remember(launch.params, launch.user_flags)
    with recording.plain_folder() as scratch, build.workspace.clean(build.workdir) as cwd:
        profilers = tuple(word for name in launch.options.profilers for word in ("-prof", _private(name, scratch)))
        launch = replace(launch, options=options, extra_options=profilers)
        before = {name for name, _ in folders.files(cwd)}
        _run(launch, cwd, scratch / "result.json", job.file("output", "output.txt"), phases.total_seconds)
        for name in sorted({name for name, _ in folders.files(cwd)} - before):
            (copy := job.folder / job.profile.mode / "files" / name).parent.mkdir(parents=True, exist_ok=True)
            recording.keep(cwd / name, copy)
        [result] = jmh_json.read((scratch / "result.json").read_text(encoding="utf-8"))
    if reading := result.reading:
        job.profile.metrics, nanos = reading.metrics, units.nanos(reading.unit)
        if reading.score and nanos:
            job.profile.nanos_per_operation = nanos * (1 / reading.score if launch.mode == "thrpt" else reading.score)


def _private(profiler: str, scratch: Path) -> str:
    """Keep Flight Recorder from copying the environment, unless the user has chosen its settings."""
    name, _, options = profiler.partition(":")
    if name != "jfr" or "configName=" in options:
        return profiler
    return "jfr:" + ";".join(
        filter(None, [options, f"configName=profile settings={recording.without_environment(scratch)}"])
    )


def _run(launch: Launch, cwd: Path, result: Path, log: Path, seconds: float) -> None:
    jmh, flags, name = launch.jmh, launch.user_flags, f"The fork of {launch.jmh.name}"
    # benchwhy's own lock keeps other runs off the machine.
    properties = ["-Djmh.ignoreLock=true", *(flag for flag in flags if flag.startswith("-Djmh."))]
    argv = [str(jmh.jdk.tool("java")), *preview_flags(jmh.build), *properties, "-cp", jmh.classpath]
    argv += [
        f"{PACKAGE}.BenchwhyPlain",
        *map(quote_plus, (str(result), str(len(flags)), *flags, *launch.host_arguments)),
    ]
    with capture.Capture() as output:
        try:
            with Child(argv, cwd=cwd, env=jmh.env, stdout=output.fileno()) as child:
                watched = Watched(
                    name, child.pid, lambda wait: child.wait(wait) is not None, output.check, log, jmh.build.tree
                )
                launch.monitor.watchdog.wait(watched, expected_seconds=seconds)
                status = child.wait(0)
        finally:
            output.append_to(log)
    if status != 0 or not (result.exists() and result.stat().st_size):
        raise FailureError("ended", error_lines(log.read_text(errors="replace")), log, name=name, status=status)

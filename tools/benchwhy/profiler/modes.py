"""One fork under one profiler, and the files that it leaves in its mode's folder."""

import math
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from benchwhy.analysis import costs, hotspots, stacks
from benchwhy.errors import FailureError, UserError
from benchwhy.findings import Metric, Profile
from benchwhy.measure import planning, trial
from benchwhy.measure.jmh.fork import LiveFork
from benchwhy.measure.jmh.launch import Launch
from benchwhy.measure.trial import Observer, Subject
from benchwhy.measure.wishes import Wishes
from benchwhy.notices import notice
from benchwhy.profiler import recording
from benchwhy.profiler.convert import Converter
from benchwhy.results import Case

ASYNC_MODES = tuple(recording.EVENTS)
MODES = (*ASYNC_MODES, "gc")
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


@dataclass(frozen=True)
class Sitting:
    """A case to be profiled. Its files go into `folder`, which is inside the run's `root`."""

    case: Case
    launch: Launch
    wishes: Wishes
    root: Path
    folder: Path

    def profile(self, mode: str, converter: Converter | None) -> Profile:
        """Run one mode. A failure is recorded, so that the other modes still run."""
        found = Profile(mode)
        try:
            check_possible(self.launch, mode)
            with recording.plain_folder() as plain:
                if converter and mode in ASYNC_MODES:
                    self._with_async_profiler(found, converter, plain)
                elif mode == "gc":
                    self._with_gc_profiler(found)
                else:
                    self._with_flight_recorder(found, plain)
        except (FailureError, UserError) as failure:
            found.failure = str(failure)
        return found

    def _with_async_profiler(self, found: Profile, converter: Converter, plain: Path) -> None:
        file = plain / "profile.jfr"

        @contextmanager
        def observer(fork: LiveFork, _side: int) -> Iterator[None]:
            with recording.recorded(fork, converter.profiler, recording.EVENTS[found.mode], file):
                yield
            text = recording.summary(fork, converter.profiler)
            self._file(found, "summary", "summary.txt").write_text(text, encoding="utf-8")

        self._measure(found, replace(self.launch, extra_flags=recording.jvm_flags(converter.jdk)), observer)
        shutil.copy(file, self._file(found, "jfr", "profile.jfr"))
        [samples] = converter.samples([file], found.mode)
        self._file(found, "collapsed", "stacks.collapsed").write_text(stacks.collapse(samples), encoding="utf-8")
        relevant = hotspots.relevant(samples, found.mode)
        found.rankings = hotspots.rankings(relevant, found.mode)
        if not relevant:
            found.warnings.append(notice(f"no-{found.mode}-samples"))
            return
        title = f"{self.case.benchmark} ({found.mode})"
        for name, reverse in (("forward", False), ("reverse", True)):
            converter.flame_graph(
                [stacks.collapse(relevant)], self._file(found, name, f"flame-{name}.html"), title, reverse=reverse
            )

    def _with_gc_profiler(self, found: Profile) -> None:
        @contextmanager
        def observer(fork: LiveFork, _side: int) -> Iterator[None]:
            yield
            metrics = {metric.name: metric for metric in (*_ZEROS, *fork.metrics()) if math.isfinite(metric.score)}
            found.metrics = [metrics[name] for name in sorted(metrics) if name.startswith("gc.")]

        self._measure(found, replace(self.launch, extra_options=("-prof", "gc")), observer)

    def _with_flight_recorder(self, found: Profile, plain: Path) -> None:
        jdk = self.launch.harness.jdk
        flags = (*recording.jvm_flags(jdk), *(["-XX:+FlightRecorder"] if jdk.major < 13 else []))
        self._measure(found, replace(self.launch, extra_flags=flags, extra_options=("-prof", f"jfr:dir={plain}")), None)
        file = next(plain.glob("*/profile.jfr"), None)
        if file is None:
            raise FailureError(
                f"JMH's JFR profiler left no recording. The fork's log is {self.folder / 'jfr/fork.log'}"
            )
        shutil.move(file, self._file(found, "jfr", "profile.jfr"))

    def _measure(self, found: Profile, launch: Launch, observer: Observer | None) -> None:
        plan = planning.without_pilot(launch, self.wishes)
        if launch.extra_options:  # JMH's profilers count the iterations to know which is the last.
            launch = replace(launch, extra_options=(*launch.extra_options, "-i", str(plan.turns)))

        @contextmanager
        def observing(fork: LiveFork, side: int) -> Iterator[None]:
            self.case.threads, self.case.unit_nanos = fork.threads, fork.unit_nanos
            with observer(fork, side) if observer else nullcontext():
                yield

        done, _ = trial.measure(Subject([launch], [self._file(found, "log", "fork.log")]), plan, 0, observing)
        self.case.jvm_flags = [launch.flags(plan.heap)]
        found.nanos_per_operation = costs.nanos_per_operation(done.forks[0])

    def _file(self, found: Profile, role: str, name: str) -> Path:
        file = self.folder / found.mode / name
        found.files[role] = file.relative_to(self.root).as_posix()
        return file

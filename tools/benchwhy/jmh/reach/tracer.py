"""Tracing cases on one build: a brief JVM for each, on all cores."""

import os
import time
from collections.abc import Generator, Iterator, Mapping, Set
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote_plus

from benchwhy.changes.file_changes import SideFiles
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.jmh.build import secret_holders
from benchwhy.jmh.driver import temp_folder
from benchwhy.jmh.driver.host import PACKAGE, JmhBuild
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.reach import traces
from benchwhy.jmh.reach.trace_store import StoredTrace, TraceStore
from benchwhy.model.case import CaseId
from benchwhy.system import cache, console, machine, secrets
from benchwhy.system.clock import SYSTEM_CLOCK
from benchwhy.system.jdk import JVM_VARIABLES
from benchwhy.system.processes import Child

# Raise this when a change to the agent or to BenchwhyTrace.java means that stored traces must be made again.
_VERSION = 4
# The iteration after the cold one.
_TRACED_MILLIS = 40
_WATCHED_MILLIS = 1000
# BenchwhyTrace.java's exit status. A benchmark that calls System.exit(0) has not been traced to its end.
_FINISHED = 42
_LONGEST_SECONDS = 60
_BYTES_PER_JVM = 1 << 30
_POLL_SECONDS = 0.005
_PROGRESS_EVERY = 100
_LONGEST_FAILURE = 200


def files_of(jmh: JmhBuild, commit: str | None) -> SideFiles:
    """Return a side's files. A jar from elsewhere has only the user's folder, in which it runs."""
    build = jmh.build
    if build.tree is None:
        return SideFiles(build.workdir, build.workdir, commit, build.classpath)
    return SideFiles(build.workspace.original, build.tree, commit, build.classpath)


@dataclass(frozen=True)
class _Running:
    case: CaseId
    child: Child
    cwd: Path
    file: Path
    start: float
    resources: ExitStack


class Tracer:
    """The traces of one build's cases. Its JVMs have the measured forks' flags, so that code chooses the same paths."""

    def __init__(self, jmh: JmhBuild, built: SideFiles, request: HarnessRequest) -> None:
        self._jmh = jmh
        self._built = built
        self._request = request
        salt = secret_holders.salt(jmh.build) if request.traces else ""
        self._store = TraceStore(built, request.traces, salt)
        self._cpus = machine.describe().cpus
        self._started = 0
        self.failures: dict[CaseId, str] = {}
        self.broken: set[CaseId] = set()  # The cases whose JVM failed before its time was up.

    def traces(self, launches: Mapping[CaseId, Launch]) -> Generator[tuple[CaseId, StoredTrace]]:
        """Yield the stored traces, and then new ones."""
        missing = dict(launches)
        for case, stored in self.stored(launches):
            del missing[case]
            yield case, stored
        self.announce(len(missing))
        yield from self.new(missing)

    def stored(self, launches: Mapping[CaseId, Launch]) -> Iterator[tuple[CaseId, StoredTrace]]:
        """Yield the stored traces that are still valid."""
        for case, launch in launches.items():
            SYSTEM_CLOCK.check()
            if stored := self._store.find(self._key(launch)):
                yield case, stored

    def announce(self, count: int) -> None:
        """Say that some cases have no trace yet."""
        if count:
            console.say("Tracing {name}. Cases: {count}", name=self._jmh.name, count=count)

    def new(self, launches: Mapping[CaseId, Launch]) -> Generator[tuple[CaseId, StoredTrace]]:
        """Trace cases in the order given, and store the traces. A case that fails or hangs has none."""
        if not launches:
            return
        with closing(self._run_all(launches, None)) as made, ExitStack() as afterwards:
            afterwards.callback(self._store.record_size)
            for case, stored in made:
                self._store.add(self._key(launches[case]), stored)
                yield case, stored

    def watch(self, launches: Mapping[CaseId, Launch], classes: Set[str]) -> Generator[tuple[CaseId, StoredTrace]]:
        """Run cases for longer and at full speed, with probes in some classes alone."""
        return self._run_all(launches, classes)

    def drop(self, launch: Launch) -> None:
        """Remove a case's stored traces."""
        self._store.drop(self._key(launch))

    def _run_all(
        self, launches: Mapping[CaseId, Launch], watched: Set[str] | None
    ) -> Generator[tuple[CaseId, StoredTrace]]:
        workers = max(1, min(int(self._cpus), machine.free_memory() // _BYTES_PER_JVM))
        waiting = list(launches.items())[::-1]
        running = list[_Running]()
        with cache.scratch() as scratch, ExitStack() as cleanup:
            cleanup.callback(_stop, running)
            while waiting or running:
                SYSTEM_CLOCK.check()
                ended = [each for each in running if _has_ended(each)]
                for each in ended:
                    each.resources.close()
                    running.remove(each)
                found = [(each, self._finish(each)) for each in ended]
                while waiting and len(running) < workers:
                    running.append(self._start(*waiting.pop(), scratch / str(len(waiting)), watched))
                yield from ((each.case, stored) for each, stored in found if stored)
                time.sleep(_POLL_SECONDS)

    @cached_property
    def _agent(self) -> Path:
        return traces.obtain_agent(self._request.project, self._jmh.jdk)

    def _key(self, launch: Launch) -> str:
        """Return a name for all that a trace depends on besides the build's files."""
        jmh = self._jmh
        root = str(self._built.root)
        flags = [flag.replace(root, "") for flag in launch.user_flags]
        variables = [jmh.env, *map(os.environ.get, JVM_VARIABLES)]
        # Code may choose a path by the number of processors, but hardly by a JDK's update.
        return cache.discreet_fingerprint(_VERSION, jmh.jdk.major, self._cpus, launch.host_arguments, flags, variables)

    def _start(self, case: CaseId, launch: Launch, file: Path, watched: Set[str] | None) -> _Running:
        jmh = self._jmh
        self._started += 1
        if self._started % _PROGRESS_EVERY == 0:
            console.say("Traces of {name} so far: {count}", name=jmh.name, count=self._started)
        if watched is not None:
            traces.limit_probes(file, watched)
        with ExitStack() as resources:
            cwd = resources.enter_context(jmh.build.workspace.clean(jmh.build.workdir))
            temp = resources.enter_context(temp_folder.of(launch, cwd))
            argv = [str(jmh.jdk.tool("java")), traces.flag(self._agent, file), f"-XX:ErrorFile={os.devnull}"]
            argv += ["-XX:+ExitOnOutOfMemoryError", *launch.user_flags, temp.flag, *launch.jmh_flags]
            argv += ["-cp", jmh.classpath, f"{PACKAGE}.BenchwhyTrace"]
            argv.append(str(_TRACED_MILLIS if watched is None else _WATCHED_MILLIS))
            argv += map(quote_plus, (str(_failure_file(file)), *launch.host_arguments))
            silent = resources.enter_context(Path(os.devnull).open("wb"))
            child = resources.enter_context(Child(argv, cwd=cwd, env=jmh.env | temp.env, stdout=silent))
            return _Running(case, child, cwd, file, time.monotonic(), resources.pop_all())

    def _finish(self, ended: _Running) -> StoredTrace | None:
        seconds = time.monotonic() - ended.start
        copy = ended.cwd.joinpath(os.path.relpath(self._built.root, self._jmh.build.workdir)).resolve()
        trace = traces.read(ended.file, ended.cwd, self._built, copy)
        ended.file.unlink(missing_ok=True)
        if trace and ended.child.wait(0) == _FINISHED:
            return StoredTrace(trace, seconds)
        self.failures[ended.case] = _failure(ended, seconds)
        if seconds < _LONGEST_SECONDS:
            self.broken.add(ended.case)
        return None


def _failure_file(trace_file: Path) -> Path:
    return trace_file.with_suffix(".failure")


def _failure(ended: _Running, seconds: float) -> str:
    """Return the first line of the benchmark's exception, or else how its JVM ended."""
    if (file := _failure_file(ended.file)).exists():
        return secrets.redact(file.read_text("utf-8", "replace")).partition("\n")[0][:_LONGEST_FAILURE]
    return (
        f"timeout after {_LONGEST_SECONDS} s" if seconds >= _LONGEST_SECONDS else f"exit status {ended.child.wait(0)}"
    )


def _stop(running: list[_Running]) -> None:
    for each in running:
        each.resources.close()


def _has_ended(running: _Running) -> bool:
    return running.child.wait(0) is not None or time.monotonic() > running.start + _LONGEST_SECONDS

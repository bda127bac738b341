"""Tracing cases on one build: a brief JVM for each, on all cores, unless a stored trace is still valid."""

import os
import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack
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
from benchwhy.system import cache, console, machine
from benchwhy.system.clock import SYSTEM_CLOCK
from benchwhy.system.jdk import JVM_VARIABLES
from benchwhy.system.processes import Child

# Raise this when a change to the agent or to BenchwhyTrace.java means that stored traces must be made again.
_VERSION = 2
# The JVM lives for a moment, and its speed at the benchmark does not matter.
_BRIEF = ("-XX:TieredStopAtLevel=1", "-XX:-AlwaysPreTouch", "-XX:-UsePerfData", "-XX:+ExitOnOutOfMemoryError")
# BenchwhyTrace.java's exit status. A benchmark that calls System.exit(0) has not been traced to its end.
_FINISHED = 42
_LONGEST_SECONDS = 60
_BYTES_PER_JVM = 1 << 30
_POLL_SECONDS = 0.005
_PROGRESS_SECONDS = 30


def files_of(jmh: JmhBuild, commit: str | None) -> SideFiles:
    """Return a side's files. A jar from elsewhere has only the user's folder, in which it runs."""
    build = jmh.build
    if build.tree is None:
        return SideFiles(build.workdir, build.workdir, commit, build.classpath)
    return SideFiles(build.workspace.original, build.tree, commit, build.classpath)


@dataclass(frozen=True)
class _Running:
    case: CaseId
    key: str
    child: Child
    cwd: Path
    file: Path
    start: float
    resources: ExitStack


class Tracer:
    """The traces of one build's cases."""

    def __init__(self, jmh: JmhBuild, built: SideFiles, request: HarnessRequest) -> None:
        self._jmh = jmh
        self._built = built
        self._request = request
        salt = secret_holders.salt(jmh.build) if request.traces else ""
        self._store = TraceStore(built, request.traces, salt)
        self._cpus = machine.describe().cpus
        self.broken: set[CaseId] = set()  # The cases whose JVM failed before its time was up.

    def traces(self, launches: Mapping[CaseId, Launch]) -> Generator[tuple[CaseId, StoredTrace]]:
        """Yield the stored traces, and then new ones in the order given. A case that fails or hangs has none."""
        missing = []
        for case, launch in launches.items():
            SYSTEM_CLOCK.check()
            if stored := self._store.find(self._key(launch)):
                yield case, stored
            else:
                missing.append((case, launch))
        if missing:
            console.say("Tracing {name}. Cases: {count}", name=self._jmh.name, count=len(missing))
            try:
                yield from self._trace_all(missing)
            finally:
                self._store.record_size()

    def _trace_all(self, missing: list[tuple[CaseId, Launch]]) -> Iterator[tuple[CaseId, StoredTrace]]:
        workers = max(1, min(int(self._cpus), machine.free_memory() // _BYTES_PER_JVM))
        waiting = missing[::-1]
        running = list[_Running]()
        reported = time.monotonic()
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
                    running.append(self._start(*waiting.pop(), scratch / str(len(waiting))))
                yield from ((each.case, stored) for each, stored in found if stored)
                if time.monotonic() > reported + _PROGRESS_SECONDS:
                    reported = time.monotonic()
                    console.say("Cases left to trace: {count}", count=len(waiting) + len(running))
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

    def _start(self, case: CaseId, launch: Launch, file: Path) -> _Running:
        jmh = self._jmh
        with ExitStack() as resources:
            cwd = resources.enter_context(jmh.build.workspace.clean(jmh.build.workdir))
            temp = resources.enter_context(temp_folder.of(launch, cwd))
            argv = [str(jmh.jdk.tool("java")), traces.flag(self._agent, file), *launch.user_flags, temp.flag, *_BRIEF]
            argv += [f"-XX:ErrorFile={os.devnull}", "-cp", jmh.classpath, f"{PACKAGE}.BenchwhyTrace"]
            argv += map(quote_plus, (os.curdir, *launch.host_arguments))
            silent = resources.enter_context(Path(os.devnull).open("wb"))
            child = resources.enter_context(Child(argv, cwd=cwd, env=jmh.env | temp.env, stdout=silent))
            return _Running(case, self._key(launch), child, cwd, file, time.monotonic(), resources.pop_all())

    def _finish(self, ended: _Running) -> StoredTrace | None:
        root = self._built.root
        workdir = self._jmh.build.workdir
        copy = ended.cwd.joinpath(os.path.relpath(root, workdir)).resolve()
        trace = traces.read(ended.file, ended.cwd, [root, copy])
        ended.file.unlink(missing_ok=True)
        if trace is None or ended.child.wait(0) != _FINISHED:
            if time.monotonic() < ended.start + _LONGEST_SECONDS:
                self.broken.add(ended.case)
            return None
        self._store.add(ended.key, stored := StoredTrace(trace, time.monotonic() - ended.start))
        return stored


def _stop(running: list[_Running]) -> None:
    for each in running:
        each.resources.close()


def _has_ended(running: _Running) -> bool:
    return running.child.wait(0) is not None or time.monotonic() > running.start + _LONGEST_SECONDS

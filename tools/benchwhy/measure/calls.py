"""Running a program that times itself, and getting what it printed."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchwhy import cache
from benchwhy.build import job
from benchwhy.deadlock import failures
from benchwhy.deadlock.guard import Guard
from benchwhy.deadlock.watchdog import Watched
from benchwhy.errors import FailureError, HungError
from benchwhy.processes import Child
from benchwhy.quantities import FLOOD_KEPT, LARGEST_OUTPUT

# Ever more seldom, since looking takes a CPU for a moment.
_FIRST_LOOK_SECONDS = 0.02


@dataclass(frozen=True)
class Call:
    """One process of one side. `name` is empty if only its output tells which benchmarks it runs.

    `argv` is given the fork's number and a new file, which holds the results if the program makes it. Failing that
    they are in `results`, or else in the output. `tree` holds its sources.
    """

    side: str
    name: str
    params: dict[str, str]
    argv: Callable[[int, Path], Sequence[str]]
    cwd: Path
    env: Mapping[str, str]
    results: Path | None = None
    tree: Path | None = None


@dataclass(frozen=True)
class Answer:
    """The text that holds a process's results, and whether it was seen with one thread only."""

    text: str
    single_threaded: bool


def run(call: Call, fork: int, log: Path, guard: Guard, cpus: Sequence[int] = ()) -> Answer:
    """Run a call under a guard, on some CPUs or on any, and add its output to a log."""
    log.parent.mkdir(parents=True, exist_ok=True)
    if call.results:  # A program may append to it.
        call.results.unlink(missing_ok=True)
    with cache.scratch() as scratch, log.open("ab") as whole:
        own, output = scratch / "results", scratch / "output"
        argv, env = call.argv(fork, own), with_jvm_flags(call.env, guard.jvm_flags(log))
        name, status, hung = f"{Path(argv[0]).name} of {call.side}", None, None
        whole.write(os.fsencode(f"$ {shlex.join(argv)}\n"))
        try:
            with output.open("wb") as stream, _started(call, argv, env, stream.fileno(), cpus) as child:
                census = _Census(child)
                guard.watchdog.wait(
                    Watched(name, child.pid, census.wait, lambda: output.stat().st_size, log, call.tree)
                )
                status = child.wait()
        except HungError as error:
            hung = error
        finally:
            whole.write(data := _start_of(output))
            guard.collect(log, call.tree, printed := data.decode(errors="replace"))
        cache.check_room(scratch)
        if status != 0:
            ending = f"was killed by signal {-status}" if status and status < 0 else f"ended with status {status}"
            failure = FailureError(f"{name} {ending}:\n{job.error_lines(printed)}\nIts log is {log}")
            raise (
                failures.with_goroutines(name, hung.hang if hung else None, printed, log, call.tree) or hung or failure
            )
        if call.results and not call.results.is_file():
            raise FailureError(f"{name} left no {call.results.name}.\nIts log is {log}")
        file = own if own.exists() else call.results or output
        if file.stat().st_size > LARGEST_OUTPUT:
            raise failures.flooded(name, log)
        return Answer(file.read_bytes().decode("utf-8-sig", errors="replace"), census.threads == 1)


def with_jvm_flags(env: Mapping[str, str], flags: Sequence[str]) -> dict[str, str]:
    """Return variables that give the flags to every JVM that a command starts."""
    before = env.get("JAVA_TOOL_OPTIONS", os.environ.get("JAVA_TOOL_OPTIONS", ""))
    return dict(env) | ({"JAVA_TOOL_OPTIONS": f"{before} {shlex.join(flags)}".strip()} if flags else {})


class _Census:
    """Waits for a process, and meanwhile counts the most threads that it has."""

    def __init__(self, child: Child) -> None:
        self._child, self._pause = child, _FIRST_LOOK_SECONDS
        self.threads = 0

    def wait(self, seconds: float) -> bool:
        while self._child.wait(pause := min(self._pause, seconds)) is None:
            if self.threads <= 1:
                with suppress(psutil.Error):
                    process = psutil.Process(self._child.pid)
                    self.threads = max(self.threads, process.num_threads() + len(process.children()))
            self._pause, seconds = 1.5 * self._pause, seconds - pause
            if seconds <= 0:
                return False
        return True


@contextmanager
def _started(
    call: Call, argv: Sequence[str], env: Mapping[str, str], output: int, cpus: Sequence[int]
) -> Iterator[Child]:
    """A child inherits the CPUs of the thread that starts it."""
    before = os.sched_getaffinity(0) if cpus else None
    try:
        if cpus:
            os.sched_setaffinity(0, cpus)
        child = Child(argv, cwd=call.cwd, env=env, stdout=output)
    finally:
        if before:
            os.sched_setaffinity(0, before)
    with child:
        yield child


def _start_of(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(FLOOD_KEPT if file.stat().st_size > LARGEST_OUTPUT else LARGEST_OUTPUT)

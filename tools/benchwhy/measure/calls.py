"""Running a program that times itself, and getting what it printed."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchwhy import cache
from benchwhy.build import job
from benchwhy.deadlock import failures
from benchwhy.deadlock.guard import Guard
from benchwhy.deadlock.watchdog import Watched
from benchwhy.errors import FailureError, HungError
from benchwhy.processes import Child
from benchwhy.quantities import FLOOD_KEPT, LARGEST_OUTPUT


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


def run(call: Call, fork: int, log: Path, guard: Guard, cpus: Sequence[int] = ()) -> str:
    """Run a call under a guard, on some CPUs or on any, and return the text of its results. Its output is logged."""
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
                guard.watchdog.wait(
                    Watched(name, child.pid, partial(_has_ended, child), lambda: output.stat().st_size, log, call.tree)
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
        return file.read_bytes().decode("utf-8-sig", errors="replace")


def with_jvm_flags(env: Mapping[str, str], flags: Sequence[str]) -> dict[str, str]:
    """Return variables that give the flags to every JVM that a command starts."""
    before = env.get("JAVA_TOOL_OPTIONS", os.environ.get("JAVA_TOOL_OPTIONS", ""))
    return dict(env) | ({"JAVA_TOOL_OPTIONS": f"{before} {shlex.join(flags)}".strip()} if flags else {})


def _has_ended(child: Child, seconds: float) -> bool:
    return child.wait(seconds) is not None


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

"""Running a program that times itself, and getting what it printed."""

import os
import shlex
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchwhy import cache
from benchwhy.build import job
from benchwhy.errors import FailureError
from benchwhy.processes import Child

_LARGEST_OUTPUT = 100 * 10**6
# Seldom, since looking takes a CPU for a moment.
_FIRST_LOOK_SECONDS, _LOOK_SECONDS = 0.02, 1.0


@dataclass(frozen=True)
class Call:
    """One process of one side. `name` is empty if only its output tells which benchmarks it runs.

    `argv` is given the fork's number and a new file, which holds the results if the program makes it. Failing that
    they are in `results`, or else in the output.
    """

    side: str
    name: str
    params: dict[str, str]
    argv: Callable[[int, Path], Sequence[str]]
    cwd: Path
    env: Mapping[str, str]
    results: Path | None = None


@dataclass(frozen=True)
class Answer:
    """The text that holds a process's results, and whether it was seen with one thread only."""

    text: str
    single_threaded: bool


def run(call: Call, fork: int, log: Path, seconds: float, cpus: Sequence[int] = ()) -> Answer:
    """Run a call for at most so long, on some CPUs or on any, and add its output to a log."""
    log.parent.mkdir(parents=True, exist_ok=True)
    if call.results:  # A program may append to it.
        call.results.unlink(missing_ok=True)
    with cache.scratch() as scratch, log.open("ab") as whole:
        own, output = scratch / "results", scratch / "output"
        argv = call.argv(fork, own)
        whole.write(os.fsencode(f"$ {shlex.join(argv)}\n"))
        try:
            with output.open("wb") as stream, _started(call, argv, stream.fileno(), cpus) as child:
                status, threads = _wait(child, seconds, output)
        finally:
            whole.write(printed := _start_of(output))
        if status != 0:
            raise FailureError(
                f"{Path(argv[0]).name} of {call.side} {_ending(status, seconds, len(printed))}:\n"
                f"{job.error_lines(printed.decode(errors='replace'))}\nIts log is {log}"
            )
        if call.results and not call.results.is_file():
            raise FailureError(f"{Path(argv[0]).name} of {call.side} left no {call.results.name}. Its log is {log}")
        file = own if own.exists() else call.results or output
        return Answer(_start_of(file).decode("utf-8-sig", errors="replace"), threads == 1)


@contextmanager
def _started(call: Call, argv: Sequence[str], output: int, cpus: Sequence[int]) -> Iterator[Child]:
    """A child inherits the CPUs of the thread that starts it."""
    before = os.sched_getaffinity(0) if cpus else None
    try:
        if cpus:
            os.sched_setaffinity(0, cpus)
        child = Child(argv, cwd=call.cwd, env=call.env, stdout=output)
    finally:
        if before:
            os.sched_setaffinity(0, before)
    with child:
        yield child


def _wait(child: Child, seconds: float, output: Path) -> tuple[int | None, int]:
    """Return the exit status, or None if it has to be ended, and the most threads that were seen."""
    deadline, pause, threads = time.monotonic() + seconds, _FIRST_LOOK_SECONDS, 0
    while (status := child.wait(pause)) is None:
        if time.monotonic() > deadline or output.stat().st_size > _LARGEST_OUTPUT:
            break
        if threads <= 1:
            with suppress(psutil.Error):
                process = psutil.Process(child.pid)
                threads = max(threads, process.num_threads() + len(process.children()))
        pause = min(_LOOK_SECONDS, 1.5 * pause)
    return None if output.stat().st_size > _LARGEST_OUTPUT else status, threads


def _start_of(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(_LARGEST_OUTPUT)


def _ending(status: int | None, seconds: float, size: int) -> str:
    if size >= _LARGEST_OUTPUT:
        return f"printed more than {_LARGEST_OUTPUT // 10**6} MB"
    if status is None:
        return f"did not end in {seconds:g} s (harness.timeout)"
    return f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"

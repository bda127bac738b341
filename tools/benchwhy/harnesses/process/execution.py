"""Running a program that times itself, and getting what it printed."""

import os
import re
import shlex
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from benchwhy.builds import job
from benchwhy.builds.workspace import Workspace
from benchwhy.deadlock import failures
from benchwhy.deadlock.monitor import DeadlockMonitor
from benchwhy.deadlock.watchdog import Watched
from benchwhy.formats.result import lines
from benchwhy.measure import result_files
from benchwhy.model.errors import FailureError, HungError
from benchwhy.model.notices import Failure
from benchwhy.system import cache, capture, secrets
from benchwhy.system.capture import LARGEST_OUTPUT, LARGEST_SEARCHED_OUTPUT
from benchwhy.system.processes import Child


@dataclass(frozen=True)
class ProcessSpec:
    """One process of one side. `name` is empty if only its output tells which benchmarks it runs.

    `argv` is given the fork's number and a new file, which holds the results if the program makes it. Failing that
    they are in `results`, or else in the output. `tree` holds its sources. If only the lines that match one of
    `result_lines` bear on its results, those can be read from an output of far more than LARGEST_OUTPUT. `failure` is
    one that showed while its benchmarks were listed.
    """

    side: str
    name: str
    params: dict[str, str]
    argv: Callable[[int, Path], Sequence[str]]
    cwd: Path
    env: Mapping[str, str]
    results: Path | None = None
    tree: Path | None = None
    result_lines: Sequence[str] = ()
    workspace: Workspace | None = None
    failure: Failure | str | None = None

    def __post_init__(self) -> None:
        secrets.remember(self.params)


@contextmanager
def in_clean_folder(call: ProcessSpec) -> Iterator[ProcessSpec]:
    """Yield the call moved to a folder that has the files that the build left, and no others."""
    with call.workspace.clean(call.cwd) if call.workspace else nullcontext(call.cwd) as cwd:
        yield replace(call, cwd=cwd, results=call.results and cwd / os.path.relpath(call.results, call.cwd))


def run(call: ProcessSpec, fork: int, log: Path, monitor: DeadlockMonitor, cpus: Sequence[int] = ()) -> str:
    """Run, monitor and log a call, on some CPUs or on any, and return the text of its results."""
    log.parent.mkdir(parents=True, exist_ok=True)
    if call.results:  # A program may append to it.
        call.results.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(prefix="benchwhy-") as scratch:
        out_file = Path(scratch, "results")
        argv = call.argv(fork, out_file)
        name = f"{Path(argv[0]).name} of {call.side}"
        writes_a_file = call.results is not None or any(str(out_file) in word for word in argv)
        largest = LARGEST_SEARCHED_OUTPUT if call.result_lines and not writes_a_file else LARGEST_OUTPUT
        with capture.Capture(whole=not writes_a_file) as output:

            def printed() -> int:
                if output.check() > largest and not writes_a_file:
                    raise _flooded(name, largest, log)
                return output.size

            _run_to_end(call, argv, Watched(name, 0, bool, printed, log, call.tree), output, monitor, cpus)
            if call.results and not call.results.is_file():
                raise FailureError("no-file", "", log, name=name, file=call.results.name)
            if file := out_file if out_file.exists() else call.results:
                return _decode(result_files.content(file))
            if output.size <= LARGEST_OUTPUT:
                return _decode(b"".join(output.blocks()))
            if output.size <= largest and (text := _matching_lines(output.blocks(), call.result_lines)):
                return text
            raise _flooded(name, LARGEST_OUTPUT, log)


def _run_to_end(
    call: ProcessSpec,
    argv: Sequence[str],
    watched: Watched,
    output: capture.Capture,
    monitor: DeadlockMonitor,
    cpus: Sequence[int],
) -> None:
    """Run a process and log it, and raise unless it succeeds. `watched` lacks the process, which starts here."""
    name = watched.name
    log = watched.log
    status = None
    hung = None
    env = with_jvm_flags(call.env, monitor.jvm_flags(log))
    capture.log_command(argv, log)
    try:
        with _start_on_cpus(call, argv, env, output.fileno(), cpus) as child:
            watched = replace(watched, pid=child.pid, ready=lambda seconds: child.wait(seconds) is not None)
            monitor.watchdog.wait(watched)
            status = child.wait()
    except HungError as error:
        hung = error
    finally:
        logged = _decode(output.append_to(log))
        monitor.collect(log, call.tree, printed := _decode(output.ends(LARGEST_OUTPUT // 2)))
    for folder in (call.cwd, Path(tempfile.gettempdir())):
        cache.check_room(folder)
    if status != 0:
        # A JVM that crashes leaves its report, with its flags and variables, in the cached tree.
        for report in call.cwd.glob("hs_err_pid*.log"):
            if report.name in printed:
                capture.keep(report, capture.crash_report(log))
                report.unlink()
        if status and status < 0:
            failure = FailureError("killed-saying", job.error_lines(logged), log, name=name, signal=-status)
        else:
            failure = FailureError("ended", job.error_lines(logged), log, name=name, status=status or 0)
        raise failures.with_goroutines(name, hung.hang if hung else None, printed, log, call.tree) or hung or failure


def with_jvm_flags(env: Mapping[str, str], flags: Sequence[str]) -> dict[str, str]:
    """Return variables that give the flags to every JVM that a command starts."""
    before = env.get("JAVA_TOOL_OPTIONS", os.environ.get("JAVA_TOOL_OPTIONS", ""))
    return dict(env) | ({"JAVA_TOOL_OPTIONS": f"{before} {shlex.join(flags)}".strip()} if flags else {})


def _start_on_cpus(
    call: ProcessSpec, argv: Sequence[str], env: Mapping[str, str], output: int, cpus: Sequence[int]
) -> Child:
    """Start the process. A child inherits the CPU affinity of the thread that starts it."""
    before = os.sched_getaffinity(0) if cpus else None
    try:
        if cpus:
            os.sched_setaffinity(0, cpus)
        return Child(argv, cwd=call.cwd, env=env, stdout=output)
    finally:
        if before:
            os.sched_setaffinity(0, before)


def _flooded(name: str, limit_bytes: int, log: Path) -> FailureError:
    return FailureError("flooded", "", log, name=name, size=limit_bytes // 10**6, advice="flooded-advice")


def _decode(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace")


def _matching_lines(blocks: Iterable[bytes], expressions: Sequence[str]) -> str | None:
    """Return the lines that match an expression, unless even those are too many."""
    compiled = list(map(re.compile, expressions))
    kept = []
    size = 0
    for block in blocks:
        in_block = [line for _, line in lines(_decode(block))]
        matching = {line for pattern in compiled for line in filter(pattern.search, set(in_block))}
        kept.append("".join(f"{line}\n" for line in in_block if line in matching))
        if (size := size + len(kept[-1])) > LARGEST_OUTPUT:
            return None
    return "".join(kept)

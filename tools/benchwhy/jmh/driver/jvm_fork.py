"""A running fork, which does one iteration for each command. BenchwhyFork.java is the other end."""

import math
import os
import select
import struct
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import NoReturn, Self

from benchwhy.deadlock import agent
from benchwhy.deadlock.watchdog import Watched
from benchwhy.jmh.driver import exit_reason, fork_agent, temp_folder, threads
from benchwhy.jmh.driver.interface import ForkSettings, InterruptedIterationError
from benchwhy.jmh.driver.jvm_meter import JvmMeter
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.driver.replies import JMH_TIMEOUT_SECONDS, Counters, IterationResult, Snapshot
from benchwhy.model.errors import FailureError
from benchwhy.model.findings import Metric
from benchwhy.system import capture, secrets
from benchwhy.system.clock import SYSTEM_CLOCK
from benchwhy.system.processes import Child

# The watchdog starts only after this long, so that a prompt reply costs one system call.
_PROMPT_SECONDS = 0.25
_EXIT_SECONDS = 5
# The flags of the commands WARM and MEASURE.
_LAST = 1
_DECLARED = 2


class _Command(IntEnum):
    PLAN = 0
    WARM = 1
    MEASURE = 2
    COUNTERS = 3
    WORKERS = 4
    PROFILER = 5
    METRICS = 6
    FINISH = 7
    LABELS = 8
    PERCENTILES = 9
    RETAINED = 10
    CALLS = 11
    INSPECT = 12


class JvmFork:
    """A Fork that is a process. Leaving the `with` block ends it and every process that it started.

    If it scores all calls, each takes `timer_nanos` more, as it would in a sample.
    """

    def __init__(
        self, launch: Launch, settings: ForkSettings, log: Path, side: int, agent_jar: Path | None, timer_nanos: float
    ) -> None:
        self._timer_nanos = timer_nanos if settings.scores_all_calls else None
        self.launch = launch
        self.side = side
        self.was_interrupted = False
        self._may_interrupt = settings.may_interrupt
        self._log = log
        self._name = f"The fork of {launch.jmh.name}"
        # JMH cannot enforce its -to on a worker that ignores interrupts. The default sets no limit: nobody chose it.
        timeout = launch.resolved.timeout_seconds
        self._limit_seconds = 0 if timeout == JMH_TIMEOUT_SECONDS else timeout
        self._expected_seconds = 0.0
        log.parent.mkdir(parents=True, exist_ok=True)
        log.touch()
        secrets.remember(launch.params, launch.user_flags)
        with ExitStack() as resources, ExitStack() as child_pipes:
            commands, self._commands = os.pipe()
            self._replies, replies = os.pipe()
            for stack, pipes in ((child_pipes, (commands, replies)), (resources, (self._commands, self._replies))):
                for pipe in pipes:
                    stack.callback(os.close, pipe)
            output = self._output = resources.enter_context(capture.Capture())
            crash_folder = resources.enter_context(tempfile.TemporaryDirectory(prefix="benchwhy-"))
            self._crash_file = Path(crash_folder, "crash.log")
            resources.callback(self._save_output)
            cwd = self.folder = resources.enter_context(launch.jmh.build.workspace.clean(launch.jmh.build.workdir))
            temp = resources.enter_context(temp_folder.of(launch, cwd))
            own_flags = [temp.flag, *fork_agent.flags(agent_jar, settings)]
            argv = launch.argv(settings.heap, (commands, replies), log, self._crash_file, own_flags)
            env = launch.jmh.env | temp.env | ({agent.SWITCH: "true"} if launch.monitor.agent_jar else {})
            self.process = resources.enter_context(
                Child(argv, cwd=cwd, env=env, stdout=output.fileno(), pass_fds=(commands, replies), freezable=True)
            )
            self._resources = resources.pop_all()
        self._poll = select.poll()
        self._poll.register(self._replies, select.POLLIN)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def fileno(self) -> int:
        """Return the descriptor that is readable when the fork has answered."""
        return self._replies

    def await_start(self) -> None:
        """Give the fork JMH's plan, and wait until it is ready for the first iteration."""
        plan = self.launch.resolved.plan
        self._send(_Command.PLAN, len(plan), text=plan)
        self._receive()

    def begin_iteration(
        self, seconds: float, *, measured: bool, repeat_for: float = 0, last: bool = False, declared: bool = False
    ) -> None:
        """Send WARM or MEASURE."""
        self._expected_seconds = max(seconds, repeat_for)
        flags = (_LAST if last else 0) | (_DECLARED if declared else 0)
        self._send(_Command.MEASURE if measured else _Command.WARM, int(seconds * 1e9), int(repeat_for * 1e9), flags)

    def await_iteration(self) -> IterationResult:
        """Read the reply to WARM or MEASURE."""
        wall_nanos, count, operations, interrupted, members, *rest = self._numbers()
        self.was_interrupted |= bool(interrupted)
        if interrupted and not self._may_interrupt:
            raise InterruptedIterationError
        split = 3 * int(members)
        result = IterationResult(wall_nanos, count, operations, tuple(rest[:split]), tuple(rest[split:]))
        return result if self._timer_nanos is None else result.by_total_time(self._timer_nanos)

    def counters(self) -> Counters:
        """Read the JVM's counters."""
        self._send(_Command.COUNTERS)
        counters = Counters(*self._numbers())
        return counters._replace(jmh_bytes=None) if math.isnan(counters.jmh_bytes or 0) else counters

    @cached_property
    def workers(self) -> list[int]:
        """Linux's ids of the worker threads, or none. The fork must be between two commands at the first read."""
        self._send(_Command.WORKERS)
        return [int(worker) for worker in self._numbers()]

    @property
    def known_workers(self) -> list[int]:
        """The workers if they have been read, without sending a command."""
        return self.workers if "workers" in vars(self) else []

    def labels(self) -> list[tuple[str, str]]:
        """Ask for the labels of the secondary results."""
        self._send(_Command.LABELS)
        lines = self._receive().decode().splitlines()
        return [(kind, name) for kind, _, name in (line.partition("\t") for line in lines)]

    def percentiles(self) -> tuple[float, ...]:
        """Ask for the percentiles of the samples."""
        self._send(_Command.PERCENTILES)
        return self._numbers()

    def begin_collection(self) -> None:
        """Send RETAINED."""
        self._send(_Command.RETAINED)

    def retained_bytes(self) -> float:
        """Read the reply to RETAINED."""
        return self._numbers()[0]

    def begin_snapshot(self) -> None:
        """Send INSPECT."""
        self._send(_Command.INSPECT)

    def await_snapshot(self) -> Snapshot:
        """Read the reply to INSPECT."""
        return Snapshot.parse(self._receive().decode())

    def has_answered(self, seconds: float) -> bool:
        """Poll the pipe of replies."""
        return bool(self._poll.poll(1000 * seconds))

    def await_answer(self, has_answered: Callable[[float], bool]) -> None:
        """Wait for a reply, and call the watchdog unless it is prompt."""
        SYSTEM_CLOCK.check()
        try:
            if not has_answered(_PROMPT_SECONDS):
                tree = self.launch.jmh.build.tree
                watched = Watched(self._name, self.process.pid, has_answered, self._output.check, self._log, tree)
                self.launch.monitor.watchdog.wait(
                    watched, expected_seconds=self._expected_seconds, limit_seconds=self._limit_seconds
                )
        except FailureError as failure:
            self._with_side(failure)
            raise

    def _with_side(self, failure: FailureError) -> FailureError:
        """Mark a failure as this side's, unless it has a side already."""
        failure.side = self.side if failure.side is None else failure.side
        return failure

    def freeze(self) -> None:
        """Stop the process group."""
        self.process.freeze()

    def thaw(self) -> None:
        """Let the process group run again."""
        self.process.thaw()

    def set_affinity(self, *, pinned: bool) -> None:
        """Pin or unpin the worker threads."""
        if pinned:
            threads.pin(self.workers)
        else:
            threads.unpin(self.workers)

    def is_compiling(self) -> bool:
        """Tell whether a compiler thread is running."""
        return threads.is_compiling(self.process.pid)

    def start_meter(self, *, cold: bool) -> JvmMeter:
        """Begin to read the statistics of the process, and of its workers unless it is `cold`."""
        return JvmMeter(self.process.pid, [] if cold else self.workers)

    def profiler(self, library: Path, command: str) -> str:
        """Give async-profiler a command, and return its answer."""
        path, words = os.fsencode(library), command.encode()
        self._send(_Command.PROFILER, len(path), len(words), text=path + words)
        return self._receive().decode()

    def calls(self) -> str:
        """Return the report of the agent that counts calls, which the fork must have."""
        self._send(_Command.CALLS)
        return self._receive().decode()

    def metrics(self) -> list[Metric]:
        """Return what JMH's own profilers measured."""
        self._send(_Command.METRICS)
        lines = (line.split("\t") for line in self._receive().decode().splitlines())
        # Up to JMH 1.36 the names begin with a middle dot.
        return [Metric(name.removeprefix("\N{MIDDLE DOT}"), float(score), unit) for name, score, unit in lines]

    def shut_down(self) -> None:
        """Send FINISH."""
        self._send(_Command.FINISH)

    def await_exit(self) -> None:
        """Wait briefly for the process to end."""
        self.process.wait(_EXIT_SECONDS)

    def _send(self, command: _Command, first: int = 0, second: int = 0, third: int = 0, text: bytes = b"") -> None:
        with suppress(BrokenPipeError):  # A dead fork is reported when its answer is read.
            os.write(self._commands, struct.pack(">4q", command, first, second, third) + text)

    def _numbers(self) -> tuple[float, ...]:
        data = self._receive()
        return struct.unpack(f">{len(data) // 8}d", data)

    def _receive(self) -> bytes:
        data = b""
        while len(data) < 8 or len(data) < 8 + int.from_bytes(data[:8]):
            self.await_answer(self.has_answered)
            if not (chunk := os.read(self._replies, 65536)):
                self._report_death()
            data += chunk
        self._output.cut()
        return data[8:]

    def _save_output(self) -> None:
        self._output.append_to(self._log)
        if self._crash_file.exists():
            capture.keep(self._crash_file, report := capture.crash_report(self._log))
            with self._log.open("ab") as log:
                log.write(b"[benchwhy moved the crash's report to %s]\n" % os.fsencode(report))
        self.launch.monitor.collect(self._log, self.launch.jmh.build.tree)

    def _report_death(self) -> NoReturn:
        status = self.process.wait(_EXIT_SECONDS)
        printed = secrets.redact(self._output.ends().decode(errors="replace"))
        raise self._with_side(exit_reason.error(self._name, status, printed, self._log))

"""A living fork that runs an iteration when it is told to. BenchwhyFork.java is the other end."""

import os
import select
import struct
from contextlib import ExitStack, suppress
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple, NoReturn, Self

from benchwhy.deadlock import agent, failures
from benchwhy.deadlock.watchdog import Watched
from benchwhy.errors import FailureError
from benchwhy.findings import Metric
from benchwhy.harnesses.jmh import endings
from benchwhy.harnesses.jmh.launch import Launch
from benchwhy.processes import Child
from benchwhy.quantities import FLOOD_KEPT, LARGEST_OUTPUT
from benchwhy.results import Heap

# An answer that comes this soon costs no more than one system call.
_PROMPT_SECONDS = 0.25
_EXIT_SECONDS = 5
_JMH_TIMEOUT_SECONDS = 600


class _Order(IntEnum):
    WARM = 1
    MEASURE = 2
    COUNTERS = 3
    WORKERS = 4
    PROFILER = 5
    METRICS = 6
    FINISH = 7


class Counters(NamedTuple):
    """The JVM's totals since it started, and the size of its heap."""

    jit_millis: float
    gc_count: float
    gc_millis: float
    allocated_bytes: float
    threads_started: float
    threads_alive: float
    heap_bytes: float


class Tally(NamedTuple):
    """The answer to an order to iterate. `roles` holds threads, nanoseconds and operations for each role."""

    wall_nanos: float
    iterations: float
    all_operations: float
    roles: tuple[float, ...]

    @property
    def cost(self) -> float:
        """Nanoseconds per operation, a group's members counting by their threads."""
        roles = zip(self.roles[::3], self.roles[1::3], self.roles[2::3], strict=True)
        return max(
            1e-9, sum(threads * nanos / max(count, 1e-9) for threads, nanos, count in roles) / sum(self.roles[::3])
        )


class LiveFork:
    """Ended, with all that it started, when the `with` block is left."""

    def __init__(self, launch: Launch, heap: Heap, log: Path) -> None:
        self.launch = launch
        self.threads = 1
        self.unit_nanos = 1.0
        self._log = log
        self._name = f"The fork of {launch.harness.name}"
        self._limit_seconds = 0.0
        self._expected_seconds = 0.0
        log.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as own, ExitStack() as childs:
            orders, self._orders = os.pipe()
            self._replies, replies = os.pipe()
            for stack, pipe in ((childs, orders), (childs, replies), (own, self._orders), (own, self._replies)):
                stack.callback(os.close, pipe)
            output = self._output = own.enter_context(log.open("ab"))
            own.callback(self._after_its_end)
            self._log_start = output.tell()
            argv = launch.argv(heap, orders, replies, log)
            cwd = launch.harness.build.workdir
            env = launch.harness.env | ({agent.SWITCH: "true"} if launch.guard.agent_jar else {})
            self.process = own.enter_context(
                Child(argv, cwd=cwd, env=env, stdout=output, pass_fds=(orders, replies), freezable=True)
            )
            self._resources = own.pop_all()
        self._answer = select.poll()
        self._answer.register(self._replies, select.POLLIN)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def await_start(self) -> None:
        """Wait until JMH is ready for the first iteration."""
        threads, self.unit_nanos, timeout = self._numbers()
        # JMH cannot enforce its -to on a worker that ignores interrupts. Its default is no wish of the user's.
        self._limit_seconds = 0 if timeout == _JMH_TIMEOUT_SECONDS else timeout
        self.threads = int(threads)

    def begin(self, seconds: float, *, measured: bool, repeat_for: float = 0, last: bool = False) -> None:
        """Order an iteration, repeated until `repeat_for` seconds have passed. `tally` awaits it."""
        self._expected_seconds = max(seconds, repeat_for)
        self._send(_Order.MEASURE if measured else _Order.WARM, int(seconds * 1e9), int(repeat_for * 1e9), last)

    def tally(self) -> Tally:
        """Wait for the iterations that were ordered."""
        numbers = self._numbers()
        return Tally(numbers[0], numbers[1], numbers[2], numbers[3:])

    def counters(self) -> Counters:
        """Read the JVM's counters."""
        self._send(_Order.COUNTERS)
        return Counters(*self._numbers())

    def workers(self) -> list[int]:
        """Return Linux's ids of the worker threads, or none."""
        self._send(_Order.WORKERS)
        return [int(worker) for worker in self._numbers()]

    def profiler(self, library: Path, command: str) -> str:
        """Give async-profiler a command, and return its answer."""
        path, words = os.fsencode(library), command.encode()
        self._send(_Order.PROFILER, len(path), len(words), text=path + words)
        return self._receive().decode()

    def metrics(self) -> list[Metric]:
        """Return what JMH's own profilers measured."""
        self._send(_Order.METRICS)
        lines = (line.split("\t") for line in self._receive().decode().splitlines())
        # Up to JMH 1.36 the names begin with a middle dot.
        return [Metric(name.removeprefix("\N{MIDDLE DOT}"), float(score), unit) for name, score, unit in lines]

    def dismiss(self) -> None:
        """Tell the JVM to exit."""
        self._send(_Order.FINISH)

    def await_exit(self) -> None:
        """Give the benchmark's shutdown hooks a moment."""
        self.process.wait(_EXIT_SECONDS)

    def _send(self, order: _Order, first: int = 0, second: int = 0, third: int = 0, text: bytes = b"") -> None:
        with suppress(BrokenPipeError):  # The missing answer reports it.
            os.write(self._orders, struct.pack(">4q", order, first, second, third) + text)

    def _numbers(self) -> tuple[float, ...]:
        data = self._receive()
        return struct.unpack(f">{len(data) // 8}d", data)

    def _receive(self) -> bytes:
        data = b""
        while len(data) < 8 or len(data) < 8 + int.from_bytes(data[:8]):
            if not self._has_answered(_PROMPT_SECONDS):
                tree = self.launch.harness.build.tree
                watched = Watched(self._name, self.process.pid, self._has_answered, self._printed, self._log, tree)
                self.launch.guard.watchdog.wait(
                    watched, expected_seconds=self._expected_seconds, limit_seconds=self._limit_seconds
                )
            if not (more := os.read(self._replies, 65536)):
                self._report_death()
            data += more
        if self._printed() > LARGEST_OUTPUT:
            raise failures.flooded(self._name, self._log)
        return data[8:]

    def _has_answered(self, seconds: float) -> bool:
        return bool(self._answer.poll(1000 * seconds))

    def _printed(self) -> int:
        return os.fstat(self._output.fileno()).st_size - self._log_start

    def _after_its_end(self) -> None:
        if self._printed() > LARGEST_OUTPUT:
            self._output.truncate(self._log_start + FLOOD_KEPT)
        self.launch.guard.collect(self._log, self.launch.harness.build.tree)

    def _report_death(self) -> NoReturn:
        status = self.process.wait(_EXIT_SECONDS)
        with self._log.open("rb") as log:
            log.seek(self._log_start + max(0, self._printed() - FLOOD_KEPT))
            ending = endings.describe(status, log.read(FLOOD_KEPT).decode(errors="replace"))
        raise FailureError(f"{self._name} {ending}\nIts log is {self._log}")

"""A living fork that runs an iteration when it is told to. BenchwhyFork.java is the other end."""

import os
import select
import struct
from contextlib import ExitStack, suppress
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple, NoReturn, Self

from benchwhy.errors import FailureError
from benchwhy.findings import Metric
from benchwhy.measure.jmh.launch import Launch
from benchwhy.processes import Child
from benchwhy.results import Heap

# JMH's default limit for an iteration, which it cannot enforce on a worker that ignores interrupts.
PATIENCE_SECONDS = 600.0
_LONGEST_POLL = 2**31 - 1
_EXIT_SECONDS = 5
_LINES_SHOWN = 8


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


class HungError(FailureError):
    """A fork gave no answer."""


class LiveFork:
    """Ended, with all that it started, when the `with` block is left."""

    def __init__(self, launch: Launch, heap: Heap, log: Path) -> None:
        self.launch = launch
        self.threads = 1
        self.unit_nanos = 1.0
        self._log = log
        self._patience_seconds = PATIENCE_SECONDS
        self._expected_seconds = 0.0
        log.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as own, ExitStack() as childs:
            orders, self._orders = os.pipe()
            self._replies, replies = os.pipe()
            for stack, pipe in ((childs, orders), (childs, replies), (own, self._orders), (own, self._replies)):
                stack.callback(os.close, pipe)
            output = childs.enter_context(log.open("ab"))
            self._log_start = output.tell()
            argv = launch.argv(heap, orders, replies)
            cwd, env = launch.harness.build.workdir, launch.harness.env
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
        self._patience_seconds = max(self._patience_seconds, timeout)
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
            if not self._answer.poll(min(1000 * (self._patience_seconds + self._expected_seconds), _LONGEST_POLL)):
                side, seconds = self.launch.harness.name, self._patience_seconds
                raise HungError(f"The fork of {side} hung: no answer in {seconds:g} s. Its log is {self._log}")
            if not (more := os.read(self._replies, 65536)):
                self._report_death()
            data += more
        return data[8:]

    def _report_death(self) -> NoReturn:
        status = self.process.wait(_EXIT_SECONDS)
        with self._log.open("rb") as log:
            log.seek(max(self._log_start, self._log.stat().st_size - (1 << 20)))
            _, thrown, text = log.read().decode(errors="replace").rpartition("<failure>\n")
        lines = [
            line for line in text.splitlines() if line.strip() and "org.openjdk.jmh." not in line.partition("at ")[2]
        ]
        if thrown:
            what, lines = "threw", lines[:_LINES_SHOWN]
        else:
            killed = status is not None and status < 0
            what = f"was killed by signal {-(status or 0)}" if killed else f"ended early with status {status}"
            lines = lines[-_LINES_SHOWN:]
        shown = "".join(f"\n  {line[:300].expandtabs(2)}" for line in lines)
        raise FailureError(f"The fork of {self.launch.harness.name} {what}.{shown}\nIts log is {self._log}")

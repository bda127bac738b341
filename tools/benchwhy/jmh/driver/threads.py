"""CPU affinity and scheduler statistics of a fork's threads. Outside Linux there are none, and nothing is pinned."""

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from benchwhy.jmh.driver.interface import BUSY_HELPERS
from benchwhy.system import machine

_RUNNING_COMPILER = re.compile(rb"\((C[12] Compiler|JVMCI)[^)]*\) R ")


def pin(workers: Sequence[int]) -> None:
    """Give each worker a CPU, the same for both sides. Each virtual CPU has neighbours of its own."""
    cpus = machine.usable_cpus()
    if len(workers) <= len(cpus):
        for worker, cpu in zip(sorted(workers), cpus, strict=False):
            _set_affinity(worker, [cpu])


def unpin(workers: Sequence[int]) -> None:
    """Let the workers run anywhere again."""
    for worker in workers:
        _set_affinity(worker, machine.usable_cpus())


def _set_affinity(worker: int, cpus: Sequence[int]) -> None:
    with suppress(ProcessLookupError):  # A fork that has died is reported when its answer is read.
        os.sched_setaffinity(worker, cpus)


def swap(workers: Sequence[Sequence[int]]) -> None:
    """Move each of two sides' lone, running workers to the other's CPU, and leave both free to run anywhere."""
    tids = [side[0] for side in workers if len(side) == 1]
    with suppress(OSError):  # A fork that has died is reported when its answer is read.
        # After the name come the state and, 36 fields on, the CPU: proc_pid_stat(5).
        stats = [Path(f"/proc/{worker}/task/{worker}/stat").read_bytes().rpartition(b")")[2].split() for worker in tids]
        if len(stats) == 2 and all(stat[0] == b"R" for stat in stats):
            allowed = os.sched_getaffinity(0)
            for worker, stat in zip(tids, reversed(stats), strict=True):
                os.sched_setaffinity(worker, {int(stat[36])})
                os.sched_setaffinity(worker, allowed)


def is_compiling(pid: int) -> bool:
    """Tell whether a compiler thread of a JVM is running."""
    for stat in Path(f"/proc/{pid}/task").glob("*/stat"):
        with suppress(OSError):
            if _RUNNING_COMPILER.search(stat.read_bytes()):
                return True
    return False


class WorkerStats:
    """The time that a fork's workers ran and waited for a CPU, and its other threads' CPU time, after each turn."""

    def __init__(self, pid: int, workers: Sequence[int]) -> None:
        self._pid = pid
        self._files: list[int] = []
        with suppress(FileNotFoundError):
            self._files = [os.open(f"/proc/{pid}/task/{worker}/schedstat", os.O_RDONLY) for worker in workers]
        self._readings: list[tuple[int, int, int]] = []
        self.read()

    def read(self) -> None:
        """Take a reading, at the end of a turn."""
        if self._files:
            ran = waited = 0
            with suppress(OSError):  # A fork that has died is reported by its next turn.
                for file in self._files:
                    fields = os.pread(file, 128, 0).split()
                    ran, waited = ran + int(fields[0]), waited + int(fields[1])
                # The id of another process's CPU clock, as clock_getcpuclockid(3) makes it.
                self._readings.append((ran, waited, time.clock_gettime_ns(~self._pid << 3 | 2) - ran))

    def close(self) -> None:
        """Close the schedstat files."""
        for file in self._files:
            os.close(file)

    def helpers_share(self, wall_nanos: float) -> float:
        """Return the CPU time of all the other threads, as a part of the turns' time."""
        return (self._readings[-1][2] - self._readings[0][2]) / wall_nanos if self._readings else 0

    def preempted(self, wall_nanos: float) -> list[float]:
        """Return how long other programs kept a lone worker waiting in each turn, if that can be told."""
        if len(self._files) != 1 or self.helpers_share(wall_nanos) > BUSY_HELPERS or self._has_children():
            return []
        steps = zip(self._readings, self._readings[1:], strict=False)
        return [max(0, (after[1] - before[1]) - max(0, after[2] - before[2])) for before, after in steps]

    def _has_children(self) -> bool:
        with suppress(psutil.Error):
            return bool(psutil.Process(self._pid).children())
        return True

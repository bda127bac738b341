"""Waiting for a process that may have hung. It is not touched until it has been silent for too long."""

import math
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil

from benchwhy.config.measurement import Timeouts
from benchwhy.deadlock import failures
from benchwhy.deadlock.dump_comparison import DumpComparison, Liveness, ProcessSnapshot
from benchwhy.model.deadlocks import Hang
from benchwhy.system import processes
from benchwhy.system.clock import SYSTEM_CLOCK

_STEP_SECONDS = 1.0
# How many timeouts in a row a process may spend in one loop or one timed wait.
_MOST_DOUBTS = 3
_SLOWER_THAN_BEFORE = 1.5


@dataclass(frozen=True)
class Watched:
    """A process. `ready` waits up to so many seconds for its answer, and `printed` tells the size of its output.

    Its dumps go beside `log`, and its sources are in `tree`.
    """

    name: str
    pid: int
    ready: Callable[[float], bool]
    printed: Callable[[], int]
    log: Path
    tree: Path | None


class Watchdog:
    """The hang detector of one case. It learns how long that case's slowest answers take, and allows for them."""

    def __init__(self, timeouts: Timeouts) -> None:
        self._timeout_seconds, self._limit_seconds = timeouts.timeout_seconds or math.inf, timeouts.limit_seconds
        self._longest_seconds = 0.0

    def wait(self, watched: Watched, *, expected_seconds: float | None = None, limit_seconds: float = 0) -> None:
        """Return when the process answers. If no time is expected, whatever it prints counts as progress."""
        wait = _Wait(watched, prints_progress=expected_seconds is None)
        expected = max(expected_seconds or 0, _SLOWER_THAN_BEFORE * self._longest_seconds)
        limit = max(self._limit_seconds, limit_seconds) + (expected_seconds or 0)
        allowed_silence = self._timeout_seconds + expected
        SYSTEM_CLOCK.check()
        while not wait.step():
            SYSTEM_CLOCK.check()
            if wait.waited >= limit or wait.silent >= allowed_silence:
                wait.examine(at_limit=wait.waited >= limit)
                allowed_silence = self._timeout_seconds
        self._longest_seconds = max(self._longest_seconds, wait.longest_silence)


class _Wait:
    """One wait. Time is counted in steps, so that it stands still while benchwhy or the process is suspended."""

    def __init__(self, watched: Watched, *, prints_progress: bool) -> None:
        self._watched, self._prints_progress = watched, prints_progress
        self.waited = self.silent = self.longest_silence = self._without_progress = 0.0
        self._size = self._size_when_examined = watched.printed()
        self._doubts = 0
        self._earlier: ProcessSnapshot | None = None

    def step(self) -> bool:
        """Wait a moment, and tell whether the answer has come."""
        answered, size = self._watched.ready(_STEP_SECONDS), self._watched.printed()
        if not answered and not _is_stopped(self._watched.pid):
            self._count(_STEP_SECONDS)
        if self._prints_progress and size != self._size:
            self.silent = self._without_progress = 0
            self._size = self._size_when_examined = size
            self._doubts = 0
        return answered

    def examine(self, *, at_limit: bool) -> None:
        """Raise if the process has hung."""
        # A JVM that cannot give a dump may print why, which is no progress.
        has_printed = self._watched.printed() != self._size_when_examined
        watched, first = self._watched, ProcessSnapshot.of(self._watched.pid)
        if watched.ready(_STEP_SECONDS):
            return
        second = ProcessSnapshot.of(watched.pid)
        if watched.ready(0):
            return
        self._count(time.monotonic() - first.taken_at)
        comparison = DumpComparison(first, second, self._earlier, watched.tree)
        liveness = Liveness.MOVING if has_printed else comparison.liveness()
        self._doubts = self._doubts + 1 if liveness is Liveness.DOUBTFUL else 0
        self._earlier, self.silent = second, 0
        self._size = self._size_when_examined = watched.printed()
        is_over = liveness is Liveness.BLOCKED or self._doubts >= _MOST_DOUBTS
        cycles, dumps = comparison.cycles(timed=is_over or at_limit), [*first.dumps, *second.dumps]
        if cycles:
            names = [waiter.thread for cycle in cycles for waiter in cycle]
            hang = Hang("deadlock", names, self._without_progress, cycles)
            raise failures.hung(watched.name, hang, dumps, watched.log)
        if is_over or at_limit:
            _request_goroutine_dump(watched)
            stuck, seconds = comparison.stuck(), self._without_progress if is_over else self.waited
            names = [waiter.thread for waiter in stuck]
            kind: Literal["deadlock", "stall"] = "deadlock" if is_over and comparison.has_hidden_cycle() else "stall"
            hang = Hang(kind, names, seconds, stuck=stuck, cpu=round(comparison.cpu, 3), at_limit=not is_over)
            raise failures.hung(watched.name, hang, dumps, watched.log)

    def _count(self, seconds: float) -> None:
        self.waited += seconds
        self.silent += seconds
        self._without_progress += seconds
        self.longest_silence = max(self.longest_silence, self._without_progress)


def _is_stopped(pid: int) -> bool:
    with suppress(psutil.Error):
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    return False


def _request_goroutine_dump(watched: Watched) -> None:
    """Send SIGQUIT to Go test binaries, which then print their goroutines and exit."""
    for process in processes.family(watched.pid):
        with suppress(psutil.Error, ProcessLookupError):
            if process.exe().endswith(".test"):
                os.kill(process.pid, signal.SIGQUIT)
                watched.ready(5 * _STEP_SECONDS)

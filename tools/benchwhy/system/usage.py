"""The CPU demand and I/O of a process and its descendants. Only Linux reports them."""

import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchwhy.system import processes

# A JVM's compilers fall silent once it is warm.
_COMPILER = re.compile(rb"C[12] Compiler|JVMCI")
# psutil's CPU times are in ticks of 10 ms, for user and for system time.
_TICK_SECONDS = 0.02


class Usage(NamedTuple):
    """`cpu_demand` is the mean number of threads that ran or were ready to. `transfers` are reads and writes."""

    cpu_demand: float | None
    transfers: float


class _Totals(NamedTuple):
    """`threads` has each living thread's seconds of running and of waiting for a CPU, and whether it compiles."""

    threads: dict[str, tuple[float, float, bool]]
    cpu_seconds: float
    transfers: float


class UsageMeter:
    """Measures a process's usage from the moment at which the meter is made."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._start = self._totals()

    def read(self, seconds: float) -> Usage:
        """Return the usage so far, given for how long the process has been allowed to run."""
        now = self._totals()
        if not now.threads:
            return Usage(None, 0)
        ran = waited = compiling = 0.0
        for thread, (ran_now, waited_now, compiles) in now.threads.items():
            ran_before, waited_before, _ = self._start.threads.get(thread, (0, 0, False))
            if compiles:
                compiling += ran_now - ran_before
            else:
                ran, waited = ran + ran_now - ran_before, waited + waited_now - waited_before
        # Threads and children that have ended are only in the total.
        ran = max(ran, now.cpu_seconds - self._start.cpu_seconds - compiling - _TICK_SECONDS)
        return Usage((ran + waited) / seconds, now.transfers - self._start.transfers)

    def _totals(self) -> _Totals:
        threads, cpu_seconds, transfers = {}, 0.0, 0.0
        for process in processes.family(self._pid) if sys.platform == "linux" else []:
            for task in Path(f"/proc/{process.pid}/task").glob("*"):
                with suppress(OSError):
                    ran, waited, _ = map(int, (task / "schedstat").read_bytes().split())
                    threads[task.name] = ran / 1e9, waited / 1e9, bool(_COMPILER.match((task / "comm").read_bytes()))
            # A kernel without I/O accounting leaves psutil without io_counters.
            with suppress(psutil.Error, AttributeError):
                cpu_seconds += sum(process.cpu_times()[:4])
                io = process.io_counters()
                # Writing to a mapped file takes no call, so each page counts as one.
                transfers += io.read_count + io.write_count + io.write_bytes / 4096
        return _Totals(threads, cpu_seconds, transfers)

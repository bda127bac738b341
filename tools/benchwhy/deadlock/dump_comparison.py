"""Two snapshots of a silent process and its descendants, a moment apart, and what they show."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import dropwhile
from pathlib import Path
from typing import Self

import psutil
from msgspec.structs import replace

from benchwhy.deadlock import places, thread_dump, virtual_threads
from benchwhy.deadlock.thread_dump import JavaThread
from benchwhy.jvm import stacks
from benchwhy.model.deadlocks import Waiter
from benchwhy.system import cache, processes

# A thread that uses less of a CPU than this is polling or ticking, and not working.
_WORKING_CPU = 0.05
# Longer than jcmd's own wait for a JVM to accept it. A loop without a safepoint keeps the dump waiting for ever.
_DUMP_SECONDS = 12
_MOST_STUCK = 12
# A JVM may have millions of virtual threads.
_LONGEST_VIRTUAL_DUMP = 10**7


class Liveness(IntEnum):
    """The signs of progress in a thread or a process, from none to clear."""

    BLOCKED = 0  # It cannot go on by itself.
    DOUBTFUL = 1  # It stays in one place, but so does a long sleep or a long loop.
    MOVING = 2


@dataclass
class ProcessSnapshot:
    """The CPU time of each process in a family, and the threads and dump of each JVM, in order of starting."""

    taken_at: float
    cpu_seconds: dict[int, float] = field(default_factory=dict)
    threads: dict[int, list[JavaThread]] = field(default_factory=dict)
    dumps: list[str] = field(default_factory=list)
    parents: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, pid: int) -> Self:
        """Take a snapshot of a process and its descendants."""
        snapshot = cls(time.monotonic())
        for process in processes.family(pid):
            with suppress(psutil.Error):
                snapshot.cpu_seconds[process.pid] = sum(process.cpu_times()[:4])
                snapshot.parents.add(process.ppid())
                if Path(process.exe()).name == "java":
                    dump = _jcmd(process, "Thread.print", "-l")
                    virtual, platform = _virtual_dump(process, dump), _with_cpu_times(thread_dump.read(dump), process)
                    snapshot.dumps.append(dump + virtual)
                    snapshot.threads[process.pid] = virtual_threads.added_to(platform, virtual)
        return snapshot


class DumpComparison:
    """The differences between two snapshots. `earlier` is the last snapshot of the previous comparison, if any."""

    def __init__(
        self, first: ProcessSnapshot, second: ProcessSnapshot, earlier: ProcessSnapshot | None, tree: Path | None
    ) -> None:
        self._first, self._second, self._tree = first, second, tree
        self._seconds = second.taken_at - first.taken_at
        self._before = [_by_id(snapshot) for snapshot in (first, earlier) if snapshot]
        self.cpu = sum(map(self._process_cpu, second.cpu_seconds))

    def cycles(self, *, timed: bool) -> list[list[Waiter]]:
        """Return the cycles that both snapshots show. One with a timed wait in it may yet come apart."""
        first_cycles = [{thread.id for thread in cycle} for cycle in _cycles(self._first)]
        return [
            [self._waiter(thread, held=cycle[index - 1].wants) for index, thread in enumerate(cycle)]
            for cycle in _cycles(self._second)
            if {thread.id for thread in cycle} in first_cycles
            and (timed or "TIMED_WAITING" not in {thread.state for thread in cycle})
        ]

    def liveness(self) -> Liveness:
        """Return the best sign of life."""
        jvms = self._second.threads
        signs = [self._jvm_liveness(threads) for threads in jvms.values()]
        others = self._second.cpu_seconds.keys() - jvms.keys()
        # Nothing tells the work of any other program from its endless loop, nor its download from its hang.
        signs += [Liveness.MOVING for pid in others if self._process_cpu(pid) > _WORKING_CPU]
        # An idle one with children, such as a script, waits for those.
        signs += [Liveness.DOUBTFUL for _ in others - self._second.parents]
        return max(signs, default=Liveness.BLOCKED)

    def has_hidden_cycle(self) -> bool:
        """Tell whether virtual threads wait for locks whose holders no dump shows."""
        return any(map(virtual_threads.are_locked_out, self._second.threads.values()))

    def stuck(self) -> list[Waiter]:
        """Return the threads of the last JVM that run the user's code, the workers first."""
        threads = next(reversed(self._second.threads.values()), [])
        stuck = [thread for thread in threads if thread.runs_users_code]
        stuck = stuck or [thread for thread in threads if thread.is_worker]
        return list(map(self._waiter, sorted(stuck, key=lambda thread: not thread.is_worker)[:_MOST_STUCK]))

    def _jvm_liveness(self, threads: Sequence[JavaThread]) -> Liveness:
        relevant = [each for each in threads if each.runs_users_code or each.is_standing_by or self._is_working(each)]
        if self._has_set_up_with_help(relevant):
            return Liveness.MOVING
        signs = {thread.id: self._thread_liveness(thread) for thread in relevant}
        holders = {lock: thread for thread in threads for lock in thread.holds}
        workers = [thread for thread in threads if thread.is_worker and thread.id in signs]
        # JMH keeps the other workers calling the benchmark until the last is done, so their moving proves nothing.
        if any(signs[thread.id] is Liveness.BLOCKED and thread.wants not in holders for thread in workers):
            signs |= {thread.id: min(signs[thread.id], Liveness.DOUBTFUL) for thread in workers}
        return max(signs.values(), default=Liveness.DOUBTFUL)

    def _has_set_up_with_help(self, threads: Sequence[JavaThread]) -> bool:
        """Tell whether a fixture waits while another thread keeps running, as when that polls a starting service."""
        is_waiting = any(thread.is_in_fixture and not self._is_working(thread) for thread in threads)
        return is_waiting and any(self._has_run(thread) for thread in threads if not thread.is_worker)

    def _has_run(self, thread: JavaThread) -> bool:
        """Tell whether a thread has used any CPU since an earlier snapshot."""
        before = (known[thread.id].cpu_seconds for known in self._before if thread.id in known)
        return any(seconds is not None and seconds < (thread.cpu_seconds or 0) for seconds in before)

    def _thread_liveness(self, thread: JavaThread) -> Liveness:
        moved = any(_methods(known[thread.id]) != _methods(thread) for known in self._before if thread.id in known)
        if moved and (thread.is_worker or self._is_working(thread) or thread.name == "main"):
            return Liveness.MOVING
        waits = thread.state in {"WAITING", "BLOCKED"} and not moved and not self._thread_cpu(thread)
        return Liveness.BLOCKED if waits else Liveness.DOUBTFUL

    def _is_working(self, thread: JavaThread) -> bool:
        return (self._thread_cpu(thread) or 0) > _WORKING_CPU

    def _thread_cpu(self, thread: JavaThread) -> float | None:
        before = self._before[0].get(thread.id)
        if thread.cpu_seconds is None or before is None or before.cpu_seconds is None:
            return None
        return round(min(1, max(0, thread.cpu_seconds - before.cpu_seconds) / self._seconds), 3)

    def _process_cpu(self, pid: int) -> float:
        return max(0, self._second.cpu_seconds[pid] - self._first.cpu_seconds.get(pid, 0)) / self._seconds

    def _waiter(self, thread: JavaThread, held: str | None = None) -> Waiter:
        held = held or next(iter(thread.holds), None)
        held_at = thread.holds.get(held or "")
        return replace(
            places.waiter(thread.name, thread.stack, self._tree),
            state=thread.state,
            cpu=self._thread_cpu(thread),
            wants=thread.wants,
            holds=held,
            held_at=places.with_code(held_at, self._tree) if held_at else None,
        )


def _by_id(snapshot: ProcessSnapshot) -> dict[int, JavaThread]:
    return {thread.id: thread for threads in snapshot.threads.values() for thread in threads}


def _cycles(snapshot: ProcessSnapshot) -> list[list[JavaThread]]:
    return [cycle for threads in snapshot.threads.values() for cycle in thread_dump.cycles(threads)]


def _methods(thread: JavaThread) -> list[str]:
    """Return a thread's methods without JMH's. A loop that yields, or reads the clock, counts as one place."""
    methods = (frame.method for frame in thread.stack if not stacks.is_jmh(frame.method))
    return list(dropwhile(lambda method: method.startswith(("java.lang.Thread.", "java.lang.System.")), methods))


def _virtual_dump(jvm: psutil.Process, platform_dump: str) -> str:
    """Return the dump that has a JVM's virtual threads, if it has any."""
    # The first virtual thread starts these helpers, which stay.
    if not re.search(
        r'^"(VirtualThread-unparker|ForkJoinPool-\d+-(worker|delayScheduler))', platform_dump, re.MULTILINE
    ):
        return ""
    with cache.scratch() as scratch:
        _jcmd(jvm, "Thread.dump_to_file", f'"{scratch / "dump"}"')
        with suppress(FileNotFoundError), (scratch / "dump").open(encoding="utf-8", errors="replace") as file:
            return text if '" virtual' in (text := file.read(_LONGEST_VIRTUAL_DUMP)) else ""
    return ""


def _jcmd(jvm: psutil.Process, *command: str) -> str:
    """Return a JVM's answer. JDK 8's java can lie in jre/bin. The benchmark's options must not reach jcmd."""
    tools = (home / "bin/jcmd" for home in Path(jvm.exe()).parents[1:3])
    if (jcmd := next(filter(Path.is_file, tools), None)) is None:
        return f"There is no jcmd beside {jvm.exe()}.\n"
    plain = dict.fromkeys(("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"), "")
    completed = processes.capture([jcmd, str(jvm.pid), *command], env=plain, seconds=_DUMP_SECONDS)
    if completed.status is None:
        return f"The JVM gave no thread dump in {_DUMP_SECONDS} s. A thread may be in a loop without a safepoint.\n"
    return completed.out if completed.status == 0 else f"{completed.out}{completed.err}\n"


def _with_cpu_times(threads: list[JavaThread], jvm: psutil.Process) -> list[JavaThread]:
    """Fill in the threads' CPU times. JDK 8 does not print them, but Linux knows them by the same ids."""
    times = {thread.id: thread.user_time + thread.system_time for thread in jvm.threads()}
    for thread in threads:
        if thread.cpu_seconds is None:
            thread.cpu_seconds = _scheduled_seconds(jvm.pid, thread.id) or times.get(thread.id)
    return threads


def _scheduled_seconds(pid: int, thread_id: int) -> float | None:
    """Return a thread's CPU time to the nanosecond. The usual ticks of 10 ms miss a thread that only polls."""
    with suppress(OSError):
        return int(Path(f"/proc/{pid}/task/{thread_id}/schedstat").read_text(encoding="ascii").split()[0]) / 1e9
    return None

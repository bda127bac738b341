"""Two looks at a silent process and its descendants, a moment apart, and what they show."""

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

from benchwhy.deadlock import places, thread_dump
from benchwhy.deadlock.thread_dump import JavaThread
from benchwhy.model.deadlocks import Waiter
from benchwhy.system import processes

# A thread that uses less of a CPU than this is polling or ticking, and not working.
_WORKING = 0.05
# Longer than jcmd's own wait for a JVM to accept it. A loop without a safepoint keeps the dump waiting for ever.
_DUMP_SECONDS = 12
_MOST_STUCK = 12


class Liveness(IntEnum):
    """STILL cannot end by itself. DOUBTFUL stays in one place, but so does a long sleep or a long loop."""

    STILL = 0
    DOUBTFUL = 1
    MOVING = 2


@dataclass
class ProcessSnapshot:
    """`cpu_seconds` is by process, and `threads` and `dumps` are by JVM, the one that started last at the end."""

    at: float
    cpu_seconds: dict[int, float] = field(default_factory=dict)
    threads: dict[int, list[JavaThread]] = field(default_factory=dict)
    dumps: list[str] = field(default_factory=list)
    parents: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, pid: int) -> Self:
        """Look at a process and its descendants."""
        made = cls(time.monotonic())
        for process in processes.family(pid):
            with suppress(psutil.Error):
                made.cpu_seconds[process.pid] = sum(process.cpu_times()[:4])
                made.parents.add(process.ppid())
                if Path(process.exe()).name == "java":
                    made.dumps.append(_dump(process))
                    made.threads[process.pid] = _timed(thread_dump.read(made.dumps[-1]), process)
        return made


class DumpComparison:
    """`earlier` is the last look of the examination before, if there was one."""

    def __init__(
        self, first: ProcessSnapshot, second: ProcessSnapshot, earlier: ProcessSnapshot | None, tree: Path | None
    ) -> None:
        self._first, self._second, self._tree = first, second, tree
        self._seconds = second.at - first.at
        self._before = [_by_id(look) for look in (first, earlier) if look]
        self.cpu = sum(map(self._process_cpu, second.cpu_seconds))

    def cycles(self, *, timed: bool) -> list[list[Waiter]]:
        """Return the cycles that both looks show. One with a timed wait in it may yet come apart."""
        then = [{thread.id for thread in cycle} for cycle in _cycles(self._first)]
        return [
            [self._waiter(thread, held=cycle[at - 1].wants) for at, thread in enumerate(cycle)]
            for cycle in _cycles(self._second)
            if {thread.id for thread in cycle} in then and (timed or all(t.state != "TIMED_WAITING" for t in cycle))
        ]

    def life(self) -> Liveness:
        """Return the best sign of life."""
        jvms = self._second.threads
        signs = [self._life_of(threads) for threads in jvms.values()]
        others = self._second.cpu_seconds.keys() - jvms.keys()
        # Nothing tells the work of any other program from its endless loop, nor its download from its hang.
        signs += [Liveness.MOVING for pid in others if self._process_cpu(pid) > _WORKING]
        # An idle one with children, such as a script, waits for those.
        signs += [Liveness.DOUBTFUL for _ in others - self._second.parents]
        return max(signs, default=Liveness.STILL)

    def stuck(self) -> list[Waiter]:
        """Return the threads of the last JVM that run the user's code, the workers first."""
        threads = next(reversed(self._second.threads.values()), [])
        own = sorted((each for each in threads if each.runs_users_code), key=lambda each: not each.is_worker)
        return [self._waiter(thread) for thread in (own or [each for each in threads if each.is_worker])[:_MOST_STUCK]]

    def _life_of(self, threads: Sequence[JavaThread]) -> Liveness:
        if not threads:
            return Liveness.DOUBTFUL
        signs = {each.id: self._thread_life(each) for each in threads if each.runs_users_code or self._works(each)}
        holders = {lock: thread for thread in threads for lock in thread.holds}
        workers = [thread for thread in threads if thread.is_worker and thread.id in signs]
        # JMH keeps the other workers calling the benchmark until the last is done, so their moving proves nothing.
        if any(signs[each.id] is Liveness.STILL and each.wants not in holders for each in workers):
            signs |= {each.id: min(signs[each.id], Liveness.DOUBTFUL) for each in workers}
        return max(signs.values(), default=Liveness.DOUBTFUL)

    def _thread_life(self, thread: JavaThread) -> Liveness:
        moved = any(_methods(known[thread.id]) != _methods(thread) for known in self._before if thread.id in known)
        if moved and (thread.is_worker or self._works(thread) or thread.name == "main"):
            return Liveness.MOVING
        waits = thread.state in {"WAITING", "BLOCKED"} and not moved and not self._thread_cpu(thread)
        return Liveness.STILL if waits else Liveness.DOUBTFUL

    def _works(self, thread: JavaThread) -> bool:
        return (self._thread_cpu(thread) or 0) > _WORKING

    def _thread_cpu(self, thread: JavaThread) -> float | None:
        then = self._before[0].get(thread.id)
        if thread.cpu_seconds is None or then is None or then.cpu_seconds is None:
            return None
        return round(min(1, max(0, thread.cpu_seconds - then.cpu_seconds) / self._seconds), 3)

    def _process_cpu(self, pid: int) -> float:
        return max(0, self._second.cpu_seconds[pid] - self._first.cpu_seconds.get(pid, 0)) / self._seconds

    def _waiter(self, thread: JavaThread, held: str | None = None) -> Waiter:
        held = held or next(iter(thread.holds), None)
        taken = thread.holds.get(held or "")
        return replace(
            places.waiter(thread.name, thread.stack, self._tree),
            state=thread.state,
            cpu=self._thread_cpu(thread),
            wants=thread.wants,
            holds=held,
            held_at=places.with_code(taken, self._tree) if taken else None,
        )


def _by_id(look: ProcessSnapshot) -> dict[int, JavaThread]:
    return {thread.id: thread for threads in look.threads.values() for thread in threads}


def _cycles(look: ProcessSnapshot) -> list[list[JavaThread]]:
    return [cycle for threads in look.threads.values() for cycle in thread_dump.cycles(threads)]


def _methods(thread: JavaThread) -> list[str]:
    """A loop that yields, or reads the clock, is still in one place."""
    methods = (place.method for place in thread.stack if not places.is_harness(place))
    return list(dropwhile(lambda method: method.startswith(("java.lang.Thread.", "java.lang.System.")), methods))


def _dump(jvm: psutil.Process) -> str:
    """JDK 8's java can lie in jre/bin. The options that were meant for the benchmark must not reach jcmd."""
    tools = (home / "bin/jcmd" for home in Path(jvm.exe()).parents[1:3])
    if (jcmd := next(filter(Path.is_file, tools), None)) is None:
        return f"There is no jcmd beside {jvm.exe()}.\n"
    plain = dict.fromkeys(("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"), "")
    done = processes.capture([jcmd, str(jvm.pid), "Thread.print", "-l"], env=plain, seconds=_DUMP_SECONDS)
    if done.status is None:
        return f"The JVM gave no thread dump in {_DUMP_SECONDS} s. A thread may be in a loop without a safepoint.\n"
    return done.out if done.status == 0 else f"{done.out}{done.err}\n"


def _timed(threads: list[JavaThread], jvm: psutil.Process) -> list[JavaThread]:
    """JDK 8 does not print a thread's CPU time, but Linux knows it by the same id."""
    times = {each.id: each.user_time + each.system_time for each in jvm.threads()}
    for thread in threads:
        thread.cpu_seconds = times.get(thread.id) if thread.cpu_seconds is None else thread.cpu_seconds
    return threads

"""What `jcmd Thread.print -l` prints on JDK 8 to 25, and the cycles in it.

The cycles are found here, from the stacks. The JVM's own report knows threads only by names that need not be unique,
lists bystanders, leaves out where a lock was taken, and misses classes that wait for each other's initialisation.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from benchwhy.deadlock import places
from benchwhy.jvm import stacks
from benchwhy.model.deadlocks import StackFrame

_THREAD = re.compile(r'^"(?P<name>.*)" (?P<facts>.*\bnid=(?P<id>0x[0-9a-f]+|\d+).*)$', re.MULTILINE)
_STATE = re.compile(r"java\.lang\.Thread\.State: (\w+)")
_CPU = re.compile(r"\bcpu=([\d.,]+)ms")
_LOCK = re.compile(r"\t- (?P<verb>[^<]*?) *<0x0*(?P<address>[0-9a-f]+)> \(a (?P<type>.*)\)")
_WANTING = {"waiting to lock", "waiting to re-lock in wait()", "parking to wait for"}
# Where the JDK's own threads wait for the time of a task, or for input. A timer without a task waits without a limit.
_TIMERS_AND_SELECTORS = (
    "java.util.TimerThread.",
    "java.util.concurrent.ScheduledThreadPoolExecutor$",
    "java.util.concurrent.DelayScheduler.",
    "sun.nio.",
)
_INITIALISING = "\t- waiting on the Class initialization monitor for "


@dataclass
class JavaThread:
    """A thread in a dump. `id` is the native id, and `number` Java's. `holds` has a monitor's frame."""

    name: str
    id: int
    state: str
    cpu_seconds: float | None
    stack: list[StackFrame] = field(default_factory=list)
    wants: str | None = None
    holds: dict[str, StackFrame | None] = field(default_factory=dict)
    number: int | None = None
    is_virtual: bool = False

    @property
    def is_worker(self) -> bool:
        """Whether JMH runs the benchmark on it."""
        return stacks.is_worker(self.name, (frame.method for frame in self.stack))

    @property
    def is_in_fixture(self) -> bool:
        """Whether JMH's generated code has called the user's outside the timed loop, and not for the benchmark."""
        calls = ((callee, caller) for callee, caller in pairwise(self.stack) if stacks.GENERATED_CLASS in caller.method)
        callee, caller = next(calls, (None, None))
        if not (callee and caller and places.is_users(callee)):
            return False
        generated = stacks.simple_name(caller.method)
        return not (generated.endswith("_jmhStub") or generated.startswith(f"{stacks.simple_name(callee.method)}_"))

    @property
    def is_standing_by(self) -> bool:
        """Whether it is a timer or a selector that will run a task by itself, though its stack shows none."""
        is_waiting_there = any(frame.method.startswith(_TIMERS_AND_SELECTORS) for frame in self.stack)
        return is_waiting_there and self.state in {"TIMED_WAITING", "RUNNABLE"}

    @property
    def runs_users_code(self) -> bool:
        """Whether it is more than an idle pool's thread, or the JVM's own."""
        return any(map(places.is_users, self.stack))


def read(text: str) -> list[JavaThread]:
    """Return the threads that have a stack."""
    text = text.partition("\nFound one Java-level deadlock:")[0]
    headers = list(_THREAD.finditer(text))
    ends = [header.start() for header in headers[1:]] + [len(text)]
    threads = (_thread(header, text[header.end() : end]) for header, end in zip(headers, ends, strict=False))
    return [thread for thread in threads if thread.stack]


def cycles(threads: Sequence[JavaThread]) -> list[list[JavaThread]]:
    """Return each cycle in which a thread wants what the next one holds."""
    holders = {lock: thread for thread in threads for lock in thread.holds}
    rings, seen = [], set()
    for first in threads:
        path: list[JavaThread] = []
        thread: JavaThread | None = first
        while thread and thread.id not in seen:
            seen.add(thread.id)
            path.append(thread)
            thread = holders.get(thread.wants or "")
        if thread and thread in path:
            rings.append(path[path.index(thread) :])
    return rings


def _thread(header: re.Match[str], body: str) -> JavaThread:
    state, cpu = _STATE.search(body), _CPU.search(header["facts"])
    seconds = float(cpu[1].replace(",", ".")) / 1000 if cpu else None
    thread = JavaThread(header["name"], int(header["id"], 0), state[1] if state else "RUNNABLE", seconds)
    released, number = None, re.match(r"#(\d+)", header["facts"])
    thread.number = int(number[1]) if number else None
    for line in body.splitlines():
        if line.startswith("\tat "):
            thread.stack.append(frame := places.parse_frame(line[4:]))
            if frame.method.endswith(".<clinit>"):
                thread.holds[frame.method] = frame
        elif line.startswith(_INITIALISING):
            thread.state, thread.wants = "BLOCKED", f"{line.removeprefix(_INITIALISING).strip()}.<clinit>"
        elif match := _LOCK.match(line):
            lock, verb = _lock_name(match), match["verb"]
            # A thread in Object.wait() has let go of that monitor, though a frame below says that it is locked.
            released = lock if verb.startswith("waiting") else released
            if verb in _WANTING or (verb == "waiting on" and thread.state == "BLOCKED"):
                thread.wants = lock
            elif verb in {"locked", ""} and lock != released:
                thread.holds[lock] = thread.stack[-1] if verb and thread.stack else None
    return thread


def _lock_name(lock: re.Match[str]) -> str:
    kind = re.sub(r"\$(Nonfair|Fair)?Sync$", "", re.sub(r"java\.lang\.Class for (.*)", r"\1.class", lock["type"]))
    return f"{kind}@{lock['address']}"

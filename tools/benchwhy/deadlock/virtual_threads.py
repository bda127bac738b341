"""Virtual threads, which `Thread.print` leaves out, from what `jcmd Thread.dump_to_file` writes on JDK 21 and later.

From JDK 25 that dump has states and monitors. It names a lock by its hash, and never tells who holds a ReentrantLock.
"""

import re
from collections.abc import Sequence

from benchwhy.deadlock import places
from benchwhy.deadlock.thread_dump import JavaThread

_THREAD = re.compile(
    r'^#(?P<number>\d+) "(?P<name>.*)"(?P<virtual> virtual)?(?: (?P<state>[A-Z_]+))?.*\n', re.MULTILINE
)
_LOCK = re.compile(r"- (?P<verb>[^<]*) <(?P<type>[^@]*?)(\$(Nonfair|Fair)?Sync)?(?P<hash>@\w+)>")
_WANTING = {"waiting to lock", "parking to wait for"}
_ACQUIRING = re.compile(r"java\.util\.concurrent\.locks\.Reentrant\w+(\$\w+Lock)?\.lock(Interruptibly)?")


def added_to(platform: Sequence[JavaThread], text: str) -> list[JavaThread]:
    """Return the platform threads and the dump's virtual ones. A monitor that both kinds use has one name."""
    headers = list(_THREAD.finditer(text))
    ends = [header.start() for header in headers[1:]] + [len(text)]
    dumped = [_thread(header, text[header.end() : end]) for header, end in zip(headers, ends, strict=False)]
    virtual = [thread for thread in dumped if thread.is_virtual and thread.stack]
    held, wanted = {lock for each in virtual for lock in each.holds}, {each.wants for each in virtual}
    by_number = {thread.number: thread for thread in dumped}
    for thread in platform:
        if same := by_number.get(thread.number):
            thread.holds |= {lock: frame for lock, frame in same.holds.items() if lock in wanted}
            thread.wants = same.wants if same.wants in held else thread.wants
    return [*platform, *virtual]


def are_locked_out(threads: Sequence[JavaThread]) -> bool:
    """Tell whether several threads, a virtual one among them, wait without a limit for different locks."""
    waiting = [
        thread
        for thread in threads
        if thread.state == "BLOCKED"
        or (thread.state == "WAITING" and any(_ACQUIRING.fullmatch(each.method) for each in thread.stack))
    ]
    return any(thread.is_virtual for thread in waiting) and len({thread.wants or thread.id for thread in waiting}) > 1


def _thread(header: re.Match[str], body: str) -> JavaThread:
    number = int(header["number"])
    # A virtual thread has no native id.
    thread = JavaThread(header["name"] or f"#{number}", -number, header["state"] or "RUNNABLE", None, number=number)
    thread.is_virtual, released = bool(header["virtual"]), None
    for line in filter(None, map(str.strip, body.splitlines())):
        if match := _LOCK.match(line):
            lock = match["type"] + match["hash"]
            released = lock if match["verb"].startswith("waiting") else released
            if match["verb"] in _WANTING:
                thread.wants = lock
            elif match["verb"] == "locked" and lock != released:
                thread.holds[lock] = thread.stack[-1] if thread.stack else None
        elif not line.startswith("- "):
            thread.stack.append(places.parse_frame(re.sub(r"^(at )?([^/(]*/(?!0x))*", "", line)))
    if not header["state"] and any(frame.method == "java.lang.VirtualThread.park" for frame in thread.stack):
        thread.state = "WAITING"
    return thread

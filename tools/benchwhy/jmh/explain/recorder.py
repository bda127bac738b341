"""Recording forks with async-profiler and the JIT's log, and reading both back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from benchwhy.jmh.driver.jvm_fork import JvmFork
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.explain.causes.recorded import Stacks
from benchwhy.model.errors import FailureError
from benchwhy.profiler import recording
from benchwhy.profiler.convert import Converter
from benchwhy.profiler.install import Profiler

# Each compiler thread logs into a file here, whatever TMPDIR says, and a JVM that is killed leaves those behind.
_COMPILER_LOGS = Path("/tmp")


@dataclass(frozen=True)
class Recording:
    """A stretch of one fork. Its `stacks` are filled in when it is read."""

    file: Path
    pid: int
    stacks: Stacks


@contextmanager
def recorded(fork: JvmFork, profiler: Profiler, events: str, file: Path) -> Iterator[None]:
    """Record with async-profiler into a JFR file, which must be in a `recording.plain_folder`."""
    fork.profiler(profiler.library, f"start,{events},{recording.JFR_OUTPUT},file={file}")
    yield
    fork.profiler(profiler.library, "stop")


class Recorder:
    """The recordings of a case's forks, in a temporary folder. The JIT's logs hold the flags, so none is kept."""

    def __init__(self, converter: Converter, folder: Path, *, sees_allocation: bool) -> None:
        self._converter = converter
        self._folder = folder
        self._sees_allocation = sees_allocation
        self._unread: list[Recording] = []
        self._count = 0

    def logging(self, launch: Launch) -> Launch:
        """Return a launch that can be recorded."""
        log_flags = ("-XX:+LogCompilation", f"-XX:LogFile={self._folder}/%p.xml")
        return replace(launch, extra_flags=(*recording.jvm_flags(launch.jmh.jdk), *log_flags))

    @contextmanager
    def record(self, fork: JvmFork, slow_calls: Sequence[str] = (), *, live: bool = False) -> Iterator[Recording]:
        """Record a block. `slow_calls` are methods to trace, each with its least duration after a colon."""
        events = ["wall=1ms"]
        stacks = Stacks()
        if slow_calls:
            events += [*(f"trace={call}" for call in slow_calls), "nobatch"]
            stacks.focus_kind = "traced"
        if live:
            stacks.focus_kind = "live"
        if self._sees_allocation:
            events.append("alloc=64k,live" if live else "alloc=512k")
        self._count += 1
        made = Recording(self._folder / f"{self._count}.jfr", fork.process.pid, stacks)
        with recorded(fork, self._converter.profiler, ",".join(events), made.file):
            yield made
            if live:
                fork.begin_collection()
                fork.retained_bytes()
        self._unread.append(made)

    def read(self) -> None:
        """Fill in the samples of the recordings that have ended."""
        unread, self._unread = self._unread, []
        files = [each.file for each in unread]
        if not files:
            return
        walls = self._converter.samples(files, "wall")
        allocs = self._converter.samples(files, "alloc")
        for each, wall, alloc in zip(unread, walls, allocs, strict=True):
            each.stacks.wall = wall
            each.stacks.alloc = alloc
            if each.stacks.focus_kind:
                with suppress(FailureError):  # No call was slow enough to be traced.
                    [each.stacks.focus] = self._converter.samples([each.file], each.stacks.focus_kind)
            each.file.unlink()

    def log_text(self, pid: int) -> str:
        """Return the compilation log of a fork that has ended. Only HotSpot writes one."""
        file = self._folder / f"pid{pid}.xml"
        return file.read_text(encoding="utf-8", errors="replace") if file.exists() else ""


@contextmanager
def start(converter: Converter, launches: Sequence[Launch]) -> Iterator[Recorder]:
    """Lend a recorder for the forks of some launches."""
    with recording.plain_folder() as folder:
        sees_allocation = all(recording.can_see_allocation(launch.jmh.jdk) for launch in launches)
        try:
            yield Recorder(converter, folder, sees_allocation=sees_allocation)
        finally:
            for log in folder.glob("pid*.xml"):
                for left in _COMPILER_LOGS.glob(f"hs_c*_{log.stem}.log"):
                    left.unlink(missing_ok=True)


def stored_flags(flags: Sequence[str]) -> list[str]:
    """Return a recorded fork's flags without the one that names the temporary folder."""
    return [flag for flag in flags if not flag.startswith("-XX:LogFile=")]

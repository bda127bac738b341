"""Recording forks with async-profiler and the JIT's log, and reading both back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from benchwhy.jmh.driver.jvm_fork import Fork
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.explain.causes import compilation_log, fork_decisions
from benchwhy.jmh.explain.causes.compilation_log import CompilationLog
from benchwhy.jvm.stacks import Sample
from benchwhy.model.errors import FailureError
from benchwhy.profiler import recording
from benchwhy.profiler.convert import Converter
from benchwhy.profiler.install import Profiler

# Each compiler thread logs into a file here, whatever TMPDIR says, and a JVM that is killed leaves those behind.
_COMPILER_LOGS = Path("/tmp")


@dataclass
class Recording:
    """A stretch of one fork. Its samples are there once it has been read.

    `focus` has the samples in slow calls or of surviving objects, if either was asked for.
    """

    file: Path
    pid: int
    focus_kind: str | None
    wall: list[Sample] = field(default_factory=list)
    alloc: list[Sample] = field(default_factory=list)
    focus: list[Sample] = field(default_factory=list)


@contextmanager
def recorded(fork: Fork, profiler: Profiler, events: str, file: Path) -> Iterator[None]:
    """Record with async-profiler into a JFR file, which must be in a `recording.plain_folder`."""
    fork.profiler(profiler.library, f"start,{events},{recording.JFR_OUTPUT},file={file}")
    yield
    fork.profiler(profiler.library, "stop")


class Recorder:
    """The recordings of a case's forks, in a temporary folder. The JIT's logs hold the flags, so none is kept."""

    def __init__(self, converter: Converter, folder: Path, *, sees_allocation: bool) -> None:
        self._converter, self._folder, self._sees_allocation = converter, folder, sees_allocation
        self._unread: list[Recording] = []
        self._count = 0

    def logging(self, launch: Launch) -> Launch:
        """Return a launch that can be recorded."""
        log_flags = ("-XX:+LogCompilation", f"-XX:LogFile={self._folder}/%p.xml")
        return replace(launch, extra_flags=(*recording.jvm_flags(launch.jmh.jdk), *log_flags))

    @contextmanager
    def record(self, fork: Fork, slow_calls: Sequence[str] = (), *, live: bool = False) -> Iterator[Recording]:
        """Record a block. `slow_calls` are methods to trace, each with its least duration after a colon."""
        events = ["wall=1ms", *(f"trace={call}" for call in slow_calls), *(["nobatch"] if slow_calls else [])]
        events += ["alloc=64k,live" if live else "alloc=512k"] if self._sees_allocation else []
        self._count += 1
        kind = "live" if live else "traced" if slow_calls else None
        made = Recording(self._folder / f"{self._count}.jfr", fork.process.pid, kind)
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
        for each, wall, alloc in zip(
            unread, *(self._converter.samples(files, mode) for mode in ("wall", "alloc")), strict=True
        ):
            each.wall, each.alloc = wall, alloc
            if each.focus_kind:
                with suppress(FailureError):  # No call was slow enough to be traced.
                    [each.focus] = self._converter.samples([each.file], each.focus_kind)
            each.file.unlink()

    def log(self, pid: int, wall: Sequence[Sample]) -> CompilationLog:
        """Read the log of a fork that has ended, for the code in its samples. Only HotSpot writes one."""
        file = self._folder / f"pid{pid}.xml"
        text = file.read_text(encoding="utf-8", errors="replace") if file.exists() else ""
        file.unlink(missing_ok=True)
        return compilation_log.parse(text, fork_decisions.hot_roots(wall))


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

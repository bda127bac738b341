"""A child process's output. It is held in an unnamed file, and reaches a log only after redaction."""

import fcntl
import os
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import ClassVar, Self

from benchwhy.system import secrets

# The most bytes of a process's output, or of a result file, that are read at once.
LARGEST_OUTPUT = 100 * 10**6
# The most bytes of output that are searched line by line for results.
LARGEST_SEARCHED_OUTPUT = 10**9
# What a log keeps of the start, and of the end, of one process's output.
_END_BYTES = 10**6
# A case has many processes, so a log that is this long gets less from each.
_LONG_LOG_BYTES = 10**7
_SHORT_END_BYTES = 10**4
_BLOCK_BYTES = 10**6


class Capture:
    """One process's output. A file, unlike a pipe, needs no reader that would run during a measurement.

    Unless it is kept `whole`, its middle is dropped whenever it is found to be larger than LARGEST_OUTPUT.
    """

    _open: ClassVar[set["Capture"]] = set()

    def __init__(self, *, whole: bool = False) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - Leaving the `with` block closes it.
        # The child then goes on at the new end of a file that was cut.
        fcntl.fcntl(self._file, fcntl.F_SETFL, fcntl.fcntl(self._file, fcntl.F_GETFL) | os.O_APPEND)
        self._whole = whole
        self._dropped_bytes = 0
        self._tail_before_cut = b""
        self._followed_bytes = 0

    def __enter__(self) -> Self:
        self._open.add(self)
        return self

    def __exit__(self, *_: object) -> None:
        self._open.discard(self)
        self._file.close()

    def fileno(self) -> int:
        """Return the descriptor for the child."""
        return self._file.fileno()

    @property
    def size(self) -> int:
        """The bytes that the child has printed."""
        return self._dropped_bytes + self._file_size

    def check(self) -> int:
        """Cut every open output that is too large, since only one side is waited for, and return this one's size."""
        for capture in list(self._open):
            capture.cut()
        return self.size

    def cut(self) -> None:
        """Drop the middle, if the output is too large and need not be whole."""
        if not self._whole and (size := self._file_size) > LARGEST_OUTPUT:
            self._tail_before_cut = self._read(size - _END_BYTES, 2 * _END_BYTES)
            os.ftruncate(self.fileno(), _END_BYTES)
            self._dropped_bytes += size - _END_BYTES

    def ends(self, each_bytes: int = _END_BYTES) -> bytes:
        """Return the output, or its start and end if it is long. Lines are whole, since half a secret is not found."""
        size = self._file_size
        if size <= 2 * each_bytes and not self._dropped_bytes:
            return self._read(0, size)
        start = _whole_lines(self._read(0, min(each_bytes, _END_BYTES) if self._dropped_bytes else each_bytes))
        offset = max(size - each_bytes, _END_BYTES if self._dropped_bytes else 0)
        end = (self._tail_before_cut + self._read(offset, each_bytes))[-each_bytes:].partition(b"\n")[2]
        return b"%s[benchwhy left out %d bytes here]\n%s" % (start, self.size - len(start) - len(end), end)

    def new_lines(self) -> bytes:
        """Return the whole lines that were printed since the last call. Of a flood, only the end is returned."""
        size = self._file_size
        offset = max(self._followed_bytes - self._dropped_bytes, size - _BLOCK_BYTES, 0)
        lines = _whole_lines(self._read(offset, size - offset))
        self._followed_bytes = self._dropped_bytes + offset + len(lines)
        return lines

    def blocks(self) -> Iterator[bytes]:
        """Yield an output that was kept whole, in parts that end with a line unless that is too long to matter."""
        offset = 0
        while block := self._read(offset, _BLOCK_BYTES):
            block = _whole_lines(block) or block
            offset += len(block)
            yield block

    def append_to(self, log: Path, each_bytes: int | None = None) -> bytes:
        """Add the output to a log, without its secrets, and return what was added."""
        with log.open("ab") as file:
            usual = _END_BYTES if file.tell() < _LONG_LOG_BYTES else _SHORT_END_BYTES
            file.write(text := secrets.redact_bytes(self.ends(each_bytes or usual)))
        return text

    @property
    def _file_size(self) -> int:
        return os.fstat(self.fileno()).st_size

    def _read(self, offset: int, count: int) -> bytes:
        return os.pread(self.fileno(), count, offset)


def log_command(argv: Sequence[str | Path], log: Path) -> None:
    """Add a command's line to a log, without its secrets."""
    words = list(map(str, argv))
    secrets.remember({}, words)
    with log.open("a", encoding="utf-8", errors="surrogateescape") as file:
        file.write(f"$ {shlex.join(secrets.redact_words(words))}\n")


def keep(file: Path, copy: Path) -> None:
    """Copy a text file that a child wrote, without its secrets."""
    copy.write_bytes(secrets.redact_bytes(file.read_bytes()))


def crash_report(log: Path) -> Path:
    """Return the path for a crashed JVM's report."""
    return log.with_name(f"{log.stem}-crash.log")


def _whole_lines(data: bytes) -> bytes:
    return data[: data.rfind(b"\n") + 1]

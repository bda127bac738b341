"""Reading a file together with all that is packed in it, such as the jars in a jar."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

_CHUNK_BYTES = 64 << 20
# Chunks overlap by more than any secret's length.
_OVERLAP_BYTES = 64 << 10
_MOST_BYTES = 8 << 30
_DEEPEST = 8
_ZIP, _GZIP, _BZIP2, _XZ = b"PK\x03\x04", b"\x1f\x8b", b"BZh", b"\xfd7zXZ"
_TAR, _TAR_OFFSET = b"ustar", 257
# These may follow a launcher script or a header.
_ZIP_ENDINGS = (".jar", ".war", ".jmod")
# RuntimeError is for an encrypted member, or one with an unknown compression.
_DAMAGED = (
    zipfile.BadZipFile,
    tarfile.TarError,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


class TooLargeError(Exception):
    """A file unpacks to more, or is nested more deeply, than can be read."""


class Reader:
    """Reads files. A member that several jars have is read only once."""

    def __init__(self) -> None:
        self._members: set[tuple[str, int, int]] = set()
        self._bytes_left = 0

    def contents(self, file: Path, name: str) -> Iterator[tuple[str, bytes]]:
        """Yield the content of a file and of each file in it, a large one in parts. Names look like a.jar!/b.txt."""
        self._bytes_left = _MOST_BYTES + file.stat().st_size
        with file.open("rb") as stream:
            yield from self._read(stream, name, 0)

    def _read(self, stream: IO[bytes], name: str, depth: int) -> Iterator[tuple[str, bytes]]:
        first = data = stream.read(_CHUNK_BYTES)
        is_whole = len(first) < _CHUNK_BYTES
        while data:
            self._bytes_left -= len(data)
            if self._bytes_left < 0 or depth > _DEEPEST:
                raise TooLargeError
            yield name, data
            more = b"" if is_whole else stream.read(_CHUNK_BYTES)
            data = more and data[-_OVERLAP_BYTES:] + more
        # What cannot be unpacked, such as a test's broken archive, has been yielded as it is.
        with suppress(*_DAMAGED):
            if not is_whole:
                stream.seek(0)
            for inner_name, inner in self._unpacked(io.BytesIO(first) if is_whole else stream, name, first):
                with inner, suppress(*_DAMAGED):
                    yield from self._read(inner, inner_name, depth + 1)

    def _unpacked(self, stream: IO[bytes], name: str, start: bytes) -> Iterator[tuple[str, IO[bytes]]]:
        if start.startswith(_ZIP) or name.endswith(_ZIP_ENDINGS):
            yield from self._zip_members(stream, name)
        elif start.startswith(_GZIP):
            yield name, cast("IO[bytes]", gzip.GzipFile(fileobj=stream))
        elif start.startswith(_BZIP2):
            yield name, bz2.BZ2File(stream)
        elif start.startswith(_XZ):
            yield name, lzma.LZMAFile(stream)  # noqa: SIM115 - The caller closes it.
        elif start.startswith(_TAR, _TAR_OFFSET):
            with tarfile.open(fileobj=stream, mode="r:") as archive:
                for member in archive:
                    if member.isfile() and (inner := archive.extractfile(member)):
                        yield f"{name}!/{member.name}", inner

    def _zip_members(self, stream: IO[bytes], name: str) -> Iterator[tuple[str, IO[bytes]]]:
        with zipfile.ZipFile(stream) as archive:
            for member in archive.infolist():
                key = (member.filename, member.CRC, member.file_size)
                if member.file_size and key not in self._members:
                    self._members.add(key)
                    with suppress(*_DAMAGED):
                        yield f"{name}!/{member.filename}", archive.open(member)

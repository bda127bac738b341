"""Stored traces. One stays valid, also for another commit, while all that its JVM loaded and read is the same."""

import os
import shutil
import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from benchwhy.builds import build_cache
from benchwhy.changes.file_changes import SideFiles
from benchwhy.jmh.reach.traces import Trace
from benchwhy.jvm.classpath import BUILD_METADATA
from benchwhy.system import atomic, cache

# A few bases can be in use at once, such as those of release branches.
_KEPT_PER_CASE = 3


class StoredTrace(msgspec.Struct, frozen=True):
    """A trace, and how long its JVM took."""

    trace: Trace
    seconds: float


class TraceStore:
    """The traces of one build's cases, in the user's `folder` or else in the cache of builds."""

    def __init__(self, built: SideFiles, folder: Path | None = None, salt: str = "") -> None:
        self._salt = salt
        self._built = built
        self._is_cached = folder is None
        self._folder = folder or build_cache.entry("traces")
        self._lease = None if folder else build_cache.Lease(self._folder)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._file_states: dict[str, object] = {}

    def find(self, key: str) -> StoredTrace | None:
        """Return a valid trace of the case with that key. A damaged one is not valid."""
        for file in (self._folder / key).glob("*.trace"):
            with suppress(zlib.error, msgspec.DecodeError, FileNotFoundError):
                stored = msgspec.msgpack.decode(zlib.decompress(file.read_bytes()), type=StoredTrace)
                if file.stem == self._inputs(stored.trace):
                    return stored
        return None

    def add(self, key: str, stored: StoredTrace) -> None:
        """Store a trace, and remove the case's oldest."""
        folder = self._folder / key
        with suppress(OSError):  # The folder may be read-only, and another run may be removing old traces too.
            atomic.write(folder / f"{self._inputs(stored.trace)}.trace", zlib.compress(msgspec.msgpack.encode(stored)))
            for file in sorted(folder.glob("*.trace"), key=os.path.getmtime)[:-_KEPT_PER_CASE]:
                file.unlink()

    def drop(self, key: str) -> None:
        """Remove every trace of the case with that key. The folder may be read-only."""
        shutil.rmtree(self._folder / key, ignore_errors=True)

    def record_size(self) -> None:
        """Tell the cache how much room the traces take."""
        if self._is_cached:
            build_cache.record_size(self._folder)

    def _inputs(self, trace: Trace) -> str:
        """Return a checksum of what the traced JVM would find in this build."""
        names = sorted({*(f"{name}.class" for name in trace.loaded | trace.unwoven), *trace.lookups, *trace.resources})
        checksums = self._built.checksums
        if trace.archives:  # A scan of the class path may find anything.
            names = sorted(checksums)
        variables = [{name: os.environ.get(name)} if name else dict(os.environ) for name in sorted(trace.variables)]
        return cache.fingerprint(
            self._salt,
            [(name, checksums.get(name)) for name in names if not name.startswith(BUILD_METADATA)],
            [checksums.get(name) for name in self._built.versioned],
            [self._state(path) for path in sorted(trace.files) if not path.endswith(BUILD_METADATA)],
            [self._listing(path) for path in sorted(trace.folders)],
            cache.discreet_fingerprint(variables),
        )

    def _state(self, path: str) -> object:
        """Return a file's checksum. A jar of the class path counts by the classes that were loaded from it."""
        folder = self._built.folder
        root = self._built.root
        if path not in self._file_states and root / path not in self._built.classpath:
            file = folder / path
            self._file_states[path] = zlib.crc32(file.read_bytes()) if file.is_file() else file.exists()
        return self._file_states.get(path)

    def _listing(self, path: str) -> list[str]:
        return sorted(file.name for file in (self._built.folder / path).glob("*"))

"""The cache of builds. The least recently used entries are evicted first, and never one that is in use."""

import fcntl
import os
import re
import shutil
import weakref
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from benchwhy.system import cache

_SIZE_FILE = "bytes"
# BENCHWHY_CACHE may name a folder that holds other things too.
_ENTRY_NAME = re.compile(r"[0-9a-f]{20}(-[0-9a-f]+)?")


def entry(*parts: object) -> Path:
    """Return the folder of the entry whose key is these parts. It may not exist yet."""
    return cache.folder("builds") / cache.fingerprint(*parts)


class Lease:
    """A shared lock that keeps any process from removing an entry, until it is released or garbage-collected."""

    def __init__(self, folder: Path) -> None:
        descriptor = _open_lease_file(folder)
        self._release = weakref.finalize(self, os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        os.utime(descriptor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._release()


@dataclass(frozen=True)
class CacheEntry:
    """An entry's folder, the time of its last use, and its size in bytes."""

    folder: Path
    last_used: float
    size: int


def record_size(folder: Path) -> None:
    """Store the size of a finished entry, so that trimming need not walk it."""
    (folder / _SIZE_FILE).write_text(str(_walked_size(folder)))


def contents() -> list[CacheEntry]:
    """Return the entries, the least recently used first."""
    entries = []
    for lease_file in cache.folder("builds").glob("*.used"):
        if _ENTRY_NAME.fullmatch(lease_file.stem) and (folder := lease_file.with_suffix("")).is_dir():
            try:
                size = int((folder / _SIZE_FILE).read_text())
            except (FileNotFoundError, ValueError):
                size = _walked_size(folder)
            entries.append(CacheEntry(folder, lease_file.stat().st_mtime, size))
    return sorted(entries, key=lambda cached: cached.last_used)


def trim(limit_bytes: float) -> None:
    """Remove entries until the rest fit the limit, or are all in use."""
    cache.sweep()
    entries = contents()
    total = sum(cached.size for cached in entries)
    for cached in entries:
        if (total > limit_bytes or not limit_bytes) and remove(cached.folder):
            total -= cached.size


def remove(folder: Path) -> bool:
    """Remove an entry unless it is in use, and tell whether it was removed.

    It is moved away first, so that an interruption cannot leave a part that passes for the whole.
    """
    descriptor = _open_lease_file(folder)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        with cache.scratch() as scratch, suppress(FileNotFoundError):
            shutil.move(folder, scratch)
    except BlockingIOError:
        return False
    finally:
        os.close(descriptor)
    return True


def _open_lease_file(folder: Path) -> int:
    return os.open(folder.with_suffix(".used"), os.O_RDWR | os.O_CREAT, 0o666)


def _walked_size(root: Path) -> int:
    size = 0
    for folder, _, files in os.walk(root):
        for name in files:
            with suppress(FileNotFoundError):  # Another run may be building here.
                size += Path(folder, name).lstat().st_size
    return size

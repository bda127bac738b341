"""The cache's builds. Those used longest ago make room for new ones, and one that is in use stays."""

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

_SIZE = "bytes"
# BENCHWHY_CACHE may name a folder that holds other things too.
_OWN_NAME = re.compile(r"[0-9a-f]{20}(-[0-9a-f]+)?")


def entry(*parts: object) -> Path:
    """Return the folder for what these parts determine. It may not exist yet."""
    return cache.folder("builds") / cache.fingerprint(*parts)


class Lease:
    """Keeps an entry from being removed, by any process, until it is released or no longer referred to."""

    def __init__(self, folder: Path) -> None:
        descriptor = _open_use(folder)
        self._release = weakref.finalize(self, os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        os.utime(descriptor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._release()


@dataclass(frozen=True)
class Stored:
    """An entry, when it was last used, and its size."""

    folder: Path
    used: float
    size: int


def record_size(folder: Path) -> None:
    """Store the size of a finished entry, so that trimming need not walk it."""
    (folder / _SIZE).write_text(str(_walked_size(folder)))


def contents() -> list[Stored]:
    """Return the entries, the one used longest ago first."""
    found = []
    for use in cache.folder("builds").glob("*.used"):
        if _OWN_NAME.fullmatch(use.stem) and (folder := use.with_suffix("")).is_dir():
            try:
                size = int((folder / _SIZE).read_text())
            except (FileNotFoundError, ValueError):
                size = _walked_size(folder)
            found.append(Stored(folder, use.stat().st_mtime, size))
    return sorted(found, key=lambda stored: stored.used)


def trim(limit_bytes: float) -> None:
    """Remove entries until the rest fit the limit, or are all in use."""
    cache.sweep()
    stored = contents()
    total = sum(each.size for each in stored)
    for each in stored:
        if (total > limit_bytes or not limit_bytes) and remove(each.folder):
            total -= each.size


def remove(folder: Path) -> bool:
    """Remove an entry unless it is in use, and tell whether it was removed.

    It is moved away first, so that an interruption cannot leave a part that passes for the whole.
    """
    descriptor = _open_use(folder)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        with cache.scratch() as away, suppress(FileNotFoundError):
            shutil.move(folder, away)
    except BlockingIOError:
        return False
    finally:
        os.close(descriptor)
    return True


def _open_use(folder: Path) -> int:
    return os.open(folder.with_suffix(".used"), os.O_RDWR | os.O_CREAT, 0o666)


def _walked_size(root: Path) -> int:
    size = 0
    for folder, _, files in os.walk(root):
        for name in files:
            with suppress(FileNotFoundError):  # Another run may be building here.
                size += Path(folder, name).lstat().st_size
    return size

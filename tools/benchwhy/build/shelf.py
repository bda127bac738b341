"""The cache's builds. Those used longest ago make room for new ones, and one that is in use stays."""

import fcntl
import os
import shutil
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from benchwhy import cache

_SIZE = "bytes"


def entry(*parts: object) -> Path:
    """Return the folder for what these parts determine. It may not exist yet."""
    return cache.folder("builds") / cache.key(*parts)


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


def stock(folder: Path, make: Callable[[], Iterable[Path]], is_current: Callable[[], bool] = lambda: True) -> Lease:
    """Have `make` fill an entry, unless it is whole and current. It returns the files that must stay as they are.

    A build writes its own path into what it makes, so it cannot be made elsewhere and moved into place.
    """
    lease = Lease(folder)
    with cache.lock(folder):
        if not (cache.is_whole(folder) and is_current()):
            cache.clear(folder)
            folder.mkdir()
            files = list(make())
            (folder / _SIZE).write_text(str(_walked_size(folder)))
            cache.seal(folder, files)
    return lease


def contents() -> list[Stored]:
    """Return the entries, the one used longest ago first."""
    found = []
    for use in cache.folder("builds").glob("*.used"):
        if (folder := use.with_suffix("")).is_dir():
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
        if (total > limit_bytes or not limit_bytes) and _remove(each.folder):
            total -= each.size


def _remove(folder: Path) -> bool:
    """It is moved away first, so that an interruption cannot leave a part that passes for the whole."""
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
    """Links are not followed: most lead into the user's Maven repository."""
    size = 0
    for folder, _, files in os.walk(root):
        for name in files:
            with suppress(FileNotFoundError):  # Another run may be building here.
                size += Path(folder, name).lstat().st_size
    return size

"""The user's cache of builds and tools, shared safely by concurrent runs."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock

from benchwhy.errors import UserError


def folder(name: str) -> Path:
    """Return one part of the cache, creating it if need be."""
    root = Path(os.environ.get("BENCHWHY_CACHE") or platformdirs.user_cache_path("benchwhy"))
    path = root.expanduser().resolve() / name
    if os.pathsep in str(path):
        raise UserError(f"A Java class path cannot hold the '{os.pathsep}' in {root}. Set BENCHWHY_CACHE elsewhere.")
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot create the cache {path}: {error.strerror}. Set BENCHWHY_CACHE elsewhere.") from error
    return path


def key(*parts: object) -> str:
    """Return a short name that changes whenever one of the parts does."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


def lock(entry: Path) -> FileLock:
    """Return the lock that whoever makes or removes an entry must hold."""
    return FileLock(entry.with_name(f"{entry.name}.lock"))


@contextmanager
def scratch() -> Iterator[Path]:
    """Lend an empty folder on the cache's file system, so that it can be renamed into place."""
    path = Path(tempfile.mkdtemp(dir=folder("scratch")))
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


def made_once(entry: Path, make: Callable[[Path], object]) -> Path:
    """Return a folder that is either complete or absent, having `make` fill it the first time."""
    with lock(entry):
        if not entry.exists():
            with scratch() as unfinished:
                make(unfinished)
                unfinished.rename(entry)
    return entry

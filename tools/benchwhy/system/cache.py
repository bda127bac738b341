"""The user's cache of builds and tools, shared safely by concurrent runs."""

import errno
import hashlib
import json
import os
import re
import shutil
import time
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import platformdirs
from filelock import FileLock

from benchwhy.model.errors import MachineError
from benchwhy.system import atomic, console, secrets

_MANIFEST = "seal.json"
_KEY_BYTES = 32
_LEAST_FREE_BYTES = 1 << 20
_ABANDONED_SECONDS = 7 * 24 * 3600


def folder(name: str) -> Path:
    """Return one part of the cache, creating it if need be."""
    root = Path(os.environ.get("BENCHWHY_CACHE") or platformdirs.user_cache_path("benchwhy"))
    path = root.expanduser().resolve() / name
    if os.pathsep in str(path):
        raise MachineError(
            "A Java class path cannot hold the '{separator}' in {root}. Set BENCHWHY_CACHE elsewhere.",
            separator=os.pathsep,
            root=root,
        )
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MachineError(
            "Cannot create the cache {path}: {reason}. Set BENCHWHY_CACHE elsewhere.", path=path, reason=error.strerror
        ) from error
    return path


def fingerprint(*parts: object) -> str:
    """Return a short name that changes whenever the data in one of the parts does."""
    data = json.dumps(msgspec.to_builtins(parts, enc_hook=os.fspath), sort_keys=True)
    return hashlib.sha256(data.encode()).hexdigest()[:20]


def discreet_fingerprint(*parts: object) -> str:
    """Return a fingerprint from which no secret can be guessed. If the parts hold one, it is this cache's alone."""
    data = json.loads(json.dumps(msgspec.to_builtins(parts, enc_hook=os.fspath)))
    return fingerprint(*parts) if secrets.redact_data(data) == data else fingerprint(private_key(), *parts)


def private_key() -> str:
    """Return a random text that stays in this cache. Without it, no guess can be tried on a checksum that has it."""
    file = folder("keys") / "checksums"
    with lock(file):
        if not file.exists():
            atomic.write(file, os.urandom(_KEY_BYTES).hex().encode())
        return file.read_text()


def lock(entry: Path) -> FileLock:
    """Return the lock that whoever makes or removes an entry must hold."""
    return FileLock(entry.with_name(f"{entry.name}.lock"))


@contextmanager
def scratch() -> Iterator[Path]:
    """Yield a temporary folder on the cache's file system, so that it can be renamed into place."""
    path = folder("scratch") / f"benchwhy-{uuid.uuid4().hex}"
    path.mkdir(mode=0o700)
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


def get_or_make(entry: Path, make: Callable[[Path], object]) -> Path:
    """Return a cache entry, which `make` fills on first use. An entry appears only when it is complete."""
    with lock(entry):
        if not is_usable(entry):
            shutil.rmtree(entry, ignore_errors=True)
            with scratch() as unfinished:
                make(unfinished)
                write_manifest(unfinished, unfinished.rglob("*"))
                unfinished.rename(entry)
    return entry


def write_manifest(entry: Path, files: Iterable[Path]) -> None:
    """Mark an entry as finished, with the checksums of its essential files."""
    sums = {os.path.relpath(file, entry): _checksum(file) for file in files if file.is_file()}
    atomic.write(entry / _MANIFEST, json.dumps(sums).encode())


def is_valid(entry: Path) -> bool:
    """Tell whether an entry was finished, and is still as it was then."""
    try:
        checksums = json.loads((entry / _MANIFEST).read_bytes())
        return all(_checksum(entry / name) == checksum for name, checksum in checksums.items())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError):
        return False


def is_usable(entry: Path) -> bool:
    """Tell whether an entry is valid, and report a damaged one once."""
    if is_valid(entry):
        return True
    if (entry / _MANIFEST).exists():
        console.say("The cache's {entry} is damaged, and is made again", entry=entry)
        (entry / _MANIFEST).unlink(missing_ok=True)
    return False


def check_room(path: Path) -> None:
    """Raise if the disk is full, since a build or a benchmark would otherwise take the blame."""
    if shutil.disk_usage(path).free < _LEAST_FREE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))


def sweep() -> None:
    """Remove the scratch folders that killed runs left behind. The folder may hold the user's own things too."""
    cutoff = time.time() - _ABANDONED_SECONDS
    for path in folder("scratch").iterdir():
        with suppress(FileNotFoundError):
            if re.fullmatch(r"benchwhy-[0-9a-f]{32}", path.name) and path.stat().st_mtime < cutoff:
                shutil.rmtree(path, ignore_errors=True)


def _checksum(file: Path) -> int:
    return zlib.crc32(file.read_bytes())

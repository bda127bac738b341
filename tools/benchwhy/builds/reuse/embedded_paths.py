"""Finding the path of another build in a build's output. Code with such a path would read the other side's files."""

import io
import os
import re
import zipfile
import zlib
from pathlib import Path

_ENTRY = re.compile(rb"/builds/([0-9a-f]{20}-[0-9a-f]+)")
_ZIP_START = b"PK\x03\x04"


def leads_elsewhere(path: Path, entry: Path) -> bool:
    """Tell whether a file, a jar or a folder holds the path of any build in the cache but `entry`."""
    if path.is_symlink():
        return _holds_other(os.fsencode(path.readlink()), entry)
    if path.is_dir():
        return any(leads_elsewhere(child, entry) for child in path.iterdir())
    return _holds_other(path.read_bytes(), entry)


def _holds_other(data: bytes, entry: Path) -> bool:
    if not data.startswith(_ZIP_START):
        # A manifest wraps its lines.
        return any(name.decode() != entry.name for name in _ENTRY.findall(data.replace(b"\r\n ", b"")))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return any(_holds_other(archive.read(member), entry) for member in archive.infolist())
    except (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, EOFError):
        return True  # What cannot be read may hold anything.

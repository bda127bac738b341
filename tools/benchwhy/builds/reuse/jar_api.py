"""What javac takes from a jar on its class path: the API of its classes, and the processors that it offers."""

import re
import zipfile
import zlib
from pathlib import Path

from benchwhy.builds.reuse import class_api
from benchwhy.builds.reuse.class_api import ClassApi

_MANIFEST = "META-INF/MANIFEST.MF"
_SERVICES = "META-INF/services/"
_EXTENSIONS = (f"{_SERVICES}javax.annotation.processing.Processor", f"{_SERVICES}com.sun.source.util.Plugin")
_STAMP = re.compile(rb"^Bnd-LastModified: \d+\r?\n", re.MULTILINE)
_UNREADABLE = (OSError, zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, EOFError)
_NO_CLASS = ClassApi([], set())


def private_changes(old: Path, new: Path) -> set[bytes] | None:
    """Return the names of the private fields that only one of two jars has, or None if their APIs may differ."""
    try:
        before, after = _entries(old), _entries(new)
    except _UNREADABLE:
        return None
    fields: set[bytes] = set()
    for name in before.keys() | after.keys():
        if before.get(name) == after.get(name):
            continue
        if not name.endswith(".class"):
            return None
        one, other = (class_api.read(side[name]) if name in side else _NO_CLASS for side in (before, after))
        if one.declarations != other.declarations:
            return None
        fields |= one.private_fields ^ other.private_fields
    return fields


def extends_compiler(entry: Path) -> bool:
    """Tell whether a jar or a folder offers an annotation processor or a plugin, which javac would find by itself."""
    if entry.is_dir():
        return any((entry / name).exists() for name in _EXTENSIONS)
    if not zipfile.is_zipfile(entry):
        return False
    try:
        with zipfile.ZipFile(entry) as jar:
            return not set(_EXTENSIONS).isdisjoint(jar.namelist())
    except _UNREADABLE:
        return True


def _entries(file: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(file) as jar:
        names = (name for name in jar.namelist() if name.endswith((".class", ".java")) or name.startswith(_SERVICES))
        manifest = jar.read(_MANIFEST) if _MANIFEST in jar.namelist() else b""
        return {name: jar.read(name) for name in names} | {_MANIFEST: _STAMP.sub(b"", manifest)}

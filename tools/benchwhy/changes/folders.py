"""Finding the files that differ between two folders, from the files themselves or from their stored checksums."""

import filecmp
import hashlib
import operator
import os
import stat
from collections.abc import Callable, Iterator, Mapping, Set
from pathlib import Path
from typing import TypeVar

_State = TypeVar("_State")
_Entry = os.DirEntry[str]
_LINK_MARK = b"link"
_EXECUTABLE_MARK = b"x"


def differing(
    old: Mapping[str, _State], new: Mapping[str, _State], are_same: Callable[[_State, _State], bool] = operator.eq
) -> set[str]:
    """Return the names that only one side has, and those whose states differ."""
    edited = {name for name in old.keys() & new.keys() if not are_same(old[name], new[name])}
    return edited | (old.keys() ^ new.keys())


def between(base: Path, head: Path, skipped_names: Set[str]) -> set[str]:
    """Return the files whose content, mode or link differs, and the files and folders that only one side has."""

    def entries(folder: Path) -> dict[str, _Entry]:
        if not folder.is_dir():
            return {}
        return dict(_walk(folder, lambda _, entry: entry.name in skipped_names))

    return differing(entries(base), entries(head), _are_same)


def files(folder: Path) -> Iterator[tuple[str, _Entry]]:
    """Yield each file and link under a folder with its relative path, apart from git's own."""
    for path, entry in _walk(folder, lambda path, entry: path == ".git" and _is_folder(entry)):
        if not _is_folder(entry):
            yield path, entry


def checksums(folder: Path) -> dict[str, bytes]:
    """Return the checksum of each of a folder's files, by its relative path."""
    return {path: checksum(Path(entry)) for path, entry in files(folder)}


def checksum(path: Path) -> bytes:
    """Return a checksum of a file's content and of whether it may be run. That of a link holds only its target."""
    if path.is_symlink():
        return _LINK_MARK + os.fsencode(path.readlink())
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").digest()
    is_executable = path.stat().st_mode & stat.S_IXUSR
    return digest + _EXECUTABLE_MARK if is_executable else digest


def is_link(file_checksum: bytes) -> bool:
    """Tell whether a checksum is that of a link."""
    return file_checksum.startswith(_LINK_MARK)


def _walk(
    folder: Path | str, is_skipped: Callable[[str, _Entry], bool], prefix: str = ""
) -> Iterator[tuple[str, _Entry]]:
    """Yield all that is under a folder with its relative path. No link is followed."""
    with os.scandir(folder) as entries:
        for entry in entries:
            path = prefix + entry.name
            if is_skipped(path, entry):
                continue
            yield path, entry
            if _is_folder(entry):
                yield from _walk(entry.path, is_skipped, f"{path}/")


def _is_folder(entry: _Entry) -> bool:
    return entry.is_dir(follow_symlinks=False)


def _are_same(one: _Entry, other: _Entry) -> bool:
    if _is_folder(one) and _is_folder(other):
        return True
    if one.stat(follow_symlinks=False).st_mode != other.stat(follow_symlinks=False).st_mode:
        return False
    if one.is_symlink():
        return Path(one).readlink() == Path(other).readlink()
    return filecmp.cmp(one, other, shallow=False)

"""A copy of the user's own folder for a prebuilt jar to run in. Nothing in it leads to a file of the user's."""

import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from benchwhy.builds.workspace import Workspace
from benchwhy.model.errors import UserError
from benchwhy.system import cache, console

_NEVER_COPIED = (".git", ".benchwhy")
# Each of two sides has its original, and a working copy for each of up to two processes.
_COPIES = 6
_MOST_FILES = 500_000
_LARGE_BYTES = 200 * 10**6
_UPWARD_PATH = re.compile(rb"\.\./(?:\.\./)*[\w@+%~\x80-\xff.-][\w@+%~\x80-\xff./ -]*")


def copied(folders: Sequence[Path], scratch: Path) -> Workspace:
    """Return a workspace with a copy of some files and folders, and of all that their links lead to.

    Each copy has the whole path of its original, so a relative path leads from one to another as it did.
    """
    original = scratch / "original"
    found = _contents(folders, scratch)
    size = sum(status.st_size for status in found.values() if stat.S_ISREG(status.st_mode))
    if _COPIES * size > shutil.disk_usage(scratch).free:
        raise _too_large(folders[0])
    if size > _LARGE_BYTES:
        console.say("Copying {size:.1f} GB of {folder} for the jar to run in", size=size / 1e9, folder=folders[0])
    original.mkdir()
    for path, status in found.items():
        _copy(path, status.st_mode, original / path.relative_to(path.anchor))
    return Workspace(Path(folders[0].anchor), original, in_place=False)


def named_neighbours(folder: Path, texts: Iterable[bytes]) -> list[Path]:
    """Return the files and folders outside a folder that some texts name by a path that begins with `../`."""
    written = {os.fsdecode(path) for text in texts if b"../" in text for path in _UPWARD_PATH.findall(text)}
    # A space may end a path or be part of it.
    paths = {Path(os.path.normpath(folder / form)) for path in written for form in (path, path.split(" ")[0])}
    named = {path if os.path.lexists(path) else path.parent for path in paths}
    return sorted(path for path in named if os.path.lexists(path) and not folder.is_relative_to(path))


def _contents(folders: Sequence[Path], scratch: Path) -> dict[Path, os.stat_result]:
    """Return all that is to be copied. No path in it leads through a link."""
    left_out = {folder / name for folder in folders for name in _NEVER_COPIED}
    left_out |= {scratch, cache.folder("scratch"), cache.folder("builds")}
    found: dict[Path, os.stat_result] = {}
    pending = [step for folder in folders for step in _steps_to(folder)]
    while pending:
        path = pending.pop()
        if path in found or path in left_out or not (os.path.islink(path) or os.access(path, os.R_OK)):  # noqa: PTH114
            continue
        found[path] = path.lstat()
        if len(found) > _MOST_FILES:
            raise _too_large(folders[0])
        if stat.S_ISDIR(found[path].st_mode):
            pending += path.iterdir()
        elif stat.S_ISLNK(found[path].st_mode) and not path.is_relative_to(target := _target(path)):
            pending.append(target)
    return found


def _steps_to(path: Path) -> Iterator[Path]:
    """Yield a path's real place, after each link on the way to it."""
    for step in reversed(path.parents):
        if step.is_symlink():
            yield _target(step.parent) / step.name
    yield _target(path.parent) / path.name


def _copy(path: Path, mode: int, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    if stat.S_ISDIR(mode):
        copy.mkdir(exist_ok=True)
    elif stat.S_ISREG(mode):
        shutil.copy2(path, copy)
    elif stat.S_ISLNK(mode):
        copy.symlink_to(os.path.relpath(_target(path), path.parent))
    elif not stat.S_ISBLK(mode):
        # A pipe, a socket or a device such as /dev/null keeps no data.
        copy.symlink_to(path)


def _target(path: Path) -> Path:
    """Return where a path leads. Unlike Path.resolve, this accepts a loop of links."""
    return Path(os.path.realpath(path))


def _too_large(folder: Path) -> UserError:
    return UserError(
        "A prebuilt jar runs in a copy of {folder}, which is too large to copy. Name a folder with only what the "
        "benchmarks read with --project, or set BENCHWHY_CACHE to a disk with more room.",
        folder=folder,
    )

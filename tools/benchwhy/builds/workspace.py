"""The folder in which a benchmark's process runs, reset to its original state before each process."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout


@dataclass(frozen=True)
class Workspace:
    """The working copies of `root`. They are reset from `original`, a copy that nothing writes to, and lie beside it.

    With `in_place`, the first working copy is `root` itself, since a build writes its own path into what it makes.
    """

    root: Path
    original: Path
    in_place: bool = True

    @contextmanager
    def clean(self, folder: Path) -> Iterator[Path]:
        """Yield a folder's counterpart in a freshly reset working copy. Concurrent processes get separate copies."""
        if not folder.is_relative_to(self.root):
            yield folder
            return
        for number in count():
            working_copy = self.original.with_name(f"work-{number}")
            with ExitStack() as locks:
                try:
                    locks.enter_context(FileLock(working_copy.with_suffix(".lock"), blocking=False))
                except Timeout:
                    continue
                working_copy = self.root if self.in_place and number == 0 else working_copy
                mirror(self.original, working_copy)
                yield working_copy / folder.relative_to(self.root)
                return


def mirror(source: Path, target: Path) -> None:
    """Make a folder equal to another, copying only the files whose size, time or mode differ."""
    target.mkdir(exist_ok=True)
    if not os.access(target, os.R_OK | os.W_OK | os.X_OK):
        target.chmod(0o755)
    wanted, present = _signatures(source), _signatures(target)
    for name, signature in present.items():
        if name not in wanted or wanted[name] != signature:
            _remove(target / name)
    for name, signature in wanted.items():
        if signature is None:
            mirror(source / name, target / name)
        elif signature != present.get(name) and (isinstance(signature, str) or (source / name).is_file()):
            shutil.copy2(source / name, target / name, follow_symlinks=False)


def _signatures(folder: Path) -> dict[str, object]:
    """Return the signature of each entry: a link's target, a file's size, time and mode, or None for a folder."""
    with os.scandir(folder) as entries:
        return {entry.name: _signature(entry) for entry in entries}


def _signature(entry: os.DirEntry[str]) -> object:
    if entry.is_symlink():
        return os.readlink(entry)  # noqa: PTH115
    if entry.is_dir():
        return None
    status = entry.stat()
    return status.st_size, status.st_mtime_ns, status.st_mode


def _remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink()
        return
    path.chmod(0o755)
    for child in path.iterdir():
        _remove(child)
    path.rmdir()

"""Which of the project's files differ between two builds."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from benchwhy.builds.job import Job

_CHECKSUMS_FILE = "sources.msgpack"
_LINK = b"link"
_DOCUMENT_ENDINGS = {".md", ".adoc", ".rst", ".png", ".jpg", ".gif", ".svg"}
_CODE_ENDINGS = (".java", ".kt", ".scala", ".groovy", ".gradle", ".kts", ".versions.toml")


def record_sources(job: Job) -> None:
    """Store a checksum of each file in the tree. The first call must come before the build writes any."""
    if (job.entry / _CHECKSUMS_FILE).exists():
        return
    checksums = {os.fsencode(name): checksum(Path(entry)) for name, entry in files(job.tree)}
    (job.entry / _CHECKSUMS_FILE).write_bytes(msgspec.msgpack.encode(checksums))


def recorded(entry: Path) -> dict[str, bytes]:
    """Return the checksum that each file had before the build in an entry of the cache, if that was recorded."""
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return {os.fsdecode(name): stored for name, stored in _checksums(entry).items()}
    return {}


def since_donor(job: Job) -> set[Path] | None:
    """Return the files that were added, removed or edited, or None if the job has no donor to compare with.

    Every link counts as changed, since what it leads to may have.
    """
    with suppress(FileNotFoundError, msgspec.DecodeError):
        if job.donor:
            old, new = _checksums(job.donor.entry), _checksums(job.entry)
            names = (name for name in old | new if old.get(name) != new.get(name) or new[name] == _LINK)
            return {job.tree / os.fsdecode(name) for name in names}
    return None


def is_documentation(file: Path, tree: Path) -> bool:
    """Tell whether a file is of a kind that no compiler reads unless it is told to."""
    parts = file.relative_to(tree).parts
    return parts[0] == ".github" or (file.suffix in _DOCUMENT_ENDINGS and "src" not in parts)


def first_data_file(changed: set[Path], tree: Path) -> Path | None:
    """Return the first file that is neither code nor documentation. A code generator may read it unseen."""
    others = (file for file in changed if not (file.name.endswith(_CODE_ENDINGS) or is_documentation(file, tree)))
    return min(others, default=None)


def files(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Yield each file and link under a folder with its relative path, apart from git's own."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield prefix + entry.name, entry
            elif prefix or entry.name != ".git":
                yield from files(entry.path, f"{prefix}{entry.name}/")


def checksum(path: Path) -> bytes:
    """Return a checksum of a file's content and of whether it may be run. All links have the same."""
    if path.is_symlink():
        return _LINK
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest() + (b"x" if path.stat().st_mode & 0o100 else b"")


def _checksums(entry: Path) -> dict[bytes, bytes]:
    return msgspec.msgpack.decode((entry / _CHECKSUMS_FILE).read_bytes(), type=dict[bytes, bytes])

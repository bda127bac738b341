"""Builds in a plan's folder, so that the workers that follow the plan need not make them again."""

import shutil
import tarfile
from collections.abc import Sequence
from pathlib import Path

import msgspec

from benchwhy.builds import build_cache
from benchwhy.builds.workspace import Workspace
from benchwhy.harnesses.jmh.building.builder import Build
from benchwhy.model.errors import UserError
from benchwhy.store import run_store
from benchwhy.system import cache, console

_INDEX = "index.json"
# No benchmark needs these, and a build's options, which may be secret, are in .mvn.
_LEFT_OUT = {".git", ".gradle", ".mvn"}


class _Archived(msgspec.Struct):
    entry: str
    classpath: list[str]
    project: str
    workdir: str
    fingerprint: str
    published: list[str]
    flags: dict[str, list[str]]


def pack(by_jdk: Sequence[Sequence[Build | None]], folder: Path) -> None:
    """Store each side's build on each JDK. A jar from elsewhere is not stored."""
    folder.mkdir(parents=True)
    index = [[_pack(build, folder) if build and build.tree else None for build in builds] for builds in by_jdk]
    (folder / _INDEX).write_bytes(msgspec.json.encode(index))


def unpack(folder: Path, jdk_number: int) -> list[Build] | None:
    """Return the builds from sources on one JDK. They hold their own paths, so the cache must be where it was."""
    index = run_store.read(folder / _INDEX, list[list[_Archived | None]]) if (folder / _INDEX).exists() else []
    stored = [build for builds in index[jdk_number : jdk_number + 1] for build in builds if build]
    if any(Path(build.entry).parent != cache.folder("builds") for build in stored):
        console.say("The plan's builds were made for a cache in another folder, so they are made again")
        return None
    return [_unpack(build, folder) for build in stored] or None


def _pack(build: Build, folder: Path) -> _Archived:
    def wanted(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        return None if Path(member.name).name in _LEFT_OUT else member

    entry, original = build.entry, build.workspace.original
    classpath = [
        path if path.is_relative_to(entry) else entry / "outside" / str(number) / path.name
        for number, path in enumerate(build.classpath)
    ]
    with tarfile.open(folder / f"{entry.name}.tar.gz", "w:gz", compresslevel=1) as archive:
        archive.add(original, original.name, filter=wanted)
        for path, stored in zip(build.classpath, classpath, strict=True):
            if not path.is_relative_to(build.workspace.root):
                archive.add(path.resolve(), stored.relative_to(entry))
    paths = list(map(str, classpath))
    return _Archived(
        str(entry), paths, str(build.project), str(build.workdir), build.fingerprint, build.published, build.flags
    )


def _unpack(stored: _Archived, folder: Path) -> Build:
    entry = Path(stored.entry)
    lease, workspace = build_cache.Lease(entry), Workspace(entry / "tree", entry / "original")
    classpath, file = list(map(Path, stored.classpath)), folder / f"{entry.name}.tar.gz"
    with cache.lock(entry), cache.scratch() as scratch:
        # Where the plan was made, the entry is the build itself, and lacks only the copies of what lies outside it.
        if not all(map(Path.exists, (workspace.original, *classpath))):
            try:
                with tarfile.open(file) as archive:
                    archive.extractall(scratch, filter="tar")
            except (tarfile.TarError, EOFError) as error:
                raise UserError("{file} is not as benchwhy wrote it: {fault}.", file=file, fault=error) from error
            shutil.copytree(scratch / workspace.original.name, scratch / workspace.root.name, symlinks=True)
            entry.mkdir(exist_ok=True)
            for part in (part for part in scratch.iterdir() if not (entry / part.name).exists()):
                part.rename(entry / part.name)
            build_cache.record_size(entry)
    return Build(
        entry=entry,
        tree=workspace.root,
        classpath=classpath,
        project=Path(stored.project),
        workdir=Path(stored.workdir),
        workspace=workspace,
        fingerprint=stored.fingerprint,
        external={},
        published=stored.published,
        flags=stored.flags,
        lease=lease,
    )

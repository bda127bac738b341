"""Builds in a plan's folder, so that the workers that follow the plan need not make them again."""

import os
import shutil
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import msgspec
from msgspec.structs import replace

from benchwhy.builds import build_cache
from benchwhy.builds.workspace import Workspace
from benchwhy.jmh.build import outside_files, secret_holders
from benchwhy.jmh.build.builder import ModuleBuild, ModuleRecord
from benchwhy.model.errors import UserError
from benchwhy.store import run_store
from benchwhy.system import cache, console, secrets
from benchwhy.text.translation import translate

_INDEX = "index.json"


class _Archived(msgspec.Struct):
    entry: str
    project: str
    modules: list[ModuleRecord]


def pack(by_jdk: Sequence[Sequence[Sequence[ModuleBuild]]], folder: Path) -> None:
    """Store each side's modules on each JDK. A jar from elsewhere is not stored.

    If a side has a secret, none on its JDK is stored, since a worker takes all of them or none.
    """
    folder.mkdir(parents=True)
    index: list[list[_Archived]] = []
    for sides in by_jdk:
        from_sources = [builds for builds in sides if builds and builds[0].tree]
        is_storable = all(map(_is_without_secrets, from_sources))
        index.append([_pack(builds, folder) for builds in from_sources] if is_storable else [])
    (folder / _INDEX).write_bytes(msgspec.json.encode(index))


def unpack(folder: Path, jdk_number: int) -> list[list[ModuleBuild]]:
    """Return the sides from sources on one JDK. They hold their own paths, so the cache must be where it was."""
    index = run_store.read(folder / _INDEX, list[list[_Archived]]) if (folder / _INDEX).exists() else []
    stored = [side for sides in index[jdk_number : jdk_number + 1] for side in sides]
    if any(Path(side.entry).parent != cache.folder("builds") for side in stored):
        console.say("The plan's builds were made for a cache in another folder, so they are made again")
        return []
    return [_unpack(side, folder) for side in stored]


def _is_without_secrets(builds: Sequence[ModuleBuild]) -> bool:
    """Tell whether a side may be stored, and say why if it may not."""
    if any(_passes_a_secret(build.module) for build in builds):
        console.say(
            "A build passes a secret to its benchmarks, so the plan has no builds and each worker makes its own"
        )
        return False
    if file := secret_holders.first_in(builds):
        console.say(
            "A secret is in {file}, so the plan has no builds and each worker makes its own", file=secrets.redact(file)
        )
        return False
    return True


def _passes_a_secret(module: ModuleRecord) -> bool:
    words = [*module.options, *chain(*module.flags.values()), *map("=".join, module.env.items())]
    return secrets.redact_words(words) != words


def _pack(builds: Sequence[ModuleBuild], folder: Path) -> _Archived:
    def wanted(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        return None if Path(member.name).name in outside_files.NEVER_SHARED else member

    entry, workspace = builds[0].entry, builds[0].workspace
    places = {path: _place(path, number, builds[0]) for number, path in enumerate(outside_files.entries(builds))}
    with tarfile.open(folder / f"{entry.name}.tar.gz", "w:gz", compresslevel=1) as archive:
        archive.add(workspace.original, workspace.original.name, filter=wanted)
        for path, place in places.items():
            for name, real in outside_files.contents(path, place.relative_to(entry).as_posix()):
                archive.add(real, name, recursive=False)
    modules = [
        replace(build.module, classpath=[str(places.get(path, path)) for path in build.classpath]) for build in builds
    ]
    return _Archived(str(entry), str(builds[0].project), modules)


def _place(path: Path, number: int, build: ModuleBuild) -> Path:
    """Return where a worker finds an entry of the class path that its copy of the tree lacks."""
    lies_beside_tree = path.is_relative_to(build.entry) and not path.is_relative_to(build.workspace.root)
    return path if lies_beside_tree else build.entry / "outside" / str(number) / path.name


def _unpack(stored: _Archived, folder: Path) -> list[ModuleBuild]:
    entry = Path(stored.entry)
    lease, workspace = build_cache.Lease(entry), Workspace(entry / "tree", entry / "original")
    builds = [
        ModuleBuild(each, entry, workspace.root, Path(stored.project), workspace, {}, lease) for each in stored.modules
    ]
    file, needed = folder / f"{entry.name}.tar.gz", [path for build in builds for path in build.classpath]
    with cache.lock(entry), cache.scratch() as scratch:
        # Where the plan was made, the entry is the build itself, and lacks only the copies of what lies outside it.
        if not all(map(Path.exists, (workspace.original, *needed))):
            try:
                _extract(file, scratch)
            except (tarfile.TarError, EOFError, zlib.error) as error:
                raise UserError("{file} is not as benchwhy wrote it: {fault}.", file=file, fault=error) from error
            shutil.copytree(scratch / workspace.original.name, scratch / workspace.root.name, symlinks=True)
            entry.mkdir(exist_ok=True)
            for part in (part for part in scratch.iterdir() if not (entry / part.name).exists()):
                part.rename(entry / part.name)
            build_cache.record_size(entry)
    return builds


def _extract(file: Path, folder: Path) -> None:
    """Unpack an archive. Its members are checked here, since Python has filters for that only from 3.11.4 on."""
    with tarfile.open(file) as archive:
        archive.extraction_filter = lambda member, _: member
        archive.extractall(folder, _harmless(archive, folder))


def _harmless(archive: tarfile.TarFile, folder: Path) -> Iterator[tarfile.TarInfo]:
    """Yield each member without special modes, or refuse one that is a device or would write outside the folder."""
    for member in archive:
        written = [member.name, member.linkname] if member.islnk() else [member.name]
        is_inside = all(Path(os.path.realpath(folder / name)).is_relative_to(folder) for name in written)
        if not is_inside or member.ischr() or member.isblk():
            raise tarfile.TarError(translate("{name} is no file of a build", name=member.name))
        member.mode &= 0o755
        yield member

"""The files that differ between two builds, on their class paths and in their folders, apart from build stamps."""

import os
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from benchwhy.changes import folders
from benchwhy.git.repositories import Repository
from benchwhy.jvm import classpath

_VERSIONED = re.compile(r"^META-INF/versions/\d+/")
_MULTI_RELEASE = re.compile(rb"^Multi-Release: *true", re.MULTILINE | re.IGNORECASE)
_TIME = re.compile(
    rb"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?|\b20\d{6}[-.]?\d{4,6}\b"
    rb"|\b[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S+ \d{4}"
)
_HASH = re.compile(rb"(?<![0-9a-f])[0-9a-f]{7,64}")
_LARGEST_STAMPED = 10**6
_UNREAD_FOLDERS = {".git", ".benchwhy", ".gradle", "__pycache__", "maven-status", "maven-archiver"}


@dataclass(frozen=True)
class SideFiles:
    """One side's files. `folder` has what the build left, and the build and the benchmarks know it as `root`."""

    folder: Path
    root: Path
    commit: str | None
    classpath: Sequence[Path] = ()

    @cached_property
    def checksums(self) -> dict[str, list[int]]:
        """The checksums of each name on the class path."""
        return classpath.all_checksums(self.classpath)

    @cached_property
    def classes(self) -> set[str]:
        """The names of the classes on the class path."""
        return {_class_of(name) for name in self.checksums if name.endswith(".class")}

    @cached_property
    def versioned(self) -> list[str]:
        """The files of multi-release jars that replace others on a later JDK."""
        return sorted(filter(_VERSIONED.match, self.checksums))

    def without_stamps(self, text: bytes) -> bytes:
        """Remove the times, and this build's commit and folder."""
        commit = (self.commit or "").encode()
        text = text.replace(os.fsencode(self.root.parent), b"")
        return _TIME.sub(b"", _HASH.sub(lambda match: b"" if commit.startswith(match[0]) else match[0], text))


class FolderChanges(NamedTuple):
    """The `paths` that differ, and those of them that were `edited` and not generated, if that is known."""

    paths: set[str]
    edited: set[str] | None


def classes(base: SideFiles, head: SideFiles) -> set[str]:
    """Return the classes whose bytes differ. Of several with one name, the JVM loads the first."""
    names = folders.differing(base.checksums, head.checksums, lambda old, new: old[:1] == new[:1])
    differing = {name for name in names if name.endswith(".class")}
    if versioned := {*base.versioned, *head.versioned}:
        manifests = (classpath.contents(side.classpath, {classpath.MANIFEST}) for side in (base, head))
        old, new = ([bool(_MULTI_RELEASE.search(text)) for text in side[classpath.MANIFEST]] for side in manifests)
        if old != new:
            differing |= versioned
    return set(map(_class_of, differing))


def resources(base: SideFiles, head: SideFiles, edited: Set[str] | None) -> set[str]:
    """Return the resources that differ. `edited` are the sources' files that do, if that is known."""
    names = {
        name
        for name in folders.differing(base.checksums, head.checksums)
        if not (name.endswith(".class") or name.startswith(classpath.BUILD_METADATA))
    }
    generated = _generated(names, edited)
    old, new = (classpath.contents(side.classpath, generated) for side in (base, head))
    return names - {name for name in generated if _are_alike(base, head, old[name], new[name])}


def hinted_classes(base: SideFiles, head: SideFiles) -> set[str]:
    """Return the classes for which JMH gives the two JITs different orders."""
    name = classpath.COMPILER_HINTS
    if base.checksums.get(name) == head.checksums.get(name):
        return set()
    old, new = (set(b"\n".join(classpath.contents(side.classpath, {name})[name]).split()) for side in (base, head))
    return {line.decode(errors="replace").partition(",")[2].rpartition(".")[0] for line in old ^ new}


def in_folders(base: SideFiles, head: SideFiles) -> FolderChanges:
    """Return the paths that differ in the two folders, unless the class paths show that difference already."""
    if base.folder == head.folder:
        return FolderChanges(set(), None)
    found = folders.between(base.folder, head.folder, _UNREAD_FOLDERS)
    if base.commit is None:
        return FolderChanges(found, None)
    tracked = set(Repository(base.folder).paths("ls-files"))
    edited = {path for path in found if path in tracked or not (base.folder / path).exists()}
    paths = {path for path in found if path in tracked or not _is_on_classpath(path, base, head)}
    for path in _generated(paths, edited):
        old = base.folder / path
        new = head.folder / path
        is_small = all(file.is_file() and file.stat().st_size < _LARGEST_STAMPED for file in (old, new))
        if is_small and _are_alike(base, head, [old.read_bytes()], [new.read_bytes()]):
            paths.remove(path)
    return FolderChanges(paths, edited)


def _class_of(file: str) -> str:
    return _VERSIONED.sub("", file).removesuffix(".class")


def _generated(paths: Set[str], edited: Set[str] | None) -> set[str]:
    """Return the paths that may differ by stamps alone. A date that somebody edited is data."""
    if edited is None:
        return set()
    names = {PurePosixPath(path).name for path in edited}
    return {path for path in paths if PurePosixPath(path).name not in names}


def _are_alike(base: SideFiles, head: SideFiles, old: Sequence[bytes], new: Sequence[bytes]) -> bool:
    return list(map(base.without_stamps, old)) == list(map(head.without_stamps, new))


def _is_on_classpath(path: str, base: SideFiles, head: SideFiles) -> bool:
    """Tell whether a file differs only by what the class paths have under the same names, or by build metadata."""
    parts = path.split("/")
    if path.endswith(".jar"):
        old, new = (classpath.checksums([folder / path]) for folder in (base.folder, head.folder))
        names = {name for name in folders.differing(old, new) if not name.startswith(classpath.BUILD_METADATA)}
        return bool(base.classpath and old and new) and all(_is_known(name, base, head) for name in names)
    endings = ["/".join(parts[start:]) for start in range(len(parts))]
    return any(
        (name.endswith(".class") and _is_known(name, base, head)) or name.startswith(classpath.BUILD_METADATA)
        for name in endings
    )


def _is_known(name: str, base: SideFiles, head: SideFiles) -> bool:
    return base.checksums.get(name) != head.checksums.get(name)

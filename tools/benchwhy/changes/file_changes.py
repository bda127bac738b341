"""The files that differ between two builds, on their class paths and in their folders, apart from build stamps."""

import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from benchwhy.changes import data_files, documents, folders
from benchwhy.changes.stamps import Stamps
from benchwhy.config.settings import FILE_NAME
from benchwhy.git.repositories import Repository
from benchwhy.jvm import classpath

_VERSIONED = re.compile(r"^META-INF/versions/\d+/")
_MULTI_RELEASE = re.compile(rb"^Multi-Release: *true", re.MULTILINE | re.IGNORECASE)
# These say how a jar was packaged. They differ with every new version, and few benchmarks read them.
PACKAGING = (classpath.MANIFEST, "META-INF/maven/")
# A build that takes a module from the other side does not copy these.
_WORK_FILE = re.compile(r"(^|/)target/(analysis|antrun|native-build)/")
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

    @cached_property
    def stamps(self) -> Stamps:
        """What the build may have written about itself."""
        of_commit = self.commit and Repository(self.folder).ask("show", "--no-patch", "--format=%at %ct", self.commit)
        return Stamps(
            self.root.parent, self.commit, [self.folder.stat().st_mtime, *map(int, (of_commit or "").split())]
        )

    @cached_property
    def entries_in_folder(self) -> set[str]:
        """The entries of the class path that the build's folder has, by their paths in it."""
        return {str(entry.relative_to(self.root)) for entry in self.classpath if entry.is_relative_to(self.root)}


class FolderChanges(NamedTuple):
    """The `paths` that differ, and those of them that were `edited` and not generated, if that is known.

    `steer_build` says that an edited file is no document, nor a source of the class path, so anything may differ.
    """

    paths: set[str]
    edited: set[str] | None
    steer_build: bool = False


@dataclass(frozen=True)
class FileChanges:
    """The classes, resources and other files that differ between two builds. Each kind is worked out once."""

    base: SideFiles
    head: SideFiles

    @cached_property
    def classes(self) -> set[str]:
        """The classes whose bytes differ."""
        return classes(self.base, self.head)

    @cached_property
    def tree(self) -> FolderChanges:
        """The paths that differ in the builds' folders."""
        return in_folders(self.base, self.head)

    @cached_property
    def resources(self) -> set[str]:
        """The resources that differ, with the manifests and Maven's descriptors."""
        return resources(self.base, self.head, self.tree.edited)

    @property
    def has_loose_code(self) -> bool:
        """Whether a class file off the class path differs, or a source such as a schema. A benchmark may open those."""
        sources = filter(data_files.is_source, self.tree.paths)
        return any(PurePosixPath(path).suffix not in classpath.SOURCE_ENDINGS for path in sources)

    def data(self, arguments: Iterable[str]) -> set[str]:
        """Return the paths that may be data for benchmarks with some parameters and flags."""
        return data_files.among_traced(self.tree.paths, self.base.folder, list(arguments))


def classes(base: SideFiles, head: SideFiles) -> set[str]:
    """Return the classes whose bytes differ. Of several with one name, the JVM loads the first."""
    names = folders.differing(base.checksums, head.checksums, lambda old, new: old[:1] == new[:1])
    return {_class_of(name) for name in names | _switched_versions(base, head) if name.endswith(".class")}


def resources(base: SideFiles, head: SideFiles, edited: Set[str] | None) -> set[str]:
    """Return the resources that differ. `edited` are the sources' files that do, if that is known.

    A multi-release jar's resource for a later JDK goes by the name under which code asks for it.
    """
    names = {name for name in folders.differing(base.checksums, head.checksums) if _is_resource(name)}
    generated = _generated(names, edited) | {name for name in names if name.startswith(PACKAGING)}
    old, new = (classpath.contents(side.classpath, generated) for side in (base, head))
    names -= {name for name in generated if _are_alike(base, head, old[name], new[name])}
    return set(map(unversioned, names.union(filter(_is_resource, _switched_versions(base, head)))))


def unversioned(name: str) -> str:
    """Return the name under which code asks for a file of a multi-release jar."""
    return _VERSIONED.sub("", name)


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
    every = folders.between(base.folder, head.folder, _UNREAD_FOLDERS)
    found = every - {path for path in filter(_WORK_FILE.search, every) if not _is_in_both(path, base, head)}
    found = _without_empty_folders(found, base, head)
    # A jar of the class path counts by what is in it, whatever its name.
    found -= base.entries_in_folder | head.entries_in_folder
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
    files = (every & tracked) | {path for path in edited if (head.folder / path).is_file()}
    compiled = {name.rpartition("/")[2] for name in base.classes | head.classes} if files else set()
    return FolderChanges(paths, edited, not all(_shows_in_classes_alone(path, compiled) for path in files))


def _shows_in_classes_alone(path: str, compiled: Set[str]) -> bool:
    """Tell whether a file is a document, the settings, or the source of a class with one of some simple names."""
    file = PurePosixPath(path)
    is_compiled = file.suffix in classpath.SOURCE_ENDINGS and not compiled.isdisjoint({file.stem, f"{file.stem}Kt"})
    return is_compiled or documents.is_document(path) or path == FILE_NAME


def _class_of(file: str) -> str:
    return unversioned(file).removesuffix(".class")


def _is_resource(name: str) -> bool:
    return name.startswith(PACKAGING) or not (name.endswith(".class") or name.startswith(classpath.BUILD_METADATA))


def _switched_versions(base: SideFiles, head: SideFiles) -> set[str]:
    """Return the files for later JDKs, if a jar has become a multi-release jar or has ceased to be one."""
    if not (versioned := {*base.versioned, *head.versioned}):
        return set()
    manifests = (classpath.contents(side.classpath, {classpath.MANIFEST}) for side in (base, head))
    old, new = ([bool(_MULTI_RELEASE.search(text)) for text in side[classpath.MANIFEST]] for side in manifests)
    return versioned if old != new else set()


def _is_in_both(path: str, base: SideFiles, head: SideFiles) -> bool:
    return (base.folder / path).exists() and (head.folder / path).exists()


def _without_empty_folders(paths: Set[str], base: SideFiles, head: SideFiles) -> set[str]:
    """Leave out the folders that hold no file. A build that reused a module lacks its empty folders."""

    def is_folder(path: Path) -> bool:
        return path.is_dir() and not path.is_symlink()

    files = {path for path in paths if not any(is_folder(side.folder / path) for side in (base, head))}
    return files | (paths & {str(parent) for path in files for parent in PurePosixPath(path).parents})


def _generated(paths: Set[str], edited: Set[str] | None) -> set[str]:
    """Return the paths that may differ by stamps alone. A date that somebody edited is data."""
    if edited is None:
        return set()
    names = {PurePosixPath(path).name for path in edited}
    return {path for path in paths if PurePosixPath(path).name not in names}


def _are_alike(base: SideFiles, head: SideFiles, old: Sequence[bytes], new: Sequence[bytes]) -> bool:
    """Tell whether the files of one name differ by stamps alone. A reused module keeps the base's stamps."""
    return len(old) == len(new) and all(
        one == other or base.stamps.removed_from(one) == head.stamps.removed_from(other)
        for one, other in zip(old, new, strict=True)
    )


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

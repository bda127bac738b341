"""Downloaded jars that the benchmarks get in place of one of the project's own modules."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from pathlib import Path

from msgspec import Struct

from benchwhy.builds.job import Job, Output
from benchwhy.builds.maven import pom
from benchwhy.jmh.build import source_scan
from benchwhy.jvm import classpath


class StandIn(Struct, frozen=True):
    """A downloaded jar's name, and the folder in the tree of the module that it replaces."""

    jar: str
    folder: str


def of(job: Job, output: Output) -> list[StandIn]:
    """Return the stand-ins of a module's benchmarks.

    A jar that only a plugin uses is none, and neither is one that lies behind the module's own classes.
    """
    entries = classpath.expanded(output.packed or output.classpath)
    jars = list(filter(Path.exists, dict.fromkeys(job.published)))
    artifacts = pom.artifacts_by_folder(job.tree, job.settings.properties) if jars else {}
    found = []
    for jar in jars:
        folders = _modules_of(jar, artifacts)
        if folders and all(_replaces(jar, folder, entries) for folder in folders):
            found += [StandIn(jar.name, folder.relative_to(job.tree).as_posix()) for folder in folders]
    return found


def classes_with_sources(names: Set[str], folder: Path) -> set[str]:
    """Return those class files among some names whose source files are in a module's folder."""
    sources = _in_module(source_scan.source_files(folder), folder)
    stems = {ending for file in sources for ending in _endings(file.relative_to(folder).with_suffix(""))}
    classes = (name for name in names if name.endswith(".class") and "-" not in name)
    return {name for name in classes if name.removesuffix(".class").removesuffix("Kt") in stems}


def _modules_of(jar: Path, artifacts: Mapping[Path, Set[str]]) -> list[Path]:
    """Return the folders whose POMs could make a jar, which lies in GROUP/NAME/VERSION of a repository."""
    place = jar.parent.parent.as_posix()

    def makes_it(artifact: str) -> bool:
        group, _, name = artifact.partition(":")
        return place.endswith(f"/{group.replace('.', '/')}/{name}")

    return [folder for folder, made in artifacts.items() if any(map(makes_it, made))]


def _replaces(jar: Path, folder: Path, entries: Sequence[Path]) -> bool:
    names = classpath.names([jar])
    shared = classes_with_sources(names, folder)
    if jar not in entries:
        return _is_packed(jar, shared or {name for name in names if name.endswith(".class")}, folder, entries)
    earlier = entries[: entries.index(jar)]
    if not shared:
        return not _in_module(earlier, folder)
    return 2 * len(shared - classpath.names(earlier)) > len(shared)


def _is_packed(jar: Path, classes: Set[str], folder: Path, entries: Sequence[Path]) -> bool:
    """Tell whether a build command put a jar's classes on the class path, by copying or by shading it."""
    loaded = classpath.checksums(entries)
    released = classpath.checksums([jar])
    compiled = classpath.checksums([folder / "target/classes"])
    telling = [name for name in classes if name in loaded and compiled.get(name) != released[name]]
    return bool(telling) and all(loaded[name] == released[name] for name in telling)


def _in_module(paths: Iterable[Path], folder: Path) -> list[Path]:
    """Return the paths that lie in a module's folder, and not in a module below it."""
    nested = [other for other in pom.read_all(folder, {}) if other != folder]
    return [path for path in paths if path.is_relative_to(folder) and not any(map(path.is_relative_to, nested))]


def _endings(path: Path) -> Iterator[str]:
    return ("/".join(path.parts[start:]) for start in range(len(path.parts)))

"""The head's benchmarks laid over the base, so that a new benchmark can judge old code.

The code under test must never come along, or the change would read as none. So a file is taken only if it uses
JMH, or lies where no product is kept: outside src/main, or in a module that is named for its benchmarks.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchwhy.builds import modules
from benchwhy.builds.modules import Module
from benchwhy.builds.source import Source
from benchwhy.harnesses.jmh.building import discovery
from benchwhy.harnesses.jmh.building.discovery import Wanted
from benchwhy.system import cache

_DEDICATED = re.compile(r"(?<![a-z])(jmh|(micro)?bench(marks?)?|perf(ormance)?)(?![a-z])", re.IGNORECASE)
_JMH = re.compile(rb"(?:openjdk|champeau)[\w.]*\.jmh|jmh[._-]?version", re.IGNORECASE)
_BUILD_FILES = ("pom.xml", *modules.GRADLE_FILES, "gradle/libs.versions.toml")


@dataclass(frozen=True)
class Overlaid:
    """The new base, and the files that differ from the old one: the benchmarks', and the build's."""

    source: Source
    files: list[str]
    build_files: list[str]


def lay(base: Source, head: Source, module: Module, wanted: Wanted, scratch: Path) -> Overlaid:
    """Make the new base in a scratch folder. `module` is the head's."""
    old, new = scratch / "base", scratch / "head"
    for source, tree in ((base, old), (head, new)):
        source.export(tree)
        shutil.rmtree(tree / ".git", ignore_errors=True)
    folder = Path(os.path.normpath(head.project / module.folder))
    selected = [file for file in module.files if wanted(file.names)] or module.files
    benchmarks = [new / head.project / file.path for file in selected]
    dedicated = bool(_DEDICATED.search(folder.name))
    had_benchmarks = any(each.folder == module.folder for each in discovery.modules(base))
    if (old / folder).is_dir():
        files = _copy(_needed(benchmarks, new / folder, dedicated=dedicated), new, old)
        files += _drop_the_deleted(old / folder, new / folder, old)
    else:
        files = _copy(_files_in(new / folder), new, old)
    build_files = [] if had_benchmarks else _copy(_build_files(old, new, folder), new, old)
    taken = [(name, (old / name).read_bytes() if (old / name).exists() else None) for name in files + build_files]
    laid = replace(base, content=cache.fingerprint(base.content, taken), snapshot=old) if taken else base
    return Overlaid(laid, sorted(files), sorted(build_files))


def _needed(benchmarks: Sequence[Path], module: Path, *, dedicated: bool) -> set[Path]:
    """Return the benchmarks, what they name and what that names in turn, and the resources beside them.

    The other tests stay as the base has them, since the head's may call code that it lacks.
    """
    places = {_source_set(file, module) for file in benchmarks}
    safe = {place for place in places if dedicated or (place.name != "main" and place.parent.name == "src")}
    safe |= {place for place in places if _DEDICATED.search(place.relative_to(module).as_posix())}
    others = {
        file
        for place in places
        for file in discovery.source_files(place)
        if place in safe or b"org.openjdk.jmh" in file.read_bytes()
    }
    needed, unread = set(benchmarks), list(benchmarks)
    while unread:
        words = set(re.findall(r"\w+", unread.pop().read_text(errors="replace")))
        named = {file for file in others - needed if words & {file.stem, f"{file.stem}Kt"}}
        needed |= named
        unread += named
    return needed | {file for place in safe for file in _files_in(place / "resources")}


def _source_set(file: Path, module: Path) -> Path:
    """Return src/jmh for src/jmh/java/a/B.java."""
    parts = file.relative_to(module).parent.parts
    return module.joinpath(*parts[: 2 if parts[:1] == ("src",) else 1])


def _drop_the_deleted(old: Path, new: Path, tree: Path) -> list[str]:
    """A benchmark that the head has deleted may not compile with the head's helpers."""
    own = [module for module in discovery.modules_in(tree, old) if module.folder == "."]
    gone = [old / file.path for module in own for file in module.files if not (new / file.path).exists()]
    for file in gone:
        file.unlink()
    return [file.relative_to(tree).as_posix() for file in gone]


def _build_files(old: Path, new: Path, folder: Path) -> Iterator[Path]:
    """Yield the module's own, and those above it that bring in JMH. Only Gradle needs a new module to be listed."""
    own = [new / folder / name for name in _BUILD_FILES]
    yield from filter(Path.is_file, own)
    for above in folder.parents:
        for name in _BUILD_FILES:
            if (file := new / above / name).is_file() and (old / above / name).is_file():
                before, after = (len(_JMH.findall(path.read_bytes())) for path in (old / above / name, file))
                if after > before or name in modules.GRADLE_SETTINGS:
                    yield file


def _files_in(folder: Path) -> Iterator[Path]:
    return filter(Path.is_file, folder.rglob("*"))


def _copy(files: Iterable[Path], origin: Path, tree: Path) -> list[str]:
    copied = []
    for file in sorted(files):
        name = file.relative_to(origin)
        target = tree / name
        # Through a link, the copy could land among the user's own files.
        if target.parent.resolve().is_relative_to(tree) and not (
            target.is_file() and target.read_bytes() == file.read_bytes()
        ):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            shutil.copy(file, target)
            copied.append(name.as_posix())
    return copied

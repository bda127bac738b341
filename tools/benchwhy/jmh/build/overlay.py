"""The head's benchmarks laid over the base, so that a new benchmark can judge old code.

The code under test must never come along, or the change would read as none. So a file is taken only if it uses
JMH, or lies where no product is kept: outside src/main, or in a module that is named for its benchmarks.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

from benchwhy.builds.modules import NAMED_FOR_BENCHMARKS, Module
from benchwhy.builds.source import Source
from benchwhy.builds.tools.interface import build_tools
from benchwhy.jmh.build import discovery, source_scan
from benchwhy.jmh.build.discovery import Wanted
from benchwhy.jvm.classpath import SOURCE_ENDINGS
from benchwhy.system import cache

_JMH = re.compile(rb"(?:openjdk|champeau)[\w.]*\.jmh|jmh[._-]?version", re.IGNORECASE)


@dataclass(frozen=True)
class Overlaid:
    """The new base, and the files that differ from the old one: the benchmarks', and the build's.

    `helpers` are the names of those source files that do not use JMH, and that lie where no product is kept.
    """

    source: Source
    files: list[str]
    build_files: list[str]
    helpers: set[str]


def apply(
    base: Source, head: Source, modules: Sequence[Module], wanted: Wanted, scratch: Path, own: Set[str] | None = None
) -> Overlaid:
    """Make the new base in a scratch folder. `modules` are the head's.

    If the simple names of the benchmarks' `own` top-level classes are known, no other file that may be the product's
    is taken, even if it uses JMH.
    """
    old, new = scratch / "base", scratch / "head"
    for source, tree in ((base, old), (head, new)):
        source.export(tree)
        shutil.rmtree(tree / ".git", ignore_errors=True)
    files, build_files, had_benchmarks = [], [], {module.folder for module in discovery.modules(base) if module.files}
    for module in modules:
        folder = Path(os.path.normpath(head.project / module.folder))
        selected = [file for file in module.files if wanted(file.names)] or module.files
        benchmarks = [new / head.project / file.path for file in selected]
        dedicated = bool(NAMED_FOR_BENCHMARKS.search(folder.name))
        if (old / folder).is_dir():
            files += _copy(_needed(benchmarks, new / folder, own, dedicated=dedicated), new, old)
            files += _remove_deleted(old / folder, new / folder, old)
        else:
            files += _copy(_files_in(new / folder), new, old)
        if module.files and module.folder not in had_benchmarks:
            build_files += _copy(_build_files(old, new, folder), new, old)
    changes = [(name, (old / name).read_bytes() if (old / name).exists() else None) for name in files + build_files]
    source = replace(base, content=cache.fingerprint(base.content, changes), snapshot=old) if changes else base
    copied = (new / name for name in files if name.endswith(SOURCE_ENDINGS) and (new / name).is_file())
    helpers = {file.name for file in copied if not source_scan.uses_jmh(file.read_bytes())}
    return Overlaid(source, sorted(files), sorted(build_files), helpers)


def _needed(benchmarks: Sequence[Path], module: Path, own: Set[str] | None, *, dedicated: bool) -> set[Path]:
    """Return the benchmarks' files, the source files that they refer to transitively, and their resources.

    The other tests stay as the base has them, since the head's may call code that it lacks.
    """
    roots = {_source_set(file, module) for file in benchmarks}
    safe = {root for root in roots if dedicated or (root.name != "main" and root.parent.name == "src")}
    safe |= {root for root in roots if NAMED_FOR_BENCHMARKS.search(root.relative_to(module).as_posix())}

    def is_for_benchmarks(file: Path) -> bool:
        is_own = own is None or file.stem in own or file in benchmarks
        return is_own and source_scan.uses_jmh(file.read_bytes())

    sources = ((root, file) for root in roots for file in source_scan.source_files(root))
    candidates = {file for root, file in sources if root in safe or is_for_benchmarks(file)}
    # A class that only seems to inherit benchmarks may be the product's.
    needed = candidates.intersection(benchmarks)
    unread = list(needed)
    while unread:
        words = set(re.findall(r"\w+", unread.pop().read_text(errors="replace")))
        named = {file for file in candidates - needed if words & {file.stem, f"{file.stem}Kt"}}
        needed |= named
        unread += named
    return needed | {file for root in safe for file in _files_in(root / "resources")}


def _source_set(file: Path, module: Path) -> Path:
    """Return src/jmh for src/jmh/java/a/B.java."""
    parts = file.relative_to(module).parent.parts
    return module.joinpath(*parts[: 2 if parts[:1] == ("src",) else 1])


def _remove_deleted(old: Path, new: Path, tree: Path) -> list[str]:
    """Remove and return the benchmarks that the head has deleted, which may not compile with the head's helpers."""
    modules = [module for module in discovery.modules_in(tree, old) if module.folder == "."]
    deleted = [old / file.path for module in modules for file in module.files if not (new / file.path).exists()]
    deleted = [
        file for file in deleted if source_scan.uses_jmh(file.read_bytes()) or "main" not in file.relative_to(old).parts
    ]
    for file in deleted:
        file.unlink()
    return [file.relative_to(tree).as_posix() for file in deleted]


def _build_files(old: Path, new: Path, folder: Path) -> Iterator[Path]:
    """Yield the module's build files, and those above it that bring in JMH or must list the module."""
    for tool in build_tools().values():
        for name in tool.build_files + tool.version_files:
            if (new / folder / name).is_file():
                yield new / folder / name
            for before, after in ((old / parent / name, new / parent / name) for parent in folder.parents):
                in_both = before.is_file() and after.is_file()
                if in_both and (name in tool.module_lists or _jmh_mentions(after) > _jmh_mentions(before)):
                    yield after


def _jmh_mentions(file: Path) -> int:
    return len(_JMH.findall(file.read_bytes()))


def _files_in(folder: Path) -> Iterator[Path]:
    return filter(Path.is_file, folder.rglob("*"))


def _copy(files: Iterable[Path], origin: Path, tree: Path) -> list[str]:
    copied = []
    for file in sorted(files):
        name = file.relative_to(origin)
        target = tree / name
        # Through a link, the copy could land among the user's own files.
        is_inside = target.parent.resolve().is_relative_to(tree)
        if is_inside and not (target.is_file() and target.read_bytes() == file.read_bytes()):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            shutil.copy(file, target)
            copied.append(name.as_posix())
    return copied

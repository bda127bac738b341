"""Which file of a side's build holds a known secret, so that the build must not leave the machine."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import msgspec

from benchwhy.builds import known_secrets, source_checksums
from benchwhy.builds.secret_search import Search, Sources
from benchwhy.jmh.build import outside_files
from benchwhy.jmh.build.builder import ModuleBuild
from benchwhy.jmh.build.outside_files import NEVER_SHARED
from benchwhy.system import cache


def first_in(builds: Sequence[ModuleBuild]) -> str | None:
    """Return the first file that holds a secret, among the files and the class paths of one side's modules."""
    first = builds[0]
    workspace, settings = first.workspace, first.settings
    command = settings.command if isinstance(settings.command, str) else " ".join(settings.command or [])
    project = workspace.original / first.project.relative_to(workspace.root)
    known = known_secrets.of_build(project, workspace.original, settings.properties_as_text(), command)
    search = Search(known)
    if search.is_in(msgspec.json.encode([build.module for build in builds])):
        return first.module.folder
    if holder := _first_in_tree(first.entry, workspace.original, frozenset(known)):
        return holder
    outside = (each for path in outside_files.entries(builds) for each in outside_files.contents(path, path.name))
    return search.first_holder((name, file) for name, file in outside if file.is_file())


def salt(build: ModuleBuild) -> str:
    """Return what to add to a shared checksum of a build's files, so that no secret can be guessed from it."""
    if build.tree:
        holder = first_in([build])
    else:
        search = Search(known_secrets.of_build(build.project, build.project, {}, ""))
        holder = search.first_holder(file for path in build.classpath for file in _files(path, path.name))
    return cache.private_key() if holder else ""


@lru_cache(maxsize=16)
def _first_in_tree(entry: Path, original: Path, known: frozenset[str]) -> str | None:
    sources = Sources(original, source_checksums.recorded(entry))
    return Search(known).first_holder(_files(original, ""), sources)


def _files(path: Path, name: str) -> Iterator[tuple[str, Path]]:
    """Yield a file, or each file and link that is shared of a folder, with its name."""
    if path.is_symlink() or not path.is_dir():
        yield name, path
        return
    for child in sorted(path.iterdir()):
        if child.name not in NEVER_SHARED:
            yield from _files(child, f"{name}/{child.name}" if name else child.name)

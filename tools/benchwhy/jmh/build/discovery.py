"""The modules that may have benchmarks, as far as a project's files tell without a build."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from benchwhy.builds import build_cache, java_versions
from benchwhy.builds.modules import NAMED_FOR_BENCHMARKS, BenchmarkFile, Module, folders_upward
from benchwhy.builds.source import OUTSIDE_BENCHMARKS, Source
from benchwhy.builds.tools.interface import build_tools
from benchwhy.jmh.build import source_scan
from benchwhy.model.errors import UserError
from benchwhy.system import cache
from benchwhy.text.translation import suggest

# Raise this when a change here means that the lists of modules in users' caches must be made again.
_CACHE_VERSION = 2
_DECLARES_JMH = re.compile(r"jmh-(core|generator)|champeau(\.gradle)?\.jmh|JmhPlugin|kotlinx\.benchmark")

# Tells whether the user selected a benchmark with one of these names.
Wanted = Callable[[Sequence[str]], bool]


def modules(source: Source) -> list[Module]:
    """Return the modules that may have benchmarks, with the JDKs that they declare."""
    entry = build_cache.entry(_CACHE_VERSION, "modules", list(build_tools()), source.content, source.project)

    def discover(folder: Path) -> None:
        with cache.scratch() as scratch:
            source.export(tree := scratch.resolve() / "tree")
            project = tree / source.project
            searched = project / OUTSIDE_BENCHMARKS / source.benchmarks.project if source.benchmarks else project
            discovered = _with_java(modules_in(tree, project, searched), tree, project)
        (folder / "modules.json").write_bytes(msgspec.json.encode(discovered))

    with build_cache.Lease(entry):
        cache.get_or_make(entry, discover)
        return msgspec.json.decode((entry / "modules.json").read_bytes(), type=list[Module])


def modules_in(tree: Path, project: Path, searched: Path | None = None) -> list[Module]:
    """Return the modules in a folder whose sources declare or inherit benchmarks.

    Benchmarks may also be generated, or inherited from a dependency. So a module whose build file declares JMH counts
    too, if it is named for benchmarks or if no other was found.
    """
    found: dict[tuple[Path, str | None], list[BenchmarkFile]] = {}
    for file, names in source_scan.benchmark_names(searched or project).items():
        found.setdefault(_module_of(file, tree), []).append(BenchmarkFile(file.relative_to(project).as_posix(), names))
    found = {place: files for place, files in found.items() if any(file.names for file in files)}
    one_of_each_folder = {file.parent: file for file in source_scan.source_files(searched or project)}.values()
    places = dict.fromkeys(_module_of(file, tree) for file in one_of_each_folder)
    others = [place for place in places if place not in found and _declares_jmh(*place)]
    found |= {place: [] for place in others if not found or NAMED_FOR_BENCHMARKS.search(place[0].name)}
    return [Module(os.path.relpath(folder, project), tool, files) for (folder, tool), files in found.items()]


def choose(available: Sequence[Module], named: str | None, wanted: Wanted) -> list[Module]:
    """Return the module that is named, or else those that may have any of the wanted benchmarks."""
    if named is not None and available:
        if chosen := [module for module in available if Path(module.folder) == Path(named)]:
            return chosen
        hint = suggest(named, (module.folder for module in available))
        raise UserError("The module '{name}' has no JMH @Benchmark. {hint}", name=named, hint=hint)
    matching = [module for module in available if module.files and wanted(module.names)]
    return [module for module in available if module in matching or not (matching and module.files)]


def counterparts(chosen: Sequence[Module], candidates: Sequence[Module]) -> list[Module]:
    """Return the base's modules for the head's: those in the same folders, and those with the same benchmarks."""
    folders, names = {module.folder for module in chosen}, {name for module in chosen for name in module.names}
    names -= {name for module in candidates if module.folder in folders for name in module.names}
    return [module for module in candidates if module.folder in folders or names.intersection(module.names)]


def _with_java(found: Sequence[Module], tree: Path, project: Path) -> list[Module]:
    by_folder = {(project / module.folder).resolve(): module for module in found}
    for tool in build_tools().values():
        folders = [folder for folder, module in by_folder.items() if module.tool == tool.name]
        for folder, declared in zip(folders, tool.declared_java(tree, folders) if folders else [], strict=True):
            upward = folders_upward(folder, tree)
            java = declared & java_versions.of_version_files(upward)
            by_folder[folder] = replace(by_folder[folder], java=java, wrapper_java=tool.wrapper_java(upward))
    return list(by_folder.values())


def _declares_jmh(folder: Path, tool: str | None) -> bool:
    names = build_tools()[tool].build_files if tool else ()
    return any(_DECLARES_JMH.search(java_versions.read_text(folder / name)) for name in names)


def _module_of(file: Path, tree: Path) -> tuple[Path, str | None]:
    """Return the folder of a source file's module, and the name of its build tool."""
    src_parent = None
    for folder in folders_upward(file.parent, tree):
        src_parent = folder if file.is_relative_to(folder / "src") else src_parent
        for tool in build_tools().values():
            if any((folder / name).is_file() for name in tool.build_files):
                return folder if tool.has_file_per_module else src_parent or folder, tool.name
    return src_parent or tree, None

"""Where a project's benchmarks are, as far as its files tell without a build."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec

from benchwhy.builds import build_cache
from benchwhy.builds.modules import BenchmarkFile, Module
from benchwhy.builds.source import Source
from benchwhy.builds.tools.interface import build_tools
from benchwhy.model.errors import UserError
from benchwhy.system import cache
from benchwhy.text.translation import suggest

SOURCE_ENDINGS = (".java", ".kt", ".scala", ".groovy")
# Raise this when a change here means that the lists of modules in users' caches must be made again.
_CACHE_VERSION = 1
_COMMENT_OR_TEXT = re.compile(r'""".*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'|//[^\n]*|/\*.*?\*/', re.DOTALL)
_BENCHMARK = re.compile(r"@(?:org\.openjdk\.jmh\.annotations\.)?Benchmark\b")
_METHOD = re.compile(r"(?<![@\w.])(\w+)\s*\(")

# Tells whether the user selected a benchmark with one of these names.
Wanted = Callable[[Sequence[str]], bool]


def modules(source: Source) -> list[Module]:
    """Return the modules that have benchmarks."""
    entry = build_cache.entry(_CACHE_VERSION, "modules", list(build_tools()), source.content, source.project)

    def discover(folder: Path) -> None:
        with cache.scratch() as scratch:
            source.export(scratch / "tree")
            discovered = modules_in(scratch / "tree", scratch / "tree" / source.project)
        (folder / "modules.json").write_bytes(msgspec.json.encode(discovered))

    with build_cache.Lease(entry):
        cache.get_or_make(entry, discover)
        return msgspec.json.decode((entry / "modules.json").read_bytes(), type=list[Module])


def modules_in(tree: Path, project: Path) -> list[Module]:
    """Return the modules that have benchmarks, from files on disk."""
    by_folder: dict[Path, Module] = {}
    for file in source_files(project):
        if b"org.openjdk.jmh.annotations" in (data := file.read_bytes()) and (names := _benchmark_names(data)):
            folder, tool = _module_of(file, tree)
            module = by_folder.setdefault(folder, Module(os.path.relpath(folder, project), tool, []))
            module.files.append(BenchmarkFile(file.relative_to(project).as_posix(), names))
    return list(by_folder.values())


def choose(available: Sequence[Module], named: str | None, wanted: Wanted) -> Module | None:
    """Return the module that is named, or else the only one that has any of the wanted benchmarks."""
    if named is not None and available:
        if chosen := [module for module in available if Path(module.folder) == Path(named)]:
            return chosen[0]
        hint = suggest(named, (module.folder for module in available))
        raise UserError("The module '{name}' has no JMH @Benchmark. {hint}", name=named, hint=hint)
    candidates = [module for module in available if any(wanted(file.names) for file in module.files)] or available
    if len(candidates) > 1:
        raise UserError(
            "Several modules have benchmarks: {modules}. "
            "Choose one with --module or --benchmark, or for good with `benchwhy init`.",
            modules=", ".join(module.folder for module in candidates),
        )
    return candidates[0] if candidates else None


def source_files(root: Path) -> Iterator[Path]:
    """Yield the files that hold code, in a fixed order. Code among a module's resources is data or a template."""
    for folder, subfolders, files in os.walk(root):
        skipped = {".git", "resources"} if Path(folder).parent.name == "src" else {".git"}
        subfolders[:] = sorted(set(subfolders) - skipped)
        paths = (Path(folder, name) for name in sorted(files) if name.endswith(SOURCE_ENDINGS))
        yield from filter(Path.is_file, paths)


def _benchmark_names(data: bytes) -> list[str]:
    code = _COMMENT_OR_TEXT.sub(" ", data.decode(errors="replace"))
    package = re.search(r"\bpackage\s+([\w.]+)", code)
    outer, *inner = re.findall(r"(?<!\.)\b(?:class|object)\s+(\w+)", code) or [""]
    methods = [match[1] for after in _BENCHMARK.split(code)[1:] if (match := _METHOD.search(after))]
    owners = [outer, *(f"{outer}.{name}" for name in inner)]
    return [f"{f'{package[1]}.' if package else ''}{owner}.{method}" for owner in owners for method in methods]


def _module_of(file: Path, tree: Path) -> tuple[Path, str | None]:
    """Return the folder of a source file's module, and the name of its build tool."""
    src_parent = None
    for folder in (folder for folder in file.parents if folder.is_relative_to(tree)):
        src_parent = folder if file.is_relative_to(folder / "src") else src_parent
        for tool in build_tools().values():
            if any((folder / name).is_file() for name in tool.build_files):
                return folder if tool.has_file_per_module else src_parent or folder, tool.name
    return src_parent or tree, None

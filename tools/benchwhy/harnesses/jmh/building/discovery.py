"""Where a project's benchmarks are, as far as its files tell without a build."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec

from benchwhy.builds import build_cache
from benchwhy.builds.modules import GRADLE_FILES, BenchmarkFile, Module, Tool
from benchwhy.builds.source import Source
from benchwhy.model.errors import UserError
from benchwhy.system import cache
from benchwhy.text.translation import suggest

SOURCE_ENDINGS = (".java", ".kt", ".scala", ".groovy")
NOT_JMH = "Check --project. For another harness, set [harness] in benchwhy.toml."
# Raise this when a change here means that the surveys in users' caches must be made again.
_RECIPE = 1
_COMMENT_OR_TEXT = re.compile(r'""".*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'|//[^\n]*|/\*.*?\*/', re.DOTALL)
_BENCHMARK = re.compile(r"@(?:org\.openjdk\.jmh\.annotations\.)?Benchmark\b")
_METHOD = re.compile(r"(?<![@\w.])(\w+)\s*\(")

# Tells whether the user selected a benchmark with one of these names.
Wanted = Callable[[Sequence[str]], bool]


def modules(source: Source) -> list[Module]:
    """Return the modules that have benchmarks."""
    entry = build_cache.entry(_RECIPE, "survey", source.content, source.project)

    def look(folder: Path) -> None:
        with cache.scratch() as scratch:
            source.export(scratch / "tree")
            found = modules_in(scratch / "tree", scratch / "tree" / source.project)
        (folder / "modules.json").write_bytes(msgspec.json.encode(found))

    with build_cache.Lease(entry):
        return msgspec.json.decode((cache.get_or_make(entry, look) / "modules.json").read_bytes(), type=list[Module])


def modules_in(tree: Path, project: Path) -> list[Module]:
    """Return the modules that have benchmarks, from files on disk."""
    found: dict[Path, Module] = {}
    for file in source_files(project):
        if b"org.openjdk.jmh.annotations" in (data := file.read_bytes()) and (names := _names(data)):
            folder, tool = _owner(file, tree)
            module = found.setdefault(folder, Module(os.path.relpath(folder, project), tool, []))
            module.files.append(BenchmarkFile(file.relative_to(project).as_posix(), names))
    return list(found.values())


def choose(found: Sequence[Module], named: str | None, wanted: Wanted) -> Module | None:
    """Return the module that is named, or else the only one that has any of the wanted benchmarks."""
    if named is not None and found:
        if chosen := [module for module in found if Path(module.folder) == Path(named)]:
            return chosen[0]
        raise UserError(
            "The module '{named}' has no JMH @Benchmark. {hint}",
            named=named,
            hint=suggest(named, (m.folder for m in found)),
        )
    narrowed = [module for module in found if any(wanted(file.names) for file in module.files)] or found
    if len(narrowed) > 1:
        raise UserError(
            "Several modules have benchmarks: {value}. "
            "Choose one with --module or --benchmark, or for good with `benchwhy init`.",
            value=", ".join(module.folder for module in narrowed),
        )
    return narrowed[0] if narrowed else None


def source_files(root: Path) -> Iterator[Path]:
    """Yield the files that hold code, in a fixed order. Code among a module's resources is data or a template."""
    for folder, inner, files in os.walk(root):
        skipped = {".git", "resources"} if Path(folder).parent.name == "src" else {".git"}
        inner[:] = sorted(set(inner) - skipped)
        paths = (Path(folder, name) for name in sorted(files) if name.endswith(SOURCE_ENDINGS))
        yield from filter(Path.is_file, paths)


def _names(data: bytes) -> list[str]:
    code = _COMMENT_OR_TEXT.sub(" ", data.decode(errors="replace"))
    package = re.search(r"\bpackage\s+([\w.]+)", code)
    outer, *inner = re.findall(r"(?<!\.)\b(?:class|object)\s+(\w+)", code) or [""]
    methods = [found[1] for after in _BENCHMARK.split(code)[1:] if (found := _METHOD.search(after))]
    owners = [outer, *(f"{outer}.{name}" for name in inner)]
    return [f"{f'{package[1]}.' if package else ''}{owner}.{method}" for owner in owners for method in methods]


def _owner(file: Path, tree: Path) -> tuple[Path, Tool | None]:
    """A Gradle project needs no build file of its own, so there the folder that holds src/ is the module."""
    folders = [folder for folder in file.parents if folder.is_relative_to(tree)]
    holder = None
    for folder in folders:
        holder = folder if file.is_relative_to(folder / "src") else holder
        if (folder / "pom.xml").is_file():
            return folder, "maven"
        if any((folder / name).is_file() for name in GRADLE_FILES):
            return holder or folder, "gradle"
    return holder or tree, None

"""The source files that may give JMH a benchmark. They tell which modules to build, and no more."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchwhy.jvm.classpath import SOURCE_ENDINGS

_COMMENT_OR_TEXT = re.compile(r'""".*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'|//[^\n]*|/\*.*?\*/', re.DOTALL)
_BENCHMARK = re.compile(r"@(?:[\w.]+\.)?Benchmark\b")
_METHOD = re.compile(r"\b(?:def|fun)\s+`?(\w+)|(?<![@\w.])(\w+)\s*\(")
_GROUP = re.compile(r'@Group\(\s*(?:value\s*=\s*)?"(\w+)"')
_CLASS = re.compile(r"(\b(?:abstract|sealed)\s+(?:\w+\s+)*?)?(?<![.:])\b(class|object|trait|interface)\s+(\w+)")
_EXTENDS = re.compile(r"extends\s+(?:\w+\.)*(\w+)")
_SUPERTYPES = {
    ".scala": re.compile(r"(?:extends|with)\s+(?:\w+\.)*(\w+)"),
    ".kt": re.compile(r":\s*(?:\w+\.)*([A-Z]\w*)(?:<[^;(\n]*>)?\("),
}


@dataclass(frozen=True)
class _SourceFile:
    package: str
    classes: list[str]  # The outer one is first.
    is_abstract: bool  # Whether no class in it can have instances.
    methods: set[str]
    supertypes: set[str]
    bases: set[str]  # The classes that others may extend to inherit its benchmarks. A nested @State is not one.
    code: str

    def extends(self, base: "_SourceFile") -> bool:
        """Tell whether it extends a class of another file, and not a namesake from elsewhere."""
        sees_package = self.package.startswith(base.package) or base.package in self.code
        return sees_package and base.classes[0] in self.code and not base.bases.isdisjoint(self.supertypes)


def benchmark_names(root: Path) -> dict[Path, list[str]]:
    """Return the likely names of the benchmarks that each file declares or inherits. An abstract class has none."""
    scanned, extending = {}, {}
    for file in source_files(root):
        data = file.read_bytes()
        extending[file] = _supertypes(data.decode(errors="replace"), file.suffix)
        if uses_jmh(data):
            scanned[file] = _scan(file)
    found = {file: (each, each.methods) for file, each in scanned.items() if each.methods}
    unread = list(found)
    while unread:
        base, methods = found[unread.pop()]
        for file in (file for file, supertypes in extending.items() if not base.bases.isdisjoint(supertypes)):
            heir = scanned[file] = scanned.get(file) or _scan(file)
            known = found[file][1] if file in found else set()
            if heir.extends(base) and not methods <= known:
                found[file] = heir, known | methods
                unread.append(file)
    return {file: [] if each.is_abstract else _names(each, methods) for file, (each, methods) in sorted(found.items())}


def uses_jmh(source: bytes) -> bool:
    """Tell whether a source file names JMH, or Kotlin's front for it."""
    return b"org.openjdk.jmh" in source or b"kotlinx.benchmark" in source


def source_files(root: Path) -> Iterator[Path]:
    """Yield the files that hold code, in a fixed order. Code among a module's resources is data or a template."""
    for folder, subfolders, files in os.walk(root):
        skipped = {".git", "resources"} if Path(folder).parent.name == "src" else {".git"}
        # The projects that test an sbt plugin are no part of the build.
        skipped |= {"sbt-test"} if Path(folder).name == "src" else set()
        subfolders[:] = sorted(set(subfolders) - skipped)
        paths = (Path(folder, name) for name in sorted(files) if name.endswith(SOURCE_ENDINGS))
        yield from filter(Path.is_file, paths)


def without_comments(text: str) -> str:
    """Return a source file's code and strings."""
    return _COMMENT_OR_TEXT.sub(lambda match: " " if match[0].startswith("/") else match[0], text)


def package_of(code: str) -> str:
    """Return what the names of a file's classes begin with."""
    return "".join(f"{package}." for package in re.findall(r"(?m)(?:^|;)\W*package\s+(?!object\b)([\w.]+)", code))


def _scan(file: Path) -> _SourceFile:
    text = file.read_text(encoding="utf-8", errors="replace")
    code = _COMMENT_OR_TEXT.sub(" ", text)
    classes = _CLASS.findall(code)
    methods = {match[1] or match[2] for after in _BENCHMARK.split(code)[1:] if (match := _METHOD.search(after))}
    return _SourceFile(
        package_of(code),
        [name for *_, name in classes] or [""],
        is_abstract=bool(classes) and all(modifier or kind in {"trait", "interface"} for modifier, kind, _ in classes),
        methods=methods | set(_GROUP.findall(text) if methods else ()),
        supertypes=_supertypes(code, file.suffix),
        bases={
            name
            for modifier, kind, name in classes
            if modifier or kind == "trait" or name in {file.stem, classes[0][2]}
        },
        code=code,
    )


def _supertypes(code: str, suffix: str) -> set[str]:
    return set(_SUPERTYPES.get(suffix, _EXTENDS).findall(code))


def _names(file: _SourceFile, methods: set[str]) -> list[str]:
    outer, *others = file.classes
    owners = [outer, *(owner for name in others for owner in (f"{outer}.{name}", name))]
    return [f"{file.package}{owner}.{method}" for owner in owners for method in sorted(methods)]

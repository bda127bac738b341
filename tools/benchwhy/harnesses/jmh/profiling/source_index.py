"""A build's methods as its sources and class files show them."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from benchwhy.analysis import attribution
from benchwhy.harnesses.jmh.building.discovery import SOURCE_ENDINGS
from benchwhy.harnesses.jmh.driver import JmhBuild
from benchwhy.impact.bytecode import BytecodeReader
from benchwhy.jvm.stacks import Frame


@dataclass
class Method:
    """All overloads and lambdas of one name. `code` is equal when their bytecode is."""

    file: Path | None
    lines: set[int] = field(default_factory=set)
    code: set[str] = field(default_factory=set)


class SourceIndex:
    """A side's source files. The project's own code is in the packages for which its tree has source files.

    A jar has no tree, so its own packages are those that begin as the benchmarks' do, such as org.apache.kafka.
    """

    def __init__(self, jmh: JmhBuild) -> None:
        self._jmh = jmh
        self.tree = jmh.build.tree or jmh.build.entry
        self._folders: dict[str, list[Path]] = defaultdict(list)
        benchmarks = [] if jmh.build.tree else jmh.catalog.benchmarks
        self._prefixes = tuple({_package_prefix(benchmark.name) for benchmark in benchmarks})
        for folder, subfolders, files in os.walk(self.tree):
            subfolders[:] = sorted(name for name in subfolders if name != ".git")
            if any(name.endswith(SOURCE_ENDINGS) for name in files):
                parts = Path(folder).relative_to(self.tree).parts
                for start in range(len(parts)):
                    self._folders[".".join(parts[start:])].append(Path(folder))

    def is_own(self, frame: Frame) -> bool:
        """Tell whether a frame is the project's."""
        package = frame.name.rsplit(".", 2)[0]
        return (package in self._folders or frame.name.startswith(self._prefixes)) and frame.is_users

    def methods(self, names: Iterable[str], reader: BytecodeReader) -> dict[str, Method]:
        """Read the methods of the classes that these methods are in. A class that this side lacks is left out."""
        classes = sorted({name.rpartition(".")[0] for name in names})
        methods: dict[str, Method] = {}
        for compiled in reader.methods(self._jmh.jdk, self._jmh.classpath, classes) if classes else ():
            name = attribution.method_of(f"{compiled.owner}.{compiled.name}")
            method = methods.setdefault(name, Method(self._file(compiled.owner, compiled.source_file)))
            method.lines.update(compiled.lines)
            method.code.add(compiled.digest)
        return methods

    def _file(self, owner: str, source_file: str) -> Path | None:
        files = (folder / source_file for folder in self._folders.get(owner.rpartition(".")[0], []))
        return next(filter(Path.is_file, files), None)


def _package_prefix(benchmark: str) -> str:
    package = list(takewhile(lambda part: not part[0].isupper(), benchmark.split(".")[:-2]))
    return "".join(f"{part}." for part in package[: 3 if package[1:2] in (["apache"], ["github"]) else 2])

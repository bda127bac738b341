"""A project's modules that have benchmarks."""

import re
from pathlib import Path

from msgspec import Struct

from benchwhy.builds.java_versions import JavaVersions

NAMED_FOR_BENCHMARKS = re.compile(r"(?<![a-z])(jmh|(micro)?bench(marks?)?|perf(ormance)?)(?![a-z])", re.IGNORECASE)


class BenchmarkFile(Struct, frozen=True):
    """A source file, by its path in the project. `names` holds its benchmarks' likely names, and some wrong ones."""

    path: str
    names: list[str]


class Module(Struct, frozen=True):
    """A folder of the project that is built as one, and the name of the tool that builds it.

    It has no `files` if only its build file speaks of JMH. `java` has the JDKs that it declares, and `wrapper_java`
    those on which the tool that its wrapper names can run.
    """

    folder: str
    tool: str | None
    files: list[BenchmarkFile]
    java: JavaVersions = JavaVersions()
    wrapper_java: JavaVersions = JavaVersions()

    @property
    def names(self) -> list[str]:
        """The likely names of its benchmarks."""
        return [name for file in self.files for name in file.names]


def folders_upward(folder: Path, tree: Path) -> list[Path]:
    """Return a folder and its parents, up to the top of the tree."""
    return [path for path in (folder, *folder.parents) if path.is_relative_to(tree)]

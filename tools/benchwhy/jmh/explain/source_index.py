"""Which of a build's code is the project's own, and where its sources are."""

import os
from collections import defaultdict
from itertools import takewhile
from pathlib import Path

from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jvm.classpath import SOURCE_ENDINGS
from benchwhy.jvm.stacks import Frame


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
        return self.has_class(frame.name.rpartition(".")[0]) and frame.is_users

    def has_class(self, owner: str) -> bool:
        """Tell whether a class is in one of the project's packages."""
        return owner.rpartition(".")[0] in self._folders or owner.startswith(self._prefixes)

    def file(self, owner: str, source_file: str) -> Path | None:
        """Return the source of a class. A link may not lead out of the tree, as reports quote the file."""
        files = (folder / source_file for folder in self._folders.get(owner.rpartition(".")[0], []))
        return next(
            (file for file in files if file.is_file() and file.resolve().is_relative_to(self.tree.resolve())), None
        )


def _package_prefix(benchmark: str) -> str:
    package = list(takewhile(lambda part: not part[0].isupper(), benchmark.split(".")[:-2]))
    return "".join(f"{part}." for part in package[: 3 if package[1:2] in (["apache"], ["github"]) else 2])

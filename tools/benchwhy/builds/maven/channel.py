"""The files through which benchwhy and ReactorControl.java talk while Maven runs.

Maven reads `jdks`, writes `model-N` for each module, then `version`, `properties` and `modules`, and waits for
`orders`. It then writes `started-N` and `ended-N` around each module, and `classpath-N` if it was asked to. A module
that was told to wait goes on from `started-N` once there is `orders-N`. Tabs split the fields in a line.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from benchwhy.builds.maven import effective_pom
from benchwhy.builds.maven.effective_pom import EffectivePom
from benchwhy.system import atomic
from benchwhy.system.jdk import Jdk


class Artifact(Struct, frozen=True):
    """A file that a module offers to others, by its path from the tree. `role` is pom, main or attached."""

    role: str
    type: str
    classifier: str
    path: str


@dataclass(frozen=True)
class Order:
    """What a module leaves out, each as plugin:goal or plugin@execution, and the artifacts that it has without that.

    A module that `lists_dependencies` reports their files. One that `waits` gets a further order as it starts.
    """

    dropped_goals: list[str]
    artifacts: list[Artifact]
    lists_dependencies: bool = False
    waits: bool = False


class Dependency(NamedTuple):
    """A dependency as Maven resolved it."""

    name: str
    scope: str
    file: Path


@dataclass(frozen=True)
class ModuleReport:
    """A finished module. The times are the file system's, and `dependencies` include the transitive ones."""

    started_ns: int
    ended_ns: int
    artifacts: list[Artifact]
    dependencies: set[Dependency]


@dataclass(frozen=True)
class Channel:
    """The exchange with one run of Maven in `tree`. Modules are numbered in the reactor's order."""

    folder: Path
    tree: Path

    @property
    def environment(self) -> dict[str, str]:
        """The variable that switches the extension on."""
        return {"BENCHWHY_MAVEN_CHANNEL": str(self.folder)}

    @property
    def takes_artifacts(self) -> bool:
        """Whether Maven resolves a module to the artifacts in its order. Maven 4 looks for them in its own way."""
        return self._read("version").startswith("3.")

    def modules(self, trusted: Sequence[str], *, installing: bool) -> list[EffectivePom]:
        """Return the reactor's modules, or none if Maven has not described them yet."""
        if not (self.folder / "modules").exists():
            return []
        context = effective_pom.Context(self.tree, self._read("properties"), installing, trusted)
        return [
            effective_pom.parse(self._read(f"model-{number}"), context, Path(folder))
            for number, folder in enumerate(self._read("modules").splitlines())
        ]

    def offer(self, jdks: Iterable[Jdk]) -> None:
        """Offer JDKs as toolchains, before Maven starts. Each goes by every version that a POM may call it."""
        versions = ((jdk, (jdk.major if jdk.major > 8 else "1.8", jdk.major, jdk.version)) for jdk in jdks)
        lines = (f"{version}\t{jdk.home}\n" for jdk, names in versions for version in names)
        (self.folder / "jdks").write_bytes(os.fsencode("".join(lines)))

    def send(self, orders: Iterable[Order]) -> None:
        """Give each module its order, and let Maven go on."""
        self._write_orders("orders", enumerate(orders))

    def resume(self, number: int, order: Order) -> None:
        """Give a waiting module its further order, and let Maven go on."""
        self._write_orders(f"orders-{number}", [(number, order)])

    def _write_orders(self, name: str, orders: Iterable[tuple[int, Order]]) -> None:
        lines = []
        for number, order in orders:
            lines.append([str(number), "drop", *order.dropped_goals])
            lines += [[str(number), "wait"]] if order.waits else []
            lines += [[str(number), "classpath"]] if order.lists_dependencies else []
            for artifact in order.artifacts:
                file = str(self.tree / artifact.path)
                lines.append([str(number), artifact.role, artifact.type, artifact.classifier, file])
        atomic.write(self.folder / name, os.fsencode("".join("\t".join(line) + "\n" for line in lines)))

    def has_started(self, number: int) -> bool:
        """Tell whether Maven has begun a module."""
        return (self.folder / f"started-{number}").exists()

    def report(self, number: int) -> ModuleReport | None:
        """Return the report of a module, if it was finished."""
        started, ended = self.folder / f"started-{number}", self.folder / f"ended-{number}"
        if not ended.exists():
            return None
        artifacts, dependencies = [], set()
        for kind, *fields in (line.split("\t", 3) for line in self._read(ended.name).splitlines()):
            if kind == "dependency":
                dependencies.add(Dependency(fields[0], fields[1], Path(fields[2])))
            else:
                artifacts.append(Artifact(kind, fields[0], fields[1], os.path.relpath(fields[2], self.tree)))
        return ModuleReport(started.stat().st_ctime_ns, ended.stat().st_ctime_ns, artifacts, dependencies)

    def dependency_files(self, number: int) -> list[Path] | None:
        """Return the jars and folders of a module's dependencies of every scope, in order, if it listed them."""
        if not (self.folder / f"classpath-{number}").exists():
            return None
        files = map(Path, self._read(f"classpath-{number}").splitlines())
        return [file for file in files if file.suffix == ".jar" or file.is_dir()]

    def _read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

"""One side of a harness that times itself, once it is built."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchwhy.builds.side_builds import FinishedJob
from benchwhy.changes.file_changes import SideFiles
from benchwhy.harnesses.process.execution import ProcessSpec
from benchwhy.model.run import Side


@dataclass(frozen=True)
class BuiltSide:
    """One side, built. Its processes get `env`, and run in `folder` unless their harness knows better."""

    side: Side
    built: FinishedJob
    folder: Path
    env: dict[str, str]

    @property
    def files(self) -> SideFiles:
        """What its build left."""
        return SideFiles(self.built.workspace.original, self.built.job.tree, self.side.commit)

    def call(self, name: str, params: dict[str, str], argv: Callable[[int, Path], Sequence[str]]) -> ProcessSpec:
        """Return one of its processes."""
        tree = self.built.job.tree
        workspace = self.built.workspace
        return ProcessSpec(self.side.name, name, params, argv, self.folder, self.env, tree=tree, workspace=workspace)

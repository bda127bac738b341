"""Working out the tree that a commit of the working tree would have, without writing it to the user's repository."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from benchwhy.git.repositories import Repository

_FILES_PER_COMMAND = 1000


@dataclass(frozen=True)
class Draft(Repository):
    """A repository whose index and new objects are kept in `folder`."""

    folder: Path

    def git(self, *args: str | Path, env: Mapping[str, str] | None = None) -> str:
        """Run git and return its output."""
        own = {"GIT_INDEX_FILE": str(self.folder / "index"), "GIT_OBJECT_DIRECTORY": str(self.folder / "objects")}
        return super().git(*args, env=own | dict(env or {}))

    def write_tree(self, commit: str | None, names: Collection[str]) -> str:
        """Return the tree of a commit in which some files are as on disk. One that is not there is removed."""
        self.git("read-tree", commit or "--empty")
        ordered = sorted(name.removesuffix("/") for name in names)
        for start in range(0, len(ordered), _FILES_PER_COMMAND):
            batch = ordered[start : start + _FILES_PER_COMMAND]
            self.git("update-index", "--add", "--remove", "--replace", "--", *batch)
        return self.git("write-tree")


def start(repository: Repository, folder: Path) -> Draft:
    """Return a draft in an empty folder. It borrows the repository's objects."""
    objects = repository.root / repository.git("rev-parse", "--git-path", "objects")
    (folder / "objects/info").mkdir(parents=True)
    (folder / "objects/info/alternates").write_bytes(os.fsencode(objects.resolve()) + b"\n")
    return Draft(repository.root, folder)

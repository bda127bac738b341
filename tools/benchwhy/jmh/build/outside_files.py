"""The entries of a class path that a copy of the build's tree would lack, and their files."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchwhy.jmh.build.builder import ModuleBuild

# No benchmark needs these, and a build's options, which may be secret, are in .mvn and benchwhy.toml.
NEVER_SHARED = {".git", ".gradle", ".mvn", "benchwhy.toml"}


def entries(builds: Sequence[ModuleBuild]) -> list[Path]:
    """Return the entries that lie outside the tree, or that lead out of it through a link, as those of sbt 2 do."""
    tree = builds[0].workspace.root
    every = dict.fromkeys(path for build in builds for path in build.classpath)
    return [path for path in every if not (path.is_relative_to(tree) and _stays_in(tree, path))]


def contents(path: Path, name: str, above: tuple[Path, ...] = ()) -> Iterator[tuple[str, Path]]:
    """Yield the name and the real place of an entry, and of all that is in it.

    A link that leads nowhere, or back to a folder `above`, is left out.
    """
    real = Path(os.path.realpath(path))
    if real in above or not real.exists():
        return
    yield name, real
    for child in sorted(real.iterdir()) if real.is_dir() else ():
        if child.name not in NEVER_SHARED:
            yield from contents(child, f"{name}/{child.name}", (*above, real))


def _stays_in(tree: Path, entry: Path) -> bool:
    return all(real.is_relative_to(tree) for _, real in contents(entry, entry.name))

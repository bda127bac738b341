"""Tidying the folders that sbt has written, so that they hold the build's own output and nothing else."""

import shutil
from pathlib import Path

# What sbt notes for its own next run. It differs from build to build, and would pass for a benchmark's data.
_NOTES = ("streams", "*zinc", "*sync", "update", "jmh-cache", "global-logging", "config-classes")
# sbt 2 has one `target` for the whole build, with a folder for each platform, version of Scala and project.
_PLACES = ("", "*/", "out/*/*/*/")


def tidy(root: Path, tree: Path) -> None:
    """Remove sbt's notes, and make copies of its links. sbt 2 leaves its output as links into its cache."""
    targets = [folder for folder in root.rglob("target") if "src" not in folder.relative_to(root).parts]
    for target in targets:
        if target.is_relative_to(root / "project"):
            shutil.rmtree(target, ignore_errors=True)
        else:
            _remove_notes(target)
            _copy_links(target, tree)


def _remove_notes(target: Path) -> None:
    notes = [folder for name in _NOTES for place in _PLACES for folder in target.glob(place + name)]
    for folder in notes:
        if not any("classes" in part for part in folder.parent.relative_to(target).parts):
            shutil.rmtree(folder, ignore_errors=True)


def _copy_links(target: Path, tree: Path) -> None:
    for link in list(filter(Path.is_symlink, target.rglob("*"))):
        linked = link.resolve()
        if linked.is_file() and not linked.is_relative_to(tree):
            link.unlink()
            shutil.copyfile(linked, link)

"""A Maven repository for one build, so that one side's artifacts can never reach the other.

It is a tree of links into the user's repository with the project's own artifacts left out. Nothing is
downloaded twice, a stale snapshot is not found, and `install` does not reach the user's repository.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.etree import ElementTree as ET

_PROPERTY = re.compile(r"""-Dmaven\.repo\.local=("[^"]+"|'[^']+'|\S+)""")


def users(project: Path) -> Path:
    """Return the repository that Maven would use in a project."""
    config = project / ".mvn/maven.config"
    places = [os.environ.get("MAVEN_ARGS", ""), config.read_text() if config.is_file() else ""]
    if given := _PROPERTY.search(" ".join([*places, os.environ.get("MAVEN_OPTS", "")])):
        return project / given[1].strip("\"'")
    for settings in _settings_files():
        with suppress(OSError, ET.ParseError):
            if text := ET.parse(settings).findtext("{*}localRepository", "").strip():
                return project / os.path.expandvars(text.replace("${user.home}", "${HOME}").replace("${env.", "${"))
    return Path.home() / ".m2/repository"


@contextmanager
def private(view: Path, shared: Path, hidden: set[Path]) -> Iterator[None]:
    """Lay out `view`, and afterwards hand what Maven downloaded into it to `shared`."""
    above_hidden = {parent for path in hidden for parent in path.parents} | {Path()}
    for folder in sorted(above_hidden):
        (view / folder).mkdir(exist_ok=True)
        for entry in _others(shared, folder, above_hidden | hidden):
            (view / entry).symlink_to(shared / entry)
    try:
        yield
    finally:
        for folder in above_hidden:
            for entry in _others(view, folder, above_hidden | hidden):
                _share(view / entry, shared / entry)


def downloaded(view: Path, artifacts: set[Path]) -> list[str]:
    """Return the jars of these artifacts that came from a remote. For an installed file Maven notes no remote."""
    notes = (note for artifact in sorted(artifacts) for note in (view / artifact).glob("*/_remote.repositories"))
    return [jar for note in notes for jar in re.findall(r"^(.+\.jar)>.+=", note.read_text("latin-1"), re.MULTILINE)]


def without_choice(options: str) -> str:
    """Take the choice of a local repository out of Maven's options."""
    return _PROPERTY.sub("", options)


def _others(root: Path, folder: Path, own: set[Path]) -> list[Path]:
    entries = (folder / path.name for path in (root / folder).glob("*") if path.is_dir())
    return [entry for entry in entries if entry not in own]


def _share(downloaded: Path, place: Path) -> None:
    if not downloaded.is_symlink() and not place.exists():
        # A read-only repository only means that the next build downloads again.
        with suppress(OSError):
            place.parent.mkdir(parents=True, exist_ok=True)
            # Across file systems a move is a copy, and half of one must never pass for a download.
            with tempfile.TemporaryDirectory(prefix=".benchwhy-", dir=place.parent) as beside:
                Path(shutil.copytree(downloaded, Path(beside, "copy"), symlinks=True)).rename(place)
            shutil.rmtree(downloaded)
            downloaded.symlink_to(place)


def _settings_files() -> Iterator[Path]:
    yield Path.home() / ".m2/settings.xml"
    if maven := shutil.which("mvn"):
        yield Path(maven).resolve().parent.parent / "conf/settings.xml"

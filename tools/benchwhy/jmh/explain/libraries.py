"""The library, and its versions, to which a class on two class paths belongs."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from benchwhy.model.findings import Dependency

_POM_PROPERTIES = re.compile(r"META-INF/maven/([^/]+)/([^/]+)/pom\.properties")
_VERSION = re.compile(r"^version=(\S+)", re.MULTILINE)
_JAR_NAME = re.compile(r"(.+?)-(\d.*)\.jar")
_COMMON_WORDS = {"com", "org", "io", "net"}


def upgraded(base: Sequence[Path], head: Sequence[Path], owner: str) -> Dependency | None:
    """Return a class's library if its version differs. In a jar that holds several, its package tells which it is."""
    file, words = f"{owner.replace('.', '/')}.class", set(owner.split(".")[:-1]) - _COMMON_WORDS
    jars = [_jar_with(side, file) for side in (base, head)]
    held = next(filter(None, (_artifacts(jar) for jar in reversed(jars) if jar)), {})

    def likeness(artifact: str) -> int:
        return sum(len(words & set(re.split(r"[.-]", part))) for part in artifact.split(":"))

    name = max(sorted(held), key=likeness, default=None)
    if name is None or (len(held) > 1 and not likeness(name)):
        return None
    # A class that one side lacks is in no jar there, though its library is.
    old, new = (_version(name, [jar] if jar else side) for jar, side in zip(jars, (base, head), strict=True))
    return Dependency(name, old, new) if old and new and old != new else None


def _jar_with(entries: Sequence[Path], file: str) -> Path | None:
    for entry in filter(zipfile.is_zipfile, entries):
        with zipfile.ZipFile(entry) as jar:
            if file in jar.namelist():
                return entry
    return None


def _version(artifact: str, entries: Sequence[Path]) -> str | None:
    return next(filter(None, (_artifacts(jar).get(artifact) for jar in filter(zipfile.is_zipfile, entries))), None)


def _artifacts(file: Path) -> dict[str, str]:
    """Return the version of each artifact in a jar, from what Maven left in it, or else from its name."""
    with zipfile.ZipFile(file) as jar:
        found = {
            f"{match[1]}:{match[2]}": version[1]
            for match in filter(None, map(_POM_PROPERTIES.fullmatch, jar.namelist()))
            if (version := _VERSION.search(jar.read(match[0]).decode("latin-1")))
        }
    named = _JAR_NAME.fullmatch(file.name)
    return found or ({named[1]: named[2]} if named else {})

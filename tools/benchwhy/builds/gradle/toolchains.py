"""The list of JDKs among which Gradle looks for toolchains."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from benchwhy.builds import inputs
from benchwhy.builds.java_versions import read_text

PROPERTY = "org.gradle.java.installations.paths"
_IN_PROPERTIES = re.compile(rf"^[ \t]*{re.escape(PROPERTY)}[ \t]*[=: \t](.*)", re.MULTILINE)
_IN_OPTIONS = re.compile(rf"-D{re.escape(PROPERTY)}=(\"[^\"]*\"|'[^']*'|\S*)")
_CONTINUATION = re.compile(r"\\\n[ \t]*")


def options(root: Path, properties: Mapping[str, str], homes: Iterable[Path]) -> list[str]:
    """Return the options that give a build some JDKs, after those that the user has listed for it.

    A list on the command line replaces every other. Gradle 6 and 7 read only -P, and Gradle 9 deprecates a lone -P.
    """
    listed = (path.strip() for text in _users_lists(root, properties) for path in text.split(","))
    paths = ",".join(dict.fromkeys(filter(None, [*listed, *map(str, homes)])))
    return [f"{flag}{PROPERTY}={paths}" for flag in ("-D", "-P")]


def _users_lists(root: Path, properties: Mapping[str, str]) -> Iterator[str]:
    yield properties.get(PROPERTY, "")
    yield os.environ.get(f"ORG_GRADLE_PROJECT_{PROPERTY}", "")
    for variable in ("GRADLE_OPTS", "JAVA_OPTS"):
        yield from (value.strip("\"'") for value in _IN_OPTIONS.findall(os.environ.get(variable, "")))
    for folder in (inputs.gradle_home(), root):
        text = _CONTINUATION.sub("", read_text(folder / "gradle.properties"))
        yield from (re.sub(r"\\(.)", r"\1", value).lstrip("=: \t") for value in _IN_PROPERTIES.findall(text))

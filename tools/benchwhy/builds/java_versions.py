"""The JDKs that can build a project, as its files declare them or as a failed build tells."""

import re
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import and_
from pathlib import Path
from typing import Self

from msgspec import Struct

from benchwhy.system.jdk import Jdk

_OLDEST, _ANY = 8, 999
# The last javac that compiles for each old language level.
_LAST_COMPILER = {1: 8, 2: 8, 3: 8, 4: 8, 5: 8, 6: 11, 7: 19}
_FIRST_CLASS_VERSION = 44
_NUMBER = r"(?:1\.)?(\d+)"
# The files of jenv, SDKMAN and asdf, as in "17", "java=21.0.2-tem" and "java temurin-17.0.9+9".
_VERSION_FILES = {
    ".java-version": rf"^(?:[a-z]\w*-)*{_NUMBER}",
    ".sdkmanrc": rf"^java *= *{_NUMBER}",
    ".tool-versions": rf"^java +(?:[a-z]\w*-)*{_NUMBER}",
}


class JavaVersions(Struct, frozen=True):
    """A range of feature releases, and the one that a version manager's file prefers.

    A `toolchain` is a JDK that the build tool finds by itself, whichever JDK runs the tool.
    """

    least: int = _OLDEST
    most: int = _ANY
    preferred: int | None = None
    toolchain: int | None = None

    def __and__(self, other: Self) -> "JavaVersions":
        toolchain = max(self.toolchain or 0, other.toolchain or 0) or None
        return JavaVersions(
            max(self.least, other.least), min(self.most, other.most), other.preferred or self.preferred, toolchain
        )

    def __contains__(self, major: int) -> bool:
        return self.least <= major <= self.most

    def choose(self, default: Jdk, installed: Sequence[Jdk]) -> Jdk:
        """Return the preferred JDK, or else the one in the range that is nearest to the default, or else that."""
        fitting = [jdk for jdk in (default, *installed) if jdk.major in self]
        return min(
            fitting, key=lambda jdk: (jdk.major != self.preferred, abs(jdk.major - default.major)), default=default
        )


def all_of(ranges: Iterable[JavaVersions]) -> JavaVersions:
    """Return what several ranges have in common."""
    return reduce(and_, ranges, JavaVersions())


def for_level(level: int, *, preview: bool = False) -> JavaVersions:
    """Return the JDKs that compile for a language level. Only the level's own JDK has its preview features."""
    return JavaVersions(max(_OLDEST, level), level if preview else _LAST_COMPILER.get(level, _ANY))


def level_of(text: str) -> int | None:
    """Read a level such as 1.8 or 17."""
    return int(match[1]) if (match := re.match(_NUMBER, text.strip())) else None


def of_maven_range(text: str) -> JavaVersions:
    """Read a range such as [17,18), or a least version. Of several ranges, the gaps are not kept."""
    lower, comma, upper = text.strip().partition(",")
    upper = upper.rpartition(",")[2] if comma else lower if lower.endswith("]") else ""
    most = level_of(upper.lstrip("[("))
    is_excluded = re.fullmatch(rf"\s*{_NUMBER}(\.0)*\)", upper) is not None
    return JavaVersions(max(_OLDEST, level_of(lower.lstrip("[(")) or 0), most - is_excluded if most else _ANY)


def of_version_files(folders: Iterable[Path]) -> JavaVersions:
    """Return the preference in the first of some folders that has a version manager's file."""
    files = ((folder / name, pattern) for folder in folders for name, pattern in _VERSION_FILES.items())
    found = (re.search(pattern, read_text(file), re.MULTILINE) for file, pattern in files)
    return JavaVersions(preferred=next((int(match[1]) for match in found if match), None))


def of_failed_build(log: str, major: int) -> JavaVersions:
    """Return the JDKs that the errors of javac, Maven, its enforcer or Gradle ask for. `major` is the one that ran."""
    levels = re.findall(rf"invalid (?:target|source) release:? {_NUMBER}( with --enable-preview)?", log)
    levels += re.findall(rf"(?:release version|option) {_NUMBER}() (?:not|is no longer) supported", log)
    ranges = [for_level(int(level), preview=bool(preview)) for level, preview in levels]
    ranges += map(of_maven_range, re.findall(r"Detected JDK.* allowed range (\S+?)\.?\s*$", log, re.MULTILINE))
    least = [*map(int, re.findall(r"requires (?:JVM|Java|at least JVM runtime version) (\d+)", log))]
    newer = re.findall(r"(?:class file has wrong version|Runtime \(class file version) (\d+)", log)
    least += [int(version) - _FIRST_CLASS_VERSION for version in newer]
    least += [9] if "invalid flag: --release" in log else []
    ranges += [JavaVersions(most=major - 1)] if "Unsupported class file major version" in log else []
    # From 16, the JDK shuts an old Gradle or Lombok out of javac's classes.
    ranges += [JavaVersions(most=15)] if re.search(r"IllegalAccessError.* module jdk\.compiler", log) else []
    # From 15, a TreeMap notices what an old bnd does to it.
    ranges += (
        [JavaVersions(most=14)] if re.search(r"(bundle|bnd).*plugin.*ConcurrentModificationException", log) else []
    )
    return all_of([*ranges, *map(JavaVersions, least)])


def read_text(file: Path) -> str:
    """Return a build file's text, or nothing if there is no such file."""
    return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""

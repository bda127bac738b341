"""A project's modules that have benchmarks."""

from typing import Literal

from msgspec import Struct

GRADLE_SETTINGS = ("settings.gradle", "settings.gradle.kts")
GRADLE_FILES = ("build.gradle", "build.gradle.kts", *GRADLE_SETTINGS)
Tool = Literal["maven", "gradle"]


class BenchmarkFile(Struct, frozen=True):
    """A source file, by its path in the project. `names` holds its benchmarks' likely names, and some wrong ones."""

    path: str
    names: list[str]


class Module(Struct, frozen=True):
    """A folder of the project that is built as one, and the tool that builds it."""

    folder: str
    tool: Tool | None
    files: list[BenchmarkFile]

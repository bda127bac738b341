"""A project's modules that have benchmarks."""

from msgspec import Struct


class BenchmarkFile(Struct, frozen=True):
    """A source file, by its path in the project. `names` holds its benchmarks' likely names, and some wrong ones."""

    path: str
    names: list[str]


class Module(Struct, frozen=True):
    """A folder of the project that is built as one, and the name of the tool that builds it."""

    folder: str
    tool: str | None
    files: list[BenchmarkFile]

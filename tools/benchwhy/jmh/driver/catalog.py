"""The benchmarks of a build, as BenchwhyCatalog.java lists them."""

import re

from msgspec import Struct


class Benchmark(Struct, frozen=True):
    """One benchmark in one mode, with what its annotations declare. None means undeclared.

    `classes` are the benchmark's class, its @State classes and their superclasses.
    """

    name: str
    mode: str
    params: dict[str, list[str]] | None = None
    warmup_count: int | None = None
    warmup_seconds: float | None = None
    measure_count: int | None = None
    measure_seconds: float | None = None
    jvm: str | None = None
    prepend: list[str] | None = None
    flags: list[str] | None = None
    append: list[str] | None = None
    iteration_fixture: bool = False
    classes: list[str] = []
    invocation_fixture: bool = False
    sees_iterations: bool = False  # Whether it has @AuxCounters, or asks JMH about its iterations.
    several_threads: bool = False


class Defaults(Struct, frozen=True):
    """The iterations of a benchmark that declares none. The values here are those of JMH 1.37."""

    warmup_count: int = 5
    warmup_seconds: float = 10
    measure_count: int = 5
    measure_seconds: float = 10
    warmup_shots: int = 0
    measure_shots: int = 1


class Catalog(Struct, frozen=True):
    """A build's benchmarks, and the `flags` that its JMH gives every fork on this JDK."""

    banner: str
    flags: list[str]
    benchmarks: list[Benchmark]
    defaults: Defaults = Defaults()

    @property
    def version(self) -> str:
        """JMH's version, which a careless repackaging can lose."""
        match = re.search(r"\d+\.\d+[\w.-]*", self.banner)
        return match[0] if match else "unknown"

    @property
    def has_compiler_blackholes(self) -> bool:
        """Whether results are consumed for free, as from JMH 1.34 on JDK 17."""
        return "-DcompilerBlackholesEnabled=true" in self.flags

    def is_older_than(self, minor: int) -> bool:
        """Tell whether this is known to be a JMH before 1.`minor`."""
        match = re.match(r"1\.(\d+)", self.version)
        return match is not None and int(match[1]) < minor

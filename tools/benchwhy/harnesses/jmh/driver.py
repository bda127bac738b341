"""Getting a build ready to be driven: benchwhy's Java classes compiled for its JMH, and its catalog read."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from benchwhy import cache, processes
from benchwhy.build import classpath
from benchwhy.build.builder import Build
from benchwhy.build.jdk import Jdk
from benchwhy.errors import FailureError, UserError
from benchwhy.harnesses.jmh.catalog import Catalog

PACKAGE = "org.openjdk.jmh.runner"
_SOURCES = sorted(Path(__file__).with_name("java").glob("*.java"))


@dataclass(frozen=True)
class Harness:
    """A build on a JDK. `flags` and `env` are what this side's forks alone are given."""

    name: str
    build: Build
    jdk: Jdk
    classpath: str
    catalog: Catalog
    hints: Path
    flags: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)


def prepare(name: str, build: Build, jdk: Jdk) -> Harness:
    """Compile the driver, once for each JDK and JMH, and list the build's benchmarks."""
    sources = [source.read_bytes() for source in _SOURCES]
    jmh = classpath.fingerprint(build.classpath, prefix="org/openjdk/jmh/runner/")
    libraries = os.pathsep.join(map(str, build.classpath))

    def compile_driver(folder: Path) -> None:
        done = processes.capture(
            [jdk.tool("javac"), "-proc:none", "-nowarn", "-cp", libraries, "-d", folder, *_SOURCES]
        )
        if done.status != 0:
            raise UserError(f"benchwhy drives JMH 1.17 to 1.37, and cannot drive the one in {name}:\n{done.err[:1000]}")

    driver = cache.made_once(cache.folder("drivers") / cache.key(sources, jdk, jmh), compile_driver)
    everything = f"{libraries}{os.pathsep}{driver}"

    def list_benchmarks(folder: Path) -> None:
        done = processes.capture([jdk.tool("java"), "-cp", everything, f"{PACKAGE}.BenchwhyCatalog", folder])
        if "UnsupportedClassVersionError" in done.err:
            raise UserError(
                f"The classes of {name} are too new for JDK {jdk.version}. "
                f"Choose a newer --java, or build for an older one.\n{done.err.splitlines()[0]}"
            )
        if done.status != 0:
            raise FailureError(f"JMH cannot list the benchmarks of {name} on JDK {jdk.version}:\n{done.err[:1000]}")

    listed = cache.made_once(build.entry / f"catalog-{driver.name}", list_benchmarks)
    catalog = msgspec.json.decode((listed / "catalog.json").read_bytes(), type=Catalog)
    return Harness(name, build, jdk, everything, catalog, listed / "hints")

"""Getting a build ready to be driven: benchwhy's Java classes compiled for its JMH, and its catalog read."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from benchwhy.harnesses.jmh.building.builder import Build
from benchwhy.harnesses.jmh.catalog import Catalog
from benchwhy.jvm import classpath
from benchwhy.model.errors import FailureError, UserError
from benchwhy.system import cache, processes
from benchwhy.system.jdk import JVM_VARIABLES, Jdk

PACKAGE = "org.openjdk.jmh.runner"
_SOURCES = sorted(Path(__file__).with_name("java").glob("*.java"))
# Joining strings with invokedynamic would warm method handles up before a cold single shot.
_JAVAC_FLAGS = ("-proc:none", "-nowarn", "-XDstringConcat=inline")
_OWN_HINTS = ".hotspot_compiler"


@dataclass(frozen=True)
class JmhBuild:
    """A build on a JDK. `flags` and `env` are what this side's forks alone are given."""

    name: str
    build: Build
    jdk: Jdk
    classpath: str
    catalog: Catalog
    hints: Path
    flags: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)


def prepare(name: str, build: Build, jdk: Jdk, flags: list[str], env: dict[str, str]) -> JmhBuild:
    """Compile the driver, once for each JDK and JMH, and list the build's benchmarks.

    JMH's host chooses the blackhole mode and the compiler hints, from its own properties and folder.
    """
    sources = [source.read_bytes() for source in _SOURCES]
    jmh = classpath.fingerprint(build.classpath, prefix="org/openjdk/jmh/runner/")
    libraries = os.pathsep.join(map(str, build.classpath))

    def compile_driver(folder: Path) -> None:
        done = processes.capture([jdk.tool("javac"), *_JAVAC_FLAGS, "-cp", libraries, "-d", folder, *_SOURCES])
        if done.status != 0:
            raise UserError(
                "benchwhy drives JMH 1.17 to 1.37, and cannot drive the one in {name}:\n{err}",
                name=name,
                err=done.err[:1000],
            )

    driver = cache.get_or_make(cache.folder("drivers") / cache.fingerprint(sources, jdk, jmh), compile_driver)
    everything = f"{libraries}{os.pathsep}{driver}"

    properties = [flag for flag in flags if flag.startswith("-Djmh.")]
    hinted = next((folder for folder in (build.workdir, build.project) if (folder / _OWN_HINTS).is_file()), None)
    variables = [(os.environ | env).get(variable) for variable in JVM_VARIABLES]
    choices = cache.fingerprint(properties, variables, hinted and (hinted / _OWN_HINTS).read_bytes())

    def list_benchmarks(folder: Path) -> None:
        argv: list[str | Path] = [
            jdk.tool("java"),
            *properties,
            "-cp",
            everything,
            f"{PACKAGE}.BenchwhyCatalog",
            folder,
        ]
        done = processes.capture(argv, cwd=hinted or build.workdir, env=env)
        if "UnsupportedClassVersionError" in done.err:
            raise UserError(
                "The classes of {name} are too new for JDK {version}. "
                "Choose a newer --java, or build for an older one.\n{splitlines}",
                name=name,
                version=jdk.version,
                splitlines=done.err.splitlines()[0],
            )
        if done.status != 0:
            raise FailureError("list", done.err[:1000], name=name, java=jdk.version)

    listed = cache.get_or_make(build.entry / f"catalog-{driver.name}-{choices}", list_benchmarks)
    catalog = msgspec.json.decode((listed / "catalog.json").read_bytes(), type=Catalog)
    return JmhBuild(name, build, jdk, everything, catalog, listed / "hints", flags, env)

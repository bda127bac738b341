"""The work of JMH's host JVM: listing a build's benchmarks, and resolving each case's settings."""

import functools
import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote_plus

import msgspec

from benchwhy.config.jmh_options import JmhOptions
from benchwhy.jmh.build.builder import ModuleBuild
from benchwhy.jmh.driver import build_options, launchers, project_flags
from benchwhy.jmh.driver.catalog import Catalog
from benchwhy.jmh.driver.launchers import Launchers
from benchwhy.jmh.driver.project_flags import ProjectFlags
from benchwhy.jmh.driver.replies import BenchmarkParams
from benchwhy.jvm import classpath
from benchwhy.model.errors import FailureError, UserError
from benchwhy.system import cache, machine, processes
from benchwhy.system.jdk import JVM_VARIABLES, Jdk

PACKAGE = "org.openjdk.jmh.runner"
_SOURCES = sorted(Path(__file__).with_name("java").glob("*.java"))
# Joining strings with invokedynamic would warm method handles up before a cold single shot.
_JAVAC_FLAGS = ("-proc:none", "-nowarn", "-XDstringConcat=inline")
_PROJECT_HINTS = ".hotspot_compiler"
_JVM_FLAGS = ".hotspotrc"
# The resource from which BenchwhyCatalog.java reads the benchmarks.
_OWN_LIST = "benchwhy.benchmarks"


@dataclass(frozen=True)
class JmhBuild:
    """One module of a side on a JDK, with the driver on its class path.

    `flags` and `env` are for this side alone, and `options` are those of the module's build script. `project_flags` has
    where each benchmark's JVM flags come from.
    """

    name: str
    build: ModuleBuild
    jdk: Jdk
    classpath: str
    catalog: Catalog
    hints: Path
    flags: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    options: JmhOptions = field(default_factory=JmhOptions)
    project_flags: dict[str, list[ProjectFlags]] = field(default_factory=dict)
    launchers: Launchers = field(default_factory=Launchers)  # The head's.

    def options_of(self, benchmark: str) -> dict[str, str]:
        """Return the project's options that JMH resolves against a benchmark's annotations."""
        answer = self.launchers.by_benchmark.get(benchmark)
        return self.options.for_jmh | (build_options.of_launcher(answer).for_jmh if answer else {})

    def flags_of(self, benchmark: str) -> dict[str, list[str]]:
        """Return the project's flags for a benchmark, by their kind. A launcher's replace the build's."""
        return {kind: flags for each in self.project_flags.get(benchmark, ()) for kind, flags in each.taken.items()}

    @property
    def steering_files(self) -> list[bytes | None]:
        """The contents of the files that JMH and the JVM read as flags, though no flag names them."""
        files = (_project_hints(self.build), self.build.workdir / _JVM_FLAGS)
        return [file.read_bytes() if file and file.is_file() else None for file in files]

    @property
    def comparable_env(self) -> dict[str, str]:
        """The variables without the build's own folder, which differs between any two sides."""
        return {name: value.replace(str(self.build.entry), "") for name, value in self.env.items()}


def prepare(
    name: str, build: ModuleBuild, jdk: Jdk, flags: list[str], env: dict[str, str], head: JmhBuild | None = None
) -> JmhBuild:
    """Compile the driver, once for each JDK and JMH, and list the build's benchmarks, with the options of a `head`.

    The listing depends on the properties and the folder, from which JMH chooses the blackhole mode and compiler hints.
    """
    sources = [source.read_bytes() for source in _SOURCES]
    jmh = classpath.fingerprint(build.classpath, prefix="org/openjdk/jmh/runner/")
    libraries = os.pathsep.join(map(str, build.classpath))

    def compile_driver(folder: Path) -> None:
        output = processes.capture([jdk.tool("javac"), *_JAVAC_FLAGS, "-cp", libraries, "-d", folder, *_SOURCES])
        if output.status != 0:
            raise UserError(
                "benchwhy drives JMH 1.17 to 1.37, and cannot drive the one in {name}:\n{output}",
                name=name,
                output=output.err[:1000],
            )

    driver = cache.get_or_make(cache.folder("drivers") / cache.fingerprint(sources, jdk, jmh), compile_driver)
    own_list = _own_list(build)
    env = build.module.env | env
    driver_classpath = os.pathsep.join([libraries, str(driver), str(own_list)])

    properties = [*preview_flags(build), *(flag for flag in flags if flag.startswith("-Djmh."))]
    hints = _project_hints(build)
    variables = [(os.environ | env).get(variable) for variable in JVM_VARIABLES]
    host_settings = cache.discreet_fingerprint(
        own_list.name, build.module.folder, properties, variables, hints and hints.read_bytes()
    )

    def list_benchmarks(folder: Path) -> None:
        argv = [str(jdk.tool("java")), *properties, "-cp", driver_classpath, f"{PACKAGE}.BenchwhyCatalog", str(folder)]
        output = processes.capture(argv, cwd=hints.parent if hints else build.workdir, env=env)
        if "UnsupportedClassVersionError" in output.err:
            raise UserError(
                "The classes of {name} are too new for JDK {version}. "
                "Choose a newer --java, or build for an older one.\n{error}",
                name=name,
                version=jdk.version,
                error=output.err.splitlines()[0],
            )
        if output.status != 0:
            lists = "".join(
                f"\n  {build.classpath[place]}!/{classpath.BENCHMARK_LIST}" for place in build.module.listed
            )
            raise FailureError("list", output.err[:1000] + lists, name=name, java=jdk.version)

    listing = cache.get_or_make(build.entry / f"catalog-{driver.name}-{host_settings}", list_benchmarks)
    catalog = msgspec.json.decode((listing / "catalog.json").read_bytes(), type=Catalog)
    options = head.options if head else build_options.parse(build.module)
    own = launchers.ask(build, jdk, driver_classpath, preview_flags(build))
    followed = head.launchers if head else own
    catalog = build_options.applied(catalog, options, followed)
    of_build = project_flags.usable(build.module.origin, build.module.flags, jdk)
    taken = {benchmark.name: [of_build] for benchmark in catalog.benchmarks}
    for benchmark, answer in launchers.for_flags(own, followed).items():
        taken[benchmark] = [of_build, project_flags.usable(answer.classes[0], answer.flags, jdk)]
    return JmhBuild(
        name, build, jdk, driver_classpath, catalog, listing / "hints", flags, env, options, taken, followed
    )


def preview_flags(build: ModuleBuild) -> list[str]:
    """Return the flag without which no JVM loads a class that has preview features, if the build has any."""
    return ["--enable-preview"] if build.module.preview else []


def _project_hints(build: ModuleBuild) -> Path | None:
    return next(filter(Path.is_file, (build.workdir / _PROJECT_HINTS, build.project / _PROJECT_HINTS)), None)


def _own_list(build: ModuleBuild) -> Path:
    """Return a folder with the module's own benchmarks in one list. JMH would also read those of its dependencies."""
    lists = classpath.benchmark_lists([build.classpath[place] for place in build.module.listed])
    text = b"".join(line + b"\n" for line in sorted({line for listed in lists for line in listed.splitlines()}))
    folder = build.entry / f"list-{cache.fingerprint(text)}"
    return cache.get_or_make(folder, lambda new: (new / _OWN_LIST).write_bytes(text))


def resolve(jmh: JmhBuild, arguments: list[str]) -> BenchmarkParams:
    """Return the settings of the case that BenchwhyHost's arguments name. Each distinct call starts one JVM."""
    java = (str(jmh.jdk.tool("java")), "-XX:TieredStopAtLevel=1", *preview_flags(jmh.build), "-cp", jmh.classpath)
    return _run_host(java, tuple(arguments), jmh.build.workdir, tuple(jmh.env.items()))


@functools.cache
def _run_host(
    java: tuple[str, ...], arguments: tuple[str, ...], workdir: Path, env: tuple[tuple[str, str], ...]
) -> BenchmarkParams:
    with cache.scratch() as folder, machine.on_all_cpus():
        # Encoded, so that the JVM's locale cannot garble a parameter.
        encoded = map(quote_plus, (str(folder), *arguments))
        output = processes.capture([*java, f"{PACKAGE}.BenchwhyHost", *encoded], cwd=workdir, env=dict(env))
        if output.status != 0:
            raise FailureError("plan", (output.err or output.out)[:1000], benchmark=arguments[0])
        params = msgspec.json.decode((folder / "params.json").read_bytes(), type=BenchmarkParams)
        return msgspec.structs.replace(params, plan=(folder / "plan").read_bytes())

"""Building a source into a class path for each module with JMH's benchmarks."""

import os
import sys
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import msgspec

from benchwhy.builds import build_cache, inputs, packed_files, source_checksums, users_folder
from benchwhy.builds.job import Job, Output, settings_advice
from benchwhy.builds.maven import local_repository
from benchwhy.builds.modules import Module
from benchwhy.builds.side_builds import BuildSpec, FinishedJob
from benchwhy.builds.source import Source
from benchwhy.builds.tools import command
from benchwhy.builds.tools.interface import build_tools
from benchwhy.builds.workspace import Workspace
from benchwhy.config.settings import BuildSettings
from benchwhy.jmh.build import annotation_processor, released_copies, stand_ins
from benchwhy.jmh.build.stand_ins import StandIn
from benchwhy.jvm import classpath
from benchwhy.model.errors import UserError
from benchwhy.system import cache
from benchwhy.system.jdk import Jdk

_RESULT_FILE = "build.json"


class ModuleRecord(msgspec.Struct, frozen=True):
    """One module's benchmarks, as they are stored. Its settings for JMH are as in the build tool's Output."""

    folder: str
    classpath: list[str]
    workdir: str
    fingerprint: str
    listed: list[int]  # The places on the class path of the entries whose lists of benchmarks are its own.
    least_java: int  # The JDK for which its classes were compiled.
    preview: bool  # Whether any class has that JDK's preview features.
    built_with: str | None = None
    stand_ins: list[StandIn] = []
    flags: dict[str, list[str]] = {}
    options: list[str] = []
    env: dict[str, str] = {}
    origin: str = ""
    own: list[int] = []  # The places on the class path of its own classes.

    @property
    def published(self) -> list[str]:
        """The downloaded jars that it gets in place of the project's own modules."""
        return [stand_in.jar for stand_in in self.stand_ins]


@dataclass(frozen=True)
class ModuleBuild:
    """A module's benchmarks that are ready to run. `tree` holds their sources.

    `project` is the folder in which the build ran. `external` has the state of the files that it read elsewhere.
    """

    module: ModuleRecord
    entry: Path
    tree: Path | None
    project: Path
    workspace: Workspace
    external: dict[str, str]
    lease: build_cache.Lease
    settings: BuildSettings = field(default_factory=BuildSettings)

    @cached_property
    def classpath(self) -> list[Path]:
        """The module's class path."""
        return list(map(Path, self.module.classpath))

    @property
    def workdir(self) -> Path:
        """The folder in which the benchmarks run."""
        return Path(self.module.workdir)

    def is_intact(self) -> bool:
        """Tell whether the class path is still what was built."""
        outside = [path for path in self.classpath if str(path) in self.external]
        return all(inputs.state(path) == self.external[str(path)] for path in outside)


def spec(source: Source, modules: Sequence[Module], settings: BuildSettings, jdk: Jdk) -> BuildSpec:
    """Return the specification of the build of a source's benchmarks."""

    def make(job: Job) -> Iterator[Path]:
        source_checksums.record(job)
        built = _build(job, jdk, modules)
        (job.entry / _RESULT_FILE).write_bytes(msgspec.json.encode(built))
        entries = {Path(entry) for module in built for entry in module.classpath}
        inside = {path for path in entries if path.resolve().is_relative_to(job.entry)}
        for path in entries - inside:
            job.external.add_file(path)
        # Most of the private repository is Maven's plugins.
        for file in set((job.entry / local_repository.FOLDER).rglob("*.jar")) - inside:
            file.unlink()
        roots = (job.entry / _RESULT_FILE, *sorted(inside))
        return (file for root in roots for file in (root, *root.rglob("*")) if _is_code(file, root))

    key = ("jmh", [module.folder for module in modules])
    return BuildSpec(source, settings, jdk, key, make, opaque=bool(settings.command))


def from_cache(built: FinishedJob) -> list[ModuleBuild]:
    """Return the benchmarks of a finished build, module by module."""
    job = built.job
    modules = msgspec.json.decode((job.entry / _RESULT_FILE).read_bytes(), type=list[ModuleRecord])
    return [
        ModuleBuild(
            module, job.entry, job.tree, job.project, built.workspace, job.external.files, built.lease, job.settings
        )
        for module in modules
    ]


def prebuilt(text: str, project: Path, workdir: str = "") -> ModuleBuild:
    """Return the build of a jar or class path from elsewhere. It stays in place, and runs in a copy of `workdir`."""
    parts = text.split(os.pathsep)
    entries = [path for part in parts if part for path in classpath.matching(Path.cwd(), part)]
    if missing := [part for part in parts if not classpath.matching(Path.cwd(), part)]:
        raise UserError(
            "There is no '{path}'. Name a JMH jar, or a class path with '{sep}' in it.", path=missing[0], sep=os.pathsep
        )
    entries = classpath.expanded(entries)
    for name, label in ((classpath.JMH_RUNNER, "JMH"), (classpath.BENCHMARK_LIST, classpath.BENCHMARK_LIST)):
        if not classpath.holds(entries, name):
            raise UserError(
                "'{jar}' does not hold {item}. Name the runnable jar, or the whole class path.", jar=text, item=label
            )
    folder = (project / workdir).resolve()
    module = _described(Output(entries, folder, own=_with_lists(entries)), preview=False)
    entry = build_cache.entry("prebuilt", module.fingerprint, classpath.fingerprint(entries, classpath.BENCHMARK_LIST))
    lease = build_cache.Lease(entry)
    scratch = ExitStack()
    entry.mkdir(exist_ok=True)
    weakref.finalize(lease, scratch.close)
    neighbours = users_folder.named_neighbours(folder, _texts_with_paths(_with_lists(entries), project))
    copies = users_folder.copied([project.resolve(), folder, *neighbours], scratch.enter_context(cache.scratch()))
    return ModuleBuild(module, entry, None, project, copies, {str(path): inputs.state(path) for path in entries}, lease)


def _texts_with_paths(entries: Sequence[Path], project: Path) -> Iterator[bytes]:
    """Yield what may name the files that a prebuilt jar reads: the command line, the settings, and its own files."""
    yield from map(os.fsencode, sys.argv[1:])
    reader = packed_files.Reader()
    for root in (project / "benchwhy.toml", *entries):
        for file in filter(Path.is_file, (root, *root.rglob("*"))):
            with suppress(packed_files.TooLargeError):
                yield from (data for _, data in reader.contents(file, file.name))


def _build(job: Job, jdk: Jdk, modules: Sequence[Module]) -> list[ModuleRecord]:
    outputs = _run_tools(job, modules)
    with_jmh = [each for each in outputs if classpath.holds(classpath.expanded(each.classpath), classpath.JMH_RUNNER)]
    built = [module for output in with_jmh if (module := _completed(job, jdk, output)).listed]
    # A module that only declares JMH may well have no benchmark yet.
    if built or not (job.settings.command or any(module.files for module in modules)):
        return built
    if not with_jmh:
        raise UserError(
            "JMH is not on the class path that {name} built. The log is {log}\n{advice}",
            name=job.name,
            log=job.log,
            advice=settings_advice(),
        )
    raise UserError(
        "The build of {name} made no META-INF/BenchmarkList, so JMH's annotation processor did not run. "
        "Give the compiler jmh-generator-annprocess, or name the profile that does. The log is {log}",
        name=job.name,
        log=job.log,
    )


def none_found(name: str) -> UserError:
    """Return the error for a side in which no benchmark was found."""
    return UserError(
        "No source file of {name} has a JMH @Benchmark. "
        "Check --project. For another harness, set [harness] in benchwhy.toml.",
        name=name,
    )


def _run_tools(job: Job, modules: Sequence[Module]) -> list[Output]:
    settings = job.settings
    likeliest = [module for module in modules if module.files] or modules
    only = likeliest[0] if len(likeliest) == 1 else None
    if settings.command:
        command.run(job, settings.command)
        return [command.find_output(job, only)]
    if not modules:
        raise none_found(job.name)
    if not any(module.tool for module in modules):
        raise UserError(
            "The benchmarks of {name} have no pom.xml, build.gradle or build.sbt. {advice}",
            name=job.name,
            advice=settings_advice(),
        )
    by_tool = ((tool, [each for each in modules if each.tool == name]) for name, tool in build_tools().items())
    made = ((tool, output) for tool, members in by_tool if members for output in tool.build(job, members))
    outputs = [replace(output, origin=output.origin or tool.name) for tool, output in made]
    if settings.jar or settings.classpath:
        return [command.find_output(job, only)]
    released_copies.check(
        job, list(dict.fromkeys(entry for output in outputs for entry in output.packed or output.classpath))
    )
    return outputs


def _completed(job: Job, jdk: Jdk, output: Output) -> ModuleRecord:
    """Return a module with its benchmarks generated, if the build has not done that."""
    entries = classpath.expanded(output.classpath)
    folder = (job.project / output.module).resolve()
    made = [entry for entry in entries if entry.is_relative_to(job.tree)]
    # Of a class path that the user names, all that the build made counts, and else whatever has a list.
    own = output.own or _with_lists(made) or [entry for entry in made if entry.is_relative_to(folder)]
    preview = any(has_preview for _, has_preview in classpath.class_versions(made))
    if own and not classpath.benchmark_lists(own) and annotation_processor.is_among(entries):
        generated = annotation_processor.generate(job, jdk, entries, own, folder, preview=preview)
        entries = [*entries, generated]
        own = [*own, generated]
    if not (output.own or classpath.benchmark_lists(own)):
        own = _with_lists(entries)
    workdir = job.project / job.settings.workdir if job.settings.workdir else output.workdir
    if not workdir.is_dir():
        raise UserError(
            "{name} has no folder '{path}'. Check workdir in benchwhy.toml.", name=job.name, path=job.settings.workdir
        )
    module = _described(replace(output, classpath=entries, workdir=workdir.resolve(), own=own), preview=preview)
    return msgspec.structs.replace(module, built_with=jdk.version, stand_ins=stand_ins.of(job, output))


def _described(output: Output, *, preview: bool) -> ModuleRecord:
    entries = output.classpath
    with_lists = _with_lists(output.own)
    # A jar may also hold a dependency's classes for a later JDK, which are loaded only there.
    versions = classpath.class_versions([entry for entry in output.own if entry.is_dir()])
    versions |= classpath.class_versions([entry for entry in output.own if entry.is_file()], "_jmhTest.class")
    return ModuleRecord(
        output.module,
        list(map(str, entries)),
        str(output.workdir),
        classpath.fingerprint(entries),
        listed=[place for place, entry in enumerate(entries) if entry in with_lists],
        least_java=max((major for major, _ in versions), default=0),
        preview=preview or any(has_preview for _, has_preview in versions),
        flags=output.flags,
        options=output.options,
        env=output.env,
        origin=output.origin,
        own=[place for place, entry in enumerate(entries) if entry in output.own],
    )


def _with_lists(entries: Sequence[Path]) -> list[Path]:
    return [entry for entry in entries if classpath.benchmark_lists([entry])]


def _is_code(file: Path, root: Path) -> bool:
    """Tell whether a file is code. A benchmark may write to the other files in a folder of its class path."""
    return file == root or file.suffix == ".class" or file.parent.name == "META-INF"

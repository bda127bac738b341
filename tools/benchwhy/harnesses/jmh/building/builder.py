"""From a source to a class path with JMH's benchmarks on it."""

import os
import weakref
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import msgspec

from benchwhy.builds import build_cache, inputs, workspace
from benchwhy.builds.job import Job, Output
from benchwhy.builds.modules import Module
from benchwhy.builds.reuse import BuildSpec, Built
from benchwhy.builds.source import Source
from benchwhy.builds.tools import command, gradle, maven
from benchwhy.builds.workspace import Workspace
from benchwhy.config.settings import BuildSettings
from benchwhy.harnesses.jmh.building import annotation_processor
from benchwhy.harnesses.jmh.building.discovery import NOT_JMH
from benchwhy.jvm import classpath
from benchwhy.model.errors import UserError
from benchwhy.system import cache
from benchwhy.system.jdk import Jdk

_RESULT = "build.json"


class _Finished(msgspec.Struct):
    classpath: list[str]
    workdir: str
    fingerprint: str
    published: list[str] = []
    flags: dict[str, list[str]] = {}


@dataclass(frozen=True)
class Build:
    """Benchmarks that are ready to run. `tree` holds their sources, and `flags` are the build's for their JVM.

    `project` is the folder in which the build ran. `external` has the state of the files that it read elsewhere.
    """

    entry: Path
    tree: Path | None
    classpath: list[Path]
    project: Path
    workdir: Path
    workspace: Workspace
    fingerprint: str
    external: dict[str, str]
    published: list[str]
    flags: dict[str, list[str]]
    lease: build_cache.Lease

    def is_intact(self) -> bool:
        """Tell whether the class path is still what was built."""
        outside = [path for path in self.classpath if str(path) in self.external]
        return all(inputs.state(path) == self.external[str(path)] for path in outside)


def spec(source: Source, module: Module | None, settings: BuildSettings, jdk: Jdk) -> BuildSpec:
    """Return how to build a source's benchmarks."""

    def make(job: Job) -> Iterator[Path]:
        finished = _make(job, jdk, module)
        (job.entry / _RESULT).write_bytes(msgspec.json.encode(finished))
        entries = list(map(Path, finished.classpath))
        inside = [path for path in entries if path.resolve().is_relative_to(job.entry)]
        for path in set(entries) - set(inside):
            job.external.add_file(path)
        # Most of the private repository is Maven's plugins.
        for file in set((job.entry / maven.REPOSITORY).rglob("*.jar")) - set(inside):
            file.unlink()
        return (
            file for path in (job.entry / _RESULT, *inside) for file in (path, *path.rglob("*")) if _is_code(file, path)
        )

    return BuildSpec(source, settings, jdk, ("jmh", module and module.folder), make, opaque=bool(settings.command))


def opened(built: Built) -> Build:
    """Return the benchmarks of a finished build."""
    job = built.job
    finished = msgspec.json.decode((job.entry / _RESULT).read_bytes(), type=_Finished)
    return Build(
        entry=job.entry,
        tree=job.tree,
        classpath=list(map(Path, finished.classpath)),
        project=job.project,
        workdir=Path(finished.workdir),
        workspace=built.workspace,
        fingerprint=finished.fingerprint,
        external=job.external.files,
        published=finished.published,
        flags=finished.flags,
        lease=built.lease,
    )


def prebuilt(text: str, project: Path, workdir: str = "") -> Build:
    """Take a jar or a class path that was built elsewhere. It is used where it lies, in a copy of its folder."""
    parts = text.split(os.pathsep)
    entries = [found for part in parts if part for found in classpath.matching(Path.cwd(), part)]
    if missing := [part for part in parts if not classpath.matching(Path.cwd(), part)]:
        raise UserError(
            "There is no '{missing}'. Name a JMH jar, or a class path with '{pathsep}' in it.",
            missing=missing[0],
            pathsep=os.pathsep,
        )
    entries = classpath.expanded(entries)
    for name, what in ((classpath.JMH_RUNNER, "JMH"), (classpath.BENCHMARK_LIST, classpath.BENCHMARK_LIST)):
        if not classpath.holds(entries, name):
            raise UserError(
                "'{text}' does not hold {what}. Name the runnable jar, or the whole class path.", text=text, what=what
            )
    fingerprint = classpath.fingerprint(entries)
    entry = build_cache.entry("prebuilt", fingerprint, classpath.fingerprint(entries, classpath.BENCHMARK_LIST))
    lease, scratch = build_cache.Lease(entry), ExitStack()
    entry.mkdir(exist_ok=True)
    weakref.finalize(lease, scratch.close)
    return Build(
        entry=entry,
        tree=None,
        classpath=entries,
        project=project,
        workdir=(project / workdir).resolve(),
        workspace=workspace.of_users_folder((project / workdir).resolve(), scratch.enter_context(cache.scratch())),
        fingerprint=fingerprint,
        external={str(path): inputs.state(path) for path in entries},
        published=[],
        flags={},
        lease=lease,
    )


def _make(job: Job, jdk: Jdk, module: Module | None) -> _Finished:
    output = _run(job, module)
    entries = classpath.expanded(output.classpath)
    if module and annotation_processor.is_needed(entries):
        entries.append(annotation_processor.generate(job, jdk, entries, (job.project / module.folder).resolve()))
    if not classpath.holds(entries, classpath.JMH_RUNNER):
        raise UserError("JMH is not on the class path that {name} built. The log is {log}", name=job.name, log=job.log)
    if not classpath.holds(entries, classpath.BENCHMARK_LIST):
        raise UserError(
            "The build of {name} made no {benchmark_list}, so JMH's annotation processor did not run. "
            "Give the compiler jmh-generator-annprocess, or name the profile that does. The log is {log}",
            name=job.name,
            benchmark_list=classpath.BENCHMARK_LIST,
            log=job.log,
        )
    workdir = job.project / job.settings.workdir if job.settings.workdir else output.workdir
    if not workdir.is_dir():
        raise UserError(
            "{name} has no folder '{workdir}'. Check workdir in benchwhy.toml.",
            name=job.name,
            workdir=job.settings.workdir,
        )
    fingerprint = classpath.fingerprint(entries)
    return _Finished(list(map(str, entries)), str(workdir.resolve()), fingerprint, job.published, output.flags)


def _run(job: Job, module: Module | None) -> Output:
    if job.settings.command:
        return command.build(job, job.settings.command, module)
    if module is None:
        raise UserError("No source file of {name} has a JMH @Benchmark. {not_jmh}", name=job.name, not_jmh=NOT_JMH)
    if module.tool is None:
        raise UserError(
            "The benchmarks of {name} have no pom.xml or build.gradle. "
            "Set command under [build] in benchwhy.toml; `benchwhy init` writes an example.",
            name=job.name,
        )
    output = maven.build(job, module) if module.tool == "maven" else gradle.build(job, module)
    return command.find_output(job, module) if job.settings.jar or job.settings.classpath else output


def _is_code(file: Path, part: Path) -> bool:
    """A benchmark may write to the other files in a folder of its class path."""
    return file == part or file.suffix == ".class" or file.parent.name == "META-INF"

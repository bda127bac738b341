"""Building a source into a class path with JMH's benchmarks on it."""

import os
import weakref
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import msgspec

from benchwhy.builds import build_cache, inputs, workspace
from benchwhy.builds.job import Job, Output
from benchwhy.builds.maven import local_repository
from benchwhy.builds.modules import Module
from benchwhy.builds.reuse import BuildSpec, CachedBuild
from benchwhy.builds.source import Source
from benchwhy.builds.tools import command
from benchwhy.builds.tools.interface import build_tools
from benchwhy.builds.workspace import Workspace
from benchwhy.config.settings import BuildSettings
from benchwhy.harnesses.jmh.building import annotation_processor
from benchwhy.jvm import classpath
from benchwhy.model.errors import UserError
from benchwhy.system import cache
from benchwhy.system.jdk import Jdk

_RESULT_FILE = "build.json"


class _BuildResult(msgspec.Struct):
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
    """Return the specification of the build of a source's benchmarks."""

    def make(job: Job) -> Iterator[Path]:
        result = _build(job, jdk, module)
        (job.entry / _RESULT_FILE).write_bytes(msgspec.json.encode(result))
        entries = list(map(Path, result.classpath))
        inside = [path for path in entries if path.resolve().is_relative_to(job.entry)]
        for path in set(entries) - set(inside):
            job.external.add_file(path)
        # Most of the private repository is Maven's plugins.
        for file in set((job.entry / local_repository.FOLDER).rglob("*.jar")) - set(inside):
            file.unlink()
        roots = (job.entry / _RESULT_FILE, *inside)
        return (file for root in roots for file in (root, *root.rglob("*")) if _is_code(file, root))

    return BuildSpec(source, settings, jdk, ("jmh", module and module.folder), make, opaque=bool(settings.command))


def from_cache(built: CachedBuild) -> Build:
    """Return the benchmarks of a finished build."""
    job = built.job
    result = msgspec.json.decode((job.entry / _RESULT_FILE).read_bytes(), type=_BuildResult)
    return Build(
        entry=job.entry,
        tree=job.tree,
        classpath=list(map(Path, result.classpath)),
        project=job.project,
        workdir=Path(result.workdir),
        workspace=built.workspace,
        fingerprint=result.fingerprint,
        external=job.external.files,
        published=result.published,
        flags=result.flags,
        lease=built.lease,
    )


def prebuilt(text: str, project: Path, workdir: str = "") -> Build:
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


def _build(job: Job, jdk: Jdk, module: Module | None) -> _BuildResult:
    output = _run_tool(job, module)
    entries = classpath.expanded(output.classpath)
    if module and annotation_processor.is_needed(entries):
        entries.append(annotation_processor.generate(job, jdk, entries, (job.project / module.folder).resolve()))
    if not classpath.holds(entries, classpath.JMH_RUNNER):
        raise UserError("JMH is not on the class path that {name} built. The log is {log}", name=job.name, log=job.log)
    if not classpath.holds(entries, classpath.BENCHMARK_LIST):
        raise UserError(
            "The build of {name} made no META-INF/BenchmarkList, so JMH's annotation processor did not run. "
            "Give the compiler jmh-generator-annprocess, or name the profile that does. The log is {log}",
            name=job.name,
            log=job.log,
        )
    workdir = job.project / job.settings.workdir if job.settings.workdir else output.workdir
    if not workdir.is_dir():
        raise UserError(
            "{name} has no folder '{path}'. Check workdir in benchwhy.toml.", name=job.name, path=job.settings.workdir
        )
    fingerprint = classpath.fingerprint(entries)
    return _BuildResult(list(map(str, entries)), str(workdir.resolve()), fingerprint, job.published, output.flags)


def _run_tool(job: Job, module: Module | None) -> Output:
    if job.settings.command:
        command.run(job, job.settings.command)
        return command.find_output(job, module)
    if module is None:
        raise UserError(
            "No source file of {name} has a JMH @Benchmark. "
            "Check --project. For another harness, set [harness] in benchwhy.toml.",
            name=job.name,
        )
    if module.tool is None:
        raise UserError(
            "The benchmarks of {name} have no pom.xml or build.gradle. "
            "Set command under [build] in benchwhy.toml; `benchwhy init` writes an example.",
            name=job.name,
        )
    output = build_tools()[module.tool].build(job, module)
    return command.find_output(job, module) if job.settings.jar or job.settings.classpath else output


def _is_code(file: Path, root: Path) -> bool:
    """Tell whether a file is code. A benchmark may write to the other files in a folder of its class path."""
    return file == root or file.suffix == ".class" or file.parent.name == "META-INF"

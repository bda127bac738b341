"""Builds, cached by content, JDK and settings."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from benchwhy import cache
from benchwhy.build import classpath, custom, generator, gradle, maven, shelf
from benchwhy.build.jdk import Jdk
from benchwhy.build.job import Job, Output
from benchwhy.build.source import Source
from benchwhy.build.survey import NOT_JMH, Module
from benchwhy.errors import UserError
from benchwhy.settings import BuildSettings

# Raise this when a change here means that the builds in users' caches must be made again.
_RECIPE = 3


class _Finished(msgspec.Struct):
    classpath: list[str]
    workdir: str
    fingerprint: str
    borrowed: str
    published: list[str] = []
    flags: dict[str, list[str]] = {}


@dataclass(frozen=True)
class Build:
    """Benchmarks that are ready to run. `tree` holds their sources, and `flags` are the build's for their JVM.

    `borrowed` tells the state of those files on the class path that lie outside the cache. `project` is the
    folder in which the build ran.
    """

    entry: Path
    tree: Path | None
    classpath: list[Path]
    project: Path
    workdir: Path
    fingerprint: str
    borrowed: str
    published: list[str]
    flags: dict[str, list[str]]
    lease: shelf.Lease

    def is_intact(self) -> bool:
        """Tell whether the class path is still what was built."""
        return self.borrowed == _borrowed(self.classpath, self.entry)


def build(source: Source, module: Module | None, settings: BuildSettings, jdk: Jdk) -> Build:
    """Build a source in a folder of its own, unless that has been done."""
    entry = shelf.entry(_RECIPE, source.content, source.project, module and module.folder, settings, jdk)
    tree, marker = entry / "tree", entry / "build.json"

    def make() -> Iterator[Path]:
        source.export(tree)
        finished = _make(Job(source.name, entry, tree, tree / source.project, jdk, settings), jdk, module)
        marker.write_bytes(msgspec.json.encode(finished))
        own = [path for path in map(Path, finished.classpath) if path.resolve().is_relative_to(entry)]
        return (file for path in (marker, *own) for file in (path, *path.rglob("*")) if _is_code(file, path))

    def read() -> _Finished:
        return msgspec.json.decode(marker.read_bytes(), type=_Finished)

    lease = shelf.stock(entry, make, lambda: read().borrowed == _borrowed(list(map(Path, read().classpath)), entry))
    return _opened(read(), entry, tree, tree / source.project, lease)


def prebuilt(text: str, workdir: Path) -> Build:
    """Take a jar or a class path that was built elsewhere. It is used where it lies."""
    parts = text.split(os.pathsep)
    entries = [found for part in parts if part for found in classpath.matching(Path.cwd(), part)]
    if missing := [part for part in parts if not classpath.matching(Path.cwd(), part)]:
        raise UserError(f"There is no '{missing[0]}'. Name a JMH jar, or a class path with '{os.pathsep}' in it.")
    entries = classpath.expanded(entries)
    for name, what in ((classpath.JMH_RUNNER, "JMH"), (classpath.BENCHMARK_LIST, classpath.BENCHMARK_LIST)):
        if not classpath.holds(entries, name):
            raise UserError(f"'{text}' does not hold {what}. Name the runnable jar, or the whole class path.")
    fingerprint = classpath.fingerprint(entries)
    entry = shelf.entry(_RECIPE, "prebuilt", fingerprint, classpath.fingerprint(entries, classpath.BENCHMARK_LIST))
    lease = shelf.Lease(entry)
    entry.mkdir(exist_ok=True)
    finished = _Finished(list(map(str, entries)), str(workdir), fingerprint, _borrowed(entries, entry))
    return _opened(finished, entry, None, workdir, lease)


def _opened(finished: _Finished, entry: Path, tree: Path | None, project: Path, lease: shelf.Lease) -> Build:
    paths, workdir = [Path(path) for path in finished.classpath], Path(finished.workdir)
    return Build(
        entry,
        tree,
        paths,
        project,
        workdir,
        finished.fingerprint,
        finished.borrowed,
        finished.published,
        finished.flags,
        lease,
    )


def _make(job: Job, jdk: Jdk, module: Module | None) -> _Finished:
    output = _run(job, module)
    entries = classpath.expanded(output.classpath)
    if module and generator.is_needed(entries):
        entries.append(generator.generate(job, jdk, entries, (job.project / module.folder).resolve()))
    if not classpath.holds(entries, classpath.JMH_RUNNER):
        raise UserError(f"JMH is not on the class path that {job.name} built. The log is {job.log}")
    if not classpath.holds(entries, classpath.BENCHMARK_LIST):
        raise UserError(
            f"The build of {job.name} made no {classpath.BENCHMARK_LIST}, so JMH's annotation processor did not run. "
            f"Give the compiler jmh-generator-annprocess, or name the profile that does. The log is {job.log}"
        )
    workdir = job.project / job.settings.workdir if job.settings.workdir else output.workdir
    if not workdir.is_dir():
        raise UserError(f"{job.name} has no folder '{job.settings.workdir}'. Check workdir in benchwhy.toml.")
    fingerprint, borrowed = classpath.fingerprint(entries), _borrowed(entries, job.entry)
    return _Finished(list(map(str, entries)), str(workdir), fingerprint, borrowed, job.published, output.flags)


def _run(job: Job, module: Module | None) -> Output:
    if job.settings.command:
        return custom.build(job, job.settings.command, module)
    if module is None:
        raise UserError(f"No source file of {job.name} has a JMH @Benchmark. {NOT_JMH}")
    if module.tool is None:
        raise UserError(
            f"The benchmarks of {job.name} have no pom.xml or build.gradle. "
            "Set command under [build] in benchwhy.toml; `benchwhy init` writes an example."
        )
    output = maven.build(job, module) if module.tool == "maven" else gradle.build(job, module)
    return custom.find_output(job, module) if job.settings.jar or job.settings.classpath else output


def _is_code(file: Path, part: Path) -> bool:
    """A benchmark may write to the other files in a folder of its class path."""
    return file == part or file.suffix == ".class" or file.parent.name == "META-INF"


def _borrowed(entries: list[Path], entry: Path) -> str:
    """A snapshot in a shared repository can be replaced, or a dependency removed, after the build."""
    states: list[object] = []
    for path in entries:
        if not path.exists():
            states.append(None)
        elif not path.resolve().is_relative_to(entry):
            states.append(
                classpath.fingerprint([path]) if path.is_dir() else (path.stat().st_size, path.stat().st_mtime_ns)
            )
    return cache.key(states)

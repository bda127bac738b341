"""Builds, cached by content, JDK and settings."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import msgspec

from benchwhy import cache
from benchwhy.build import classpath, custom, maven
from benchwhy.build.jdk import Jdk
from benchwhy.build.job import Job
from benchwhy.build.source import Source
from benchwhy.errors import UserError
from benchwhy.settings import BuildSettings

# Raise this when a change here means that the builds in users' caches must be made again.
_RECIPE = 1


@dataclass(frozen=True)
class Build:
    """Benchmarks that are ready to run. `tree` holds their sources."""

    entry: Path
    tree: Path
    classpath: list[Path]
    workdir: Path
    fingerprint: str
    published: list[str]


class _Finished(msgspec.Struct):
    """Written last, so an entry without it is a build that failed or was interrupted."""

    classpath: list[str]
    workdir: str
    fingerprint: str
    published: list[str] = []


def build(source: Source, settings: BuildSettings, jdk: Jdk) -> Build:
    """Build a source in a folder of its own, unless that has been done."""
    entry = cache.folder("builds") / cache.key(_RECIPE, source.content, source.project, settings, jdk)
    tree, marker = entry / "tree", entry / "build.json"
    with cache.lock(entry):
        finished = msgspec.json.decode(marker.read_bytes(), type=_Finished) if marker.exists() else None
        if finished is None or not all(Path(path).exists() for path in finished.classpath):
            shutil.rmtree(entry, ignore_errors=True)
            entry.mkdir()
            source.export(tree)
            finished = _make(Job(source.name, entry, tree, tree / source.project, jdk, settings))
            unfinished = marker.with_suffix(".part")
            unfinished.write_bytes(msgspec.json.encode(finished))
            unfinished.replace(marker)
    paths = [Path(path) for path in finished.classpath]
    return Build(entry, tree, paths, Path(finished.workdir), finished.fingerprint, finished.published)


def _make(job: Job) -> _Finished:
    if job.settings.command:
        entries, workdir = custom.build(job, job.settings.command)
    elif any(job.project.glob("pom.xml")) or any(job.project.glob("*/pom.xml")):
        entries, workdir = maven.build(job)
        if job.settings.jar:
            entries, workdir = custom.find_output(job)
    else:
        raise UserError(
            f"The project has no pom.xml in {job.name}. Check --project, or set command under [build] in benchwhy.toml."
        )
    if not classpath.holds(entries, classpath.BENCHMARK_LIST, classpath.JMH_RUNNER):
        raise UserError(
            f"The build of {job.name} made no {classpath.BENCHMARK_LIST}, so JMH's annotation processor did not run. "
            f"Name jmh-generator-annprocess in the compiler's annotationProcessorPaths. The log is {job.log}"
        )
    return _Finished([str(entry) for entry in entries], str(workdir), classpath.fingerprint(entries), job.published)

"""Building the benchmarks of a Maven project."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchwhy.builds.job import Job, Output
from benchwhy.builds.modules import Module
from benchwhy.builds.tools import local_repository, maven_extension, pom
from benchwhy.builds.tools.local_repository import PrivateRepository
from benchwhy.jvm import classpath

DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
REPOSITORY = "repository"
_EXTENSIONS = re.compile(r"-Dmaven\.ext\.class\.path=(\S+)")
_CLASSPATH_FILE = "target/benchwhy.classpath"
# Checks and by-products that change no class, but take time and can fail a work in progress.
_SKIPPED = (
    "maven.javadoc",
    "maven.source",
    "gpg",
    "jacoco",
    "rat",
    "checkstyle",
    "spotbugs",
    "spotless.check",
    "pmd",
    "cpd",
    "japicmp",
    "cyclonedx",
    "spdx",
)


@contextmanager
def own_repository(job: Job) -> Iterator[PrivateRepository]:
    """Lend the job a private local repository, and afterwards record what Maven took from the user's."""
    artifacts = pom.own_artifacts(job.tree, job.settings.properties)
    repository = PrivateRepository(job.entry / REPOSITORY, local_repository.users(job.project), artifacts)
    job.external.add_named_settings(local_repository.users_options(job.project), job.project)
    try:
        yield repository
    finally:
        shared = repository.share_downloads()
    local_repository.record_reads(job.entry / REPOSITORY, job.external, shared)
    job.published.extend(repository.published_jars())


def repository_options(job: Job) -> list[str]:
    """Return the options that give Maven the job's private repository, and the extension that fills it."""
    has_maven = shutil.which("mvn") or next(job.tree.rglob("mvnw"), None)
    extension = maven_extension.obtain(job.jdk) if has_maven else None
    extensions = [*_EXTENSIONS.findall(local_repository.users_options(job.project))[:1], str(extension)]
    return [
        f"-Dmaven.repo.local={job.entry / REPOSITORY}",
        *([f"-Dmaven.ext.class.path={os.pathsep.join(dict.fromkeys(extensions))}"] if extension else []),
    ]


def build(job: Job, found: Module) -> Output:
    """Build the module with all that it needs of the project."""
    module = pom.place(job.tree, (job.project / found.folder).resolve())
    with own_repository(job):
        options = ["-B", *repository_options(job), *_options(job, module)]
        for other in module.needs:
            job.run([*job.launcher("mvnw", "mvn", other), *options, "install"], cwd=other)
        cwd = module.root
        maven = [*job.launcher("mvnw", "mvn", cwd), *options]
        if cwd != module.folder:
            maven += ["-pl", module.folder.relative_to(cwd), "-am"]
        target = module.folder / "target"
        if module.bundled:
            job.run([*maven, "package"], cwd=cwd)
            if jar := classpath.runnable_jar(sorted(target.glob("*.jar"))):
                return Output([jar], module.folder)
        # In one invocation with `package`, the sibling modules resolve to this build's own jars.
        listing = [f"{DEPENDENCY_PLUGIN}:build-classpath", f"-Dmdep.outputFile={_CLASSPATH_FILE}"]
        job.run([*maven, "package", *listing], cwd=cwd)
    listed = os.fsdecode((module.folder / _CLASSPATH_FILE).read_bytes()).strip().split(os.pathsep)
    entries = [target / "test-classes", target / "classes", *(Path(entry) for entry in listed if entry)]
    # Maven's plugins use released versions of some projects, such as Commons Lang.
    job.published[:] = [jar for jar in job.published if jar in {entry.name for entry in entries}]
    return Output([entry for entry in entries if entry.exists()], module.folder)


def _options(job: Job, module: pom.Place) -> list[str]:
    skipped = [*_SKIPPED, "exec"] if module.profile_runs_jmh else _SKIPPED
    profiles = dict.fromkeys(module.profiles + job.settings.profiles)
    return [
        "-DskipTests",
        *(f"-D{plugin}.skip=true" for plugin in skipped),
        *(f"-P{profile}" for profile in profiles),
        *job.settings.definitions("-D"),
    ]

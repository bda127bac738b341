"""Building the benchmarks of a Maven project."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchwhy.builds.job import Job, Output
from benchwhy.builds.maven import extension, local_repository, pom
from benchwhy.builds.maven.local_repository import PrivateRepository
from benchwhy.builds.maven.outputs import CLASSPATH_FILE
from benchwhy.builds.maven.reactor import Reactor
from benchwhy.builds.modules import Module
from benchwhy.builds.tools.interface import BuildTool
from benchwhy.jvm import classpath

DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
_EXTENSIONS = re.compile(r"-Dmaven\.ext\.class\.path=(\S+)")
# Checks and by-products that change no class, but take time and can fail a work in progress.
_CHECKS = ("jacoco", "rat", "checkstyle", "spotbugs", "spotless.check", "pmd", "cpd", "japicmp")
_BY_PRODUCTS = ("maven.javadoc", "maven.source", "gpg", "cyclonedx", "spdx")


@contextmanager
def private_repository(job: Job) -> Iterator[PrivateRepository]:
    """Yield the job's private local repository, and afterwards record what Maven took from the user's."""
    artifacts = pom.project_artifacts(job.tree, job.settings.properties)
    folder = job.entry / local_repository.FOLDER
    repository = PrivateRepository(folder, local_repository.user_repository(job.project), artifacts)
    job.external.add_named_settings(local_repository.users_options(job.project), job.project)
    try:
        yield repository
    finally:
        shared = repository.share_downloads()
    local_repository.record_reads(folder, job.external, shared)
    job.published.extend(repository.published_jars())


def repository_options(job: Job) -> list[str]:
    """Return the options that give Maven the job's private repository, and the extension that fills it."""
    options = [f"-Dmaven.repo.local={job.entry / local_repository.FOLDER}"]
    has_maven = shutil.which("mvn") or next(job.tree.rglob("mvnw"), None)
    if has_maven and (jar := extension.compiled_jar(job.jdk)):
        extensions = [*_EXTENSIONS.findall(local_repository.users_options(job.project))[:1], str(jar)]
        options.append(f"-Dmaven.ext.class.path={os.pathsep.join(dict.fromkeys(extensions))}")
    return options


def build(job: Job, module: Module) -> Output:
    """Build a module and the project's other modules that it depends on."""
    folder = (job.project / module.folder).resolve()
    reactor = Reactor(job, folder)
    output = _build(job, folder, reactor)
    reactor.finish()
    return output


def _build(job: Job, folder: Path, reactor: Reactor) -> Output:
    plan, target = pom.build_plan(job.tree, folder), folder / "target"
    with private_repository(job):
        options = ["-B", *repository_options(job), *_options(job, plan)]
        for upstream in plan.needs:
            reactor.run([job.launcher("mvnw", "mvn", upstream), *options, "install"], upstream)
        maven = [job.launcher("mvnw", "mvn", plan.root), *options]
        if plan.root != folder:
            maven += ["-pl", folder.relative_to(plan.root), "-am"]
        if plan.makes_uber_jar:
            reactor.run([*maven, "package"], plan.root)
            if jar := classpath.runnable_jar(sorted(target.glob("*.jar"))):
                return Output([jar], folder)
        # In one invocation with `package`, the sibling modules resolve to this build's own jars.
        listing = [f"{DEPENDENCY_PLUGIN}:build-classpath", f"-Dmdep.outputFile={CLASSPATH_FILE}"]
        reactor.run([*maven, "package", *listing], plan.root)
    listed = os.fsdecode((folder / CLASSPATH_FILE).read_bytes()).strip().split(os.pathsep)
    entries = [target / "test-classes", target / "classes", *(Path(entry) for entry in listed if entry)]
    # Maven's plugins use released versions of some projects, such as Commons Lang.
    job.published[:] = [jar for jar in job.published if jar in {entry.name for entry in entries}]
    return Output([entry for entry in entries if entry.exists()], folder)


def _options(job: Job, plan: pom.BuildPlan) -> list[str]:
    plugins = [*_CHECKS, *_BY_PRODUCTS, *(["exec"] if plan.profile_runs_jmh else [])]
    profiles = [f"-P{profile}" for profile in dict.fromkeys(plan.profiles + job.settings.profiles)]
    return ["-DskipTests", *(f"-D{plugin}.skip=true" for plugin in plugins), *profiles, *job.settings.definitions("-D")]


TOOL = BuildTool("maven", ("pom.xml",), {"target": ("pom.xml",)}, build, has_file_per_module=True, priority=1)

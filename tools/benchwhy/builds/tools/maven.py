"""Building the benchmarks of a Maven project."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from benchwhy.builds.job import Job, Output, settings_advice
from benchwhy.builds.maven import (
    build_plan,
    declared_java,
    extension,
    local_repository,
    module_output,
    pinned_versions,
    pom,
)
from benchwhy.builds.maven.build_plan import Planner, Step
from benchwhy.builds.maven.local_repository import PrivateRepository
from benchwhy.builds.maven.pom import Coordinates, Pom
from benchwhy.builds.maven.reactor import Reactor
from benchwhy.builds.modules import Module
from benchwhy.builds.tools.interface import BuildTool
from benchwhy.jvm import classpath
from benchwhy.model.errors import UserError

DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
_EXTENSIONS = re.compile(r"-Dmaven\.ext\.class\.path=(\S+)")
# Checks and by-products that change no class, but take time and can fail a work in progress.
_CHECKS = ("jacoco", "rat", "checkstyle", "spotbugs", "pmd", "cpd", "japicmp")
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


def build(job: Job, modules: Sequence[Module]) -> list[Output]:
    """Build some modules and the project's other modules that they depend on."""
    folders = {job.folder_of(module): module for module in modules}
    planner = Planner(job.tree, job.settings.properties_as_text())
    reactor = Reactor(job, folders.keys())
    installed: dict[Coordinates, str] = {}
    with private_repository(job):
        for step in planner.steps(list(folders)):
            if step.is_installed and all(module.coordinates in installed for module in step.modules):
                continue
            options = [*_options(job, step, planner), *_version_options(job, step, installed)]
            built = reactor.run(_command(job, step, options), step.top.folder)
            installed |= {module.coordinates: module.version for module in built if step.is_installed}
    outputs = [_output(job, module, planner.pom(folder), reactor) for folder, module in folders.items()]
    reactor.finish()
    return outputs


def _command(job: Job, step: Step, options: list[str]) -> list[str | Path]:
    top = step.top
    argv: list[str | Path] = [job.launcher("mvnw", "mvn", top.folder), "-B", *repository_options(job), *options]
    if step.modules != [top]:
        argv += ["-pl", ",".join(os.path.relpath(module.folder, top.folder) for module in step.selected), "-am"]
    return [*argv, "install" if step.is_installed else "package"]


def _options(job: Job, step: Step, planner: Planner) -> list[str]:
    profiles = step.profiles + [name for name in job.settings.profiles if planner.takes_profile(step, name)]
    skips = (f"-D{plugin}.skip=true" for plugin in (*_CHECKS, *_BY_PRODUCTS))
    return ["-DskipTests", *skips, *(f"-P{name}" for name in dict.fromkeys(profiles)), *job.settings.definitions("-D")]


def _version_options(job: Job, step: Step, installed: Mapping[Coordinates, str]) -> list[str]:
    """Have a step use the versions that this build makes, and return the options that this takes."""
    own = {module.coordinates for module in step.reactor}
    kept = job.settings.properties
    outside = {name: version for name, version in installed.items() if name not in own}
    properties = pinned_versions.repin(build_plan.needed(step.modules, step.reactor), outside, kept)
    for module in () if step.is_installed else step.modules:
        properties |= pinned_versions.repin([module], pinned_versions.stale_siblings(module, step.reactor), kept)
    return [f"-D{name}={version}" for name, version in properties.items()]


def _output(job: Job, module: Module, written: Pom, reactor: Reactor) -> Output:
    """Return a module's runnable jar, or else its classes and its dependencies."""
    if written.folder not in reactor.finished:
        raise UserError(
            "Maven did not tell the class path of {module}. The log is {log}\n{advice}",
            module=module.folder,
            log=job.log,
            advice=settings_advice(),
        )
    built, dependencies = reactor.finished[written.folder]
    output = module_output.of(job, module, written, built, dependencies)
    if module.files and not classpath.benchmark_lists(output.own):
        return replace(output, classpath=[*output.classpath, *_missing_generator(job, dependencies)])
    return output


def _missing_generator(job: Job, dependencies: Sequence[Path]) -> list[Path]:
    """Return JMH's annotation processor, for a module that leaves the generating of benchmarks to some other step."""
    name = "jmh-generator-annprocess"
    cores = [file for file in dependencies if file.match("org/openjdk/jmh/jmh-core/*/*.jar")]
    if not cores or any(file.name.startswith(name) for file in dependencies):
        return []
    version = cores[0].parent.name
    jar = local_repository.user_repository(job.project) / f"org/openjdk/jmh/{name}/{version}/{name}-{version}.jar"
    folder = job.entry / "generator"
    folder.mkdir(exist_ok=True)
    if jar.is_file():
        shutil.copy(jar, folder)
    else:
        goal = [f"{DEPENDENCY_PLUGIN}:copy", f"-Dartifact=org.openjdk.jmh:{name}:{version}", "-DoutputDirectory=."]
        job.run([job.launcher("mvnw", "mvn", job.project), "-B", *goal], cwd=folder)
    return [folder / jar.name]


TOOL = BuildTool(
    "maven",
    ("pom.xml",),
    {"target": ("pom.xml",)},
    build,
    declared_java.of_modules,
    declared_java.of_wrapper,
    download_folders=(".m2/repository", ".m2/wrapper"),
    has_file_per_module=True,
    priority=2,
)

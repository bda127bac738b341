"""Building with the user's own command."""

import os
import re
import shlex
import shutil
from pathlib import Path

from benchwhy.builds.job import Job, Output
from benchwhy.builds.maven import local_repository
from benchwhy.builds.modules import Module, folders_upward
from benchwhy.builds.tools import gradle, maven
from benchwhy.jvm import classpath
from benchwhy.model.errors import UserError


def run(job: Job, command: str | list[str]) -> None:
    """Run a shell line, or a list of arguments. With none, only get Maven ready for the benchmarks' own command."""
    argv = ["sh", "-c", command] if isinstance(command, str) else command
    job.external.add_named_settings(" ".join(argv), job.project)
    with maven.private_repository(job) as repository:
        if gradle.reads_maven_repository(job.tree):
            repository.copy_installed()
            job.external.volatile = True
        _configure_maven(job)
        if argv:
            job.run(argv, env=environment(job))


def environment(job: Job) -> dict[str, str]:
    """Return the variables that give any Gradle this build's properties, and any Maven or Gradle its repository."""
    env = {f"ORG_GRADLE_PROJECT_{name}": value for name, value in job.settings.properties_as_text().items()}
    options = maven.repository_options(job)
    env["GRADLE_OPTS"] = " ".join([os.environ.get("GRADLE_OPTS", ""), *gradle.NO_DAEMONS, shlex.quote(options[0])])
    return env | _maven_variables(options)


def find_output(job: Job, module: Module | None) -> Output:
    """Return a build's output: the class path that the settings name, or else a runnable jar."""
    settings = job.settings
    name = settings.module or (module.folder if module else "")
    folder = (job.project / name).resolve()
    for pattern in settings.classpath:
        if not classpath.matching(job.project, pattern):
            raise UserError(
                "The build of {name} left no '{pattern}'. Check classpath under [build] in benchwhy.toml. "
                "The log is {log}",
                name=job.name,
                pattern=pattern,
                log=job.log,
            )
    if entries := [entry for pattern in settings.classpath for entry in classpath.matching(job.project, pattern)]:
        return Output(entries, folder, name)
    pattern = settings.jar or "**/*.jar"
    roots = [job.project] if settings.jar else [folder, job.project]
    jar = next(filter(None, (classpath.runnable_jar(classpath.matching(root, pattern)) for root in roots)), None)
    if jar is None:
        raise UserError(
            "The build of {name} left no '{pattern}' that holds JMH and META-INF/BenchmarkList. "
            "Check command, and jar or classpath, under [build] in benchwhy.toml. The log is {log}",
            name=job.name,
            pattern=pattern,
            log=job.log,
        )
    jar_module = next((parent for parent in jar.parents if (parent / "src").is_dir()), folder)
    return Output([jar], jar_module if module is None and jar_module.is_relative_to(job.project) else folder, name)


def _configure_maven(job: Job) -> None:
    """Put the properties into .mvn/maven.config. MAVEN_OPTS would lose to the POM, and MAVEN_ARGS needs Maven 3.9."""
    candidates = (folder / ".mvn" for folder in folders_upward(job.project, job.tree))
    nearest = next(filter(Path.is_dir, candidates), job.project / ".mvn")
    definitions = job.settings.definitions("-D")
    for config in (folder / "maven.config" for folder in {nearest, *job.project.rglob(".mvn")}):
        if config.is_file() or (definitions and next(job.tree.rglob("pom.xml"), None)):
            options = os.fsdecode(config.read_bytes()) if config.is_file() else ""
            # Of two definitions there, some versions of Maven take the first.
            for name in job.settings.properties:
                options = re.sub(rf"(?<!\S)-D{re.escape(name)}(=\S*)?(?!\S)", "", options)
            lines = [*local_repository.without_repository_option(options).splitlines(), *definitions]
            if config.parent.is_symlink():  # It may lead to the user's own files.
                linked = config.parent.resolve()
                config.parent.unlink()
                shutil.copytree(linked, config.parent)
            config.parent.mkdir(exist_ok=True)
            config.unlink(missing_ok=True)
            config.touch(0o600)  # A property may be a password.
            config.write_bytes(os.fsencode("".join(f"{line}\n" for line in lines if line.strip())))


def _maven_variables(options: list[str]) -> dict[str, str]:
    """Return the variables that get options to any Maven that the command starts.

    MAVEN_OPTS and MAVEN_ARGS are split at spaces, while the JVM itself understands quotes in JAVA_TOOL_OPTIONS.
    """
    names = ("MAVEN_ARGS", "MAVEN_OPTS")
    env = {name: local_repository.without_repository_option(os.environ.get(name, "")) for name in names}
    if any(" " in option for option in options):
        return env | {"JAVA_TOOL_OPTIONS": f"{os.environ.get('JAVA_TOOL_OPTIONS', '')} {shlex.join(options)}"}
    return {name: " ".join([value, *options]) for name, value in env.items()}

"""Building with the user's own command."""

import os
import re
import shlex
from pathlib import Path

from benchwhy.builds.job import Job, Output
from benchwhy.builds.modules import Module
from benchwhy.builds.tools import gradle, local_repository, maven
from benchwhy.jvm import classpath
from benchwhy.model.errors import UserError


def build(job: Job, command: str | list[str], module: Module | None) -> Output:
    """Run the command, and find what it made."""
    run(job, command)
    return find_output(job, module)


def run(job: Job, command: str | list[str]) -> None:
    """Run a shell line, or a list of arguments. With none, only get Maven ready for the benchmarks' own command."""
    argv = ["sh", "-c", command] if isinstance(command, str) else command
    job.external.add_named_settings(" ".join(argv), job.project)
    with maven.own_repository(job) as repository:
        if gradle.reads_maven_repository(job.tree):
            repository.copy_installed()
            job.external.volatile = True
        _configure_maven(job)
        if argv:
            job.run(argv, env=environment(job))


def environment(job: Job) -> dict[str, str]:
    """Return the variables that give any Gradle this build's properties, and any Maven or Gradle its repository."""
    env = {f"ORG_GRADLE_PROJECT_{name}": value for name, value in job.settings.spelled().items()}
    options = maven.repository_options(job)
    env["GRADLE_OPTS"] = " ".join([os.environ.get("GRADLE_OPTS", ""), *gradle.NO_DAEMONS, shlex.quote(options[0])])
    return env | _for_maven(options)


def find_output(job: Job, module: Module | None) -> Output:
    """Look for the class path that the settings name, or else for a runnable jar."""
    settings = job.settings
    folder = (job.project / (settings.module or (module.folder if module else ""))).resolve()
    for pattern in settings.classpath:
        if not classpath.matching(job.project, pattern):
            raise UserError(
                "The build of {name} left no '{pattern}'. Check classpath under [build] in benchwhy.toml. "
                "The log is {log}",
                name=job.name,
                pattern=pattern,
                log=job.log,
            )
    if settings.classpath:
        return Output([found for each in settings.classpath for found in classpath.matching(job.project, each)], folder)
    pattern = settings.jar or "**/*.jar"
    places = [job.project] if settings.jar else [folder, job.project]
    jar = next(filter(None, (classpath.runnable_jar(classpath.matching(place, pattern)) for place in places)), None)
    if jar is None:
        raise UserError(
            "The build of {name} left no '{pattern}' that holds JMH and {benchmark_list}. "
            "Check command, and jar or classpath, under [build] in benchwhy.toml. The log is {log}",
            name=job.name,
            pattern=pattern,
            benchmark_list=classpath.BENCHMARK_LIST,
            log=job.log,
        )
    holder = next((above for above in jar.parents if (above / "src").is_dir()), folder)
    return Output([jar], holder if module is None and holder.is_relative_to(job.project) else folder)


def _configure_maven(job: Job) -> None:
    """A property in MAVEN_OPTS would lose to the POM's own, and Maven reads MAVEN_ARGS only from 3.9."""
    above = (folder / ".mvn" for folder in (job.project, *job.project.parents) if folder.is_relative_to(job.tree))
    nearest = next(filter(Path.is_dir, above), job.project / ".mvn")
    definitions = job.settings.definitions("-D")
    for config in (folder / "maven.config" for folder in {nearest, *job.project.rglob(".mvn")}):
        if config.is_file() or definitions:
            own = os.fsdecode(config.read_bytes()) if config.is_file() else ""
            # Of two definitions there, some versions of Maven take the first.
            for name in job.settings.properties:
                own = re.sub(rf"(?<!\S)-D{re.escape(name)}(=\S*)?(?!\S)", "", own)
            lines = [*local_repository.without_choice(own).splitlines(), *definitions]
            config.parent.mkdir(exist_ok=True)
            config.unlink(missing_ok=True)
            config.write_bytes(os.fsencode("".join(f"{line}\n" for line in lines if line.strip())))


def _for_maven(options: list[str]) -> dict[str, str]:
    """Return the variables that get options to any Maven that the command starts.

    MAVEN_OPTS and MAVEN_ARGS are split at spaces, while the JVM itself understands quotes in JAVA_TOOL_OPTIONS.
    """
    env = {name: local_repository.without_choice(os.environ.get(name, "")) for name in ("MAVEN_ARGS", "MAVEN_OPTS")}
    if any(" " in option for option in options):
        return env | {"JAVA_TOOL_OPTIONS": f"{os.environ.get('JAVA_TOOL_OPTIONS', '')} {shlex.join(options)}"}
    return {name: " ".join([value, *options]) for name, value in env.items()}

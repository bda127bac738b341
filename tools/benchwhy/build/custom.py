"""Building with the user's own command."""

import os
import shlex
from pathlib import Path

from benchwhy.build import classpath, local_repository, maven
from benchwhy.build.job import Job
from benchwhy.errors import UserError


def build(job: Job, command: str | list[str]) -> tuple[list[Path], Path]:
    """Run the command, and return the benchmarks' class path and their working folder."""
    argv = ["sh", "-c", command] if isinstance(command, str) else command
    with maven.own_repository(job) as repository:
        for config in job.project.glob(".mvn/maven.config"):
            config.write_bytes(os.fsencode(local_repository.without_choice(os.fsdecode(config.read_bytes()))))
        job.run(argv, env=_isolating(repository))
    return find_output(job)


def find_output(job: Job) -> tuple[list[Path], Path]:
    """Look for the runnable jar that a command has left."""
    folder = job.project / (job.settings.module or "")
    pattern = job.settings.jar or "**/*.jar"
    jar = classpath.runnable_jar(_matches(job.project if job.settings.jar else folder, pattern))
    if jar is None:
        raise UserError(
            f"The build of {job.name} left no '{pattern}' that holds JMH and {classpath.BENCHMARK_LIST}. "
            f"Check command and jar under [build] in benchwhy.toml. The log is {job.log}"
        )
    module = next((above for above in jar.parents if (above / "src").is_dir()), folder)
    return [jar], module if module.is_relative_to(job.project) else folder


def _matches(folder: Path, pattern: str) -> list[Path]:
    return [Path(pattern)] if Path(pattern).is_absolute() else sorted(folder.glob(pattern))


def _isolating(repository: str) -> dict[str, str]:
    """Get the option to any Maven that the command starts.

    MAVEN_OPTS and MAVEN_ARGS are split at spaces, while the JVM itself understands quotes in JAVA_TOOL_OPTIONS.
    """
    env = {name: local_repository.without_choice(os.environ.get(name, "")) for name in ("MAVEN_ARGS", "MAVEN_OPTS")}
    if " " in repository:
        return env | {"JAVA_TOOL_OPTIONS": f"{os.environ.get('JAVA_TOOL_OPTIONS', '')} {shlex.quote(repository)}"}
    return env | {"MAVEN_OPTS": f"{env['MAVEN_OPTS']} {repository}"}

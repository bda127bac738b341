"""Building with the user's own command."""

import os
import shlex

from benchwhy.build import classpath, gradle, local_repository, maven
from benchwhy.build.job import Job, Output
from benchwhy.build.survey import Module
from benchwhy.errors import UserError


def build(job: Job, command: str | list[str], module: Module | None) -> Output:
    """Run the command, and find what it made."""
    argv = ["sh", "-c", command] if isinstance(command, str) else command
    # Gradle makes a project property of each of these, and Maven a property of each -D.
    env = {f"ORG_GRADLE_PROJECT_{name}": value for name, value in job.settings.spelled().items()}
    env["GRADLE_OPTS"] = " ".join([os.environ.get("GRADLE_OPTS", ""), *gradle.NO_DAEMONS])
    with maven.own_repository(job) as repository:
        for config in job.project.glob(".mvn/maven.config"):
            config.write_bytes(os.fsencode(local_repository.without_choice(os.fsdecode(config.read_bytes()))))
        job.run(argv, env=env | _for_maven([repository, *job.settings.definitions("-D")]))
    return find_output(job, module)


def find_output(job: Job, module: Module | None) -> Output:
    """Look for the class path that the settings name, or else for a runnable jar."""
    settings = job.settings
    folder = (job.project / (settings.module or (module.folder if module else ""))).resolve()
    for pattern in settings.classpath:
        if not classpath.matching(job.project, pattern):
            raise UserError(
                f"The build of {job.name} left no '{pattern}'. "
                f"Check classpath under [build] in benchwhy.toml. The log is {job.log}"
            )
    if settings.classpath:
        return Output([found for each in settings.classpath for found in classpath.matching(job.project, each)], folder)
    pattern = settings.jar or "**/*.jar"
    places = [job.project] if settings.jar else [folder, job.project]
    jar = next(filter(None, (classpath.runnable_jar(classpath.matching(place, pattern)) for place in places)), None)
    if jar is None:
        raise UserError(
            f"The build of {job.name} left no '{pattern}' that holds JMH and {classpath.BENCHMARK_LIST}. "
            f"Check command, and jar or classpath, under [build] in benchwhy.toml. The log is {job.log}"
        )
    holder = next((above for above in jar.parents if (above / "src").is_dir()), folder)
    return Output([jar], holder if module is None and holder.is_relative_to(job.project) else folder)


def _for_maven(options: list[str]) -> dict[str, str]:
    """Get the options to any Maven that the command starts.

    MAVEN_OPTS and MAVEN_ARGS are split at spaces, while the JVM itself understands quotes in JAVA_TOOL_OPTIONS.
    """
    env = {name: local_repository.without_choice(os.environ.get(name, "")) for name in ("MAVEN_ARGS", "MAVEN_OPTS")}
    if any(" " in option for option in options):
        return env | {"JAVA_TOOL_OPTIONS": f"{os.environ.get('JAVA_TOOL_OPTIONS', '')} {shlex.join(options)}"}
    return env | {"MAVEN_OPTS": " ".join([env["MAVEN_OPTS"], *options])}

"""What the workflows must know of a project: its JDKs, its build tools and its size."""

import math
from collections.abc import Sequence
from pathlib import Path

from benchwhy.builds.modules import Module
from benchwhy.builds.tools.interface import build_tools
from benchwhy.ci.workflows import Setup
from benchwhy.config import quantities
from benchwhy.config.settings import Project
from benchwhy.jmh.build import jdk_choice
from benchwhy.measure.budget import DEFAULT_SECONDS

# The releases with long-term support, in the order of choice.
_USUAL_JDKS = (17, 21, 25, 11, 8)
# The only ones for which sbt has images.
_JDKS_OF_SBT_IMAGES = (17, 21, 25)
# About as many as a nightly job can measure, with a few cases for each.
_METHODS_PER_SHARD, _MOST_SHARDS = 30, 16


def of(project: Project, root: Path, modules: Sequence[Module], build_java: str | None, system: str) -> Setup:
    """Return the setup for a project in the repository at `root`. `modules` are those with JMH's benchmarks."""
    settings, tools = project.settings, build_tools()
    wanted = jdk_choice.declared(modules, wrapper=settings.build.wrapper)
    fitting = (major for major in (wanted.preferred, wanted.toolchain, *_USUAL_JDKS) if major and major in wanted)
    named = build_java or str(settings.build.java or "")
    builder = int(named) if named.isdigit() else next(fitting, wanted.least)
    java = max(builder, wanted.toolchain or 0)
    in_folder = (
        name for name, tool in tools.items() if any((project.folder / file).exists() for file in tool.build_files)
    )
    used = sorted({module.tool for module in modules if module.tool}) or list(in_folder)
    needed = {builder, wanted.toolchain or java}
    if system == "gitlab" and "sbt" in used:
        java = next((major for major in _JDKS_OF_SBT_IMAGES if major >= java), _JDKS_OF_SBT_IMAGES[-1])
        needed = needed if named or wanted.toolchain or java not in wanted else {java}
    methods = sum(len({name.rpartition(".")[2] for name in file.names}) for each in modules for file in each.files)
    return Setup(
        project=project.home.relative_to(root).as_posix(),
        java=str(java),
        build_java=" ".join(str(major) for major in sorted(needed - {java})),
        tools=["go"] if project.harness == "go" else used,
        budget_minutes=math.ceil(quantities.seconds(settings.budget or DEFAULT_SECONDS, "budget") / 60),
        nightly_shards=min(_MOST_SHARDS, max(1, math.ceil(methods / _METHODS_PER_SHARD))),
        has_submodules=(root / ".gitmodules").is_file(),
        image=_image(project, used).format(java),
    )


def _image(project: Project, tools: Sequence[str]) -> str:
    """Return a container image with the project's build tool, and a place for the JDK's version."""
    if project.harness == "go":
        return "golang:1"
    if "sbt" in tools:
        return "sbtscala/scala-sbt:eclipse-temurin-{}_1.x"
    # Gradle's images for old JDKs have too old a Python, so one is used only where there is no wrapper.
    needs_gradle = "gradle" in tools and not (project.folder / "gradlew").is_file()
    return "gradle:jdk{}" if needs_gradle else "maven:3-eclipse-temurin-{}"

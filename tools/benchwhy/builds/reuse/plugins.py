"""What is known about Maven's plugins. Each is named by its artifactId, less `maven` and `plugin`."""

import re
from collections.abc import Iterable
from enum import IntEnum, auto

# No build runs these goals. They pass or fail, add comments, or hide a jar's classes from any class path. The enforcer
# is not among them, since it says best that a machine or a JDK cannot build the project.
_NEEDLESS = {
    "animal-sniffer": "check",
    "apache-rat": "check",
    "bnd-baseline": "baseline",
    "bundle": "baseline",
    "checkstyle": "check",
    "dependency": "analyze analyze-only analyze-dep-mgt analyze-duplicate",
    "duplicate-finder": "check",
    "forbiddenapis": "check testCheck",
    "japicmp": "cmp",
    "license": "check check-file-header format update-file-header",
    "modernizer": "modernizer",
    "pmd": "check cpd-check",
    "revapi": "check check-fork",
    "spotbugs": "check",
    "spring-boot": "repackage",
    "xml": "check-format validate",
}
# Every goal of these lays out the sources, or checks their layout.
_FORMATTERS = re.compile(r"format|fmt|spotless|prettier|ktlint|impsort|sortpom|tidy|editorconfig")
# These check, document or publish. Nothing that they read reaches a class path.
_BYSTANDERS = (
    "animal-sniffer|apache-rat|central-publishing|checkstyle|cyclonedx|deploy|duplicate-finder|enforcer|failsafe"
    "|findbugs|forbiddenapis|gpg|install|japicmp|javadoc|modernizer|nexus-staging|pmd|scalastyle|scalatest"
    "|site|source|spdx|spotbugs|surefire"
)
# These read only their module, its dependencies, and the paths and artifacts that their configuration names.
_PREDICTABLE = (
    "antlr3|antlr4|avro|bnd|build-helper|bundle|clean|compiler|dependency|directory|flatten"
    "|jacoco|jandex|jar|javacc|kotlin|license|moditect|module-info|protobuf|remote-resources|replacer|resources"
    "|scala|shade|templating|toolchains"
)
# These run the project's own programs or scripts, which may read anything.
_SCRIPTING = "antrun|beanshell|exec|frontend|gmaven|gmavenplus|groovy|hawtjni|native|cmake|rust|scripting"
_SCRIPTING_GOALS = {"scala:run", "scala:script", "build-helper:bsh-property"}
# A build stops at `package`, or at `install` for a separate project.
_IRRELEVANT_PHASE = re.compile(r"none|(pre-|post-)?(clean|site)|(site-)?deploy")
_LATE_PHASE = re.compile(r"(pre-|post-)?integration-test|verify|install")
_TEST_COMPILERS = {"compiler:testCompile", "kotlin:test-compile", "kotlin:test-kapt", "scala:testCompile"}
# These read no dependency, or only as javac does. The bundle plugin's other goals can copy a dependency's classes.
_API_READERS = "build-helper|clean|compiler|flatten|jar|module-info|resources"
_COPIERS = {"dependency:copy-dependencies", "dependency:unpack-dependencies"}
_COMPILER_EXTENSION = re.compile(r"processor|-Xplugin|compilerId|executable|javaagent|<dependency>|>@", re.IGNORECASE)
# Ant gets at dependencies through the references and properties that Maven gives it, or in a script of its own.
_ANT_DEPENDENCIES = re.compile(
    r"classpath|dependenc|maven\.?project|localRepo|\$\{[^}]*:|<(ant|subant|import|include file|script\w*|groovy)\b",
    re.IGNORECASE,
)


class Reach(IntEnum):
    """How much of its module's dependencies a goal reads, besides those that its settings name."""

    API = auto()
    CODE = auto()  # All of a dependency, unless only the tests have it.
    EVERYTHING = auto()


def runs_in(phase: str, *, installing: bool) -> bool:
    """Tell whether an execution may run in a build. One with no phase may."""
    return not _IRRELEVANT_PHASE.fullmatch(phase) and (installing or not _LATE_PHASE.fullmatch(phase))


def is_needless(goal: str) -> bool:
    """Tell whether a goal gives the benchmarks nothing, so that a build can leave it out."""
    plugin, _, name = _short(goal).partition(":")
    return name in _NEEDLESS.get(plugin, "").split() or bool(_FORMATTERS.search(plugin))


def is_bystander(goal: str) -> bool:
    """Tell whether a goal has no effect on the code that is built."""
    return is_needless(goal) or _is_among(goal, _BYSTANDERS)


def is_trusted(goal: str, trusted: Iterable[str]) -> bool:
    """Tell whether a goal is in the user's list of plugins and goals, whose names may be whole or short."""
    short = _short(goal)
    return not {short, short.partition(":")[0]}.isdisjoint(map(_short, trusted))


def is_predictable(goal: str) -> bool:
    """Tell whether the effective POM shows all that a goal reads."""
    return is_bystander(goal) or (_is_among(goal, _PREDICTABLE) and not runs_scripts(goal))


def runs_scripts(goal: str) -> bool:
    """Tell whether a goal runs the project's own programs."""
    return _is_among(goal, _SCRIPTING) or _short(goal) in _SCRIPTING_GOALS


def compiles_tests(goal: str) -> bool:
    """Tell whether a goal only compiles tests."""
    return _short(goal) in _TEST_COMPILERS


def copies_dependencies(goal: str) -> bool:
    """Tell whether a goal copies or unpacks some of its module's dependencies."""
    return _short(goal) in _COPIERS


def packs_dependencies(goal: str, xml: str) -> bool:
    """Tell whether a goal may copy any dependency, even one of the tests. `xml` has the goal's settings."""
    is_selective = re.search(r"<includeArtifactIds>[^<$]+<", xml) and not re.search(r"<includeArtifactIds(/>|><)", xml)
    return (copies_dependencies(goal) and not is_selective) or _is_among(goal, "assembly")


def reach(goal: str, xml: str) -> Reach:
    """Return how much of the dependencies a goal reads. `xml` has the goal's settings."""
    if _is_among(goal, "antrun"):
        return Reach.EVERYTHING if _ANT_DEPENDENCIES.search(xml) else Reach.API
    if _is_among(goal, "hawtjni|shade") or (_is_among(goal, "compiler") and _COMPILER_EXTENSION.search(xml)):
        return Reach.CODE
    if copies_dependencies(goal):
        return Reach.EVERYTHING if packs_dependencies(goal, xml) else Reach.API
    is_known = is_bystander(goal) or _is_among(goal, _API_READERS) or _short(goal) == "bundle:manifest"
    return Reach.API if is_known and not runs_scripts(goal) else Reach.EVERYTHING


def installs(goal: str) -> bool:
    """Tell whether a goal puts files into the local repository."""
    return _is_among(goal, "install")


def _is_among(goal: str, names: str) -> bool:
    return _short(goal).partition(":")[0] in names.split("|")


def _short(goal: str) -> str:
    return re.sub(r"^maven-|(-maven)?-plugin(?=:|$)", "", goal)

"""What is known about Maven's plugins. Each is named by its artifactId, less `maven` and `plugin`."""

import re

# These check, document or publish. Nothing that they read reaches a class path.
_BYSTANDERS = (
    "animal-sniffer|apache-rat|central-publishing|checkstyle|cyclonedx|deploy|duplicate-finder|enforcer|failsafe"
    "|findbugs|forbiddenapis|gpg|install|japicmp|javadoc|modernizer|nexus-staging|pmd|revapi|scalastyle|scalatest"
    "|site|source|spdx|spotbugs|surefire"
)
# These read only their module, its dependencies, and the paths and artifacts that their configuration names.
_PREDICTABLE = (
    "antlr3|antlr4|avro|bnd|build-helper|bundle|clean|compiler|dependency|directory|flatten|fmt|formatter|impsort"
    "|jacoco|jandex|jar|javacc|kotlin|license|moditect|protobuf|remote-resources|replacer|resources|scala|shade"
    "|sortpom|spotless|templating|toolchains"
)
# These run the project's own programs or scripts, which may read anything.
_SCRIPTING = "antrun|beanshell|exec|frontend|gmaven|gmavenplus|groovy|hawtjni|native|cmake|rust|scripting"
_SCRIPTING_GOALS = {"scala:run", "scala:script", "build-helper:bsh-property"}
# A build stops at `package`, or at `install` for a separate project.
_IRRELEVANT_PHASE = re.compile(r"none|(pre-|post-)?(clean|site)|(site-)?deploy")
_LATE_PHASE = re.compile(r"(pre-|post-)?integration-test|verify|install")
_TEST_COMPILERS = {"compiler:testCompile", "kotlin:test-compile", "kotlin:test-kapt", "scala:testCompile"}


def runs_in(phase: str, *, installing: bool) -> bool:
    """Tell whether an execution may run in a build. One with no phase may."""
    return not _IRRELEVANT_PHASE.fullmatch(phase) and (installing or not _LATE_PHASE.fullmatch(phase))


def is_bystander(plugin: str) -> bool:
    """Tell whether a plugin, or one of its goals, has no effect on the code that is built."""
    return _is_among(plugin, _BYSTANDERS)


def is_predictable(goal: str) -> bool:
    """Tell whether the effective POM shows all that a goal reads."""
    return _is_among(goal, f"{_BYSTANDERS}|{_PREDICTABLE}") and not runs_scripts(goal)


def runs_scripts(goal: str) -> bool:
    """Tell whether a goal runs the project's own programs."""
    return _is_among(goal, _SCRIPTING) or _short(goal) in _SCRIPTING_GOALS


def compiles_tests(goal: str) -> bool:
    """Tell whether a goal only compiles tests."""
    return _short(goal) in _TEST_COMPILERS


def may_use_tests(goal: str) -> bool:
    """Tell whether a goal may run or pack the test class path on the way to the main artifact."""
    copies = _short(goal) in {"dependency:copy-dependencies", "dependency:unpack-dependencies"}
    return copies or runs_scripts(goal) or _is_among(goal, "assembly")


def installs(goal: str) -> bool:
    """Tell whether a goal puts files into the local repository."""
    return _is_among(goal, "install")


def _is_among(goal: str, names: str) -> bool:
    return _short(goal).partition(":")[0] in names.split("|")


def _short(goal: str) -> str:
    return re.sub(r"^maven-|(-maven)?-plugin(?=:|$)", "", goal)

"""The JDKs that POMs declare: through the compiler's language level, preview features and the enforcer's range."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from benchwhy.builds import java_versions
from benchwhy.builds.java_versions import JavaVersions
from benchwhy.builds.maven import build_plan
from benchwhy.builds.maven.pom import Pom, find, text, texts

_MAVEN_4 = JavaVersions(17)
_FIRST_WITH_RELEASE = 9


def of_modules(tree: Path, folders: Sequence[Path]) -> list[JavaVersions]:
    """Return the JDKs that can build each module, with all that it needs."""
    planner = build_plan.Planner(tree, {})

    def needed(folder: Path) -> Iterator[Pom]:
        return (pom for step in planner.steps([folder]) for pom in build_plan.needed(step.modules, step.reactor))

    return [java_versions.all_of(each for pom in needed(folder) for each in _declared(pom)) for folder in folders]


def of_wrapper(folders: Sequence[Path]) -> JavaVersions:
    """Return the JDKs on which the wrapper's Maven runs."""
    settings = (java_versions.read_text(folder / ".mvn/wrapper/maven-wrapper.properties") for folder in folders)
    return _MAVEN_4 if "/apache-maven-4." in next(filter(None, settings), "") else JavaVersions()


def _declared(pom: Pom) -> Iterator[JavaVersions]:
    roots = [each.root for each in pom.lineage]
    for root in roots:
        ranges = map(pom.value, texts(root, "build//requireJavaVersion/version"))
        yield from (java_versions.of_maven_range(each) for each in ranges if "${" not in each)
    if text(pom.root, "modelVersion").startswith("4.1"):
        yield _MAVEN_4
    if text(pom.root, "packaging") == "pom":
        return
    plugins = (plugin for root in roots for plugin in find(root, "build//plugin"))
    compilers = [plugin for plugin in plugins if text(plugin, "artifactId") == "maven-compiler-plugin"]

    def setting(name: str) -> str:
        configured = (text(compiler, f"configuration/{name}") for compiler in compilers)
        return pom.value(next(filter(None, configured), f"${{maven.compiler.{name}}}"))

    release = java_versions.level_of(setting("release"))
    levels = [release] if release else [java_versions.level_of(setting(name)) for name in ("source", "target")]
    arguments = [pom.value(each) for compiler in compilers for each in texts(compiler, "configuration//*")]
    preview = setting("enablePreview") == "true" or any("--enable-preview" in each for each in arguments)
    # A profile that a JDK switches on may set another level for it.
    adapts = any(texts(root, "profiles/profile/activation/jdk") for root in roots)
    for versions in (java_versions.for_level(level, preview=preview) for level in levels if level):
        yield JavaVersions(versions.least) if adapts and not preview else versions
    if release and not adapts:
        yield JavaVersions(_FIRST_WITH_RELEASE)

"""What a module's effective POM says about the inputs of its build."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from benchwhy.builds.maven import jmh_starts
from benchwhy.builds.maven.pom import Coordinates, Element
from benchwhy.builds.modules import folders_upward
from benchwhy.builds.reuse import plugins
from benchwhy.system import cache

# Stands for the build's own folder, whose name differs between the sides and may have spaces in it.
_ENTRY = "/benchwhy-entry"
_SEPARATORS = re.compile(r"""[\s,;=:"']+""")
_OPTION = re.compile(r"^(-\w+(?=/|\.\.)|@)")
# Maven sets some properties only as it runs, such as session.executionRootDirectory.
_LATE_FOLDER = re.compile(r"\$\{([^}]*\}/|[^}]*(root|dir)[^}]*\}$)", re.IGNORECASE)
_WILDCARD = re.compile(r"[^/]*([*?]|\$\{).*", re.DOTALL)
_CLASSIFIER = re.compile(r"<classifier>([^<]+)<")
_FOLDERS = (
    "build/directory",
    "build/outputDirectory",
    "build/sourceDirectory",
    "build/testSourceDirectory",
    "build/*/*/directory",
    "build/*/*/targetPath",
    "build/filters/filter",
    "dependencies/dependency/systemPath",
    "repositories/repository/url",
    "pluginRepositories/pluginRepository/url",
)
_ARTIFACTS = ("parent/artifactId", "dependencies/dependency/artifactId", "build/extensions/extension/artifactId")


@dataclass(frozen=True)
class Context:
    """What the modules of one run of Maven share: the tree, the command line's properties, and the last phase.

    `trusted` are the plugins and goals of `build.trusted_plugins`.
    """

    tree: Path
    properties: str
    installing: bool
    trusted: Sequence[str] = ()


class PossibleTestJar(NamedTuple):
    """A dependency that is a test jar, or that has a classifier."""

    name: str
    classifier: str
    scope: str


@dataclass(frozen=True)
class EffectivePom:
    """A module as Maven sees it. Artifacts are named by their artifactId alone, and goals as plugin:goal.

    `paths` and `words` hold whatever in the settings could be a path or an artifact's name, and much that is neither.
    `test_jars` are the dependencies that may hold another module's tests. `jar_classifiers` pairs goals with the
    classifiers in their settings. `unknown_goals` may read anything, and `trusted_goals` would count among them but for
    the user's word. `benchmark_runs` are the executions that would run benchmarks, each as plugin@id.
    """

    name: str
    coordinates: Coordinates
    version: str
    folder: Path
    is_pom: bool
    fingerprint: str
    goals: list[str]
    unknown_goals: list[str]
    trusted_goals: list[str]
    reach: plugins.Reach
    packs_dependencies: bool
    dependencies: set[str]
    test_jars: list[PossibleTestJar]
    jar_classifiers: set[tuple[str, str]]
    paths: set[Path]
    words: set[str]
    test_sources: Path
    test_classes: Path
    classes: Path
    build_folder: Path
    benchmark_runs: list[str]
    xml: str


def parse(xml: str, context: Context, folder: Path) -> EffectivePom:
    """Read the effective POM of the module in a folder."""
    entry, folder = context.tree.parent, Path(os.path.normpath(folder))
    model = etree.fromstring(xml.encode(), etree.XMLParser(recover=True, encoding="utf-8", resolve_entities=False))
    for element in model.iter(etree.Element):
        element.tag = str(element.tag).rpartition("}")[2]
        element.text = _without_entry(element.text or "", entry).strip()
        for key, value in element.items():
            element.set(key, _without_entry(value, entry))
    benchmark_runs = []
    configured: list[tuple[str, str]] = []
    settings, tools = [], _texts(model, "build/extensions/extension/artifactId")
    for plugin in model.findall("build/plugins/plugin"):
        name = plugin.findtext("artifactId", "")
        executions = [each for each in plugin.findall("executions/execution") if _runs(each, context)]
        for each in [each for each in executions if jmh_starts.runs_benchmarks(plugin, each, folder)]:
            benchmark_runs.append(f"{name}@{each.findtext('id', 'default')}")
            executions.remove(each)
        configured += [(goal, _xml(model, plugin, each)) for each in executions for goal in _goals(name, each)]
        if effective := [each for each in executions if not all(map(plugins.is_bystander, _goals(name, each)))]:
            settings += [text for part in (plugin, *effective) for text in _settings(part)]
            settings += _texts(plugin, "dependencies/dependency/systemPath")
            tools += [name, *_texts(plugin, "dependencies/dependency/artifactId")]
    paths = {path for text in settings + _texts(model, *_FOLDERS) for path in _paths(text, folder, context.tree)}
    goals = [goal for goal, _ in configured]
    unknown = [goal for goal in dict.fromkeys(goals) if not plugins.is_predictable(goal)]
    trusted = [goal for goal in unknown if plugins.is_trusted(goal, context.trusted)]
    return EffectivePom(
        name=model.findtext("artifactId", ""),
        coordinates=Coordinates(model.findtext("groupId", ""), model.findtext("artifactId", "")),
        version=model.findtext("version", ""),
        folder=folder,
        is_pom=model.findtext("packaging") == "pom",
        fingerprint=cache.fingerprint(
            [text.replace(entry.name, "") for text in (xml, context.properties)], context.installing
        ),
        goals=goals,
        unknown_goals=[goal for goal in unknown if goal not in trusted],
        trusted_goals=trusted,
        reach=max(starmap(plugins.reach, configured), default=plugins.Reach.API),
        packs_dependencies=any(starmap(plugins.packs_dependencies, configured)),
        dependencies=set(_texts(model, *_ARTIFACTS)),
        test_jars=[
            PossibleTestJar(
                each.findtext("artifactId", ""), each.findtext("classifier", ""), each.findtext("scope", "compile")
            )
            for each in model.findall("dependencies/dependency")
            if each.findtext("type") == "test-jar" or each.findtext("classifier")
        ],
        jar_classifiers={(goal, name) for goal, xml in configured for name in _CLASSIFIER.findall(xml)},
        paths=paths | _paths_in_properties(model, folder, context.tree),
        words={*tools, *(word for text in settings for word in _SEPARATORS.split(text))},
        test_sources=_absolute(model.findtext("build/testSourceDirectory", ""), folder, entry),
        test_classes=_absolute(model.findtext("build/testOutputDirectory", ""), folder, entry),
        classes=_absolute(model.findtext("build/outputDirectory", ""), folder, entry),
        build_folder=_absolute(model.findtext("build/directory", ""), folder, entry),
        benchmark_runs=benchmark_runs,
        xml=xml,
    )


def _runs(execution: Element, context: Context) -> bool:
    has_goals = execution.find("goals/goal") is not None
    return has_goals and plugins.runs_in(execution.findtext("phase", ""), installing=context.installing)


def _goals(plugin: str, execution: Element) -> list[str]:
    return [f"{plugin}:{goal}" for goal in _texts(execution, "goals/goal")]


def _xml(model: Element, plugin: Element, execution: Element) -> str:
    """Return the elements that set up an execution. The compiler also takes its settings from properties."""
    parts = [*execution.findall("configuration"), *plugin.findall("configuration")]
    if plugin.findtext("artifactId") == "maven-compiler-plugin":
        parts += plugin.findall("dependencies")
        parts += [each for each in model.findall("properties/*") if str(each.tag).startswith("maven.compiler.")]
    return "".join(etree.tostring(part, encoding="unicode") for part in parts)


def _settings(part: Element) -> list[str]:
    """Return the values in the configuration of a plugin or an execution. Ant's tasks have theirs in attributes."""
    elements = part.findall("configuration//*")
    values = [value for each in elements for value in (each.text, *each.values()) if value]
    # Maven leaves the properties that Ant defines as they are written.
    defined = {
        each.get("name"): each.get("value") or each.get("location") for each in elements if each.tag == "property"
    }
    for name, meaning in defined.items():
        values = [value.replace(f"${{{name}}}", meaning) for value in values] if meaning else values
    return values


def _texts(element: Element, *paths: str) -> list[str]:
    return [match.text for path in paths for match in element.findall(path) if match.text]


def _without_entry(text: str, entry: Path) -> str:
    return text.replace(str(entry), _ENTRY).replace(entry.as_uri().removeprefix("file://"), _ENTRY)


def _absolute(text: str, folder: Path, entry: Path) -> Path:
    return Path(os.path.normpath(folder / re.sub("^/+", "/", text.replace(_ENTRY, str(entry)))))


def _paths_in_properties(model: Element, folder: Path, tree: Path) -> set[Path]:
    """Return the paths that properties name, since a property can set a plugin's parameter."""
    texts = (each.text or "" for each in model.findall("properties/*") if "argline" not in str(each.tag).lower())
    # The module's folder, or one above it, is only a stem for other paths.
    paths = {path for text in texts for path in _paths(text, folder, tree)} - {folder, *folder.parents}
    # Paths outside the tree are stored, and a password may look like one.
    return {path for path in paths if path.is_relative_to(tree) or os.path.lexists(path)}


def _paths(text: str, folder: Path, tree: Path) -> Iterator[Path]:
    """Yield each path that a setting could mean. A pattern stands for the folder before its first wildcard."""
    parents = folders_upward(folder, tree)[1:]
    text = re.sub(r"\b(?!file:)\w+://\S+", "", text).replace("\\", "/")
    for whole in {text, *_SEPARATORS.split(text)}:
        word = _OPTION.sub("", whole)
        late = _LATE_FOLDER.match(word)
        word = _WILDCARD.sub("", word[late.end() :] if late else word)
        if late:
            yield from (_absolute(word, start, tree.parent) for start in (folder, *parents))
        elif word.strip("/"):
            yield _absolute(word, folder, tree.parent)
            # Some plugins take a relative path from where Maven was started.
            if word.strip("./") and not word.startswith(".."):
                paths = (_absolute(word, start, tree.parent) for start in parents)
                yield from paths if "/" in word else filter(os.path.lexists, paths)

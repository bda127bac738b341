"""What the POMs say about how a module is built."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

_COORDINATES = ("groupId", "artifactId")
_NESTED_PROPERTIES = 4
_UBER_JAR_PLUGINS = {"maven-shade-plugin", "maven-assembly-plugin"}

Element = etree._Element  # noqa: SLF001 - lxml has no public name for the type.
# Each module's folder, the top one first, with the profiles that bring it into the build.
_Reactor = dict[Path, list[str]]


@dataclass(frozen=True)
class BuildPlan:
    """How a module is built: from `root`, once the separate projects in `needs` are installed in that order."""

    root: Path
    needs: list[Path]
    profiles: list[str]
    profile_runs_jmh: bool
    makes_uber_jar: bool


def build_plan(tree: Path, folder: Path) -> BuildPlan:
    """Return a module's build plan: its reactor, the separate projects that it depends on, and its profiles."""
    reactors = _reactors(tree)
    current: _Reactor = next((reactor for reactor in reactors if folder in reactor), {folder: []})
    pom = _pom(folder)
    poms = [pom, *(_pom(parent) for parent in folder.parents if parent in current)]
    profiles = (profile for model in poms for profile in model.findall("{*}profiles/{*}profile"))
    needed = [profile for profile in profiles if _adds_benchmarks(profile, pom)][:1]
    plugins = {name for part in (pom, *needed) for name in _texts(part, "{*}build/{*}plugins/{*}plugin/{*}artifactId")}
    return BuildPlan(
        next(iter(current)),
        _upstream_roots([folder], current, [reactor for reactor in reactors if reactor is not current]),
        profiles=current[folder] + [name for profile in needed for name in _texts(profile, "{*}id")],
        profile_runs_jmh=any("exec-maven-plugin" in _texts(profile, ".//{*}artifactId") for profile in needed),
        makes_uber_jar=bool(plugins & _UBER_JAR_PLUGINS),
    )


def project_artifacts(root: Path, given: Mapping[str, object]) -> set[str]:
    """Return the group:name of each artifact that the POMs under `root` could make, under any profile."""
    poms = [_pom(folder) for folder in _folders_with_a_pom(root)]
    values: dict[str, set[str]] = defaultdict(set, {name: {str(value)} for name, value in given.items()})
    for pom in poms:
        for element in pom.findall(".//{*}properties/*"):
            values[str(element.tag).rpartition("}")[2]].add((element.text or "").strip())
    artifacts: set[str] = set()
    for pom in poms:
        parent = {part: _texts(pom, f"{{*}}parent/{{*}}{part}") for part in _COORDINATES}
        known = values | {f"project.parent.{part}": set(texts) for part, texts in parent.items()}
        groups, names = (_interpolated(_texts(pom, f"{{*}}{part}") or parent[part], known) for part in _COORDINATES)
        artifacts.update(f"{group}:{name}" for group in groups for name in names)
    return artifacts


def _interpolated(texts: Iterable[str], values: Mapping[str, set[str]]) -> set[str]:
    """Return the texts with every value that each ${property} has anywhere, as in core_${scala.binary.version}."""
    results = set(texts)
    for _ in range(_NESTED_PROPERTIES):
        for text in list(results):
            if reference := re.search(r"\$\{(.+?)\}", text):
                results.update(text.replace(reference[0], value) for value in values.get(reference[1], ()))
    return {text for text in results if "${" not in text}


def _reactors(tree: Path) -> list[_Reactor]:
    """Return the separate builds in a tree, the largest first."""
    reactors: list[_Reactor] = []
    for top in _folders_with_a_pom(tree):
        if not any(top in reactor for reactor in reactors):
            reactors.append(dict(_reactor(top, [], set())))
    return sorted(reactors, key=len, reverse=True)


def _upstream_roots(modules: list[Path], current: _Reactor, others: list[_Reactor]) -> list[Path]:
    """Return the roots of the other reactors that some modules need, in dependency order."""
    needed, unread = set(modules), list(modules)
    wanted: set[tuple[str, str]] = set()
    names = {folder: _coordinates(_pom(folder)) for reactor in (current, *others) for folder in reactor}
    while unread:
        pom = _pom(unread.pop())
        wanted.update(map(_coordinates, [*pom.findall(".//{*}dependency"), *pom.findall("{*}parent")]))
        unread += [folder for folder in current.keys() - needed if _is_among(names[folder], wanted)]
        needed.update(unread)
    wanted = {name for name in wanted if not any(_is_among(names[folder], [name]) for folder in current)}
    roots = []
    for other in others:
        if provided := [folder for folder in other if _is_among(names[folder], wanted)]:
            remaining = [reactor for reactor in others if reactor is not other]
            roots += [*_upstream_roots(provided, other, remaining), next(iter(other))]
    return list(dict.fromkeys(roots))


def _coordinates(element: Element) -> tuple[str, str]:
    groups = [*_texts(element, "{*}groupId"), *_texts(element, "{*}parent/{*}groupId"), ""]
    return groups[0], "".join(_texts(element, "{*}artifactId"))


def _is_among(name: tuple[str, str], names: Iterable[tuple[str, str]]) -> bool:
    """Tell whether coordinates are among others. A group that is spelled with a property matches any."""
    return any(name[1] == artifact != "" and (name[0] == group or "${" in name[0] + group) for group, artifact in names)


def _folders_with_a_pom(root: Path) -> Iterator[Path]:
    for folder, subfolders, files in os.walk(root):
        # A POM under a module's src/ is test data or a template.
        subfolders[:] = sorted(set(subfolders) - ({".git", "src", "target"} if "pom.xml" in files else {".git"}))
        if "pom.xml" in files:
            yield Path(folder)


def _reactor(folder: Path, profiles: list[str], seen: set[Path]) -> Iterator[tuple[Path, list[str]]]:
    """Yield each module with the profiles that bring it into the build."""
    if folder in seen or not (folder / "pom.xml").is_file():
        return
    seen.add(folder)
    yield folder, profiles
    pom = _pom(folder)
    for part in (pom, *pom.findall("{*}profiles/{*}profile")):
        for name in _texts(part, "{*}modules/{*}module"):
            module = (folder / name.removesuffix("pom.xml")).resolve()
            yield from _reactor(module, profiles + _texts(part, "{*}id"), seen)


def _adds_benchmarks(profile: Element, pom: Element) -> bool:
    """Tell whether a profile brings in JMH or a folder of benchmarks, or is named for them and sets the compiler."""
    dependencies = "{*}dependencies/{*}dependency/{*}artifactId"
    added = set(_texts(profile, dependencies)) - set(_texts(pom, dependencies))
    sources = " ".join(_texts(profile, ".//{*}sources/{*}source")).lower()
    if "maven-compiler-plugin" in _texts(profile, ".//{*}artifactId"):
        sources += " ".join(_texts(profile, "{*}id")).lower()
    return any(name.startswith("jmh-") for name in added) or "jmh" in sources or "bench" in sources


def _texts(element: Element, path: str) -> list[str]:
    return [match.text.strip() for match in element.findall(path) if match.text]


def _pom(folder: Path) -> Element:
    return read_xml(folder / "pom.xml")


def read_xml(file: Path) -> Element:
    """Read a POM or a settings file as leniently as Maven: with HTML's entities, unbound prefixes and stray bytes.

    A file with no XML in it is empty. Most POMs of a tree have no part in the build, and Maven reports one that has.
    """
    data = file.read_bytes() or b" "
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True)
    root = etree.fromstring(data, parser)
    # libxml2 stops at a byte that the declared encoding lacks, where Java goes on. Coordinates are ASCII.
    if any("ENCOD" in error.type_name or "CONV" in error.type_name for error in parser.error_log):
        root = etree.fromstring(data, etree.XMLParser(recover=True, remove_comments=True, encoding="iso-8859-1"))
    return etree.Element("project") if root is None else root

"""What the POMs say about how a module is built."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

_NAMING = ("groupId", "artifactId")
_NESTED_PROPERTIES = 4
_BUNDLERS = {"maven-shade-plugin", "maven-assembly-plugin"}

Element = etree._Element  # noqa: SLF001 - lxml has no public name for the type.
# Each module's folder, the top one first, with the profiles that bring it into the build.
_Reactor = dict[Path, list[str]]


@dataclass(frozen=True)
class Place:
    """How a module is built: from `root`, once the separate projects in `needs` are installed in that order."""

    folder: Path
    root: Path
    needs: list[Path]
    profiles: list[str]
    profile_runs_jmh: bool
    bundled: bool


def place(tree: Path, folder: Path) -> Place:
    """Find the reactor that a module is in, the projects beside it that it depends on, and the profiles it needs."""
    reactors = _reactors(tree)
    own: _Reactor = next((reactor for reactor in reactors if folder in reactor), {folder: []})
    pom = _pom(folder)
    poms = [pom, *(_pom(above) for above in folder.parents if above in own)]
    profiles = (profile for each in poms for profile in each.findall("{*}profiles/{*}profile"))
    needed = [profile for profile in profiles if _adds_benchmarks(profile, pom)][:1]
    plugins = {name for part in (pom, *needed) for name in _texts(part, "{*}build/{*}plugins/{*}plugin/{*}artifactId")}
    return Place(
        folder,
        next(iter(own)),
        _providers([folder], own, [reactor for reactor in reactors if reactor is not own]),
        profiles=own[folder] + [name for profile in needed for name in _texts(profile, "{*}id")],
        profile_runs_jmh=any("exec-maven-plugin" in _texts(profile, ".//{*}artifactId") for profile in needed),
        bundled=bool(plugins & _BUNDLERS),
    )


def own_artifacts(root: Path, given: Mapping[str, object]) -> set[str]:
    """Return the group:name of each artifact that the POMs under `root` could make, under any profile."""
    poms = [_pom(folder) for folder in _folders_with_a_pom(root)]
    values: dict[str, set[str]] = defaultdict(set, {name: {str(value)} for name, value in given.items()})
    for pom in poms:
        for each in pom.findall(".//{*}properties/*"):
            values[str(each.tag).rpartition("}")[2]].add((each.text or "").strip())
    found: set[str] = set()
    for pom in poms:
        known = values | {f"project.parent.{part}": set(_texts(pom, f"{{*}}parent/{{*}}{part}")) for part in _NAMING}
        groups, names = (
            _spellings(_texts(pom, f"{{*}}{part}") or _texts(pom, f"{{*}}parent/{{*}}{part}"), known)
            for part in _NAMING
        )
        found.update(f"{group}:{name}" for group in groups for name in names)
    return found


def _spellings(texts: Iterable[str], values: Mapping[str, set[str]]) -> set[str]:
    """Put in every value that each ${property} has anywhere, as in core_${scala.binary.version}."""
    spellings = set(texts)
    for _ in range(_NESTED_PROPERTIES):
        for text in list(spellings):
            if used := re.search(r"\$\{(.+?)\}", text):
                spellings.update(text.replace(used[0], value) for value in values.get(used[1], ()))
    return {text for text in spellings if "${" not in text}


def _reactors(tree: Path) -> list[_Reactor]:
    """Return the separate builds in a tree, the largest first."""
    found: list[_Reactor] = []
    for top in _folders_with_a_pom(tree):
        if not any(top in reactor for reactor in found):
            found.append(dict(_reactor(top, [], set())))
    return sorted(found, key=len, reverse=True)


def _providers(modules: list[Path], own: _Reactor, others: list[_Reactor]) -> list[Path]:
    """Return the tops of the other reactors that some modules need, each after those that it needs itself."""
    needed, unread = set(modules), list(modules)
    wanted: set[tuple[str, str]] = set()
    names = {folder: _name(_pom(folder)) for reactor in (own, *others) for folder in reactor}
    while unread:
        pom = _pom(unread.pop())
        wanted.update(map(_name, [*pom.findall(".//{*}dependency"), *pom.findall("{*}parent")]))
        unread += [folder for folder in own.keys() - needed if _is_among(names[folder], wanted)]
        needed.update(unread)
    wanted = {name for name in wanted if not any(_is_among(names[folder], [name]) for folder in own)}
    tops = []
    for other in others:
        if provided := [folder for folder in other if _is_among(names[folder], wanted)]:
            tops += [*_providers(provided, other, [each for each in others if each is not other]), next(iter(other))]
    return list(dict.fromkeys(tops))


def _name(element: Element) -> tuple[str, str]:
    groups = [*_texts(element, "{*}groupId"), *_texts(element, "{*}parent/{*}groupId"), ""]
    return groups[0], "".join(_texts(element, "{*}artifactId"))


def _is_among(name: tuple[str, str], names: Iterable[tuple[str, str]]) -> bool:
    """A group that is spelled with a property is taken to match."""
    return any(name[1] == artifact != "" and (name[0] == group or "${" in name[0] + group) for group, artifact in names)


def _folders_with_a_pom(root: Path) -> Iterator[Path]:
    for folder, inner, files in os.walk(root):
        # A POM under a module's src/ is test data or a template.
        inner[:] = [
            name for name in sorted(inner) if name != ".git" and not ("pom.xml" in files and name in {"src", "target"})
        ]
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
            inner = (folder / name.removesuffix("pom.xml")).resolve()
            yield from _reactor(inner, profiles + _texts(part, "{*}id"), seen)


def _adds_benchmarks(profile: Element, pom: Element) -> bool:
    """Tell whether a profile brings in JMH or a folder of benchmarks, or is named for them and sets the compiler."""
    dependencies = "{*}dependencies/{*}dependency/{*}artifactId"
    added = set(_texts(profile, dependencies)) - set(_texts(pom, dependencies))
    sources = " ".join(_texts(profile, ".//{*}sources/{*}source")).lower()
    if "maven-compiler-plugin" in _texts(profile, ".//{*}artifactId"):
        sources += " ".join(_texts(profile, "{*}id")).lower()
    return any(name.startswith("jmh-") for name in added) or "jmh" in sources or "bench" in sources


def _texts(element: Element, path: str) -> list[str]:
    return [found.text.strip() for found in element.findall(path) if found.text]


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

"""POMs as they are written, with the parents and the properties that the tree has for them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lxml import etree

_NESTED_PROPERTIES = 4
_PROPERTY = re.compile(r"\$\{(.+?)\}")

Element = etree._Element  # noqa: SLF001 - lxml has no public name for the type.


class Coordinates(NamedTuple):
    """An artifact without its version."""

    group: str
    name: str

    def matches(self, other: "Coordinates") -> bool:
        """Tell whether two may be the same. A group that is left out, or that has an unknown property, matches any."""
        is_open = any(not group or "${" in group for group in (self.group, other.group))
        return self.name == other.name != "" and (is_open or self.group == other.group)


class Pom:
    """The POM in a folder. `known` has the tree's POMs by their folders, and `given` the user's properties."""

    def __init__(self, folder: Path, known: Mapping[Path, "Pom"], given: Mapping[str, str]) -> None:
        self.folder, self._known, self._given = folder, known, given
        self.root = read_xml(folder / "pom.xml")

    @cached_property
    def lineage(self) -> list["Pom"]:
        """This POM, and those of its ancestors that are in the tree."""
        lineage = [self]
        while (parent := lineage[-1]._parent()) and parent not in lineage:  # noqa: SLF001
            lineage.append(parent)
        return lineage

    @cached_property
    def coordinates(self) -> Coordinates:
        """Its own artifact."""
        return Coordinates(self.value("${project.groupId}"), self.value(text(self.root, "artifactId")))

    @property
    def profiles(self) -> list[Element]:
        """Its own profiles."""
        return find(self.root, "profiles/profile")

    def value(self, written: str) -> str:
        """Return a text with the values of its properties. Those of profiles and of remote parents are unknown."""
        for _ in range(_NESTED_PROPERTIES):
            written = _PROPERTY.sub(lambda match: self._properties.get(match[1], match[0]), written)
        return written

    def coordinates_of(self, element: Element) -> Coordinates:
        """Return the artifact that a dependency, a plugin or a parent names."""
        return Coordinates(self.value(text(element, "groupId")), self.value(text(element, "artifactId")))

    @cached_property
    def _properties(self) -> dict[str, str]:
        values: dict[str, str] = {}
        for root in (pom.root for pom in reversed(self.lineage)):
            values |= {name_of(each): (each.text or "").strip() for each in find(root, "properties/*")}
            for part in ("groupId", "artifactId", "version"):
                if inherited := text(root, f"parent/{part}"):
                    values[f"project.parent.{part}"] = inherited
                if own := text(root, part) or inherited:
                    values[f"project.{part}"] = own
        return values | dict(self._given)

    def _parent(self) -> "Pom | None":
        """Return the parent. From Maven 4, the element may leave out its coordinates."""
        if not find(self.root, "parent"):
            return None
        path, name = text(self.root, "parent/relativePath") or "..", text(self.root, "parent/artifactId")
        beside = self._known.get(Path(os.path.normpath(self.folder / path.removesuffix("pom.xml"))))
        if beside and name in {"", text(beside.root, "artifactId")}:
            return beside
        return next((pom for pom in self._known.values() if name and text(pom.root, "artifactId") == name), None)


def read_all(tree: Path, given: Mapping[str, str]) -> dict[Path, Pom]:
    """Return the POMs of a tree by their folders, each before those below it."""
    poms: dict[Path, Pom] = {}
    for folder in _folders_with_a_pom(tree):
        poms[folder] = Pom(folder, poms, given)
    return poms


def project_artifacts(root: Path, given: Mapping[str, object]) -> set[str]:
    """Return the group:name of each artifact that the POMs under `root` could make, under any profile."""
    return {artifact for made in artifacts_by_folder(root, given).values() for artifact in made}


def artifacts_by_folder(root: Path, given: Mapping[str, object]) -> dict[Path, set[str]]:
    """Return the group:name of each artifact that each POM under `root` could make, by the POM's folder."""
    poms = read_all(root, {}).values()
    values: dict[str, set[str]] = defaultdict(set, {name: {str(value)} for name, value in given.items()})
    for pom in poms:
        for element in pom.root.findall(".//{*}properties/*"):
            values[name_of(element)].add((element.text or "").strip())
    artifacts = {}
    for pom in poms:
        inherited = {f"project.parent.{part}": {text(pom.root, f"parent/{part}")} for part in ("groupId", "artifactId")}
        group = text(pom.root, "groupId") or text(pom.root, "parent/groupId") or pom.coordinates.group
        groups, names = (_all_values([each], values | inherited) for each in (group, text(pom.root, "artifactId")))
        artifacts[pom.folder] = {f"{group}:{name}" for group in groups for name in names}
    return artifacts


def find(element: Element, path: str) -> list[Element]:
    """Return the elements at a path of plain names, in whatever namespace."""
    return element.findall(re.sub(r"[a-zA-Z]+", r"{*}\g<0>", path))


def texts(element: Element, path: str) -> list[str]:
    """Return the texts at a path."""
    return [match.text.strip() for match in find(element, path) if match.text]


def text(element: Element, path: str) -> str:
    """Return the first text at a path, or nothing."""
    return next(iter(texts(element, path)), "")


def read_xml(file: Path) -> Element:
    """Read a POM or a settings file as leniently as Maven: with HTML's entities, unbound prefixes and stray bytes.

    A file with no XML in it is empty. Most POMs of a tree have no part in the build, and Maven reports one that has.
    """
    return parse_xml(file.read_bytes() or b" ")


def parse_xml(data: bytes) -> Element:
    """Return the root of such a file's contents."""
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True)
    root = etree.fromstring(data, parser)
    # libxml2 stops at a byte that the declared encoding lacks, where Java goes on. Coordinates are ASCII.
    if any("ENCOD" in error.type_name or "CONV" in error.type_name for error in parser.error_log):
        root = etree.fromstring(data, etree.XMLParser(recover=True, remove_comments=True, encoding="iso-8859-1"))
    return etree.Element("project") if root is None else root


def _all_values(written: Iterable[str], values: Mapping[str, set[str]]) -> set[str]:
    """Return the texts with every value that each ${property} has anywhere, as in core_${scala.binary.version}."""
    results = set(written)
    for _ in range(_NESTED_PROPERTIES):
        for each in list(results):
            if reference := _PROPERTY.search(each):
                results.update(each.replace(reference[0], value) for value in values.get(reference[1], ()))
    return {each for each in results if each and "${" not in each}


def _folders_with_a_pom(root: Path) -> Iterator[Path]:
    for folder, subfolders, files in os.walk(root):
        # A POM under a module's src/ is test data or a template.
        subfolders[:] = sorted(set(subfolders) - ({".git", "src", "target"} if "pom.xml" in files else {".git"}))
        if "pom.xml" in files:
            yield Path(folder)


def name_of(element: Element) -> str:
    """Return an element's name without its namespace."""
    return str(element.tag).rpartition("}")[2]

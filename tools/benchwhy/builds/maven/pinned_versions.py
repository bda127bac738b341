"""Giving the benchmarks the library that was built from their own ref, whichever version their POM asks for."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from lxml import etree

from benchwhy.builds.maven.pom import Coordinates, Element, Pom, find, text

_OWN_PROPERTY = re.compile(r"\$\{(?!project\.|pom\.|revision)([^}]+)\}")


def repin(modules: Sequence[Pom], built: Mapping[Coordinates, str], kept: Collection[str]) -> dict[str, str]:
    """Have some modules depend on the versions that are `built`, and return the properties that this takes.

    A property is set if it names only such versions, since the POM may use it elsewhere too. Otherwise the POM is
    rewritten. A property that the user has set is `kept`.
    """
    if not built:
        return {}
    # A released parent would manage the released versions.
    named = ((pom, each) for pom in modules for each in (*find(pom.root, "parent"), *_dependencies(pom.root)))
    dependencies = [(pom, each, _version(pom, each)) for pom, each in named]
    wanted = [
        next((version for name, version in built.items() if name.matches(pom.coordinates_of(each))), None)
        for pom, each, _ in dependencies
    ]
    properties, edited = {}, set()
    for (pom, dependency, written), version in zip(dependencies, wanted, strict=True):
        name = match[1] if (match := _OWN_PROPERTY.fullmatch(written)) else None
        if version is None or pom.value(written) == version or name in kept:
            continue
        sharers = {other for (*_, spelled), other in zip(dependencies, wanted, strict=True) if spelled == written}
        if name and sharers == {version}:
            properties[name] = version
        else:
            tag = re.sub(r"\w+$", "version", str(dependency.tag))
            (find(dependency, "version") or [etree.SubElement(dependency, tag)])[0].text = version
            edited.add(pom)
    for pom in edited:
        # The file may be a link out of the tree.
        (file := pom.folder / "pom.xml").unlink()
        file.write_bytes(etree.tostring(pom.root, encoding="utf-8"))
    return properties


def stale_siblings(module: Pom, reactor: Collection[Pom]) -> dict[Coordinates, str]:
    """Return the modules of its own reactor of which a module plainly asks for another version, and their versions."""
    asked = {module.coordinates_of(each): module.value(_version(module, each)) for each in _dependencies(module.root)}
    versions = {pom.coordinates: pom.value("${project.version}") for pom in reactor if pom is not module}
    return {
        name: version
        for name, version in versions.items()
        if asked.get(name) and asked[name] != version and "${" not in asked[name] + version
    }


def _dependencies(root: Element) -> Iterator[Element]:
    """Yield the dependencies of a project and its profiles, the managed ones too, and none of a plugin's."""
    for part in (root, *find(root, "profiles/profile")):
        yield from find(part, "dependencies/dependency")
        yield from find(part, "dependencyManagement/dependencies/dependency")


def _version(pom: Pom, dependency: Element) -> str:
    """Return a dependency's version as it is written, there or where it is managed."""
    managed = (each for owner in pom.lineage for each in find(owner.root, "dependencyManagement/*/*"))
    same = (each for each in managed if pom.coordinates_of(each) == pom.coordinates_of(dependency))
    return text(dependency, "version") or next((text(each, "version") for each in same), "")

"""The runs of Maven that build some modules: their reactors, the separate projects that they need, and profiles."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchwhy.builds import java_command
from benchwhy.builds.maven import pom as poms
from benchwhy.builds.maven.pom import Coordinates, Element, Pom, find, text, texts

_UBER_JAR_PLUGINS = {"maven-shade-plugin", "maven-assembly-plugin"}
# A plugin's settings may name a module, of which Maven's -am knows nothing.
_IN_SETTINGS = (".//artifactItem", ".//annotationProcessorPaths/*")
_USES = ("parent", ".//dependency", ".//plugin", *_IN_SETTINGS)

# Each module, the top one first, with the profiles that bring it into the build.
_Reactor = dict[Pom, list[str]]


@dataclass(frozen=True)
class Step:
    """One run of Maven. It builds `modules` and what they need of `reactor`.

    A separate project that the benchmarks need `is_installed`, and the benchmarks' own modules are only packaged.
    """

    reactor: _Reactor
    modules: list[Pom]
    profiles: list[str]
    is_installed: bool = False

    @property
    def top(self) -> Pom:
        """The POM in whose folder Maven runs."""
        return next(iter(self.reactor))

    @property
    def selected(self) -> list[Pom]:
        """The modules that Maven must be told to build: these, and those that plugins or a JVM's flags name."""
        builds = ((pom, build) for pom in needed(self.modules, self.reactor) for build in find(pom.root, "build"))
        named = {
            pom.coordinates_of(each) for pom, build in builds for path in _IN_SETTINGS for each in find(build, path)
        }
        folders = set() if self.is_installed else {name for pom in self.modules for name in _named_outputs(pom)}
        wanted = [pom for pom in self.reactor if pom.coordinates in named or pom.folder.name in folders]
        return [pom for pom in self.reactor if pom in self.modules or (pom in wanted and not self.reactor[pom])]


class Planner:
    """The Maven projects of a tree. `given` are the user's properties."""

    def __init__(self, tree: Path, given: Mapping[str, str]) -> None:
        self._given, self._poms = given, poms.read_all(tree, given)
        self._reactors: list[_Reactor] = []
        for top in list(self._poms.values()):
            if not any(top in reactor for reactor in self._reactors):
                self._reactors.append(dict(self._modules_under(top, [], set())))
        self._reactors.sort(key=len, reverse=True)

    def pom(self, folder: Path) -> Pom:
        """Return the POM in a folder."""
        if folder not in self._poms:
            self._poms[folder] = Pom(folder, self._poms, self._given)
        return self._poms[folder]

    def steps(self, folders: Sequence[Path]) -> list[Step]:
        """Return the runs that build the modules in some folders, in their order."""
        groups: dict[Pom, tuple[_Reactor, list[Pom]]] = {}
        for pom in map(self.pom, folders):
            reactor: _Reactor = next((each for each in self._reactors if pom in each), {pom: []})
            groups.setdefault(next(iter(reactor)), (reactor, []))[1].append(pom)
        chains = [
            [*self._upstream(modules, reactor, self._reactors), _packaging(modules, reactor)]
            for reactor, modules in groups.values()
        ]
        # A library's own benchmarks come first, since installing it may leave out their profile.
        return [step for chain in sorted(chains, key=len) for step in chain]

    def takes_profile(self, step: Step, name: str) -> bool:
        """Tell whether a profile of the user's is for a step. Maven 4 refuses one that only another project has."""
        holders = {pom for pom in self._poms.values() if name in texts(pom.root, "profiles/profile/id")}
        return not holders or any(holders.intersection(pom.lineage) for pom in step.reactor)

    def _upstream(self, modules: list[Pom], current: _Reactor, others: list[_Reactor]) -> list[Step]:
        """Return the installations of the other projects that some modules need, in dependency order."""
        wanted = {name for pom in needed(modules, current) for name in _uses(pom)}
        wanted = {name for name in wanted if not any(name.matches(pom.coordinates) for pom in current)}
        others, steps = [other for other in others if other is not current], []
        for other in others:
            if provided := [pom for pom in other if any(map(pom.coordinates.matches, wanted))]:
                # -am leaves out a BOM and an annotation processor.
                built = [pom for pom in needed(provided, other) if pom in provided or not other[pom]]
                profiles = [name for pom in provided for name in other[pom]]
                steps += [*self._upstream(provided, other, others), Step(other, built, profiles, is_installed=True)]
        return steps

    def _modules_under(self, pom: Pom, profiles: list[str], seen: set[Pom]) -> Iterator[tuple[Pom, list[str]]]:
        """Yield each module with the profiles that bring it into the build."""
        if pom in seen:
            return
        seen.add(pom)
        yield pom, profiles
        for name, profile in _listed(pom):
            if ((folder := (pom.folder / name.removesuffix("pom.xml")).resolve()) / "pom.xml").is_file():
                yield from self._modules_under(self.pom(folder), profiles + profile, seen)


def needed(modules: Iterable[Pom], reactor: Iterable[Pom]) -> list[Pom]:
    """Return some modules and those of their reactor that they use, in the reactor's order."""
    found, unread, by_name = set(modules), list(modules), dict[str, list[Pom]]()
    for pom in reactor:
        by_name.setdefault(pom.coordinates.name, []).append(pom)
    while unread:
        uses = _uses(unread.pop())
        used = {pom for name in uses for pom in by_name.get(name.name, ()) if name.matches(pom.coordinates)}
        unread += used - found
        found |= used
    return [pom for pom in reactor if pom in found]


def makes_uber_jar(module: Pom) -> bool:
    """Tell whether a module may pack its dependencies into its jar."""
    parts = (module.root, *_benchmark_profile(module))
    return any(_UBER_JAR_PLUGINS.intersection(texts(part, "build/plugins/plugin/artifactId")) for part in parts)


def _packaging(modules: list[Pom], reactor: _Reactor) -> Step:
    profiles = [profile for module in modules for profile in _benchmark_profile(module)]
    names = [*(name for module in modules for name in reactor[module]), *(text(each, "id") for each in profiles)]
    return Step(reactor, modules, list(filter(None, names)))


def _named_outputs(module: Pom) -> set[str]:
    """Return the folders whose output a module's POM or JMH's sources name by its path, as in `-javaagent:`."""
    files = [(module.folder / "pom.xml").read_bytes()]
    files += (source for source in java_command.sources(module.folder, "*") if b"org.openjdk.jmh" in source)
    return {os.fsdecode(name) for data in files for name in re.findall(rb"([\w.-]+)/target/", data)}


def _listed(pom: Pom) -> list[tuple[str, list[str]]]:
    """Return the folders that a POM lists, each with its profile. From model 4.1, no list means every subfolder."""
    parts, root = (pom.root, *pom.profiles), pom.root
    paths = ("modules/module", "subprojects/subproject")
    listed = [(name, texts(part, "id")) for part in parts for path in paths for name in texts(part, path)]
    is_model_4_0 = (
        text(root, "modelVersion") == "4.0.0" or "/4." not in str(root.tag) + f"/{text(root, 'modelVersion')}"
    )
    if listed or is_model_4_0 or text(root, "packaging") != "pom" or find(root, "subprojects") or find(root, "modules"):
        return listed
    return [(file.parent.name, []) for file in sorted(pom.folder.glob("*/pom.xml"))]


def _uses(pom: Pom) -> set[Coordinates]:
    """Return the artifacts that a module's build reads. A managed dependency is not one, unless it is a BOM."""
    managed = {each for each in find(pom.root, ".//dependencyManagement/*/*") if text(each, "scope") != "import"}
    named = (element for path in _USES for element in find(pom.root, path) if element not in managed)
    return {*map(pom.coordinates_of, named), *(parent.coordinates for parent in pom.lineage[1:])}


def _benchmark_profile(module: Pom) -> list[Element]:
    """Return the first profile of a module or of its parents that adds its benchmarks, if any does."""
    return [profile for pom in module.lineage for profile in pom.profiles if _adds_benchmarks(profile, module.root)][:1]


def _adds_benchmarks(profile: Element, module: Element) -> bool:
    """Tell whether a profile brings in JMH or a folder of benchmarks, or is named for them and sets the compiler."""
    dependencies = "dependencies/dependency/artifactId"
    added = set(texts(profile, dependencies)) - set(texts(module, dependencies))
    sources = " ".join(texts(profile, ".//sources/source")).lower()
    if "maven-compiler-plugin" in texts(profile, ".//artifactId"):
        sources += text(profile, "id").lower()
    return any(name.startswith("jmh-") for name in added) or "jmh" in sources or "bench" in sources

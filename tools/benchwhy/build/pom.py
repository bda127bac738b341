"""What the POMs say about where the benchmarks are."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree as ET

from benchwhy.errors import FailureError, UserError

SOURCE_ENDINGS = (".java", ".kt", ".scala", ".groovy")
_NAMING = ("groupId", "artifactId")
_NESTED_PROPERTIES = 4
_BUNDLERS = {"maven-shade-plugin", "maven-assembly-plugin"}


@dataclass(frozen=True)
class Module:
    """The module that holds the benchmarks.

    Unless it is `in_reactor` of the POM in `root`, it is a project of its own that needs that one installed first.
    """

    folder: Path
    root: Path
    in_reactor: bool
    profiles: list[str]
    profile_runs_jmh: bool
    bundled: bool


def benchmark_module(tree: Path, project: Path, chosen: str | None) -> Module:
    """Find the one module with benchmarks, and the profiles that it needs."""
    folder = (project / chosen).resolve() if chosen else _only_module_with_benchmarks(project)
    if not (folder / "pom.xml").is_file():
        raise UserError(f"There is no pom.xml in the module '{chosen}'. Check module in benchwhy.toml.")
    root = _outermost(project, tree, folder)
    reactor = dict(_reactor(root, [], set()))
    pom = _parse(folder / "pom.xml")
    needed = [profile for profile in pom.findall("{*}profiles/{*}profile") if _adds_benchmarks(profile, pom)][:1]
    plugins = {name for part in (pom, *needed) for name in _texts(part, "{*}build/{*}plugins/{*}plugin/{*}artifactId")}
    return Module(
        folder,
        root if reactor else folder,
        in_reactor=folder in reactor or not reactor,
        profiles=reactor.get(folder, []) + [name for profile in needed for name in _texts(profile, "{*}id")],
        profile_runs_jmh=any("exec-maven-plugin" in _texts(profile, ".//{*}artifactId") for profile in needed),
        bundled=bool(plugins & _BUNDLERS),
    )


def own_artifacts(root: Path, given: Mapping[str, object]) -> set[Path]:
    """Return the folders that the POMs under `root` could fill in a Maven repository, under any profile."""
    poms = []
    for folder in _folders_with_a_pom(root):
        with suppress(FailureError):  # Maven cannot install from it either.
            poms.append(_parse(folder / "pom.xml"))
    values: dict[str, set[str]] = defaultdict(set, {name: {str(value)} for name, value in given.items()})
    for pom in poms:
        for each in pom.findall(".//{*}properties/*"):
            values[each.tag.rpartition("}")[2]].add((each.text or "").strip())
    found: set[Path] = set()
    for pom in poms:
        known = values | {f"project.parent.{part}": set(_texts(pom, f"{{*}}parent/{{*}}{part}")) for part in _NAMING}
        groups, names = (
            _spellings(_texts(pom, f"{{*}}{part}") or _texts(pom, f"{{*}}parent/{{*}}{part}"), known)
            for part in _NAMING
        )
        found.update(Path(*group.split("."), name) for group in groups for name in names)
    return found


def _spellings(texts: Iterable[str], values: Mapping[str, set[str]]) -> set[str]:
    """Put in every value that each ${property} has anywhere, as in core_${scala.binary.version}."""
    spellings = set(texts)
    for _ in range(_NESTED_PROPERTIES):
        for text in list(spellings):
            if used := re.search(r"\$\{(.+?)\}", text):
                spellings.update(text.replace(used[0], value) for value in values.get(used[1], ()))
    return {text for text in spellings if "${" not in text}


def _outermost(project: Path, tree: Path, module: Path) -> Path:
    """From inside the benchmarks' own folder, the build must still start where the code under test is built."""
    needs = set(_texts(_parse(module / "pom.xml"), ".//{*}dependency/{*}artifactId"))
    for above in reversed([folder for folder in project.parents if folder.is_relative_to(tree)]):
        for folder, _ in _reactor(above, [], set()):
            if folder == module or needs.intersection(_texts(_parse(folder / "pom.xml"), "{*}artifactId")):
                return above
    return project


def benchmark_sources(folder: Path) -> Iterator[Path]:
    """Yield the files under a folder that declare JMH benchmarks."""
    for path in folder.rglob("*"):
        if path.suffix in SOURCE_ENDINGS and path.is_file():
            text = path.read_bytes()
            if b"org.openjdk.jmh.annotations" in text and (b"@Benchmark" in text or b"annotations.Benchmark" in text):
                yield path


def _only_module_with_benchmarks(project: Path) -> Path:
    found = [folder for folder in _folders_with_a_pom(project) if any(benchmark_sources(folder / "src"))]
    if len(found) == 1:
        return found[0]
    if found:
        names = ", ".join(sorted(str(folder.relative_to(project)) for folder in found))
        raise UserError(f"Several modules have benchmarks: {names}. Set module under [build] in benchwhy.toml.")
    raise UserError("No Maven module has a JMH @Benchmark under src/. Set module under [build] in benchwhy.toml.")


def _folders_with_a_pom(root: Path) -> Iterator[Path]:
    for folder, inner, files in os.walk(root):
        # A POM under a module's src/ is test data or a template.
        inner[:] = [name for name in inner if name != ".git" and not ("pom.xml" in files and name in {"src", "target"})]
        if "pom.xml" in files:
            yield Path(folder)


def _reactor(folder: Path, profiles: list[str], seen: set[Path]) -> Iterator[tuple[Path, list[str]]]:
    """Yield each module with the profiles that bring it into the build."""
    if folder in seen or not (folder / "pom.xml").is_file():
        return
    seen.add(folder)
    yield folder, profiles
    pom = _parse(folder / "pom.xml")
    for part in (pom, *pom.findall("{*}profiles/{*}profile")):
        for name in _texts(part, "{*}modules/{*}module"):
            inner = (folder / name.removesuffix("pom.xml")).resolve()
            yield from _reactor(inner, profiles + _texts(part, "{*}id"), seen)


def _adds_benchmarks(profile: ET.Element, pom: ET.Element) -> bool:
    """Tell whether a profile brings in JMH itself, or a folder of benchmark sources."""
    dependencies = "{*}dependencies/{*}dependency/{*}artifactId"
    added = set(_texts(profile, dependencies)) - set(_texts(pom, dependencies))
    sources = " ".join(_texts(profile, ".//{*}sources/{*}source")).lower()
    return any(name.startswith("jmh-") for name in added) or "jmh" in sources or "bench" in sources


def _texts(element: ET.Element, path: str) -> list[str]:
    return [found.text.strip() for found in element.findall(path) if found.text]


def _parse(file: Path) -> ET.Element:
    try:
        return ET.parse(file).getroot()
    except (ET.ParseError, ValueError, LookupError) as error:
        raise FailureError(f"Cannot read {file} as XML: {error}.") from error

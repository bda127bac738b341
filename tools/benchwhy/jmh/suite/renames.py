"""The head's benchmarks that may be the base's under another name, or with other parameters."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from benchwhy.builds import bytecode_reader
from benchwhy.changes import bytecode
from benchwhy.config import selection
from benchwhy.config.selection import Selection
from benchwhy.config.settings import Project
from benchwhy.jmh.driver.catalog import Benchmark, Catalog
from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jvm import classpath

_NUMBERED = re.compile(r"\$\d")


@dataclass(frozen=True)
class Rename:
    """A benchmark of the base, and one of the head that may continue it. If a @Param changed, the names are one."""

    old: str
    new: str


def likely(base: Sequence[Catalog], head: Sequence[Catalog]) -> list[Rename]:
    """Return the likely successors of each benchmark that the head lacks, or declares with other parameters."""
    old = _by_name(base)
    new = _by_name(head)
    found = [Rename(name, name) for name in sorted(old.keys() & new) if _params(old[name]) != _params(new[name])]
    lost = sorted(old.keys() - new.keys())
    added = sorted(new.keys() - old.keys())
    for likeness in (_class_and_method, _class, _method, _params):
        matches = [Rename(one, other) for one in lost for other in added if likeness(old[one]) == likeness(new[other])]
        found += matches
        lost = sorted(set(lost) - {match.old for match in matches})
        added = sorted(set(added) - {match.new for match in matches})
    return found


def selected(renames: Sequence[Rename], wanted: Selection) -> list[Rename]:
    """Return the renames of which either name is selected, and whose new name is not excluded."""

    def is_selected(rename: Rename) -> bool:
        is_named = wanted.matches_any([rename.old, rename.new])
        return is_named and not selection.is_excluded(wanted, rename.new, {})

    return list(filter(is_selected, renames))


def with_same_code(
    renames: Sequence[Rename], base: Sequence[JmhBuild], head: Sequence[JmhBuild], project: Project
) -> list[Rename]:
    """Return the renames in which nothing but a name has changed, with one for each new name at most."""
    old = _code_by_name(base, {rename.old for rename in renames}, project)
    new = _code_by_name(head, {rename.new for rename in renames}, project)
    alike = (rename for rename in renames if rename.old in old and old[rename.old] == new.get(rename.new))
    return list({rename.new: rename for rename in alike}.values())


def _code_by_name(modules: Sequence[JmhBuild], names: set[str], project: Project) -> dict[str, list[str]]:
    """Return digests of the classes of some benchmarks, in which the benchmark's name plays no part."""
    found = {}
    for jmh in modules:
        benchmarks = [each for each in _by_name([jmh.catalog]).values() if each.name in names]
        if not benchmarks:
            continue
        files = classpath.checksums(jmh.build.classpath)
        methods = set(map(_method, jmh.catalog.benchmarks))
        with bytecode_reader.obtain(project, jmh.jdk).classes(jmh.jdk, jmh.classpath) as classes:
            for benchmark in benchmarks:
                facts = [classes.read(name, "nameless") for name in _own_classes(benchmark, files)]
                digests = sorted(each for one in facts if one for each in _digests(one, _method(benchmark), methods))
                # A group has no method of its name.
                if any(digest.startswith("@Benchmark") for digest in digests):
                    found[benchmark.name] = digests
    return found


def _own_classes(benchmark: Benchmark, files: Mapping[str, object]) -> list[str]:
    """Return a benchmark's class, its states and their superclasses, with the classes inside them."""
    starts = tuple(name.replace(".", "/") + ending for name in benchmark.classes for ending in (".class", "$"))
    return [file.removesuffix(".class") for file in files if file.startswith(starts)]


def _digests(facts: bytecode.ClassFacts, own_method: str, benchmark_methods: set[str]) -> Iterator[str]:
    """Yield a digest of each part of a class but the other benchmarks. A lambda is in the digest of its holder."""
    yield facts.declaration
    for signature, method in facts.methods.items():
        name = signature.partition("(")[0]
        if name == own_method:
            yield f"@Benchmark {method.digest} {method.declaration}"
        elif name not in benchmark_methods and not _NUMBERED.search(name):
            yield f"{name} {method.digest} {method.declaration}"


def _by_name(catalogs: Sequence[Catalog]) -> dict[str, Benchmark]:
    return {benchmark.name: benchmark for catalog in catalogs for benchmark in catalog.benchmarks}


def _class_and_method(benchmark: Benchmark) -> list[str]:
    return benchmark.name.split(".")[-2:]


def _class(benchmark: Benchmark) -> str:
    return benchmark.name.rpartition(".")[0]


def _method(benchmark: Benchmark) -> str:
    return benchmark.name.rpartition(".")[2]


def _params(benchmark: Benchmark) -> set[str]:
    return set(benchmark.params or {})

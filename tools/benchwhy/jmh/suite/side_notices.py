"""What differs between two sides besides the code under test, and so may explain a change or hide one."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import structs

from benchwhy.builds.tools.interface import build_tools
from benchwhy.jmh.driver.catalog import Benchmark
from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jmh.suite.cases import SelectedCase
from benchwhy.jmh.suite.pairings import Pairing
from benchwhy.jmh.suite.preparation import Sides
from benchwhy.jvm import classpath
from benchwhy.model.notices import Notice, notice


def run_notices(sides: Sides, pairings: Sequence[Pairing]) -> Iterator[Notice]:
    """Yield the notices that apply to every case."""
    yield from sides.notices
    for jar in sorted({jar for modules in sides.builds for jmh in modules for jar in jmh.build.module.published}):
        yield notice("published-module", jar=jar)
    launches = [
        [(jmh.build.module.fingerprint, jmh.project_flags, jmh.options, jmh.jdk, jmh.flags, jmh.env) for jmh in side]
        for side in sides.builds
    ]
    if len(launches) > 1 and launches[0] == launches[1] and not sides.choose_cases:
        yield notice("identical")
    for base, head in (pairing.catalogs for pairing in pairings if sum(map(bool, pairing.builds)) > 1):
        if base.version != head.version:
            yield notice("jmh-changed", base=base.version, head=head.version)
        elif base.has_compiler_blackholes != head.has_compiler_blackholes:
            yield notice("blackholes-differ")


def project_notices(pairings: Sequence[Pairing]) -> Iterator[Notice]:
    """Yield what the head's project sets for some benchmarks outside their annotations, and where."""
    origins: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for pairing in pairings:
        if not (head := pairing.builds[-1]):
            continue
        for benchmark in (each for each in head.catalog.benchmarks if each.name in pairing.names):
            for code, origin, words in _set_by_project(head, benchmark):
                origins[code, words][origin] = None
        for launcher, options in head.launchers.not_followed.items():
            origins["launcher-not-followed", json.dumps(options, ensure_ascii=False)][launcher] = None
    for (code, words), names in origins.items():
        first, *others = names
        if words:
            yield notice(code, origin=f"{first} (+{len(others)})" if others else first, settings=words)


def _set_by_project(jmh: JmhBuild, declared: Benchmark) -> Iterator[tuple[str, str, str]]:
    """Yield a notice's code, an origin and the settings, for each place that sets something for a benchmark."""
    benchmark = declared.name
    is_replaced = "jvmArgs" in jmh.flags_of(benchmark) or declared.flags
    for origin, taken, left_out in jmh.project_flags.get(benchmark, ()):
        used = [flag for kind, flags in taken.items() if not (kind == "inherited" and is_replaced) for flag in flags]
        yield "project-flags", origin, " ".join(used).replace(f"{jmh.build.tree}/", "")
        yield "flags-left-out", origin, " ".join(left_out)
    if jmh.build.module.origin not in build_tools():
        yield "project-options", jmh.build.module.origin, " ".join(jmh.build.module.options)
    if answer := jmh.launchers.by_benchmark.get(benchmark):
        yield "project-options", answer.classes[0], " ".join(structs.replace(answer, flags={}).words)


class Differences:
    """The notices about each case of one pairing of modules."""

    def __init__(self, sides: Sides, pairing: Pairing) -> None:
        self._sides = sides
        builds = [jmh for jmh in pairing.builds if jmh]
        compared = len(builds) > 1 and not sides.same_benchmarks
        self._checksums = [classpath.checksums(jmh.build.classpath) for jmh in builds] if compared else []
        self._declared = [{method.name: method for method in catalog.benchmarks} for catalog in pairing.catalogs]

    def case_notices(self, case: SelectedCase) -> Iterator[Notice]:
        """Yield the notices that apply to one case."""
        for jvm in sorted({benchmark.jvm for benchmark in case.declared if benchmark and benchmark.jvm}):
            yield notice("own-jvm", jvm=jvm)
        declared = [side[case.name] for side in self._declared if case.name in side]
        if len(declared) == 2:
            if names := _changed_params(*declared):
                yield notice("params-changed", names=", ".join(names))
            if None not in case.declared and (classes := self._changed_classes(*declared)):
                yield notice("benchmark-changed", classes=", ".join(classes))
        elif len(self._declared) == 2 and case.declared[-1] and not self._sides.same_benchmarks:
            yield notice("new-benchmark")

    def _changed_classes(self, base: Benchmark, head: Benchmark) -> list[str]:
        files = {name: f"{name.replace('.', '/')}.class" for name in {*base.classes, *head.classes}}
        changed = (name for name, file in files.items() if len({side.get(file) for side in self._checksums}) > 1)
        return sorted(name.rpartition(".")[2].replace("$", ".") for name in changed)


def _changed_params(base: Benchmark, head: Benchmark) -> list[str]:
    old, new = ({name: set(values) for name, values in (side.params or {}).items()} for side in (base, head))
    return sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))

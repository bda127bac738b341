"""What differs between two sides besides the code under test, and so may explain a change or hide one."""

from collections.abc import Iterator

from benchwhy.harnesses.jmh.building.sides import Sides
from benchwhy.harnesses.jmh.cases import SelectedCase
from benchwhy.harnesses.jmh.catalog import Benchmark
from benchwhy.jvm import classpath
from benchwhy.model.notices import Notice, notice


class Differences:
    """The notices about differences between the sides, for the run and for each case."""

    def __init__(self, sides: Sides) -> None:
        self._sides = sides
        self._builds = [jmh for jmh in sides.builds if jmh]
        compared = len(self._builds) > 1 and not sides.same_benchmarks
        self._checksums = [classpath.checksums(jmh.build.classpath) for jmh in self._builds] if compared else []
        self._declared = [{method.name: method for method in catalog.benchmarks} for catalog in sides.catalogs]

    def run_notices(self) -> Iterator[Notice]:
        """Yield the notices that apply to every case."""
        yield from self._sides.notices
        for jar in sorted({jar for jmh in self._builds for jar in jmh.build.published}):
            yield notice("published-module", jar=jar)
        if len(self._builds) < 2:
            return
        base, head = self._builds
        launches = [(jmh.build.fingerprint, jmh.build.flags, jmh.jdk, jmh.flags, jmh.env) for jmh in (base, head)]
        if launches[0] == launches[1]:
            yield notice("identical")
        if base.catalog.version != head.catalog.version:
            yield notice("jmh-changed", base=base.catalog.version, head=head.catalog.version)
        elif base.catalog.has_compiler_blackholes != head.catalog.has_compiler_blackholes:
            yield notice("blackholes-differ")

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

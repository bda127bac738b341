"""What differs between two sides besides the code under test, and so may explain a change or hide one."""

from collections.abc import Iterator

from benchwhy.harnesses.jmh.building.sides import Sides
from benchwhy.harnesses.jmh.cases import SelectedCase
from benchwhy.harnesses.jmh.catalog import Benchmark
from benchwhy.jvm import classpath
from benchwhy.model.notices import Notice, notice


class Differences:
    """The notices of a lineup as a whole, and of each of its cases."""

    def __init__(self, lineup: Sides) -> None:
        self._lineup = lineup
        self._harnesses = [harness for harness in lineup.harnesses if harness]
        compared = len(self._harnesses) > 1 and not lineup.same_benchmarks
        self._checksums = [classpath.checksums(each.build.classpath) for each in self._harnesses] if compared else []
        self._declared = [{each.name: each for each in catalog.benchmarks} for catalog in lineup.catalogs]

    def of_the_run(self) -> Iterator[Notice]:
        """Yield what holds for every case."""
        yield from self._lineup.notices
        for jar in sorted({jar for harness in self._harnesses for jar in harness.build.published}):
            yield notice("published-module", jar=jar)
        if len(self._harnesses) < 2:
            return
        base, head = self._harnesses
        started = [(each.build.fingerprint, each.build.flags, each.jdk, each.flags, each.env) for each in (base, head)]
        if started[0] == started[1]:
            yield notice("identical")
        if base.catalog.version != head.catalog.version:
            yield notice("jmh-changed", base=base.catalog.version, head=head.catalog.version)
        elif base.catalog.has_compiler_blackholes != head.catalog.has_compiler_blackholes:
            yield notice("blackholes-differ")

    def of_a_case(self, choice: SelectedCase) -> Iterator[Notice]:
        """Yield what holds for one case."""
        for jvm in sorted({each.jvm for each in choice.declared if each and each.jvm}):
            yield notice("own-jvm", jvm=jvm)
        declared = [side[choice.name] for side in self._declared if choice.name in side]
        if len(declared) == 2:
            if names := _changed_params(*declared):
                yield notice("params-changed", names=", ".join(names))
            if None not in choice.declared and (classes := self._changed_classes(*declared)):
                yield notice("benchmark-changed", classes=", ".join(classes))
        elif len(self._declared) == 2 and choice.declared[-1] and not self._lineup.same_benchmarks:
            yield notice("new-benchmark")

    def _changed_classes(self, base: Benchmark, head: Benchmark) -> list[str]:
        files = {name: f"{name.replace('.', '/')}.class" for name in {*base.classes, *head.classes}}
        changed = (name for name, file in files.items() if len({side.get(file) for side in self._checksums}) > 1)
        return sorted(name.rpartition(".")[2].replace("$", ".") for name in changed)


def _changed_params(base: Benchmark, head: Benchmark) -> list[str]:
    old, new = ({name: set(values) for name, values in (each.params or {}).items()} for each in (base, head))
    return sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))

"""What a benchmark of the head is compared with, when the base has none of its name and parameters."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from benchwhy.config.settings import Project
from benchwhy.jmh.driver.catalog import Benchmark
from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jmh.suite import renames
from benchwhy.jmh.suite.preparation import Sides
from benchwhy.jmh.suite.renames import Rename
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.notices import Notice, notice


@dataclass(frozen=True)
class Counterpart:
    """A benchmark in a build of the base's code, and the warning that says where it comes from."""

    jmh: JmhBuild
    benchmark: Benchmark
    notice: Notice


class Counterparts:
    """The counterparts of the renamed benchmarks: in the overlaid base, or else by their bytecode."""

    def __init__(self, sides: Sides, project: Project) -> None:
        self._sides = sides
        overlaid = {(each.name, frozenset(each.params or {})) for _, each in _declared(sides.overlaid_base)}
        heads = (each for _, each in _declared(sides.builds[-1]))
        self._overlaid = {each.name for each in heads if (each.name, frozenset(each.params or {})) in overlaid}
        self._overlaid &= {rename.new for rename in sides.renames}
        self._same_code: list[Rename] = []
        left = [each for each in sides.renames if each.new not in self._overlaid and each.old != each.new]
        if left:
            # Without the tools that read bytecode, the old benchmarks count as deleted.
            with suppress(FailureError, UserError):
                self._same_code = renames.with_same_code(left, sides.builds[0], sides.builds[-1], project)

    def of(self, benchmark: Benchmark, head: JmhBuild) -> Counterpart | None:
        """Return the counterpart of a benchmark of the head's module, if it has one."""
        if benchmark.name in self._overlaid:
            jmh, declared = _closest(self._sides.overlaid_base, benchmark.name, benchmark.mode, head)
            return Counterpart(jmh, declared, notice("overlay-needed"))
        for rename in self._same_code:
            if rename.new == benchmark.name:
                jmh, declared = _closest(self._sides.builds[0], rename.old, benchmark.mode, head)
                return Counterpart(jmh, declared, notice("renamed", name=rename.old))
        return None

    def is_continued(self, name: str) -> bool:
        """Tell whether a benchmark of the base is itself measured, under the name that the head gives it."""
        return any(rename.old == name for rename in self._same_code)


def _declared(modules: Sequence[JmhBuild]) -> Iterator[tuple[JmhBuild, Benchmark]]:
    return ((jmh, benchmark) for jmh in modules for benchmark in jmh.catalog.benchmarks)


def _closest(modules: Sequence[JmhBuild], name: str, mode: str, head: JmhBuild) -> tuple[JmhBuild, Benchmark]:
    """Return a benchmark's declaration, in the head's folder and in a mode if there is a choice."""
    candidates = [(jmh, benchmark) for jmh, benchmark in _declared(modules) if benchmark.name == name]
    folder = head.build.module.folder
    return max(candidates, key=lambda each: (each[0].build.module.folder == folder, each[1].mode == mode))

"""Which module of each side has a benchmark. It is found by its name, so it may move to another module."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchwhy.jmh.driver import build_options
from benchwhy.jmh.driver.catalog import Catalog
from benchwhy.jmh.driver.host import JmhBuild


@dataclass(frozen=True)
class Pairing:
    """One module of each side, or None, and the benchmarks that are compared between them.

    If those names are in other modules too, `label` is the folder that tells them apart.
    """

    builds: Sequence[JmhBuild | None]
    names: set[str]
    label: str | None = None

    @property
    def catalogs(self) -> list[Catalog]:
        """Each side's benchmarks."""
        return [jmh.catalog if jmh else Catalog("", [], []) for jmh in self.builds]

    @property
    def left_out(self) -> set[str]:
        """The benchmarks that the patterns in the build script of the head's module leave out."""
        head = self.builds[-1]
        return self.names & build_options.left_out(head.catalog, head.options) if head else set()


def of(sides: Sequence[Sequence[JmhBuild]]) -> list[Pairing]:
    """Return the pairings that cover every benchmark of any side."""
    holders: dict[str, list[dict[str, JmhBuild]]] = {}
    for side, modules in enumerate(sides):
        for jmh in modules:
            for benchmark in jmh.catalog.benchmarks:
                holders.setdefault(benchmark.name, [{} for _ in sides])[side].setdefault(jmh.build.module.folder, jmh)
    found: dict[object, Pairing] = {}
    for name, by_side in holders.items():
        for builds, label in _matched(by_side, sides):
            found.setdefault((*map(id, builds), label), Pairing(builds, set(), label)).names.add(name)
    return list(found.values())


def _matched(
    holders: Sequence[dict[str, JmhBuild]], sides: Sequence[Sequence[JmhBuild]]
) -> Iterator[tuple[list[JmhBuild | None], str | None]]:
    """Yield the modules between which one benchmark is compared. A side that lacks it has its module of that folder."""
    is_ambiguous = any(len(side) > 1 for side in holders)
    folders = list(dict.fromkeys(folder for side in reversed(holders) for folder in side))
    for folder in folders if is_ambiguous else folders[:1]:
        candidates = (
            [*([] if is_ambiguous else held.values()), *([held[folder]] if folder in held else [])]
            + [jmh for jmh in modules if jmh.build.module.folder == folder]
            for held, modules in zip(holders, sides, strict=True)
        )
        yield [next(iter(side), None) for side in candidates], folder if is_ambiguous else None

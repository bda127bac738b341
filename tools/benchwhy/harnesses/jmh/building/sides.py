"""From refs to builds that are ready to be measured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from benchwhy.builds import build_cache, resolution, reuse
from benchwhy.builds.modules import Module
from benchwhy.builds.reuse import BuildSpec
from benchwhy.builds.source import Source
from benchwhy.config.refs import Ref
from benchwhy.harnesses.jmh import driver
from benchwhy.harnesses.jmh.building import builder, discovery, overlay
from benchwhy.harnesses.jmh.building.builder import Build
from benchwhy.harnesses.jmh.catalog import Catalog
from benchwhy.harnesses.jmh.driver import JmhBuild
from benchwhy.harnesses.request import HarnessRequest, conditions
from benchwhy.model.errors import UserError
from benchwhy.model.notices import Notice, notice
from benchwhy.model.run import Side
from benchwhy.system import cache
from benchwhy.system.jdk import Jdk

_FILES_NAMED = 5


@dataclass(frozen=True)
class Sides:
    """The sides that are measured against each other, base first. A base with no benchmarks has no harness.

    With `same_benchmarks`, the sides' benchmarks are known to come from the same source.
    """

    harnesses: list[JmhBuild | None]
    sides: list[Side]
    notices: list[Notice]
    same_benchmarks: bool

    @property
    def head(self) -> JmhBuild:
        """The last side, which always has benchmarks."""
        return [harness for harness in self.harnesses if harness][-1]

    @property
    def catalogs(self) -> list[Catalog]:
        """Each side's benchmarks."""
        return [harness.catalog if harness else Catalog("", [], []) for harness in self.harnesses]


@dataclass
class _SideSource:
    """What a side is made from: a source, or else its ref's jar."""

    ref: Ref
    source: Source | None
    module: Module | None = None
    edited: bool = False
    has_benchmarks: bool = True
    notices: list[Notice] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.ref.describe(self.source.name if self.source else self.ref.jar or "")


def prepare(request: HarnessRequest, refs: Sequence[Ref]) -> list[Sides]:
    """Build each ref for each JDK. The head is the last."""
    with cache.scratch() as scratch:
        materials = _materials(request, refs, scratch)
        lineups = [_lineup(request, materials, jdk) for jdk in request.jdks]
    for harness in (harness for lineup in lineups for harness in lineup.harnesses if harness):
        if not harness.build.is_intact():
            raise UserError(
                "A later build changed a file on the class path of {name}, so the sides would share it. "
                "Have the build keep what it makes inside the project's folder.",
                name=harness.name,
            )
    build_cache.trim(request.project.settings.cache.limit_bytes)
    return lineups


def _materials(request: HarnessRequest, refs: Sequence[Ref], scratch: Path) -> list[_SideSource]:
    settings = request.project.settings.build
    materials = list(map(_SideSource, refs, resolution.of(request.project.folder, refs, scratch)))
    head = materials[-1]
    for each in materials:
        each.edited = each.source is not None and each.source.snapshot is not None
    for each in reversed(materials):
        if each.source and head.source and head.module:
            if each.ref.overlay:
                each.source = _overlay(each, each.source, head.source, head.module, request, scratch)
            each.module = _counterpart(head.module, discovery.modules(each.source))
            each.has_benchmarks = each.module is not None
        elif each.source:
            found = discovery.modules(each.source)
            # A command builds what it builds, however many modules have benchmarks.
            if not (settings.command and not settings.module and len(found) > 1 and not refs[0].overlay):
                each.module = discovery.choose(found, settings.module, request.selection.wants_any)
    if refs[0].overlay and not head.module:
        raise UserError(
            "No source file of {name} has a JMH @Benchmark, so --overlay has nothing to lay.", name=head.name
        )
    return materials


def _overlay(
    side: _SideSource, base: Source, head: Source, module: Module, request: HarnessRequest, scratch: Path
) -> Source:
    laid = overlay.lay(base, head, module, request.selection.wants_any, scratch)
    for code, files in (("overlay", laid.files), ("overlay-build", laid.build_files)):
        if files:
            names = [Path(file).name if code == "overlay" else file for file in files]
            shown = ", ".join(names[:_FILES_NAMED] + ["…"] * (len(names) > _FILES_NAMED))
            side.notices.append(notice(code, count=len(files), files=shown))
    return replace(laid.source, name=f"{base.name} + the head's benchmarks") if side.notices else base


def _counterpart(module: Module, found: Sequence[Module]) -> Module | None:
    """Return the base's module for the head's: the same folder, or else one with the same benchmarks."""
    names = {name for file in module.files for name in file.names}
    moved = [other for other in found if any(names.intersection(file.names) for file in other.files)]
    return next((other for other in found if other.folder == module.folder), moved[0] if moved else None)


def _lineup(request: HarnessRequest, materials: Sequence[_SideSource], jdk: Jdk) -> Sides:
    """Variants on two JDKs are built with the older, so that both run the same class files."""
    jdks = [each.ref.variant.jdk or jdk for each in materials]
    build_jdk = request.build_jdk or min(jdks, key=lambda each: each.major)
    harnesses: list[JmhBuild | None] = []
    sides = []
    builds = _builds(request, materials, build_jdk)
    for each, its_jdk in zip(materials, jdks, strict=True):
        harness, variant = None, each.ref.variant
        if each.has_benchmarks:
            built = next(builds)
            harness = driver.prepare(each.name, built, its_jdk, variant.flags, variant.env)
        harnesses.append(harness)
        sides.append(
            structs.replace(
                resolution.side(each.name, each.source) if each.source else Side(each.name, content=built.fingerprint),
                java=its_jdk.version,
                jmh=harness.catalog.version if harness else "none",
                edited=each.edited,
                variant=str(variant) or None,
                conditions=conditions(request.options.conditions),
                build_java=build_jdk.version if each.source and build_jdk != its_jdk else None,
            )
        )
    base, head = materials[0], materials[-1]
    same = base.ref.overlay or (base.source is not None and base.source is head.source)
    return Sides(harnesses, sides, base.notices, same_benchmarks=same)


def _builds(request: HarnessRequest, materials: Sequence[_SideSource], jdk: Jdk) -> Iterator[Build]:
    """Yield the build of each side that has benchmarks."""
    sides, project = [side for side in materials if side.has_benchmarks], request.project
    built = reuse.build_sides([_spec(request, side, side.source, jdk) for side in sides if side.source])
    for side in sides:
        if side.source:
            yield builder.opened(built.pop(0))
        else:
            yield builder.prebuilt(side.ref.jar or "", project.folder, project.settings.build.workdir or "")


def _spec(request: HarnessRequest, side: _SideSource, source: Source, jdk: Jdk) -> BuildSpec:
    settings = request.project.settings.build
    # The module and the JDK are in the cache's key as they were found, however they were named.
    settings = structs.replace(settings, java=None, properties=settings.properties | side.ref.variant.properties)
    settings = structs.replace(settings, module=None) if side.module else settings
    return builder.spec(replace(source, name=side.name), side.module, settings, jdk)

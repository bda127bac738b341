"""Building the sides of a JMH run from their refs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from benchwhy.builds import build_cache, resolution, reuse
from benchwhy.builds.modules import Module
from benchwhy.builds.reuse import BuildSpec
from benchwhy.builds.source import Source
from benchwhy.config.refs import Ref
from benchwhy.harnesses.jmh import driver
from benchwhy.harnesses.jmh.building import archives, builder, discovery, overlay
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
    """The sides that are measured against each other, base first. A base with no benchmarks has None for its build.

    With `same_benchmarks`, the sides' benchmarks are known to come from the same source.
    """

    builds: list[JmhBuild | None]
    sides: list[Side]
    notices: list[Notice]
    same_benchmarks: bool

    @property
    def head(self) -> JmhBuild:
        """The last side, which always has benchmarks."""
        return [build for build in self.builds if build][-1]

    @property
    def catalogs(self) -> list[Catalog]:
        """Each side's benchmarks."""
        return [build.catalog if build else Catalog("", [], []) for build in self.builds]


@dataclass
class _SideSource:
    """The input of one side: a source, or else its ref's jar."""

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
        sources = _side_sources(request, refs, scratch)
        by_jdk = [_build_for_jdk(request, sources, number) for number in range(len(request.jdks))]
    for jmh in (jmh for sides in by_jdk for jmh in sides.builds if jmh):
        if not jmh.build.is_intact():
            raise UserError(
                "A later build changed a file on the class path of {name}, so the sides would share it. "
                "Have the build keep what it makes inside the project's folder.",
                name=jmh.name,
            )
    build_cache.trim(request.project.settings.cache.limit_bytes)
    return by_jdk


def _side_sources(request: HarnessRequest, refs: Sequence[Ref], scratch: Path) -> list[_SideSource]:
    """Resolve the refs and choose each side's module. The head's comes first, since the others follow it."""
    settings, wanted = request.project.settings.build, request.selection.matches_any
    sources = zip(refs, resolution.resolve(request.project.folder, refs, scratch), strict=True)
    sides = [_SideSource(ref, source, edited=bool(source and source.snapshot)) for ref, source in sources]
    head = sides[-1]
    for side in reversed(sides):
        if side.source and head.source and head.module:
            if side.ref.overlay:
                overlaid = overlay.apply(side.source, head.source, head.module, wanted, scratch)
                side.notices = _overlay_notices(overlaid)
                if side.notices:
                    side.source = replace(overlaid.source, name=f"{side.source.name} + the head's benchmarks")
            side.module = _counterpart(head.module, discovery.modules(side.source))
            side.has_benchmarks = side.module is not None
        elif side.source:
            modules = discovery.modules(side.source)
            # A build command needs no module to be chosen, however many have benchmarks.
            if not (settings.command and not settings.module and len(modules) > 1 and not refs[0].overlay):
                side.module = discovery.choose(modules, settings.module, wanted)
    if refs[0].overlay and not head.module:
        raise UserError(
            "No source file of {name} has a JMH @Benchmark, so --overlay has nothing to lay.", name=head.name
        )
    return sides


def _overlay_notices(overlaid: overlay.Overlaid) -> list[Notice]:
    copied = {"overlay": [Path(file).name for file in overlaid.files], "overlay-build": overlaid.build_files}
    return [notice(code, count=len(files), files=_abridged(files)) for code, files in copied.items() if files]


def _abridged(names: list[str]) -> str:
    return ", ".join([*names[:_FILES_NAMED], "…"] if len(names) > _FILES_NAMED else names)


def _counterpart(module: Module, candidates: Sequence[Module]) -> Module | None:
    """Return the base's module for the head's: the same folder, or else one with the same benchmarks."""
    names = {name for file in module.files for name in file.names}
    moved = [other for other in candidates if any(names.intersection(file.names) for file in other.files)]
    return next((other for other in candidates if other.folder == module.folder), moved[0] if moved else None)


def _build_for_jdk(request: HarnessRequest, sources: Sequence[_SideSource], number: int) -> Sides:
    """Build the sides for one JDK. Variants on two JDKs are built with the older, to run the same class files."""
    project, jdks = request.project, [side.ref.variant.jdk or request.jdks[number] for side in sources]
    build_jdk = request.build_jdk or min(jdks, key=lambda candidate: candidate.major)
    specs = [_spec(request, side, side.source, build_jdk) for side in sources if side.source and side.has_benchmarks]
    stored = archives.unpack(request.builds, number) if request.builds else None
    finished = iter(
        stored if stored and len(stored) == len(specs) else map(builder.from_cache, reuse.build_sides(specs))
    )
    builds: list[JmhBuild | None] = []
    records = []
    for side, side_jdk in zip(sources, jdks, strict=True):
        variant = side.ref.variant
        if side.source:
            build = next(finished) if side.has_benchmarks else None
            record = resolution.side(side.name, side.source)
        else:
            build = builder.prebuilt(side.ref.jar or "", project.folder, project.settings.build.workdir or "")
            record = Side(side.name, content=build.fingerprint)
        jmh = driver.prepare(side.name, build, side_jdk, variant.flags, variant.env) if build else None
        builds.append(jmh)
        records.append(
            structs.replace(
                record,
                java=side_jdk.version,
                jmh=jmh.catalog.version if jmh else "none",
                edited=side.edited,
                variant=str(variant) or None,
                conditions=conditions(request.options.conditions),
                build_java=build_jdk.version if side.source and build_jdk != side_jdk else None,
            )
        )
    base, head = sources[0], sources[-1]
    same_benchmarks = base.ref.overlay or (base.source is not None and base.source is head.source)
    return Sides(builds, records, base.notices, same_benchmarks)


def _spec(request: HarnessRequest, side: _SideSource, source: Source, jdk: Jdk) -> BuildSpec:
    settings = request.project.settings.build
    # The module and the JDK are in the cache's key as they were found, however they were named.
    settings = structs.replace(settings, java=None, properties=settings.properties | side.ref.variant.properties)
    settings = structs.replace(settings, module=None) if side.module else settings
    return builder.spec(replace(source, name=side.name), side.module, settings, jdk)

"""Building the sides of a JMH run from their refs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from benchwhy.builds import build_cache, resolution, side_builds
from benchwhy.builds.side_builds import BuildSpec
from benchwhy.builds.source import Source
from benchwhy.config.refs import Ref, Variant
from benchwhy.harnesses.request import HarnessRequest, conditions
from benchwhy.jmh.build import archives, builder, jdk_choice, side_sources
from benchwhy.jmh.build.builder import ModuleBuild
from benchwhy.jmh.build.side_sources import SideSource
from benchwhy.jmh.driver import host
from benchwhy.jmh.driver.catalog import Catalog
from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jmh.suite import hidden_changes, renames
from benchwhy.jmh.suite.renames import Rename
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.notices import Failure, Notice, notice
from benchwhy.model.run import Side
from benchwhy.system import cache
from benchwhy.system.jdk import Jdk

_SECOND_BASE = "second-base"


@dataclass(frozen=True)
class Sides:
    """The sides that are measured against each other, base first. `builds` has the modules of each.

    With `same_benchmarks`, the sides' benchmarks are known to come from the same source.
    """

    builds: list[list[JmhBuild]]
    sides: list[Side]
    notices: list[Notice]
    same_benchmarks: bool
    source_names: list[str] = field(default_factory=list)  # The likely benchmarks of the sides, built or not.
    renames: list[Rename] = field(default_factory=list)  # Those that are selected.
    overlaid_base: list[JmhBuild] = field(default_factory=list)  # The base with the head's renamed benchmarks.
    plain_base: list[JmhBuild] = field(default_factory=list)  # Under --overlay, the base with its own benchmarks.
    helpers: set[str] = field(default_factory=set)  # The names of the benchmarks' helper files that an overlay took.
    variants: list[Variant] = field(default_factory=list)

    @property
    def catalogs(self) -> list[Catalog]:
        """The benchmarks of every module of every side."""
        return [jmh.catalog for modules in (self.plain_base, *self.builds) for jmh in modules]

    @property
    def choose_cases(self) -> bool:
        """Whether the sides have methods, or values of parameters, of their own."""
        return any(variant.chooses_case for variant in self.variants)

    @property
    def second_base(self) -> list[JmhBuild]:
        """The modules of the base's other build, if it needed one."""
        return self.overlaid_base or self.plain_base


def prepare(request: HarnessRequest, refs: Sequence[Ref], *, compares: bool = False) -> list[Sides]:
    """Build each ref for each JDK. The head is the last. A run that `compares` follows renamed benchmarks."""
    with cache.scratch() as scratch:
        sources = side_sources.resolve(request, refs, scratch, compares=compares)
        by_jdk = [_on_jdk(request, sources, number) for number in range(len(request.jdks))]
        for on_jdk in by_jdk:
            hidden_changes.check(request, sources, on_jdk.builds)
        if compares:
            by_jdk = [
                _with_second_base(request, sources, sides, number, scratch / f"overlay-{number}")
                for number, sides in enumerate(by_jdk)
            ]
    for jmh in (jmh for sides in by_jdk for modules in (*sides.builds, sides.second_base) for jmh in modules):
        if not jmh.build.is_intact():
            raise UserError(
                "A later build changed a file on the class path of {name}, so the sides would share it. "
                "Have the build keep what it makes inside the project's folder.",
                name=jmh.name,
            )
    build_cache.trim(request.project.settings.cache.limit_bytes)
    return by_jdk


def export(by_jdk: Sequence[Sides], folder: Path) -> None:
    """Store the builds in a new folder, which a request can name as its `builds`."""
    archives.pack([[[jmh.build for jmh in side] for side in sides.builds] for sides in by_jdk], folder)
    if any(sides.second_base for sides in by_jdk):
        archives.pack([[[jmh.build for jmh in sides.second_base]] for sides in by_jdk], folder / _SECOND_BASE)


def _on_jdk(request: HarnessRequest, sources: Sequence[SideSource], number: int) -> Sides:
    built = _build(request, sources, number)
    jdk = request.jdks[number]
    if not built[-1]:
        raise builder.none_found(sources[-1].name)
    if not request.is_java_named:
        unnamed = (builds for side, builds in zip(sources, built, strict=True) if not side.ref.variant.jdk)
        jdk = jdk_choice.to_measure(jdk, [build for builds in unnamed for build in builds])
    prepared: list[list[JmhBuild]] = []
    records: list[Side] = []
    for side, builds in reversed(list(zip(sources, built, strict=True))):
        own_jdk = side.ref.variant.jdk or jdk
        prepared.insert(0, _prepared(side, builds, own_jdk, _with_options(sources, prepared)))
        records.insert(0, _record(request, side, prepared[0], own_jdk))
    base = sources[0]
    head = sources[-1]
    is_one_source = base.source is not None and head.source is not None and base.source.content == head.source.content
    same_benchmarks = base.ref.overlay or is_one_source or bool(request.project.settings.build.benchmarks_from)
    empty = hidden_changes.empty_modules(request, head, prepared[-1])
    notices = [each for side in sources for each in side.notices]
    notices += [notice("empty-module", module=each) for each in empty]
    return Sides(
        prepared,
        records,
        notices,
        same_benchmarks,
        source_names=[name for side in sources for name in side.names],
        helpers=base.helpers,
        variants=[side.ref.variant for side in sources],
    )


def _with_second_base(
    request: HarnessRequest, sources: Sequence[SideSource], sides: Sides, number: int, scratch: Path
) -> Sides:
    """Build the base again if the head renamed a selected benchmark, or if --overlay hides one that it deleted."""
    base, head = sources
    if base.plain:
        return replace(sides, plain_base=_second_base(request, [base.plain, head], sides, number))
    if sides.same_benchmarks or sides.choose_cases:
        return sides
    old, new = ([jmh.catalog for jmh in modules] for modules in sides.builds)
    likely = renames.likely(old, new)
    sides = replace(sides, renames=renames.selected(likely, request.selection))
    if not sides.renames:
        return sides
    # Those that are not selected come along, since they may share a state that has changed.
    names = {rename.new for rename in likely}
    benchmarks = [benchmark for catalog in new for benchmark in catalog.benchmarks if benchmark.name in names]
    own = {name.rpartition(".")[2].partition("$")[0] for benchmark in benchmarks for name in benchmark.classes}
    modules = [module for module in head.modules if names.intersection(module.names)]
    if not (modules and base.source):
        return sides
    overlaid = side_sources.overlaid(base, head, modules, lambda found: not names.isdisjoint(found), scratch, own)
    if overlaid is base:
        return sides
    overlaid_base = _second_base(request, [overlaid, head], sides, number)
    return replace(sides, overlaid_base=overlaid_base, helpers=overlaid.helpers)


def _second_base(request: HarnessRequest, sources: Sequence[SideSource], sides: Sides, number: int) -> list[JmhBuild]:
    """Return the modules of another source of the base, or none if it does not build, now or when a plan was made."""
    stored = request.builds / _SECOND_BASE if request.builds else None
    if stored and not stored.exists():
        return []
    base = sources[0]
    variant = base.ref.variant
    jdk = next((jmh.jdk for jmh in sides.builds[0]), variant.jdk or request.jdks[number])
    # A build that fails may drop modules from its sources.
    copies = [replace(side, notices=[]) for side in sources]
    try:
        built = (stored and archives.unpack(stored, number)) or _build_sources(request, copies, number)
        return _prepared(base, built[0], jdk, _with_options(sources, sides.builds))
    except (FailureError, UserError):
        return []


def _build(request: HarnessRequest, sources: Sequence[SideSource], number: int) -> list[list[ModuleBuild]]:
    """Return each side's modules: from a plan, from its source or from its jar."""
    settings = request.project.settings.build
    from_source = [side for side in sources if side.source and side.has_benchmarks]
    finished = archives.unpack(request.builds, number) if request.builds else []
    if len(finished) != len(from_source):
        finished = _build_sources(request, sources, number)
    remaining = iter(finished)
    return [
        (next(remaining) if side.has_benchmarks else [])
        if side.source
        else [builder.prebuilt(side.ref.jar or "", request.project.folder, settings.workdir or "")]
        for side in sources
    ]


def _build_sources(request: HarnessRequest, sources: Sequence[SideSource], number: int) -> list[list[ModuleBuild]]:
    """Build the sides that have sources. Variants on two JDKs are built with the older, to run the same class files."""
    settings = request.project.settings.build
    head = sources[-1]

    def build_with(jdk: Jdk) -> list[list[ModuleBuild]]:
        specs = [_spec(request, side, side.source, jdk) for side in sources if side.source and side.has_benchmarks]
        return list(map(builder.from_cache, side_builds.build_sides(specs, request.run_id)))

    oldest = min((side.ref.variant.jdk or request.jdks[number] for side in sources), key=lambda jdk: jdk.major)
    wanted = jdk_choice.declared((each for side in sources for each in side.modules), wrapper=settings.wrapper)
    is_named = request.is_java_named or any(side.ref.variant.jdk for side in sources)
    if is_named and (wanted.preferred or 0) > oldest.major:
        wanted = structs.replace(wanted, preferred=None)
    try:
        named = request.build_jdk
        return build_with(named) if named else jdk_choice.build_with_fitting(oldest, wanted, build_with)
    except FailureError as error:
        if len(head.modules) > 1 and not settings.command and isinstance(error.failure, Failure):
            if side_sources.drop_guessed_modules(sources):
                return _build_sources(request, sources, number)
            error.failure.facts["advice"] = f"{error.failure.facts.get('advice', '')} one-module".strip()
        raise


def _with_options(sources: Sequence[SideSource], prepared: Sequence[Sequence[JmhBuild]]) -> Sequence[JmhBuild]:
    """Return the head's modules, whose options for JMH every side gets, unless a variant's property may set them."""
    return prepared[-1] if prepared and not any(side.ref.variant.properties for side in sources) else []


def _prepared(side: SideSource, builds: Sequence[ModuleBuild], jdk: Jdk, heads: Sequence[JmhBuild]) -> list[JmhBuild]:
    by_folder = {jmh.build.module.folder: jmh for jmh in heads}
    variant = side.ref.variant
    return [
        host.prepare(side.name, build, jdk, variant.flags, variant.env, by_folder.get(build.module.folder))
        for build in builds
    ]


def _spec(request: HarnessRequest, side: SideSource, source: Source, jdk: Jdk) -> BuildSpec:
    settings = request.project.settings.build
    # The modules, their files and the JDK are in the cache's key as they were found, however they were named.
    properties = settings.properties | side.ref.variant.properties
    settings = structs.replace(settings, java=None, benchmarks_from=None, properties=properties)
    settings = structs.replace(settings, module=None) if side.modules else settings
    return builder.spec(replace(source, name=side.name), side.modules, settings, jdk)


def _record(request: HarnessRequest, side: SideSource, modules: Sequence[JmhBuild], jdk: Jdk) -> Side:
    first = modules[0].build.module if modules else None
    content = first.fingerprint if first else None
    return structs.replace(
        resolution.side(side.name, side.source) if side.source else Side(side.name, content=content),
        java=jdk.version,
        jmh=", ".join(dict.fromkeys(jmh.catalog.version for jmh in modules)) or "none",
        edited=side.edited,
        variant=str(side.ref.variant) or None,
        conditions=conditions(request.options.conditions),
        build_java=first.built_with if first and first.built_with != jdk.version else None,
    )

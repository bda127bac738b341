"""What each side of a JMH run is built from: its files, and the modules among them."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path

from benchwhy.builds import resolution, source
from benchwhy.builds.modules import Module
from benchwhy.builds.source import Source
from benchwhy.config.refs import Ref
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.jmh.build import discovery, overlay
from benchwhy.jmh.build.discovery import Wanted
from benchwhy.model.errors import UserError
from benchwhy.model.notices import Notice, notice

_FILES_NAMED = 5


@dataclass
class SideSource:
    """The input of one side: a source, or else its ref's jar. `modules` are those of the `available` to build."""

    ref: Ref
    source: Source | None
    modules: list[Module] = field(default_factory=list)
    edited: bool = False
    has_benchmarks: bool = True
    notices: list[Notice] = field(default_factory=list)
    available: list[Module] = field(default_factory=list)
    helpers: set[str] = field(default_factory=set)  # The names of the benchmarks' helper files that an overlay took.
    plain: "SideSource | None" = None  # The base before --overlay, if it has benchmarks that the head lacks.

    @property
    def names(self) -> list[str]:
        """The likely names of the benchmarks in all of its modules."""
        return [name for module in self.available for name in module.names]

    @property
    def name(self) -> str:
        """The name that reports give it."""
        return self.ref.describe(self.source.name if self.source else self.ref.jar or "")


def resolve(request: HarnessRequest, refs: Sequence[Ref], scratch: Path, *, compares: bool) -> list[SideSource]:
    """Resolve the refs and choose each side's modules. The head's come first, since the others follow them.

    A run that `compares` also gets the modules in which the base has a selected benchmark that the head lacks.
    """
    settings = request.project.settings.build
    wanted = request.selection.matches_any
    sources = zip(refs, _sources(request, refs, scratch), strict=True)
    sides = [SideSource(ref, files, edited=bool(files and files.snapshot)) for ref, files in sources]
    for side in sides:
        side.available = discovery.modules(side.source) if side.source else []
    head = sides[-1]
    head.modules = discovery.choose(head.available, settings.module, wanted)
    for side in sides[:-1]:
        if not (side.source and head.modules):
            side.modules = discovery.choose(side.available, settings.module, wanted)
            continue
        losing = _losing_modules(side, head, wanted, settings.module) if compares else set()
        head.modules = [each for each in head.available if each in head.modules or each.folder in losing]
        _follow(side, head, losing)
    base = sides[0]
    if base.ref.overlay and not head.modules:
        raise UserError(
            "No source file of {name} has a JMH @Benchmark, so --overlay has nothing to lay.", name=head.name
        )
    if base.ref.overlay and not settings.benchmarks_from:
        sides[0] = overlaid(base, head, head.modules, wanted, scratch)
        if compares and sides[0] is not base and _losing_modules(base, head, wanted, settings.module):
            sides[0].plain = base
    return sides


def overlaid(
    base: SideSource,
    head: SideSource,
    modules: Sequence[Module],
    wanted: Wanted,
    scratch: Path,
    own: Set[str] | None = None,
) -> SideSource:
    """Return the base with the wanted benchmarks of some of the head's modules, or as it is if they are its own."""
    if not (base.source and head.source):
        return base
    laid = overlay.apply(base.source, head.source, modules, wanted, scratch, own)
    notices = _overlay_notices(laid)
    if not notices:
        return base
    files = replace(laid.source, name=f"{base.source.name} + the head's benchmarks")
    side = replace(base, source=files, available=discovery.modules(files), notices=notices, helpers=laid.helpers)
    _follow(side, head, {module.folder for module in base.modules})
    return side


def _follow(side: SideSource, head: SideSource, folders: Set[str]) -> None:
    """Give a side the counterparts of the head's modules, and its modules in some other folders."""
    counterparts = discovery.counterparts(head.modules, side.available)
    side.modules = [module for module in side.available if module in counterparts or module.folder in folders]
    side.has_benchmarks = bool(side.modules)


def _losing_modules(base: SideSource, head: SideSource, wanted: Wanted, named: str | None) -> set[str]:
    """Return the folders of the base's modules that have a wanted benchmark whose name the head lacks."""
    kept = set(head.names)
    folders = set()
    for module in base.available:
        lost = [name for name in module.names if name not in kept]
        if lost and wanted(lost) and (named is None or Path(named) == Path(module.folder)):
            folders.add(module.folder)
    return folders


def drop_guessed_modules(sides: Sequence[SideSource]) -> bool:
    """Leave out the modules that only declare JMH, if the head has others too, and tell whether there were any."""
    head = sides[-1]
    guessed = {module.folder for module in head.modules if not module.files}
    if len(guessed) in {0, len(head.modules)}:
        return False
    head.notices += [notice("module-left-out", module=folder) for folder in sorted(guessed)]
    for side in (side for side in sides if side.modules):
        side.modules = [module for module in side.modules if module.folder not in guessed]
        side.has_benchmarks = bool(side.modules)
    return True


def _sources(request: HarnessRequest, refs: Sequence[Ref], scratch: Path) -> list[Source | None]:
    project = request.project
    sources = resolution.resolve(project.folder, refs, scratch)
    if (named := project.settings.build.benchmarks_from) is None:
        return sources
    if not (folder := (project.home / Path(named).expanduser()).resolve()).is_dir():
        raise UserError("The benchmarks' folder {folder} does not exist. Check --benchmarks-from.", folder=folder)
    benchmarks = source.working_tree(folder, scratch / "benchmarks")
    return [files and files.with_benchmarks(benchmarks) for files in sources]


def _overlay_notices(overlaid: overlay.Overlaid) -> list[Notice]:
    copied = {"overlay": [Path(file).name for file in overlaid.files], "overlay-build": overlaid.build_files}
    return [notice(code, count=len(files), files=_abridged(files)) for code, files in copied.items() if files]


def _abridged(names: list[str]) -> str:
    return ", ".join([*names[:_FILES_NAMED], "…"] if len(names) > _FILES_NAMED else names)

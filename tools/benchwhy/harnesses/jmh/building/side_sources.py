"""What each side of a JMH run is built from: its files, and the modules among them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from benchwhy.builds import resolution, source
from benchwhy.builds.modules import Module
from benchwhy.builds.source import Source
from benchwhy.config.refs import Ref
from benchwhy.harnesses.jmh.building import discovery, overlay
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.model.errors import UserError
from benchwhy.model.notices import Notice, notice

_FILES_NAMED = 5


@dataclass
class SideSource:
    """The input of one side: a source, or else its ref's jar."""

    ref: Ref
    source: Source | None
    modules: list[Module] = field(default_factory=list)
    edited: bool = False
    has_benchmarks: bool = True
    notices: list[Notice] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The name that reports give it."""
        return self.ref.describe(self.source.name if self.source else self.ref.jar or "")


def resolve(request: HarnessRequest, refs: Sequence[Ref], scratch: Path) -> list[SideSource]:
    """Resolve the refs and choose each side's modules. The head's come first, since the others follow them."""
    settings, wanted = request.project.settings.build, request.selection.matches_any
    sources = zip(refs, _sources(request, refs, scratch), strict=True)
    sides = [SideSource(ref, files, edited=bool(files and files.snapshot)) for ref, files in sources]
    head = sides[-1]
    for side in reversed(sides):
        if side.source and head.source and head.modules:
            if side.ref.overlay and not settings.benchmarks_from:
                overlaid = overlay.apply(side.source, head.source, head.modules, wanted, scratch)
                side.notices = _overlay_notices(overlaid)
                if side.notices:
                    side.source = replace(overlaid.source, name=f"{side.source.name} + the head's benchmarks")
            side.modules = discovery.counterparts(head.modules, discovery.modules(side.source))
            side.has_benchmarks = bool(side.modules)
        elif side.source:
            side.modules = discovery.choose(discovery.modules(side.source), settings.module, wanted)
    if refs[0].overlay and not head.modules:
        raise UserError(
            "No source file of {name} has a JMH @Benchmark, so --overlay has nothing to lay.", name=head.name
        )
    return sides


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

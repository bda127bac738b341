"""Which modules may build into something else than they did in the donor. When in doubt, a module is stale."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchwhy.builds.maven.effective_pom import EffectivePom
from benchwhy.builds.modules import folders_upward
from benchwhy.builds.reuse import changed_sources, plugins
from benchwhy.builds.reuse.module_outputs import ReusableModule
from benchwhy.changes import documents

_PROCESSED = re.compile(r"generated-(test-)?sources/(test-)?annotations/.")


@dataclass(frozen=True)
class DonorComparison:
    """A build's tree beside its donor: the files that differ, and the donor's modules by their folders."""

    tree: Path
    changed: set[Path]
    offered: Mapping[Path, ReusableModule]

    def own_reasons(self, modules: Sequence[EffectivePom], with_tests: Collection[Path]) -> dict[Path, str]:
        """Return why each module is stale whatever becomes of the others, by its folder."""
        parents = {parent for module in modules for parent in module.folder.parents}
        # Such a file may steer any module's compiler, as lombok.config does.
        if shared := next((file for file in sorted(self.changed) if self._is_shared(file, parents)), None):
            return {module.folder: f"{shared.relative_to(self.tree)} changed" for module in modules}
        holders = {folder: file for file in sorted(self.changed) for folder in (file, *file.parents)}
        data = changed_sources.first_data_file({file for file in self.changed if file.name != "pom.xml"}, self.tree)
        reasons = {
            module.folder: self._difference(module, has_tests=module.folder in with_tests)
            or self._changed_input(module, holders, is_parent=module.is_pom and module.folder in parents)
            or self._generator_input(module, data)
            for module in modules
        }
        return {folder: reason for folder, reason in reasons.items() if reason}

    def spread(self, modules: Sequence[EffectivePom], reasons: dict[Path, str], fresh: Collection[Path]) -> None:
        """Add to `reasons` each module that uses a stale one. Of other reactors' modules, only `fresh` are not."""
        names = {folder: {module.name} for folder, module in self.offered.items()}
        for module in modules:
            names.setdefault(module.folder, set()).add(module.name)
        absent = names.keys() - {module.folder for module in modules} - set(fresh)
        uses = {module.folder: self._used_by(module, names) for module in modules if module.folder not in reasons}
        while stale := {
            folder: f"it uses {min(names[min(found)])}"
            for folder, used in uses.items()
            if folder not in reasons and (found := used & (absent | reasons.keys()))
        }:
            reasons.update(stale)

    def _is_shared(self, file: Path, parents: Collection[Path]) -> bool:
        """Tell whether a changed file belongs to no single module. A POM counts through the effective POMs."""
        folders = folders_upward(file.parent, self.tree)
        home = next((folder for folder in folders if (folder / "pom.xml").is_file()), None)
        is_loose = home is None or home in parents
        return is_loose and file.name != "pom.xml" and not documents.is_document(file.relative_to(self.tree))

    def _difference(self, module: EffectivePom, *, has_tests: bool) -> str | None:
        old = self.offered.get(module.folder)
        if old is None:
            return "the other side did not build it"
        if old.fingerprint != module.fingerprint:
            return "its effective POM changed"
        if old.has_tests != has_tests:
            return "only one side needs its tests"
        unknown = next((goal for goal in module.goals if not plugins.is_predictable(goal)), None)
        return unknown and f"{unknown} may read anything"

    def _changed_input(self, module: EffectivePom, holders: Mapping[Path, Path], *, is_parent: bool) -> str | None:
        for path in sorted(module.paths if is_parent else {module.folder, *module.paths}):
            # A changed file above a path is a link to a folder.
            if file := holders.get(path) or next((parent for parent in path.parents if parent in self.changed), None):
                return f"{file.relative_to(self.tree)} changed"
        return None

    def _generator_input(self, module: EffectivePom, data: Path | None) -> str | None:
        """Return why a module's generated files may differ. An annotation processor, JMH's apart, may read any file."""
        generated = [name for name in self.offered[module.folder].files if "/generated-" in f"/{name}"]
        is_processed = any(_PROCESSED.search(name) and "jmh_generated" not in name for name in generated)
        cause = min(self.changed, default=None) if is_processed else data
        if not (generated and cause):
            return None
        return f"it generates files, and {cause.relative_to(self.tree)} changed"

    def _used_by(self, module: EffectivePom, names: Mapping[Path, set[str]]) -> set[Path]:
        """Return the folders of the modules whose artifacts or files a module may read."""
        wanted = module.dependencies | module.words | self.offered[module.folder].dependencies
        used = {folder for folder, known in names.items() if known & wanted}
        used |= {folder for folder in names if not module.paths.isdisjoint((folder, *folder.parents))}
        owners = (next((folder for folder in path.parents if folder in names), None) for path in module.paths)
        return (used | set(filter(None, owners))) - {module.folder}

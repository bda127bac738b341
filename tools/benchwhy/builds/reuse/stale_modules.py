"""Which modules may build into something else than they did in the donor. When in doubt, a module is stale."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchwhy.builds.maven.effective_pom import EffectivePom
from benchwhy.builds.modules import folders_upward
from benchwhy.builds.reuse import changed_sources
from benchwhy.builds.reuse.module_outputs import ReusableModule
from benchwhy.builds.reuse.reasons import Cause, Reason
from benchwhy.changes import documents

_PROCESSED = re.compile(r"generated-(test-)?sources/(test-)?annotations/.")


@dataclass(frozen=True)
class DonorComparison:
    """A build's tree beside its donor: the files that differ, and the donor's modules by their folders."""

    tree: Path
    changed: set[Path]
    offered: Mapping[Path, ReusableModule]

    def own_reasons(self, modules: Sequence[EffectivePom], with_tests: Collection[Path]) -> dict[Path, Reason]:
        """Return why each module is stale whatever becomes of the others, by its folder. Unknown goals are apart."""
        parents = {parent for module in modules for parent in module.folder.parents}
        # Such a file may steer any module's compiler, as lombok.config does.
        if shared := next((file for file in sorted(self.changed) if self._is_shared(file, parents)), None):
            return {module.folder: self._file_reason(Cause.SHARED_FILE, shared) for module in modules}
        holders = {folder: file for file in sorted(self.changed) for folder in (file, *file.parents)}
        data = changed_sources.first_data_file({file for file in self.changed if file.name != "pom.xml"}, self.tree)
        reasons = {
            module.folder: self._difference(module, has_tests=module.folder in with_tests)
            or self._changed_input(module, holders, is_parent=module.is_pom and module.folder in parents)
            or self._generator_input(module, data)
            for module in modules
        }
        return {folder: reason for folder, reason in reasons.items() if reason}

    def spread(self, modules: Sequence[EffectivePom], reasons: dict[Path, Reason], fresh: Collection[Path]) -> None:
        """Add to `reasons` each module that uses a stale one. Of other reactors' modules, only `fresh` are not."""
        names = self._names(modules)
        absent = names.keys() - {module.folder for module in modules} - set(fresh)
        uses = {each.folder: set.union(*self._used_by(each, names)) for each in modules if each.folder not in reasons}
        while stale := {
            folder: Reason(Cause.DEPENDENCY, f"it uses {min(names[min(found)])}")
            for folder, used in uses.items()
            if folder not in reasons and (found := used & (absent | reasons.keys()))
        }:
            reasons.update(stale)

    def used_by(self, module: EffectivePom, modules: Sequence[EffectivePom]) -> tuple[set[Path], set[Path]]:
        """Return the folders of the modules that a module's settings name, and of those that it depends on."""
        return self._used_by(module, self._names(modules))

    def _names(self, modules: Sequence[EffectivePom]) -> dict[Path, set[str]]:
        names = {folder: {module.name} for folder, module in self.offered.items()}
        for module in modules:
            names.setdefault(module.folder, set()).add(module.name)
        return names

    def _file_reason(self, cause: Cause, file: Path, prefix: str = "") -> Reason:
        name = str(file.relative_to(self.tree))
        return Reason(cause, f"{prefix}{name} changed", [name])

    def _is_shared(self, file: Path, parents: Collection[Path]) -> bool:
        """Tell whether a changed file belongs to no single module. A POM counts through the effective POMs."""
        folders = folders_upward(file.parent, self.tree)
        home = next((folder for folder in folders if (folder / "pom.xml").is_file()), None)
        is_loose = home is None or home in parents
        return is_loose and file.name != "pom.xml" and not documents.is_document(file.relative_to(self.tree))

    def _difference(self, module: EffectivePom, *, has_tests: bool) -> Reason | None:
        old = self.offered.get(module.folder)
        if old is None:
            return Reason(Cause.OUTPUT, "the other side did not build it")
        if old.fingerprint != module.fingerprint:
            return Reason(Cause.CHANGE, "its effective POM changed")
        if old.has_tests != has_tests:
            return Reason(Cause.OUTPUT, "only one side needs its tests")
        return None

    def _changed_input(self, module: EffectivePom, holders: Mapping[Path, Path], *, is_parent: bool) -> Reason | None:
        for path in sorted(module.paths if is_parent else {module.folder, *module.paths}):
            # A changed file above a path is a link to a folder.
            if file := holders.get(path) or next((parent for parent in path.parents if parent in self.changed), None):
                return self._file_reason(
                    Cause.CHANGE if file.is_relative_to(module.folder) else Cause.SHARED_FILE, file
                )
        return None

    def _generator_input(self, module: EffectivePom, data: Path | None) -> Reason | None:
        """Return why a module's generated files may differ. An annotation processor, JMH's apart, may read any file."""
        generated = [name for name in self.offered[module.folder].files if "/generated-" in f"/{name}"]
        is_processed = any(_PROCESSED.search(name) and "jmh_generated" not in name for name in generated)
        cause = min(self.changed, default=None) if is_processed else data
        if not (generated and cause):
            return None
        return self._file_reason(Cause.SHARED_FILE, cause, "it generates files, and ")

    def _used_by(self, module: EffectivePom, names: Mapping[Path, set[str]]) -> tuple[set[Path], set[Path]]:
        wanted = module.dependencies | self.offered[module.folder].dependencies
        depended_on = {folder for folder, known in names.items() if known & wanted}
        named = {folder for folder, known in names.items() if known & module.words}
        named |= {folder for folder in names if not module.paths.isdisjoint((folder, *folder.parents))}
        owners = (next((folder for folder in path.parents if folder in names), None) for path in module.paths)
        return (named | set(filter(None, owners))) - {module.folder}, depended_on - {module.folder}


def unknown_goals(modules: Sequence[EffectivePom]) -> dict[Path, Reason]:
    """Return the reason of each module with a goal that may read anything, by its folder."""
    return {
        module.folder: Reason(Cause.UNKNOWN_GOAL, f"{goals[0]} may read anything", goals)
        for module in modules
        if (goals := module.unknown_goals)
    }

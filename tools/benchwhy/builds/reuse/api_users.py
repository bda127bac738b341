"""Modules that only compile against a stale one. Their output stays the same as long as its API does.

That is known only once the stale module is built, so Maven waits for the decision as it starts each of them.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from benchwhy.builds import inputs
from benchwhy.builds.job import Job
from benchwhy.builds.maven.channel import Artifact
from benchwhy.builds.maven.effective_pom import EffectivePom
from benchwhy.builds.reuse import jar_api, module_outputs
from benchwhy.builds.reuse.plugins import Reach
from benchwhy.builds.reuse.reasons import Cause, Reason
from benchwhy.builds.reuse.stale_modules import DonorComparison


class ApiUsers:
    """The modules of one run of Maven that may yet come from the donor. `reasons` are those of all the stale ones."""

    def __init__(
        self,
        job: Job,
        donor: Job,
        comparison: DonorComparison,
        modules: Sequence[EffectivePom],
        reasons: Mapping[Path, Reason],
    ) -> None:
        self._job, self._donor, self._offered = job, donor, comparison.offered
        self._modules = {module.folder: module for module in modules}
        self._changes: dict[Path, set[bytes] | None] = {}
        # The stale modules whose API each one compiles against, by its folder.
        self.waiting: dict[Path, set[Path]] = {}
        for module in modules:
            if module.folder in reasons and reasons[module.folder].cause is Cause.DEPENDENCY:
                named, depended_on = comparison.used_by(module, modules)
                stale = {folder for folder in named | depended_on if folder in reasons or folder not in self._modules}
                if stale.isdisjoint(named) and (libraries := self._libraries(module, stale)) is not None:
                    self.waiting[module.folder] = libraries

    def objection(self, module: EffectivePom, artifacts: Mapping[Path, list[Artifact]]) -> str | None:
        """Return why a waiting module must be built after all. `artifacts` are those of the finished modules."""
        for folder in sorted(self.waiting[module.folder]):
            if folder not in self._changes:
                self._changes[folder] = self._private_changes(folder, artifacts.get(folder))
            fields = self._changes[folder]
            if fields is None or (fields and self._mentions(module, fields)):
                return f"it uses {self._modules[folder].name}, whose API may have changed"
        return module_outputs.obstacle(self._offered[module.folder], self._job, self._donor)

    def _libraries(self, module: EffectivePom, stale: set[Path]) -> set[Path] | None:
        """Return those of its stale dependencies whose API a module reads, or None if it may read more of any."""
        old = self._offered[module.folder]
        if module.is_pom or module.reach is Reach.EVERYTHING or not all(map(self._is_same_library, stale)):
            return None
        names = {folder: self._modules[folder].name for folder in stale}
        if not old.dependencies.issuperset(names.values()):
            return None
        libraries = {folder for folder, name in names.items() if old.has_tests or name in old.main_dependencies}
        return None if libraries and (module.reach is Reach.CODE or old.finds_processors) else libraries

    def _is_same_library(self, folder: Path) -> bool:
        """Tell whether both sides build a jar from the same POM, so that it brings its users the same dependencies."""
        new, old = self._modules.get(folder), self._offered.get(folder)
        return new is not None and old is not None and not new.is_pom and new.fingerprint == old.fingerprint

    def _private_changes(self, folder: Path, artifacts: list[Artifact] | None) -> set[bytes] | None:
        old, fields = self._offered[folder], set[bytes]()
        if artifacts != old.artifacts:
            return None
        for name in (artifact.path for artifact in old.artifacts if artifact.role != "pom"):
            original = self._donor.original / name
            is_whole = inputs.state(original) == old.files.get(name)
            if not is_whole or (changes := jar_api.private_changes(original, self._job.tree / name)) is None:
                return None
            fields |= changes
        return fields

    def _mentions(self, module: EffectivePom, fields: Iterable[bytes]) -> bool:
        """Tell whether a module's sources, generated ones too, have the name of a field that may hide another."""
        tree, pattern = self._job.tree, re.compile(rb"(?<!\w)(%b)(?!\w)" % b"|".join(map(re.escape, fields)))
        roots = {module.folder, *(path for path in module.paths if not path.is_relative_to(module.folder))}
        copies = (
            self._donor.original / root.relative_to(tree) if root.is_relative_to(tree) else root for root in roots
        )
        folders = filter(os.path.isdir, copies)
        files = (file for folder in folders for file in folder.rglob("*.java") if file.is_file())
        return any(pattern.search(file.read_bytes()) for file in files)

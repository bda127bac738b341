"""Running Maven with its progress shown, and without the modules and tests that a build can do without."""

import os
import re
from collections.abc import Sequence, Set
from pathlib import Path

from msgspec import structs

from benchwhy.builds import inputs, source_checksums
from benchwhy.builds.job import Job, ShortcutError, error_lines
from benchwhy.builds.maven.channel import Channel, Order
from benchwhy.builds.maven.effective_pom import EffectivePom
from benchwhy.builds.progress import Pace
from benchwhy.builds.reuse import module_outputs, needed_tests, plugins
from benchwhy.builds.reuse.module_outputs import ReusableModule
from benchwhy.builds.reuse.stale_modules import Comparison
from benchwhy.model.errors import FailureError
from benchwhy.system import cache, console, processes

_COMPILE_ERROR = re.compile(rb"COMPILATION ERROR|Compilation failure")


class Reactor:
    """The modules of one job, over all its runs of Maven. `benchmarks` are the folders of the benchmarks' modules."""

    def __init__(self, job: Job, benchmarks: Set[Path]) -> None:
        self._job, self._benchmarks = job, benchmarks
        # Each of those modules that has been built, with the files of its dependencies.
        self.finished: dict[Path, tuple[EffectivePom, list[Path]]] = {}
        source_checksums.record_sources(job)
        changed, offered = source_checksums.since_donor(job), module_outputs.of_donor(job)
        self._comparison = Comparison(job.tree, changed, offered) if offered and changed is not None else None
        self._built: dict[Path, ReusableModule] = {}
        # The modules that are the same as the donor's, and those of them that were copied. A parent POM is not.
        self._fresh: set[Path] = set()
        self._reused: set[Path] = set()
        # The modules whose output is in the tree, so that Maven need not make it.
        self._done: set[Path] = set()
        self._is_shortened = False
        self._knows_outputs = True

    def run(self, argv: processes.Argv, cwd: Path) -> list[EffectivePom]:
        """Run Maven, answer its extension, and return the modules."""
        job, pace = self._job, Pace()
        modules: list[EffectivePom] = []
        change_times: dict[str, int] = {}

        def watch(_output: str) -> None:
            if modules:
                self._show_progress(modules, channel, pace)
            elif described := channel.modules(installing=argv[-1] == "install"):
                modules.extend(described)
                orders = self._plan(modules, may_reuse=channel.takes_artifacts)
                change_times.update(module_outputs.change_times(job.tree))
                channel.send(orders)

        with cache.scratch() as scratch:
            channel = Channel(scratch, job.tree)
            try:
                job.run(argv, cwd=cwd, env=channel.environment, watch=watch)
            except FailureError as error:
                if self._is_shortened and not _COMPILE_ERROR.search(job.log.read_bytes()):
                    raise ShortcutError(error_lines(job.log.read_text(errors="replace"))) from error
                raise
            self._record_outputs(modules, channel, change_times)
            for number, module in enumerate(modules):
                if (files := channel.dependency_files(number)) is not None:
                    self.finished.setdefault(module.folder.resolve(), (module, files))
        job.external.volatile |= not modules
        if self._reused and not self._knows_outputs:
            raise ShortcutError("A module may have written into a reused one")
        return modules

    def finish(self) -> None:
        """Offer the modules to later builds. Call this once the job's own external inputs are recorded."""
        if self._reused and self._job.donor:
            self._job.external.inherit(self._job.donor.external)
        if self._knows_outputs:
            module_outputs.save(self._job, self._built)

    def _plan(self, modules: Sequence[EffectivePom], *, may_reuse: bool) -> list[Order]:
        """Copy the donor's output of the modules that cannot have changed, and return what each module leaves out."""
        job = self._job
        # A class path of the user's own may name any module's tests.
        if job.shortcuts and not (job.settings.classpath or job.settings.jar):
            with_tests = needed_tests.folders(modules, self._benchmarks)
        else:
            with_tests = {module.folder for module in modules}
        # A second run of the same reactor keeps the first one's choice.
        is_new = not any(module.folder in self._built for module in modules)
        if may_reuse and is_new and self._comparison and job.donor:
            self._reuse(modules, with_tests, self._comparison, job.donor)
        orders = []
        for module in modules:
            self._record_external_inputs(module)
            has_tests = module.folder in with_tests
            built = self._built.setdefault(module.folder, ReusableModule(module.name, module.fingerprint, has_tests))
            if module.folder in self._done:
                dropped, artifacts = [goal for goal in module.goals if not plugins.installs(goal)], built.artifacts
                self._is_shortened = True
            else:
                dropped, artifacts = [] if has_tests else list(filter(plugins.compiles_tests, module.goals)), []
                self._is_shortened |= not has_tests and module.test_sources.exists()
            orders.append(Order(dropped, artifacts, module.folder.resolve() in self._benchmarks))
        return orders

    def _reuse(
        self, modules: Sequence[EffectivePom], with_tests: set[Path], comparison: Comparison, donor: Job
    ) -> None:
        job, reasons = self._job, comparison.own_reasons(modules, with_tests)
        for module in modules:
            for path in self._paths_outside(module):
                if str(path) not in donor.external.files or inputs.state(path) != donor.external.files[str(path)]:
                    reasons.setdefault(module.folder, f"{path} may have changed")
        comparison.spread(modules, reasons, self._fresh)
        jars = [module for module in modules if not module.is_pom]
        for folder in (module.folder for module in jars):
            if folder not in reasons and (obstacle := module_outputs.obstacle(comparison.offered[folder], job, donor)):
                reasons[folder] = obstacle
                comparison.spread(modules, reasons, self._fresh)
        self._fresh |= {module.folder for module in modules} - reasons.keys()
        reused = [module.folder for module in jars if module.folder not in reasons]
        for folder in reused:
            self._built[folder] = structs.replace(comparison.offered[folder])
            module_outputs.copy(self._built[folder], job, donor)
        self._reused.update(reused)
        self._done.update(reused)
        for module in modules:
            if reason := reasons.get(module.folder):
                job.note(f"{module.name} is built again, because {reason}")
        if reused:
            console.say(
                "  Modules that come from the cached build of {name}: {count} of {total}",
                count=len(reused),
                total=len(jars),
                name=donor.name,
            )

    def _paths_outside(self, module: EffectivePom) -> list[Path]:
        """Return the paths that a module names outside the build's folder. The JDK is in the cache's key."""
        known = [self._job.entry, *([self._job.jdk.home.resolve()] if self._job.jdk else [])]
        return [path for path in sorted(module.paths) if not any(map(path.is_relative_to, known))]

    def _record_external_inputs(self, module: EffectivePom) -> None:
        external = self._job.external
        external.volatile |= any(map(plugins.runs_scripts, module.goals))
        for path in self._paths_outside(module):
            if os.path.isdir(path):  # noqa: PTH112 - It never raises.
                # It may be as large as the home folder.
                external.volatile = True
            else:
                external.add_file(path)

    def _record_outputs(self, modules: Sequence[EffectivePom], channel: Channel, change_times: dict[str, int]) -> None:
        tree = self._job.tree
        reports = {module.folder: report for number, module in enumerate(modules) if (report := channel.report(number))}
        is_complete = 0 < len(reports) == len(modules) and all(folder.is_relative_to(tree) for folder in reports)
        if not (is_complete and channel.takes_artifacts):
            self._knows_outputs = False
            return
        written = module_outputs.written(tree, change_times, reports)
        if written is None:
            self._job.note(
                "No module of this build can be reused, because one removed a file or wrote outside its folder"
            )
            self._knows_outputs = False
            return
        for folder, report in reports.items():
            built = self._built[folder]
            built.artifacts, built.dependencies = report.artifacts, built.dependencies | report.dependencies
            built.files = built.files | {name: inputs.state(tree / name) for name in written[folder]}
        if self._job.shortcuts:
            self._done.update(module.folder for module in modules if not module.is_pom)

    def _show_progress(self, modules: Sequence[EffectivePom], channel: Channel, pace: Pace) -> None:
        to_build = [(number, module) for number, module in enumerate(modules) if module.folder not in self._done]
        started = [module.name for number, module in to_build if channel.has_started(number)]
        if pace.is_due(len(started)):
            console.say(
                "  Module {number} of {total}: {name}", number=len(started), total=len(to_build), name=started[-1]
            )

"""Deciding which modules and tests a run of Maven leaves out, and recording what each module wrote."""

import re
from collections.abc import Sequence, Set
from functools import cache
from pathlib import Path

from msgspec import structs

from benchwhy.builds import inputs, source_checksums
from benchwhy.builds.job import Job, ShortcutError, error_lines
from benchwhy.builds.maven.channel import Channel, Order
from benchwhy.builds.maven.effective_pom import EffectivePom
from benchwhy.builds.reuse import changed_sources, jar_api, module_outputs, needed_tests, plugins, stale_modules
from benchwhy.builds.reuse.api_users import ApiUsers
from benchwhy.builds.reuse.module_outputs import ReusableModule
from benchwhy.builds.reuse.reasons import Cause, Reason, suggest_trust, tell, tell_spared
from benchwhy.builds.reuse.stale_modules import DonorComparison
from benchwhy.system import console

_COMPILE_ERROR = re.compile(r"COMPILATION ERROR|Compilation failure")


class ModuleReuse:
    """The shortcuts of one job, over all its runs of Maven. `benchmarks` are the folders of the benchmarks' modules.

    Each run calls `orders`, `answer_waiting` while it lasts, and then `check_failure` or `record_outputs`. `finish`
    follows the last run.
    """

    def __init__(self, job: Job, benchmarks: Set[Path]) -> None:
        self._job = job
        self._benchmarks = benchmarks
        source_checksums.record(job)
        self._comparison = _compared_with_donor(job)
        self._built: dict[Path, ReusableModule] = {}
        # The modules that are the same as the donor's, and those of them that were copied. A parent POM is not.
        self._fresh: set[Path] = set()
        self._reused: set[Path] = set()
        # The modules whose output is in the tree, so that Maven need not make it.
        self.done: set[Path] = set()
        self._change_times: dict[str, int] = {}
        self._api_users: ApiUsers | None = None
        self._spared: list[str] = []
        self._is_shortened = False
        self._knows_outputs = True

    def orders(self, modules: Sequence[EffectivePom], *, may_copy: bool) -> list[Order]:
        """Copy the donor's output of the modules that cannot have changed, and return what each module leaves out."""
        with_tests = self._with_tests(modules)
        self._api_users, self._spared = None, []
        # A second run of the same reactor keeps the first one's choice.
        is_first_run = not any(module.folder in self._built for module in modules)
        if is_first_run and self._job.donor:
            if may_copy and self._comparison:
                self._copy_fresh(modules, with_tests, self._comparison, self._job.donor)
            elif len(modules) > 1:
                console.say("  Every module is built again, because the other side has no output that can be copied")
        orders = [self._order(module, has_tests=module.folder in with_tests) for module in modules]
        self._change_times = module_outputs.change_times(self._job.tree)
        return orders

    def answer_waiting(self, modules: Sequence[EffectivePom], channel: Channel) -> None:
        """Decide on each module that has started and waits: copy the donor's output, or let it be built."""
        users = self._api_users
        for number, module in enumerate(modules):
            if users and module.folder in users.waiting and channel.has_started(number):
                finished = {
                    each.folder: end.artifacts for at, each in enumerate(modules) if (end := channel.report(at))
                }
                if objection := users.objection(module, finished):
                    self._job.note(f"{module.name} is built again, because {objection}")
                else:
                    self._copy(module.folder)
                    self._spared.append(module.name)
                del users.waiting[module.folder]
                channel.resume(number, self._order(module, has_tests=self._built[module.folder].has_tests))

    def check_failure(self) -> None:
        """Ask for a full build if what was left out may be why Maven failed."""
        log = self._job.log.read_text(errors="replace")
        if self._is_shortened and not _COMPILE_ERROR.search(log):
            raise ShortcutError(error_lines(log))

    def record_outputs(self, modules: Sequence[EffectivePom], channel: Channel) -> None:
        """Record the files that each module wrote. Ask for a full build if a copied module may have been altered."""
        if not self._record_written_files(modules, channel):
            self._knows_outputs = False
        elif self._job.shortcuts:
            self.done.update(module.folder for module in modules if not module.is_pom)
        if self._reused and not self._knows_outputs:
            raise ShortcutError("A module may have written into a reused one")
        if self._spared:
            tell_spared(self._spared)

    def finish(self) -> None:
        """Offer the modules to later builds. Call this once the job's own external inputs are recorded."""
        if self._reused and self._job.donor:
            self._job.external.inherit(self._job.donor.external)
        if self._knows_outputs:
            module_outputs.save(self._job, self._built)

    def _with_tests(self, modules: Sequence[EffectivePom]) -> set[Path]:
        """Return the folders of the modules whose tests are compiled."""
        settings = self._job.settings
        # A class path of the user's own may name any module's tests.
        if self._job.shortcuts and not (settings.classpath or settings.jar):
            return needed_tests.folders(modules, self._benchmarks)
        return {module.folder for module in modules}

    def _order(self, module: EffectivePom, *, has_tests: bool) -> Order:
        built = self._built.setdefault(module.folder, ReusableModule(module.name, module.fingerprint, has_tests))
        lists_dependencies = module.folder.resolve() in self._benchmarks
        if module.folder in self.done:
            self._is_shortened = True
            dropped = [goal for goal in module.goals if not plugins.installs(goal)] + module.benchmark_runs
            return Order(dropped, built.artifacts, lists_dependencies)
        dropped = [*filter(plugins.is_needless, module.goals), *module.benchmark_runs]
        if not has_tests:
            self._is_shortened |= module.test_sources.exists()
            dropped += filter(plugins.compiles_tests, module.goals)
        waits = self._api_users is not None and module.folder in self._api_users.waiting
        return Order(dropped, [], lists_dependencies, waits)

    def _copy(self, folder: Path) -> None:
        if self._comparison and self._job.donor:
            self._built[folder] = structs.replace(self._comparison.offered[folder])
            module_outputs.copy(self._built[folder], self._job, self._job.donor)
            self._reused.add(folder)
            self.done.add(folder)

    def _copy_fresh(
        self, modules: Sequence[EffectivePom], with_tests: Set[Path], comparison: DonorComparison, donor: Job
    ) -> None:
        reasons = self._reasons_to_build(modules, with_tests, comparison, donor)
        self._fresh |= {module.folder for module in modules} - reasons.keys()
        jars = [module.folder for module in modules if not module.is_pom]
        reused = [folder for folder in jars if folder not in reasons]
        for folder in reused:
            self._copy(folder)
        self._api_users = ApiUsers(self._job, donor, comparison, modules, reasons)
        reasons |= dict.fromkeys(self._api_users.waiting, Reason(Cause.API, ""))
        for module in modules:
            if (reason := reasons.get(module.folder)) and reason.cause is not Cause.API:
                self._job.note(f"{module.name} is built again, because {reason.text}")
        if reused:
            console.say(
                "  Modules that come from the cached build of {name}: {count} of {total}",
                count=len(reused),
                total=len(jars),
                name=donor.name,
            )
        if len(jars) > 1:
            tell({module.name: reasons[module.folder] for module in modules if module.folder in reasons})
        doubted = [reason for reason in reasons.values() if reason.cause is Cause.UNKNOWN_GOAL]
        if any(reasons[folder].cause is Cause.UNKNOWN_GOAL for folder in jars if folder in reasons):
            suggest_trust({*self._job.settings.trusted_plugins, *(goal for each in doubted for goal in each.subjects)})

    def _reasons_to_build(
        self, modules: Sequence[EffectivePom], with_tests: Set[Path], comparison: DonorComparison, donor: Job
    ) -> dict[Path, Reason]:
        """Return why each module cannot be taken from the donor, by its folder."""
        reasons = comparison.own_reasons(modules, with_tests)
        for module in modules:
            for path in self._job.outside(module.paths):
                if donor.external.files.get(str(path)) != inputs.state(path):
                    reasons.setdefault(
                        module.folder, Reason(Cause.SHARED_FILE, f"{path} may have changed", [str(path)])
                    )
        comparison.spread(modules, reasons, self._fresh)
        # These come late, so that they are blamed only where trusting them would help.
        hopeless = reasons.keys() - ApiUsers(self._job, donor, comparison, modules, reasons).waiting.keys()
        reasons |= {
            folder: why for folder, why in stale_modules.unknown_goals(modules).items() if folder not in hopeless
        }
        comparison.spread(modules, reasons, self._fresh)
        for module in modules:
            if module.is_pom or module.folder in reasons:
                continue
            if obstacle := module_outputs.obstacle(comparison.offered[module.folder], self._job, donor):
                reasons[module.folder] = Reason(Cause.OUTPUT, obstacle)
                comparison.spread(modules, reasons, self._fresh)
        return reasons

    def _record_written_files(self, modules: Sequence[EffectivePom], channel: Channel) -> bool:
        """Add each module's files and artifacts to its record, and tell whether they could all be found."""
        tree = self._job.tree
        reports = {module.folder: report for number, module in enumerate(modules) if (report := channel.report(number))}
        is_complete = 0 < len(reports) == len(modules) and all(folder.is_relative_to(tree) for folder in reports)
        if not (is_complete and channel.takes_artifacts):
            return False
        written = module_outputs.written(tree, self._change_times, reports)
        if written is None:
            self._job.note(
                "No module of this build can be reused, because one removed a file or wrote outside its folder"
            )
            return False
        own_folders = {module.folder: (module.classes, module.test_classes) for module in modules}
        extends_compiler = cache(jar_api.extends_compiler)
        for folder, report in reports.items():
            built = self._built[folder]
            built.artifacts = report.artifacts
            main = {each for each in report.dependencies if each.scope != "test"}
            built.dependencies = built.dependencies | {each.name for each in report.dependencies}
            built.main_dependencies = built.main_dependencies | {each.name for each in main}
            class_path = [each.file for each in (report.dependencies if built.has_tests else main)]
            built.finds_processors |= any(map(extends_compiler, [*class_path, *own_folders[folder]]))
            built.files = built.files | {name: inputs.state(tree / name) for name in written[folder]}
        return True


def _compared_with_donor(job: Job) -> DonorComparison | None:
    changed = changed_sources.since_donor(job)
    offered = module_outputs.of_donor(job)
    if changed is None or not offered:
        return None
    return DonorComparison(job.tree, changed, offered)

"""The harness for JMH, which benchwhy drives from inside its forks."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from msgspec import structs

from benchwhy.changes.file_changes import SideFiles
from benchwhy.config.refs import Ref
from benchwhy.deadlock import agent
from benchwhy.deadlock.monitor import DeadlockMonitor
from benchwhy.deadlock.watchdog import Watchdog
from benchwhy.harnesses.interface import Harness
from benchwhy.harnesses.request import ExplainOptions, HarnessRequest
from benchwhy.jmh.driver.jvm_case import JmhCase
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.explain import explanation, profiles, stability
from benchwhy.jmh.reach import removed_cases, tracer
from benchwhy.jmh.reach.removed_cases import RemovedCase
from benchwhy.jmh.reach.selector import Selected, Selector
from benchwhy.jmh.sampling import screening
from benchwhy.jmh.sampling.sampler import ForkSampler
from benchwhy.jmh.suite import cases, preparation
from benchwhy.jmh.suite.case_list import CaseList, ListedCase
from benchwhy.jmh.suite.preparation import Sides
from benchwhy.jmh.suite.source_names import JmhSourceNames
from benchwhy.measure.sampler import Sampler
from benchwhy.model.case import Candidate, Case, CaseId, CaseSpec
from benchwhy.model.deadlocks import add_new_findings
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.evidence import Evidence
from benchwhy.model.metrics import Gate
from benchwhy.model.notices import Notice, notice
from benchwhy.model.reach import Reach
from benchwhy.model.units import MODES as JMH_MODES
from benchwhy.profiler.profile_job import MODES, ProfileJob
from benchwhy.store import run_store
from benchwhy.system import secrets

_USUAL_START_SECONDS = 0.5


class JmhHarness(Harness):
    """JMH's benchmarks, built for each side on each JDK."""

    modes = (*MODES, "jit", "jfr", "jmh", "deadlock")
    can_explain = True
    can_screen = True

    def __init__(self, request: HarnessRequest, refs: Sequence[Ref], *, compares: bool = False) -> None:
        super().__init__(request, refs, compares=compares)
        self._by_jdk = preparation.prepare(request, refs, compares=compares)
        self.sides = [side for on_jdk in self._by_jdk for side in on_jdk.sides]
        # Each side's launch, for the cases that every side has.
        self._launches: dict[CaseId, list[Launch]] = {}
        self._removed: dict[CaseId, RemovedCase] = {}
        self._start_seconds: dict[CaseId, float] = {}

    @classmethod
    def names_in(cls, checkout: Path) -> JmhSourceNames:
        """Return the benchmarks and parameters that the sources in a folder declare."""
        return JmhSourceNames(checkout)

    @cached_property
    def source_names(self) -> JmhSourceNames:
        """The benchmarks that the sources of the checkout and of the sides declare."""
        return JmhSourceNames(self.request.project.folder, self._by_jdk[0].source_names)

    def outputs(self) -> list[str]:
        """Return the class path of each module on each JDK."""
        return [os.pathsep.join(jmh.build.module.classpath) for on_jdk in self._by_jdk for jmh in on_jdk.builds[-1]]

    def listing(self) -> list[str]:
        """Return a line for each selected benchmark and its modes, and an indented one for each parameter."""
        on_jdk, by_name = self._by_jdk[0], defaultdict(list)
        for benchmark in (benchmark for catalog in on_jdk.catalogs for benchmark in catalog.benchmarks):
            by_name[benchmark.name].append(benchmark)
        selected = self._case_list(on_jdk)
        given = selected.overrides
        lines = []
        for name in selected.names():
            declared = by_name[name]
            lines.append(f"{name}  ({', '.join(dict.fromkeys(benchmark.mode for benchmark in declared))})")
            for param, values in sorted((declared[0].params or {}).items()):
                shown = (value for value in given.get(param, values) if value != cases.BLANK)
                lines.append(f"    {param} = {', '.join(shown)}")
        return list(map(secrets.redact_name, lines))

    def discover(self) -> list[Case]:
        """Return the selected cases on each JDK."""
        return [case for number, on_jdk in enumerate(self._by_jdk) for case in self._discover(on_jdk, number)]

    def names(self) -> list[str]:
        """Return the benchmarks of all sides."""
        return cases.names([catalog for on_jdk in self._by_jdk for catalog in on_jdk.catalogs])

    def find_reached(self, discovered: Sequence[Candidate]) -> list[str] | None:
        """Compare the builds on each JDK, and trace the cases on the base if anything differs.

        Removed cases come first. Any other can still be measured if no time is left to trace it.
        """
        removed = [case for case in discovered if case.spec.only_in == "base"]
        compared = [case for case in discovered if case.spec.only_in is None]
        results = self._record_removed(removed, [case.id for case in removed])
        results += self._record_changes(compared)
        reaches = {case: reach for result in results for case, reach in result.reaches.items()}
        for case in compared:
            case.impact.reach = reaches.get(case.id, Reach("untraced"))
        self.notices[:] = [each for each in self.notices if each.code != "identical"]
        self.notices += [notice("nothing-differs")] if all(result.is_alike for result in results) else []
        return self._unreached(results)

    def find_removed(self, discovered: Sequence[Candidate]) -> None:
        """Trace the removed cases, of other shards too, and the rest only if those ran changed code."""
        removed = [case for case in discovered if case.spec.only_in == "base"]
        results = self._record_removed(removed, list(self._removed))
        if any(reached.certain for result in results for reached in result.changes.values()):
            self._record_changes([case for case in discovered if case.spec.only_in is None])

    def expected_seconds(self, discovered: Candidate) -> float:
        """Estimate from the declared iterations, and from the time that the case's trace took."""
        start_seconds = self._start_seconds.get(discovered.id, _USUAL_START_SECONDS)
        return screening.expected_seconds(self._launches[discovered.id][-1], self.request.measuring, start_seconds)

    def trace(self, discovered: Sequence[Candidate]) -> int:
        """Trace the cases that have no valid trace."""
        count = 0
        for group in self._by_modules(discovered):
            launches = {case.id: self._launches[case.id][0] for case in group}
            jmh, files = launches[group[0].id].jmh, self._files(group[0])[0]
            count += sum(1 for _ in tracer.Tracer(jmh, files, self.request).traces(launches))
        return count

    def export_builds(self, folder: Path) -> None:
        """Store an archive of each side's build."""
        preparation.export(self._by_jdk, folder)

    def screen(self, case: Case, folder: Path, number: int) -> float | None:
        """Measure one brief pair, which is not kept."""
        return screening.screen(
            self._jmh_case(case, folder, number), self.request.measuring, self._start_seconds.get(case.id)
        )

    def sampler(self, case: Case, folder: Path, number: int, gate: Gate) -> Sampler | None:
        """Return what measures a case that every side has, and that the change may reach."""
        if not case.is_due:
            return None
        jmh_case = replace(self._jmh_case(case, folder, number), metrics=self.request.project.settings.metrics)
        return ForkSampler(case, jmh_case, self.request.measuring, gate)

    def check_profile(self, modes: Sequence[str]) -> None:
        """Refuse the modes that this JMH or JDK lacks."""
        for mode in modes:
            profiles.check_possible(next(iter(self._launches.values()))[0], mode)

    def profile(self, job: ProfileJob) -> None:
        """Profile one fork."""
        monitor = self._monitor(tracking=job.profile.mode == "deadlock")
        try:
            profiles.profile(job, replace(self._launches[job.case.id][0], monitor=monitor), self.request.measuring)
        finally:
            add_new_findings(job.case.diagnosis.locks, monitor.findings)

    def explain(self, case: Case, number: int, options: ExplainOptions) -> None:
        """Profile both sides in turns."""
        explanation.add(case, self._jmh_case(case, options.root, number), self._files(case), self.request, options)

    def explain_instability(self, case: Case, folder: Path, number: int, forks: int | None) -> None:
        """Profile many forks, and compare the slow with the fast."""
        stability.add(case, self._jmh_case(case, folder, number), self._files(case)[0], self.request, forks)

    def _files(self, case: Candidate) -> list[SideFiles]:
        sides = zip(self._launches[case.id], case.spec.sides, strict=True)
        return [tracer.files_of(launch.jmh, self.sides[side].commit) for launch, side in sides]

    def _by_modules(self, discovered: Sequence[Candidate]) -> list[list[Candidate]]:
        """Return the cases in groups that have the same module on each side, and the same JDK.

        Those that have another name in the base are apart from the others.
        """
        groups = defaultdict(list)
        for case in discovered:
            launches = self._launches[case.id]
            is_renamed = launches[0].benchmark.name != case.spec.benchmark
            groups[is_renamed, *(id(launch.jmh) for launch in launches)].append(case)
        return list(groups.values())

    def _record_changes(self, compared: Sequence[Candidate]) -> list[Selected]:
        """Give each case that can be traced the changes that it runs and may run."""
        results = []
        for group in self._by_modules(compared):
            launches = {case.id: self._launches[case.id] for case in group}
            builds = [launch.jmh for launch in launches[group[0].id]]
            with self._selecting() as selected:
                Selector(self._files(group[0]), builds, self.request).select(launches, selected)
            for case in group:
                if reached := selected.changes.get(case.id):
                    case.impact.changes = reached.certain
                    case.impact.possible_changes = reached.possible
            self._start_seconds |= selected.start_seconds
            results.append(selected)
        return results

    def _record_removed(self, removed: Sequence[Candidate], traced: Sequence[CaseId]) -> list[Selected]:
        """Trace some removed cases, and give those of this run their changes, also if the time runs out."""
        results: list[Selected] = []
        try:
            results.extend(self._select_removed(traced))
        finally:
            removed_cases.record(removed, results)
        return results

    def _select_removed(self, removed: Sequence[CaseId]) -> Iterator[Selected]:
        groups: dict[tuple[int, int], dict[CaseId, Launch]] = defaultdict(dict)
        for case in removed:
            each = self._removed[case]
            groups[id(each.launch.jmh), id(each.head)][case] = each.launch
        for launches in groups.values():
            case = next(iter(launches))
            first = self._removed[case]
            builds = [first.launch.jmh, first.head]
            files = [
                tracer.files_of(jmh, self.sides[side].commit) for jmh, side in zip(builds, case.sides, strict=True)
            ]
            with self._selecting() as selected:
                Selector(files, builds, self.request).select_removed(launches, first.helpers, selected)
            yield selected

    @contextmanager
    def _selecting(self) -> Iterator[Selected]:
        """Lend a result to fill in. Without the tools for that, the undecided cases stay untraced."""
        try:
            yield Selected()
        except (FailureError, UserError) as error:
            self._warn([notice("not-traced", error.failure)])

    def _unreached(self, results: Sequence[Selected]) -> list[str] | None:
        """Return the changed methods that no case runs, but for those of removed and renamed benchmarks."""
        if any(result.unreached_changes is None for result in results):
            return None
        methods = {method for result in results for method in result.unreached_changes or ()}
        methods -= {method for result in results for method in result.reached_changes}
        renamed = {name for on_jdk in self._by_jdk for each in on_jdk.renames for name in (each.old, each.new)}
        names = renamed | {case.benchmark for case in self._removed}
        declared = (each for on_jdk in self._by_jdk for catalog in on_jdk.catalogs for each in catalog.benchmarks)
        own = {name for benchmark in declared if benchmark.name in names for name in benchmark.classes}
        return sorted(method for method in methods if method.rpartition(".")[0] not in own)

    def _jmh_case(self, case: Case, folder: Path, number: int) -> JmhCase:
        launches = self._launches[case.id]
        return JmhCase(launches, run_store.logs(folder, f"case-{number}", len(launches)))

    @cached_property
    def _agent_jar(self) -> Path:
        return agent.obtain(self.request.project, self.request.jdks[0])

    def _monitor(self, *, tracking: bool) -> DeadlockMonitor:
        return DeadlockMonitor(Watchdog(self.request.timeouts), self._agent_jar if tracking else None)

    def _case_list(self, on_jdk: Sides) -> CaseList:
        return CaseList(on_jdk, self.request, self.source_names, may_be_empty=self.compares)

    def _warn(self, notices: Iterable[Notice]) -> None:
        for each in notices:
            self.notices += [] if each in self.notices else [each]

    def _discover(self, on_jdk: Sides, jdk_number: int) -> list[Case]:
        count = len(on_jdk.sides)
        side_indexes = list(range(jdk_number * count, (jdk_number + 1) * count))
        selected = self._case_list(on_jdk)
        found = [self._case(listed, selected, on_jdk, side_indexes) for listed in selected.cases()]
        self._warn(selected.notices)
        return sorted(found, key=lambda case: (case.spec.benchmark, JMH_MODES.index(case.spec.mode)))

    def _case(self, listed: ListedCase, case_list: CaseList, on_jdk: Sides, side_indexes: list[int]) -> Case:
        selected = listed.selected
        params = secrets.redact_params(selected.params, selected.name)
        spec = CaseSpec(selected.name, params | listed.label, selected.mode, side_indexes)
        is_in_all = None not in selected.declared
        monitor = self._monitor(tracking=self.request.tracking and is_in_all)
        launches = [
            Launch(build, declared, selected.mode, selected.params, self.request.options, monitor)
            for build, declared in zip(listed.builds, selected.declared, strict=True)
            if build and declared
        ]
        if is_in_all:
            self._launches[spec.id] = launches
            spec = structs.replace(spec, inputs=case_list.inputs_of(listed))
        elif selected.declared[-1]:
            spec = structs.replace(spec, only_in="head")
        else:
            spec = structs.replace(spec, only_in="base")
            head = listed.builds[-1] or removed_cases.closest(launches[0].jmh, on_jdk.builds[-1])
            self._removed[spec.id] = RemovedCase(launches[0], head, on_jdk.helpers)
        return Case(spec, evidence=Evidence(notices=listed.notices))


HARNESS = JmhHarness

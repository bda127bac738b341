"""The harness for JMH, which benchwhy drives from inside its forks."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from msgspec import structs

from benchwhy.config.refs import Ref
from benchwhy.deadlock import agent
from benchwhy.deadlock.monitor import DeadlockMonitor
from benchwhy.deadlock.watchdog import Watchdog
from benchwhy.harnesses.interface import Harness
from benchwhy.harnesses.request import ExplainOptions, HarnessRequest
from benchwhy.jmh.driver import fork_agent
from benchwhy.jmh.driver.jvm_case import JmhCase
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.explain import explanation, profiles, stability
from benchwhy.jmh.reach import removed_cases
from benchwhy.jmh.reach.finder import ReachFinder
from benchwhy.jmh.reach.removed_cases import RemovedCase
from benchwhy.jmh.sampling import screening
from benchwhy.jmh.sampling.sampler import ForkSampler
from benchwhy.jmh.suite import cases, listing, preparation
from benchwhy.jmh.suite.case_list import CaseList, ListedCase
from benchwhy.jmh.suite.preparation import Sides
from benchwhy.jmh.suite.source_names import JmhSourceNames
from benchwhy.measure.sampler import Sampler
from benchwhy.model.case import Candidate, Case, CaseId, CaseSpec
from benchwhy.model.change_coverage import ChangeCoverage
from benchwhy.model.deadlocks import add_new_findings
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.evidence import Evidence
from benchwhy.model.metrics import Gate
from benchwhy.model.notices import Failure, Notice, notice
from benchwhy.model.reach import Reach
from benchwhy.model.units import MODES as JMH_MODES
from benchwhy.profiler.profile_job import MODES, ProfileJob
from benchwhy.store import run_store
from benchwhy.system import console, secrets

_USUAL_START_SECONDS = 0.5


class JmhHarness(Harness):
    """JMH's benchmarks, built for each side on each JDK."""

    modes = (*MODES, "jit", "jfr", "jmh", "deadlock")
    can_explain = True
    can_screen = True
    can_use_lanes = True

    def __init__(self, request: HarnessRequest, refs: Sequence[Ref], *, compares: bool = False) -> None:
        super().__init__(request, refs, compares=compares)
        self._by_jdk = preparation.prepare(request, refs, compares=compares)
        self.sides = [side for on_jdk in self._by_jdk for side in on_jdk.sides]
        # Each side's launch, for the cases that every side has.
        self._launches: dict[CaseId, list[Launch]] = {}
        self._removed: dict[CaseId, RemovedCase] = {}
        # The cases that lack the value of a parameter, for which no fork is started.
        self._blank: set[CaseId] = set()
        self._reach = ReachFinder(request, self.sides, self._launches, self._removed, self._warn)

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
        on_jdk = self._by_jdk[0]
        return listing.lines(on_jdk.catalogs, self._case_list(on_jdk))

    def discover(self) -> list[Case]:
        """Return the selected cases on each JDK."""
        return [case for number, on_jdk in enumerate(self._by_jdk) for case in self._discover(on_jdk, number)]

    def names(self) -> list[str]:
        """Return the benchmarks of all sides."""
        return cases.names([catalog for on_jdk in self._by_jdk for catalog in on_jdk.catalogs])

    def find_reached(self, discovered: Sequence[Candidate]) -> ChangeCoverage | None:
        """Trace the cases. That compares the builds more closely than the warning about identical sides did."""
        findings = self._reach.find_reached(self._runnable(discovered))
        self.notices[:] = [each for each in self.notices if each.code != "identical"]
        if findings.is_alike:
            self.notices.append(notice("nothing-differs"))
        return findings.coverage(self._classes_of_lost_names())

    def find_removed(self, discovered: Sequence[Candidate]) -> None:
        """Trace the removed cases."""
        self._reach.find_removed(self._runnable(discovered))

    def expected_seconds(self, discovered: Candidate) -> float:
        """Estimate from the declared iterations, and from the time that the case's trace took."""
        start_seconds = self._reach.start_seconds.get(discovered.id, _USUAL_START_SECONDS)
        return screening.expected_seconds(self._launches[discovered.id][-1], self.request.measuring, start_seconds)

    def trace(self, discovered: Sequence[Candidate]) -> int:
        """Trace the cases that have no valid trace."""
        return self._reach.trace(self._runnable(discovered))

    def drop_trace(self, case: Case) -> None:
        """Remove a case's stored trace."""
        self._reach.drop_trace(case)

    def export_builds(self, folder: Path) -> None:
        """Store an archive of each side's build."""
        preparation.export(self._by_jdk, folder)

    def screen(self, case: Case, folder: Path, number: int) -> float | None:
        """Measure one brief pair, which is not kept."""
        return screening.screen(self._jmh_case(case, folder, number), self.request.measuring)

    def sampler(self, case: Case, folder: Path, number: int, gate: Gate) -> Sampler | None:
        """Return what measures a case that every side has, and that the change may reach."""
        if not case.is_due or case.id in self._blank:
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
        explanation.add(
            case, self._jmh_case(case, options.root, number), self._reach.file_changes(case), self.request, options
        )

    def explain_instability(self, case: Case, folder: Path, number: int, forks: int | None) -> None:
        """Profile many forks, and compare the slow with the fast."""
        stability.add(
            case, self._jmh_case(case, folder, number), self._reach.file_changes(case).base, self.request, forks
        )

    def _runnable(self, discovered: Sequence[Candidate]) -> list[Candidate]:
        return [case for case in discovered if case.id not in self._blank]

    def _classes_of_lost_names(self) -> set[str]:
        """Return the classes of the removed and renamed benchmarks. They changed, and no case could run them."""
        renamed = {name for on_jdk in self._by_jdk for each in on_jdk.renames for name in (each.old, each.new)}
        names = renamed | {case.benchmark for case in self._removed}
        declared = (each for on_jdk in self._by_jdk for catalog in on_jdk.catalogs for each in catalog.benchmarks)
        return {name for benchmark in declared if benchmark.name in names for name in benchmark.classes}

    def _jmh_case(self, case: Case, folder: Path, number: int) -> JmhCase:
        launches = self._launches[case.id]
        logs = run_store.logs(folder, f"case-{number}", len(launches))
        return JmhCase(launches, logs, agent_jar=self._fork_agent_jar if len(launches) > 1 else None)

    @cached_property
    def _fork_agent_jar(self) -> Path | None:
        try:
            return fork_agent.obtain(self.request.project, self.request.jdks[0])
        except (FailureError, UserError) as error:
            console.say("The forks cannot be inspected, so each case takes longer. {error}", error=error)
            return None

    @cached_property
    def _agent_jar(self) -> Path:
        return agent.obtain(self.request.project, self.request.jdks[0])

    def _monitor(self, *, tracking: bool) -> DeadlockMonitor:
        return DeadlockMonitor(Watchdog(self.request.timeouts), self._agent_jar if tracking else None)

    def _case_list(self, on_jdk: Sides) -> CaseList:
        return CaseList(on_jdk, self.request, self.source_names, may_be_empty=self.compares)

    def _warn(self, warning: Notice) -> None:
        if warning not in self.notices:
            self.notices.append(warning)

    def _discover(self, on_jdk: Sides, jdk_number: int) -> list[Case]:
        count = len(on_jdk.sides)
        side_indexes = list(range(jdk_number * count, (jdk_number + 1) * count))
        selected = self._case_list(on_jdk)
        found = [self._case(listed, selected, on_jdk, side_indexes) for listed in selected.cases()]
        for warning in selected.notices:
            self._warn(warning)
        return sorted(found, key=lambda case: (case.spec.benchmark, JMH_MODES.index(case.spec.mode)))

    def _case(self, listed: ListedCase, case_list: CaseList, on_jdk: Sides, side_indexes: list[int]) -> Case:
        selected = listed.selected
        params = secrets.redact_params(selected.given_params, selected.name)
        spec = CaseSpec(selected.name, params | listed.label, selected.mode, side_indexes)
        is_in_all = None not in selected.declared
        monitor = self._monitor(tracking=self.request.tracking and is_in_all)
        launches = [
            Launch(build, declared, selected.mode, selected.params_of(side), self.request.options, monitor)
            for side, (build, declared) in enumerate(zip(listed.builds, selected.declared, strict=True))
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
        case = Case(spec, evidence=Evidence(notices=listed.notices))
        if selected.blank_param:
            self._set_aside(case, selected.blank_param)
        return case

    def _set_aside(self, case: Case, blank_param: str) -> None:
        """Keep a case from being started. If every side has it, it has failed on all of them."""
        self._blank.add(case.id)
        self._removed.pop(case.id, None)
        if case.is_due:
            failure = Failure("no-values", {"param": blank_param})
            case.evidence.set_failures(failure, failure if len(case.spec.sides) > 1 else None)
            case.impact.reach = Reach("untraced") if self.compares else None


HARNESS = JmhHarness

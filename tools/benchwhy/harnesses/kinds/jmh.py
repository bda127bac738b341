"""The harness for JMH, which benchwhy drives from inside its forks. Its parts are in harnesses/jmh/."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from benchwhy.config import selection
from benchwhy.config.refs import Ref
from benchwhy.deadlock import agent
from benchwhy.deadlock.monitor import DeadlockMonitor
from benchwhy.deadlock.watchdog import Watchdog
from benchwhy.harnesses.interface import Harness
from benchwhy.harnesses.jmh import cases, screening
from benchwhy.harnesses.jmh.building import archives, differences, pairings, sides
from benchwhy.harnesses.jmh.building.differences import Differences
from benchwhy.harnesses.jmh.building.pairings import Pairing
from benchwhy.harnesses.jmh.building.sides import Sides
from benchwhy.harnesses.jmh.cases import SelectedCase
from benchwhy.harnesses.jmh.fork_pair import JmhCase
from benchwhy.harnesses.jmh.impact import tracer
from benchwhy.harnesses.jmh.impact.selection import Selected, Selector
from benchwhy.harnesses.jmh.launch import Launch
from benchwhy.harnesses.jmh.profiling import explanation, profiles, stability
from benchwhy.harnesses.jmh.sampler import ForkSampler
from benchwhy.harnesses.request import ExplainOptions, HarnessRequest
from benchwhy.impact.file_changes import Built
from benchwhy.model.deadlocks import add_new_findings
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.metrics import Gate
from benchwhy.model.notices import Notice, notice
from benchwhy.model.run import MODULE_PARAM, Case, CaseId, Reach
from benchwhy.model.units import MODES as JMH_MODES
from benchwhy.profiler.profile_job import MODES, ProfileJob
from benchwhy.store import run_store
from benchwhy.system import secrets
from benchwhy.text.messages import Messages

_USUAL_START_SECONDS = 0.5


class JmhHarness(Harness):
    """JMH's benchmarks, built for each side on each JDK."""

    modes = (*MODES, "jit", "jfr", "jmh", "deadlock")
    knows_cases = can_explain = can_screen = True

    def __init__(self, request: HarnessRequest, refs: Sequence[Ref]) -> None:
        super().__init__(request, refs)
        self._by_jdk = sides.prepare(request, refs)
        self.sides = [side for on_jdk in self._by_jdk for side in on_jdk.sides]
        # Each side's launch, for the cases that every side has.
        self._launches: dict[CaseId, list[Launch]] = {}
        self._start_seconds: dict[CaseId, float] = {}

    def outputs(self) -> list[str]:
        """Return the class path of each module on each JDK."""
        return [os.pathsep.join(jmh.build.module.classpath) for on_jdk in self._by_jdk for jmh in on_jdk.builds[-1]]

    def listing(self) -> list[str]:
        """Return a line for each selected benchmark and its modes, and an indented one for each parameter."""
        on_jdk, by_name = self._by_jdk[0], defaultdict(list)
        for benchmark in (benchmark for catalog in on_jdk.catalogs for benchmark in catalog.benchmarks):
            by_name[benchmark.name].append(benchmark)
        lines, given = [], cases.params(on_jdk.catalogs, self.request.selection)
        selected = self._selected(on_jdk, pairings.of(on_jdk.builds))
        for name in sorted({name for pairing in selected for name in pairing.names}):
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

    def find_reached(self, discovered: Sequence[Case]) -> list[str] | None:
        """Compare the builds on each JDK, and trace the cases on the base if anything differs."""
        results = list(map(self._select, self._by_modules(discovered)))
        reaches = {case: reach for result in results for case, reach in result.reaches.items()}
        self._start_seconds = {case: seconds for result in results for case, seconds in result.start_seconds.items()}
        for case in discovered:
            case.reach = reaches.get(case.id, Reach("untraced"))
        self.notices[:] = [each for each in self.notices if each.code != "identical"]
        self.notices += [notice("nothing-differs")] if all(result.is_alike for result in results) else []
        unreached = [result.unreached_changes for result in results]
        reached = {method for result in results for method in result.reached_changes}
        return None if None in unreached else sorted({method for each in unreached for method in each or ()} - reached)

    def expected_seconds(self, discovered: Case) -> float:
        """Estimate from the declared iterations, and from the time that the case's trace took."""
        start_seconds = self._start_seconds.get(discovered.id, _USUAL_START_SECONDS)
        return screening.expected_seconds(self._launches[discovered.id][-1], self.request.measuring, start_seconds)

    def trace(self, discovered: Sequence[Case]) -> int:
        """Trace the cases that have no valid trace."""
        count = 0
        for group in self._by_modules(discovered):
            launches = {case.id: self._launches[case.id][0] for case in group}
            jmh, files = launches[group[0].id].jmh, self._files(group[0])[0]
            count += sum(1 for _ in tracer.Tracer(jmh, files, self.request).traces(launches))
        return count

    def export_builds(self, folder: Path) -> None:
        """Store an archive of each side's build."""
        archives.pack([[[jmh.build for jmh in side] for side in each.builds] for each in self._by_jdk], folder)

    def screen(self, case: Case, folder: Path, number: int) -> float | None:
        """Measure one brief pair, which is not kept."""
        return screening.screen(
            self._jmh_case(case, folder, number), self.request.measuring, self._start_seconds.get(case.id)
        )

    def start(self, discovered: Sequence[Case], _folder: Path, *, in_part: bool) -> list[Case]:  # noqa: ARG002
        """Return the cases as they are."""
        return list(discovered)

    def sampler(self, case: Case, folder: Path, number: int, gate: Gate) -> ForkSampler | None:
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
            add_new_findings(job.case.locks, monitor.findings)

    def explain(self, case: Case, number: int, options: ExplainOptions) -> None:
        """Profile both sides in turns."""
        explanation.add(case, self._jmh_case(case, options.root, number), self._files(case), self.request, options)

    def explain_instability(self, case: Case, folder: Path, number: int, forks: int | None) -> None:
        """Profile many forks, and compare the slow with the fast."""
        stability.add(case, self._jmh_case(case, folder, number), self._files(case)[0], self.request, forks)

    def _files(self, case: Case) -> list[Built]:
        sides = zip(self._launches[case.id], case.sides, strict=True)
        return [tracer.files_of(launch.jmh, self.sides[side].commit) for launch, side in sides]

    def _by_modules(self, discovered: Sequence[Case]) -> list[list[Case]]:
        """Return the cases in groups that have the same module on each side, and the same JDK."""
        groups = defaultdict(list)
        for case in discovered:
            groups[tuple(id(launch.jmh) for launch in self._launches[case.id])].append(case)
        return list(groups.values())

    def _select(self, group: Sequence[Case]) -> Selected:
        """Select among some cases. Without the tools for that, the undecided ones are measured."""
        selected, launches = Selected(), {case.id: self._launches[case.id] for case in group}
        try:
            Selector(self._files(group[0]), launches, self.request).select(selected)
        except (FailureError, UserError) as error:
            self.notices.append(notice("not-traced", reason=Messages("en").failure(error.failure)))
        return selected

    def _jmh_case(self, case: Case, folder: Path, number: int) -> JmhCase:
        launches = self._launches[case.id]
        return JmhCase(launches, run_store.logs(folder, f"case-{number}", len(launches)))

    @cached_property
    def _agent_jar(self) -> Path:
        return agent.obtain(self.request.project, self.request.jdks[0])

    def _monitor(self, *, tracking: bool) -> DeadlockMonitor:
        return DeadlockMonitor(Watchdog(self.request.timeouts), self._agent_jar if tracking else None)

    def _selected(self, on_jdk: Sides, paired: Sequence[Pairing]) -> list[Pairing]:
        """Return the pairings of the selected benchmarks. Unless the user names any, each head's script chooses."""
        wanted = self.request.selection
        names = set(selection.names(cases.names(on_jdk.catalogs), wanted))
        is_named = wanted.selectors or (wanted.suite and wanted.suite.selectors)
        left_out = [set() if is_named else pairing.left_out for pairing in paired]
        self._warn([notice("script-excludes", count=sum(map(len, left_out)))] if any(left_out) else [])
        kept = (replace(each, names=each.names & names - out) for each, out in zip(paired, left_out, strict=True))
        return [pairing for pairing in kept if pairing.names]

    def _warn(self, notices: Iterable[Notice]) -> None:
        for each in notices:
            self.notices += [] if each in self.notices else [each]

    def _discover(self, on_jdk: Sides, jdk_number: int) -> list[Case]:
        count, paired = len(on_jdk.sides), pairings.of(on_jdk.builds)
        side_indexes = list(range(jdk_number * count, (jdk_number + 1) * count))
        self._warn(differences.run_notices(on_jdk, paired))
        overrides = cases.params(on_jdk.catalogs, self.request.selection)
        found: list[Case] = []
        for pairing in self._selected(on_jdk, paired):
            selected = cases.expand(pairing.catalogs, pairing.names, overrides, self.request.selection.modes)
            found += self._cases(selected, pairing, Differences(on_jdk, pairing), side_indexes)
        return sorted(found, key=lambda case: (case.benchmark, JMH_MODES.index(case.mode)))

    def _cases(
        self, expanded: Sequence[SelectedCase], pairing: Pairing, compared: Differences, side_indexes: list[int]
    ) -> Iterator[Case]:
        label = {MODULE_PARAM: pairing.label} if pairing.label else {}
        for selected in expanded:
            params = secrets.redact_params(selected.params, selected.name)
            case = Case(selected.name, params | label, selected.mode, side_indexes)
            case.notices = list(compared.case_notices(selected))
            if None in selected.declared:
                case.only_in = "head" if selected.declared[-1] else "base"
            else:
                monitor = self._monitor(tracking=self.request.tracking)
                self._launches[case.id] = [
                    Launch(build, declared, selected.mode, selected.params, self.request.options, monitor)
                    for build, declared in zip(pairing.builds, selected.declared, strict=True)
                    if build and declared
                ]
            yield case


HARNESS = JmhHarness

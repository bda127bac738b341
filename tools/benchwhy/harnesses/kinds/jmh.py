"""JMH, which benchwhy drives from inside its forks."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from benchwhy.config import selection
from benchwhy.config.refs import Ref
from benchwhy.deadlock import agent
from benchwhy.deadlock.monitor import DeadlockMonitor
from benchwhy.deadlock.watchdog import Watchdog
from benchwhy.harnesses.jmh import cases
from benchwhy.harnesses.jmh.building import sides
from benchwhy.harnesses.jmh.building.differences import Differences
from benchwhy.harnesses.jmh.building.sides import Sides
from benchwhy.harnesses.jmh.fork_pair import JmhCase
from benchwhy.harnesses.jmh.launch import Launch
from benchwhy.harnesses.jmh.profiling import profiles
from benchwhy.harnesses.jmh.sampler import ForkSampler
from benchwhy.harnesses.request import Request
from benchwhy.model.deadlocks import add_new
from benchwhy.model.run import Case, Run
from benchwhy.profiler.profile_job import MODES, ProfileJob
from benchwhy.store import run_store
from benchwhy.system.progress import Progress


class JmhHarness:
    """`launches` has the cases that every side can run, by their place in the run."""

    modes: Sequence[str] = (*MODES, "jfr", "deadlock")

    def __init__(self, request: Request, refs: Sequence[Ref], progress: Progress) -> None:
        self._request, self._progress = request, progress
        self._lineups = sides.prepare(request, refs, progress)
        self._agent_jar: Path | None = None
        self.launches: dict[int, list[Launch]] = {}

    def outputs(self) -> list[str]:
        """Return the class path on each JDK."""
        return [os.pathsep.join(map(str, each.head.build.classpath)) for each in self._lineups]

    def listing(self) -> list[str]:
        """Return a line for each selected benchmark and its modes, and an indented one for each parameter."""
        catalog, wanted = self._lineups[0].head.catalog, self._request.selection
        lines, given = [], cases.params([catalog], wanted)
        for name in selection.names(cases.names([catalog]), wanted):
            declared = [benchmark for benchmark in catalog.benchmarks if benchmark.name == name]
            lines.append(f"{name}  ({', '.join(benchmark.mode for benchmark in declared)})")
            for param, own in sorted((declared[0].params or {}).items()):
                values = given.get(param, own)
                lines.append(f"    {param} = {', '.join(value for value in values if value != cases.BLANK)}")
        return lines

    def names(self) -> list[str]:
        """Return the benchmarks of all sides."""
        return cases.names([catalog for each in self._lineups for catalog in each.catalogs])

    def enrol(self, run: Run) -> None:
        """Add the sides and the cases of each JDK."""
        for each in self._lineups:
            self._enrol(run, each)
        if shard := self._request.shard:
            among = run.compared
            for place, case in enumerate(run.cases):
                case.place, case.among = place, among
            self.narrow(run, lambda case: shard.takes(case.place or 0))

    def narrow(self, run: Run, wanted: Callable[[Case], bool]) -> None:
        """Keep only these cases."""
        kept = [index for index, case in enumerate(run.cases) if wanted(case)]
        run.cases = [run.cases[index] for index in kept]
        self.launches = {new: self.launches[old] for new, old in enumerate(kept) if old in self.launches}

    def series(self, run: Run, folder: Path) -> dict[int, ForkSampler]:
        """Return what measures each case."""
        return {index: self._series(run, index, folder) for index in self.launches}

    def subject(self, index: int, folder: Path) -> JmhCase:
        """Return a case's launches, with a log for each in the run's folder."""
        launches = self.launches[index]
        return JmhCase(launches, run_store.logs(folder, f"case-{index + 1}", len(launches)))

    def enrol_for_profiles(self, _run: Run, modes: Sequence[str]) -> None:
        """Each case is a process already."""
        for mode in modes:
            profiles.check_possible(self.launches[0][0], mode)

    def profile(self, index: int, job: ProfileJob) -> None:
        """Profile one fork."""
        monitor = self._monitor(tracking=job.found.mode == "deadlock")
        try:
            profiles.profile(job, replace(self.launches[index][0], monitor=monitor), self._request.measuring)
        finally:
            add_new(job.case.locks, monitor.findings)

    def _series(self, run: Run, index: int, folder: Path) -> ForkSampler:
        case, request = run.cases[index], self._request
        subject = replace(self.subject(index, folder), metrics=request.project.settings.metrics)
        name = ".".join(case.benchmark.split(".")[-2:])
        return ForkSampler(
            case, subject, request.measuring, run.gate, lambda news: self._progress.say(f"{name}: {news}")
        )

    def _monitor(self, *, tracking: bool) -> DeadlockMonitor:
        if tracking and self._agent_jar is None:
            self._agent_jar = agent.obtain(self._request.project, self._request.jdks[0], self._progress)
        return DeadlockMonitor(Watchdog(self._request.timeouts), self._agent_jar if tracking else None)

    def _enrol(self, run: Run, sides: Sides) -> None:
        places = [len(run.sides) + at for at in range(len(sides.sides))]
        run.sides += sides.sides
        differences = Differences(sides)
        run.notices += [found for found in differences.of_the_run() if found not in run.notices]
        for choice in cases.choose(sides.catalogs, self._request.selection):
            case = Case(choice.name, choice.params, choice.mode, places, notices=list(differences.of_a_case(choice)))
            run.cases.append(case)
            if None in choice.declared:
                case.only_in = "head" if choice.declared[-1] else "base"
            else:
                monitor = self._monitor(tracking=self._request.tracking)
                self.launches[len(run.cases) - 1] = [
                    Launch(harness, declared, choice.mode, choice.params, self._request.options, monitor)
                    for harness, declared in zip(sides.harnesses, choice.declared, strict=True)
                    if harness and declared
                ]


HARNESS = JmhHarness

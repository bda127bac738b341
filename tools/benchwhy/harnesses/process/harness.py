"""The base of harnesses that time themselves. A new one says how to build, what to call and how to read it."""

import os
import shlex
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from benchwhy.builds import build_cache, resolution, side_builds
from benchwhy.builds.job import Job
from benchwhy.builds.side_builds import BuildSpec, FinishedJob
from benchwhy.builds.source import Source
from benchwhy.builds.tools import command
from benchwhy.changes import data_files, file_changes
from benchwhy.changes.file_changes import SideFiles
from benchwhy.config import quantities, selection
from benchwhy.config.measurement import Timeouts
from benchwhy.config.refs import Ref
from benchwhy.deadlock import agent
from benchwhy.deadlock.monitor import DeadlockMonitor
from benchwhy.deadlock.watchdog import Watchdog
from benchwhy.formats.result import Key, Result
from benchwhy.harnesses.interface import Harness
from benchwhy.harnesses.process import execution
from benchwhy.harnesses.process.execution import ProcessSpec, in_clean_folder, with_jvm_flags
from benchwhy.harnesses.process.interleaving import InterleavedRunner, ProcessSampler
from benchwhy.harnesses.process.process_list import MatchedCalls, ProcessList
from benchwhy.harnesses.process.source_words import SourceWords
from benchwhy.harnesses.request import HarnessRequest, conditions
from benchwhy.model.case import Case, CaseId, CaseSpec
from benchwhy.model.deadlocks import add_new_findings
from benchwhy.model.errors import UserError
from benchwhy.model.metrics import Gate
from benchwhy.model.reach import Reach
from benchwhy.model.run import Side
from benchwhy.profiler.profile_job import ProfileJob
from benchwhy.store import run_store
from benchwhy.system import cache, console, jdk, secrets
from benchwhy.system.clock import SYSTEM_CLOCK, OutOfTimeError
from benchwhy.system.jdk import Jdk

# How long a process measures, where benchwhy can say. The sides of a pair should see the same machine.
SHORT_SECONDS = 0.1
_USUAL_SECONDS = 10
# A verdict takes five rounds or more, so no further program is started once only this part of the time is left.
_FOR_LATER_ROUNDS = 0.8


@dataclass(frozen=True)
class Program:
    """One side, built. Its processes get `env`, and run in `folder` unless their harness knows better."""

    side: Side
    built: FinishedJob
    folder: Path
    env: dict[str, str]

    @property
    def files(self) -> SideFiles:
        """What its build left."""
        return SideFiles(self.built.workspace.original, self.built.job.tree, self.side.commit)

    def call(self, name: str, params: dict[str, str], argv: Callable[[int, Path], Sequence[str]]) -> ProcessSpec:
        """Return one of its processes."""
        tree, workspace = self.built.job.tree, self.built.workspace
        return ProcessSpec(self.side.name, name, params, argv, self.folder, self.env, tree=tree, workspace=workspace)


class ProcessHarness(Harness):
    """A harness whose benchmarks are processes. With `on_a_jvm`, they are given the JDK even when none is named.

    One that `takes_the_agent` may start a JVM, if only through a script. `toolchain` is a compiler's version.
    If it `is_compiled`, a source has no effect but through the programs that the build makes.
    """

    on_a_jvm = False
    takes_the_agent = False
    is_compiled = True
    toolchain = ""

    def __init__(self, request: HarnessRequest, refs: Sequence[Ref], *, compares: bool = False) -> None:
        super().__init__(request, refs, compares=compares)
        self.settings = request.project.settings.harness
        limit = quantities.seconds(self.settings.timeout, "harness.timeout")
        self._timeouts = Timeouts(request.timeouts.timeout_seconds, limit)
        # Go's cases can differ in their threads alone.
        self._runners: dict[tuple[CaseId, int], tuple[Key, InterleavedRunner]] = {}
        _check_flags(request, refs)
        self.check()
        jdks: Sequence[Jdk | None] = request.jdks or (jdk.installed()[:1] if self.on_a_jvm else []) or [None]
        with cache.scratch() as scratch:
            sources = list(
                zip(refs, filter(None, resolution.resolve(request.project.folder, refs, scratch)), strict=True)
            )
            self._programs_by_jdk = [self._build_programs(sources, side_jdk) for side_jdk in jdks]
        self.sides = [program.side for programs in self._programs_by_jdk for program in programs]
        build_cache.trim(request.project.settings.cache.limit_bytes)

    @abstractmethod
    def check(self) -> None:
        """Refuse settings, or a machine, that cannot work, before anything is built."""

    @abstractmethod
    def calls(self, program: Program) -> list[ProcessSpec]:
        """Return the processes that a side's benchmarks run in."""

    @abstractmethod
    def read(self, call: ProcessSpec, text: str, /) -> list[Result]:
        """Return the results of one process, or raise UnreadableError."""

    def build(self, job: Job) -> None:
        """Build a side. What the result depends on, besides the files and the build's settings, is `build_key`."""
        command.run(job, job.settings.command or [])

    def build_key(self) -> object:
        """Return what else a cached build depends on."""
        return None

    def profile_call(self, call: ProcessSpec, job: ProfileJob) -> None:
        """Profile a process, in one of `modes`."""
        raise UserError("{name} cannot be profiled in the mode {mode}.", name=call.name, mode=job.profile.mode)

    def run_profiled(self, job: ProfileJob, call: ProcessSpec, log: str) -> None:
        """Run a call that is being profiled, and keep its output under that name."""
        tracking = job.profile.mode == "deadlock"
        monitor = self._monitor(tracking=tracking)
        try:
            switch = {agent.SWITCH: "true"} if tracking else {}
            with in_clean_folder(replace(call, env={**call.env, **switch})) as clean:
                execution.run(clean, 1, job.file("log", log), monitor)
        finally:
            add_new_findings(job.case.diagnosis.locks, monitor.findings)

    def ask(self, program: Program, argv: Sequence[str]) -> str:
        """Return what a program prints, for a harness that must ask it what benchmarks it has."""
        with in_clean_folder(program.call("", {}, lambda *_: argv)) as call:
            return execution.run(call, 0, program.built.job.log, self._monitor())

    @classmethod
    def names_in(cls, checkout: Path) -> SourceWords:
        """Return the words in the files of a folder."""
        return SourceWords(checkout)

    @property
    def source_names(self) -> SourceWords:
        """The words in the files of the checkout and of the sides."""
        return SourceWords(self.request.project.folder, [side.commit for side in self.sides if side.commit])

    def outputs(self) -> list[str]:
        """Return the folder of the head's build."""
        return [str(programs[-1].folder) for programs in self._programs_by_jdk]

    def listing(self) -> list[str]:
        """Return a line for each process."""
        return [
            secrets.redact_name(" ".join([call.name, *map("=".join, call.params.items())]))
            if call.name
            else secrets.redact(shlex.join(call.argv(1, Path("results"))))
            for call in (group.call for group in self._list_processes(self._programs_by_jdk[:1]).groups)
        ]

    def names(self) -> list[str]:
        """Return the names of the calls, and of the results so far."""
        return sorted(self._processes.names)

    def discover(self) -> list[Case]:
        """Return a case for each program. Only a program's output tells the cases that it measures."""
        self._processes = self._list_processes(self._programs_by_jdk)
        self._groups = {group.as_case().id: (number, group) for number, group in enumerate(self._processes.groups, 1)}
        return [group.as_case() for group in self._processes.groups]

    def find_reached(self, discovered: Sequence[Case]) -> None:
        """Compare the files that the builds left. A program is not reached if none differs that it may run or read."""
        for sides in dict.fromkeys(tuple(case.spec.sides) for case in discovered):
            base, head = ([program for each in self._programs_by_jdk for program in each][side] for side in sides)
            cases = [case for case in discovered if tuple(case.spec.sides) == sides]
            changed = file_changes.in_folders(base.files, head.files).paths
            words = {word for case in cases for word in self._groups[case.id][1].call.argv(1, Path())}
            words |= {*self.request.arguments}
            data = data_files.among(changed, base.files.folder, words, are_compiled=self.is_compiled)
            is_alike = all(side.variant is None for side in (base.side, head.side))
            for case in cases:
                causes = sorted(data | self.compiled_into(self._groups[case.id][1], changed))
                case.impact.reach = (
                    Reach.of("may-run" if causes else "none", causes) if is_alike else Reach("everything")
                )

    def compiled_into(self, _calls: MatchedCalls, _changed: Set[str], /) -> set[str]:
        """Return the changed sources of a program that is not among the files of the build's folder."""
        return set()

    def expected_seconds(self, _discovered: Case) -> float:
        """Return a guess, since only a program knows how long it runs."""
        return _USUAL_SECONDS

    def start(self, discovered: Sequence[Case], folder: Path, *, in_part: bool) -> list[Case]:
        """Run each program's first round, which counts, and return the selected cases that it printed."""
        cases, not_run, kept_seconds = [], set[int](), _FOR_LATER_ROUNDS * SYSTEM_CLOCK.seconds_left()
        for count, program in enumerate(discovered, 1):
            number, group = self._groups[program.id]
            # A program that is not reached, or for which no time is left, stands for the cases that it would print.
            first = [program]
            if (program.is_due or program.spec.only_in) and SYSTEM_CLOCK.seconds_left() >= kept_seconds:
                console.say("Starting program {number} of {count}", number=count, count=len(discovered))
                with suppress(OutOfTimeError):
                    first = self._run_first_round(group, folder, f"program-{number}")
            not_run.update([id(program)] if first and first[0] is program else [])
            for case in first:
                case.allocation.place, case.impact.reach = program.allocation.place, program.impact.reach
                cases.append(case)
        self.skipped_programs = bool(not_run)
        if not (cases or in_part or self._processes.is_suite_newer):
            raise UserError(
                "Every selected benchmark was skipped. What they printed is in {folder}", folder=folder / "logs"
            )
        self._processes.names.update(case.spec.benchmark for case in cases)
        printed = [case for case in cases if not (case.evidence.failure or id(case) in not_run)]
        # A program that failed or did not run may be the one that prints a selected name.
        is_partial = in_part or not cases or len(printed) < len(cases)
        is_selected = self._processes.case_filter(printed, in_part=is_partial)
        self._check_suite(self._processes)
        kept = [case for case in cases if not self._processes.is_excluded(case.spec.benchmark, case.spec.params)]
        if cases and not (kept or in_part):
            raise UserError("The exclusions leave no case to measure.")
        return [
            case
            for case in kept
            if case.evidence.failure or id(case) in not_run or is_selected(case.spec.benchmark, case.spec.params)
        ]

    def sampler(self, case: Case, _folder: Path, _number: int, _gate: Gate) -> ProcessSampler | None:
        """Return the sampler of a case that the first round printed on every side."""
        runner = self._runners.get((case.id, case.evidence.threads))
        return ProcessSampler(case, *runner) if runner else None

    def check_profile(self, _modes: Sequence[str]) -> None:
        """Refuse a harness that has no profiler."""
        if not self.modes:
            raise UserError(
                "The {harness} harness has no profiler. Try `perf record`.", harness=self.request.project.harness
            )

    def profile(self, job: ProfileJob) -> None:
        """Profile a program."""
        self.profile_call(self._groups[job.case.id][1].call, job)

    def _monitor(self, *, tracking: bool = False) -> DeadlockMonitor:
        jar = None
        if tracking and self.takes_the_agent and jdk.installed():
            jar = agent.obtain(self.request.project, (self.request.jdks or [jdk.find()])[0])
        return DeadlockMonitor(Watchdog(self._timeouts), jar)

    def _build_programs(self, sides: Sequence[tuple[Ref, Source]], run_jdk: Jdk | None) -> list[Program]:
        builds = side_builds.build_sides([self._spec(ref, source, run_jdk) for ref, source in sides])
        return [self._program(ref, source, built, run_jdk) for (ref, source), built in zip(sides, builds, strict=True)]

    def _spec(self, ref: Ref, source: Source, run_jdk: Jdk | None) -> BuildSpec:
        def make(job: Job) -> Iterator[Path]:
            self.build(job)
            yield from (file for file in job.entry.iterdir() if file.suffix in {".json", ".test"})
            files = job.tree.rglob("*")
            yield from (file for file in files if file.suffix in {".jar", ".class"} or os.access(file, os.X_OK))

        build = self.request.project.settings.build
        return BuildSpec(
            replace(source, name=ref.describe(source.name)),
            structs.replace(build, java=None, properties=build.properties | ref.variant.properties),
            self.request.build_jdk or ref.variant.jdk or run_jdk,
            ("programs", self.build_key()),
            make,
            opaque=bool(build.command or self.toolchain),
        )

    def _program(self, ref: Ref, source: Source, built: FinishedJob, run_jdk: Jdk | None) -> Program:
        build, name, variant = self.request.project.settings.build, ref.describe(source.name), ref.variant
        side_jdk = variant.jdk or run_jdk
        env = (side_jdk.environment() if side_jdk else {}) | command.environment(built.job) | variant.env
        env = with_jvm_flags(env, variant.flags)
        side = structs.replace(
            resolution.side(name, source),
            java=side_jdk.version if side_jdk else None,
            variant=str(variant) or None,
            conditions=conditions(self.request.arguments, self.toolchain),
        )
        return Program(side, built, built.job.project / (build.workdir or ""), env)

    def _list_processes(self, by_jdk: Sequence[Sequence[Program]]) -> ProcessList:
        calls = [list(map(self.calls, programs)) for programs in by_jdk]
        processes = ProcessList(calls, self.request.selection, self.source_names)
        self._check_suite(processes)
        if not (processes.groups or processes.is_suite_newer):
            raise UserError("{name} has no benchmarks. Check [harness] in benchwhy.toml.", name=by_jdk[0][-1].side.name)
        return processes

    def _check_suite(self, processes: ProcessList) -> None:
        """Refuse a suite that is wholly newer than the sides, unless the run only has to judge a change."""
        suite = self.request.selection.suite
        if suite and processes.is_suite_newer and not self.compares:
            raise selection.no_match(suite.selectors[0], sorted(processes.names))

    def _run_first_round(self, group: MatchedCalls, folder: Path, name: str) -> list[Case]:
        calls = [call for call in group.calls if call]
        if len(calls) < len(group.calls):
            case = group.as_case()
            if group.calls[-1] and calls[-1].failure:
                case.evidence.failure = calls[-1].failure
            else:
                case.spec = structs.replace(case.spec, only_in="head" if group.calls[-1] else "base")
            return [case]
        logs = run_store.logs(folder, name, len(calls))
        monitor, rounds = self._monitor(tracking=self.request.tracking), folder / run_store.UNTIL_FINISHED / name
        cpus, metrics = self.settings.cpus, self.request.project.settings.metrics
        runner = InterleavedRunner(calls, logs, self.read, monitor=monitor, folder=rounds, cpus=cpus, metrics=metrics)
        first, sides = runner.round(0), runner.results(0)
        if first.failure:
            failed = group.as_case()
            failed.evidence.hang = first.hang
            failed.diagnosis.locks = first.locks
            failed.evidence.set_failures(first.failure, first.base_failure)
            return [failed]
        cases = []
        # A failure can lack the threads or the last part of the name that its result would have had.
        base_failures = (result.failure for result in sides[0].values() if not result.reading)
        base_failure = first.base_failure or next(base_failures, None)
        for key, result in (sides[0] | sides[-1]).items():
            if key not in sides[-1] and not result.reading:
                continue
            case = Case(CaseSpec(result.benchmark, result.params, result.mode, group.side_indexes))
            case.evidence.threads = result.threads
            case.evidence.notices = list(result.notices)
            # A program that both sides have, and that has stopped printing a result, fails in its sampler.
            if key in sides[0]:
                self._runners[case.id, case.evidence.threads] = key, runner
            else:
                case.evidence.failure, case.evidence.base_failure = (
                    result.failure,
                    None if result.failure else base_failure,
                )
                case.spec = structs.replace(case.spec, only_in=None if base_failure else "head")
            cases.append(case)
        return cases


def _check_flags(request: HarnessRequest, refs: Sequence[Ref]) -> None:
    measuring = request.measuring
    for_jmh = {
        "--jar": any(ref.jar for ref in refs),
        "--overlay": any(ref.overlay for ref in refs),
        "--schedule lockstep": measuring.schedule == "lockstep",
        "--turn": measuring.turn_seconds is not None,
        "--warmup": measuring.warmup_seconds is not None,
    }
    if given := [flag for flag, is_given in for_jmh.items() if is_given]:
        raise UserError(
            "{flag} is for JMH, and this project's harness is {harness}.",
            flag=given[0],
            harness=request.project.harness,
        )

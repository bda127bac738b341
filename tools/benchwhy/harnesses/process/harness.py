"""The base of harnesses that time themselves. A new one says how to build, what to call and how to read it.

A subclass, like that of examples/stopwatch.py, has three methods. `check` refuses bad settings before anything is
built, `calls` lists the processes to run, and `read` turns the output of one process into results. It then has the
build cache, alternation, verdicts, the watchdog, shards, `--resume` and `bisect`.

If it compiles anything, override `build` and `build_key`, and set `toolchain`, so that no later run reuses its build.
If it has a profiler, set `modes` and override `profile_call`. Add a project under examples/, a test that runs it, and a
row in the manual's harnesses.md.
"""

import os
import shlex
from abc import abstractmethod
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from benchwhy.builds import build_cache, resolution, side_builds
from benchwhy.builds.job import Job
from benchwhy.builds.side_builds import BuildSpec, FinishedJob
from benchwhy.builds.source import Source
from benchwhy.builds.tools import command
from benchwhy.changes import data_files, file_changes
from benchwhy.config import quantities, selection
from benchwhy.config.measurement import Timeouts
from benchwhy.config.refs import Ref
from benchwhy.deadlock import agent
from benchwhy.deadlock.monitor import DeadlockMonitor
from benchwhy.deadlock.watchdog import Watchdog
from benchwhy.formats.result import Key, Result
from benchwhy.harnesses.interface import Harness
from benchwhy.harnesses.process import execution, first_round
from benchwhy.harnesses.process.built_side import BuiltSide
from benchwhy.harnesses.process.execution import ProcessSpec, in_clean_folder, with_jvm_flags
from benchwhy.harnesses.process.interleaving import InterleavedRunner, ProcessSampler
from benchwhy.harnesses.process.process_list import MatchedCalls, ProcessList
from benchwhy.harnesses.process.source_words import SourceWords
from benchwhy.harnesses.request import HarnessRequest, conditions
from benchwhy.measure import budget
from benchwhy.model.case import Candidate, Case, CaseId, PrintedCase, Program
from benchwhy.model.deadlocks import add_new_findings
from benchwhy.model.errors import UserError
from benchwhy.model.metrics import Gate
from benchwhy.model.reach import Reach
from benchwhy.profiler.profile_job import ProfileJob
from benchwhy.store import run_store
from benchwhy.system import cache, console, jdk, secrets
from benchwhy.system.clock import SYSTEM_CLOCK, OutOfTimeError
from benchwhy.system.jdk import Jdk

# How long a process measures, where benchwhy can say. The sides of a pair should see the same machine.
SHORT_SECONDS = 0.1
_USUAL_SECONDS = 10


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
        self._runners: dict[CaseId, tuple[Key, InterleavedRunner]] = {}
        self.has_all_names = False
        _check_flags(request, refs)
        self.check()
        with cache.scratch() as scratch:
            resolved = filter(None, resolution.resolve(request.project.folder, refs, scratch))
            sources = list(zip(refs, resolved, strict=True))
            self._built_by_jdk = [self._build_sides(sources, side_jdk) for side_jdk in self._jdks()]
        self._built = [built for on_jdk in self._built_by_jdk for built in on_jdk]
        self.sides = [built.side for built in self._built]
        build_cache.trim(request.project.settings.cache.limit_bytes)

    @abstractmethod
    def check(self) -> None:
        """Refuse settings, or a machine, that cannot work, before anything is built."""

    @abstractmethod
    def calls(self, side: BuiltSide) -> list[ProcessSpec]:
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

    def ask(self, side: BuiltSide, argv: Sequence[str]) -> str:
        """Return what a program prints, for a harness that must ask it what benchmarks it has."""
        with in_clean_folder(side.call("", {}, lambda *_: argv)) as call:
            return execution.run(call, 0, side.built.job.log, self._monitor())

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
        return [str(on_jdk[-1].folder) for on_jdk in self._built_by_jdk]

    def listing(self) -> list[str]:
        """Return a line for each process."""
        return [
            secrets.redact_name(" ".join([call.name, *map("=".join, call.params.items())]))
            if call.name
            else secrets.redact(shlex.join(call.argv(1, Path("results"))))
            for call in (group.call for group in self._list_processes(self._built_by_jdk[:1]).groups)
        ]

    def names(self) -> list[str]:
        """Return the names of the calls, and of the results so far."""
        return sorted(self._processes.names)

    def discover(self) -> list[Program]:
        """Return the selected programs. Only their output tells the cases."""
        self._processes = self._list_processes(self._built_by_jdk)
        self._groups = {group.as_program().id: group for group in self._processes.groups}
        # A program's files are named for its place among all of them, whichever shard runs it.
        self._numbers = {program_id: number for number, program_id in enumerate(self._groups, 1)}
        return [group.as_program() for group in self._processes.groups]

    def find_reached(self, discovered: Sequence[Candidate]) -> None:
        """Compare the files that the builds left. A program is not reached if none differs that it may run or read."""
        for sides in dict.fromkeys(program.id.sides for program in discovered):
            base, head = (self._built[side] for side in sides)
            programs = [program for program in discovered if program.id.sides == sides]
            changed = file_changes.in_folders(base.files, head.files).paths
            words = {word for program in programs for word in self._groups[program.id].call.argv(1, Path())}
            words |= {*self.request.arguments}
            data = data_files.among(changed, base.files.folder, words, are_compiled=self.is_compiled)
            for program in programs:
                causes = sorted(data | self.compiled_into(self._groups[program.id], changed))
                if base.side.variant is None and head.side.variant is None:
                    program.impact.reach = Reach.of("may-run" if causes else "none", causes)
                else:
                    program.impact.reach = Reach("everything")

    def compiled_into(self, _calls: MatchedCalls, _changed: Set[str], /) -> set[str]:
        """Return the changed sources of a program that is not among the files of the build's folder."""
        return set()

    def expected_seconds(self, _discovered: Candidate) -> float:
        """Return a guess, since only a program knows how long it runs."""
        return _USUAL_SECONDS

    def start(self, programs: Sequence[Program], folder: Path, *, in_part: bool) -> list[PrintedCase]:
        """Run each program's first round, which counts, and return the selected cases that it printed.

        A program that is not reached, or for which no time is left, stands for the cases that it would print.
        """
        kept_seconds = budget.FOR_LATER_ROUNDS * SYSTEM_CLOCK.seconds_left()
        cases: list[PrintedCase] = []
        skipped: set[CaseId] = set()
        for count, program in enumerate(programs, 1):
            printed = None
            if (program.is_due or program.spec.only_in) and SYSTEM_CLOCK.seconds_left() >= kept_seconds:
                console.say("Starting program {number} of {count}", number=count, count=len(programs))
                with suppress(OutOfTimeError):
                    printed = self._run_first_round(program, folder)
            if printed is None:
                skipped.add(program.id)
                printed = [program.as_case()]
            cases += printed
        if not (cases or in_part or self._processes.is_suite_newer):
            raise UserError(
                "Every selected benchmark was skipped. What they printed is in {folder}", folder=folder / "logs"
            )
        selected = self._selected(cases, skipped, in_part=in_part)
        self.has_all_names = not (in_part or skipped or any(case.evidence.failure for case in selected))
        return selected

    def sampler(self, case: Case, _folder: Path, _number: int, _gate: Gate) -> ProcessSampler | None:
        """Return the sampler of a case that the first round printed on every side."""
        runner = self._runners.get(case.id)
        return ProcessSampler(case, *runner) if runner else None

    def check_profile(self, _modes: Sequence[str]) -> None:
        """Refuse a harness that has no profiler."""
        if not self.modes:
            raise UserError(
                "The {harness} harness has no profiler. Try `perf record`.", harness=self.request.project.harness
            )

    def profile(self, job: ProfileJob) -> None:
        """Profile a program."""
        self.profile_call(self._groups[job.case.id].call, job)

    def _jdks(self) -> Sequence[Jdk | None]:
        """Return the JDKs to run on. None stands for whatever the environment has."""
        if self.request.jdks:
            return self.request.jdks
        if self.on_a_jvm and jdk.installed():
            return jdk.installed()[:1]
        return [None]

    def _monitor(self, *, tracking: bool = False) -> DeadlockMonitor:
        jar = None
        if tracking and self.takes_the_agent and jdk.installed():
            jar = agent.obtain(self.request.project, (self.request.jdks or [jdk.find()])[0])
        return DeadlockMonitor(Watchdog(self._timeouts), jar)

    def _build_sides(self, sides: Sequence[tuple[Ref, Source]], run_jdk: Jdk | None) -> list[BuiltSide]:
        specs = [self._spec(ref, source, run_jdk) for ref, source in sides]
        builds = side_builds.build_sides(specs, self.request.run_id)
        return [
            self._built_side(ref, source, built, run_jdk) for (ref, source), built in zip(sides, builds, strict=True)
        ]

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

    def _built_side(self, ref: Ref, source: Source, built: FinishedJob, run_jdk: Jdk | None) -> BuiltSide:
        build = self.request.project.settings.build
        variant = ref.variant
        side_jdk = variant.jdk or run_jdk
        env = (side_jdk.environment() if side_jdk else {}) | command.environment(built.job) | variant.env
        env = with_jvm_flags(env, variant.flags)
        side = structs.replace(
            resolution.side(ref.describe(source.name), source),
            java=side_jdk.version if side_jdk else None,
            variant=str(variant) or None,
            conditions=conditions(self.request.arguments, self.toolchain),
        )
        return BuiltSide(side, built, built.job.project / (build.workdir or ""), env)

    def _list_processes(self, by_jdk: Sequence[Sequence[BuiltSide]]) -> ProcessList:
        calls = [list(map(self.calls, on_jdk)) for on_jdk in by_jdk]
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

    def _run_first_round(self, program: Program, folder: Path) -> list[PrintedCase]:
        """Return the cases that a program prints, and keep the runner of those that can be measured."""
        group = self._groups[program.id]
        calls = [call for call in group.calls if call]
        if len(calls) < len(group.calls):
            return [first_round.one_sided(program, group)]
        name = f"program-{self._numbers[program.id]}"
        runner = InterleavedRunner(
            calls,
            run_store.logs(folder, name, len(calls)),
            self.read,
            monitor=self._monitor(tracking=self.request.tracking),
            folder=folder / run_store.UNTIL_FINISHED / name,
            cpus=self.settings.cpus,
            metrics=self.request.project.settings.metrics,
        )
        cases = []
        for case, key in first_round.printed(program, runner):
            cases.append(case)
            if key:
                self._runners[case.id] = key, runner
        return cases

    def _selected(self, cases: Sequence[PrintedCase], skipped: Set[CaseId], *, in_part: bool) -> list[PrintedCase]:
        """Return the selected cases. Those that failed or stand for a `skipped` program may hide one, and so stay."""

        def has_printed(case: Case) -> bool:
            return not case.evidence.failure and case.id not in skipped

        self._processes.names.update(case.spec.benchmark for case in cases)
        printed = list(filter(has_printed, cases))
        is_partial = in_part or not cases or len(printed) < len(cases)
        is_selected = self._processes.case_filter(printed, in_part=is_partial)
        self._check_suite(self._processes)
        kept = [case for case in cases if not self._processes.is_excluded(case.spec.benchmark, case.spec.params)]
        if cases and not (kept or in_part):
            raise UserError("The exclusions leave no case to measure.")
        return [case for case in kept if not has_printed(case) or is_selected(case.spec.benchmark, case.spec.params)]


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

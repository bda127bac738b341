"""A run in progress: its state between the stages, and the report that ends it however it ends."""

import math
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from importlib import metadata
from pathlib import Path

from benchwhy.analysis import false_alarms, judgement
from benchwhy.analysis.judgement import Judgement
from benchwhy.config.refs import Ref
from benchwhy.harnesses.interface import Harness
from benchwhy.measure.budget import Budget
from benchwhy.model.case import Candidate, Case, CaseId, Program
from benchwhy.model.errors import FailureError
from benchwhy.model.machine import Machine
from benchwhy.model.metrics import Gate
from benchwhy.model.report import Report
from benchwhy.model.run import SCHEMA, Kind, Run
from benchwhy.report import publish
from benchwhy.runner import resume
from benchwhy.runner.request import Request
from benchwhy.store import run_store
from benchwhy.system import console, interrupts, secrets


class _AlreadyFinishedError(Exception):
    """The run that was to be resumed has nothing left to measure."""


@dataclass
class Session:
    """One run. `task_options` are the task's own flags, which --resume must repeat.

    A `quiet` run is a step of another, and prints no report.
    """

    request: Request
    refs: Sequence[Ref]
    run: Run
    task_options: Mapping[str, object]
    quiet: bool
    # The programs that will print the run's cases, if the harness has any, and the test for what they print.
    programs: list[Program] = field(default_factory=list)
    wanted: Callable[[Case], bool] = lambda _: True
    budget: Budget = field(init=False)
    # These are set by the stages `build` and `store`, and as the session ends.
    harness: Harness = field(init=False)
    folder: Path = field(init=False)
    report: Report = field(init=False)
    _is_stored: bool = False
    _locks: ExitStack = field(default_factory=ExitStack)

    @property
    def candidates(self) -> Sequence[Candidate]:
        """What the run selects, estimates and deals out: its programs, or else its cases."""
        return self.programs or self.run.cases

    @property
    def most_lanes(self) -> int | None:
        """The most cases that may be measured at once, if anything but the machine limits that."""
        return (
            self.request.benchmarks.measuring.most_lanes
            if self.harness.can_use_lanes and not self.run.fixed_pairs
            else 1
        )

    def cases_so_far(self) -> list[Case]:
        """Return the cases, or one for each program, for a run that does not have its programs print theirs."""
        return [program.as_case() for program in self.programs] or self.run.cases

    def __post_init__(self) -> None:
        self.set_budget(math.inf)

    def set_budget(self, seconds: float | None) -> None:
        """Allow the run so many seconds after its builds, or else the default."""
        self.budget = Budget(seconds, self.request.computer.clock)

    def number(self, case: Case) -> int:
        """Return the number in the names of a case's files."""
        return self._numbers[case.id]

    @cached_property
    def _numbers(self) -> dict[CaseId, int]:
        return {case.id: number for number, case in enumerate(self.run.cases, 1)}

    def judge(self, case: Case) -> Judgement:
        """Judge a case as the report will."""
        return judgement.judge(case, self.run.gate, false_alarms.spending_of(self.run, case, self.sharing))

    @cached_property
    def sharing(self) -> int:
        """The number of cases that share the error rate. It is read when they are all known."""
        return false_alarms.sharing_cases(self.run)

    def save(self, case: Case) -> None:
        """Store what a case has so far."""
        run_store.save_case(self.folder, self.run, self.number(case) - 1)

    def save_all(self) -> None:
        """Store the whole run."""
        run_store.save(self.folder, self.run)

    def store(self) -> None:
        """Give the run its folder, or take over the stored run that it resumes, and wait for the machine.

        Until now a request can be refused without leaving a folder, so that the same --output can be used again.
        """
        if self._is_stored:
            return
        self._open_folder()
        if self.run.finished:
            raise _AlreadyFinishedError
        self.budget.left -= self.run.planning_seconds
        self._locks.enter_context(self.request.computer.exclusive())

    def _open_folder(self) -> None:
        request = self.request
        self.run.recipe = resume.fingerprints(self.run, request, self.refs, self.task_options)
        begun = resume.folder(request, self.run)
        self.folder = begun or run_store.new_folder(request.output.folder, request.project.home, self.run.kind)
        self._locks.enter_context(run_store.locked(self.folder))
        if begun:
            self.run = resume.continued(self.run, begun)
        if request.output.resume and begun and not self.quiet:
            console.say("Resuming the run in {folder}", folder=self.folder)
        elif request.output.resume and not self.quiet:
            console.say("No run to resume, so one begins in {folder}", folder=self.folder)
        self.save_all()
        self._is_stored = True

    @contextmanager
    def reported(self) -> Iterator[None]:
        """Write the reports when the block ends, if the run has a folder by then. A failed build is a report too."""
        clock = self.request.computer.clock
        start = clock.now()
        with self._locks:
            try:
                with suppress(_AlreadyFinishedError):
                    yield
                self.run.finished = True
            except FailureError as error:
                if self._is_stored:
                    raise
                self.run.failure = error.failure
                self._open_folder()
            finally:
                if self._is_stored:
                    self.run.seconds += clock.now() - start
                    self._publish()

    def _publish(self) -> None:
        with interrupts.deferred():
            self.save_all()
            if self.run.finished:
                shutil.rmtree(self.folder / run_store.UNTIL_FINISHED, ignore_errors=True)
            self.report = publish.publish(self.run, self.folder, quiet=self.quiet)


def new_run(kind: Kind, gate: Gate, measured_on: Machine | None = None) -> Run:
    """Return a run that begins now."""
    now = datetime.now(UTC).strftime("%FT%TZ")
    return Run(SCHEMA, kind, metadata.version("benchwhy"), now, measured_on, gate=gate)


@contextmanager
def start(
    request: Request, kind: Kind, refs: Sequence[Ref], *, quiet: bool = False, **task_options: object
) -> Iterator[Session]:
    """Lend a session for the stages to work on. It has its `report` after the block."""
    run = new_run(kind, request.criteria.gate, request.computer.describe())
    run.command = shlex.join(["benchwhy", *secrets.redact_words(sys.argv[1:])])
    run.tracked = request.benchmarks.tracking
    run.shard = request.shard
    session = Session(request, refs, run, task_options, quiet)
    with session.reported():
        yield session

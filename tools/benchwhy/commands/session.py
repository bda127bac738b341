"""What every measuring task does around its own work: build, choose cases, keep results, report."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from benchwhy import store
from benchwhy.commands import sides
from benchwhy.commands.differences import Differences
from benchwhy.commands.request import Ref, Request
from benchwhy.commands.sides import Lineup
from benchwhy.errors import FailureError
from benchwhy.measure import machine
from benchwhy.measure.jmh import selection
from benchwhy.measure.jmh.launch import Launch
from benchwhy.measure.trial import Subject
from benchwhy.progress import Progress
from benchwhy.report import publish
from benchwhy.report.model import Report
from benchwhy.results import SCHEMA, Case, Kind, Run

Launches = dict[int, list[Launch]]


@dataclass(frozen=True)
class Session:
    """A run in progress. `launches` has the cases that every side can run, by their place in the run."""

    request: Request
    run: Run
    folder: Path
    launches: Launches
    progress: Progress

    def subject(self, index: int) -> Subject:
        """Return a case's launches, with a log for each."""
        launches = self.launches[index]
        roles = ("-base", "-head") if len(launches) > 1 else ("",)
        return Subject(launches, [self.folder / f"logs/case-{index + 1}{role}.log" for role in roles])

    def save(self, index: int) -> None:
        """Store what a case has so far."""
        store.save_case(self.folder, self.run, index)


def conduct(
    request: Request,
    kind: Kind,
    refs: Sequence[Ref],
    work: Callable[[Session], None],
    check: Callable[[Run, Launches, Progress], None] | None = None,
) -> Report:
    """Run a task, and report however it ends.

    `check` may still refuse the request. No folder exists by then, so the same --output can be used again.
    """
    start = time.monotonic()
    created = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    run = Run(SCHEMA, kind, metadata.version("benchwhy"), created, machine.describe())
    launches: Launches = {}
    with Progress() as progress:
        try:
            for lineup in sides.prepare(request, refs, progress):
                _enrol(run, launches, lineup, request)
        except FailureError as failure:
            run.failure = str(failure)
        if check and not run.failure:
            check(run, launches, progress)
        folder = store.new_folder(request.output, request.project.home, kind)
        store.save(folder, run)
        try:
            if not run.failure:
                with machine.exclusive(lambda: progress.say("Waiting for another benchwhy run on this machine")):
                    work(Session(request, run, folder, launches, progress))
                run.finished = True
        finally:
            run.seconds = time.monotonic() - start
            store.save(folder, run)
            with suppress(OSError):  # The terminal may have hung up.
                progress.clear()
            report = publish.publish(run, folder, request.words)
    return report


def _enrol(run: Run, launches: Launches, lineup: Lineup, request: Request) -> None:
    places = [len(run.sides) + at for at in range(len(lineup.sides))]
    run.sides += lineup.sides
    differences = Differences(lineup)
    run.notices += [found for found in differences.of_the_run() if found not in run.notices]
    thresholds = selection.thresholds(lineup.catalogs, request.thresholds)
    for choice in selection.choose(lineup.catalogs, request.selection):
        case = Case(choice.name, choice.params, choice.mode, places, thresholds.get(choice.name))
        case.notices = list(differences.of_a_case(choice))
        run.cases.append(case)
        if None in choice.declared:
            case.only_in = "head" if choice.declared[-1] else "base"
        else:
            launches[len(run.cases) - 1] = [
                Launch(harness, declared, choice.mode, choice.params, request.options)
                for harness, declared in zip(lineup.harnesses, choice.declared, strict=True)
                if harness and declared
            ]

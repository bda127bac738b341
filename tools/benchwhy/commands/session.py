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
from benchwhy.commands.request import Ref, Request
from benchwhy.commands.sides import Lineup
from benchwhy.errors import FailureError
from benchwhy.measure import machine
from benchwhy.measure.jmh import selection
from benchwhy.measure.jmh.launch import Launch
from benchwhy.measure.jmh.selection import Choice
from benchwhy.measure.trial import Subject
from benchwhy.notices import notice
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
    fingerprints = {harness.build.fingerprint for harness in lineup.harnesses}
    if len(places) > 1 and len(fingerprints) == 1 and notice("identical") not in run.notices:
        run.notices.append(notice("identical"))
    for jar in sorted({jar for harness in lineup.harnesses for jar in harness.build.published}):
        if notice("published-module", jar=jar) not in run.notices:
            run.notices.append(notice("published-module", jar=jar))
    for choice in selection.choose([harness.catalog for harness in lineup.harnesses], request.selection):
        run.cases.append(_case(choice, places))
        if None not in choice.declared:
            launches[len(run.cases) - 1] = [
                Launch(harness, declared, choice.mode, choice.params, request.options)
                for harness, declared in zip(lineup.harnesses, choice.declared, strict=True)
                if declared
            ]


def _case(choice: Choice, places: list[int]) -> Case:
    case = Case(choice.name, choice.params, choice.mode, places)
    if None in choice.declared:
        case.only_in = "head" if choice.declared[-1] else "base"
    case.notices = [notice("own-jvm", jvm=jvm) for jvm in {each.jvm for each in choice.declared if each and each.jvm}]
    return case

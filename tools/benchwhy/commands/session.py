"""What every measuring task does around its own work: build, choose cases, keep results, report."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from benchwhy import store
from benchwhy.errors import FailureError
from benchwhy.harnesses.bench import Bench, prepare
from benchwhy.measure import machine
from benchwhy.progress import Progress
from benchwhy.report import publish
from benchwhy.report.model import Report
from benchwhy.request import Ref, Request
from benchwhy.results import SCHEMA, Kind, Machine, Run


@dataclass(frozen=True)
class Session:
    """A run in progress."""

    request: Request
    run: Run
    folder: Path
    bench: Bench
    progress: Progress

    def save(self, index: int) -> None:
        """Store what a case has so far."""
        store.save_case(self.folder, self.run, index)


def new_run(kind: Kind, measured_on: Machine | None = None) -> Run:
    """Return a run that begins now."""
    return Run(SCHEMA, kind, metadata.version("benchwhy"), datetime.now(UTC).strftime("%FT%TZ"), measured_on)


def conduct(
    request: Request,
    kind: Kind,
    refs: Sequence[Ref],
    work: Callable[[Session], None],
    check: Callable[[Run, Bench, Progress], None] | None = None,
) -> Report:
    """Run a task, and report however it ends.

    `check` may still refuse the request. No folder exists by then, so the same --output can be used again.
    """
    start, run, bench = time.monotonic(), new_run(kind, machine.describe()), None
    with Progress() as progress:
        try:
            bench = prepare(request, refs, progress)
            bench.enrol(run)
        except FailureError as failure:
            run.failure, bench = str(failure), None
        if check and bench:
            check(run, bench, progress)
        folder = store.new_folder(request.output, request.project.home, kind)
        store.save(folder, run)
        try:
            if bench:
                with machine.exclusive(progress.waiting):
                    work(Session(request, run, folder, bench, progress))
                run.finished = True
        finally:
            run.seconds = time.monotonic() - start
            store.save(folder, run)
            with suppress(OSError):  # The terminal may have hung up.
                progress.clear()
            report = publish.publish(run, folder, request.words)
    return report

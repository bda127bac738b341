"""What every measuring task does around its own work: build, choose cases, keep results, report."""

import shlex
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from benchwhy.config.refs import Ref
from benchwhy.harnesses.interface import Harness, prepare
from benchwhy.harnesses.request import Request
from benchwhy.model.errors import FailureError
from benchwhy.model.metrics import Gate
from benchwhy.model.report import Report
from benchwhy.model.run import SCHEMA, Kind, Machine, Run
from benchwhy.report import publish
from benchwhy.runner import resume
from benchwhy.store import run_store
from benchwhy.system import interrupts, machine, secrets
from benchwhy.system.progress import Progress


@dataclass(frozen=True)
class Session:
    """A run in progress."""

    request: Request
    run: Run
    folder: Path
    bench: Harness
    progress: Progress

    def save(self, index: int) -> None:
        """Store what a case has so far."""
        run_store.save_case(self.folder, self.run, index)


def new_run(kind: Kind, gate: Gate, measured_on: Machine | None = None) -> Run:
    """Return a run that begins now."""
    now = datetime.now(UTC).strftime("%FT%TZ")
    return Run(SCHEMA, kind, metadata.version("benchwhy"), now, measured_on, gate=gate)


def conduct(
    request: Request,
    kind: Kind,
    refs: Sequence[Ref],
    work: Callable[[Session], None],
    check: Callable[[Run, Harness, Progress], None] | None = None,
    *,
    terms: object = None,
    inner: bool = False,
) -> Report:
    """Run a task, and report however it ends. `terms` are the task's own flags, which --resume must repeat.

    `check` may still refuse the request. No folder exists by then, so the same --output can be used again. An
    `inner` run is a part of another, which speaks for it.
    """
    start, run, bench = time.monotonic(), new_run(kind, request.gate, machine.describe()), None
    run.command = shlex.join(["benchwhy", *secrets.redact_words(sys.argv[1:])])
    run.tracked, run.shard = request.tracking, request.shard
    with Progress() as progress:
        try:
            bench = prepare(request, refs, progress)
            bench.enrol(run)
        except FailureError as failure:
            run.failure, bench = str(failure), None
        if check and bench:
            check(run, bench, progress)
        variants = [(resume.hidden_text(str(ref.variant)), ref.overlay) for ref in refs]
        run.recipe = resume.recipe(run, request, (terms, variants))
        begun = resume.folder(request, run)
        folder = begun or run_store.new_folder(request.output, request.project.home, kind)
        with run_store.held(folder):
            run = resume.continued(run, begun) if begun else run
            if request.resume and not inner:
                progress.say(
                    f"Resuming the run in {folder}" if begun else f"No run to resume, so one begins in {folder}"
                )
            run_store.save(folder, run)
            try:
                if bench and not run.finished:
                    with machine.exclusive(progress.waiting):
                        work(Session(request, run, folder, bench, progress))
                    run.finished = True
            finally:
                run.seconds += time.monotonic() - start
                report = _conclude(run, folder, request, progress, quiet=inner)
    return report


def _conclude(run: Run, folder: Path, request: Request, progress: Progress, *, quiet: bool) -> Report:
    with interrupts.deferred():
        with suppress(OSError):  # The terminal may have hung up.
            progress.clear()
        run_store.save(folder, run)
        if run.finished:
            shutil.rmtree(folder / run_store.UNTIL_FINISHED, ignore_errors=True)
        return publish.publish(run, folder, request.messages, quiet=quiet)

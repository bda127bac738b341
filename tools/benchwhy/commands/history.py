"""`history`."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from benchwhy.builds import source
from benchwhy.config import selection
from benchwhy.harnesses.request import Request
from benchwhy.history import branch as branches
from benchwhy.history import entries, exports, timelines
from benchwhy.history.entries import Entry, Measurement
from benchwhy.history.timelines import History
from benchwhy.model.errors import UserError
from benchwhy.model.metrics import TIME
from benchwhy.model.run import SCHEMA
from benchwhy.report import publish, trends
from benchwhy.store import run_store
from benchwhy.system import atomic
from benchwhy.system.progress import Progress


def history(
    request: Request,
    paths: Sequence[Path],
    threshold: float,
    *,
    folder: Path | None = None,
    branch: str | None = None,
    push: bool = False,
) -> History:
    """Add the runs under some paths to a folder or a branch, if one is named, and report on all that are known."""
    if (folder and branch is not None) or (push and branch is None):
        raise UserError("A history is kept in --store DIR or on --branch NAME, and only a branch can have --push.")
    run_store.check_unused(request.output)
    progress, has_store = Progress(), folder is not None or branch is not None
    known = _new(paths if paths or has_store else list(request.project.home.glob(".benchwhy")), progress)
    if branch is not None:
        known, added = branches.extend(source.repository_of(request.project.home), branch, known, push=push)
    elif folder:
        added = sum(entries.add(entry, folder) for entry in known)
        known = entries.read_all(folder)
    if not known:
        raise UserError("There is no run to draw. Measure a commit with `run --ref HEAD`, and name it with --input.")
    if has_store and paths:
        progress.say(f"Runs added to the history: {added}")
    commits = timelines.commits_of(known)
    every = timelines.trends(_selected(known, request), commits, threshold, request.gate)
    times, others = ([each for each in every if (each.metric == TIME) == is_time] for is_time in (True, False))
    made = History(SCHEMA, "history", len(known), commits, times, others)
    output = run_store.new_folder(request.output, request.project.home, "history")
    atomic.write(output / "report.json", msgspec.json.encode(made) + b"\n")
    exports.write(made, output)
    blocks = trends.document(made, request.messages)
    publish.write(blocks, "history", output, request.messages)
    publish.show(blocks, output, request.messages)
    return made


def _new(paths: Sequence[Path], progress: Progress) -> list[Entry]:
    """A path may be another store."""
    found = []
    for path in paths:
        if not path.is_dir():
            raise UserError(f"{path} is not a folder. --input takes a run's folder, or a folder that holds some.")
        runs = list(run_store.runs_under(path))
        found += [] if runs else entries.read_all(path)
        for run in runs:
            if isinstance(entry := entries.of_run(run), Entry):
                found.append(entry)
            else:
                progress.say(f"Leaving out {run}: {entry}")
    return found


def _selected(known: Sequence[Entry], request: Request) -> Sequence[Entry]:
    if request.selection == selection.Selection():
        return known
    cases = {(each.benchmark, *each.params.items()): each for entry in known for each in entry.measurements}
    wanted = selection.among([(each.benchmark, each.params) for each in cases.values()], request.selection)

    def kept(measurements: Sequence[Measurement]) -> list[Measurement]:
        return [each for each in measurements if wanted(each.benchmark, each.params)]

    return [replace(entry, measurements=kept(entry.measurements), metrics=kept(entry.metrics)) for entry in known]

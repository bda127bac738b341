"""`history`."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from benchwhy.builds import source
from benchwhy.config import selection
from benchwhy.history import branch as branches
from benchwhy.history import entries, exports, timelines
from benchwhy.history.entries import Entry, Measurement
from benchwhy.history.timelines import History
from benchwhy.model.errors import UserError
from benchwhy.model.metrics import TIME
from benchwhy.model.run import SCHEMA
from benchwhy.report import publish, trends
from benchwhy.runner.request import Request
from benchwhy.store import run_store
from benchwhy.system import atomic, console
from benchwhy.text.messages import Messages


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
    run_store.check_unused(request.output.folder)
    has_store = folder is not None or branch is not None
    known = _entries_under(paths if paths or has_store else list(request.project.home.glob(".benchwhy")))
    if branch is not None:
        known, added = branches.extend(source.repository_of(request.project.home), branch, known, push=push)
    elif folder:
        added = sum(entries.add(entry, folder) for entry in known)
        known = entries.read_all(folder)
    if not known:
        raise UserError("There is no run to draw. Measure a commit with `run --ref HEAD`, and name it with --input.")
    if has_store and paths:
        console.say("Runs added to the history: {added}", added=added)
    commits = timelines.commits_of(known)
    every = timelines.trends(_selected(known, request), commits, threshold, request.criteria.gate)
    times, others = ([line for line in every if (line.metric == TIME) == is_time] for is_time in (True, False))
    result = History(SCHEMA, "history", len(known), commits, times, others)
    output = run_store.new_folder(request.output.folder, request.project.home, "history")
    atomic.write(output / "report.json", msgspec.json.encode(result) + b"\n")
    exports.write(result, output)
    blocks = trends.document(result, Messages())
    publish.write(blocks, "history", output, Messages())
    publish.show(blocks, output, Messages())
    return result


def _entries_under(paths: Sequence[Path]) -> list[Entry]:
    """Return the entries of the runs under some paths. A path may also be another store."""
    collected = []
    for path in paths:
        if not path.is_dir():
            raise UserError(
                "{path} is not a folder. --input takes a run's folder, or a folder that holds some.", path=path
            )
        runs = list(run_store.runs_under(path))
        collected += [] if runs else entries.read_all(path)
        for run in runs:
            if isinstance(entry := entries.from_run(run), Entry):
                collected.append(entry)
            else:
                console.say("Leaving out {run}: {reason}", run=run, reason=entry)
    return collected


def _selected(known: Sequence[Entry], request: Request) -> Sequence[Entry]:
    if request.benchmarks.selection == selection.Selection():
        return known
    cases = {(case.benchmark, *case.params.items()): case for entry in known for case in entry.measurements}
    wanted = selection.case_filter(
        [(case.benchmark, case.params) for case in cases.values()], request.benchmarks.selection
    )

    def kept(measurements: Sequence[Measurement]) -> list[Measurement]:
        return [case for case in measurements if wanted(case.benchmark, case.params)]

    return [replace(entry, measurements=kept(entry.measurements), metrics=kept(entry.metrics)) for entry in known]

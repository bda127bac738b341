"""`diff`."""

from collections.abc import Sequence
from pathlib import Path

from benchwhy.analysis import matching
from benchwhy.model.errors import UserError
from benchwhy.model.report import Report
from benchwhy.runner import file_runs, result_inputs, sessions
from benchwhy.runner.request import Request
from benchwhy.store import run_store


def diff(request: Request, base: Sequence[Path], head: Sequence[Path], over: str | None = None) -> Report:
    """Compare results that were measured elsewhere."""
    if not (base and head):
        raise UserError("diff needs --base FILE and --head FILE. To measure two refs, use `compare`.")
    run_store.check_unused(request.output.folder)
    for paths in (base, head):
        result_inputs.check_sizes(paths)
    with result_inputs.within_memory([*base, *head]):
        old, new = file_runs.read(request, base), file_runs.read(request, head)
        pairs = matching.pairs(old, new, file_runs.wanted_among(request, [*old, *new]))
        run = sessions.new_run("diff", request.criteria.gate)
        run.sides = [
            file_runs.side_of(paths, [pair[side] for pair in pairs]) for side, paths in enumerate((base, head))
        ]
        run.cases = list(map(matching.case_of, pairs))
        run.notices = list(matching.differences(run.cases))
        names = sorted({result.benchmark for result in (*old, *new)})
        if thresholds := request.criteria.thresholds:
            # Files that were made for a few benchmarks need not hold the rest of the suite.
            thresholds.apply(run.cases, names, in_part=bool(request.benchmarks.selection.selectors))
        return file_runs.published(request, run, over)

"""`report` and `diff`: results that are there already."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchwhy import inputs, store
from benchwhy.commands import matching, merging, session
from benchwhy.errors import UserError
from benchwhy.formats.result import Result
from benchwhy.measure import selection
from benchwhy.report import publish, sweeps
from benchwhy.report.model import Report
from benchwhy.request import Request
from benchwhy.results import Run, Side


def report(request: Request, paths: Sequence[Path], over: str | None = None) -> Report:
    """Report on result files. Shards are merged, and one run gets its reports again, in place or in a copy."""
    if not paths:
        raise UserError("Name a result file or a run's folder with --input.")
    folders = [path.parent if path.name == "report.json" else path for path in paths]
    runs = {run: store.load(run) for folder in folders for run in store.runs_under(folder)}
    if any(run.shard for run in runs.values()):
        return _merged(request, runs, over)
    if len(paths) == 1 and folders[0] in runs:
        return _again(request, runs[folders[0]], folders[0], over)
    store.check_unused(request.output)
    inputs.check_sizes(paths)
    results = inputs.read(paths, request.project.settings.harness)
    wanted = _wanted(request, results)
    results = [each for each in results if wanted(each.benchmark, each.params)]
    run = session.new_run("report", request.gate)
    run.sides, run.cases = [_side(paths, results)], [matching.case_of([result]) for result in results]
    return _published(request, run, over)


def diff(
    request: Request, base: Sequence[Path], head: Sequence[Path], threshold: float, over: str | None = None
) -> Report:
    """Compare results that were measured elsewhere. `threshold` is for the cases without their own."""
    if not (base and head):
        raise UserError("diff needs --base FILE and --head FILE. To measure two refs, use `compare`.")
    store.check_unused(request.output)
    for paths in (base, head):
        inputs.check_sizes(paths)
    sides = [inputs.read(paths, request.project.settings.harness) for paths in (base, head)]
    wanted = _wanted(request, [*sides[0], *sides[1]])
    # A crash in a benchmark that is not selected can be why a selected one is missing.
    old, new = (
        [each for each in side if each.aborted is not None or wanted(each.benchmark, each.params)] for side in sides
    )
    run = session.new_run("diff", request.gate)
    run.sides = [_side(base, old), _side(head, new)]
    run.cases = [case for case in matching.cases(old, new) if wanted(case.benchmark, case.params)]
    run.notices = list(matching.differences(run.cases))
    request.set_thresholds(run.cases, sorted({case.benchmark for case in run.cases}), threshold)
    return _published(request, run, over)


def _merged(request: Request, shards: Mapping[Path, Run], over: str | None) -> Report:
    run = merging.merged(shards)
    _take_whole(request, run, over)
    folder = store.new_folder(request.output, request.project.home, "merged")
    store.save(folder, run)
    merging.copy_files(shards, folder)
    return publish.publish(run, folder, request.words)


def _take_whole(request: Request, run: Run, over: str | None) -> None:
    if request.selection != selection.Selection():
        raise UserError("A run's reports always have all of its cases. Leave out --benchmark, --param and --suite.")
    if over:
        sweeps.check(run.cases, over)
        run.over = over


def _again(request: Request, run: Run, folder: Path, over: str | None) -> Report:
    _take_whole(request, run, over)
    output = request.output
    if output and output.resolve() != folder.resolve():
        if output.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"--output {output} is inside the run that it would copy. Choose another.")
        store.check_unused(output)
        folder = shutil.copytree(folder, output, dirs_exist_ok=True)
    return publish.publish(run, folder.resolve(), request.words)


def _wanted(request: Request, results: Sequence[Result]) -> selection.Wanted:
    return selection.among([(each.benchmark, each.params) for each in results], request.selection)


def _side(paths: Sequence[Path], results: Sequence[Result]) -> Side:
    def common(fact: str) -> str | None:
        values = {result.reading.setup.get(fact) for result in results if result.reading}
        return values.pop() if len(values) == 1 else None

    return Side(", ".join(map(str, paths)), common("java"), common("jmh"))


def _published(request: Request, run: Run, over: str | None) -> Report:
    if over:
        sweeps.check(run.cases, over)
    run.over, run.finished = over, True
    folder = store.new_folder(request.output, request.project.home, run.kind)
    store.save(folder, run)
    return publish.publish(run, folder, request.words)

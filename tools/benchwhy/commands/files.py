"""`report` and `diff`: results that are there already."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from benchwhy import inputs, store
from benchwhy.commands import matching, session
from benchwhy.errors import UserError
from benchwhy.formats.result import Result
from benchwhy.measure import selection
from benchwhy.report import publish, sweeps
from benchwhy.report.model import Report
from benchwhy.request import Request
from benchwhy.results import Run, Side


def report(request: Request, paths: Sequence[Path], over: str | None = None) -> Report:
    """Report on result files. One run's folder gets its reports again, in place or in a copy."""
    if not paths:
        raise UserError("Name a result file or a run's folder with --input.")
    folder = paths[0].parent if paths[0].name == "report.json" else paths[0]
    if len(paths) == 1 and store.is_run(folder):
        return _again(request, folder, over)
    store.check_unused(request.output)
    inputs.check_sizes(paths)
    [results] = _selected(request, [inputs.read(paths, request.project.settings.harness)])
    run = session.new_run("report")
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
    old, new = _selected(request, [inputs.read(paths, request.project.settings.harness) for paths in (base, head)])
    run = session.new_run("diff")
    run.sides, run.cases = [_side(base, old), _side(head, new)], matching.cases(old, new)
    run.notices = list(matching.differences(run.cases))
    request.set_thresholds(run.cases, sorted({case.benchmark for case in run.cases}), threshold)
    return _published(request, run, over)


def _again(request: Request, folder: Path, over: str | None) -> Report:
    run, output = store.load(folder), request.output
    if request.selection != selection.Selection():
        raise UserError("A run's reports always have all of its cases. Leave out --benchmark, --param and --suite.")
    if over:
        sweeps.check(run.cases, over)
        run.over = over
    if output and output.resolve() != folder.resolve():
        if output.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"--output {output} is inside the run that it would copy. Choose another.")
        store.check_unused(output)
        folder = shutil.copytree(folder, output, dirs_exist_ok=True)
    return publish.publish(run, folder.resolve(), request.words)


def _selected(request: Request, sides: Sequence[Sequence[Result]]) -> list[list[Result]]:
    wanted = selection.among([(each.benchmark, each.params) for side in sides for each in side], request.selection)
    return [[each for each in side if wanted(each.benchmark, each.params)] for side in sides]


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

"""`report` and `diff`: results that are there already."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from benchwhy.analysis import growth, matching
from benchwhy.config import selection
from benchwhy.formats.result import Result
from benchwhy.harnesses.request import Request
from benchwhy.model.errors import UserError
from benchwhy.model.report import Report
from benchwhy.model.run import Run, Side
from benchwhy.report import publish
from benchwhy.runner import result_inputs, sessions, shards
from benchwhy.store import run_store


def report(request: Request, paths: Sequence[Path], over: str | None = None) -> Report:
    """Report on result files. Shards are merged, and one run gets its reports again, in place or in a copy."""
    if not paths:
        raise UserError("Name a result file or a run's folder with --input.")
    with result_inputs.within_memory(paths):
        folders = list(map(_run_or_path, paths))
        runs = {run: run_store.load(run) for folder in folders for run in run_store.runs_under(folder)}
        is_one_file = len(paths) == 1 and not paths[0].is_dir()
        if any(run.shard for run in runs.values()) and not is_one_file:
            if others := [path for path in folders if not path.is_dir()]:
                result_inputs.check_sizes(others)
                raise UserError(f"{others[0]} is no shard, so it cannot be merged with shards. Report on it alone.")
            return _merged(request, runs, over)
        if len(paths) == 1 and folders[0] in runs:
            return _again(request, runs[folders[0]], folders[0], over)
        run_store.check_unused(request.output)
        result_inputs.check_sizes(paths)
        results = _read(request, paths)
        wanted = _wanted(request, results)
        results = [result for result in results if wanted(result.benchmark, result.params)]
        run = sessions.new_run("report", request.gate)
        run.sides, run.cases = [_side(paths, results)], [matching.case_of([result]) for result in results]
        return _published(request, run, over)


def diff(
    request: Request, base: Sequence[Path], head: Sequence[Path], threshold: float, over: str | None = None
) -> Report:
    """Compare results that were measured elsewhere. `threshold` is for the cases without their own."""
    if not (base and head):
        raise UserError("diff needs --base FILE and --head FILE. To measure two refs, use `compare`.")
    run_store.check_unused(request.output)
    for paths in (base, head):
        result_inputs.check_sizes(paths)
    with result_inputs.within_memory([*base, *head]):
        old, new = _read(request, base), _read(request, head)
        pairs = matching.pairs(old, new, _wanted(request, [*old, *new]))
        run = sessions.new_run("diff", request.gate)
        run.sides = [_side(paths, [pair[side] for pair in pairs]) for side, paths in enumerate((base, head))]
        run.cases = list(map(matching.case_of, pairs))
        run.notices = list(matching.differences(run.cases))
        names = sorted({result.benchmark for result in (*old, *new)})
        _with_thresholds_among(request, names).set_thresholds(run.cases, names, threshold)
        return _published(request, run, over)


def _run_or_path(path: Path) -> Path:
    """Return the run's folder for a run's own report.json, and any other path as it is."""
    return path.parent if path.name == "report.json" and run_store.is_run(path.parent) else path


def _read(request: Request, paths: Sequence[Path]) -> list[Result]:
    settings = request.project.settings
    return result_inputs.read(
        paths, settings.harness, {unit: metric.direction for unit, metric in settings.metrics.items()}
    )


def _with_thresholds_among(request: Request, names: Sequence[str]) -> Request:
    """Drop the suite's thresholds for benchmarks that the files lack, if --benchmark narrows the suite."""
    if not request.selection.selectors:
        return request
    kept = {key: value for key, value in request.thresholds.items() if selection.Selection([key]).wants_any(names)}
    return replace(request, thresholds=kept)


def _merged(request: Request, parts: Mapping[Path, Run], over: str | None) -> Report:
    run = shards.merged(parts)
    _take_whole(request, run, over)
    folder = run_store.new_folder(request.output, request.project.home, "merged")
    run_store.save(folder, run)
    shards.copy_files(parts, folder)
    return publish.publish(run, folder, request.messages)


def _take_whole(request: Request, run: Run, over: str | None) -> None:
    if request.selection != selection.Selection():
        raise UserError("A run's reports always have all of its cases. Leave out --benchmark, --param and --suite.")
    if over:
        growth.check(run.cases, over)
        run.over = over


def _again(request: Request, run: Run, folder: Path, over: str | None) -> Report:
    _take_whole(request, run, over)
    output = request.output
    if output and output.resolve() != folder.resolve():
        if output.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"--output {output} is inside the run that it would copy. Choose another.")
        run_store.check_unused(output)
        folder = shutil.copytree(folder, output, dirs_exist_ok=True)
    return publish.publish(run, folder.resolve(), request.messages)


def _wanted(request: Request, results: Sequence[Result]) -> selection.Wanted:
    cases = [(result.benchmark, result.params) for result in results]
    return selection.among(cases, selection.without_absent(request.selection, cases))


def _side(paths: Sequence[Path], results: Sequence[Result | None]) -> Side:
    def common(fact: str) -> str | None:
        values = {result.reading.setup.get(fact) for result in results if result and result.reading}
        return values.pop() if len(values) == 1 else None

    return Side(", ".join(map(str, paths)), common("java"), common("jmh"))


def _published(request: Request, run: Run, over: str | None) -> Report:
    if over:
        growth.check(run.cases, over)
    run.over, run.finished = over, True
    folder = run_store.new_folder(request.output, request.project.home, run.kind)
    run_store.save(folder, run)
    return publish.publish(run, folder, request.messages)

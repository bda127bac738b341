"""`report`."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from benchwhy.analysis import growth, matching
from benchwhy.config import selection
from benchwhy.model.errors import UserError
from benchwhy.model.report import Report
from benchwhy.model.run import Run
from benchwhy.report import publish
from benchwhy.runner import file_runs, plan_files, result_inputs, sessions, shards
from benchwhy.runner.request import Request
from benchwhy.store import run_store


def report(request: Request, paths: Sequence[Path], over: str | None = None, *, accept: bool = False) -> Report:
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
                raise UserError(
                    "{path} is no shard, so it cannot be merged with shards. Report on it alone.", path=others[0]
                )
            return _merged(request, replace(shards.merged(runs), accepted=accept), runs, over)
        if len(paths) == 1 and folders[0] in runs:
            return _report_again(request, runs[folders[0]], folders[0], over, accept=accept)
        if accept:
            raise UserError("--accept is for the run of a comparison, and --input names result files.")
        run_store.check_unused(request.output.folder)
        result_inputs.check_sizes(paths)
        results = file_runs.read(request, paths)
        wanted = file_runs.wanted_among(request, results)
        results = [result for result in results if wanted(result.benchmark, result.params)]
        run = sessions.new_run("report", request.criteria.gate)
        run.sides, run.cases = [file_runs.side_of(paths, results)], [matching.case_of([result]) for result in results]
        return file_runs.published(request, run, over)


def report_on_plan(request: Request, plan: Path, paths: Sequence[Path], over: str | None, *, accept: bool) -> Report:
    """Report on a plan with the shards that there are. A dry run whose build failed leaves a run in its place."""
    parts = {run: run_store.load(run) for path in paths for run in run_store.runs_under(path)}
    run = run_store.load(plan) if run_store.is_run(plan) else shards.of_plan(plan_files.load(plan).run, parts)
    return _merged(request, replace(run, accepted=accept), parts, over)


def _run_or_path(path: Path) -> Path:
    """Return the run's folder for a run's own report.json, and any other path as it is."""
    return path.parent if path.name == "report.json" and run_store.is_run(path.parent) else path


def _merged(request: Request, run: Run, parts: Mapping[Path, Run], over: str | None) -> Report:
    _check_outside(request.output.folder, parts)
    _check_whole_run(request, run, over)
    folder = run_store.new_folder(request.output.folder, request.project.home, "merged")
    run_store.save(folder, run)
    shards.copy_files(parts, folder)
    return publish.publish(run, folder)


def _check_whole_run(request: Request, run: Run, over: str | None) -> None:
    if request.benchmarks.selection != selection.Selection():
        raise UserError("A run's reports always have all of its cases. Leave out --benchmark, --param and --suite.")
    if over:
        growth.check(run.cases, over)
        run.over = over


def _check_outside(output: Path | None, folders: Iterable[Path]) -> None:
    if output and any(output.resolve().is_relative_to(folder.resolve()) for folder in folders):
        raise UserError("--output {output} is inside the run that it would copy. Choose another.", output=output)


def _report_again(request: Request, run: Run, folder: Path, over: str | None, *, accept: bool) -> Report:
    _check_whole_run(request, run, over)
    output = request.output.folder
    if output and output.resolve() != folder.resolve():
        _check_outside(output, [folder])
        run_store.check_unused(output)
        folder = shutil.copytree(folder, output, dirs_exist_ok=True)
    if run.accepted != accept:
        run.accepted = accept
        run_store.save(folder, run)
    return publish.publish(run, folder.resolve())

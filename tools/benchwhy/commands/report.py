"""`report`."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from benchwhy.analysis import growth, matching
from benchwhy.ci import accepted_report
from benchwhy.config import selection
from benchwhy.model.errors import UserError
from benchwhy.model.report import Report
from benchwhy.model.run import Run
from benchwhy.report import publish
from benchwhy.runner import accepted_cases, file_runs, plan_files, result_inputs, sessions, shards
from benchwhy.runner.request import Request
from benchwhy.store import run_store
from benchwhy.system import console


@dataclass(frozen=True)
class Acceptance:
    """Whose slower cases are accepted: the run's `own`, an `earlier` run's, or those under a pull request's label."""

    own: bool = False
    earlier: Path | None = None
    pull_request: int | None = None

    def run(self, reported: Run) -> Run | None:
        """Return the run whose slower cases are accepted, if any."""
        if self.earlier:
            return run_store.load(_run_or_path(self.earlier))
        if self.pull_request:
            return accepted_report.find(self.pull_request)
        return reported if self.own else None


_NOTHING = Acceptance()


def report(
    request: Request, paths: Sequence[Path], over: str | None = None, acceptance: Acceptance = _NOTHING
) -> Report:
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
            return _merged(request, shards.merged(runs), runs, over, acceptance)
        if len(paths) == 1 and folders[0] in runs:
            return _report_again(request, runs[folders[0]], folders[0], over, acceptance)
        if acceptance != _NOTHING:
            raise UserError("--accept is for the run of a comparison, and --input names result files.")
        run_store.check_unused(request.output.folder)
        result_inputs.check_sizes(paths)
        results = file_runs.read(request, paths)
        wanted = file_runs.wanted_among(request, results)
        results = [result for result in results if wanted(result.benchmark, result.params)]
        run = sessions.new_run("report", request.criteria.gate)
        run.sides = [file_runs.side_of(paths, results)]
        run.cases = [matching.case_of([result]) for result in results]
        return file_runs.published(request, run, over)


def report_on_plan(
    request: Request, plan: Path, paths: Sequence[Path], over: str | None, acceptance: Acceptance
) -> Report:
    """Report on a plan with the shards that there are. A dry run whose build failed leaves a run in its place."""
    parts = {run: run_store.load(run) for path in paths for run in run_store.runs_under(path)}
    run = run_store.load(plan) if run_store.is_run(plan) else shards.of_plan(plan_files.load(plan), parts)
    return _merged(request, run, parts, over, acceptance)


def _run_or_path(path: Path) -> Path:
    """Return the run's folder for a run's own report.json, and any other path as it is."""
    return path.parent if path.name == "report.json" and run_store.is_run(path.parent) else path


def _merged(request: Request, run: Run, parts: Mapping[Path, Run], over: str | None, acceptance: Acceptance) -> Report:
    _check_outside(request.output.folder, parts)
    _check_whole_run(request, run, over)
    run = _with_allowances(request, run, acceptance)
    folder = run_store.new_folder(request.output.folder, request.project.home, "merged")
    run_store.save(folder, run)
    shards.copy_files(parts, folder)
    return publish.publish(run, folder)


def _with_allowances(request: Request, run: Run, acceptance: Acceptance) -> Run:
    """Return a run with what the flags let pass. An earlier acceptance ends, and an earlier --allow-undecided stays."""
    accepted = acceptance.run(run)
    cases = accepted_cases.among(run, accepted) if accepted else []
    if accepted:
        console.say("Cases that the acceptance covers: {count}", count=len(cases))
    allows_undecided = run.gate.allows_undecided or request.criteria.gate.allows_undecided
    gate = replace(run.gate, allows_undecided=allows_undecided)
    return replace(run, accepted=bool(cases), accepted_cases=cases or None, gate=gate)


def _check_whole_run(request: Request, run: Run, over: str | None) -> None:
    if request.benchmarks.selection != selection.Selection():
        raise UserError("A run's reports always have all of its cases. Leave out --benchmark, --param and --suite.")
    if over:
        growth.check([case.spec for case in run.cases], over)
        run.over = over


def _check_outside(output: Path | None, folders: Iterable[Path]) -> None:
    if output and any(output.resolve().is_relative_to(folder.resolve()) for folder in folders):
        raise UserError("--output {output} is inside the run that it would copy. Choose another.", output=output)


def _report_again(request: Request, run: Run, folder: Path, over: str | None, acceptance: Acceptance) -> Report:
    _check_whole_run(request, run, over)
    judged = _with_allowances(request, run, acceptance)
    output = request.output.folder
    if output and output.resolve() != folder.resolve():
        _check_outside(output, [folder])
        run_store.check_unused(output)
        folder = shutil.copytree(folder, output, dirs_exist_ok=True)
    if judged != run:
        run_store.save(folder, judged)
    return publish.publish(judged, folder.resolve())

"""Runs whose results come from files, as those of `report` and `diff` do."""

from collections.abc import Sequence
from pathlib import Path

from benchwhy.analysis import growth
from benchwhy.config import selection
from benchwhy.formats.result import Result
from benchwhy.model.report import Report
from benchwhy.model.run import Run, Side
from benchwhy.report import publish
from benchwhy.runner import result_inputs
from benchwhy.runner.request import Request
from benchwhy.store import run_store


def read(request: Request, paths: Sequence[Path]) -> list[Result]:
    """Return the results in one side's files."""
    return result_inputs.read(paths, request.project.settings.harness, request.project.settings.directions)


def wanted_among(request: Request, results: Sequence[Result]) -> selection.CaseFilter:
    """Return the test for the selected results."""
    cases = [(result.benchmark, result.params) for result in results]
    return selection.case_filter(cases, selection.without_absent(request.benchmarks.selection, cases))


def side_of(paths: Sequence[Path], results: Sequence[Result | None]) -> Side:
    """Return the side that some files are, with the JDK and JMH that all of their results share."""

    def common(fact: str) -> str | None:
        values = {result.reading.setup.get(fact) for result in results if result and result.reading}
        return values.pop() if len(values) == 1 else None

    return Side(", ".join(map(str, paths)), common("java"), common("jmh"))


def published(request: Request, run: Run, over: str | None) -> Report:
    """Store a run, and write its reports."""
    if over:
        growth.check(run.cases, over)
    run.over, run.finished = over, True
    folder = run_store.new_folder(request.output.folder, request.project.home, run.kind)
    run_store.save(folder, run)
    return publish.publish(run, folder)

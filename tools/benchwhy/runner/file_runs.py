"""Runs whose results come from files, as those of `report` and `diff` do."""

from collections.abc import Sequence
from pathlib import Path

from benchwhy.analysis import growth
from benchwhy.config import selection, settings, suite_names
from benchwhy.formats.result import Result
from benchwhy.model.report import Report
from benchwhy.model.run import Run, Side
from benchwhy.report import publish
from benchwhy.runner import harness_kinds, result_inputs
from benchwhy.runner.request import Request
from benchwhy.store import run_store


def read(request: Request, paths: Sequence[Path]) -> list[Result]:
    """Return the results in one side's files."""
    own = request.project.settings
    return result_inputs.read(paths, own.harness, own.directions, own.metrics)


def wanted_among(request: Request, results: Sequence[Result]) -> selection.CaseFilter:
    """Return the test for the selected results."""
    cases = [(result.benchmark, result.params) for result in results]
    wanted = request.benchmarks.selection
    # Files that were made for a few benchmarks need not hold the rest of the suite.
    if wanted.suite and not wanted.selectors:
        sources = harness_kinds.of_kind(request.project.harness).names_in(request.project.folder)
        given = (settings.as_text(request.project.settings.harness.params), wanted.suite.params)
        names = {name for name, _ in cases}
        declared = [*suite_names.of_cases(cases), *((name, params) for name in names for params in given)]
        suite_names.check_excludes(wanted.suite.excludes, declared, sources, is_whole=False)
    return selection.case_filter(cases, selection.without_absent(wanted, cases))


def side_of(paths: Sequence[Path], results: Sequence[Result | None]) -> Side:
    """Return the side that some files are, with the JDK and JMH that all of their results share."""

    def common(fact: str) -> str | None:
        values = {result.reading.setup.get(fact) for result in results if result and result.reading}
        return values.pop() if len(values) == 1 else None

    return Side(", ".join(map(str, paths)), common("java"), common("jmh"))


def published(request: Request, run: Run, over: str | None) -> Report:
    """Store a run, and write its reports."""
    if over:
        growth.check([case.spec for case in run.cases], over)
    run.over = over
    run.finished = True
    folder = run_store.new_folder(request.output.folder, request.project.home, run.kind)
    run_store.save(folder, run)
    return publish.publish(run, folder)

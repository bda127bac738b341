"""What `profile` and `explain` share: they look at one benchmark method."""

import re
from dataclasses import replace

from benchwhy.commands.request import Request
from benchwhy.errors import UserError
from benchwhy.measure.jmh import selection
from benchwhy.results import Case, Run

_LONGEST_FOLDER_NAME = 80


def with_default_benchmark(request: Request) -> Request:
    """Select the benchmark that the settings name, unless a flag selects any."""
    if len(request.jdks) > 1:
        raise UserError("This task profiles on one JDK. Give --java once.")
    default = request.project.settings.profile.benchmark
    if request.selection.selectors or request.selection.suite or default is None:
        return request
    return replace(request, selection=replace(request.selection, selectors=[default]))


def check_one_benchmark(run: Run, task: str) -> None:
    """Refuse a selection of several methods."""
    selected = sorted({case.benchmark for case in run.cases})
    if len(selected) > 1:
        raise UserError(
            f"{task} looks at one benchmark, and {len(selected)} are selected. "
            f"Name one with --benchmark:{selection.listing(selected)}"
        )


def folder_name(case: Case, index: int) -> str:
    """Return a name for a case's files. The number keeps it apart from values that differ only in odd letters."""
    parts = [
        str(index + 1),
        case.benchmark.rpartition(".")[2],
        *(f"{name}={value}" for name, value in case.params.items()),
    ]
    return re.sub(r"[^\w=.-]+", "_", "-".join(parts), flags=re.ASCII)[:_LONGEST_FOLDER_NAME]

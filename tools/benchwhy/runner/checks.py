"""What `profile`, `explain` and `doctor` require of a request: one benchmark method, on one JDK."""

from collections.abc import Iterable
from dataclasses import replace

from benchwhy.config import selection
from benchwhy.model.case import Candidate
from benchwhy.model.errors import UserError
from benchwhy.runner import harness_kinds
from benchwhy.runner.request import Request


def with_default_benchmark(request: Request) -> Request:
    """Return the request with the benchmark that the settings name, unless a flag selects any."""
    benchmarks = request.benchmarks
    default = request.project.settings.profile.benchmark
    if len(benchmarks.jdks) > 1:
        raise UserError("This task profiles on one JDK. Give --java once.")
    if benchmarks.selection.selectors or benchmarks.selection.suite or default is None:
        return request
    return replace(
        request, benchmarks=replace(benchmarks, selection=replace(benchmarks.selection, selectors=[default]))
    )


def one_benchmark(cases: Iterable[Candidate], task: str) -> None:
    """Refuse cases of several methods."""
    if len(names := sorted({case.spec.benchmark for case in cases})) > 1:
        raise UserError(
            "{task} looks at one benchmark, and {count} are selected. Name one with --benchmark:{names}",
            task=task,
            count=len(names),
            names=selection.listing(names),
        )


def can_explain(request: Request) -> None:
    """Refuse a harness whose operations benchwhy cannot count while a profiler runs."""
    if not harness_kinds.of_kind(request.project.harness).can_explain:
        raise UserError("An explanation needs a JMH benchmark. Here, run `profile --ref REF` for each side.")

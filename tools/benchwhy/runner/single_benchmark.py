"""What `profile` and `explain` share: they look at one benchmark method."""

from collections.abc import Iterable
from dataclasses import replace

from benchwhy.config import selection
from benchwhy.harnesses.request import Request
from benchwhy.model.errors import UserError


def with_default_benchmark(request: Request) -> Request:
    """Select the benchmark that the settings name, unless a flag selects any."""
    if len(request.jdks) > 1:
        raise UserError("This task profiles on one JDK. Give --java once.")
    default = request.project.settings.profile.benchmark
    if request.selection.selectors or request.selection.suite or default is None:
        return request
    return replace(request, selection=replace(request.selection, selectors=[default]))


def check_one_benchmark(names: Iterable[str], task: str) -> None:
    """Refuse a selection of several methods."""
    if len(selected := sorted(set(names))) > 1:
        raise UserError(
            f"{task} looks at one benchmark, and {len(selected)} are selected. "
            f"Name one with --benchmark:{selection.listing(selected)}"
        )

"""`list`."""

from benchwhy.config.refs import Ref
from benchwhy.runner import harness_kinds
from benchwhy.runner.request import Request


def listing(request: Request, ref: Ref) -> list[str]:
    """Return lines that show the selected benchmarks."""
    return harness_kinds.build(request.benchmarks, [ref]).listing()

"""`list`."""

from benchwhy.config.refs import Ref
from benchwhy.harnesses import interface
from benchwhy.runner.request import Request


def listing(request: Request, ref: Ref) -> list[str]:
    """Return lines that show the selected benchmarks."""
    return interface.build(request.benchmarks, [ref]).listing()

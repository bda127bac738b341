"""`build`."""

from benchwhy.config.refs import Ref
from benchwhy.runner import harness_kinds
from benchwhy.runner.request import Request


def build(request: Request, ref: Ref) -> list[str]:
    """Build a ref, and return where the build is."""
    return harness_kinds.build(request.benchmarks, [ref]).outputs()

"""`build`."""

from benchwhy.config.refs import Ref
from benchwhy.harnesses import interface
from benchwhy.runner.request import Request


def build(request: Request, ref: Ref) -> list[str]:
    """Build a ref, and return where the build is."""
    return interface.build(request.benchmarks, [ref]).outputs()

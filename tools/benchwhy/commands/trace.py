"""`trace`."""

from benchwhy.config.refs import Ref
from benchwhy.runner import harness_kinds
from benchwhy.runner.request import Request
from benchwhy.system import machine
from benchwhy.text.translation import translate


def trace(request: Request, ref: Ref) -> str:
    """Trace a ref's cases for later comparisons, and say how many have a trace."""
    harness = harness_kinds.build(request.benchmarks, [ref])
    cases = harness.discover()
    with machine.exclusive():
        return translate("{count} of {total} cases have a trace.", count=harness.trace(cases), total=len(cases))

"""`scale`."""

from collections.abc import Sequence

from benchwhy.analysis import growth
from benchwhy.config.refs import Ref
from benchwhy.model.report import Report
from benchwhy.runner import sessions, stages
from benchwhy.runner.request import Request

_PAIRS = 4


def scale(request: Request, refs: Sequence[Ref], over: str, pairs: int | None = None) -> Report:
    """Measure how cost grows with a parameter, in one ref or two. Benchmarks without it are left out."""
    with sessions.start(request, "scale", refs, over=over, pairs=pairs) as session:
        session.run.over = over
        session.run.fixed_pairs = pairs or _PAIRS
        stages.build(session)
        stages.discover(session)
        if session.run.cases:
            growth.check([case.spec for case in session.run.cases], over)
        stages.select(session, lambda case: over in case.spec.params or bool(case.evidence.failure))
        samplers = stages.start(session)
        # A program's own output can be the first to tell its parameters.
        if not any(case.evidence.failure for case in session.run.cases):
            growth.check([case.spec for case in session.run.cases], over)
        stages.measure(session, samplers, pairs or _PAIRS)
    return session.report

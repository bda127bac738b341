"""`compare`."""

from collections.abc import Sequence

from benchwhy.config.refs import Ref
from benchwhy.model.report import Report
from benchwhy.profiler import install
from benchwhy.runner import checks, sessions, stages
from benchwhy.runner.request import Request


def compare(
    request: Request, refs: Sequence[Ref], *, budget_seconds: float | None, pairs: int | None, explain: bool
) -> Report:
    """Tell for each case whether the head is slower than the base."""
    if explain:
        checks.can_explain(request)
    with sessions.start(request, "compare", refs, budget=budget_seconds, pairs=pairs, explain=explain) as session:
        session.run.fixed_pairs = pairs
        stages.build(session)
        stages.discover(session)
        stages.shard(session)
        if explain:
            install.obtain(request.project)
        samplers = stages.start(session)
        stages.measure(session, samplers, pairs, budget_seconds)
        if explain:
            stages.explain_slower(session)
    return session.report

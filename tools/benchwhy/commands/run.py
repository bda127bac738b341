"""`run`."""

import math
from dataclasses import replace

from benchwhy.config import quantities
from benchwhy.config.refs import Ref
from benchwhy.deadlock import agent
from benchwhy.model.report import Report
from benchwhy.runner import rotation, sessions, stages
from benchwhy.runner.request import Request

_FORKS = 5


def run(
    request: Request, ref: Ref, forks: int | None = None, budget_seconds: float | None = None, rotate: str | None = None
) -> Report:
    """Measure one ref, first the cases that the history on the branch `rotate` lacks most.

    DEADLOCK_DETECTION_ENABLED has its locks tracked.
    """
    request = replace(request, benchmarks=replace(request.benchmarks, tracking=quantities.switch(agent.SWITCH)))
    with sessions.start(request, "run", [ref], forks=forks) as session:
        session.set_budget(budget_seconds or math.inf)
        stages.build(session)
        stages.discover(session)
        stages.shard(session)
        if rotate is not None:
            rotation.order(session, rotate)
        stages.measure(session, stages.start(session), forks or _FORKS)
    return session.report

"""`bisect`."""

from benchwhy.builds import source
from benchwhy.config.refs import Ref
from benchwhy.model.errors import UserError
from benchwhy.model.report import Report
from benchwhy.runner import bisect_search, planning, sessions, stages
from benchwhy.runner.request import Request


def bisect(
    request: Request, good: str, bad: str, budget_seconds: float | None = None, *, measures_all: bool = False
) -> Report:
    """Confirm that `bad` is slower than `good`, and find the commit behind the case that slowed most."""
    if len(request.benchmarks.jdks) > 1:
        raise UserError("bisect measures on one JDK. Give --java once.")
    repository = source.repository_of(request.project.folder)
    commits = repository.first_parents(repository.commit(good), repository.commit(bad))
    with sessions.start(request, "bisect", [Ref(good), Ref(bad)], budget=budget_seconds, all=measures_all) as session:
        session.set_budget(budget_seconds)
        stages.build(session)
        stages.discover(session)
        session.store()
        if not measures_all:
            planning.find_reached(session)
        planning.estimate(session)
        samplers = stages.start(session)
        if session.run.bisection is None:
            stages.measure(session, planning.prioritise(session, samplers), None)
        bisect_search.search(session, repository, commits, budget_seconds)
    return session.report

"""`explain`."""

from collections.abc import Sequence

from benchwhy.config.refs import Ref
from benchwhy.measure.scheduler import Sampler
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.report import Report
from benchwhy.model.run import Case
from benchwhy.profiler import install
from benchwhy.runner import checks, sessions, stages
from benchwhy.runner.request import Request
from benchwhy.runner.sessions import Session


def explain(request: Request, refs: Sequence[Ref], pairs: int | None = None) -> Report:
    """Tell which methods account for the change in one benchmark."""
    checks.can_explain(request)
    with sessions.start(checks.with_default_benchmark(request), "explain", refs) as session:
        stages.build(session)
        stages.discover(session)
        _check_cases(session.discovered)
        stages.select(session, lambda case: not case.only_in)
        install.obtain(request.project)
        for sampler in stages.start(session):
            _explain_case(session, sampler, pairs)
    return session.report


def _check_cases(cases: Sequence[Case]) -> None:
    checks.one_benchmark(cases, "explain")
    if all(case.only_in for case in cases):
        if cases[0].only_in == "base":
            raise UserError("{name} is in the base only, so it has no change to explain.", name=cases[0].benchmark)
        raise UserError(
            "{name} is in the head only, so it has no change to explain. --overlay runs it on the base's code.",
            name=cases[0].benchmark,
        )


def _explain_case(session: Session, sampler: Sampler, pairs: int | None) -> None:
    """Plan a case and explain it. A first pair without the profiler gives the control something to check."""
    case = sampler.case
    sampler.add_pair()
    if not case.has_failed:
        sampler.check(slower=False)
    case.failure, case.base_failure, case.trials = case.failure or case.base_failure, None, []
    try:
        if not case.failure:
            session.harness.explain(case, session.folder, session.number(case), pairs, alone=True)
    except FailureError as error:
        case.fail(error)
    session.save(case)

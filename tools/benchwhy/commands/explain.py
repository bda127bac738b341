"""`explain`."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from benchwhy.analysis import samples
from benchwhy.config.refs import Ref
from benchwhy.measure.sampler import Sampler, check_fully
from benchwhy.model.case import Case
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.metrics import TIME
from benchwhy.model.report import Report
from benchwhy.profiler import install
from benchwhy.runner import checks, sessions, stages
from benchwhy.runner.request import Request
from benchwhy.runner.sessions import Session

_PLAIN_CHANGE = math.log(1.25)


def explain(request: Request, refs: Sequence[Ref], pairs: int | None = None, metric: str | None = None) -> Report:
    """Tell which methods account for the change in one benchmark."""
    with _started(request, refs) as (session, samplers):
        for sampler in samplers:
            _explain_case(session, sampler, pairs, metric)
    return session.report


def explain_instability(request: Request, ref: Ref, forks: int | None = None) -> Report:
    """Tell whether one benchmark's score varies, and why."""
    with _started(request, [ref]) as (session, samplers):
        for sampler in samplers:
            with _saved(session, case := sampler.case):
                session.harness.explain_instability(case, session.folder, session.number(case), forks)
    return session.report


@contextmanager
def _started(request: Request, refs: Sequence[Ref]) -> Iterator[tuple[Session, list[Sampler]]]:
    checks.can_explain(request)
    with sessions.start(checks.with_default_benchmark(request), "explain", refs) as session:
        stages.build(session)
        stages.discover(session)
        _check_cases(session.run.cases)
        stages.select(session, lambda case: not case.spec.only_in)
        install.obtain(request.project)
        yield session, stages.start(session)


def _check_cases(cases: Sequence[Case]) -> None:
    checks.one_benchmark(cases, "explain")
    if all(case.spec.only_in for case in cases):
        if cases[0].spec.only_in == "base":
            raise UserError("{name} is in the base only, so it has no change to explain.", name=cases[0].spec.benchmark)
        raise UserError(
            "{name} is in the head only, so it has no change to explain. --overlay runs it on the base's code.",
            name=cases[0].spec.benchmark,
        )


def _explain_case(session: Session, sampler: Sampler, pairs: int | None, metric: str | None) -> None:
    """Plan a case and explain it. A first pair without the profiler gives the control something to check."""
    case = sampler.case
    sampler.add_pair()
    if not case.evidence.has_failed:
        # A plain change in time needs only the start of a control. The whole one also probes the heap.
        is_plain = metric in {None, TIME} and samples.log_changes_in_time(case)[0] > _PLAIN_CHANGE
        check_fully(sampler, "slower" if is_plain else None)
    case.evidence.failure = case.evidence.failure or case.evidence.base_failure
    case.evidence.base_failure = None
    case.evidence.trials = []
    options = replace(stages.explain_options(session, case), metric=metric, pairs=pairs, alone=True)
    with _saved(session, case):
        if not case.evidence.failure:
            session.harness.explain(case, session.number(case), options)


@contextmanager
def _saved(session: Session, case: Case) -> Iterator[None]:
    try:
        yield
    except FailureError as error:
        case.evidence.fail(error)
    session.save(case)

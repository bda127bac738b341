"""The stages of a run, in their order. A command calls those that it needs."""

from collections.abc import Callable

from benchwhy.analysis import summary
from benchwhy.harnesses import interface
from benchwhy.measure import scheduler
from benchwhy.measure.scheduler import Sampler
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.notices import notice
from benchwhy.model.run import Case
from benchwhy.runner.progress import ProgressTable
from benchwhy.runner.sessions import Session
from benchwhy.text.messages import Messages


def build(session: Session) -> None:
    """Build each side."""
    session.harness = interface.build(session.request.benchmarks, session.refs)


def discover(session: Session) -> None:
    """Find the selected cases, or the programs that will print them."""
    harness, run = session.harness, session.run
    session.discovered = harness.discover()
    run.sides, run.notices = harness.sides, harness.notices
    if harness.knows_cases:
        run.cases = session.discovered
        _set_thresholds(session, run.cases)


def select(session: Session, wanted: Callable[[Case], bool]) -> None:
    """Keep only some cases: now if they are known, and otherwise when they are."""
    session.wanted = wanted
    if session.harness.knows_cases:
        session.run.cases = session.discovered = list(filter(wanted, session.discovered))


def shard(session: Session) -> None:
    """Keep this worker's part of what was discovered. A known case keeps its share of the whole suite's error rate."""
    if part := session.request.shard:
        among = session.run.compared
        for place, case in enumerate(session.discovered):
            case.place, case.among = place, among
        session.discovered = part.take(session.discovered)
        session.run.cases = session.discovered if session.harness.knows_cases else []


def start(session: Session) -> list[Sampler]:
    """Store the run, have any programs print their cases, and return a sampler for each case that can be measured."""
    session.store()
    harness, run, part = session.harness, session.run, session.request.shard
    cases = harness.start(session.discovered, session.folder, in_part=part is not None)
    if not harness.knows_cases:
        # If none is wanted, all stay, for the command to say so.
        cases = list(filter(session.wanted, cases)) or cases
        _set_thresholds(session, cases)
        # No shard knows how many cases the others print, so each gets an equal part of the error rate.
        for case in cases:
            case.among = part.count * len(cases) if part else None
    run.cases = run.cases or cases
    session.save_all()
    samplers = (harness.sampler(case, session.folder, number, run.gate) for number, case in enumerate(run.cases, 1))
    return [sampler for sampler in samplers if sampler]


def measure(session: Session, samplers: list[Sampler], pairs: int | None, budget_seconds: float | None = None) -> None:
    """Give each case exactly so many pairs, or else as many as its verdict takes and the budget allows."""
    with ProgressTable(session, len(samplers)) as table:

        def record(case: Case, seconds_left: float) -> None:
            session.save(case)
            table.update(case, seconds_left)

        if pairs:
            scheduler.measure_exactly(samplers, pairs, session.judge, record)
        else:
            scheduler.measure_until_decided(samplers, session.judge, budget_seconds, record)


def explain_slower(session: Session) -> None:
    """Add an explanation to each slower case that can have one and has none."""
    for number, case in enumerate(session.run.cases, 1):
        if case.plan and not case.explanation and summary.summarise_case(session.run, case).verdict == "slower":
            try:
                session.harness.explain(case, session.folder, number, None, alone=False)
            except (FailureError, UserError) as error:
                case.notices.append(notice("explain-failed", reason=Messages("en").failure(error.failure)))
            session.save(case)


def _set_thresholds(session: Session, cases: list[Case]) -> None:
    if thresholds := session.request.criteria.thresholds:
        # Programs tell only the names that they have printed: not another shard's, and not a failed program's.
        is_partial = session.request.shard is not None or any(case.failure for case in cases)
        in_part = is_partial and not session.harness.knows_cases
        thresholds.apply(cases, session.harness.names(), in_part=in_part)

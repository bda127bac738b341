"""The stages of a run, in their order. A command calls those that it needs."""

from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from benchwhy.analysis import false_alarms, summary
from benchwhy.harnesses.request import ExplainOptions
from benchwhy.measure import scheduler
from benchwhy.measure.sampler import Sampler
from benchwhy.model import metrics
from benchwhy.model.case import Case
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.notices import notice
from benchwhy.report import tables
from benchwhy.runner import harness_kinds, planning
from benchwhy.runner.progress import ProgressTable
from benchwhy.runner.sessions import Session
from benchwhy.store import run_store
from benchwhy.text.messages import Messages


def build(session: Session, *, compares: bool = False) -> None:
    """Build each side. A run that `compares` also builds what it takes to follow renamed benchmarks."""
    session.harness = harness_kinds.build(session.request.benchmarks, session.refs, compares=compares)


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
        false_alarms.keep_shares_of_suite(session.run, session.discovered)
        for place, case in enumerate(session.discovered):
            case.allocation.place = place
        session.discovered = part.take(session.discovered)
        session.run.cases = session.discovered if session.harness.knows_cases else []


def start(session: Session) -> list[Sampler]:
    """Store the run, have any programs print their cases, and return a sampler for each case that can be measured."""
    session.store()
    harness, run, part = session.harness, session.run, session.request.shard
    with planning.counted(session), session.budget.part():
        cases = harness.start(session.discovered, session.folder, in_part=part is not None)
    if not harness.knows_cases:
        # If none is wanted, all stay, for the command to say so.
        cases = list(filter(session.wanted, cases)) or cases
        _set_thresholds(session, cases)
        if part:
            false_alarms.share_within_shard(part, cases)
    if any(key.startswith("harness.") for key in run.changed_settings):  # The base is started as the head says.
        for case in cases:
            case.spec = structs.replace(case.spec, inputs="replaced")
    run.cases = run.cases or cases
    session.save_all()
    samplers = (harness.sampler(case, session.folder, number, run.gate) for number, case in enumerate(run.cases, 1))
    return [sampler for sampler in samplers if sampler]


def measure(session: Session, samplers: list[Sampler], pairs: int | None, part: float = 1) -> None:
    """Give each case exactly so many pairs, or else as many as its verdict takes and a part of the budget allows."""
    if not samplers:
        return
    with ProgressTable(session, len(samplers)) as table:

        def record(case: Case, seconds_left: float) -> None:
            session.save(case)
            table.update(case, seconds_left)

        if pairs:
            scheduler.measure_exactly(samplers, pairs, session.judge, record)
        else:
            scheduler.measure_until_decided(samplers, session.judge, session.budget, record, part)


def explain_verdicts(session: Session, *, with_faster: bool = False) -> None:
    """Explain each slower case, and on request each faster one, the worst first while time lasts."""
    cases = [
        case
        for case in session.run.cases
        if case.evidence.plan and not (case.diagnosis.explanation or case.evidence.overruns)
    ]
    reports = {id(case): summary.summarise_case(session.run, case, session.sharing) for case in cases}
    verdicts = {"slower", "faster"} if with_faster else {"slower"}
    wanted = [case for case in cases if reports[id(case)].verdict in verdicts]
    for case in sorted(wanted, key=lambda case: tables.rank(reports[id(case)])):
        outcome, leading = [notice("no-time-to-explain")], reports[id(case)].leading
        known = leading if leading and metrics.family(leading.metric) in metrics.EXPLAINED else None
        with session.budget.part():
            session.budget.clock.check()
            try:
                session.harness.explain(
                    case, session.number(case), replace(explain_options(session, case), verdict=known)
                )
                outcome = []
            except (FailureError, UserError) as error:
                outcome = [notice("explain-failed", reason=Messages("en").failure(error.failure))]
        case.evidence.notices += outcome
        session.save(case)


def explain_options(session: Session, case: Case) -> ExplainOptions:
    """Return the options that say where a case's explanation goes."""
    return ExplainOptions(
        session.folder, session.folder / "explain" / run_store.folder_name(case, session.number(case) - 1)
    )


def _set_thresholds(session: Session, cases: list[Case]) -> None:
    if thresholds := session.request.criteria.thresholds:
        # Programs tell only the names that they have printed: not another shard's, and not a failed program's.
        is_partial = session.request.shard is not None or any(case.evidence.failure for case in cases)
        in_part = (is_partial or session.harness.skipped_programs) and not session.harness.knows_cases
        planning.present_thresholds(session, thresholds).apply(cases, session.harness.names(), in_part=in_part)

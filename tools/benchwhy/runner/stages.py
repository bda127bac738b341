"""The stages of a run, in their order. A command calls those that it needs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from msgspec import structs

from benchwhy.analysis import false_alarms, summary
from benchwhy.harnesses.request import ExplainOptions
from benchwhy.measure import scheduler
from benchwhy.measure.sampler import Sampler
from benchwhy.model import metrics
from benchwhy.model.case import Case, Program
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.metrics import ALARMS, Comparison
from benchwhy.model.notices import Notice, notice
from benchwhy.report import tables
from benchwhy.runner import planning, rotation
from benchwhy.runner.progress import ProgressTable
from benchwhy.runner.sessions import Session
from benchwhy.store import run_store


def build(session: Session, *, compares: bool = False) -> None:
    """Build each side. A run that `compares` also builds what it takes to follow renamed benchmarks."""
    request = session.request
    session.harness = request.build_harness(request.benchmarks, session.refs, compares=compares)


def discover(session: Session) -> None:
    """Find the selected cases, or the programs that will print them."""
    run = session.run
    discovered = session.harness.discover()
    run.cases = [case for case in discovered if isinstance(case, Case)]
    session.programs = [program for program in discovered if isinstance(program, Program)]
    run.sides = session.harness.sides
    run.notices = session.harness.notices
    if not session.programs:
        _set_thresholds(session, run.cases)


def select(session: Session, wanted: Callable[[Case], bool]) -> None:
    """Keep only some of the cases, and later only such of those that programs print."""
    session.wanted = wanted
    session.run.cases = list(filter(wanted, session.run.cases))


def shard(session: Session) -> None:
    """Keep this worker's part of what was discovered. A known case keeps its share of the whole suite's error rate."""
    if part := session.request.shard:
        false_alarms.keep_shares_of_suite(session.run)
        for place, candidate in enumerate(session.candidates):
            candidate.allocation.place = place
        session.run.cases = part.take(session.run.cases)
        session.programs = part.take(session.programs)


def start(session: Session) -> list[Sampler]:
    """Store the run, have any programs print their cases, and return a sampler for each case that can be measured."""
    session.store()
    run = session.run
    printed = _start_programs(session)
    # A run that is resumed has its cases already.
    run.cases = run.cases or printed
    if any(key.startswith("harness.") for key in run.changed_settings):  # The base is started as the head says.
        for case in run.cases:
            case.spec = structs.replace(case.spec, inputs="replaced")
    session.save_all()
    numbered = enumerate(run.cases, 1)
    samplers = (session.harness.sampler(case, session.folder, number, run.gate) for number, case in numbered)
    return [sampler for sampler in samplers if sampler]


def measure(session: Session, samplers: list[Sampler], pairs: int | None, part: float = 1) -> None:
    """Give each case exactly so many pairs, or else as many as its verdict takes and a part of the budget allows.

    If a run with a number of pairs has a budget too, the cases that do not fit it are left out.
    """
    if not samplers:
        return
    with ProgressTable(session, len(samplers)) as table:

        def record(case: Case, seconds_left: float) -> None:
            session.save(case)
            table.update(case, seconds_left)

        def measure_exactly(some: Sequence[Sampler], count: int) -> None:
            scheduler.measure_exactly(some, count, session.judge, record)

        if pairs and math.isfinite(session.budget.left):
            rotation.measure_while_time_lasts(samplers, pairs, session.budget, measure_exactly)
        elif pairs:
            measure_exactly(samplers, pairs)
        else:
            lanes = session.request.computer.lanes(session.most_lanes)
            scheduler.measure_until_decided(samplers, session.judge, session.budget, record, lanes, part)


def explain_verdicts(session: Session, *, with_faster: bool = False) -> None:
    """Explain each slower case, and on request each faster one, the worst first while time lasts."""
    verdicts = ALARMS if with_faster else ("slower",)
    judged = [
        (case, summary.summarise_case(session.run, case, session.sharing))
        for case in session.run.cases
        if case.evidence.plan and not (case.diagnosis.explanation or case.evidence.overruns)
    ]
    wanted = [(case, report) for case, report in judged if report.verdict in verdicts]
    for case, report in sorted(wanted, key=lambda each: tables.rank(each[1])):
        if problem := _explain(session, case, report.leading):
            case.evidence.notices.append(problem)
        session.save(case)


def explain_options(session: Session, case: Case) -> ExplainOptions:
    """Return the options that say where a case's explanation goes."""
    name = run_store.folder_name(case, session.number(case) - 1)
    return ExplainOptions(session.folder, session.folder / "explain" / name)


def _explain(session: Session, case: Case, leading: Comparison | None) -> Notice | None:
    """Explain the comparison that gave a case its verdict, or return the warning that says why not."""
    known = leading if leading and metrics.family(leading.metric) in metrics.EXPLAINED else None
    with session.budget.part():
        session.budget.clock.check()
        try:
            session.harness.explain(case, session.number(case), replace(explain_options(session, case), verdict=known))
        except (FailureError, UserError) as error:
            return notice("explain-failed", error.failure)
        return None
    return notice("no-time-to-explain")


def _start_programs(session: Session) -> list[Case]:
    """Return the wanted cases that the run's programs print, with their thresholds and shares of the error rate."""
    part = session.request.shard
    with planning.counted(session), session.budget.part():
        printed = session.harness.start(session.programs, session.folder, in_part=part is not None)
    # If none is wanted, all stay, for the command to say so.
    cases: list[Case] = [case for case in printed if session.wanted(case)] or list(printed)
    _set_thresholds(session, cases)
    if part:
        false_alarms.share_within_shard(part, cases)
    return cases


def _set_thresholds(session: Session, cases: Sequence[Case]) -> None:
    if thresholds := session.request.criteria.thresholds:
        harness = session.harness
        planning.present_thresholds(session, thresholds).apply(
            cases, harness.names(), in_part=not harness.has_all_names
        )

"""The stages that choose what a comparison measures, and in which order."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from msgspec import structs

from benchwhy.analysis import false_alarms
from benchwhy.config import selection
from benchwhy.config.gates import Thresholds
from benchwhy.measure import priorities, spot_checks, timings
from benchwhy.measure.budget import FOR_TRACING
from benchwhy.measure.sampler import Sampler
from benchwhy.model.case import Candidate, Case
from benchwhy.model.errors import UserError
from benchwhy.model.reach import Reach
from benchwhy.runner.sessions import Session
from benchwhy.system import console
from benchwhy.system.lanes import speed_up


def find_reached(session: Session) -> None:
    """Find what of the change reaches each case, unless a plan or the run that is resumed has told already."""
    harness = session.harness
    run = session.run
    cases = [case for case in session.candidates if case.spec.only_in is None]
    removed = _removed(session)
    if all(case.impact.reach for case in cases) and (cases or not removed):
        return
    always = _always_measured(session, cases)
    with counted(session), session.budget.part(FOR_TRACING):
        run.set_coverage(harness.find_reached(priorities.covering_order(removed + cases)))
    for case in always:
        case.impact.reach = structs.replace(case.impact.reach or Reach("always"), kind="always")
    run.notices = harness.notices
    if part := session.request.shard:
        false_alarms.share_within_shard(part, cases)


def _always_measured(session: Session, cases: Sequence[Candidate]) -> list[Candidate]:
    """Return the cases that the setting `always` names. Only JMH's benchmarks are all known before they run."""
    if not session.request.project.settings.always:
        return []
    harness = session.harness
    names = list(dict.fromkeys([*harness.names(), *(case.spec.benchmark for case in cases)]))
    named: set[str] = set()
    for selector in session.request.project.settings.always:
        matches = selection.matching(selector, names)
        if not (matches or session.programs or harness.source_names.has_benchmark(selector)):
            raise UserError("The setting `always` names '{selector}', which matches no benchmark.", selector=selector)
        named.update(matches)
    return [case for case in cases if case.spec.benchmark in named]


def spot_check(session: Session) -> None:
    """Give skipped cases a brief pair, and have those measured that look different. Once pairs are in, that is over."""
    harness = session.harness
    cases = spot_checks.waiting(session.run.cases)
    if not cases or any(case.evidence.measured for case in session.run.cases):
        return
    console.say("Spot-checking the skipped cases with a brief pair each. Cases: {count}", count=len(cases))
    with counted(session):
        different = spot_checks.run(cases, session.budget, partial(_screen, session))
    for case in different:
        harness.drop_trace(case)
    if different and (part := session.request.shard):
        false_alarms.share_with_added(part, session.run.cases, len(different))
    session.save_all()


def _screen(session: Session, case: Case) -> float | None:
    return session.harness.screen(case, session.folder, session.number(case))


def find_removed(session: Session) -> None:
    """In a run that measures every case, find the changed code that removed cases ran."""
    with counted(session), session.budget.part(FOR_TRACING):
        session.harness.find_removed(priorities.covering_order(session.candidates))
    session.run.notices += [each for each in session.harness.notices if each not in session.run.notices]


def present_thresholds(session: Session, thresholds: Thresholds) -> Thresholds:
    """Return a suite's thresholds without those for benchmarks that the sources have and the builds lack."""
    names = session.harness.names()
    sources = session.harness.source_names
    suite = session.request.benchmarks.selection.suite
    withdrawn = suite.withdrawn if suite else []
    present = {
        selector: threshold
        for selector, threshold in thresholds.by_selector.items()
        if selection.matching(selector, names) or not (selector in withdrawn or sources.has_benchmark(selector))
    }
    return replace(thresholds, by_selector=present)


def _removed(session: Session) -> list[Candidate]:
    """Return the cases that only the base has, if the run must account for them."""
    return [case for case in session.candidates if case.spec.only_in == "base" and session.harness.compares]


def estimate(session: Session) -> None:
    """Find the time that each case is likely to take."""
    cases = [case for case in session.candidates if case.allocation.expected_seconds is None]
    request = session.request
    lanes = len(request.computer.lane_cpus(session.most_lanes))
    at_once = speed_up(lanes, sum(1 for case in cases if case.is_due))
    timings.estimate(cases, request.project.home, session.harness.expected_seconds, at_once)


def prioritise(session: Session, samplers: Sequence[Sampler]) -> list[Sampler]:
    """Return the samplers in the order of measuring, after screening each if they do not fit the budget."""
    harness = session.harness
    cases = [sampler.case for sampler in samplers]
    is_announced = False

    def screen(case: Case) -> float | None:
        nonlocal is_announced
        if not is_announced:
            console.say(
                "The cases do not all fit the budget, so each is screened with a brief pair first. Cases: {count}",
                count=len(cases),
            )
        is_announced = True
        return _screen(session, case)

    if any(case.allocation.priority is None and not case.evidence.measured for case in cases):
        with counted(session):
            priorities.assign(cases, session.budget, screen if harness.can_screen else None)
        session.save_all()
    return sorted(samplers, key=lambda sampler: sampler.case.allocation.priority or 0)


@contextmanager
def counted(session: Session) -> Iterator[None]:
    """Record what a block takes of the budget, so that a resumed run does not get it again."""
    start = session.budget.clock.now()
    yield
    session.run.planning_seconds += session.budget.clock.now() - start

"""`compare`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchwhy.config.refs import Ref
from benchwhy.measure import timings
from benchwhy.measure.budget import FOR_EXPLAINING
from benchwhy.model.errors import Status
from benchwhy.model.notices import notice
from benchwhy.model.report import Report
from benchwhy.profiler import install
from benchwhy.report import dry_run as dry_run_report
from benchwhy.report import terminal
from benchwhy.runner import checks, only_documents, plan_files, planning, ref_settings, rotation, sessions, stages
from benchwhy.runner.plan_files import StoredPlan
from benchwhy.runner.request import Request
from benchwhy.runner.sessions import Session
from benchwhy.text.messages import Messages


@dataclass(frozen=True)
class Options:
    """The flags of `compare` alone. A number of `pairs` takes as long as it takes, and `plan` is a dry run's folder.

    With `rotate`, the branch of a history, the pairs go to the cases that have waited longest while the budget lasts.
    """

    budget_seconds: float | None = None
    pairs: int | None = None
    explain: bool = False
    measures_all: bool = False
    plan: Path | None = None
    explain_faster: bool = False
    rotate: str | None = None

    @property
    def allowed_seconds(self) -> float | None:
        """The run's budget, or None for the default."""
        return math.inf if self.pairs and self.rotate is None else self.budget_seconds

    def for_sides(self, refs: Sequence[Ref]) -> "Options":
        """Return the options for some sides. Those that run different cases need no trace to tell that they differ."""
        return replace(self, measures_all=True) if any(ref.variant.chooses_case for ref in refs) else self


def compare(request: Request, refs: Sequence[Ref], options: Options) -> Report:
    """Tell for each case that the change reaches whether the head is slower than the base."""
    if options.explain:
        checks.can_explain(request)
    options = options.for_sides(refs)
    if plan := options.plan and plan_files.load(options.plan):
        builds = plan_files.builds_of(plan, options.plan)
        request = replace(request, benchmarks=replace(request.benchmarks, builds=builds))
    with sessions.start(request, "compare", refs, options=replace(options, plan=None), planned=bool(plan)) as session:
        session.run.fixed_pairs = options.pairs
        session.set_budget(options.allowed_seconds)
        if _needs_builds(session, options):
            _measure(session, options, plan or None)
        else:
            session.store()
    return session.report


def _measure(session: Session, options: Options, plan: StoredPlan | None) -> None:
    request = session.request
    _build_and_discover(session)
    if plan:
        plan_files.follow(plan, session)
    stages.shard(session)
    if options.rotate is not None:
        rotation.order(session, options.rotate)
    if options.explain:
        install.obtain(request.project)
    session.store()
    if not plan:
        _trace(session, options)
    planning.spot_check(session)
    planning.estimate(session)
    samplers = stages.start(session)
    if options.rotate is None:
        samplers = planning.prioritise(session, samplers)
    share = 1 - FOR_EXPLAINING if options.explain else 1
    stages.measure(session, samplers, options.pairs, share)
    timings.remember(session.run.cases, request.project.home)
    if options.explain:
        stages.explain_verdicts(session, with_faster=options.explain_faster)


def dry_run(request: Request, refs: Sequence[Ref], options: Options, most_workers: int) -> Status:
    """Show what would be measured and for how long, and store that plan if the request has a folder."""
    options = options.for_sides(refs)
    with sessions.start(request, "compare", refs) as session:
        session.set_budget(options.allowed_seconds)
        if _needs_builds(session, options):
            _build_and_discover(session)
            with request.computer.exclusive():
                _trace(session, options)
            planning.estimate(session)
        plan = plan_files.of(session, most_workers)
        if request.output.folder:
            plan_files.save(plan, session, request.output.folder)
        messages = Messages()
        terminal.show(list(dry_run_report.document(plan.run, session.budget.seconds, messages)), Path(), messages)
    return Status.FAILED if session.run.failure else Status.FINE


def _needs_builds(session: Session, options: Options) -> bool:
    """Tell whether there may be anything to measure. If not, record the sides and the reason."""
    if options.measures_all or not (sides := only_documents.sides(session)):
        return True
    session.run.sides = sides
    session.run.notices = [notice("only-documents")]
    return False


def _trace(session: Session, options: Options) -> None:
    """Find what the change reaches: in every case, or only in the removed ones if all others are measured anyway."""
    if options.measures_all:
        planning.find_removed(session)
    else:
        planning.find_reached(session)


def _build_and_discover(session: Session) -> None:
    """Build both sides and find their cases. Record whose settings judge them, and which the head has changed."""
    run = session.run
    request = session.request
    use = request.settings_use
    run.settings_from = use.ref
    stages.build(session, compares=True)
    run.changed_settings = ref_settings.changed(request.project, session.harness.sides, use)
    if use.ref is None:
        is_threshold_given = "threshold" in use.overridden
        criteria = request.criteria.despite(run.changed_settings, keeps_thresholds=is_threshold_given)
        session.request = replace(request, criteria=criteria)
        run.gate = criteria.gate
    stages.discover(session)

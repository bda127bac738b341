"""`compare` and `run`."""

from dataclasses import replace

from benchwhy.analysis import summary
from benchwhy.commands import explain
from benchwhy.config import quantities, selection
from benchwhy.config.refs import Ref
from benchwhy.deadlock import agent
from benchwhy.harnesses.interface import Harness
from benchwhy.harnesses.request import Request
from benchwhy.measure import scheduler
from benchwhy.model.errors import FailureError, UserError
from benchwhy.model.notices import notice
from benchwhy.model.report import Report
from benchwhy.model.run import Run
from benchwhy.profiler import install
from benchwhy.runner import sessions
from benchwhy.runner.progress import Board
from benchwhy.runner.sessions import Session
from benchwhy.system.progress import Progress

_FORKS = 5


def compare(
    request: Request,
    base: Ref,
    head: Ref,
    *,
    threshold: float,
    budget_seconds: float | None = None,
    pairs: int | None = None,
    explaining: bool = False,
) -> Report:
    """Tell for each case whether the head is slower than the base. `threshold` is for those without their own."""
    if explaining:
        explain.check_harness(request)

    def check(run: Run, bench: Harness, progress: Progress) -> None:
        run.fixed_pairs = pairs
        if run.cases:
            selection.thresholds(bench.names(), request.thresholds)
        if explaining:
            install.obtain(request.project, progress)

    def work(now: Session) -> None:
        judge(now, threshold, budget_seconds)
        if explaining:
            explain_the_slower(now)

    return sessions.conduct(
        request, "compare", [base, head], work, check, terms=(threshold, budget_seconds, pairs, explaining)
    )


def run(request: Request, ref: Ref, forks: int | None = None) -> Report:
    """Measure one ref. DEADLOCK_DETECTION_ENABLED has its locks tracked."""
    request = replace(request, tracking=quantities.switch(agent.SWITCH))

    def work(now: Session) -> None:
        board = Board(now)
        scheduler.measure_exactly(board.series, forks or _FORKS, board.judge, board)

    return sessions.conduct(request, "run", [ref], work, terms=forks)


def judge(now: Session, threshold: float, budget_seconds: float | None) -> None:
    """Measure until each case has its verdict, or the run's fixed number of pairs."""
    board = Board(now, threshold)
    if now.run.fixed_pairs:
        scheduler.measure_exactly(board.series, now.run.fixed_pairs, board.judge, board)
    else:
        scheduler.measure_until_decided(board.series, board.judge, budget_seconds, board)
    now.progress.clear()


def explain_the_slower(now: Session) -> None:
    """Add an explanation to each slower JMH case that has none."""
    for index, case in enumerate(now.run.cases):
        if case.plan and not case.explanation and summary.summarise_case(now.run, case).verdict == "slower":
            try:
                explain.investigate(now, index, case.plan)
            except (FailureError, UserError) as failure:
                case.notices.append(notice("explain-failed", reason=str(failure)))

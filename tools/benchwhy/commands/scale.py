"""`scale`."""

from collections.abc import Sequence

from benchwhy.analysis import growth
from benchwhy.config.refs import Ref
from benchwhy.harnesses.interface import Harness
from benchwhy.harnesses.request import Request
from benchwhy.measure import scheduler
from benchwhy.model.report import Report
from benchwhy.model.run import Run
from benchwhy.runner import sessions
from benchwhy.runner.progress import Board
from benchwhy.runner.sessions import Session
from benchwhy.system.progress import Progress

_ROUNDS = 4


def scale(request: Request, refs: Sequence[Ref], over: str, rounds: int | None = None) -> Report:
    """Measure how cost grows with a parameter, in one ref or two. Benchmarks without it are left out."""

    def check(run: Run, bench: Harness, _progress: Progress) -> None:
        run.over, run.fixed_pairs = over, rounds or _ROUNDS
        if run.cases:
            growth.check(run.cases, over)
        bench.narrow(run, lambda case: over in case.params or bool(case.failure))

    def work(now: Session) -> None:
        board = Board(now)
        # A program's own output can be the first to tell its parameters.
        if not any(case.failure for case in now.run.cases):
            growth.check(now.run.cases, over)
        scheduler.measure_exactly(board.series, rounds or _ROUNDS, board.judge, board)

    return sessions.conduct(request, "scale", refs, work, check, terms=(over, rounds))

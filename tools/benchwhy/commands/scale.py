"""`scale`."""

from collections.abc import Sequence

from benchwhy.commands import session
from benchwhy.commands.live import Board
from benchwhy.commands.session import Session
from benchwhy.harnesses.bench import Bench
from benchwhy.measure import campaign
from benchwhy.progress import Progress
from benchwhy.report import sweeps
from benchwhy.report.model import Report
from benchwhy.request import Ref, Request
from benchwhy.results import Run

_ROUNDS = 4


def scale(request: Request, refs: Sequence[Ref], over: str, rounds: int | None = None) -> Report:
    """Measure how cost grows with a parameter, in one ref or two. Benchmarks without it are left out."""

    def check(run: Run, bench: Bench, _progress: Progress) -> None:
        run.over, run.fixed_pairs = over, rounds or _ROUNDS
        if run.cases:
            sweeps.check(run.cases, over)
        bench.narrow(run, lambda case: over in case.params or bool(case.failure))

    def work(now: Session) -> None:
        board = Board(now)
        # A program's own output can be the first to tell its parameters.
        if not any(case.failure for case in now.run.cases):
            sweeps.check(now.run.cases, over)
        campaign.measure_exactly(board.series, rounds or _ROUNDS, board.judge, board)

    return session.conduct(request, "scale", refs, work, check, terms=(over, rounds))

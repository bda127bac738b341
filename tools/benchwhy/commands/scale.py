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

    def check(run: Run, _bench: Bench, _progress: Progress) -> None:
        run.over, run.fixed_pairs = over, rounds or _ROUNDS
        if run.cases:
            sweeps.check(run.cases, over)

    def work(now: Session) -> None:
        board = Board(now)
        # A program's own output can be the first to tell its parameters.
        if not any(case.failure for case in now.run.cases):
            sweeps.check(now.run.cases, over)
        swept = {index: series for index, series in board.series.items() if over in series.case.params}
        try:
            campaign.measure_exactly(swept, rounds or _ROUNDS, board)
        finally:
            now.run.cases = [case for case in now.run.cases if over in case.params or case.failure]

    return session.conduct(request, "scale", refs, work, check)

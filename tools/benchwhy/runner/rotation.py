"""A suite that does not fit one run's budget, measured in turns: each run takes the cases that have waited longest."""

from collections import deque
from collections.abc import Callable, Sequence

from benchwhy.builds import source
from benchwhy.history import branch as branches
from benchwhy.history import waiting
from benchwhy.measure.budget import Budget
from benchwhy.measure.sampler import Sampler
from benchwhy.runner.sessions import Session

# The most of the remaining time that one case's first fork may take. So an endless case never keeps out the others.
_FOR_ONE_CASE = 0.5

# Gives each of some cases so many pairs in all.
Measure = Callable[[Sequence[Sampler], int], None]


def order(session: Session, branch: str) -> None:
    """Put those cases or programs first that the history on a branch has been without for longest."""
    run = session.run
    known = branches.read(source.repository_of(session.request.project.home), branch)
    anchor = run.sides[0].commit if run.kind == "compare" else None
    last_measured = waiting.LastMeasured([entry for entry in known if entry.anchor == anchor])
    run.cases.sort(key=last_measured.of_case)
    session.programs.sort(key=last_measured.of_program)


def measure_while_time_lasts(samplers: Sequence[Sampler], pairs: int, budget: Budget, measure: Measure) -> None:
    """Give as many cases as the budget holds all of their pairs, in the order given.

    Cases get a first pair until the time that is left is needed for their others. Those follow a round at a time.
    """
    later = deque(samplers)
    has_measured = False
    while later and budget.left > 0:
        begun = []
        kept_seconds = budget.left * (pairs - 1) / pairs
        while later and budget.left > kept_seconds:
            sampler = later.popleft()
            if _fits(sampler, budget, measure):
                begun.append(sampler)
                has_measured |= sampler.case.evidence.measured > 0
            elif has_measured:
                later.clear()
            else:
                kept_seconds = budget.left * (pairs - 1) / pairs
        with budget.part():
            measure(begun, pairs)


def _fits(sampler: Sampler, budget: Budget, measure: Measure) -> bool:
    """Give a case its first pair, and tell whether that ended in time."""
    with budget.part(_FOR_ONE_CASE):
        measure([sampler], 1)
        return True
    return False

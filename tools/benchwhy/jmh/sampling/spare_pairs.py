"""Spare pairs: those that idle lanes measure for a case while its own step runs, and that its next steps take."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

from benchwhy.jmh.driver.interface import InterruptedIterationError
from benchwhy.jmh.sampling import failures
from benchwhy.jmh.sampling.fork_pair import WritesResultsError
from benchwhy.jmh.sampling.overruns import SlowStepError
from benchwhy.jmh.sampling.plans import Lockstep, PairPlan, PilotPlan, Unfrozen
from benchwhy.model.errors import FailureError
from benchwhy.model.measurements import Block, ForkPair

Measured = tuple[ForkPair, list[Block]]


class KilledSpareError(Exception):
    """A spare pair's fork was killed, as one is when the memory runs out."""


@dataclass
class _Spare:
    """A Spare. Whatever goes wrong in it is raised when it is taken, as if the case's own step had met it."""

    plan: Lockstep | Unfrozen
    run: Callable[[], Measured]
    kept: deque["_Spare"]
    outcome: Future[Measured] = field(default_factory=Future)

    def measure(self) -> None:
        try:
            self.outcome.set_result(self.run())
        except FailureError as failure:
            self.outcome.set_exception(KilledSpareError() if failures.was_killed(failure) else failure)
        except (InterruptedIterationError, WritesResultsError, SlowStepError) as error:
            self.outcome.set_exception(error)

    def keep(self) -> None:
        self.kept.append(self)


class SparePairs:
    """One case's spare pairs. They are taken in the order in which they began, and never chosen by their results."""

    def __init__(self) -> None:
        self._kept: deque[_Spare] = deque()

    def offer(self, plan: Lockstep | Unfrozen, run: Callable[[int], Measured], first_number: int) -> Iterator[_Spare]:
        """Return any number of pairs of a plan. `run` measures the pair of some number."""
        return (_Spare(plan, partial(run, number), self._kept) for number in count(first_number))

    def has(self, plan: PairPlan | PilotPlan | None) -> bool:
        """Tell whether a pair of some plan is ready, of whatever length. Those of an earlier plan are dropped."""
        while self._kept and not _is_alike(self._kept[0].plan, plan):
            self._kept.popleft()
        return bool(self._kept)

    def take(self) -> Measured:
        """Return the pair that is ready, or raise what ended it."""
        return self._kept.popleft().outcome.result()


def _is_alike(spare: Lockstep | Unfrozen, plan: PairPlan | PilotPlan | None) -> bool:
    return isinstance(plan, Lockstep | Unfrozen) and replace(spare, turns=plan.turns) == plan

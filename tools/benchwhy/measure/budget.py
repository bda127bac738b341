"""The time that a comparison may take after its builds, and its division among the stages."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from benchwhy.system.clock import SYSTEM_CLOCK, Clock, OutOfTimeError

DEFAULT_SECONDS = 15 * 60

# The stages, in their order. Each share is a part of what the earlier stages have left.
# The most that goes to finding the reached cases. A case that is neither traced nor ruled out counts as reached.
FOR_TRACING = 0.3
# The most that goes to brief pairs of the cases that are skipped.
FOR_SPOT_CHECKS = 0.15
# A verdict takes five rounds or more, so no further program is started once only this part is left.
FOR_LATER_ROUNDS = 0.8
# The most that goes to screening each case once, to those that only may run the change, and to the worst again.
FOR_SCREENING = 0.35
FOR_SCREENING_UNSEEN = 0.15
FOR_SCREENING_AGAIN = 0.15
# The part that measuring leaves for explanations, if they are asked for.
FOR_EXPLAINING = 0.15

# The part of a whole budget that a plan fills with first verdicts. The rest is for undecided cases and explanations.
_FOR_FIRST_VERDICTS = 0.6
# What the default budget spends on steps that no verdict requires: so much for each case, and at least so much.
_SECONDS_PER_CASE = 90
_LEAST_DEFAULT_SECONDS = 180


class Budget:
    """The seconds that are `left`. A budget that `is_given` by the user is spent in full on undecided cases."""

    def __init__(self, seconds: float | None, clock: Clock = SYSTEM_CLOCK) -> None:
        self.clock = clock
        self.is_given = seconds is not None
        self.seconds = self.left = seconds or DEFAULT_SECONDS

    def workers_for(self, expected_seconds: float) -> int:
        """Return the number of workers, each with this budget, that first verdicts of that total length need."""
        return max(1, math.ceil(expected_seconds / (_FOR_FIRST_VERDICTS * self.seconds)))

    def seconds_worth_spending(self, cases: int) -> float:
        """Return the time that some cases are worth. The default budget is a limit, which few cases do not use up."""
        return math.inf if self.is_given else max(_LEAST_DEFAULT_SECONDS, _SECONDS_PER_CASE * cases)

    @contextmanager
    def part(self, fraction: float = 1) -> Iterator[None]:
        """Spend at most a part of what is left on a block, which is given up when that has passed."""
        start = self.clock.now()
        try:
            with self.clock.within(fraction * self.left), suppress(OutOfTimeError):
                yield
        finally:
            self.left -= self.clock.now() - start

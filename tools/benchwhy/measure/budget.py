"""The time that a comparison may take after its builds."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from benchwhy.system.clock import SYSTEM_CLOCK, Clock, OutOfTimeError

DEFAULT_SECONDS = 15 * 60


class Budget:
    """The seconds that are `left`. A budget that `is_given` by the user is spent in full on undecided cases."""

    def __init__(self, seconds: float | None, clock: Clock = SYSTEM_CLOCK) -> None:
        self.clock = clock
        self.is_given = seconds is not None
        self.seconds = self.left = seconds or DEFAULT_SECONDS

    @contextmanager
    def part(self, fraction: float = 1) -> Iterator[None]:
        """Spend at most a part of what is left on a block, which is given up when that has passed."""
        start = self.clock.now()
        try:
            with self.clock.within(fraction * self.left), suppress(OutOfTimeError):
                yield
        finally:
            self.left -= self.clock.now() - start

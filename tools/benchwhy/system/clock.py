"""The time, and the deadline by which the current work must end. Every wait for a benchmark's process checks it."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class OutOfTimeError(Exception):
    """The deadline has passed. Nothing has failed: the work in progress is given up."""


class Clock:
    """The system's time, with a deadline for each thread. A simulation overrides `now` and `sleep`."""

    def __init__(self) -> None:
        self._deadline = ContextVar("deadline", default=math.inf)
        self._has_expired = False

    def now(self) -> float:
        """Return the seconds since some fixed moment."""
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        """Let some time pass."""
        time.sleep(seconds)

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Set a deadline for a block, unless an earlier one holds."""
        outer = self._deadline.set(min(self._deadline.get(), self.now() + seconds))
        try:
            yield
        finally:
            self._deadline.reset(outer)

    @contextmanager
    def expired(self) -> Iterator[None]:
        """Make every thread's deadline count as passed during a block."""
        self._has_expired = True
        try:
            yield
        finally:
            self._has_expired = False

    def seconds_left(self) -> float:
        """Return the time until the deadline, which is negative once that has passed."""
        return -math.inf if self._has_expired else self._deadline.get() - self.now()

    def check(self) -> None:
        """Raise if the deadline has passed."""
        if self.seconds_left() < 0:
            raise OutOfTimeError


# The clock of every real process.
SYSTEM_CLOCK = Clock()

"""The time by which the current work must end. Every wait for a benchmark's process checks it."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

_ends = [math.inf]


class OutOfTimeError(Exception):
    """The deadline has passed. Nothing has failed: the work in progress is given up."""


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Set a deadline for a block, unless an earlier one holds."""
    _ends.append(min(_ends[-1], time.monotonic() + seconds))
    try:
        yield
    finally:
        _ends.pop()


def seconds_left() -> float:
    """Return the time until the deadline, which is negative once that has passed."""
    return _ends[-1] - time.monotonic()


def check() -> None:
    """Raise if the deadline has passed."""
    if seconds_left() < 0:
        raise OutOfTimeError

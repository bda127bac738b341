"""The pace of a build's progress lines."""

import time

_INTERVAL_SECONDS = 5


class Pace:
    """Lets a step be reported only once, and only some seconds after the last, so that a short build stays quiet."""

    def __init__(self) -> None:
        self._step = 0
        self._reported_at = time.monotonic()

    def is_due(self, step: int) -> bool:
        """Tell whether to report that the build has reached a step. The first is 1."""
        if step <= self._step or time.monotonic() - self._reported_at < _INTERVAL_SECONDS:
            return False
        self._step, self._reported_at = step, time.monotonic()
        return True

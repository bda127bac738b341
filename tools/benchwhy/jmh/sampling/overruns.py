"""A head whose calls take too long to wait for, and the lower limit that a call which is still running gives."""

import math
from contextlib import suppress
from dataclasses import dataclass

from benchwhy.jmh.driver.interface import Fork, call_nanos
from benchwhy.jmh.driver.replies import IterationResult
from benchwhy.system.clock import Clock, OutOfTimeError

# A call is waited for until it has taken this many times as long as the base's, which two pairs make overwhelming.
_FACTOR = 12
_LEAST_CALL_SECONDS = 2
# A step of a warm-up can hold the set-up, which may well take a few seconds longer in the head.
_LEAST_STEP_SECONDS = 5


class SlowStepError(Exception):
    """A step of the head's warm-up is taking far longer than the base's. It is not known whether calls are to blame."""


class OverrunError(Exception):
    """A measured call of the head is still running. Its time per operation is at least `head_nanos`."""

    def __init__(self, base_nanos: float, head_nanos: float) -> None:
        super().__init__()
        self.base_nanos = base_nanos
        self.head_nanos = head_nanos


@dataclass
class OverrunWatch:
    """The speed of one case's base, and the limits that follow for its head.

    The warm-up of a head that is far behind is kept within `warmup_seconds`, as that of any control is.
    """

    warmup_seconds: float
    clock: Clock
    _watches_steps: bool = True
    _base_nanos: float = math.inf
    _base_excess_seconds: float = math.inf  # How long an iteration goes on after its time, with its fixtures.

    def await_step(self, head: Fork, base_step: IterationResult) -> None:
        """Wait for the head to answer a step of a short warm-up, and raise the first time that takes too long."""
        seconds = max(_LEAST_STEP_SECONDS, _FACTOR * base_step.wall_nanos / 1e9)
        if self._watches_steps and not self._answers_within(head, seconds):
            self._watches_steps = False
            raise SlowStepError

    def limit_after(self, fork: Fork, iteration: IterationResult, seconds: float) -> float | None:
        """Record a declared warm-up iteration of some seconds, and return the limit for a head that is far behind.

        JMH's own clock must have shown that, so a slow fixture never leads to a limit.
        """
        if fork.launch.mode == "ss":
            return None
        if fork.side == 0:
            self._base_nanos = iteration.nanos_per_operation
            self._base_excess_seconds = min(self._base_excess_seconds, iteration.wall_nanos / 1e9 - seconds)
            return None
        base_seconds = max(self._base_excess_seconds, self._base_nanos * _operations_at_once(fork) / 1e9)
        limit = max(_LEAST_CALL_SECONDS, _FACTOR * base_seconds)
        return limit if call_nanos(fork.launch, iteration.nanos_per_operation) / 1e9 > limit else None

    def await_iteration(self, head: Fork, seconds: float, limit: float) -> None:
        """Wait for a measured iteration of some seconds, and raise if a call goes on for `limit` more."""
        if not self._answers_within(head, seconds + limit):
            raise OverrunError(self._base_nanos, limit * 1e9 / _operations_at_once(head))

    def _answers_within(self, fork: Fork, seconds: float) -> bool:
        with suppress(OutOfTimeError), self.clock.within(seconds):
            fork.await_answer(fork.has_answered)
            return True
        self.clock.check()
        return False


def _operations_at_once(fork: Fork) -> float:
    """Return the operations of one call in every thread."""
    return fork.launch.resolved.operations_a_call * fork.launch.resolved.threads

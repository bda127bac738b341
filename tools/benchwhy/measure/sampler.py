"""The measuring of one case, as the scheduler sees it."""

from collections.abc import Iterator
from typing import Protocol

from benchwhy.model.case import Case
from benchwhy.model.metrics import Verdict
from benchwhy.system.lanes import WHOLE_MACHINE, Claim


class Spare(Protocol):
    """A further pair of a case, which an idle lane can measure while a step of that case runs."""

    def measure(self) -> None:
        """Measure the pair, and leave the case as it is."""

    def keep(self) -> None:
        """Make the measured pair ready for a later step of the case."""


class Sampler(Protocol):
    """The measuring of one case, by any harness. A failure is recorded in the case."""

    case: Case

    @property
    def seconds_per_pair(self) -> float:
        """The case's share of the time of a pair, or 0 if it has had none."""

    @property
    def seconds_to_next_pair(self) -> float:
        """How long the next pair keeps the machine. It is 0 if one is ready: a spare, or another case's process."""

    def seconds_per_control(self, verdict: Verdict | None, /) -> float:
        """Return how long the next control is likely to take, given the verdict of the pairs alone."""

    def claim_of_pair(self) -> Claim:
        """Return what the next pair takes of the machine."""

    def claim_of_control(self, verdict: Verdict | None, /) -> Claim:
        """Return what the next control takes of the machine."""

    def spares(self) -> Iterator[Spare] | None:
        """Return any number of pairs that take the same claim as the next, if several can be measured at once."""

    def add_pair(self, room: Claim = WHOLE_MACHINE, /) -> None:
        """Measure one more fork of each side, unless that turns out to take more than the `room` that is given."""

    def check(self, verdict: Verdict | None, room: Claim = WHOLE_MACHINE, /) -> bool:
        """Run a control that the pairs need, or discard pairs that the controls contradict. Tell whether it did.

        Pairs whose `verdict` is `slower` need less of a control.
        """


def check_fully(sampler: Sampler, verdict: Verdict | None) -> bool:
    """Check a case until its controls support its pairs or have had them discarded. Tell whether that took anything."""
    steps = 0
    while not sampler.case.evidence.has_failed and sampler.check(verdict):
        steps += 1
    return steps > 0

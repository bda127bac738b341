"""The measuring of one case, as the scheduler sees it."""

from typing import Protocol

from benchwhy.model.case import Case


class Sampler(Protocol):
    """The measuring of one case, by any harness. A failure is recorded in the case."""

    case: Case

    @property
    def seconds_per_pair(self) -> float:
        """The case's share of the time of a pair, or 0 if it has had none."""

    @property
    def seconds_to_next_pair(self) -> float:
        """How long the next pair keeps the machine. Cases that share their processes may have one ready, at no cost."""

    def seconds_per_control(self, *, slower: bool) -> float:
        """Return how long the next control is likely to take."""

    def add_pair(self) -> None:
        """Measure one more fork of each side."""

    def check(self, *, slower: bool) -> bool:
        """Run a control that the pairs need, or discard pairs that the controls contradict. Tell whether it did.

        Pairs that are clearly `slower` need less of a control.
        """


def check_fully(sampler: Sampler, *, slower: bool) -> bool:
    """Check a case until its controls support its pairs or have had them discarded. Tell whether that took anything."""
    steps = 0
    while not sampler.case.evidence.has_failed and sampler.check(slower=slower):
        steps += 1
    return steps > 0

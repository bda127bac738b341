"""A bisection, as it is stored and as report.json gives it."""

from typing import Literal

from msgspec import Struct

from benchwhy.model.findings import Interval


class Step(Struct, omit_defaults=True):
    """A commit, measured against the good end."""

    commit: str
    subject: str
    looks: Literal["good", "bad", "skipped"]  # The end that it resembles, or skipped if it was not measurable.
    change: Interval | None = None
    pairs: int = 0
    clear: bool = False  # Whether its interval excludes half of the whole change.
    folder: str | None = None
    same_as: str | None = (
        None  # The commit from which it differs in nothing that reaches the case, if it was not measured.
    )


class Bisection(Struct, omit_defaults=True):
    """The search for the commit that slowed a case."""

    case: int  # An index into the run's cases.
    steps: list[Step] = []  # In the order of their commits.
    after: str | None = None  # The commit that precedes the suspects.
    suspects: list[str] = []  # The commits among which the cause lies.
    subject: str | None = None
    change: Interval | None = None  # The suspects' change from `after`, if it was confirmed.
    folder: str | None = None  # The folder of the run that confirmed it.
    metric: str = "time"  # The metric of every change here.

    @property
    def culprit(self) -> str | None:
        """The one commit that the evidence supports."""
        return self.suspects[0] if self.change and len(self.suspects) == 1 else None

"""A bisection, as it is stored and as report.json gives it."""

from typing import Literal

from msgspec import Struct

from benchwhy.model.findings import Interval


class Step(Struct, omit_defaults=True):
    """A commit, measured against the good end. It `looks` like one of the ends, or could not be measured."""

    commit: str
    subject: str
    looks: Literal["good", "bad", "skipped"]
    change: Interval | None = None
    pairs: int = 0
    clear: bool = False
    folder: str | None = None


class Bisection(Struct, omit_defaults=True):
    """The search for what slowed the run's `case`, known by its place. `steps` are in the order of their commits.

    The cause is among `suspects`, the commits that follow `after`. Where those were confirmed to be slower than
    `after`, by the run in `folder`, there is a `change`. All changes are those of `metric`, if that is not time.
    """

    case: int
    steps: list[Step] = []
    after: str | None = None
    suspects: list[str] = []
    subject: str | None = None
    change: Interval | None = None
    folder: str | None = None
    metric: str = "time"

    @property
    def culprit(self) -> str | None:
        """The one commit that the evidence supports."""
        return self.suspects[0] if self.change and len(self.suspects) == 1 else None

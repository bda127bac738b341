"""What of a change reaches a case."""

from collections.abc import Iterable
from typing import Literal, Self

from msgspec import Struct

_MOST_CAUSES_NAMED = 10

# The likeliest to be slower come first. A case `runs` changed code or `may-run` it. Other JVMs reach `everything`.
ReachKind = Literal["runs", "everything", "untraced", "may-run", "none"]


class Reach(Struct, frozen=True, omit_defaults=True):
    """Whether a change reaches a case. `by` has the first few of the `count` methods, classes and files that do."""

    kind: ReachKind
    by: list[str] = []
    count: int = 0

    @classmethod
    def of(cls, kind: ReachKind, causes: Iterable[str]) -> Self:
        """Return a reach with the first few of its causes."""
        names = list(dict.fromkeys(causes))
        return cls(kind, names[:_MOST_CAUSES_NAMED], len(names))


class Impact(Struct):
    """What a change has to do with a case."""

    reach: Reach | None = None  # None if the case is measured whatever changed.
    changes: list[str] = []  # Every changed method, class and file that its trace shows.
    possible_changes: list[str] = []  # The other changes that it may run or read.

    @property
    def is_missed(self) -> bool:
        """Whether it is known that the change does not reach the case."""
        return self.reach is not None and self.reach.kind == "none"

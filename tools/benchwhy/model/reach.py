"""What of a change reaches a case."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Literal, Self

from msgspec import Struct

_MOST_CAUSES_NAMED = 10

# A case `runs` changed code or `may-run` it. Other JVMs reach `everything`. A setting names those that are `always`
# measured, and a skipped case that a spot check found slower or faster `looks-different`.
ReachKind = Literal["runs", "everything", "always", "looks-different", "untraced", "may-run", "none"]
# Where changed code runs: in the measured call, on another thread meanwhile, or only in fixtures and initialisers.
Place = Literal["measured-call", "other-thread", "set-up"]


class Rank(IntEnum):
    """The groups in which cases get the budget, the first first."""

    CHOSEN = 0  # By a spot check or by the settings.
    MEASURED_CALL = 1
    OTHER_THREAD = 2
    SET_UP = 3
    METHOD_RUNS = 4  # It has no trace, and its method runs the change with other values.
    MAY_RUN = 5
    METHOD_MISSES = 6  # It has no trace, and its method misses the change with other values.
    NONE = 7


_RANKS_OF_PLACES = {"other-thread": Rank.OTHER_THREAD, "set-up": Rank.SET_UP}
_RANKS_OF_METHODS = {"runs": Rank.METHOD_RUNS, "none": Rank.METHOD_MISSES}
_RANKS_OF_KINDS = {"always": Rank.CHOSEN, "looks-different": Rank.CHOSEN, "may-run": Rank.MAY_RUN, "none": Rank.NONE}


class Reach(Struct, frozen=True, omit_defaults=True):
    """Whether a change reaches a case. `by` has the first few of the `count` methods, classes and files that do."""

    kind: ReachKind
    by: list[str] = []
    count: int = 0
    where: Place | None = None  # It is not known for a file.
    path: list[str] = []  # The calls that could lead from code that ran to a change that it may run.
    failure: str | None = None  # Why its trace failed.
    method: ReachKind | None = None  # For a case without a trace, the kind that its method has with other values.

    @classmethod
    def of(cls, kind: ReachKind, causes: Iterable[str]) -> Self:
        """Return a reach with the first few of its causes."""
        names = list(dict.fromkeys(causes))
        return cls(kind, names[:_MOST_CAUSES_NAMED], len(names))

    @property
    def rank(self) -> Rank:
        """The case's group in the order of measuring."""
        if self.kind == "untraced":
            return _RANKS_OF_METHODS.get(self.method or "", Rank.MAY_RUN)
        return _RANKS_OF_KINDS.get(self.kind, _RANKS_OF_PLACES.get(self.where or "", Rank.MEASURED_CALL))


class Impact(Struct):
    """What a change has to do with a case."""

    reach: Reach | None = None  # None if the case is measured whatever changed.
    changes: list[str] = []  # Every changed method, class and file that its trace shows.
    possible_changes: list[str] = []  # The other changes that it may run or read.
    set_up_changes: list[str] = []  # Those of `changes` that run only in its fixtures and initialisers.
    closeness: int | None = None  # How near a skipped case comes to the change. None if nothing differs.
    has_untraced_value: bool = False  # Whether no case of its class was traced with one of its parameters' values.

    @property
    def is_missed(self) -> bool:
        """Whether it is known that the change does not reach the case."""
        return self.reach is not None and self.reach.kind == "none"

    @property
    def needs_spot_check(self) -> bool:
        """Whether the case is skipped, though the sides differ in something."""
        return self.is_missed and self.closeness is not None

    @property
    def rank(self) -> Rank:
        """The case's group in the order of measuring."""
        return self.reach.rank if self.reach else Rank.MEASURED_CALL

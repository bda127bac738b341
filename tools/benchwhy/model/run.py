"""A run as it is stored. Reports are computed from it, so a field of any part may be added but never changed."""

import heapq
from collections.abc import Sequence
from typing import Literal, NamedTuple, Self, TypeVar

from msgspec import Struct

from benchwhy.model.bisection import Bisection
from benchwhy.model.case import Candidate, Case, CaseSpec
from benchwhy.model.change_coverage import ChangeCoverage
from benchwhy.model.machine import Machine
from benchwhy.model.metrics import TIME_ALONE, Gate
from benchwhy.model.notices import Failure, Notice

SCHEMA = "benchwhy/1"

Kind = Literal["run", "compare", "profile", "explain", "scale", "bisect", "diff", "report"]
_Dealt = TypeVar("_Dealt", bound=Candidate)


class Side(Struct, frozen=True, omit_defaults=True):
    """One build on one JDK, or a side's result files."""

    name: str
    java: str | None = None
    jmh: str | None = None
    commit: str | None = None
    edited: bool = False  # Whether the files differ from `commit`.
    build_java: str | None = None  # The JDK that built it, if that is not `java`.
    content: str | None = None  # A checksum of the files.
    committed: int | None = None  # The commit's time, in seconds since 1970.
    subject: str | None = None  # The first line of the commit's message.
    variant: str | None = None
    conditions: str | None = None  # The toolchain, options and variables that both sides have and that affect scores.


class Shard(Struct, frozen=True):
    """One of `count` parts of a run. Numbers begin at 1."""

    number: int
    count: int

    def take(self, candidates: Sequence[_Dealt]) -> list[_Dealt]:
        """Return this shard's part. The longest goes to the shard with least so far, and equals are dealt in turn."""
        expected = [candidate.allocation.expected_seconds or 0 for candidate in candidates]
        loads = [(0.0, 0, number) for number in range(1, self.count + 1)]
        taken = []
        for place in sorted(range(len(expected)), key=lambda place: -expected[place]):
            seconds, count, number = loads[0]
            heapq.heapreplace(loads, (seconds + expected[place], count + 1, number))
            if number == self.number:
                taken.append(place)
        return [candidates[place] for place in sorted(taken)]


class AcceptedCase(NamedTuple):
    """A case that an acceptance covers, with any number of threads."""

    benchmark: str
    params: tuple[tuple[str, str], ...]
    mode: str
    sides: tuple[int, ...]

    @classmethod
    def of(cls, spec: CaseSpec) -> Self:
        """Return the entry that covers a case."""
        return cls(spec.benchmark, spec.id.params, spec.mode, spec.id.sides)


class Run(Struct):
    """One task's measurements."""

    schema: str
    kind: Kind
    version: str
    created: str
    machine: Machine | None  # None for results that were measured elsewhere.
    sides: list[Side] = []
    cases: list[Case] = []
    fixed_pairs: int | None = None  # The number of pairs, if it was set beforehand and the data are tested only once.
    seconds: float = 0
    finished: bool = False
    failure: Failure | str | None = None
    notices: list[Notice] = []
    over: str | None = None  # The parameter that was named as the size.
    recipe: dict[str, str] = {}  # A checksum of each thing that must stay the same for the run to be resumed.
    command: str = ""  # The command line that began the run.
    resumes: int = 0
    tracked: bool = False  # Whether the order of locks was tracked.
    shard: Shard | None = None
    bisection: Bisection | None = None
    gate: Gate = TIME_ALONE
    unreached_changes: list[str] | None = None  # The project's changed methods that no case runs, if that is known.
    change_coverage: ChangeCoverage | None = None  # All changed methods with their lines, if their reach is known.
    planning_seconds: float = 0  # The part of the budget that went to tracing and screening.
    accepted: bool = False  # Whether a maintainer has accepted what is slower.
    accepted_cases: list[AcceptedCase] | None = None  # What the acceptance covers. None covers every slower case.
    changed_settings: list[str] = []  # The settings that judge the run, and that differ between the sides.
    settings_from: str | None = None  # The ref whose settings judged the run, if not those of the project's folder.
    is_advisory: bool = False  # Whether it is the report of a check that never blocks a merge.

    def set_coverage(self, coverage: ChangeCoverage | None) -> None:
        """Record which changed methods the cases run."""
        self.change_coverage = coverage
        self.unreached_changes = coverage.names("none") if coverage else None

    @property
    def diagnostic(self) -> bool:
        """Whether a profiler or the agent was attached, so that the scores must never be compared."""
        return self.kind in {"profile", "explain"} or self.tracked

    @property
    def is_unbuilt(self) -> bool:
        """Whether the sides differ in documents alone, so that the run has no builds and no cases."""
        return any(each.code == "only-documents" for each in self.notices)

    @property
    def drives_jmh(self) -> bool:
        """Whether benchwhy ran JMH's forks itself. In any other run the cases are printed ones."""
        return self.machine is not None and any(side.jmh for side in self.sides[:1])

    @property
    def has_two_sides(self) -> bool:
        """Whether each case has a base and a head."""
        is_comparison = self.kind in {"compare", "bisect", "diff"} or (self.kind == "explain" and len(self.sides) != 1)
        return is_comparison or any(len(case.spec.sides) > 1 for case in self.cases[:1])

"""A case and its parts. Their fields are stored side by side, so no two parts have a field of the same name."""

from typing import Literal, NamedTuple

from msgspec import Struct, field, structs

from benchwhy.model.deadlocks import LockFinding
from benchwhy.model.evidence import Evidence
from benchwhy.model.findings import Explanation, FlameFrame, Instability, Profile
from benchwhy.model.reach import Impact

# The head has `added` an input beside the base's own, or has `replaced` some of those.
Inputs = Literal["same", "added", "replaced"]


class CaseId(NamedTuple):
    """A case's key, in a run that measures it and in one on other commits.

    The sides tell JDKs apart, and a secret parameter's value is a number that differs wherever the secret does.
    """

    benchmark: str
    params: tuple[tuple[str, str], ...]
    mode: str
    sides: tuple[int, ...]
    threads: int | None = None  # As a program printed them. A JMH case has one number, which is known only later.


class CaseSpec(Struct, frozen=True):
    """Which case it is: one benchmark, mode and choice of parameters."""

    benchmark: str  # The full name.
    params: dict[str, str]  # The value of each parameter.
    mode: str  # JMH's short name of the mode, such as avgt.
    sides: list[int]  # Indexes into the run's sides, base first.
    only_in: Literal["base", "head"] | None = None  # The side that has the case, if the other lacks it.
    inputs: Inputs = "same"  # How the values, mode and command that both sides get relate to the base's own.

    @property
    def id(self) -> CaseId:
        """The part of the case's key that is known before it runs."""
        return CaseId(self.benchmark, tuple(sorted(self.params.items())), self.mode, tuple(self.sides))


class Allocation(Struct):
    """What a run allots to a case: a threshold, a share of the false-alarm rate, and a place in the schedule."""

    threshold: float | None = None  # The smallest change in time that counts, as a fraction. None gives no verdict.
    among: int | None = None  # The case has one part in so many of the false-alarm rate. None is an equal share.
    place: int | None = None  # The case's index in the whole suite, if the run is a shard.
    expected_seconds: float | None = None  # The estimated time to its first verdict.
    screening: float | None = None  # How much worse a brief pair found it, as a fraction. It is no evidence.
    is_spot_checked: bool = False  # Whether it had a brief pair though the change did not seem to reach it.
    priority: int | None = None  # Its place in the order of measuring.


class Diagnosis(Struct):
    """What the profilers and the lock tracking found."""

    locks: list[LockFinding] = []  # Potential deadlocks.
    profiles: list[Profile] = []  # One for each mode of `profile`.
    explanation: Explanation | None = None  # Why the sides differ.
    flame_graph: list[FlameFrame] = []  # The explanation's stacks.
    instability: Instability | None = None  # Why one side's score varies.


class Candidate(Struct):
    """A case or a program: what a run selects by its reach, estimates, and deals out to a shard."""

    spec: CaseSpec
    impact: Impact = field(default_factory=Impact)
    allocation: Allocation = field(default_factory=Allocation)

    @property
    def id(self) -> CaseId:
        """The key by which a harness and a run find it."""
        return self.spec.id

    @property
    def is_due(self) -> bool:
        """Whether both sides have it, and it is not known that the change misses it."""
        return self.spec.only_in is None and not self.impact.is_missed


class Case(Candidate):
    """What gets a verdict: a candidate with what was observed of it. Each stage of a run writes its own part."""

    evidence: Evidence = field(default_factory=Evidence)
    diagnosis: Diagnosis = field(default_factory=Diagnosis)

    @property
    def has_broken_base(self) -> bool:
        """Whether the base has failed through no fault of the change.

        An input that the head brings is to blame if both sides fail on it, or if it has displaced the base's own.
        """
        if self.evidence.fails_in_base:
            return self.spec.inputs == "same"
        return bool(self.evidence.base_failure) and self.spec.inputs != "replaced"

    def prefix_paths(self, folder: str) -> None:
        """Prefix the case's file paths with a folder, for a run that now lies inside another."""
        if explanation := self.diagnosis.explanation:
            explanation.files = {role: f"{folder}/{path}" for role, path in explanation.files.items()}
        if hang := self.evidence.hang:
            self.evidence.hang = structs.replace(hang, dumps=[f"{folder}/{path}" for path in hang.dumps])


class PrintedCase(Case):
    """A case that is known from a program's output. Two of them can differ in their threads alone."""

    @property
    def id(self) -> CaseId:
        """The key, with the threads."""
        return self.spec.id._replace(threads=self.evidence.threads)


class Program(Candidate):
    """A process that times itself. Only its output tells which cases it has."""

    @property
    def id(self) -> CaseId:
        """The key of the case that stands for it."""
        return self.as_case().id

    def as_case(self) -> PrintedCase:
        """Return a case for the whole program, to report and store where it has printed none."""
        return PrintedCase(
            self.spec, structs.replace(self.impact), structs.replace(self.allocation), Evidence(threads=0)
        )

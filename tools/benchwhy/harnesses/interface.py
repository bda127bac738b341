"""The interface between the runner and every kind of harness.

A new harness is a module of kinds/ that sets HARNESS to its class. The module's name, with hyphens for underscores, is
the value of `harness.kind`, and nothing else lists it. Unless benchwhy is to drive the benchmark from inside its
process, as it does JMH, subclass ProcessHarness: process/harness.py gives the steps.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from benchwhy.config.refs import Ref
from benchwhy.config.suite_names import SourceNames
from benchwhy.harnesses.request import ExplainOptions, HarnessRequest
from benchwhy.measure.sampler import Sampler
from benchwhy.model.case import Candidate, Case, PrintedCase, Program
from benchwhy.model.change_coverage import ChangeCoverage
from benchwhy.model.errors import UserError
from benchwhy.model.metrics import Gate
from benchwhy.model.notices import Notice
from benchwhy.model.run import Side
from benchwhy.profiler.profile_job import ProfileJob


class Harness(ABC):
    """A project's benchmarks. Making one builds each ref, of which the head is the last."""

    # The modes of `profile` that it has.
    modes: ClassVar[Sequence[str]] = ()
    can_explain: ClassVar[bool] = False
    can_screen: ClassVar[bool] = False
    can_use_lanes: ClassVar[bool] = False  # Whether several of its cases can be measured at once.

    def __init__(self, request: HarnessRequest, _refs: Sequence[Ref], /, *, compares: bool = False) -> None:
        self.request = request
        # Whether the run judges a change, and so must follow benchmarks that it renames, deletes or predates.
        self.compares = compares
        self.sides: list[Side] = []
        self.notices: list[Notice] = []
        # Whether `names` is complete. A program that has not run, or has failed, may have more benchmarks.
        self.has_all_names = True

    @abstractmethod
    def outputs(self) -> list[str]:
        """Return where the head's build is."""

    @abstractmethod
    def listing(self) -> list[str]:
        """Return lines that show the selected benchmarks, without secrets."""

    @abstractmethod
    def discover(self) -> Sequence[Candidate]:
        """Return what is selected: a new `Case` for each case, or else a new `Program` for each process.

        A harness returns programs if only their output tells the cases, and then implements `start`.
        """

    @abstractmethod
    def names(self) -> list[str]:
        """Return every benchmark that is known so far, selected or not."""

    @classmethod
    @abstractmethod
    def names_in(cls, checkout: Path, /) -> SourceNames:
        """Return what the sources in a folder tell of their benchmarks."""

    @property
    @abstractmethod
    def source_names(self) -> SourceNames:
        """What the sources of the checkout and of the sides tell of their benchmarks."""

    @abstractmethod
    def find_reached(self, discovered: Sequence[Candidate], /) -> ChangeCoverage | None:
        """Set the `impact` of some candidates that the base has, before the deadline and in the order given.

        Return which changed methods they run, if that is known.
        """

    def find_removed(self, _discovered: Sequence[Candidate], /) -> None:  # noqa: B027 - Only JMH is traced.
        """In a run that measures every case, set the changes that removed cases ran, and find who else runs them."""

    @abstractmethod
    def expected_seconds(self, discovered: Candidate, /) -> float:
        """Return the likely time to a first verdict, for a candidate that no earlier run has measured."""

    def trace(self, _discovered: Sequence[Candidate], /) -> int:
        """Store a trace of each case of one ref, and return how many have one."""
        raise UserError("Only JMH's benchmarks are traced. For other harnesses, `compare` needs no traces.")

    def drop_trace(self, _case: Case, /) -> None:  # noqa: B027 - Only JMH is traced.
        """Remove the stored trace of a case that it has proved wrong about."""

    def export_builds(self, _folder: Path, /) -> None:  # noqa: B027 - Other harnesses build on each worker.
        """Store the builds in a new folder, which a request can name as its `builds`."""

    def screen(self, case: Case, folder: Path, number: int) -> float | None:
        """Return how much worse a brief pair finds a case, as a fraction."""
        raise NotImplementedError

    def start(self, _programs: Sequence[Program], _folder: Path, /, *, in_part: bool) -> list[PrintedCase]:  # noqa: ARG002
        """Run some programs once, and return the selected cases that they print. A shard has them only `in_part`."""
        return []

    @abstractmethod
    def sampler(self, case: Case, folder: Path, number: int, gate: Gate, /) -> Sampler | None:
        """Return what adds pairs to a case, or None if it cannot be measured. `number` names its files."""

    @abstractmethod
    def check_profile(self, modes: Sequence[str], /) -> None:
        """Refuse modes of `profile` that cannot work on these builds."""

    @abstractmethod
    def profile(self, job: ProfileJob) -> None:
        """Profile a discovered case, or the program that a case stands for."""

    def explain(self, case: Case, number: int, options: ExplainOptions) -> None:
        """Add an explanation to a case that has two sides and a plan."""
        raise NotImplementedError

    def explain_instability(self, case: Case, folder: Path, number: int, forks: int | None) -> None:
        """Add to a case that has one side what makes its score vary. The profiled forks become its own."""
        raise NotImplementedError

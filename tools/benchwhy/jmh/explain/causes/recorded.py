"""Forks as the profiler recorded them: their results, their samples and the JIT's log."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from benchwhy.analysis import costs
from benchwhy.jmh.explain.causes import fork_decisions
from benchwhy.jmh.explain.causes.compilation_log import CompilationLog
from benchwhy.jvm.stacks import Sample
from benchwhy.model.measurements import ForkResult, GroupMember
from benchwhy.model.metrics import TIME

# Returns the text of a fork's compilation log. That is large, so it is read only if it is needed.
ReadLog = Callable[[], str]


@dataclass
class Stacks:
    """The samples of a stretch of one fork.

    `focus` has the samples in slow calls or of surviving objects, if `focus_kind` says that either was asked for.
    """

    focus_kind: str | None = None
    wall: list[Sample] = field(default_factory=list)
    alloc: list[Sample] = field(default_factory=list)
    focus: list[Sample] = field(default_factory=list)


@dataclass
class ProfiledFork:
    """One fork of a profiled pair."""

    result: ForkResult
    nanos: float  # Per operation, without the time that other programs took.
    unit_nanos: float  # The unit of time in the scores of its metrics.
    is_throughput: bool
    stacks: Stacks
    read_log: ReadLog

    @property
    def allocated(self) -> float:
        """The bytes per operation, as counted, or else as sampled."""
        counted = costs.bytes_per_operation(self.result)
        sampled = sum(sample.weight for sample in self.stacks.alloc) / max(1, self.result.all_operations)
        return sampled if counted is None else counted

    @cached_property
    def log(self) -> CompilationLog:
        """What the JIT did with the code in its samples."""
        return fork_decisions.parse_log(self.read_log(), self.stacks.wall)

    def nanos_of(self, metric: str) -> float | None:
        """Return a metric of time in nanoseconds per operation, if the fork has it."""
        if metric == TIME:
            return self.nanos
        score = next((each.score for each in self.result.metrics if each.name == metric), None)
        if not score:
            return None
        return self.unit_nanos * (1 / score if self.is_throughput else score)


@dataclass
class WatchedFork:
    """One fork's moments, each an iteration with stacks of its own."""

    read_log: ReadLog
    seconds: float = 0
    moments: list[ForkResult] = field(default_factory=list)
    stacks: list[Stacks] = field(default_factory=list)

    @property
    def whole(self) -> ForkResult:
        """The moments as the turns of one measurement."""
        members = [
            GroupMember(turns[0].threads, [turn.nanos[0] for turn in turns], [turn.operations[0] for turn in turns])
            for turns in zip(*(moment.roles for moment in self.moments), strict=True)
        ]
        return ForkResult(
            members,
            seconds=sum(moment.seconds for moment in self.moments),
            warmup_seconds=self.moments[0].warmup_seconds,
        )

    @property
    def wall(self) -> list[Sample]:
        """The wall-clock samples of all moments."""
        return [sample for each in self.stacks for sample in each.wall]

    @property
    def alloc(self) -> list[Sample]:
        """Their samples of allocation."""
        return [sample for each in self.stacks for sample in each.alloc]

    @property
    def allocated(self) -> float:
        """The bytes per operation."""
        return fmean(costs.bytes_per_operation(moment) or 0 for moment in self.moments)

    @property
    def log(self) -> CompilationLog:
        """What the JIT did with the code in its samples."""
        return fork_decisions.parse_log(self.read_log(), self.wall)

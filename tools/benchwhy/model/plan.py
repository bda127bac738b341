"""How a JMH case is measured, as it is stored and reported."""

from enum import StrEnum
from typing import Literal, Self

from msgspec import Struct

# The last of the flags that benchwhy itself adds to a fork's command line.
PRE_TOUCH = "-XX:+AlwaysPreTouch"

Schedule = Literal["lockstep", "together", "forks"]
# Why a case needs no control: its calls are all alike, or another case of its method has had one.
ControlWaiver = Literal["steady"]


class Reason(StrEnum):
    """Why a case has its plan: the code of a sentence. Where several apply, the first here is the one that is told."""

    # What the pairs have shown.
    RESULT_FILES = "result-files"
    CONTROL_DIFFERS = "control-differs"
    SLOW_HEAD = "slow-head"
    CANNOT_SHARE = "cannot-share"
    INTERRUPTS = "interrupts"
    # What the machine, the declaration and the pilot have shown.
    MEMORY = "memory"
    SINGLE_SHOT = "single-shot"
    ITERATION_FIXTURE = "iteration-fixture"
    GROWING_STATE = "growing-state"
    NOTICES_FREEZE = "notices-freeze"
    ONE_SIDE = "one-side"
    ASKED = "asked"
    ASKED_TOGETHER = "asked-together"
    WAITS = "waits"
    SAMPLED = "sampled"
    # The length of a turn in lockstep.
    LONG_OPERATIONS = "long-operations"
    SLOW_START = "slow-start"
    SHORT_TURNS = "short-turns"
    # The plan is no case's own.
    CONTROL = "control"
    SCREENING = "screening"

    @classmethod
    def first(cls, *reasons: Self | None) -> Self:
        """Return the one of some reasons that is told."""
        return next(reason for reason in cls if reason in reasons)


# The reasons that a report need not point out.
USUAL_REASONS = {Reason.SHORT_TURNS, Reason.ONE_SIDE}


class Constraints(Struct, frozen=True, omit_defaults=True):
    """What a case has shown that holds for all its later plans."""

    apart: Reason | None = None  # Why its sides are never alive at the same time.
    has_run_at_once: bool = False  # Whether its sides have run at once, and neither failed.
    was_crowded: bool = False  # Whether they then asked for more CPUs than there are.
    notices_freeze: bool = False  # Whether its score changes when a fork is frozen between turns.
    writes_files: bool = False  # Whether it writes result files.
    heap_raises: int = 0  # How often a pair was repeated with a larger heap.
    keeps_iterations: bool = False  # Whether a fork failed when its turns lay inside its iterations.
    needs_machine: bool = False  # Whether a fork was killed while other cases ran.
    is_seeded: bool = False  # Whether both forks of a pair get the same random numbers.
    scores_all_calls: bool = False  # In sample mode, whether the score is the time of all calls over their number.


class Heap(Struct, frozen=True):
    """The heap that a fork starts with."""

    initial_bytes: int | None = None
    held: bool = False  # Whether the heap is kept from growing merely to make collections rarer.
    base_bytes: int | None = None  # The base's initial size, where the sides' JVMs differ and each chose its own.
    own: bool = False  # Whether the benchmark's flags and the JVM alone size the heap, as in JMH.


def users_flags(flags: list[str], heap: Heap) -> list[str]:
    """Return a fork's flags without those that the pilot chose, which differ from run to run."""
    return flags[flags.index(PRE_TOUCH) + 1 :] if PRE_TOUCH in flags and not heap.own else flags


class Plan(Struct, frozen=True):
    """How a case is measured: the stored form of the plans in jmh/sampling/plans.py."""

    schedule: Schedule
    reason: str  # A Reason, or one that only an older version had.
    turn_seconds: float
    turns: int
    warmup_seconds: float = 0  # The shortest warm-up.
    warmup_operations: list[float] = []  # The fewest operations of each side's warm-up.
    await_jit: bool = False  # Whether warm-up then continues while the JIT is busy.
    warmup_iterations: int | None = None  # The benchmark's warm-up iterations, in place of the three fields above.
    warmup_iteration_seconds: float | None = None
    heap: Heap = Heap()
    pinned: bool = False
    own_durations: bool = False  # Whether the score depends on the declared durations, which must then be kept.
    least_seconds: float = 0  # The shortest measurement that a later pair may choose.
    fixed_length: bool = False  # Whether later pairs keep the plan's length.
    needs_control: bool = False  # Whether the plan departs from JMH, so that a verdict needs a control that agrees.
    steady: bool = False  # Whether each call does what the last did, so that only an alarm needs a control.
    splits_iterations: bool = False  # Whether the turns lie inside the declared iterations and their fixtures.
    percentile_seconds: float = 0  # The length of an unfrozen iteration after the turns, which gives the percentiles.

    @property
    def is_declared(self) -> bool:
        """Whether each fork runs as in JMH, with its declared iterations and its own heap."""
        return self.heap.own

    @property
    def total_seconds(self) -> float:
        """The length of a declared plan's iterations together, warm-up included."""
        return (self.warmup_iterations or 0) * (self.warmup_iteration_seconds or 0) + self.turns * self.turn_seconds

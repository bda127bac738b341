"""A simulated fork, which answers commands from its workload and moves the clock instead of running."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from benchwhy.jmh.driver.interface import Activity, ForkSettings, InterruptedIterationError, LaunchFacts
from benchwhy.jmh.driver.replies import Counters, IterationResult, Snapshot
from benchwhy.model.errors import FailureError
from dev.simulator.computer import SimulatedComputer
from dev.simulator.workloads import Iteration, Speed, Workload

_PATIENCE_SECONDS = 1.0
_COLLECTION_SECONDS = 0.05
_SNAPSHOT_SECONDS = 0.1
_TAIL_OVER_MEDIAN = 2


class _Command(NamedTuple):
    """An iteration that a fork has been told to run."""

    seconds: float
    repeat_for: float
    measured: bool
    follows_freeze: bool


@dataclass
class _Meter:
    workload: Workload
    threads: int

    def end_iteration(self) -> None:
        """The activity is the same in every iteration."""

    def activity(self, wall_nanos: float) -> Activity:
        workload = self.workload
        transfers = workload.transfers_a_second * wall_nanos / 1e9
        return Activity(self.threads * workload.cpu_demand + workload.helpers, transfers, workload.helpers, [])

    def close(self) -> None:
        """Nothing is open."""


@dataclass(eq=False)
class SimulatedFork:
    """A Fork. `neighbours` are the living forks of its case, with itself."""

    side: int
    launch: LaunchFacts
    settings: ForkSettings
    workload: Workload
    speed: Speed
    computer: SimulatedComputer
    neighbours: Collection["SimulatedFork"]
    was_interrupted: bool = False
    changes_cpus: bool = False  # Whether its worker changes places with the other side's.
    _is_frozen: bool = False
    _is_pinned: bool = False
    _has_snapshot: bool = False
    _age: float = 0
    _measured_age: float = 0
    _operations: float = 0
    _iterations: int = 0
    _samples: list[IterationResult] = field(default_factory=list)
    _command: _Command | None = None
    _started: float = 0  # When the work for the latest command began.
    _ends: float | None = None  # When it ends, once that has been worked out.
    _result: IterationResult | None = None

    def __post_init__(self) -> None:
        self._ends = self.computer.clock.now() + self.workload.start_seconds

    def answer_time(self) -> float:
        """Return when the answer to the latest command comes. By then the other forks have theirs."""
        if self._ends is None:
            assert self._command
            self._result = self._run(self._command)
            self._ends = self._started + self._result.wall_nanos / 1e9
        return self._ends

    def await_start(self) -> None:
        """Wait for the JVM's start."""
        self.computer.clock.wait_until(self.answer_time())

    def begin_iteration(
        self,
        seconds: float,
        *,
        measured: bool,
        repeat_for: float = 0,
        last: bool = False,  # noqa: ARG002 - A teardown takes no time.
        declared: bool = False,  # noqa: ARG002 - All threads have one speed, so both ways of scoring agree.
    ) -> None:
        """Note the command. A frozen fork begins when it is thawed."""
        self._command = _Command(seconds, repeat_for, measured, self._is_frozen)
        self._started = self.computer.clock.now()
        self._ends = None

    def await_iteration(self) -> IterationResult:
        """Wait for the iteration, and raise if the workload fails in it."""
        assert not self._is_frozen
        self.computer.clock.wait_until(self.answer_time())
        workload = self.workload
        fails_split = workload.fails_when_split and self.settings.splits_iterations
        if workload.is_killed_in_lane and len(self.computer.own_cpus) < self.computer.cpus:
            raise FailureError("killed-for-memory", name=f"The fork of {self.launch.side_name}")
        if (
            self._age > workload.fails_at
            or fails_split
            or (workload.is_exclusive and next(iter(self.neighbours)) is not self)
        ):
            failure = FailureError("threw", name=f"The fork of {self.launch.side_name}")
            failure.side = self.side
            raise failure
        if workload.needs_interrupt:
            self.was_interrupted = True
            if not self.settings.may_interrupt:
                raise InterruptedIterationError
        assert self._result
        return self._result

    def has_answered(self, seconds: float) -> bool:
        """Wait for the answer, up to so many seconds."""
        clock = self.computer.clock
        clock.wait_until(min(self.answer_time(), clock.now() + seconds))
        return self.answer_time() <= clock.now()

    def await_answer(self, has_answered: Callable[[float], bool]) -> None:
        """Wait without a watchdog, since no workload hangs."""
        while not has_answered(_PATIENCE_SECONDS):
            pass

    def counters(self) -> Counters:
        """Return the totals that follow from the fork's age and operations."""
        workload = self.workload
        heap = self.settings.heap
        allocated = self._operations * workload.allocated_bytes
        gc_seconds = self._age * workload.held_gc_share if heap.held else 0
        return Counters(
            jit_millis=1000 * min(self._age, workload.jit_seconds),
            gc_count=int(100 * gc_seconds),
            gc_millis=1000 * gc_seconds,
            allocated_bytes=allocated,
            ever_allocated_bytes=allocated,
            jmh_bytes=0,
            threads_started=self._iterations if workload.starts_threads else 0,
            threads_alive=self.launch.resolved.threads,
            heap_bytes=max(workload.heap_bytes, heap.initial_bytes or 0) + workload.heap_growth * self._age,
        )

    def labels(self) -> list[tuple[str, str]]:
        """Return none, since no workload has secondary results."""
        return []

    def percentiles(self) -> tuple[float, ...]:
        """Return percentiles in a fixed proportion to the mean of the measured calls since the last reading."""
        count = sum(each.all_operations for each in self._samples)
        mean = sum(each.members[1] for each in self._samples) / max(1, count)
        self._samples = []
        return count, mean, _TAIL_OVER_MEDIAN * mean

    def begin_collection(self) -> None:
        """Begin a collection of a fixed length."""
        self._ends = self.computer.clock.now() + _COLLECTION_SECONDS

    def retained_bytes(self) -> float:
        """Return what the operations have leaked."""
        self.computer.clock.wait_until(self.answer_time())
        return self._operations * self.workload.leaked_bytes

    def begin_snapshot(self) -> None:
        """Begin a snapshot of a fixed length."""
        self._ends = self.computer.clock.now() + _SNAPSHOT_SECONDS

    def await_snapshot(self) -> Snapshot:
        """Return the state and the uses that the workload has. Only its set-up draws random numbers."""
        self.computer.clock.wait_until(self.answer_time())
        workload = self.workload
        kinds = {
            "random": workload.input_noise and not self._has_snapshot,
            "shared": workload.transfers_a_second or workload.writes_files,
        }
        self._has_snapshot = True
        return Snapshot(
            checksums=dict.fromkeys(workload.varying, str(self._operations)),
            state_bytes=workload.state_bytes + int(self._operations * workload.leaked_bytes),
            uses={(kind, "simulated.Bench") for kind, is_used in kinds.items() if is_used},
            has_threads=bool(workload.helpers or workload.starts_threads),
        )

    def freeze(self) -> None:
        """Stop wanting a CPU."""
        self._is_frozen = True

    def thaw(self) -> None:
        """Begin an iteration that was asked for meanwhile."""
        self._is_frozen = False
        self._started = self.computer.clock.now()

    def set_affinity(self, *, pinned: bool) -> None:
        """Run on the first CPU, or else on the side's own."""
        self._is_pinned = pinned

    def is_compiling(self) -> bool:
        """Tell that no compilation outlasts an iteration."""
        return False

    def start_meter(self, *, cold: bool) -> _Meter:  # noqa: ARG002
        """Return a meter that reads the workload."""
        return _Meter(self.workload, self.launch.resolved.threads)

    def shut_down(self) -> None:
        """Exit at once."""

    def await_exit(self) -> None:
        """Wait for nothing."""

    def cpus_wanted(self, moment: float) -> float:
        """Return how many CPUs the fork wants at some moment of its latest command."""
        if self._is_frozen or (self._ends is not None and self._ends <= moment):
            return 0
        return self.launch.resolved.threads * self.workload.cpu_demand + self.workload.helpers

    def _run(self, command: _Command) -> IterationResult:
        workload = self.workload
        threads = self.launch.resolved.threads
        seconds = max(command.seconds, command.repeat_for)
        nanos = self.speed(Iteration(self._age, self._measured_age if command.measured else None, seconds))
        nanos *= 1 + min(1, workload.cpu_demand) * (self._slowdown(seconds) - 1)
        if command.follows_freeze:
            nanos *= workload.thawed_factor
        calls, timed_seconds = self._calls(seconds, nanos / 1e9)
        wall_seconds = timed_seconds + workload.iteration_overhead
        if not self._iterations:
            wall_seconds += workload.setup_seconds
        operations = calls * threads
        clocks = 1 if self.launch.mode == "thrpt" else threads
        repeats = max(1, command.repeat_for // (max(command.seconds, nanos / 1e9) + workload.iteration_overhead))
        members = (threads, 1e9 * timed_seconds * clocks, operations)
        result = IterationResult(1e9 * wall_seconds, repeats, operations, members, ())
        self._age += timed_seconds
        self._operations += operations
        self._iterations += 1
        if command.measured:
            self._measured_age += seconds
            self._samples.append(result)
        return result

    def _calls(self, seconds: float, call_seconds: float) -> tuple[int, float]:
        """Return the calls of one thread in an iteration, and their time. It ends neither in a call nor in a stall."""
        workload = self.workload
        stalls = (self._age + seconds) // workload.stall_period - self._age // workload.stall_period
        stalled_seconds = stalls * workload.stall_seconds
        calls = max(1, math.ceil((seconds - stalled_seconds) / call_seconds))
        return calls, calls * call_seconds + stalled_seconds

    def _slowdown(self, seconds: float) -> float:
        """Return the factor by which other programs, and the forks that run beside it, slow the fork."""
        computer = self.computer
        cpus = computer.own_cpus
        wanted = sum(fork.cpus_wanted(self._started) for fork in self.neighbours)
        crowding = max(1, wanted / len(cpus))
        own_cpu = cpus[0 if self._is_pinned else self.side % len(cpus)]
        slowdown = computer.slowdown(own_cpu, self._started, seconds)
        if self.changes_cpus:
            other_cpu = cpus[(1 - self.side) % len(cpus)]
            slowdown = (slowdown + computer.slowdown(other_cpu, self._started, seconds)) / 2
        return crowding * slowdown

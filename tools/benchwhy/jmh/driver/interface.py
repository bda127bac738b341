"""All that sampling knows of forks. JmhCase and JvmFork are the real ones, and tools/dev/simulator has others."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol, Self, TypeVar

from benchwhy.config.jmh_options import JmhOptions
from benchwhy.jmh.driver.catalog import Benchmark
from benchwhy.jmh.driver.declared import Iterations
from benchwhy.jmh.driver.replies import BenchmarkParams, Counters, IterationResult, Snapshot
from benchwhy.model.deadlocks import LockFinding
from benchwhy.model.findings import Metric
from benchwhy.model.plan import Heap
from benchwhy.system.computer import Computer

# When a fork's other threads are this busy, they, and not other programs, may be what keeps its worker waiting.
BUSY_HELPERS = 0.3


class LaunchFacts(Protocol):
    """What is known of one side of a case before a fork of it runs."""

    @property
    def side_name(self) -> str:
        """The side, as messages name it."""

    @property
    def benchmark(self) -> Benchmark:
        """What the benchmark's annotations declare."""

    @property
    def mode(self) -> str:
        """JMH's short name of the mode."""

    @property
    def options(self) -> JmhOptions:
        """The user's options for JMH."""

    @property
    def declared(self) -> Iterations:
        """The iterations that JMH would run."""

    @property
    def resolved(self) -> BenchmarkParams:
        """The other settings, as JMH resolves them. The first reading starts a JVM."""

    @property
    def depends_on_iteration_length(self) -> bool:
        """Whether a fixture or a collection runs around each iteration, so that the score depends on its length."""

    @property
    def collects_around_iterations(self) -> bool:
        """Whether JMH is given -gc true."""

    @property
    def largest_heap_bytes(self) -> int:
        """The size to which the heap can grow."""

    @property
    def user_heap_bytes(self) -> int | None:
        """The initial heap, if the benchmark or the user sets one."""

    @property
    def can_be_pinned(self) -> bool:
        """Whether a pinned worker still counts all processors."""

    @property
    def has_jmh_profilers(self) -> bool:
        """Whether JMH's own profilers are attached."""

    def flags(self, heap: Heap) -> list[str]:
        """Return the effective JVM flags."""


class Activity(NamedTuple):
    """What the operating system saw of a fork in some iterations."""

    cpu_demand: float | None  # The mean number of threads that ran or were ready to.
    transfers: float  # The reads and writes, apart from those of benchwhy's own commands.
    helpers_share: float  # The CPU time of all threads but the workers, as a part of the iterations' time.
    preempted: list[float]  # How long other programs kept a lone worker waiting in each iteration, if that is known.


class Meter(Protocol):
    """The recording of a fork's Activity."""

    def end_iteration(self) -> None:
        """Take a reading."""

    def activity(self, wall_nanos: float) -> Activity:
        """Return the activity so far, given how long the iterations took."""

    def close(self) -> None:
        """End the recording."""


class WrittenFiles(Protocol):
    """The result files that a fork writes from some moment on."""

    def exist(self) -> bool:
        """Tell whether it has written any."""

    def collect(self, pair_number: int) -> list[Metric]:
        """Keep the files with the run, and return the metrics in them."""


class Fork(Protocol):
    """A running JVM, which does one thing for each command. A wait raises if the fork fails or the deadline passes."""

    side: int
    was_interrupted: bool  # Whether JMH's timeout has interrupted a worker.

    @property
    def launch(self) -> LaunchFacts:
        """What the fork runs."""

    def await_start(self) -> None:
        """Wait until the fork is ready for the first iteration."""

    def begin_iteration(
        self, seconds: float, *, measured: bool, repeat_for: float = 0, last: bool = False, declared: bool = False
    ) -> None:
        """Start an iteration, repeated until `repeat_for` seconds have passed. The `last` one runs the teardown.

        A `declared` iteration is scored exactly as in JMH. A short turn has too few operations for that.
        """

    def await_iteration(self) -> IterationResult:
        """Wait for the iterations that were begun, and return their totals."""

    def has_answered(self, seconds: float) -> bool:
        """Wait up to so many seconds, and tell whether an answer has come."""

    def await_answer(self, has_answered: Callable[[float], bool]) -> None:
        """Wait under the watchdog, with a function that waits up to so many seconds for the answer."""

    def counters(self) -> Counters:
        """Read the JVM's counters."""

    def labels(self) -> list[tuple[str, str]]:
        """Return the kind (member, operations or events) and the name of each secondary result of an iteration."""

    def percentiles(self) -> tuple[float, ...]:
        """Return the number of samples since the last call, and their median and 99th percentile in nanoseconds."""

    def begin_collection(self) -> None:
        """Start a full collection. `retained_bytes` waits for it."""

    def retained_bytes(self) -> float:
        """Return what the collection left on the heap, or NaN if the JVM's flags forbade it."""

    def begin_snapshot(self) -> None:
        """Have an inspected fork take a snapshot. `await_snapshot` waits for it."""

    def await_snapshot(self) -> Snapshot:
        """Return the snapshot."""

    def freeze(self) -> None:
        """Stop every thread, and every process that the fork has started."""

    def thaw(self) -> None:
        """Let them run again."""

    def set_affinity(self, *, pinned: bool) -> None:
        """Pin or unpin the workers. Pinning a whole JVM would change its collector and pool sizes."""

    def is_compiling(self) -> bool:
        """Tell whether a compilation is under way. The JVM's own counter moves only when one ends."""

    def start_meter(self, *, cold: bool) -> Meter:
        """Begin to record the fork's activity. A `cold` fork is sent no command for that."""

    def shut_down(self) -> None:
        """Tell the JVM to exit."""

    def await_exit(self) -> None:
        """Wait briefly for the JVM to exit, so that the benchmark's shutdown hooks can run."""


ForkType = TypeVar("ForkType", bound=Fork)


class ForkSettings(NamedTuple):
    """How a fork starts."""

    heap: Heap
    # The most iterations of warm-up and of measurement that it will run, for a fixture that counts them.
    most_iterations: tuple[int, int] = (0, 0)
    # If not, an iteration that JMH's timeout interrupts raises InterruptedIterationError.
    may_interrupt: bool = True
    # In sample mode, whether the score is the time of all calls, and not the mean of the samples.
    scores_all_calls: bool = False
    # The rest need the agent.
    is_inspected: bool = False
    splits_iterations: bool = False  # Whether iteration fixtures run once for each declared length, and not each turn.
    seed: int | None = None  # The seed of the JDK's generators, in place of the clock.


class InterruptedIterationError(Exception):
    """JMH's timeout interrupted an iteration of a short plan, which has too many to wait for each timeout."""


class Driver(Protocol[ForkType]):
    """The source of one case's forks."""

    @property
    def launches(self) -> Sequence[LaunchFacts]:
        """The sides, base first."""

    @property
    def computer(self) -> Computer:
        """Where the forks run."""

    @property
    def has_same_jvm(self) -> bool:
        """Whether the sides' JVMs start alike. If not, how each sizes its heap is part of what is compared."""

    @property
    def lock_findings(self) -> list[LockFinding]:
        """The potential deadlocks that the forks have shown so far."""

    @property
    def has_agent(self) -> bool:
        """Whether forks can be inspected and seeded, and have their iterations split."""

    def new_seed(self) -> int:
        """Return a seed for the forks of one pair."""

    def only(self, side: int) -> Self:
        """Return a driver of one side."""

    def start(self, side: int, settings: ForkSettings) -> AbstractContextManager[ForkType]:
        """Start a fork. Leaving the block ends it and every process that it started."""

    def watch_files(self, fork: ForkType) -> WrittenFiles:
        """Begin to watch for the result files that the settings name."""

    def answered(self, forks: Sequence[ForkType], seconds: float) -> list[ForkType]:
        """Wait up to so many seconds for any of some forks to answer, and return those that have."""

    def swap_cpus(self, forks: Sequence[ForkType]) -> None:
        """Move each of two forks' lone, running workers to the other's CPU."""


def call_nanos(launch: LaunchFacts, nanos_per_operation: float) -> float:
    """Return how long one call of the benchmark takes. Throughput is that of all threads together."""
    threads = launch.resolved.threads if launch.mode == "thrpt" else 1
    return nanos_per_operation * launch.resolved.operations_a_call * threads

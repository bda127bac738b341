"""What a simulated benchmark declares, and how its forks behave."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Literal, NamedTuple

from benchwhy.jmh.driver.catalog import Benchmark

# A fork of the pilot, of a short plan or of a declared one.
ForkKind = Literal["pilot", "short", "declared"]


class Iteration(NamedTuple):
    """An iteration in a fork's life."""

    age: float  # The seconds of all iterations before it.
    measured_age: float | None  # The seconds of the measured ones among those, if it is measured itself.
    seconds: float


# The nanoseconds that an operation of one fork takes in an iteration, on a quiet machine.
Speed = Callable[[Iteration], float]


@dataclass(frozen=True)
class Workload:
    """How the forks of one side behave. A fork's age counts only the time in which it runs."""

    nanos: float = 1000  # The time of an operation in a warm fork.
    speeds: tuple[float, ...] = (1,)  # Factors of that, of which each fork draws one.
    fork_noise: float = 0.005  # The standard deviation of the log time between forks,
    turn_noise: float = 0.01  # and between iterations.
    input_noise: float = 0  # The standard deviation of the log time between random inputs.

    # The classes whose state changes from call to call. Only a workload that depends on no fork's age may have none.
    varying: tuple[str, ...] = ("Work",)
    state_bytes: int = 1 << 20

    start_seconds: float = 0.3  # Starting the JVM.
    setup_seconds: float = 0  # The set-up, in the first iteration.
    iteration_overhead: float = 0.0002  # Starting and stopping the threads of each iteration.
    jit_seconds: float = 0.5  # The age until which the JIT is busy, and operations are slower by
    cold_factor: float = 3

    growth: float = 0  # The part of `nanos` that each second of age adds.
    late_seconds: float = math.inf  # The age from which operations are slower by
    late_factor: float = 1
    stall_period: float = math.inf  # The seconds between two stalls,
    stall_seconds: float = 0  # and their length.
    thawed_factor: float = 1  # The factor of the time in a turn that follows a freeze, as under a rate limiter.

    cpu_demand: float = 1  # The part of the time in which a worker wants a CPU. It waits in the rest.
    helpers: float = 0  # The CPUs that its other threads keep busy.
    transfers_a_second: float = 0  # Reads and writes.
    starts_threads: bool = False

    allocated_bytes: float = 0  # For each operation,
    leaked_bytes: float = 0  # and how many of those stay.
    heap_bytes: int = 256 << 20  # The heap that a fork needs at least.
    heap_growth: float = 0  # The bytes by which it grows in each second.
    held_gc_share: float = 0  # The part of the time that collections take if the heap is kept small.

    is_exclusive: bool = False  # Whether it wants a port that no other fork may have.
    needs_interrupt: bool = False  # Whether only JMH's timeout ends an iteration.
    writes_files: bool = False
    fails_at: float = math.inf  # The age at which it throws.
    fails_when_split: bool = False  # Whether it throws if its turns lie inside its iterations.
    is_killed_in_lane: bool = False  # Whether the memory runs out when other cases run beside it.

    # How the forks of some kinds behave instead.
    by_kind: dict[ForkKind, "Workload"] = field(default_factory=dict)

    def new_speed(self, random: Random, _number: int) -> Speed:
        """Return the speed of a new fork, which has so many of its kind before it."""
        own = self.nanos * random.choice(self.speeds) * math.exp(random.gauss(0, self.fork_noise))

        def speed(iteration: Iteration) -> float:
            middle = iteration.age + iteration.seconds / 2
            nanos = own * (1 + self.growth * middle) * math.exp(random.gauss(0, self.turn_noise))
            if middle < self.jit_seconds:
                nanos *= self.cold_factor
            if middle > self.late_seconds:
                nanos *= self.late_factor
            return nanos

        return speed


@dataclass(frozen=True)
class SimulatedBenchmark:
    """One case: its declaration, and a workload for each side, base first."""

    sides: list[Workload]
    declaration: Benchmark = field(default_factory=lambda: Benchmark("simulated.Bench.run", "avgt"))
    params: dict[str, str] = field(default_factory=dict)
    threads: int = 1
    changes: list[str] = field(default_factory=lambda: ["Work.run"])  # The changed methods that it runs.

"""What the Java classes answer: a case's settings, a JVM's counters, and the result of an iteration."""

from typing import NamedTuple, Self

import msgspec

# The timeout of a benchmark that declares none.
JMH_TIMEOUT_SECONDS = 600


class BenchmarkParams(msgspec.Struct, frozen=True):
    """A case's settings after annotations, options and JMH's defaults, as BenchwhyHost.java writes them.

    `plan` is the form that a fork is sent. `processors` is the JVM's count, and `operations_a_call` is the warm-up's.
    """

    threads: int
    processors: int
    unit_nanos: float
    timeout_seconds: float
    operations_a_call: float
    timer_nanos: float = 0  # In sample mode, how long it takes to read the clock.
    plan: bytes = b""


class Counters(NamedTuple):
    """The JVM's totals since it started, and the size of its heap. The allocated bytes include `jmh_bytes`.

    `allocated_bytes` covers the live threads. `ever_allocated_bytes` also covers ended threads and the JVM's own, and
    is NaN on a JDK that cannot tell.
    """

    jit_millis: float
    gc_count: float
    gc_millis: float
    allocated_bytes: float
    ever_allocated_bytes: float
    jmh_bytes: float | None
    threads_started: float
    threads_alive: float
    heap_bytes: float


NO_COUNTERS = Counters(0, 0, 0, 0, 0, None, 0, 0, 0)


class Snapshot(NamedTuple):
    """The reply to INSPECT: the state that a benchmark can reach, and what it has used since the last snapshot."""

    checksums: dict[str, str]  # By the class that owns the state.
    state_bytes: int | None  # None if the state is too large, or cannot be read.
    uses: set[tuple[str, str]]  # The kind (random, shared or outside) and the class of each use of the JDK.
    has_threads: bool  # Whether threads are alive besides JMH's and the JVM's.

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read the lines of Inspector.java."""
        rows = [line.split("\t") for line in text.splitlines()]
        return cls(
            checksums={row[1]: row[2] for row in rows if row[0] == "state"},
            state_bytes=next((int(row[1]) for row in rows if row[0] == "bytes"), None),
            uses={(row[0], row[1]) for row in rows if row[0] not in {"state", "bytes", "thread"}},
            has_threads=any(row[0] == "thread" for row in rows),
        )


class IterationResult(NamedTuple):
    """The reply to WARM or MEASURE, as BenchwhyTally.java lays it out.

    `members` holds threads, nanoseconds and operations for each member, `secondary` threads and a value for each label.
    """

    wall_nanos: float
    iterations: float
    all_operations: float
    members: tuple[float, ...]
    secondary: tuple[float, ...]

    @property
    def nanos_per_operation(self) -> float:
        """Nanoseconds per operation, with a group's members weighted by their threads."""
        members = zip(self.members[::3], self.members[1::3], self.members[2::3], strict=True)
        weighted = sum(threads * nanos / max(count, 1e-9) for threads, nanos, count in members)
        return max(1e-9, weighted / sum(self.members[::3]))

    def by_total_time(self, timer_nanos: float) -> Self:
        """Return a lone worker's result with the time of all its calls, each timed as a sample would be."""
        nanos = self.wall_nanos + timer_nanos * self.all_operations
        return self._replace(members=(1, nanos, self.all_operations))

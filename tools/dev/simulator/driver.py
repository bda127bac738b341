"""The source of a simulated benchmark's forks."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from typing import NamedTuple, Self

from benchwhy.config.jmh_options import JmhOptions
from benchwhy.jmh.driver import declared
from benchwhy.jmh.driver.catalog import Benchmark, Defaults
from benchwhy.jmh.driver.declared import Iterations
from benchwhy.jmh.driver.interface import ForkSettings
from benchwhy.jmh.driver.replies import JMH_TIMEOUT_SECONDS, BenchmarkParams
from benchwhy.model.deadlocks import LockFinding
from benchwhy.model.findings import Metric
from benchwhy.model.plan import Heap
from dev.simulator.computer import SimulatedComputer
from dev.simulator.fork import SimulatedFork
from dev.simulator.workloads import ForkKind, SimulatedBenchmark, Speed


class SimulatedLaunch(NamedTuple):
    """The LaunchFacts of one side."""

    side_name: str
    benchmark: Benchmark
    mode: str
    options: JmhOptions
    declared: Iterations
    resolved: BenchmarkParams
    depends_on_iteration_length: bool
    user_heap_bytes: int | None = None
    can_be_pinned: bool = True
    has_jmh_profilers: bool = False
    collects_around_iterations: bool = False
    largest_heap_bytes: int = 4 << 30

    def flags(self, _heap: Heap) -> list[str]:
        """Return no flags, since there is no JVM."""
        return []


class _Files(NamedTuple):
    are_written: bool

    def exist(self) -> bool:
        return self.are_written

    def collect(self, _pair_number: int) -> list[Metric]:
        return []


@dataclass
class SimulatedDriver:
    """A Driver. `started` has the side and the kind of each fork so far."""

    benchmark: SimulatedBenchmark
    computer: SimulatedComputer
    random: Random
    options: JmhOptions = field(default_factory=JmhOptions)
    has_same_jvm: bool = True
    has_agent: bool = True
    lock_findings: list[LockFinding] = field(default_factory=list)
    started: list[tuple[int, ForkKind]] = field(default_factory=list)
    _alive: list[SimulatedFork] = field(default_factory=list)

    @cached_property
    def launches(self) -> list[SimulatedLaunch]:
        """The sides, which have one declaration."""
        own = self.benchmark.declaration
        iterations = declared.iterations(own, own.mode, self.options, Defaults())
        resolved = BenchmarkParams(self.benchmark.threads, self.computer.cpus, 1, JMH_TIMEOUT_SECONDS, 1)
        facts = (own, own.mode, self.options, iterations, resolved, own.iteration_fixture)
        largest_heap = self.computer.describe().memory_bytes // 4
        return [
            SimulatedLaunch(name, *facts, largest_heap_bytes=largest_heap)
            for name in side_names(len(self.benchmark.sides))
        ]

    def new_seed(self) -> int:
        """Return the case's next random number."""
        return self.random.getrandbits(63)

    def only(self, side: int) -> Self:
        """Return a driver of one side, on the same computer."""
        alone = replace(self, benchmark=replace(self.benchmark, sides=[self.benchmark.sides[side]]), started=[])
        alone.launches = [self.launches[side]]
        return alone

    @contextmanager
    def start(self, side: int, settings: ForkSettings) -> Iterator[SimulatedFork]:
        """Start a fork of the workload that its side has for its kind."""
        kind = _kind(settings)
        workload = self.benchmark.sides[side]
        workload = workload.by_kind.get(kind, workload)
        speed = workload.new_speed(self.random, self.started.count((side, kind)))
        if workload.input_noise:
            inputs = self.random if settings.seed is None else Random(settings.seed)
            speed = _scaled(speed, math.exp(inputs.gauss(0, workload.input_noise)))
        fork = SimulatedFork(side, self.launches[side], settings, workload, speed, self.computer, self._alive)
        self.started.append((side, kind))
        self._alive.append(fork)
        try:
            yield fork
        finally:
            self._alive.remove(fork)

    def watch_files(self, fork: SimulatedFork) -> _Files:
        """Return whether the workload writes files. They hold no metrics."""
        return _Files(fork.workload.writes_files)

    def answered(self, forks: Sequence[SimulatedFork], seconds: float) -> list[SimulatedFork]:
        """Move the clock to the first answer, or by so many seconds."""
        clock = self.computer.clock
        clock.wait_until(min(clock.now() + seconds, *(fork.answer_time() for fork in forks)))
        return [fork for fork in forks if fork.answer_time() <= clock.now()]

    def swap_cpus(self, forks: Sequence[SimulatedFork]) -> None:
        """Have the forks feel each other's CPUs from now on."""
        for fork in forks:
            fork.changes_cpus = True


def side_names(count: int) -> list[str]:
    """Return the names of one side or two."""
    return ["base", "head"][-count:]


def _scaled(speed: Speed, factor: float) -> Speed:
    return lambda iteration: factor * speed(iteration)


def _kind(settings: ForkSettings) -> ForkKind:
    """Tell a fork's kind from its settings. Only a pilot does not know its iterations beforehand."""
    if settings.heap.own:
        return "declared"
    return "short" if any(settings.most_iterations) else "pilot"

"""A simulated machine: its clock, its CPUs, and the other programs that slow them."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from itertools import accumulate
from typing import Any

import numpy as np

from benchwhy.model.machine import Machine
from benchwhy.system import lanes
from benchwhy.system.clock import Clock, OutOfTimeError
from benchwhy.system.computer import Computer
from benchwhy.system.lanes import Lanes, Result

_STEP_SECONDS = 0.05
# The noise repeats after about an hour.
_STEPS = 1 << 16
# How long a CPU keeps its speed.
_CORRELATION_SECONDS = 2
_MOMENT_SECONDS = 1e-6


class SimulatedClock(Clock):
    """A clock that moves only when something waits."""

    def __init__(self) -> None:
        super().__init__()
        self._seconds = 0.0

    def now(self) -> float:
        """Return the simulated seconds so far."""
        return self._seconds

    def sleep(self, seconds: float) -> None:
        """Move the clock on."""
        self._seconds += seconds

    def set(self, moment: float) -> None:
        """Move the clock to any moment. The steps of several lanes are simulated one after the other."""
        self._seconds = moment

    def wait_until(self, moment: float) -> None:
        """Move the clock on to a moment, or raise just after the deadline, as a wait for a process does."""
        latest = self._seconds + self.seconds_left() + _MOMENT_SECONDS
        self._seconds = max(self._seconds, min(moment, latest))
        self.check()


class _SimulatedLanes(Lanes[Result]):
    """Lanes whose steps run to their end as they are started, and are then held back until that moment has come."""

    def __init__(self, computer: "SimulatedComputer", most: int | None) -> None:
        super().__init__(computer.lane_cpus(most), computer.free_memory(), computer.clock)
        self._computer = computer
        self._ends: dict[Future[Result], float] = {}

    def _launch(self, work: Callable[[], Result], cpus: Sequence[int]) -> Future[Result]:
        computer = self._computer
        start = computer.clock.now()
        step = Future[Result]()
        computer.own_cpus = cpus
        try:
            step.set_result(work())
        except OutOfTimeError as error:
            step.set_exception(error)
        computer.own_cpus = range(computer.cpus)
        self._ends[step] = computer.clock.now()
        computer.clock.set(start)
        return step

    def _await_any(self, steps: Sequence[Future[Result]]) -> Future[Result]:
        first = min(steps, key=self._ends.__getitem__)
        self._computer.clock.set(self._ends.pop(first))
        return first


class SimulatedComputer(Computer):
    """A machine on which the log of each CPU's speed wanders by itself, with `noise` as its standard deviation."""

    clock: SimulatedClock

    def __init__(self, cpus: int = 2, memory_bytes: int = 16 << 30, noise: float = 0.1, seed: int = 0) -> None:
        self.clock = SimulatedClock()
        self.cpus = cpus
        self.own_cpus: Sequence[int] = range(cpus)  # Those of the step that is being simulated.
        self._machine = Machine("Simulation", "Simulated processor", cpus, memory_bytes)
        kept = math.exp(-_STEP_SECONDS / _CORRELATION_SECONDS)
        shocks = np.random.default_rng(seed).normal(0, noise * math.sqrt(1 - kept**2), _STEPS)
        logs = accumulate(shocks.tolist(), lambda before, shock: kept * before + shock)
        slowdowns = np.exp(list(logs))
        self._totals: list[float] = [0, *np.cumsum(slowdowns).tolist()]

    def describe(self) -> Machine:
        """Return the number of CPUs and the memory."""
        return self._machine

    def free_memory(self) -> int:
        """Return all memory."""
        return self._machine.memory_bytes

    def lane_cpus(self, most: int | None) -> list[list[int]]:
        """Return the CPUs of each lane."""
        return lanes.divided([[cpu] for cpu in range(self.cpus)], self.cpus, most)

    def lanes(self, most: int | None) -> Lanes[Any]:
        """Return lanes that do not disturb each other."""
        return _SimulatedLanes(self, most)

    def exclusive(self) -> AbstractContextManager[None]:
        """Take no lock, since no other run uses this machine."""
        return nullcontext()

    def slowdown(self, cpu: int, start: float, seconds: float) -> float:
        """Return the factor by which other programs slow a CPU, on average over some time."""
        first = int(start / _STEP_SECONDS) + cpu * _STEPS // self.cpus
        steps = int(seconds / _STEP_SECONDS) + 1
        return (self._total(first + steps) - self._total(first)) / steps

    def _total(self, steps: int) -> float:
        rounds, rest = divmod(steps, _STEPS)
        return rounds * self._totals[-1] + self._totals[rest]

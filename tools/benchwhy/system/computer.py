"""The computer on which benchmarks are measured. A simulation passes in another."""

from contextlib import AbstractContextManager
from typing import Any

from benchwhy.model.machine import Machine
from benchwhy.system import lanes, machine
from benchwhy.system.clock import SYSTEM_CLOCK, Clock
from benchwhy.system.lanes import Lanes


class Computer:
    """The clock, the CPUs and the memory of this process's machine."""

    clock: Clock = SYSTEM_CLOCK

    def describe(self) -> Machine:
        """Return the facts that a report records."""
        return machine.describe()

    def free_memory(self) -> int:
        """Return how many bytes the forks may take."""
        return machine.free_memory()

    def lane_cpus(self, most: int | None) -> list[list[int]]:
        """Return the CPUs of each lane."""
        return lanes.divided(machine.cores(), self.describe().cpus, most)

    def lanes(self, most: int | None) -> Lanes[Any]:
        """Return the machine's lanes, of which there are at `most` so many."""
        return Lanes(self.lane_cpus(most), self.free_memory(), self.clock)

    def exclusive(self) -> AbstractContextManager[None]:
        """Keep other runs from measuring during a block."""
        return machine.exclusive()


THIS_COMPUTER = Computer()

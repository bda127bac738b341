"""The computer on which benchmarks are measured. A simulation passes in another."""

from contextlib import AbstractContextManager

from benchwhy.model.machine import Machine
from benchwhy.system import machine
from benchwhy.system.clock import SYSTEM_CLOCK, Clock


class Computer:
    """The clock, the CPUs and the memory of this process's machine."""

    clock: Clock = SYSTEM_CLOCK

    def describe(self) -> Machine:
        """Return the facts that a report records."""
        return machine.describe()

    def free_memory(self) -> int:
        """Return how many bytes the forks may take."""
        return machine.free_memory()

    def exclusive(self) -> AbstractContextManager[None]:
        """Keep other runs from measuring during a block."""
        return machine.exclusive()


THIS_COMPUTER = Computer()

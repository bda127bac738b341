"""The machine that a run was measured on."""

from msgspec import Struct


class Machine(Struct, frozen=True):
    """Where a run was measured. `cpus` and `memory_bytes` are what a container allows."""

    system: str
    processor: str
    cpus: float
    memory_bytes: int

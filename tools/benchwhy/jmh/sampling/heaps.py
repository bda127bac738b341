"""The heaps with which the sides of a short plan start."""

from collections.abc import Sequence

from msgspec import structs

from benchwhy.jmh.driver.interface import LaunchFacts
from benchwhy.model.plan import Heap


def for_sizes(sizes: Sequence[int], *, held: bool, has_same_jvm: bool) -> Heap:
    """Return the heap for sides that have needed these sizes. Sides with different JVMs each keep their own."""
    if has_same_jvm:
        return Heap(max(sizes), held)
    return Heap(sizes[-1], held, base_bytes=sizes[0])


def by_side(heap: Heap, sides: int) -> list[Heap]:
    """Return each side's heap, base first."""
    base = structs.replace(heap, initial_bytes=heap.base_bytes or heap.initial_bytes)
    return [base] * (sides - 1) + [heap]


def jvm_flags(launches: Sequence[LaunchFacts], heap: Heap) -> list[list[str]]:
    """Return each side's effective JVM flags."""
    return [launch.flags(own) for launch, own in zip(launches, by_side(heap, len(launches)), strict=True)]

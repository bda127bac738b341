"""The probe for a leak: full collections between a few further iterations.

It comes after the measurement. Before it, the collections would compact and shrink a heap that JMH leaves alone.
"""

import math
from collections.abc import Generator
from itertools import pairwise

from benchwhy.jmh.driver.interface import Fork

_STEPS = 3
# The iterations that a probe adds to the measured ones: its steps, and one for the teardown.
ITERATIONS = _STEPS + 1
_STEP_SECONDS = 0.25
# What JMH, the JIT and lazy set-up leave on the heap in a step is well below this.
_LEAST_GROWTH_BYTES = 4096


def retained_growth(fork: Fork) -> Generator[None, None, float | None]:
    """Return the bytes that each operation leaves on the heap: 0 unless it keeps growing, or None if unknown."""
    retained = []
    operations = 0.0
    for step in range(_STEPS + 1):
        if step:
            fork.begin_iteration(_STEP_SECONDS, measured=True)
            yield
            operations += fork.await_iteration().all_operations
        fork.begin_collection()
        yield
        retained.append(fork.retained_bytes())
        if math.isnan(retained[-1]):
            return None
        # What is kept in batches can skip a step. A queue's contents go down as well as up.
        growths = [after - before for before, after in pairwise(retained)]
        steps_without_growth = sum(growth < _LEAST_GROWTH_BYTES for growth in growths)
        if steps_without_growth > 1 or min(growths, default=0) < -_LEAST_GROWTH_BYTES:
            return 0
    return (retained[-1] - retained[0]) / max(1, operations)

"""Noisy neighbours, which is what "under load" means.

Two processes copy buffers of 64 MB. Each works and rests by turns, for random times of 0.1 to 1.5 s.
"""

import multiprocessing
import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager

_PROCESSES = 2
_BYTES = 64 << 20
_BURST_SECONDS = (0.1, 1.5)


@contextmanager
def bursty() -> Iterator[None]:
    """Keep the machine busy and idle by turns, for random lengths of time."""
    neighbours = [multiprocessing.Process(target=_copy, daemon=True) for _ in range(_PROCESSES)]
    for neighbour in neighbours:
        neighbour.start()
    try:
        yield
    finally:
        for neighbour in neighbours:
            neighbour.kill()
            neighbour.join()


def _copy() -> None:
    source, target = bytearray(os.urandom(_BYTES)), bytearray(_BYTES)
    while (parent := multiprocessing.parent_process()) and parent.is_alive():
        end = time.monotonic() + random.uniform(*_BURST_SECONDS)
        while time.monotonic() < end:
            target[:] = source
        time.sleep(random.uniform(*_BURST_SECONDS))

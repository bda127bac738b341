"""What `diff` costs on large result files.

Two seeded files in JMH's layout have 5,000 cases, and then 50,000. Each case has 10 forks of 50 iterations, with 1% of
noise between forks and 2% within them. One case in a hundred is 20% slower in the head, and only those should be
flagged. The time and the peak memory are those of the whole command.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dev.benchmark.lab import Lab
from dev.scratch import BENCHWHY, report_in

_CASES = (5_000, 50_000)
_FORKS, _ITERATIONS, _SIZES = 10, 50, 5
# One case in this many is a fifth slower in the head.
_PLANTED = 100


def measure(lab: Lab, _rounds: int) -> Iterator[str]:
    """Time the whole command, and take its peak memory from the kernel."""
    for cases in _CASES:
        files = [lab.folder / f"{side}-{cases}.json" for side in ("base", "head")]
        for seed, file in enumerate(files):
            _write(file, cases, seed)
        output, size, start = lab.folder / f"diff-{cases}", files[0].stat().st_size, time.monotonic()
        argv = [*BENCHWHY, "diff", "--base", str(files[0]), "--head", str(files[1]), "--output", str(output)]
        with subprocess.Popen(argv, stdout=subprocess.DEVNULL) as process:
            _, _, usage = os.wait4(process.pid, 0)
        seconds, peak = time.monotonic() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        flagged = sum(case["verdict"] in {"slower", "faster"} for case in report_in(output)["cases"])
        for file in files:
            file.unlink()
        yield (
            f"{cases} cases, {size / 1e6:.0f} MB a file: {seconds:.1f} s, {peak / 1e6:.0f} MB;"
            f" {flagged} flagged, {cases // _PLANTED} planted"
        )


def _write(file: Path, cases: int, seed: int) -> None:
    """The layout is JMH's, with a line for every value."""
    rng = np.random.default_rng(seed)
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", encoding="utf-8") as stream:
        for at in range(cases):
            size = 10 ** (at % _SIZES)
            cost = size * (1.2 if seed and at % _PLANTED == 0 else 1)
            raw = cost * rng.lognormal(0, 0.01, (_FORKS, 1)) * rng.lognormal(0, 0.02, (_FORKS, _ITERATIONS))
            entry = {
                "benchmark": f"dev.benchwhy.Suite{at // _SIZES}.run",
                "mode": "avgt",
                "threads": 1,
                "params": {"size": str(size)},
                "primaryMetric": {"score": raw.mean(), "scoreUnit": "us/op", "rawData": raw.tolist()},
            }
            stream.write(("," if at else "[") + json.dumps([entry], indent=4)[1:-2])
        stream.write("\n]\n")

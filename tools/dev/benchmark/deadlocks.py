"""What the lock-order agent costs beside go-deadlock, and how soon the watchdog reports.

The cost is in the millions of uncontended locks that one thread takes and releases in a second, over 3 forks, with
tracking on and off. The same locks are used again and again. A new pair of objects costs the agent more, since it must
record their order.

The watchdog has a timeout of 5 s. In each round two threads deadlock, and log when they do. The time runs from then to
the end of the command.
"""

import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchwhy.deadlock.agent import SWITCH
from dev.benchmark.lab import Lab
from dev.scratch import BENCHWHY, ROOT, Scratch, report_in

_TIMEOUT_SECONDS = 5


def tracking(lab: Lab, _rounds: int) -> Iterator[str]:
    """Count uncontended lock operations on one thread, with tracking on and off."""
    go = Scratch.copy_of(ROOT / "examples/go-locking", lab.folder / "go").folder
    for tool, project, selector in (
        ("agent", lab.project, r"LockBenchmark\.[a-z]"),
        ("go-deadlock", go, "BenchmarkLock"),
    ):
        on, off = (_cases(project, lab.folder / f"{tool}-{switch}", selector, switch) for switch in ("true", "false"))
        for tracked, plain in zip(on, off, strict=True):
            name = " ".join([tool, tracked["benchmark"].rpartition(".")[2], *map("=".join, tracked["params"].items())])
            yield f"{name:36}{_millions(tracked):7.2f} million a second tracked, {_millions(plain):6.1f} untracked"


def watchdog(lab: Lab, rounds: int) -> Iterator[str]:
    """Time a deadlock from its start to the end of the command that reports it."""
    seconds = []
    for number in range(rounds):
        output = lab.folder / f"watchdog-{number}"
        flags = ("--benchmark", "Crossed", "--deadlock-timeout", str(_TIMEOUT_SECONDS), "--output", str(output))
        subprocess.run([*BENCHWHY, "run", *flags], cwd=lab.project, capture_output=True, check=False)
        seconds.append(time.time() - int((output / "logs/case-1.log").read_text().split()[0]) / 1000)
        if report_in(output)["cases"][0]["hang"]["kind"] != "deadlock":
            raise RuntimeError(f"{output} reports no deadlock")
    yield f"Timeout {_TIMEOUT_SECONDS} s: a deadlock is reported after {min(seconds):.1f} to {max(seconds):.1f} s"


def _cases(project: Path, output: Path, selector: str, switch: str) -> list[dict[str, Any]]:
    flags = ("--benchmark", selector, "--forks", "3", "--measure", "1", "--output", str(output))
    env = os.environ | {SWITCH: switch}
    subprocess.run([*BENCHWHY, "run", *flags], cwd=project, env=env, capture_output=True, check=True)
    return list(report_in(output)["cases"])


def _millions(case: dict[str, Any]) -> float:
    printed = (metric["score"] for metric in case.get("metrics", []) if metric["name"] == "locks/s")
    return float(next(printed, case["score"])) / 1e6

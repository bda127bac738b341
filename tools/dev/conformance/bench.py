"""benchwhy run on a project as a user would, with each run kept in a folder."""

import math
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchwhy.store import run_store
from dev.scratch import BENCHWHY, report_in


@dataclass
class Trial:
    """The folder for the runs, the pattern that selects cases, and the cases about which benchwhy was wrong."""

    folder: Path
    only: str = ""
    wrong: list[str] = field(default_factory=list)

    def includes(self, name: str) -> bool:
        """Tell whether a case is to be run."""
        return re.search(self.only, name) is not None


def classpath(project: Path) -> str:
    """Build a project, and return its benchmarks' class path."""
    return subprocess.check_output([*BENCHWHY, "build"], cwd=project, text=True).strip()


def compare(project: Path, output: Path, *flags: str) -> dict[str, Any]:
    """Return the one case of a comparison with default settings. A finished run in `output` is not repeated."""
    if not (run_store.is_run(output) and run_store.load(output).finished):
        argv = [*BENCHWHY, "compare", "--resume", str(output), *flags]
        done = subprocess.run(argv, cwd=project, capture_output=True, text=True, check=False)
        if not (output / "report.json").exists():
            raise RuntimeError(f"benchwhy exited with {done.returncode}:\n{done.stderr}")
    report = report_in(output)
    [case] = report["cases"]
    return dict(case, took=report["seconds"], exit_status=report.get("status", 0))


def change(compared: dict[str, Any]) -> float:
    """Return the change in a case or a metric, or NaN if the budget ended before it had two pairs."""
    return float(compared["change"]["estimate"]) if "change" in compared else math.nan


def described(case: dict[str, Any]) -> str:
    """Return a case's verdict, its run's exit status, and how it was measured."""
    plan = case.get("plan", {})
    way = f"{plan.get('schedule', ''):9}{plan.get('reason', ''):18}"
    return f"{case['verdict']:13}status {case['exit_status']}  {way}{case['took']:4.0f} s"

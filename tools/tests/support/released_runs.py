"""The runs and histories that version 0.1.0 stored, and a quick way to open them through the command line."""

import contextlib
import io
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from benchwhy.cli import main
from tests.support import TESTS

RELEASED = TESTS / "released"
# Each stored run, and the exit status of `report` on it. The folder `shards` has two runs, which `report` merges.
STATUSES = {
    "bisect": 3,
    "compare": 5,
    "deadlock": 4,
    "diff": 3,
    "explain": 0,
    "failed-build": 4,
    "failed-case": 4,
    "interrupted": 4,
    "interrupted-early": 4,
    "interrupted-jmh": 4,
    "one-sided": 4,
    "profile-cpu": 0,
    "profile-gc": 0,
    "report": 0,
    "run": 0,
    "scale": 3,
    "scale-one": 0,
    "shards": 3,
}


@dataclass(frozen=True)
class Outcome:
    status: int
    printed: str
    folder: Path

    @property
    def report(self):
        return read_report(self.folder)


def read_report(folder):
    return json.loads((folder / "report.json").read_bytes())


def run_task(cwd, task, *arguments):
    """Run a task in this process, with its output in a new folder below `cwd`."""
    folder, printed, status = cwd.resolve() / "output", io.StringIO(), 0
    argv = ["benchwhy", task, "--output", str(folder), *map(str, arguments)]
    with patch.object(sys, "argv", argv), contextlib.chdir(cwd), contextlib.redirect_stdout(printed):
        try:
            main()
        except SystemExit as stop:
            status = stop.code
    return Outcome(status, printed.getvalue(), folder)

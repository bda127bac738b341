"""The runs and histories that releases stored, and a quick way to open them through the command line."""

import contextlib
import io
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import pytest

from benchwhy.cli import main
from tests.support import TESTS

RELEASED = TESTS / "released"
# Each run of 0.1.0, and the exit status of `report` on it. The folder `shards` has two runs, which `report` merges.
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


def differences(old, new, path=""):
    """Yield the places at which a later report lacks, or has changed, what an earlier one had."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from differences(value, new[key], f"{path}.{key}")
            else:
                yield f"{path}.{key}: {value!r} is missing"
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from differences(before, after, f"{path}[{index}]")
    elif new != (pytest.approx(old) if isinstance(old, float) else old):
        yield f"{path}: {old!r} became {new!r}"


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

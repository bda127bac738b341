"""The runs in runs/, and how each is measured on a copy of the sample."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchwhy.model.errors import Status
from dev.demo import EDITS, SLOWER
from dev.scratch import BENCHWHY, SAMPLE, Scratch, report_in

RUNS = Path(__file__).parent / "runs"
LIST = ("list",)
COMPARE = ("compare",)
EXPLAIN = ("explain", "--benchmark", SLOWER)
_DEADLOCKING = Path(__file__).with_name("TransferBenchmark.java")


def measure_tutorial() -> None:
    """Follow the tutorial, and store its runs. The old ones stay unless the new ones show what its text says."""
    with tempfile.TemporaryDirectory(prefix="benchwhy-tutorial-") as folder:
        scratch = Scratch.copy_of(SAMPLE, Path(folder))
        listing = _printed(scratch, LIST, Status.FINE)
        scratch.edit(EDITS)
        edit = scratch.git("diff", "--no-color", "--no-ext-diff", "--unified=0")
        comparison = _run(scratch, COMPARE, Status.SLOWER)
        _check_verdicts(comparison)
        explanation = _run(scratch, EXPLAIN, Status.FINE)
        _check_suspect(explanation)

        _store(scratch, comparison, "compare")
        _store(scratch, explanation, "explain")
        (RUNS / "list.txt").write_text(listing, encoding="utf-8")
        (RUNS / "edit.diff").write_text(edit + "\n", encoding="utf-8")


def measure_deadlock() -> None:
    """Add a benchmark that deadlocks to the sample, and store its run."""
    with tempfile.TemporaryDirectory(prefix="benchwhy-deadlock-") as folder:
        scratch = Scratch.copy_of(SAMPLE, Path(folder))
        shutil.copy(_DEADLOCKING, scratch.folder / "jmh/src/main/java/dev/benchwhy/sample/bench")
        arguments = ("run", "--benchmark", _DEADLOCKING.stem, "--deadlock-timeout", "5s")
        _store(scratch, _run(scratch, arguments, Status.FAILED), "deadlock")


def _store(scratch: Scratch, run: Path, name: str) -> None:
    """Keep the raw data of a run, with its paths made relative to the copy of the sample."""
    raw = RUNS / name / "raw"
    shutil.rmtree(raw, ignore_errors=True)
    raw.mkdir(parents=True)
    for file in run.glob("raw/*.json"):
        text = file.read_text(encoding="utf-8").replace(f"{scratch.folder.resolve()}/", "")
        (raw / file.name).write_text(text, encoding="utf-8")


def _printed(scratch: Scratch, arguments: Sequence[str], expected: Status) -> str:
    """Run a task, and return its standard output."""
    done = subprocess.run([*BENCHWHY, *arguments], cwd=scratch.folder, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != expected:
        sys.exit(f"{done.stdout}\n`benchwhy {arguments[0]}` exited with {done.returncode}, not {expected}.")
    return done.stdout


def _run(scratch: Scratch, arguments: Sequence[str], expected: Status) -> Path:
    """Run a task that measures, and return the folder of its run."""
    print(_printed(scratch, arguments, expected), flush=True)
    [folder] = scratch.folder.glob(f".benchwhy/{arguments[0]}-*")
    return folder


def _check_verdicts(comparison: Path) -> None:
    for case in report_in(comparison)["cases"]:
        expected = "slower" if case["benchmark"].endswith(SLOWER) else "not-reached"
        if case["verdict"] != expected:
            sys.exit(f"The tutorial needs {case['benchmark']} to be {expected}, but it is {case['verdict']}.")


def _check_suspect(explanation: Path) -> None:
    headline = (explanation / "report.md").read_text(encoding="utf-8").partition("\n")[0]
    if "LineParser.parse" not in headline:
        sys.exit(f"The tutorial needs LineParser.parse to be named, but the report begins: {headline}")

"""`nox -s kills`: ends comparisons at seeded random moments, checks what is left, and resumes each."""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchwhy.model.errors import Status, UserError
from benchwhy.store import run_store
from dev.scratch import BENCHWHY, SAMPLE, Scratch, report_in

_PAIRS = 2
_FLAGS = ("--base", "main", "--benchmark", "route", "--pairs", str(_PAIRS), "--warmup", "0.1", "--measure", "0.3")
_SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# One run in so many has a build to do, and so may be killed in it.
_BUILDING = 5
_GRACE_SECONDS = 5
_MARK = "BENCHWHY_KILLED_RUN"


def main() -> None:
    """Exit with the faults, if there are any."""
    parser = argparse.ArgumentParser("nox -s kills --")
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    for number in (signal.SIGINT, signal.SIGHUP):  # A child would go on ignoring what this process ignores.
        signal.signal(number, signal.default_int_handler)
    rng, faulty = random.Random(arguments.seed), 0
    with tempfile.TemporaryDirectory(prefix="benchwhy-kills-") as name:
        folder = Path(name)
        os.environ["BENCHWHY_CACHE"] = str(folder / "cache")
        project = Scratch.copy_of(SAMPLE, folder / "project").folder
        seconds = {building: _whole_run(project, folder / f"whole-{building}") for building in (True, False)}
        for run in range(1, arguments.runs + 1):
            if building := run % _BUILDING == 0:
                (project / "edit.txt").write_text(str(run))
            # The end is left out, so that a quick run is still there to be killed.
            ending, moment = rng.choice(_SIGNALS), rng.uniform(0, 0.9 * seconds[building])
            had, faults = _kill_and_resume(project, folder / f"run-{run}", ending, moment)
            print(f"{run:3} {ending.name:8} at {moment:4.1f} s, {had}: {'; '.join(faults) or 'resumed'}", flush=True)
            faulty += bool(faults)
    print(f"{arguments.runs - faulty} of {arguments.runs} runs left no process and nothing unreadable, and resumed.")
    sys.exit(bool(faulty))


def _command(output: Path) -> list[str]:
    return [*BENCHWHY, "compare", "--all", "--allow-undecided", *_FLAGS, "--turn", "10ms", "--output", str(output)]


def _whole_run(project: Path, output: Path) -> float:
    start = time.monotonic()
    subprocess.run(_command(output), cwd=project, capture_output=True, check=True)
    return time.monotonic() - start


def _kill_and_resume(project: Path, output: Path, ending: signal.Signals, moment: float) -> tuple[str, list[str]]:
    env, quiet = os.environ | {_MARK: str(output)}, subprocess.DEVNULL
    with subprocess.Popen(_command(output), cwd=project, env=env, stdout=quiet, stderr=quiet) as run:
        time.sleep(moment)
        run.send_signal(ending)
    _, left = psutil.wait_procs(_descendants(output), _GRACE_SECONDS)
    faults = [f"process {each.pid} is left" for each in left if each in _descendants(output)]
    try:
        if not run_store.is_run(output):
            run_store.check_unused(output)
        before = (
            [trial for case in run_store.load(output).cases for trial in case.evidence.trials]
            if run_store.is_run(output)
            else None
        )
    except UserError as error:
        return "unreadable", [*faults, str(error)]
    if before is not None and ending != signal.SIGKILL and not (output / "report.json").exists():
        faults.append("there is no report")
    done = subprocess.run([*_command(output), "--resume"], cwd=project, capture_output=True, text=True, check=False)
    if done.returncode != Status.FINE or not report_in(output)["finished"]:
        faults.append(f"it did not resume: {done.stderr}")
    elif len(after := run_store.load(output).cases[0].evidence.trials) != _PAIRS or after[: len(before or [])] != (
        before or []
    ):
        faults.append("its pairs were not kept")
    return "no run yet" if before is None else f"{len(before)} of {_PAIRS} pairs", faults


def _descendants(output: Path) -> list[psutil.Process]:
    """An orphan has lost its parent, but not its environment."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            found += [process] * (process.environ().get(_MARK) == str(output))
    return found


if __name__ == "__main__":
    main()

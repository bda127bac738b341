"""Runs that are interrupted leave no process behind, and resume."""

import os
import signal
import subprocess

import psutil
import pytest

from benchwhy.store import run_store
from dev.scratch import BENCHWHY, report_in
from tests.support.background_run import started, wait_for
from tests.support.projects import SLOWER
from tests.support.tiers import one_in_ci

BRIEF = ("--warmup", "0.1", "--measure", "0.2", "--turn", "10ms")
# Unless lockstep is asked for, a noisy control can discard the pairs from before the interruption.
PLAIN = ("compare", *SLOWER, "--benchmark", "Plain.both", "--schedule", "lockstep", *BRIEF)


def state(process):
    try:
        return process.status()
    except psutil.NoSuchProcess:
        return psutil.STATUS_ZOMBIE


def measured(folder):
    return run_store.is_run(folder) and sum(case.evidence.measured for case in run_store.load(folder).cases)


@pytest.mark.parametrize("ending", one_in_ci(signal.SIGINT, signal.SIGKILL, signal.SIGTERM, signal.SIGHUP), ids=repr)
def test_an_interrupted_run_leaves_no_process_and_resumes(benchwhy, project, tmp_path, ending):
    output, command = tmp_path / "run", (*PLAIN, "--pairs", "4")
    with started(project, *command, "--output", output) as run:
        wait_for(lambda: measured(output))
        family = wait_for(lambda: psutil.STATUS_STOPPED in map(state, children := run.children()) and children)
        os.kill(run.pid, ending)
        assert run.wait(60) == (-9 if ending == signal.SIGKILL else 130)
    wait_for(lambda: set(map(state, family)) == {psutil.STATUS_ZOMBIE})
    [before] = run_store.load(output).cases
    if ending != signal.SIGKILL:
        assert report_in(output)["finished"] is False
        assert len(report_in(output)["cases"][0]["pairs"]) == before.evidence.measured
    done = benchwhy(project, *command, "--resume", output=output)
    [after] = run_store.load(output).cases
    assert done.report["finished"] is True
    assert after.evidence.measured == 4
    assert after.evidence.pilot_seconds >= before.evidence.pilot_seconds
    assert after.evidence.trials[: before.evidence.measured] == before.evidence.trials


def test_a_fork_in_an_endless_loop_does_not_outlive_a_killed_benchwhy(project, tmp_path):
    with started(project, "run", "--benchmark", "Stall.loop", "--output", tmp_path / "run") as run:
        wait_for((tmp_path / "run/logs").exists)
        [fork] = wait_for(lambda: [each for each in run.children() if each.name() == "java"])
        wait_for(lambda: fork.cpu_times().user > 1.5)
    wait_for(lambda: state(fork) == psutil.STATUS_ZOMBIE)


@pytest.mark.smoke
def test_processes_that_time_themselves_resume_too(benchwhy, command, tmp_path):
    flags = ("compare", *SLOWER, "--pairs", "30")
    with started(command, *flags) as run:
        wait_for(lambda: (latest := run_store.latest(command.folder, "compare")) and measured(latest) > 8)
        run.suspend()
        assert "still going on" in benchwhy_here(command, *flags, "--resume").stderr
    assert benchwhy_here(command, *flags, "--resume").returncode == 3
    [folder] = command.folder.glob(".benchwhy/compare-*")
    assert [len(case["pairs"]) for case in report_in(folder)["cases"]] == [30] * 4
    # Only the round that was under way may have been begun twice.
    assert 0 <= len((tmp_path / "diary").read_text().splitlines()) - 2 * 2 * 30 <= 2
    assert benchwhy(command, *flags, "--resume", output=folder).status == 3


def benchwhy_here(project, *arguments, **options):
    command = [*BENCHWHY, *arguments]
    return subprocess.run(command, cwd=project.folder, capture_output=True, text=True, check=False, **options)


@pytest.mark.parametrize(
    ("edits", "flags", "changed"),
    [
        ({"bench.py": {"COST = 10": "COST = 11"}}, (), "changed: code."),
        ({"benchwhy.toml": {"size = [1, 2]": "size = [1]"}}, (), "settings"),
        ({}, ("--threshold", "9"), "changed: flags."),
        ({}, ("--head-env", "A=b"), "flags"),
    ],
)
def test_resuming_is_refused_after_a_change(benchwhy, command, edits, flags, changed):
    first = benchwhy(command, "compare", "--base", "slower", "--pairs", "1")
    before = run_store.load(first.folder)
    command.edit(edits)
    done = benchwhy(command, "compare", "--base", "slower", "--pairs", "1", *flags, "--resume", output=first.folder)
    assert done.status == 2, done.err
    assert changed in done.err
    assert "--pairs 1" in done.err
    assert run_store.load(first.folder) == before


def test_a_job_that_always_resumes_goes_on_to_the_next_commit(command):
    for ref in ("main", "main", "slower"):
        assert benchwhy_here(command, "run", "--ref", ref, "--forks", "1", "--resume").returncode == 0
    assert len(list(command.folder.glob(".benchwhy/run-*"))) == 2

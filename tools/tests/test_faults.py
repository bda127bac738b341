"""Benchmarks that die, runs that are interrupted, disks that refuse, and text that must stay text."""

import os
import shlex
import shutil
import signal
import subprocess

import psutil
import pytest

from background import started, wait_for
from benchwhy.store import run_store
from benchwhy.system import jdk
from dev.scratch import BENCHWHY, report_in
from layout import SLOWER

BRIEF = ("--warmup", "0.1", "--measure", "0.2", "--turn", "10ms")
PLAIN = ("compare", *SLOWER, "--benchmark", "Plain.both", *BRIEF)
TOKEN = "ghp_planted0123456789"


def state(process):
    try:
        return process.status()
    except psutil.NoSuchProcess:
        return psutil.STATUS_ZOMBIE


def measured(folder):
    return run_store.is_run(folder) and sum(case.measured for case in run_store.load(folder).cases)


def files_with(text, folder):
    return [file.name for file in folder.rglob("*") if file.is_file() and text.encode() in file.read_bytes()]


def test_a_benchmark_that_dies_fails_alone_with_its_cause(benchwhy, project):
    flags = ("--benchmark", "Dying.(throwing|exiting|leaking|crashing)|Plain.both", "--pairs", "1", *BRIEF)
    done = benchwhy(project, "compare", *SLOWER, *flags, env={"DEPLOY_TOKEN": TOKEN})
    causes = {
        "throwing": "threw.\n  java.lang.IllegalStateException: planted fault ***",
        "exiting": "ended early with status 7",
        "leaking": "ran out of memory.\n  java.lang.OutOfMemoryError",
        "crashing": "SIGSEGV",
    }
    for name, cause in causes.items():
        assert cause in done.cases[f"Troubled.Dying.{name}"]["failure"]
    assert (done.status, len(done.cases["Unusual.Plain.both"]["pairs"])) == (4, 1)
    chinese = benchwhy(project, "report", "--input", done.folder, "--lang", "zh").out
    assert (chinese.count("slower 的 fork"), "fork of" in chinese, "Its log" in chinese) == (4, False, False)
    assert list(done.folder.glob("logs/*-crash.log"))
    assert (files_with(TOKEN, done.folder), TOKEN in done.out + done.err) == ([], False)


@pytest.mark.parametrize(
    "ending",
    [
        signal.SIGINT,
        signal.SIGKILL,
        *(pytest.param(each, marks=pytest.mark.slow) for each in (signal.SIGTERM, signal.SIGHUP)),
    ],
    ids=repr,
)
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
        assert (report_in(output)["finished"], len(report_in(output)["cases"][0]["pairs"])) == (False, before.measured)
    done = benchwhy(project, *command, "--resume", output=output)
    [after] = run_store.load(output).cases
    assert (done.report["finished"], after.measured, after.pilot_seconds >= before.pilot_seconds) == (True, 4, True)
    assert after.trials[: before.measured] == before.trials


def test_a_fork_in_an_endless_loop_does_not_outlive_a_killed_benchwhy(project, tmp_path):
    with started(project, "run", "--benchmark", "Stall.loop", "--output", tmp_path / "run") as run:
        wait_for((tmp_path / "run/logs").exists)
        [fork] = wait_for(lambda: [each for each in run.children() if each.name() == "java"])
        wait_for(lambda: fork.cpu_times().user > 1.5)
    wait_for(lambda: state(fork) == psutil.STATUS_ZOMBIE)


def test_processes_that_time_themselves_resume_too(benchwhy, command, tmp_path):
    flags = ("compare", *SLOWER, "--pairs", "30")
    with started(command, *flags) as run:
        wait_for(lambda: (latest := run_store.latest(command.folder, "compare")) and measured(latest) > 8)
        assert "still going on" in benchwhy_here(command, *flags, "--resume").stderr or run.poll() is not None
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
    assert (done.status, changed in done.err, "--pairs 1" in done.err) == (2, True, True), done.err
    assert run_store.load(first.folder) == before


def test_a_job_that_always_resumes_goes_on_to_the_next_commit(command):
    for ref in ("main", "main", "slower"):
        assert benchwhy_here(command, "run", "--ref", ref, "--forks", "1", "--resume").returncode == 0
    assert len(list(command.folder.glob(".benchwhy/run-*"))) == 2


def in_a_small_disk(project, disk, script):
    """Runs shell lines where `disk` is a file system of its own."""
    disk.mkdir()
    if not shutil.which("unshare") or subprocess.call(["unshare", "-rm", "mount", "-t", "tmpfs", "none", disk]):
        pytest.skip("No file system can be mounted here.")
    start = f'mount -t tmpfs -o size=4m none "$0"\nbenchwhy() {{ {shlex.join(BENCHWHY)} "$@"; echo "status $?"; }}\n'
    command = ["unshare", "-rm", "sh", "-c", start + script, disk]
    return subprocess.check_output(command, cwd=project.folder, text=True, stderr=subprocess.STDOUT)


def test_a_full_disk_is_named_and_the_run_resumes(command, tmp_path):
    said = in_a_small_disk(
        command,
        tmp_path / "disk",
        """head -c 4100000 /dev/zero >"$0/filler"
        benchwhy run --forks 20 --output "$0/run"
        rm "$0/filler"
        benchwhy run --forks 20 --resume "$0/run"
        """,
    )
    full, _, resumed = said.partition("status 2\n")
    assert ("No space left on device. Make room" in full, "Traceback" in said) == (True, False), said
    assert ("Resuming" in resumed, resumed.endswith("status 0\n"), "failed" in resumed) == (True, True, False), said


def test_a_build_that_fills_the_cache_is_not_blamed_and_leaves_no_entry_that_passes_for_whole(command, tmp_path):
    command.edit({"benchwhy.toml": {"[harness]": '[build]\ncommand = "head -c 2000000 /dev/zero >made"\n[harness]'}})
    said = in_a_small_disk(
        command,
        tmp_path / "disk",
        """export BENCHWHY_CACHE="$0/cache"
        head -c 3000000 /dev/zero >"$0/filler"
        benchwhy run --forks 1
        rm "$0/filler"
        benchwhy run --forks 1
        cat "$0"/cache/builds/*/tree/made | wc -c
        """,
    )
    assert ("No space left on device" in said, "status 2" in said, said.endswith("status 0\n2000000\n")) == (
        True,
    ) * 3, said


def test_a_read_only_folder_is_named(command, tmp_path):
    said = in_a_small_disk(
        command,
        tmp_path / "disk",
        """mount -o remount,ro "$0"
        benchwhy run --output "$0/run"
        BENCHWHY_CACHE="$0/cache" benchwhy run
        """,
    )
    assert (said.count("Read-only file system"), said.count("status 2"), "Traceback" in said) == (2, 2, False), said


def test_a_damaged_cache_entry_is_made_again(benchwhy, project):
    jar = benchwhy(project, "build", "--ref", "main").out.strip()
    os.truncate(jar, 1000)
    done = benchwhy(project, "list", "--ref", "main", "--benchmark", "Plain")
    assert (done.status, "is damaged, and is made again" in done.err, "Plain.both" in done.out) == (0, True, True)


def test_a_second_run_queues(command, tmp_path):
    with started(command, "run", "--param", "size=1", "--forks", "2000", "--output", tmp_path / "first") as first:
        wait_for(lambda: measured(tmp_path / "first"))
        line = [*BENCHWHY, "run", "--forks", "1", "--output", tmp_path / "second"]
        with subprocess.Popen(line, cwd=command.folder, stderr=subprocess.PIPE, text=True) as second:
            assert any("Waiting for another benchwhy run" in said for said in second.stderr)
            assert not measured(tmp_path / "second")
            first.terminate()
            second.communicate()
    assert (second.returncode, measured(tmp_path / "second")) == (0, 4)


def test_names_stay_text_and_tokens_stay_out(benchwhy, project, visit, tmp_path):
    markup, ref = "</script><img src=x onerror=alert(1)>|`\x1b[2J$(touch x)/../..", "a<b>`$(c)`|d"
    project.git("branch", ref, project.git("commit-tree", "-p", "main", "-m", f"{markup} {TOKEN}", "main^{tree}"))
    flags = ("--mode", "cpu", "--jfr", "--param", f"text={markup},b", "--warmup", "0", "--measure", "0.3")
    secret = ("--", "-jvmArgsAppend", "-Dgiven=https://user:hunter2hunter2@localhost/")
    done = benchwhy(project, "profile", "--ref", ref, "--benchmark", "Flags", *flags, *secret, env={"GH_TOKEN": TOKEN})
    assert (done.status, "\x1b" in done.out + done.err, done.report["cases"][0]["params"]) == (
        0,
        False,
        {"text": markup},
    )
    page = visit(done.folder / "report.html")
    assert (page.locator("img, script").count(), ref in page.inner_text("main")) == (0, True)
    assert all(set(file.name).isdisjoint("<>|`$ ") for file in done.folder.rglob("*"))
    assert files_with(TOKEN, done.folder) == []
    assert files_with("hunter2", done.folder) == []
    [recording, _] = done.folder.glob("*/jfr/profile.jfr")
    events = subprocess.check_output([jdk.find().tool("jfr"), "summary", recording], text=True).split()
    assert int(events[events.index("jdk.ActiveSetting") + 1]) > 0
    assert not (tmp_path / "x").exists()


def test_a_remotes_password_is_not_shown(benchwhy, command):
    command.git("remote", "add", "origin", f"file://x-access-token:{TOKEN}@localhost/nowhere.git")
    done = benchwhy(command, "compare", "--pr", "1")
    assert (done.status, TOKEN in done.err) == (2, False), done.err

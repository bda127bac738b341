"""Benchmarks that die, damaged builds, runs that meet, and text that must stay text."""

import os
import subprocess
from pathlib import Path

from benchwhy.store import run_store
from benchwhy.system import jdk
from dev.scratch import BENCHWHY
from tests.support.background_run import started, wait_for
from tests.support.projects import SLOWER

BRIEF = ("--warmup", "0.1", "--measure", "0.2", "--turn", "10ms")
TOKEN = "ghp_planted0123456789"
# Any variable but benchwhy's own would have the project built again.
TOKEN_VARIABLE = "BENCHWHY_PLANTED_TOKEN"


def measured(folder):
    return run_store.is_run(folder) and sum(case.evidence.measured for case in run_store.load(folder).cases)


def files_with(text, folder):
    return [file.name for file in folder.rglob("*") if file.is_file() and text.encode() in file.read_bytes()]


def test_a_benchmark_that_dies_fails_alone_with_its_cause(benchwhy, project):
    flags = ("--benchmark", "Dying.(throwing|exiting|leaking|crashing)|Plain.both", "--all", "--pairs", "1", *BRIEF)
    done = benchwhy(project, "compare", *SLOWER, *flags, env={TOKEN_VARIABLE: TOKEN})
    causes = {
        "throwing": "threw.\n  java.lang.IllegalStateException: planted fault ***",
        "exiting": "ended early with status 7",
        "leaking": "ran out of memory.\n  java.lang.OutOfMemoryError",
        "crashing": "SIGSEGV",
    }
    for name, cause in causes.items():
        assert cause in done.cases[f"Troubled.Dying.{name}"]["failure"]
    # The base dies too, so the status is that of the change which one pair cannot examine.
    assert (done.status, len(done.cases["Unusual.Plain.both"]["pairs"])) == (5, 1)
    chinese = benchwhy(project, "report", "--input", done.folder, "--lang", "zh").out
    assert chinese.count("slower 的 fork") == 4
    assert "fork of" not in chinese
    assert "Its log" not in chinese
    assert list(done.folder.glob("logs/*-crash.log"))
    assert files_with(TOKEN, done.folder) == []
    assert TOKEN not in done.out + done.err


def test_a_damaged_cache_entry_is_made_again(benchwhy, project):
    jar = benchwhy(project, "build", "--ref", "main").out.strip()
    os.truncate(jar, 1000)
    done = benchwhy(project, "list", "--ref", "main", "--benchmark", "Plain")
    assert done.status == 0, done.out + done.err
    assert "is damaged, and is made again" in done.err
    assert "Plain.both" in done.out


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


def test_names_stay_text_and_tokens_stay_out(benchwhy, own_project, visit):
    markup, ref = "</script><img src=x onerror=alert(1)>|`\x1b[2J$(touch $TMPDIR/injected)/../..", "a<b>`$(c)`|d"
    own_project.git(
        "branch", ref, own_project.git("commit-tree", "-p", "main", "-m", f"{markup} {TOKEN}", "main^{tree}")
    )
    flags = ("--mode", "cpu", "--jfr", "--param", f"text={markup},b", "--warmup", "0", "--measure", "0.3")
    secret = ("--", "-jvmArgsAppend", "-Dgiven=https://user:hunter2hunter2@localhost/")
    done = benchwhy(
        own_project, "profile", "--ref", ref, "--benchmark", "Flags", *flags, *secret, env={TOKEN_VARIABLE: TOKEN}
    )
    assert done.status == 0, done.out + done.err
    assert "\x1b" not in done.out + done.err
    assert done.report["cases"][0]["params"] == {"text": markup}
    page = visit(done.folder / "report.html")
    assert page.locator("img, script").count() == 0
    assert ref in page.inner_text("main")
    assert all(set(file.name).isdisjoint("<>|`$ ") for file in done.folder.rglob("*"))
    assert files_with(TOKEN, done.folder) == []
    assert files_with("hunter2", done.folder) == []
    [recording, _] = done.folder.glob("*/jfr/profile.jfr")
    events = subprocess.check_output([jdk.find().tool("jfr"), "summary", recording], text=True).split()
    assert int(events[events.index("jdk.ActiveSetting") + 1]) > 0
    assert not Path(os.environ["TMPDIR"], "injected").exists()


def test_a_remotes_password_is_not_shown(benchwhy, command):
    command.git("remote", "add", "origin", f"file://x-access-token:{TOKEN}@localhost/nowhere.git")
    done = benchwhy(command, "compare", "--pr", "1")
    assert done.status == 2, done.err
    assert TOKEN not in done.err

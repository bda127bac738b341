"""GitHub's nightly run and diagnostics, and the action in a workflow of the user's own."""

import os
import shutil

import pytest
import yaml

from dev.scratch import ROOT, Scratch, report_in
from tests.support.github_team import GREEN, RED

_ANCHOR = {"BENCHWHY_ANCHOR": "HEAD^"}


@pytest.fixture
def nightly(team, command):
    made = team(command)
    made.adopt("--nightly")
    made.push("main")
    return made


def test_scheduled_runs_reach_the_history(nightly):
    played = nightly.github.play("scheduled", "main", "schedule", variables=_ANCHOR)
    assert played.jobs == dict.fromkeys(["cache", "measure", "history"], GREEN), played.printed
    trends = report_in(played.artifacts / "benchwhy-history")["trends"]
    assert (len(trends), len([trend for trend in trends if "anchor" in trend])) == (8, 4)
    assert Scratch(nightly.github.origin).git("branch", "--list", "benchwhy-history")
    # A cache is found again only under the same paths, and a key that begins with the one that is asked for.
    [saved], [restored, _] = map(played.inputs_of, ("actions/cache/save", "actions/cache/restore"))
    assert saved["path"] == restored["path"]
    assert saved["key"].startswith(restored["key"])
    assert "~/.m2/repository" in saved["path"].splitlines()


def test_a_failing_benchmark_keeps_no_other_from_the_history(nightly):
    nightly.clone.edit({"benchwhy.toml": {"[1, 2]": "['crash', 2]"}})
    nightly.clone.commit("Break a benchmark")
    nightly.push("main")
    played = nightly.github.play("scheduled", "main", "schedule")
    assert played.jobs == {"cache": GREEN, "measure": RED, "history": GREEN}, played.printed
    assert [trend["params"] for trend in report_in(played.artifacts / "benchwhy-history")["trends"]] == [
        {"size": "2"}
    ] * 2


def test_diagnostics_take_their_inputs_as_text(team, own_project, tmp_path):
    made = team(own_project)
    made.adopt("--diagnostics")
    made.open(7, "slower")
    jmh = "-wi 0 -i 1 -r 300ms -p 'text=$(touch owned) a'"
    inputs = {"pr": "7", "benchmark": "Unusual.Flags.check", "mode": "gc", "jfr": True, "jmh": jmh}
    played = made.github.play("diagnostics", "main", "workflow_dispatch", inputs=inputs)
    assert (played.artifacts / "benchwhy-gc").is_dir(), played.printed
    report = report_in(played.artifacts / "benchwhy-gc")
    assert report["cases"][0]["params"] == {"text": "$(touch owned) a"}
    assert report["sides"][0]["commit"] == own_project.git("rev-parse", "slower")
    assert (played.artifacts / "benchwhy-jfr/jfr/profile.jfr").is_file()
    assert not list(tmp_path.rglob("owned"))


def play_own(made, *steps):
    """Play a workflow of the user's own, which has a checkout and some steps."""
    checkout = {"uses": "actions/checkout@v7", "with": {"fetch-depth": 0}}
    workflow = {"jobs": {"own": {"steps": [checkout, *steps]}}}
    (made.clone.folder / ".github/workflows/benchwhy-own.yml").write_text(yaml.safe_dump(workflow))
    made.clone.commit("Add a workflow")
    made.push("main", "slower")
    return made.github.play("own", "main", "push")


def test_the_action_runs_a_task_and_writes_its_summary(adopted):
    given = {"task": "compare --base main^^ --head slower\n--param 'size=a $(b)'", "java": "11 21", "build-java": "8"}
    played = play_own(adopted, {"uses": "./.github/actions/benchwhy", "with": given})
    assert played.jobs == {"own": RED}
    assert "size=a $(b)" in played.summary, played.printed
    assert [each["java-version"] for each in played.inputs_of("actions/setup-java")] == ["8\n11\n21"]


def test_the_repositorys_own_action_installs_benchwhy_for_later_steps(adopted, tmp_path):
    shutil.copy(ROOT / "action.yml", adopted.clone.folder)
    package = shutil.copytree(ROOT / "tools/benchwhy", tmp_path / "its source/tools/benchwhy").parents[1]
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, package)
    adopted.github.env |= {"PATH": os.environ["PATH"], "PYTHONPATH": "", "GITHUB_ACTION_PATH": str(package)}
    later = 'readlink "$(command -v benchwhy)"; benchwhy compare --base main^^ --head slower || echo "status $?"'
    played = play_own(adopted, {"uses": "./", "with": {"java": ""}}, {"run": later})
    assert played.jobs == {"own": GREEN}, played.printed
    assert "temp/benchwhy/venv/bin/benchwhy\n" in played.printed
    assert "status 3\n" in played.printed
    assert played.inputs_of("actions/setup-java") == []

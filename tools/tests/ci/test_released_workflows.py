"""The files that version 0.2.0 wrote, played with this version."""

import shutil

import pytest

from dev.scratch import report_in
from tests.support.github_team import GREEN, RED, REMARK
from tests.support.released_runs import RELEASED


def with_old_files(project):
    for folder in (RELEASED / "0.2.0/ci").iterdir():
        shutil.copytree(folder, project.folder / f".{folder.name}")
    project.commit("Adopt benchwhy")
    return project


@pytest.fixture
def old(command):
    return with_old_files(command)


def test_githubs_check_judges_comments_and_takes_the_label(team, old):
    made = team(old)
    made.open(1, old.branch("remark", REMARK))
    assert made.check(1).jobs == {"plan": GREEN, "measure": GREEN, "verdict": GREEN}
    made.open(2, "slower")
    played = made.check(2)
    assert played.jobs == {"plan": GREEN, "measure": GREEN, "verdict": RED}, played.printed
    assert "2 slower" in made.comment(2, played)[0]
    assert made.check(2, "labeled", ["benchwhy-accept"]).jobs == {"plan": GREEN, "verdict": GREEN}


def test_githubs_nightly_run_reaches_the_history(team, old):
    played = team(old).github.play("scheduled", "main", "schedule")
    assert played.jobs == dict.fromkeys(["cache", "measure", "history"], GREEN), played.printed
    assert len(report_in(played.artifacts / "benchwhy-history")["trends"]) == 4


@pytest.mark.nightly
def test_githubs_diagnostics_profile_a_benchmark(team, own_project):
    inputs = {"benchmark": "Plain.both", "mode": "gc", "jmh": "-wi 0 -i 1 -r 300ms"}
    played = team(with_old_files(own_project)).github.play("diagnostics", "main", "workflow_dispatch", inputs=inputs)
    assert played.jobs == {"profile": GREEN}, played.printed
    assert report_in(played.artifacts / "benchwhy-gc")["cases"][0]["profiles"][0]["mode"] == "gc"


def test_gitlabs_pipeline_judges_and_comments(old, gitlab, api):
    request = {"CI_MERGE_REQUEST_IID": "7", "CI_MERGE_REQUEST_PROJECT_ID": "1"}
    gitlab.start(
        "slower", "merge_request_event", CI_MERGE_REQUEST_DIFF_BASE_SHA=old.git("rev-parse", "main^"), **request
    )
    statuses = [gitlab.play(f"benchwhy-{name}") for name in ("plan", "workers", "measure", "verdict")]
    assert statuses == [0, 0, 0, 3], gitlab.printed
    assert gitlab.play("benchwhy-comment", BENCHWHY_GITLAB_TOKEN="person") == 0
    assert "2 slower" in api.comments[7][0]["body"]


@pytest.mark.parametrize(("system", "removed"), [("github", "benchwhy-pull-request.yml"), ("gitlab", "common.yml")])
def test_init_does_not_mix_its_files_with_them(benchwhy, old, system, removed):
    [file] = old.folder.rglob(removed)
    file.unlink()
    done = benchwhy(old, "init", "--ci", system)
    assert (done.status, file.exists()) == (2, False)
    assert "does not use `benchwhy ci`" in done.err

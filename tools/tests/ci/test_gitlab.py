"""The pipeline that `init --ci gitlab` writes, played job by job."""

import os
import subprocess

import pytest
import yaml

from benchwhy.ci.hosts.gitlab import GitLab
from benchwhy.store import run_store
from dev.scratch import report_in
from tests.support.gitlab_runner import PROJECT_URL

_TOKEN = {"BENCHWHY_GITLAB_TOKEN": "person"}


@pytest.fixture
def pipeline(benchwhy, command, gitlab):
    flags = ("--ci", "gitlab", "--nightly", "--install-from", "git+https://example.org/b@1")
    assert benchwhy(command, "init", *flags).status == 0
    command.commit("Adopt benchwhy")
    return gitlab


def planned(pipeline, head):
    """Begin a merge request's pipeline, and return what its plan says of the measuring jobs."""
    request = {"IID": "7", "PROJECT_ID": "1", "TARGET_BRANCH_NAME": "target"}
    request["DIFF_BASE_SHA"] = pipeline.project.git("rev-parse", "main^")
    pipeline.start(head, "merge_request_event", **{f"CI_MERGE_REQUEST_{key}": text for key, text in request.items()})
    assert (pipeline.play("benchwhy-plan"), pipeline.play("benchwhy-workers")) == (0, 0), pipeline.printed
    return yaml.safe_load((pipeline.checkout.folder / ".benchwhy/workers.yml").read_text())["benchwhy-measure"]


def test_a_merge_request_is_planned_measured_judged_and_commented(pipeline, command, api):
    main = yaml.safe_load((command.folder / ".gitlab-ci.yml").read_text())
    assert main == {"include": [{"local": ".gitlab/benchwhy/benchwhy.yml"}]}
    command.branch("target", {"benchwhy.toml": {"[harness]": "threshold = 10\n[harness]"}})
    assert planned(pipeline, "main^") == {"rules": [{"when": "never"}]}
    assert pipeline.play("benchwhy-verdict") == 0
    assert planned(pipeline, "slower") == {"parallel": 1}
    assert pipeline.play("benchwhy-verdict") == 4
    # The measuring jobs keep to the commit that the plan took.
    target = command.git("rev-parse", "target")
    command.git("branch", "--move", "target", "moved")
    assert pipeline.play("benchwhy-measure", CI_NODE_INDEX="1", CI_NODE_TOTAL="1") == 0, pipeline.printed
    assert pipeline.play("benchwhy-verdict", CI_MERGE_REQUEST_LABELS="not-benchwhy-accept") == 3
    run = run_store.load(pipeline.checkout.folder / ".benchwhy/report")
    assert (run.settings_from, run.cases[0].allocation.threshold) == (target, 0.1)
    api.add_pipeline(pipeline.checkout.folder)
    api.set_labels(7, ["bug", "benchwhy-accept"])
    assert pipeline.play("benchwhy-verdict", **_TOKEN) == 0
    assert report_in(pipeline.checkout.folder / ".benchwhy/report")["accepted"] is True
    for _ in range(2):
        assert pipeline.play("benchwhy-comment", **_TOKEN) == 0
    [comment] = api.comments[7]
    assert "2 slower" in comment["body"]


def test_a_comment_without_its_token_says_so_and_blocks_nothing(pipeline):
    pipeline.start("slower", "parent_pipeline", CI_MERGE_REQUEST_IID="7", CI_MERGE_REQUEST_PROJECT_ID="1")
    assert pipeline.play("benchwhy-comment") == 2
    assert "clear its box 'Protect variable'" in pipeline.printed
    assert pipeline.rule_of("benchwhy-comment")["allow_failure"] is True
    assert pipeline.play("benchwhy-comment", CI_PROJECT_ID="2") == 0
    assert "A pipeline in a fork has no token" in pipeline.printed


def test_a_branch_is_compared_by_hand_without_any_variable(pipeline, command):
    pipeline.start("main", "web", CI_COMMIT_BRANCH="main")
    assert pipeline.rule_of("benchwhy-plan") is None
    pipeline.start("slower", "web", CI_COMMIT_BRANCH="slower")
    assert pipeline.rule_of("benchwhy-plan")
    assert [pipeline.play(f"benchwhy-{name}") for name in ("plan", "measure", "verdict")] == [0, 0, 3], pipeline.printed
    base = report_in(pipeline.checkout.folder / ".benchwhy/report")["sides"][0]
    assert base["commit"] == command.git("rev-parse", "main^")


def test_the_nights_shards_reach_the_history_though_one_fails(pipeline, command):
    command.edit({"benchwhy.toml": {"[1, 2]": "['crash', 2, 3]"}})
    command.commit("Break a benchmark")
    pipeline.start("main", "schedule", CI_COMMIT_BRANCH="main")
    assert pipeline.play("benchwhy-cache") == 0, pipeline.printed
    assert [pipeline.play("benchwhy-nightly", CI_NODE_INDEX=index, CI_NODE_TOTAL="2") for index in "12"] == [4, 0]
    assert pipeline.rule_of("benchwhy-history")["when"] == "always"
    assert pipeline.play("benchwhy-history", **_TOKEN) == 0, pipeline.printed
    trends = report_in(pipeline.checkout.folder / ".benchwhy/history")["trends"]
    assert {trend["params"]["size"] for trend in trends} == {"2", "3"}
    assert command.git("branch", "--list", "benchwhy-history")
    for name in ("benchwhy-cache", "benchwhy-nightly"):
        job = pipeline.job(name)
        assert (job["variables"]["BENCHWHY_NIGHTLY_BUDGET"], job["timeout"]) == ("2h", "175m")
        assert "environment" not in job


@pytest.mark.parametrize(
    "runners",
    [
        ("url.https://gitlab-ci-token:jobs@gitlab.example.insteadOf", "https://gitlab.example"),
        ("credential.https://gitlab.example.helper", "!f() { echo username=gitlab-ci-token; echo password=jobs; }; f"),
    ],
    ids=["address", "helper"],
)
def test_the_history_is_pushed_with_benchwhys_token_and_not_with_the_jobs(repository, monkeypatch, runners):
    repository.git("remote", "add", "origin", f"{PROJECT_URL}.git")
    repository.git("config", *runners)
    monkeypatch.chdir(repository.folder)
    monkeypatch.setenv("CI_PROJECT_URL", PROJECT_URL)
    monkeypatch.setenv("BENCHWHY_GITLAB_TOKEN", "ours")
    env = os.environ | GitLab().allow_pushing() | {"GIT_TERMINAL_PROMPT": "0"}
    asked = f"url={repository.git('remote', 'get-url', '--push', 'origin')}\n"
    answer = subprocess.check_output(["git", "credential", "fill"], input=asked, env=env, text=True)
    assert "password=ours" in answer.splitlines()
    assert "ours" not in (repository.folder / ".git/config").read_text()

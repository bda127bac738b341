"""What the jobs of `benchwhy ci` make of their settings and of the tasks that they call."""

import shutil

import pytest

from benchwhy.ci.hosts.gitlab import GitLab
from benchwhy.commands.ci import check, child_tasks, ci, nightly
from benchwhy.model.errors import Status, UserError
from tests.support.released_runs import RELEASED


@pytest.fixture
def host(repository, monkeypatch):
    monkeypatch.chdir(repository.folder)
    monkeypatch.setenv("CI_COMMIT_SHA", "head")
    monkeypatch.setenv("BENCHWHY_BASE", "base")
    return GitLab()


@pytest.fixture
def called(monkeypatch):
    """The words of each task that is called. None runs, and a dry run leaves a plan with 2,000 bytes of builds."""
    calls = []

    def run(*words, **_):
        calls.append(list(map(str, words)))
        if "--dry-run" in words:
            plan = shutil.copytree(RELEASED / "0.2.0/plan", words[words.index("--output") + 1])
            (plan / "builds").mkdir()
            (plan / "builds/side.tar.gz").write_bytes(bytes(2000))
        return Status.FINE

    monkeypatch.setattr(child_tasks, "run", run)
    return calls


@pytest.mark.parametrize(("room", "is_kept"), [(1e6, True), (1000, False)])
@pytest.mark.usefixtures("called")
def test_builds_that_are_too_large_for_an_artifact_stay_behind(host, room, is_kept):
    assert host.most_plan_bytes < 100e6
    host.most_plan_bytes = room
    assert check.plan(host) == Status.FINE
    assert (host.parts / "plan/builds").exists() == is_kept
    assert "parallel: " in (host.parts / "workers.yml").read_text()


def test_the_workflows_flags_are_text_and_a_choice_by_hand_wins(host, called, monkeypatch):
    monkeypatch.setenv("BENCHWHY_FLAGS", "--suite=pr --all --workers 3 --param 'a=$(b) c' -- -t 2")
    host.choices.suite = "nightly"
    check.plan(host)
    check.measure(host)
    planning, measuring = (words[words.index("--suite") :] for words in called)
    assert planning == ["--suite", "nightly", "--all", "--workers", "3", "--param", "a=$(b) c", "--", "-t", "2"]
    assert measuring == ["--suite", "nightly", "--param", "a=$(b) c", "--", "-t", "2"]
    monkeypatch.setenv("BENCHWHY_FLAGS", "--suite 'pr")
    with pytest.raises(UserError, match="BENCHWHY_FLAGS cannot be split"):
        check.measure(host)


def test_an_advisory_check_without_a_report_does_not_pass(host, monkeypatch):
    (host.parts / "plan").mkdir(parents=True)
    monkeypatch.setattr(child_tasks, "run", lambda *_: Status.BAD_INPUT)
    assert check.advice(host) == Status.BAD_INPUT


def test_the_night_shares_its_budget_with_the_anchor(host, called, monkeypatch):
    monkeypatch.setenv("BENCHWHY_NIGHTLY_BUDGET", "2h")
    monkeypatch.setenv("BENCHWHY_ANCHOR", "v1")
    assert nightly.measure(host) == Status.FINE
    assert [words[0] for words in called] == ["run", "compare"]
    assert all({"--budget=3600.000000", "--rotate=benchwhy-history"} <= set(words) for words in called)


def test_the_end_of_the_budget_does_not_fail_the_job_that_fills_the_cache(host, monkeypatch, capsys):
    monkeypatch.setenv("BENCHWHY_NIGHTLY_BUDGET", "1ms")
    assert nightly.fill_cache(host) == Status.FINE
    assert "The budget has ended" in capsys.readouterr().err


def test_a_job_is_refused_outside_ci_and_under_a_wrong_name(monkeypatch):
    with pytest.raises(UserError, match="Elsewhere, use `compare`"):
        ci("plan")
    monkeypatch.setenv("GITLAB_CI", "true")
    with pytest.raises(UserError, match="Did you mean verdict"):
        ci("verdikt")

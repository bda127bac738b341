"""Which files `init` writes, how long they are, and what their jobs may do."""

import json
import re
from types import SimpleNamespace

import pytest
import yaml

from benchwhy.ci import workflows
from benchwhy.ci.workflows import Wanted
from benchwhy.commands.init import init
from benchwhy.config import settings
from benchwhy.model.errors import UserError
from dev.scratch import ROOT
from tests.support.github_runner import text_of

_SOURCE = "git+https://example.org/b@1"
_BENCHMARK = {"src/main/java/A.java": "import org.openjdk.jmh.annotations.*; class A { @Benchmark void b() {} }"}
_MAVEN = {"pom.xml": "<project><properties><maven.compiler.release>21</maven.compiler.release></properties></project>"}
_SBT = {
    "build.sbt": "enablePlugins(JmhPlugin)",
    "project/build.properties": "sbt.version=1.12.6",
    ".java-version": "11",
}


@pytest.fixture
def written(repository):
    """Runs `init` on a project, and returns what it says and the text of each new file by its name."""

    def run(files, wanted, build_java=None, source=_SOURCE):
        for name, text in (_BENCHMARK | files).items():
            (repository.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (repository.folder / name).write_text(text)
        repository.commit("Add a project")
        said = init(settings.open_project(repository.folder), None, build_java, source, wanted)
        new = (repository.folder / name for name in repository.git("ls-files", "--others").splitlines())
        return said, {file.name: file.read_text() for file in new}

    return run


@pytest.mark.parametrize("system", workflows.SYSTEMS)
@pytest.mark.parametrize("is_advisory", [False, True])
@pytest.mark.parametrize(
    ("files", "build_java"), [(_MAVEN, None), (_SBT | {".gitmodules": ""}, "8")], ids=["maven", "sbt"]
)
def test_all_that_is_written_by_default_has_at_most_120_lines(written, system, is_advisory, files, build_java):
    _, new = written(files, Wanted(system, is_advisory), build_java)
    assert len(new) == {"github": 4, "gitlab": 5}[system]
    lines = [line for text in new.values() for line in text.splitlines()]
    assert len(lines) <= 120
    assert max(map(len, lines)) <= 130


@pytest.mark.parametrize("wanted", [Wanted("github", False, True, True), Wanted("gitlab", False, True)], ids=str)
def test_the_jdk_and_the_source_are_in_one_place_and_the_budget_in_the_settings(written, wanted):
    said, new = written(_MAVEN | {"benchwhy.toml": 'budget = "40m"'}, wanted)
    assert "They measure on JDK 21, for up to 40 minutes" in said
    everything = "".join(new.values())
    assert (len(re.findall(r"\b21\b", everything)), everything.count(_SOURCE)) == (1, 1)
    assert not re.search(r"\b40m?\b", everything)
    assert re.search(r"timeout\S* 145", everything)


def test_the_nightly_run_and_the_diagnostics_are_added_on_request(written):
    assert set(written(_MAVEN, Wanted())[1]) == {
        "benchwhy.toml",
        "action.yml",
        "benchwhy-pull-request.yml",
        "benchwhy-comment.yml",
    }
    assert set(written({}, Wanted(has_nightly=True))[1]) == {"benchwhy-scheduled.yml"}
    assert set(written({}, Wanted(has_diagnostics=True))[1]) == {"benchwhy-diagnostics.yml"}
    with pytest.raises(UserError, match="Only GitHub has"):
        written({}, Wanted("gitlab", has_diagnostics=True))


@pytest.mark.parametrize("system", workflows.SYSTEMS)
def test_a_check_that_blocks_is_not_passed_off_as_advisory(written, system):
    written(_MAVEN, Wanted(system))
    with pytest.raises(UserError, match="has a check that blocks"):
        written({}, Wanted(system, is_advisory=True, has_nightly=True))


@pytest.mark.parametrize("is_advisory", [False, True])
def test_on_gitlab_every_job_of_an_advisory_check_may_fail(written, is_advisory):
    jobs = yaml.safe_load(written(_MAVEN, Wanted("gitlab", is_advisory))[1]["benchwhy.yml"])
    assert jobs[".benchwhy-comparison"].get("allow_failure", False) == is_advisory
    assert all(".benchwhy-comparison" in job["extends"] for name, job in jobs.items() if name.startswith("benchwhy"))


def test_init_names_the_source_that_it_chose_and_says_that_it_must_be_public(written, monkeypatch):
    origin = json.dumps({"url": "https://example.org/private", "vcs_info": {"commit_id": "abc"}})
    monkeypatch.setattr(workflows.metadata, "distribution", lambda _: SimpleNamespace(read_text=lambda _: origin))
    said, _ = written(_MAVEN, Wanted(), source=None)
    assert "from git+https://example.org/private@abc, and must be able to read that without logging in" in said


@pytest.mark.parametrize(("build_java", "installed"), [(None, []), ("11", ["11"])])
def test_sbt_gets_an_image_that_exists(written, build_java, installed):
    said, new = written(_SBT, Wanted("gitlab"), build_java)
    assert yaml.safe_load(new["common.yml"])[".benchwhy"]["image"] == "sbtscala/scala-sbt:eclipse-temurin-17_1.x"
    assert re.findall(r"openjdk-(\d+)", new["common.yml"]) == installed
    assert "They measure on JDK 17" in said


def test_mavens_wrapper_gets_no_argument_from_the_image(written):
    common = yaml.safe_load(written(_MAVEN, Wanted("gitlab"))[1]["common.yml"])[".benchwhy"]
    assert (common["image"], common["variables"]["MAVEN_CONFIG"]) == ("maven:3-eclipse-temurin-21", "")


def own_workflow(name):
    return yaml.safe_load((ROOT / f".github/workflows/benchwhy-{name}.yml").read_text())


def test_every_event_of_a_commit_waits_its_turn_and_none_is_cancelled():
    concurrency = own_workflow("pull-request")["concurrency"]
    assert (concurrency["queue"], "cancel-in-progress" in concurrency) == ("max", False)

    def group(run, head):
        return text_of(concurrency["group"], {"github": {"run_id": run, "event": {"pull_request": {"head": head}}}})

    assert group(1, {"sha": "a"}) == group(2, {"sha": "a"}) != group(3, {"sha": "b"})
    assert group(4, None) != group(5, None)


@pytest.mark.parametrize("name", ["pull-request", "comment", "scheduled", "diagnostics"])
def test_no_job_that_can_run_a_pull_requests_code_can_write_anything(name):
    workflow = own_workflow(name)
    # YAML reads the key `on` as true.
    assert "pull_request_target" not in workflow[True]
    writers = {"comment": {"comment": "pull-requests"}, "scheduled": {"history": "contents", "cache": "cache"}}
    for key, job in workflow["jobs"].items():
        rights = job.get("permissions", workflow.get("permissions")) | {
            "cache": job.get("cache-mode", workflow["cache-mode"])
        }
        allowed = writers.get(name, {}).get(key)
        assert [right for right, level in rights.items() if level == "write"] == ([allowed] if allowed else [])
        checkout, action, *_ = job["steps"]
        assert checkout["with"]["persist-credentials"] is False
        assert not {"ref", "repository"} & set(checkout["with"])
        assert ("GH_TOKEN" in action.get("env", {})) == (action["with"]["job"] in {"verdict", "comment", "history"})
        assert not any("run" in step for step in job["steps"])


def test_no_input_reaches_a_shell_or_the_cache_of_the_nightly_run():
    assert own_workflow("scheduled")[True] == {"schedule": [{"cron": "17 2 * * *"}], "workflow_dispatch": None}
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)

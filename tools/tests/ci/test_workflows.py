"""The workflows that `init` writes for GitHub, played against a local bare repository with the real gh."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from benchwhy.store import run_store
from dev.scratch import ROOT, Scratch, report_in
from tests.support.github_runner import GitHub
from tests.support.toolchains import need_programs

_SLOWER = {"bench.py": {"COST = 10": "COST = 12"}}
_GREEN, _RED = ["success"], ["failure"]


class Team:
    """A maintainer's clone of a project, and GitHub around it."""

    def __init__(self, clone, github, benchwhy):
        self.clone, self.github, self._benchwhy = clone, github, benchwhy
        clone.git("init", "--quiet", "--bare", "--initial-branch=main", github.origin)
        self.push("main")

    def push(self, *refs):
        self.clone.git("push", "--quiet", "--force", self.github.origin, *refs)

    def adopt(self):
        """Commit what `init` writes, on the current branch."""
        assert self._benchwhy(self.clone, "init", "--install-from", "git+https://example.org/b@1").status == 0
        self.clone.commit("Adopt benchwhy")

    def open(self, number, head, target="main"):
        """Open a pull request whose branch the origin lacks, as it does a fork's."""
        self.clone.git("switch", "--quiet", "--detach", target)
        self.clone.git("merge", "--quiet", "--no-ff", "--no-edit", head)
        self.push(target, f"{head}:refs/pull/{number}/head", f"HEAD:refs/pull/{number}/merge")
        self.clone.git("switch", "--quiet", "main")
        commits = {key: {"sha": self.clone.git("rev-parse", ref)} for key, ref in (("head", head), ("base", target))}
        commits["head"] |= {"ref": head, "repo": {"id": 2}}
        self.github.api.pulls.setdefault(number, {"number": number, "labels": []}).update(commits)

    def check(self, number, action="opened", labels=(), **event):
        pull = self.github.api.pulls[number]
        self.github.api.set_labels(number, labels)
        return self.github.play(
            "pull-request",
            f"refs/pull/{number}/merge",
            "pull_request",
            {"action": action, "pull_request": pull, **event},
        )

    def comment(self, number, checked):
        head, link = self.github.api.pulls[number]["head"]["sha"], f"https://github.example/runs/{checked.number}"
        event = {"workflow_run": {"id": checked.number, "event": "pull_request", "head_sha": head, "html_url": link}}
        played = self.github.play("comment", "main", "workflow_run", event)
        assert played.jobs == {"comment": _GREEN}, played.printed
        return [each["body"] for each in self.github.api.comments.get(number, [])]


def report_of(played, number):
    folders = list(played.artifacts.glob(f"*/pull-{number}"))
    assert len(folders) == 1, played.printed
    return report_in(folders[0])


def run_of(played, number):
    [folder] = played.artifacts.glob(f"*/pull-{number}")
    return run_store.load(folder)


@pytest.fixture
def team(benchwhy, api, installed, tmp_path):
    need_programs("gh")
    return lambda clone: Team(clone, GitHub(tmp_path / "origin.git", tmp_path / "runs", api, installed), benchwhy)


@pytest.fixture
def adopted(team, command):
    """A project with the workflows on main, whose benchmarks are two small programs."""
    made = team(command)
    made.adopt()
    made.push("main")
    return made


def test_the_pull_request_that_adds_the_files_is_green(team, command):
    made = team(command)
    command.git("switch", "--quiet", "--create", "adopt")
    with (command.folder / "benchwhy.toml").open("a") as settings:
        settings.write("[suites.pr]\nparams = { size = 1 }\n")
    made.adopt()
    command.edit({"benchwhy-pull-request.yml": {"inputs.suite || '(all)'": "inputs.suite || 'pr'"}})
    command.commit("Use the suite")
    made.open(1, "adopt")
    played = made.check(1)
    assert played.jobs == {"plan": _GREEN, "measure": _GREEN, "verdict": _GREEN}, played.printed
    assert [case.spec.params for case in run_of(played, 1).cases] == [{"size": "1"}] * 2


def test_nothing_is_measured_for_a_change_that_reaches_nothing_and_a_broken_build_is_red(adopted):
    (adopted.clone.folder / "README.md").write_text("A word\n")
    adopted.open(2, adopted.clone.branch("words", {}))
    played = adopted.check(2)
    assert played.jobs == {"plan": _GREEN, "verdict": _GREEN}, played.printed
    assert "2 not reached" in played.summary
    adopted.open(
        3, adopted.clone.branch("broken", {"benchwhy.toml": {"[harness]": "build.command = 'false'\n[harness]"}})
    )
    played = adopted.check(3)
    assert played.jobs == {"plan": _RED, "verdict": _RED}
    assert "The build of" in adopted.comment(3, played)[0]


def test_a_release_branch_is_the_base_of_its_pull_request_also_by_hand(adopted):
    clone = adopted.clone
    clone.branch("release", _SLOWER)
    clone.git("switch", "--quiet", "--create", "backport", "release")
    clone.edit({"bench.py": {"COST = 12": "COST = 12  # Unchanged."}})
    clone.commit("Backport")
    adopted.open(4, "backport", "release")
    by_hand = adopted.github.play("pull-request", "main", "workflow_dispatch", inputs={"pr": "4", "benchmark": "put"})
    for played, count in ((adopted.check(4), 4), (by_hand, 2)):
        assert played.jobs == {"plan": _GREEN, "measure": _GREEN, "verdict": _GREEN}, played.printed
        assert report_of(played, 4)["sides"][0]["commit"] == clone.git("rev-parse", "release")
        assert [case["change"]["estimate"] for case in report_of(played, 4)["cases"]] == [0] * count
    # The narrow run never stands in for the check, and nor does a report on another target branch.
    assert [path.name for path in by_hand.artifacts.glob("*-4")] == ["benchwhy-manual-4"]
    assert adopted.check(4, "edited").jobs == {"plan": _GREEN, "verdict": _GREEN}
    adopted.open(4, "backport")
    assert adopted.check(4, "edited", changes={"base": {"ref": {"from": "release"}}}).jobs["verdict"] == _RED


def test_a_run_that_loses_a_job_reports_the_rest_and_no_label_makes_it_green(adopted):
    clone = adopted.clone
    clone.edit({"benchwhy-pull-request.yml": {"BUDGET: 15m": "BUDGET: 20s"}})
    adopted.open(5, clone.branch("worse", _SLOWER))
    adopted.github.lost_steps = {"Compare2"}
    played = adopted.check(5)
    assert played.jobs == {"plan": _GREEN, "measure": _GREEN + _RED, "verdict": _RED}, played.printed
    accepted = adopted.check(5, "labeled", ["benchwhy-accept"])
    assert run_of(accepted, 5).accepted
    assert accepted.jobs == {"plan": _GREEN, "verdict": _RED}, accepted.printed
    assert "1 slower, 1 inconclusive, 1 not measured" in re.sub("[🔴🟡] ", "", played.summary)
    assert "did not finish" in played.summary


def test_the_target_branch_judges_a_pull_request_that_changes_the_settings(adopted):
    lax = {"benchwhy.toml": {"[harness]": "threshold = 50\n[harness]", "[1, 2]": "[1]"}}
    adopted.open(6, adopted.clone.branch("lax", _SLOWER | lax))
    played = adopted.check(6)
    assert played.jobs == {"plan": _GREEN, "measure": _GREEN, "verdict": _RED}, played.printed
    run = run_of(played, 6)
    assert run.changed_settings == ["threshold", "harness.params"]
    assert run.settings_from == adopted.clone.git("rev-parse", "main")
    assert [case.allocation.threshold for case in run.cases] == [0.03] * 4


def test_a_label_covers_only_the_cases_that_were_slower_when_it_was_given(adopted):
    clone, label = adopted.clone, ["benchwhy-accept"]
    adopted.open(9, clone.branch("costly", {"bench.py": {"COST = 10": "COST = 12 if size == '1' else 10"}}))
    assert adopted.check(9).jobs["verdict"] == _RED
    assert adopted.check(9, "labeled", label).jobs == {"plan": _GREEN, "verdict": _GREEN}

    clone.git("switch", "--quiet", "costly")
    clone.edit({"bench.py": {" if size == '1' else 10": ""}})
    clone.commit("Slow the other size too")
    adopted.open(9, "costly")
    pushed = adopted.check(9, "synchronize", label)
    assert [dict(case.params) for case in run_of(pushed, 9).accepted_cases] == [{"size": "1"}]
    assert pushed.jobs["verdict"] == _RED, pushed.printed

    adopted.github.api.set_labels(9, [])
    again = adopted.check(9, "labeled", label)
    assert len(run_of(again, 9).accepted_cases) == 2
    assert again.jobs == {"plan": _GREEN, "verdict": _GREEN}, again.printed


def test_a_shard_in_doubt_passes_and_the_verdict_fails(adopted):
    adopted.open(10, adopted.clone.branch("remark", {"bench.py": {"COST = 10": "COST = 10  # Unchanged."}}))
    # One of the printed times has too few digits to be cleared at this threshold.
    adopted.github.env["FLAGS_compare"] = "--strict --threshold 1"
    played = adopted.check(10)
    assert played.jobs == {"plan": _GREEN, "measure": _GREEN, "verdict": _RED}, played.printed
    assert "slower" not in {case["verdict"] for case in report_of(played, 10)["cases"]}


def test_a_forks_regression_is_explained_in_one_comment_and_a_label_accepts_it(team, benchwhy, own_project):
    made = team(own_project)
    made.adopt()
    made.open(7, "slower")
    made.github.env["FLAGS_compare"] = "--benchmark Plain.both --warmup 0.2 --measure 0.3 --turn 10ms --pairs 7"
    played = made.check(7)
    assert played.jobs == {"plan": _GREEN, "measure": _GREEN, "verdict": _RED}, played.printed
    source = "jmh/src/main/java/dev/benchwhy/sample/bench/Work.java"
    assert re.search(f"^::error .*,file={source},line=", played.printed, re.MULTILINE)
    # Another pull request cannot be named by a report.
    made.github.api.pulls[8] = {"number": 8, "head": {"sha": "0" * 40}}
    (played.artifacts / "benchwhy-report-7/pull-8").symlink_to("pull-7")
    [comment] = made.comment(7, played)
    (played.artifacts / "benchwhy-report-7/pull-8").unlink()
    assert list(made.github.api.comments) == [7]
    assert "`Work.<clinit>` added" in comment
    assert f"(https://github.example/team/project/blob/{own_project.git('rev-parse', 'slower')}/{source}#L" in comment
    words = shlex.split(re.search(r"^benchwhy (compare .*)", comment, re.MULTILINE)[1])
    assert "Cases to measure: 1 of 1." in benchwhy(own_project, *words, "--dry-run").out

    accepted = made.check(7, "labeled", ["bug", "benchwhy-accept"])
    assert accepted.jobs == {"plan": _GREEN, "verdict": _GREEN}, accepted.printed
    [comment] = made.comment(7, accepted)
    assert "has accepted" in comment
    assert "1 slower" in comment
    assert made.check(7, "unlabeled", ["bug"]).jobs == {"plan": _GREEN, "verdict": _RED}


def test_scheduled_runs_reach_the_history(adopted):
    played = adopted.github.play("scheduled", "main", "schedule", variables={"BENCHWHY_ANCHOR": "HEAD^"})
    assert played.jobs == dict.fromkeys(["cache", "measure", "history"], _GREEN), played.printed
    trends = report_in(played.artifacts / "benchwhy-history")["trends"]
    assert (len(trends), len([trend for trend in trends if "anchor" in trend])) == (8, 4)
    assert Scratch(adopted.github.origin).git("branch", "--list", "benchwhy-history")


def test_an_anchor_in_doubt_still_reaches_the_history(adopted):
    adopted.github.env["FLAGS_compare"] = "--strict --threshold 1"
    played = adopted.github.play("scheduled", "main", "schedule", variables={"BENCHWHY_ANCHOR": "HEAD^"})
    assert played.jobs == {"cache": _GREEN, "measure": _RED, "history": _GREEN}, played.printed
    assert any("anchor" in trend for trend in report_in(played.artifacts / "benchwhy-history")["trends"])


def test_diagnostics_take_their_inputs_as_text(team, own_project, tmp_path):
    made = team(own_project)
    made.adopt()
    made.open(7, "slower")
    jmh = "-wi 0 -i 1 -r 300ms -p 'text=$(touch owned) a'"
    inputs = {"pr": "7", "benchmark": "Unusual.Flags.check", "mode": "gc", "jfr": True, "jmh": jmh}
    played = made.github.play("diagnostics", "main", "workflow_dispatch", inputs=inputs)
    assert report_in(played.artifacts / "benchwhy-gc")["cases"][0]["params"] == {"text": "$(touch owned) a"}
    assert (played.artifacts / "benchwhy-jfr/jfr/profile.jfr").is_file()
    assert not list(tmp_path.rglob("owned"))


def run_step(name, cwd, env):
    [step] = [
        step for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"] if step.get("name") == name
    ]
    return subprocess.call(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=cwd, env=os.environ | env)


def test_the_action_installs_from_a_git_url_and_keeps_pythons_library_path(benchwhy, command, tmp_path):
    env = {
        "RUNNER_TEMP": str(tmp_path / "a b"),
        "GITHUB_OUTPUT": str(tmp_path / "out"),
        "GITHUB_PATH": str(tmp_path / "path"),
    }
    assert run_step("Prepare", command.folder, env | {"JAVA": " 8 17"}) == 0
    assert (tmp_path / "out").read_text().partition("END\n")[2].split()[:3] == ["8", "17", "END"]
    env |= {
        "FOUND": "",
        "INSTALLED": os.path.realpath(sys.executable),
        "SOURCE": f"git+{ROOT.as_uri()}",
        "PYTHONPATH": "",
    }
    assert run_step("Install benchwhy", command.folder, env) == 0
    program = Path((tmp_path / "path").read_text().strip(), "benchwhy")
    assert f"LD_LIBRARY_PATH={Path(env['INSTALLED']).parents[1]}/lib" in program.read_text()
    assert benchwhy(command, "compare", "--head", "slower", command=[program], env={"PYTHONPATH": ""}).status == 3


def test_the_action_leaves_mavens_settings_alone():
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    [step] = [step for step in steps if step.get("uses", "").startswith("actions/setup-java")]
    assert step["with"]["overwrite-settings"] is False


def test_the_actions_task(command, tmp_path):
    env = {"TASK": "compare --base main --head slower\n--param 'size=a $(b)'", "OUTPUT": str(tmp_path / "out")}
    env |= {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": str(tmp_path / "md")}
    assert run_step("Run the task", command.folder, env) == 3
    assert "size=a $(b)" in (tmp_path / "md").read_text()


def runs_only_the_repositorys_own_code(workflow, job):
    """Tell whether no pull request can start a job, and neither an input nor an artifact can bring in other code."""
    triggers = workflow[True]  # YAML reads the key `on` as true.
    has_inputs = bool(triggers.get("workflow_dispatch"))
    actions = [(step.get("uses", "").partition("@")[0], step.get("with", {})) for step in job["steps"]]
    checks_out_other = any(name == "actions/checkout" and {"ref", "repository"} & set(given) for name, given in actions)
    downloads = any(name == "actions/download-artifact" for name, _ in actions)
    fetches = any(re.search(r"--pr\b|git (fetch|pull)|gh (pr|run)", step.get("run", "")) for step in job["steps"])
    is_own_event = triggers.keys() <= {"schedule", "push", "workflow_dispatch"}
    return is_own_event and not (has_inputs or checks_out_other or downloads or fetches)


@pytest.mark.parametrize(("name", "is_own"), [("scheduled", True), ("pull-request", False), ("diagnostics", False)])
def test_a_job_that_can_run_a_pull_requests_code_is_told_by_its_workflows_triggers(name, is_own):
    workflow = yaml.safe_load((ROOT / f".github/workflows/benchwhy-{name}.yml").read_text())
    assert runs_only_the_repositorys_own_code(workflow, next(iter(workflow["jobs"].values()))) == is_own


@pytest.mark.parametrize("file", sorted(ROOT.glob(".github/workflows/benchwhy-*.yml")), ids=lambda file: file.stem)
def test_no_job_that_runs_a_pull_requests_code_can_write_anything(file):
    workflow = yaml.safe_load(file.read_text())
    assert workflow["permissions"] == {}
    assert "pull_request_target" not in file.read_text()
    for job in workflow["jobs"].values():
        commands = " ".join(step.get("run", "") for step in job["steps"])
        assert "${{" not in commands
        assert job["timeout-minutes"] < 360
        if job.get("cache-mode", workflow["cache-mode"]) == "write":
            assert runs_only_the_repositorys_own_code(workflow, job)
        if re.search(r"benchwhy (run|compare|profile|trace)", commands):
            assert "write" not in job["permissions"].values()


def test_init_writes_the_projects_jdk_suites_and_budget(benchwhy, repository):
    files = {
        "pom.xml": "<project><properties><maven.compiler.release>21</maven.compiler.release></properties></project>",
        "A.java": "import org.openjdk.jmh.annotations.*; class A { @Benchmark void b() {} }",
        "benchwhy.toml": 'budget = "40m"\n[suites."a: b"]',
    }
    for name, text in files.items():
        (repository.folder / name).write_text(text)
    assert "They measure on JDK 21" in benchwhy(repository, "init").out
    workflow = yaml.safe_load((repository.folder / ".github/workflows/benchwhy-pull-request.yml").read_text())
    inputs = workflow[True]["workflow_dispatch"]["inputs"]
    assert (inputs["java"]["default"], inputs["suite"]["options"]) == ("21", ["(all)", "a: b"])
    assert (workflow["env"]["BUDGET"], workflow["jobs"]["measure"]["timeout-minutes"]) == ("40m", 70)

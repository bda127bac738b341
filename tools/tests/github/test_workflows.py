"""The commands in the workflows that `init` writes, run as a runner would, against a local bare repository."""

import json
import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
import yaml

from benchwhy.model.findings import Explanation, Interval, Suspect
from benchwhy.store import run_store
from dev.scratch import ROOT, Scratch, report_in
from tests.support import synthetic

# The workflows measure for as long as it takes. A project's settings cannot shorten a warm-up, so this does.
QUICKER = """#!/bin/sh
case "$1" in
compare) set -- "$@" --warmup 0.2 --measure 0.3 --turn 10ms --pairs 7 ;;
run) set -- "$@" --warmup 0 --measure 0.1 --forks 1 --benchmark Plain.both ;;
esac
exec "$TESTS_PYTHON" -m benchwhy "$@"
"""


class Runner:
    """A fresh checkout, on which steps are run by name. `values` stand for the expressions in their variables."""

    def __init__(self, origin, folder, workflow, job, values):
        self.temp, self.checkout = folder / "temp", folder / "checkout"
        self.temp.mkdir(parents=True)
        subprocess.run(["git", "clone", "--quiet", origin.as_uri(), self.checkout], check=True)
        self._whole = yaml.safe_load((self.checkout / f".github/workflows/benchwhy-{workflow}.yml").read_text())
        self._job, self._values = self._whole["jobs"][job], values
        (folder / "benchwhy").write_text(QUICKER)
        (folder / "benchwhy").chmod(0o755)
        self._env = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}", "TESTS_PYTHON": sys.executable}
        self._env |= {"RUNNER_TEMP": str(self.temp), "GITHUB_STEP_SUMMARY": str(self.temp / "summary.md")}

    def step(self, name, status=0):
        [step] = [step for step in self._job["steps"] if step.get("name") == name]
        named = self._whole.get("env", {}) | self._job.get("env", {}) | step.get("env", {})
        env = self._env | {key: self._values[key] if "${{" in text else text for key, text in named.items()}
        done = subprocess.run(
            ["bash", "-e", "-c", step["run"]], cwd=self.checkout, env=env, capture_output=True, text=True, check=False
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout


@pytest.fixture(scope="module")
def runner(benchwhy, project, tmp_path_factory):
    """The origin has the workflows on main, and the slower branch only as pull request 7."""
    folder, numbers = tmp_path_factory.mktemp("github"), count()
    project.git("clone", "--quiet", ".", folder / "own")
    own, origin = Scratch(folder / "own"), folder / "origin.git"
    assert benchwhy(own, "init", "--install-from", "git+https://example.org/b@1").out.count("Wrote") == 5
    own.commit("Adopt benchwhy")
    own.git("init", "--quiet", "--bare", "--initial-branch=main", origin)
    own.git("push", "--quiet", origin, "main", "origin/slower:refs/pull/7/head")
    return lambda *names, **values: Runner(origin, folder / str(next(numbers)), *names, {"GH_TOKEN": "", **values})


@pytest.mark.slow
def test_a_pull_request_is_compared_in_shards_and_annotated(runner):
    report = runner("pull-request", "report", PR="7")
    for shard in (1, 2):
        worker = runner("pull-request", "measure", PR="7", BENCHMARK="Plain.both", SHARD=f"{shard}/2", TARGET="HEAD")
        worker.step("Fetch the pull request")
        worker.step("Compare")
        shutil.copytree(worker.temp / "shard", report.temp / f"shards/benchwhy-shard-{shard}")
    report.step("Merge the shards", 3)
    [annotation] = report.step("Write the summary and the annotations").splitlines()
    assert ",file=jmh/src/main/java/dev/benchwhy/sample/bench/Work.java,line=" in annotation
    summary = (report.temp / "summary.md").read_text()
    assert "slower" in summary.partition("\n")[0]
    assert "`Work.<clinit>` added" in summary
    assert "](" not in summary
    [case] = report_in(report.temp / "report")["cases"]
    assert (report.temp / "report" / case["explanation"]["files"]["gained"]).is_file()


@pytest.mark.slow
def test_scheduled_runs_reach_the_history(runner):
    worker, keeper = runner("scheduled", "measure", ANCHOR="HEAD^"), runner("scheduled", "history")
    # The step gives its own number of pairs.
    (worker.temp.parent / "benchwhy").write_text(QUICKER.replace("--pairs 7", "--benchmark Plain.both"))
    for name in ("Measure", "Compare with the anchor", "Write the summary"):
        worker.step(name)
    shutil.copytree(worker.temp / "runs", keeper.temp / "runs/benchwhy-java-17")
    keeper.step("Add the runs and draw the trends")
    trends = report_in(keeper.temp / "history")["trends"]
    assert len(trends) == 2
    assert len([trend for trend in trends if "anchor" in trend]) == 1
    assert "refs/heads/benchwhy-history" in Scratch(keeper.checkout).git("ls-remote", "origin")


@pytest.mark.slow
def test_a_run_that_is_started_by_hand_compares_with_the_target_branch(runner):
    worker = runner("pull-request", "measure", PR="7", BENCHMARK="Plain.both", SHARD="1/1", TARGET="pull/target")
    worker.step("Fetch the pull request")
    target = Scratch(worker.checkout).git("rev-parse", "pull/7")
    (worker.temp.parent / "gh").write_text(f"#!/bin/sh\necho {target}\n")
    (worker.temp.parent / "gh").chmod(0o755)
    (worker.temp.parent / "benchwhy").write_text(QUICKER.replace("--pairs 7", "--pairs 1"))
    worker.step("Find the target branch")
    worker.step("Compare")
    assert report_in(worker.temp / "shard")["sides"][0]["commit"] == target


@pytest.mark.slow
def test_diagnostics_take_their_inputs_as_text(runner):
    jmh = "-wi 0 -i 1 -r 300ms -p 'text=$(touch owned) a'"
    worker = runner("diagnostics", "profile", PR="7", REF="pull/7", BENCHMARK="Unusual.Flags.check", JMH=jmh)
    for name in ("Fetch the pull request", "Profile (gc)", "Profile (jfr)", "Write the summary"):
        worker.step(name)
    assert report_in(worker.temp / "profiles/gc")["cases"][0]["params"] == {"text": "$(touch owned) a"}
    assert (worker.temp / "profiles/jfr/jfr/profile.jfr").is_file()
    assert not (worker.checkout / "owned").exists()


def test_the_actions_task(command, tmp_path):
    *_, step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    env = {"TASK": "compare --base main --head slower\n--param 'size=a $(b)'", "OUTPUT": str(tmp_path / "out")}
    env |= {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": str(tmp_path / "md")}
    assert (
        subprocess.call(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=command.folder, env=os.environ | env) == 3
    )
    assert "size=a $(b)" in (tmp_path / "md").read_text()


@pytest.mark.parametrize("file", sorted(ROOT.glob(".github/workflows/*.yml")), ids=lambda file: file.stem)
def test_no_job_that_runs_a_benchmark_can_write_or_has_a_cache(file):
    text = file.read_text()
    assert yaml.safe_load(text)["permissions"] == {}
    assert "cache" not in text
    assert "pull_request_target" not in text
    for job in yaml.safe_load(text)["jobs"].values():
        commands = " ".join(step.get("run", "") for step in job["steps"])
        measures = any(word in commands for word in ("benchwhy run", "benchwhy compare", "benchwhy profile", "make "))
        assert "${{" not in commands
        if measures:
            assert "write" not in job["permissions"].values()


# Stands in for GitHub: it keeps the comments of one pull request, and records how it was asked.
GH = """#!{python}
import json, pathlib, sys
file = pathlib.Path(__file__).with_name("comments.json")
comments, words = json.loads(file.read_text()), sys.argv[2:]
if "--method" in words:
    body = pathlib.Path(words[words.index("--field") + 1].removeprefix("body=@")).read_text()
    file.write_text(json.dumps([*comments, [words[words.index("--method") + 1], words[0], body]]))
elif comments:
    print(42)
"""


def test_one_comment_is_kept_up_to_date_and_annotations_are_escaped(benchwhy, tmp_path):
    case = synthetic.case("Slow.run", synthetic.around(0.06), params={"a": "1,2\n::stop-commands::x"})
    suspect = Suspect("a.B.c", "cpu", Interval(60, 50, 70), 1, "src/B.java", 12)
    case.explanation = Explanation(6, Interval(0.06, 0.05, 0.07), 60, [suspect])
    run_store.save(tmp_path / "run", synthetic.run(case))
    (tmp_path / "gh").write_text(GH.format(python=sys.executable))
    (tmp_path / "gh").chmod(0o755)
    (tmp_path / "comments.json").write_text("[]")
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    for _ in range(2):
        assert benchwhy(tmp_path, "announce", "--input", "run", "--comment", "7", env=env).status == 0
    first, second = json.loads((tmp_path / "comments.json").read_text())
    assert (first[:2], second[:2]) == (
        ["POST", "repos/{owner}/{repo}/issues/7/comments"],
        ["PATCH", "repos/{owner}/{repo}/issues/comments/42"],
    )
    assert second[2].startswith("<!-- benchwhy -->\n### `Slow.run")
    assert "1 slower.\n\n`B.c` added" in second[2]
    [annotation] = benchwhy(tmp_path, "announce", "--input", "run", env=env).out.splitlines()
    assert annotation.startswith(
        "::error title=benchwhy%3A Slow.run (a=1%2C2%0A%3A%3Astop-commands%3A%3Ax),file=src/B.java,line=12::"
    )

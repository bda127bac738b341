"""The check that `init` writes for GitHub, played against a local bare repository with the real gh."""

import re
import shlex
import shutil

from tests.support.github_team import GREEN, RED, REMARK, SLOWER, report_of, run_of

_PASSED = {"plan": GREEN, "measure": GREEN, "verdict": GREEN}
_FAILED = {"plan": GREEN, "measure": GREEN, "verdict": RED}


def test_the_pull_request_that_adds_the_files_is_green(team, command):
    made = team(command)
    command.git("switch", "--quiet", "--create", "adopt")
    with (command.folder / "benchwhy.toml").open("a") as settings:
        settings.write("[suites.pr]\nparams = { size = 1 }\n")
    made.adopt()
    made.set_flags("--suite pr --all --workers 1")
    made.open(1, "adopt")
    played = made.check(1)
    assert played.jobs == _PASSED, played.printed
    assert [case.spec.params for case in run_of(played, 1).cases] == [{"size": "1"}] * 2
    # Only the jobs that build get a JDK, and it leaves Maven's settings alone.
    wanted = {"distribution": "temurin", "java-version": "17", "overwrite-settings": "False"}
    assert played.inputs_of("actions/setup-java") == [wanted] * 2


def test_nothing_is_measured_for_a_change_that_reaches_nothing_and_a_broken_build_is_red(adopted):
    (adopted.clone.folder / "README.md").write_text("A word\n")
    adopted.open(2, adopted.clone.branch("words", {}))
    played = adopted.check(2)
    assert played.jobs == {"plan": GREEN, "verdict": GREEN}, played.printed
    assert "2 not reached" in played.summary
    broken = {"benchwhy.toml": {"[harness]": "build.command = 'false'\n[harness]"}}
    adopted.open(3, adopted.clone.branch("broken", broken))
    played = adopted.check(3)
    assert played.jobs == {"plan": GREEN, "verdict": RED}
    assert "The build of" in adopted.comment(3, played)[0]


def test_a_check_without_a_plan_is_red(adopted):
    adopted.set_flags("--suite missing")
    adopted.open(1, adopted.clone.branch("remark", REMARK))
    played = adopted.check(1)
    assert played.jobs == {"plan": RED, "verdict": RED}
    assert "There is no plan, so nothing was compared" in played.printed


def test_a_release_branch_is_the_base_of_its_pull_request_also_by_hand(adopted):
    clone = adopted.clone
    clone.branch("release", SLOWER)
    clone.git("switch", "--quiet", "--create", "backport", "release")
    clone.edit({"bench.py": {"COST = 12": "COST = 12  # Unchanged."}})
    clone.commit("Backport")
    adopted.open(4, "backport", "release")
    by_hand = adopted.github.play("pull-request", "main", "workflow_dispatch", inputs={"pr": "4", "benchmark": "put"})
    for played, count in ((adopted.check(4), 4), (by_hand, 2)):
        assert played.jobs == _PASSED, played.printed
        assert report_of(played, 4)["sides"][0]["commit"] == clone.git("rev-parse", "release")
        assert [case["change"]["estimate"] for case in report_of(played, 4)["cases"]] == [0] * count
    # The narrow run never stands in for the check.
    assert [path.name for path in by_hand.artifacts.glob("*-4")] == ["benchwhy-manual-4"]
    assert adopted.check(4, "edited").jobs == {"plan": GREEN, "verdict": GREEN}
    # Nor does a report on another target branch, even if the event that told of the new one was lost.
    adopted.open(4, "backport")
    assert adopted.check(4, "labeled", ["bug"]).jobs == _FAILED


def test_a_report_is_not_judged_again_once_the_target_has_other_settings(adopted):
    clone = adopted.clone
    clone.edit({"benchwhy.toml": {"[harness]": "threshold = 50\n[harness]"}})
    clone.commit("Be lax")
    adopted.open(1, clone.branch("worse", SLOWER))
    assert adopted.check(1).jobs == _PASSED
    clone.edit({"benchwhy.toml": {"threshold = 50": "threshold = 5"}})
    clone.commit("Be strict")
    adopted.open(1, "worse")
    assert adopted.check(1, "labeled", ["bug"]).jobs == _FAILED


def test_a_run_that_loses_a_job_reports_the_rest_and_no_label_makes_it_green(adopted):
    adopted.set_flags("--budget 20s")
    adopted.open(5, adopted.clone.branch("worse", SLOWER))
    adopted.github.lost_shards = {2}
    played = adopted.check(5)
    assert played.jobs == {"plan": GREEN, "measure": GREEN + RED, "verdict": RED}, played.printed
    accepted = adopted.check(5, "labeled", ["benchwhy-accept"])
    assert run_of(accepted, 5).accepted
    assert accepted.jobs == {"plan": GREEN, "verdict": RED}, accepted.printed
    assert "1 slower, 1 inconclusive, 1 not measured" in re.sub("[🔴🟡] ", "", played.summary)
    assert "did not finish" in played.summary


def test_the_verdict_and_the_comment_take_the_latest_attempt(adopted, tmp_path):
    github = adopted.github
    adopted.open(1, adopted.clone.branch("remark", REMARK))
    github.env["DIARY"] = str(tmp_path / "missing/diary")
    played = adopted.check(1)
    assert {case["verdict"] for case in report_of(played, 1)["cases"]} == {"failed"}
    del github.env["DIARY"]
    assert github.again(played, "measure", "verdict").jobs == _PASSED, played.printed
    assert "failed" not in {case["verdict"] for case in report_of(played, 1)["cases"]}
    assert "failed" not in adopted.comment(1, played)[0]
    # The shards of an earlier plan do not stand in for those of a new one.
    github.lost_shards = {1}
    assert github.again(played, "plan", "measure", "verdict").jobs == {"plan": GREEN, "measure": RED, "verdict": RED}


def test_a_commit_that_a_push_has_replaced_is_not_measured(adopted):
    clone = adopted.clone
    adopted.open(1, clone.branch("remark", REMARK))
    clone.git("switch", "--quiet", "remark")
    adopted.push(f"{clone.commit('Push again')}:refs/pull/1/head")
    played = adopted.check(1)
    assert played.jobs == {"plan": RED, "verdict": RED}
    assert "Pull request 1 has a newer commit" in played.printed


def test_no_job_runs_for_a_merged_pull_request_or_a_merge_queue(adopted):
    event = {"action": "labeled", "pull_request": {"number": 1, "merged": True}}
    assert adopted.github.play("pull-request", "main", "pull_request", event).jobs == {}
    assert adopted.github.play("pull-request", "main", "merge_group", {"action": "checks_requested"}).jobs == {}


def test_the_target_branch_judges_and_the_benchmarks_get_no_token(adopted, tmp_path):
    lax = {"benchwhy.toml": {"[harness]": "threshold = 50\n[harness]", "[1, 2]": "[1]"}}
    telling = {"bench.py": {"COST = 10": "COST = 12", "print(COST,": "print('workflow' in os.environ.values(), COST,"}}
    adopted.open(6, adopted.clone.branch("lax", telling | lax))
    played = adopted.check(6)
    assert played.jobs == _FAILED, played.printed
    run = run_of(played, 6)
    assert run.changed_settings == ["threshold", "harness.params"]
    assert run.settings_from == adopted.clone.git("rev-parse", "main")
    assert [case.allocation.threshold for case in run.cases] == [0.03] * 4
    assert set((tmp_path / "diary").read_text().split()) & {"True", "False"} == {"False"}


def test_a_label_covers_only_the_cases_that_were_slower_when_it_was_given(adopted):
    clone, label = adopted.clone, ["benchwhy-accept"]
    adopted.open(9, clone.branch("costly", {"bench.py": {"COST = 10": "COST = 12 if size == '1' else 10"}}))
    assert adopted.check(9).jobs["verdict"] == RED
    assert adopted.check(9, "labeled", label).jobs == {"plan": GREEN, "verdict": GREEN}

    clone.git("switch", "--quiet", "costly")
    clone.edit({"bench.py": {" if size == '1' else 10": ""}})
    clone.commit("Slow the other size too")
    adopted.open(9, "costly")
    pushed = adopted.check(9, "synchronize", label)
    assert [dict(case.params) for case in run_of(pushed, 9).accepted_cases] == [{"size": "1"}]
    assert pushed.jobs["verdict"] == RED, pushed.printed

    adopted.github.api.set_labels(9, [])
    again = adopted.check(9, "labeled", label)
    assert len(run_of(again, 9).accepted_cases) == 2
    assert again.jobs == {"plan": GREEN, "verdict": GREEN}, again.printed


def test_a_shard_in_doubt_passes_and_the_verdict_fails(adopted):
    # One of the printed times has too few digits to be cleared at this threshold.
    adopted.set_flags("--strict --threshold 1")
    adopted.open(10, adopted.clone.branch("remark", REMARK))
    played = adopted.check(10)
    assert played.jobs == _FAILED, played.printed
    assert "slower" not in {case["verdict"] for case in report_of(played, 10)["cases"]}


def test_an_advisory_check_comments_on_a_regression_and_passes(team, command):
    made = team(command)
    made.adopt("--advisory")
    made.open(1, "slower")
    played = made.check(1)
    assert played.jobs == {"plan": GREEN, "measure": GREEN, "advice": GREEN}, played.printed
    assert re.findall(r"^::(\w+)", played.printed, re.MULTILINE) == ["warning"] * 2
    assert "2 slower" in made.comment(1, played)[0]
    assert "benchwhy verdict" not in {job.get("name") for job in played.workflow["jobs"].values()}


def test_a_forks_regression_is_explained_in_one_comment_and_a_label_accepts_it(team, benchwhy, own_project, tmp_path):
    made = team(own_project)
    made.adopt()
    made.set_flags("--benchmark Plain.both --warmup 0.2 --measure 0.3 --turn 10ms --pairs 7")
    made.open(7, "slower")
    played = made.check(7)
    assert played.jobs == _FAILED, played.printed
    source = "jmh/src/main/java/dev/benchwhy/sample/bench/Work.java"
    assert re.search(f"^::error .*,file={source},line=", played.printed, re.MULTILINE)
    # Another pull request cannot be named by a report.
    api = made.github.api
    api.pulls[8] = {"number": 8, "labels": [], "head": {"sha": "0" * 40, "ref": "other", "repo": {"id": 3}}}
    shutil.copytree(played.artifacts / "benchwhy-report-7/pull-7", tmp_path / "forged/pull-8")
    api.add_artifact("benchwhy-report-8", tmp_path / "forged", api.artifacts[-1]["workflow_run"])
    [comment] = made.comment(7, played)
    assert list(api.comments) == [7]
    assert "`Work.<clinit>` added" in comment
    assert f"(https://github.example/team/project/blob/{own_project.git('rev-parse', 'slower')}/{source}#L" in comment
    assert f"(https://github.example/team/project/actions/runs/{played.number})" in comment
    words = shlex.split(re.search(r"^benchwhy (compare .*)", comment, re.MULTILINE)[1])
    assert "Cases to measure: 1 of 1." in benchwhy(own_project, *words, "--dry-run").out

    accepted = made.check(7, "labeled", ["bug", "benchwhy-accept"])
    assert accepted.jobs == {"plan": GREEN, "verdict": GREEN}, accepted.printed
    assert accepted.inputs_of("actions/setup-java") == []
    [comment] = made.comment(7, accepted)
    assert "has accepted" in comment
    assert "1 slower" in comment
    assert made.check(7, "unlabeled", ["bug"]).jobs == {"plan": GREEN, "verdict": RED}

"""Comparisons on real JVMs. The planted effects are far larger than any machine's noise."""

import sys

import pytest

from tests.support.projects import SLOWER, codes

BRIEF = ("--warmup", "0.3", "--measure", "0.4")


@pytest.mark.smoke
def test_a_slowdown_is_found_and_explained(benchwhy, project, visit):
    done = benchwhy(project, "compare", *SLOWER, "--benchmark", "Plain", "--explain", "--measure", "0.5")
    cases, case = done.cases, done.cases["Unusual.Plain.both"]
    assert done.status == 3, done.out + done.err
    assert done.report["diagnostic"] is False
    assert case["verdict"] == "slower"
    assert cases["Unusual.Plain.oldName"]["verdict"] == "removed"
    assert "overlay-needed" in {warning["code"] for warning in cases["Unusual.Plain.newName"]["warnings"]}
    assert 0.2 < case["change"]["estimate"] < 0.5
    assert (case["plan"]["schedule"], case["plan"]["reason"]) == ("lockstep", "short-turns")
    assert case["plan"]["pinned"] == (sys.platform == "linux")
    assert "-XX:+AlwaysPreTouch" in case["jvm_flags"]
    assert not any("DebugNonSafepoints" in flag for flag in case["jvm_flags"])
    suspect = case["suspects"][0]
    assert (suspect["method"], suspect["cause"]) == ("dev.benchwhy.sample.bench.Work.<clinit>", "cpu")
    assert suspect["callees"][0]["method"] == "dev.benchwhy.sample.bench.Work.planted"
    assert done.out.startswith("Unusual.Plain.both is ")
    assert "removed.\n\n`Work.<clinit>` added " in (done.folder / "report.md").read_text()
    page = visit(done.folder / "report.html")
    page.get_by_text("Differential flame graph of the head").click()
    assert "head against base" in page.inner_text("h1")


def test_identical_builds_are_said_to_be(benchwhy, own_project):
    own_project.branch("comment", {"Partitioner.java": {"64-bit FNV-1a.": "FNV-1a, 64 bits."}})
    flags = ("--benchmark", "ParseBenchmark", "--pairs", "1", *BRIEF)
    done = benchwhy(own_project, "compare", "--base", "main", "--head", "comment", *flags)
    assert (done.status, codes(done.report), done.case["verdict"]) == (0, {"nothing-differs"}, "not-reached")
    done = benchwhy(own_project, "compare", "--base", "main", "--head", "comment", "--all", *flags)
    assert (done.status, codes(done.report), done.case["verdict"]) == (5, {"identical"}, "inconclusive")
    assert 3000 < done.case["allocation"]["head"] < 30_000


def test_every_shape_of_benchmark_has_the_right_sign(benchwhy, project):
    done = benchwhy(
        project, "compare", *SLOWER, "--benchmark", "Shapes", "--benchmark", "Fixture", "--pairs", "1", *BRIEF
    )
    found = {(case["benchmark"].partition("Unusual.")[2], case["mode"]): case for case in done.report["cases"]}
    planned = {
        ("Fixture.work", "avgt"): "iteration-fixture",
        ("Shapes.longOperation", "avgt"): "waits",
        ("Shapes.modes", "thrpt"): "short-turns",
        ("Shapes.modes", "sample"): "sampled",
        ("Shapes.shots", "ss"): "single-shot",
    }
    # On a busy machine a control this brief can differ, which rightly changes the plan.
    moved = {key: planned[key] for key in planned if found[key]["plan"]["reason"] == "control-differs"}
    assert {key: case["plan"]["reason"] for key, case in found.items() if case["threads"] == 1} | moved == planned
    assert len(moved) < 3
    assert [found[name, "avgt"]["threads"] for name in ("Shapes.threads", "Shapes.group")] == [2, 2]
    assert {key: case["pairs"] for key, case in found.items() if not 0.2 < case["pairs"][0] < 3} == {}
    assert found["Fixture.work", "avgt"]["plan"]["turn_seconds"] == 0.15
    assert found["Shapes.shots", "ss"]["plan"]["turns"] == 6
    assert 60_000 < found["Shapes.shots", "ss"]["score"] < 120_000
    assert found["Shapes.modes", "thrpt"]["score"] < found["Shapes.modes", "thrpt"]["base_score"]


@pytest.mark.parametrize("name", ["Hidden.busyThreads", "Hidden.rareStall"])
def test_what_a_careless_lockstep_would_hide(benchwhy, project, name):
    done = benchwhy(
        project, "compare", *SLOWER, "--benchmark", name, "--pairs", "1", "--warmup", "0.3", "--measure", "1"
    )
    assert done.case["pairs"][0] > 0.25


def test_a_side_that_warms_up_late_is_not_judged_cold(benchwhy, project):
    case = benchwhy(project, "compare", *SLOWER, "--benchmark", "Late", "--pairs", "1", "--measure", "0.5").case
    assert case["plan"]["warmup_seconds"] > 1.5
    assert abs(case["pairs"][0]) < 0.4


def test_state_that_grows_keeps_the_declared_durations(benchwhy, project):
    case = benchwhy(project, "compare", *SLOWER, "--benchmark", "Growing", "--all", "--pairs", "1").case
    assert (case["plan"]["reason"], case["plan"]["warmup_seconds"]) == ("growing-state", 0.2)
    assert "growing-state" in codes(case)


def test_a_timer_that_notices_the_freeze_is_not_frozen(benchwhy, project):
    done = benchwhy(project, "compare", *SLOWER, "--benchmark", "Limited", "--all", "--pairs", "1", *BRIEF)
    assert done.case["plan"]["reason"] == "notices-freeze"
    assert done.case["plan"]["schedule"] != "lockstep"
    assert done.case["score"] == pytest.approx(100, 0.25)
    assert "frozen between turns" in done.out


def test_sides_that_want_the_same_file_get_whole_forks(benchwhy, project, tmp_path):
    flags = ("--pairs", "1", *BRIEF, "--", "-jvmArgsAppend", f"-Dfile={tmp_path}/lock")
    case = benchwhy(project, "compare", *SLOWER, "--benchmark", "Exclusive", "--all", *flags).case
    assert case["plan"]["schedule"] == "forks"
    # On a busy machine, the control may then differ from so short a pair.
    assert case["plan"]["reason"] in {"cannot-share", "control-differs"}


def test_whole_forks_go_base_head_head_base(benchwhy, project, tmp_path):
    flags = ("--schedule", "forks", "--pairs", "2", *BRIEF, "--", "-jvmArgsAppend", f"-Dorder={tmp_path}/order")
    done = benchwhy(project, "compare", *SLOWER, "--benchmark", "Order", "--all", *flags)
    pilot, counted, control = "base head ", "base head head base ", "base head "
    assert (tmp_path / "order").read_text().startswith(pilot + counted + control)
    assert len(done.case["pairs"]) == 2


def test_declared_and_given_flags_both_reach_the_fork(benchwhy, project, tmp_path):
    (tmp_path / "hints").write_text("exclude *Work.steady\n")
    given = f'-Dgiven="two words" -XX:CompileCommandFile={tmp_path}/hints -XX:+PrintCompilation'
    text = "a b;$(x)'é中"
    flags = ("--forks", "2", "--param", f"text={text}", *BRIEF, "--", "-jvmArgsAppend", given)
    done = benchwhy(project, "run", "--benchmark", "Flags", *flags)
    case = done.case
    log = (done.folder / "logs/case-1.log").read_text()
    assert f"declared=yes given=two words text={sum(map(ord, text))}" in log
    assert "Flags::check" in log
    assert "Work::steady" not in log
    assert [flag for flag in case["jvm_flags"] if flag.startswith("-Xm")] == ["-Xms64m", "-Xmx96m"]
    assert (done.status, case["params"], case["unit"], case["direction"]) == (0, {"text": text}, "us/op", "lower")
    assert case["score"] == pytest.approx(sum(case["forks"]) / 2)
    assert case["error"] > case["cv"] * case["score"] > 0
    assert done.report["sides"][0]["commit"] == project.git("rev-parse", "main")


def test_doctor_measures_what_the_machine_can_resolve(benchwhy, project):
    done = benchwhy(
        project, "doctor", "--benchmark", "Plain.both", "--pairs", "3", "--", "-wi", "0", "-i", "1", "-r", "200ms"
    )
    assert done.status == 0, done.err
    assert [line.split()[0] for line in done.out.splitlines()[:2]] == ["git", "JDK"]
    assert "In a minute, this machine resolves a change of " in done.out

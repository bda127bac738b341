"""Comparisons on real JVMs. The planted effects are far larger than any machine's noise."""

import sys

import pytest

from tests.support.projects import SLOWER, codes, first_plans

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
    plan = dict(zip(cases, first_plans(done), strict=True))["Unusual.Plain.both"]
    assert (plan.schedule, plan.reason, plan.pinned) == ("lockstep", "short-turns", sys.platform == "linux")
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
        ("Shapes.shots", "ss"): "single-shot",
    }
    plans = dict(zip(found, first_plans(done), strict=True))
    assert {key: plans[key].reason for key in planned} == planned
    assert [found[name, "avgt"]["threads"] for name in ("Shapes.threads", "Shapes.group")] == [2, 2]
    assert {key: case["pairs"] for key, case in found.items() if not 0.2 < case["pairs"][0] < 3} == {}
    assert found["Fixture.work", "avgt"]["plan"]["turn_seconds"] == 0.15
    assert found["Shapes.shots", "ss"]["plan"]["turns"] == 6
    assert 60_000 < found["Shapes.shots", "ss"]["score"] < 120_000
    assert found["Shapes.modes", "thrpt"]["score"] < found["Shapes.modes", "thrpt"]["base_score"]
    # Both modes count a batch of ten calls as one operation.
    assert 0.3 < found["Shapes.modes", "thrpt"]["score"] * found["Shapes.modes", "sample"]["score"] < 3


@pytest.mark.parametrize("name", ["Hidden.busyThreads", "Hidden.rareStall"])
@pytest.mark.nightly
def test_what_a_careless_lockstep_would_hide(benchwhy, project, name):
    done = benchwhy(
        project, "compare", *SLOWER, "--benchmark", name, "--pairs", "1", "--warmup", "0.3", "--measure", "1"
    )
    assert done.case["pairs"][0] > 0.25


@pytest.mark.nightly
def test_sides_that_want_the_same_file_get_whole_forks(benchwhy, project, tmp_path):
    flags = ("--pairs", "1", *BRIEF, "--", "-jvmArgsAppend", f"-Dfile={tmp_path}/lock")
    done = benchwhy(project, "compare", *SLOWER, "--benchmark", "Exclusive", "--all", *flags)
    assert (done.case["plan"]["schedule"], first_plans(done)[0].reason) == ("forks", "cannot-share")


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

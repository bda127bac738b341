"""Sides that differ in more than the code under test: variants, JDKs, and the benchmarks themselves."""

import shutil

import pytest

from benchwhy.store import run_store
from tests.support import projects
from tests.support.projects import BRIEF, SLOWER, codes, is_tripled
from tests.support.tiers import one_in_ci
from tests.support.toolchains import installed_jdks, need


@pytest.fixture
def two_jdks():
    need(len(installed_jdks()) > 1, "A second JDK")


@pytest.fixture(scope="module")
def mix(tmp_path_factory):
    return projects.make("profile", tmp_path_factory.mktemp("layout") / "mix")


@pytest.mark.parametrize(
    "flags", one_in_ci(("--head-jvm-args", "-Dmix.times=3"), ("--head-env", "MIX_TIMES=3")), ids=str
)
def test_a_variant_is_compared_with_the_same_ref(benchwhy, mix, flags):
    done = benchwhy(mix, "compare", "--head", "slower", *flags, *BRIEF)
    assert is_tripled(done)
    assert [side["name"] for side in done.report["sides"]] == ["slower", f"slower with {flags[1]}"]
    assert codes(done.report) == set()


def test_sides_with_different_heap_limits_keep_them(benchwhy, mix):
    done = benchwhy(
        mix, "compare", "--base-jvm-args", "-Xmx32m", "--head-jvm-args=-Xms96m", "--schedule", "lockstep", *BRIEF
    )
    base, head = run_store.load(done.folder).cases[0].evidence.jvm_flags
    assert (base, head) == (["-Xms32m", "-XX:+AlwaysPreTouch", "-Xmx32m"], ["-XX:+AlwaysPreTouch", "-Xms96m"])


@pytest.mark.usefixtures("two_jdks")
def test_two_jdks_run_the_same_build(benchwhy, mix):
    old, *_, new = installed_jdks().values()
    done = benchwhy(mix, "compare", "--base-java", new.home, "--head-java", old.home, *BRIEF)
    sides = [(side["java"], side.get("build_java")) for side in done.report["sides"]]
    assert sides == [(new.version, old.version), (old.version, None)]
    assert len(done.case["pairs"]) == 1
    assert "identical" not in codes(done.report)


@pytest.mark.usefixtures("two_jdks")
@pytest.mark.nightly
def test_a_matrix_reports_each_jdk_apart(benchwhy, mix):
    jdks = list(installed_jdks().values())
    flags = [part for each in jdks for part in ("--java", each.home)]
    done = benchwhy(mix, "compare", *SLOWER, *flags, "--build-java", jdks[0].home, *BRIEF)
    assert [case["java"] for case in done.report["cases"]] == [each.version for each in jdks]
    assert min(case["pairs"][0] for case in done.report["cases"]) > 1
    assert all(
        f"MixBenchmark.mix (salt=1, JDK {each.version})" in (done.folder / "report.md").read_text() for each in jdks
    )


def test_a_changed_benchmark_is_reported_and_can_be_laid_over_the_base(benchwhy, mix):
    edits = {"return Mixer.mix(seed + salt);": "return Mixer.mix(Mixer.mix(Mixer.mix(seed)));", '("1")': '({"1", "2"})'}
    mix.branch("more", {"MixBenchmark.java": edits})
    flags = ("--base", "main", "--head", "more", *BRIEF)
    both, new_value = benchwhy(mix, "compare", *flags).report["cases"]
    assert min(both["pairs"][0], new_value["pairs"][0]) > 1
    assert {"benchmark-changed", "params-changed"} <= codes(both)
    done = benchwhy(mix, "compare", *flags, "--overlay", "--all", "--param", "salt=2")
    assert codes(done.report) == {"overlay", "identical"}
    assert abs(done.case["pairs"][0]) < 0.5
    assert not codes(done.case) & {"benchmark-changed", "params-changed"}


@pytest.mark.parametrize(
    ("name", "warnings"),
    [("profile", {"overlay", "overlay-build"}), pytest.param("beside", {"overlay"}, marks=pytest.mark.nightly)],
)
def test_the_first_benchmark_of_a_project_can_judge_the_code_before_it(benchwhy, tmp_path, name, warnings):
    made = projects.make(name, tmp_path / "project")
    made.git("switch", "--quiet", "--create", "before")
    shutil.rmtree(made.folder / ("bench" if name == "beside" else "src/test"))
    if name == "profile":
        pom = made.folder / "pom.xml"
        pom.write_text(pom.read_text().partition("<profiles>")[0] + "</project>")
    made.commit("Have no benchmarks")
    flags = ("--base", "before", "--head", "slower", *BRIEF)
    done = benchwhy(made, "compare", *flags)
    assert (done.status, done.case["verdict"], codes(done.case)) == (2, "added", {"new-benchmark"})
    done = benchwhy(made, "compare", *flags, "--overlay")
    assert is_tripled(done)
    assert codes(done.report) == warnings


def test_a_suite_selects_and_sets_thresholds(benchwhy, project, tmp_path):
    (tmp_path / "benchwhy.toml").write_text(
        f'project = "{project.folder}"\n[suites.pr]\nbenchmarks = ["Partition", "TaskStore"]\nexclude = ["Delete"]\n'
        'params = { size = 7 }\njmh = ["-tu", "ms"]\nthreshold = 8\n'
        "[suites.pr.thresholds]\nPartitionBenchmark.route = 20\n"
    )
    flags = ("--suite", "pr", "--base", "main", "--head", "main", "--all", *BRIEF)
    cases = benchwhy(tmp_path, "compare", *flags).cases
    assert {name: (case["threshold"], case["params"], case["unit"]) for name, case in cases.items()} == {
        "PartitionBenchmark.route": (0.2, {}, "ms/op"),
        "TaskStoreBenchmark.Insert.job": (0.08, {"size": "7"}, "ms/op"),
    }
    assert benchwhy(tmp_path, "compare", *flags, "--benchmark", "route", "--threshold", "5").case["threshold"] == 0.05

"""Every mode, with the real profiler."""

import subprocess

import pytest

from benchwhy.system import jdk

BRIEF = ("--", "-wi", "1", "-w", "1s", "-i", "2", "-r", "400ms")
PACKAGE = "dev.benchwhy.sample"


def by_mode(case):
    return {profile["mode"]: profile for profile in case["profiles"]}


def names(profile, ranking):
    return [row["name"] for row in profile["rankings"][ranking]]


@pytest.fixture(scope="module")
def everything(benchwhy, project, tmp_path_factory):
    odd = tmp_path_factory.mktemp("odd") / "a b,c%p;d 结果"
    odd.mkdir()
    flags = ("--mode", "all", "--jfr", "--benchmark", "ParseBenchmark.line", *BRIEF)
    done = benchwhy(project, "profile", *flags, output=odd / "out", env={"TMPDIR": str(odd)})
    assert done.status == 0, done.out + done.err
    return done


def test_each_mode_has_its_own_folder_and_the_run_is_diagnostic(everything):
    assert list(by_mode(everything.case)) == ["cpu", "wall", "lock", "alloc", "gc", "jfr"]
    assert everything.report["kind"] == "profile"
    assert everything.report["diagnostic"] is True
    assert "score" not in everything.case
    for mode in ("cpu", "wall", "alloc"):
        kept = {file.name for file in (everything.folder / mode).iterdir() if file.stat().st_size}
        assert kept >= {"profile.jfr", "summary.txt", "stacks.collapsed", "flame-forward.html", "flame-reverse.html"}


@pytest.mark.parametrize("mode", ["cpu", "wall"])
def test_time_is_in_the_users_code_and_not_jmhs(everything, mode):
    found = by_mode(everything.case)[mode]
    assert set(names(found, "total")[:2]) == {f"{PACKAGE}.bench.ParseBenchmark.line", f"{PACKAGE}.LineParser.parse"}
    assert not [name for name in names(found, "self") + names(found, "total") if "jmh" in name]
    assert "LineParser.parse" in (everything.folder / mode / "summary.txt").read_text()


def test_allocation_sites_and_types(everything):
    found = by_mode(everything.case)["alloc"]
    assert names(found, "sites")[0].startswith(f"{PACKAGE}.LineParser.parse:1")
    assert "java.lang.String" in names(found, "types")[:3]


def test_the_gc_table(everything):
    metrics = {metric["name"]: metric for metric in by_mode(everything.case)["gc"]["metrics"]}
    assert metrics.keys() >= {"gc.alloc.rate", "gc.alloc.rate.norm", "gc.count", "gc.time"}
    assert 3000 < metrics["gc.alloc.rate.norm"]["score"] < 30_000


def test_no_samples_means_no_graph_and_says_what_cannot_be_seen(everything):
    assert by_mode(everything.case)["lock"]["warnings"] == [{"code": "no-lock-samples"}]
    assert not list(everything.folder.glob("lock/*.html"))
    assert "It cannot see StampedLock" in everything.out


def test_the_jdks_own_tool_reads_the_flight_recording(everything):
    tool = jdk.find().tool("jfr")
    assert "jdk.ExecutionSample" in subprocess.check_output(
        [tool, "summary", everything.folder / "jfr/profile.jfr"], text=True
    )


@pytest.mark.parametrize("link", ["Flame graph", "Reverse flame graph"])
def test_the_report_leads_to_graphs_that_show_the_benchmarks_frames(everything, visit, link):
    page = visit(everything.folder / "report.html")
    page.get_by_role("link", name=link, exact=True).first.click()
    page.wait_for_selector("canvas")
    page.evaluate("window.prompt = () => 'LineParser.parse'")
    page.click("#search")
    assert float(page.inner_text("#matchval").rstrip("%")) > 50


def test_the_contended_lock_and_who_waits(benchwhy, project):
    found = by_mode(benchwhy(project, "profile", "--mode", "lock", "--benchmark", "MetricsBenchmark", *BRIEF).case)
    assert names(found["lock"], "locks")[0] == f"{PACKAGE}.Metrics"
    assert names(found["lock"], "waiters")[0].startswith(f"{PACKAGE}.Metrics.add")


@pytest.mark.smoke
def test_the_wall_clock_sees_a_sleep(benchwhy, project):
    flags = ("--mode", "wall", "--ref", "slower", "--benchmark", "Shapes.longOperation", *BRIEF)
    row = by_mode(benchwhy(project, "profile", *flags).case)["wall"]["rankings"]["self"][0]
    assert row["name"].startswith("java.lang.Thread.sleep")
    assert row["by"] == [f"{PACKAGE}.bench.Unusual.Shapes.longOperation"]


def test_each_parameter_combination_gets_a_folder(benchwhy, project):
    flags = ("--mode", "none", "--jfr", "--benchmark", "TaskStoreBenchmark$Insert.job", "--param", "size=10,20", *BRIEF)
    done = benchwhy(project, "profile", *flags)
    kept = sorted(str(file.relative_to(done.folder)) for file in done.folder.rglob("*.jfr"))
    assert kept == ["1-job-size=10/jfr/profile.jfr", "2-job-size=20/jfr/profile.jfr"]


def test_a_mode_that_fails_does_not_stop_the_others(benchwhy, project, tmp_path):
    for name in ("lib/libasyncProfiler.so", "bin/jfrconv"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("damaged")
    env = {"ASYNC_PROFILER_HOME": str(tmp_path), "BENCHWHY_PROFILER_SOURCE": "auto"}
    done = benchwhy(project, "profile", "--mode", "all", "--benchmark", "Plain.both", *BRIEF, env=env)
    assert done.status == 4
    assert [mode for mode, found in by_mode(done.case).items() if "failure" not in found] == ["gc"]


@pytest.mark.parametrize("task", ["profile", "explain"])
def test_several_benchmarks_are_refused_with_the_candidates(benchwhy, project, task):
    done = benchwhy(project, task, "--benchmark", "HandOff")
    assert done.status == 2
    assert done.err.endswith(
        f"\n  {PACKAGE}.bench.HandOffBenchmark.blockingQueue\n  {PACKAGE}.bench.HandOffBenchmark.disruptor\n"
    )
    assert not done.folder.exists()


@pytest.mark.nightly
def test_an_old_jmh_has_its_gc_metrics_renamed_and_is_told_what_jfr_needs(benchwhy, own_project):
    own_project.branch("old-jmh", {"pom.xml": {"1.37": "1.21"}})
    flags = ("--ref", "old-jmh", "--benchmark", "ParseBenchmark.line", *BRIEF)
    metrics = by_mode(benchwhy(own_project, "profile", "--mode", "gc", *flags).case)["gc"]["metrics"]
    assert 3000 < next(metric["score"] for metric in metrics if metric["name"] == "gc.alloc.rate.norm") < 30_000
    done = benchwhy(own_project, "profile", "--jfr", *flags)
    assert done.status == 2, done.err
    assert "--jfr needs JMH 1.25 or later, and the project has 1.21" in done.err


def test_jmhs_own_profilers_are_let_through(benchwhy, project):
    """`safepoints` needs JMH's host to start the fork, and `jfr` writes a file."""
    flags = ("--benchmark", "PartitionBenchmark.route", "--warmup", "0", "--measure", "0.5", "--")
    profilers = ("-prof", "stack", "-prof", "safepoints", "-prof", "jfr")
    done = benchwhy(project, "profile", *flags, *profilers, env={"PLAIN_VARIABLE": "only-in-the-environment"})
    [profile] = done.case["profiles"]
    assert (done.status, profile["mode"]) == (0, "jmh")
    assert "safepoints.pause" in {metric["name"] for metric in profile["metrics"]}
    assert "Thread state distributions" in (done.folder / profile["files"]["output"]).read_text()
    [recording] = done.folder.glob("jmh/files/*/profile.jfr")
    assert b"only-in-the-environment" not in recording.read_bytes()
    refused = benchwhy(project, "profile", *flags, "-prof", "nonesuch")
    assert refused.status == 4
    assert "nonesuch" in refused.out

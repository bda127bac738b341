"""Real JVMs on code that short turns, freezing or a short warm-up would misread. Plain JMH gave the right values."""

import os
import re

import pytest

from dev.conformance.plants import PROJECT
from dev.scratch import Scratch
from tests.support.projects import first_plans, planted_with
from tests.support.tiers import one_in_ci
from tests.support.toolchains import need

PLANTED = ("--head-env", "PLANTED=1")
ONE_PAIR = (*PLANTED, "--pairs", "1")
BRIEF = ("--warmup", "0.2", "--measure", "0.3")


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return planted_with("Forks.java", tmp_path_factory.mktemp("planted"))


@pytest.fixture
def settings(planted, tmp_path):
    """Writes settings for the project into a folder of their own, and returns that."""

    def write(text):
        (tmp_path / "benchwhy.toml").write_text(f'project = "{planted.folder}"\n{text}')
        return tmp_path

    return write


def metrics(case):
    return {each["metric"]: each for each in case["comparisons"]}


def head_log(done):
    [log] = (each for each in done.folder.glob("logs/case-1*.log") if not each.name.endswith("-base.log"))
    return log.read_text()


def test_a_rate_limiter_is_never_frozen(benchwhy, planted):
    done = benchwhy(planted, "compare", *ONE_PAIR, "--benchmark", "Clocks.Throttle")
    case = done.case
    assert first_plans(done)[0].reason == "waits"
    assert case["score"] == pytest.approx(1e6 / 1800, 0.15)
    assert (case["control"]["seconds"], case["control"]["declared_seconds"]) == (3, 3)


def test_a_lease_does_not_lapse_between_declared_iterations(benchwhy, planted):
    case = benchwhy(planted, "compare", *ONE_PAIR, "--benchmark", "Lease").case
    assert case["plan"]["reason"] == "iteration-fixture"
    assert abs(case["pairs"][0]) < 0.25


@pytest.mark.nightly
def test_a_late_slowdown_is_measured_where_it_happens(benchwhy, planted):
    done = benchwhy(planted, "compare", *ONE_PAIR, "--benchmark", "FullTable")
    assert (done.case["plan"]["reason"], done.case["plan"]["turns"]) == ("control-differs", 5)
    assert done.case["pairs"][0] > 0.2
    assert not any(flag.startswith(("-Xms", "-XX:+AlwaysPreTouch")) for flag in done.case["jvm_flags"])


@pytest.mark.nightly
def test_a_leak_that_runs_jmh_out_of_memory_fails(benchwhy, planted):
    done = benchwhy(planted, "compare", *ONE_PAIR, "--benchmark", "FatalLeak")
    assert (done.status, done.case["verdict"]) == (4, "failed")
    assert "ran out of memory" in done.case["failure"]


def test_a_heap_that_keeps_growing_is_told_from_a_cache_that_fills(benchwhy, planted):
    done = benchwhy(planted, "compare", *ONE_PAIR, "--benchmark", "SlowLeak", "--benchmark", "LargerCache")
    cache, leak = (metrics(case)["retained"] for case in done.report["cases"])
    assert (cache["head"], cache["verdict"]) == (0, "unchanged")
    assert (leak["base"], leak["head"]) == (0, pytest.approx(2020, 0.1))


def test_members_counters_and_allocation_are_jmhs(benchwhy, planted):
    done = benchwhy(planted, "compare", *ONE_PAIR, *BRIEF, "--benchmark", "Writer|Attempts|Garbage")
    attempts, garbage, writer = map(metrics, done.report["cases"])
    assert writer["member:write"]["head"] == pytest.approx(1000 / 16, 0.2)
    assert writer["member:write"]["base"] > 2 * writer["member:write"]["head"]
    accepted, refused = (attempts[f"counter:{name}"] for name in ("accepted", "refused"))
    assert (refused["base"], refused["head"]) == (0, pytest.approx(3 * accepted["head"], 0.1))
    assert accepted["base"] == pytest.approx(attempts["time"]["base"], 0.02)
    assert (garbage["allocation"]["base"], garbage["allocation"]["head"]) == pytest.approx((416, 4016), abs=16)


def test_sample_mode_has_a_tail_and_no_bytes_of_jmhs(benchwhy, planted):
    done = benchwhy(planted, "compare", *ONE_PAIR, "--benchmark", "Tail|Frugal")
    frugal, tail = map(metrics, done.report["cases"])
    assert tail["p0.99"]["head"] > 12_000 > 1000 > tail["p0.5"]["head"]
    assert frugal["allocation"]["head"] < 16
    assert frugal["p0.5"]["head"] == pytest.approx(100_000, 0.05)


def test_a_cold_single_shot_finds_the_jdk_as_cold_as_in_jmh(benchwhy, planted):
    done = benchwhy(planted, "run", "--benchmark", "ColdStart", "--forks", "1", "--", "-jvmArgs", "-verbose:class")
    loaded = head_log(done)
    assert "planted.Plain$ColdStart" in loaded
    warmed = re.findall(r"java\.util\.(?:Formatter|regex\.Pattern)\b|java\.lang\.management\.\w+", loaded)
    assert warmed == []


@pytest.mark.parametrize("version", one_in_ci("1.23", "1.37"))
def test_a_batch_as_long_as_a_turn_is_counted_whole(benchwhy, settings, version):
    folder = settings(f'[build.properties]\n"jmh.version" = "{version}"')
    done = benchwhy(folder, "compare", *ONE_PAIR, *BRIEF, "--schedule", "lockstep", "--benchmark", "Plain.Batch")
    assert done.report["sides"][0]["jmh"] == version
    assert done.case["pairs"][0] == pytest.approx(160 / 130 - 1, abs=0.1)
    assert 60 * 130 <= done.case["base_score"] < 60 * 130 * 1.5


@pytest.mark.nightly
def test_an_iteration_with_no_declared_time_lasts_as_long_as_jmhs(benchwhy, planted):
    case = benchwhy(planted, "run", "--benchmark", "Backlog", "--forks", "1").case
    assert (case["plan"]["turn_seconds"], case["plan"]["turns"]) == (10, 1)
    assert case["score"] > 1500


def test_a_benchmark_that_needs_jmhs_interrupt_keeps_its_iterations(benchwhy, planted):
    done = benchwhy(planted, "run", "--benchmark", "Interrupted", "--forks", "1")
    assert (done.case["plan"]["reason"], done.case["plan"]["turns"]) == ("interrupts", 2)
    assert "@Timeout" in done.out


def test_a_pinned_worker_sees_every_processor_and_the_control_has_its_own_heap(benchwhy, planted):
    need(len(os.sched_getaffinity(0)) > 1, "A second CPU")
    done = benchwhy(
        planted, "compare", *ONE_PAIR, "--measure", "0.3", "--schedule", "lockstep", "--benchmark", "Census.count"
    )
    forks = re.findall(r"processors=(\d+) .*flags=(.*)", head_log(done))
    assert done.case["plan"]["pinned"]
    assert min(int(count) for count, _ in forks) > 1
    assert "AlwaysPreTouch" in forks[0][1]
    assert not re.search("AlwaysPreTouch|-Xms|GCTimeRatio", forks[-1][1])


def test_threads_flags_and_blackholes_are_chosen_as_jmhs_host_does(benchwhy, planted):
    def printed(*options, env=None):
        flags = ("--benchmark", "Collector.count", "--forks", "1", *BRIEF, "--", *options)
        return head_log(benchwhy(planted, "run", *flags, env=env))

    log = printed("-t", "max", "-jvmArgs", "-XX:+UseParallelGC -XX:ActiveProcessorCount=13")
    assert "processors=13 " in log
    assert "threads=13 " not in log
    assert "UseSerialGC" not in log
    assert "-Dkept=yes" in log
    forced = {"JAVA_TOOL_OPTIONS": "-Djmh.blackhole.mode=FULL_DONTINLINE"}
    assert "blackholes=false" in printed(env=forced)
    assert re.findall(r"blackholes=\w+", printed())[0] in log


@pytest.mark.nightly
def test_the_projects_compiler_hints_are_read_wherever_benchwhy_starts(benchwhy, tmp_path):
    made = Scratch.copy_of(PROJECT, tmp_path / "project")
    (made.folder / ".hotspot_compiler").write_text("exclude planted/Plain.mix\n")
    flags = ("--benchmark", "MoreWork", "--forks", "1", *BRIEF, "--", "-jvmArgs", "-XX:+PrintCompilation")
    log = head_log(benchwhy(tmp_path, "run", "--project", made.folder, *flags))
    assert "MoreWork::hash" in log
    assert not re.search(r"\d +planted\.Plain::mix ", log)


def test_a_member_with_no_threads_is_left_out(benchwhy, planted):
    flags = ("--benchmark", "Writer", "--forks", "1", *BRIEF, "--", "-tg", "0,1", "-bm", "avgt", "-tu", "ms")
    case = benchwhy(planted, "run", *flags).case
    assert [name for name in metrics(case) if name.startswith("member:")] == ["member:write"]
    assert 4 < case["score"] < 8


def test_the_fields_of_result_files_are_metrics_and_the_files_are_kept(benchwhy, settings):
    folder = settings(
        '[metrics.rows]\nfile = "out/*.json"\ndirection = "higher"\nunit = "rows/s"\n'
        '[metrics.latency]\nfile = "out/*.json"\nfield = "latency.p99.9"'
    )
    lengths = ("--", "-wi", "1", "-w", "100ms", "-i", "2", "-r", "100ms")
    done = benchwhy(folder, "compare", *PLANTED, "--pairs", "2", "--benchmark", "Pipeline", *lengths)
    rows, latency = (metrics(done.case)[name] for name in ("rows", "latency"))
    assert (done.status, done.case["plan"]["reason"], done.case["plan"]["schedule"]) == (3, "result-files", "forks")
    assert (rows["base"], rows["head"], rows["verdict"]) == (1000, 600, "slower")
    assert latency["head"] == 7.5
    assert latency["gated"] is False
    assert '"rows": 1000' in (done.folder / "files/case-1-base/2/out/run-3.json").read_text()
    assert "is worse in rows, which went from 1,000 rows/s to 600.0 rows/s" in done.out


@pytest.mark.nightly
def test_a_leak_is_seen_where_explicit_collections_are_disabled(benchwhy, planted):
    flags = ("--benchmark", "SlowLeak", "--", "-jvmArgs", "-XX:+DisableExplicitGC")
    case = benchwhy(planted, "compare", *ONE_PAIR, *BRIEF, *flags).case
    assert metrics(case)["retained"]["head"] == pytest.approx(2020, 0.1)


@pytest.mark.nightly
def test_the_bytes_of_threads_that_have_ended_are_counted(benchwhy, planted):
    done = benchwhy(planted, "compare", *ONE_PAIR, *BRIEF, "--benchmark", "Churn")
    version = tuple(map(int, re.findall(r"\d+", done.case["java"])))
    if version >= (21,) or (17, 0, 9) <= version < (18,):
        allocation = metrics(done.case)["allocation"]
        assert allocation["head"] - allocation["base"] == pytest.approx(100_000, 0.05)
    assert done.status == 5

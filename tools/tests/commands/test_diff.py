"""`diff`, `report --input`, and the exports."""

import csv
import math
import resource
import sys

import numpy as np
import pytest

from benchwhy.commands import diff as diff_command
from benchwhy.commands import report as report_command
from benchwhy.config import settings
from benchwhy.config.gates import Criteria, Thresholds
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.model.errors import UserError
from benchwhy.model.plan import Heap, Plan
from benchwhy.model.run import Shard
from benchwhy.runner import result_inputs
from benchwhy.runner.request import Request
from benchwhy.stats import verdict
from benchwhy.stats.unpaired import UnpairedTest
from benchwhy.store import run_store
from benchwhy.system import machine
from tests.support import result_texts, synthetic
from tests.support.result_texts import jmh_entry, jmh_json

WOBBLE = [1 + 0.002 * at for at in range(-3, 4)]


def request_in(folder):
    return Request(HarnessRequest(settings.open_project(folder)), Criteria(thresholds=Thresholds(0.03)))


def forks(score):
    return [score * each for each in WOBBLE]


@pytest.fixture
def diff(tmp_path):
    def compare(base, head):
        for name, text in (("base", base), ("head", head)):
            (tmp_path / name).write_text(text)
        return diff_command.diff(request_in(tmp_path), [tmp_path / "base"], [tmp_path / "head"])

    return compare


def codes(part):
    return {warning.code for warning in part.warnings}


@pytest.mark.smoke
def test_cases_are_matched_converted_and_judged(benchwhy, tmp_path):
    rate = {"mode": "thrpt", "unit": "ops/ms"}
    base = [
        jmh_entry("A.same", forks(2), unit="ms/op", jdkVersion="17"),
        jmh_entry("A.rate", forks(110), jvmArgs=[], **rate),
        jmh_entry("A.rate", forks(50), **rate, threads=2),
    ]
    head = [
        jmh_entry("A.same", forks(2000), jdkVersion="21"),
        jmh_entry("A.rate", forks(100), jvmArgs=["-Xint"], **rate),
        jmh_entry("A.new", [1]),
    ]
    (tmp_path / "old").write_text(jmh_json(*base))
    (tmp_path / "new").write_text(jmh_json(*head))
    done = benchwhy(tmp_path, "diff", "--base", "old", "--head", "new", env={"JAVA_HOME": "/nowhere"})
    same, slower, *_ = cases = done.report["cases"]
    assert (done.status, [case["verdict"] for case in cases]) == (3, ["unchanged", "slower", "added", "removed"])
    assert (same["base_score"], slower["change"]["estimate"]) == pytest.approx((2000, 0.1))
    assert {warning["code"] for warning in done.report["warnings"]} == {"jdk-differs", "flags-differ"}
    assert benchwhy(tmp_path, "report", "--input", done.folder, output=tmp_path / "again").report == done.report
    assert benchwhy(tmp_path, "diff", "--base", "old", "--head", "new", "--threshold", "20").status == 0


@pytest.mark.parametrize(
    ("score", "expected"), [(100, "inconclusive"), (140, "inconclusive"), (160, "slower"), (50, "faster")]
)
def test_without_forks_only_a_large_change_counts(diff, score, expected):
    [case] = diff(
        jmh_json(jmh_entry("A.b", [[100] * 50], params={"p": "1"})),
        result_texts.jmh_text([("A.b", "1", score, "us/op")]),
    ).cases
    assert (case.verdict, case.change.estimate, codes(case)) == (expected, pytest.approx(score / 100 - 1), {"one-fork"})


@pytest.mark.parametrize(
    ("times", "expected"), [("0.0 0.0", "inconclusive"), ("0.1 0.2", "inconclusive"), ("0.0 5.0", "slower")]
)
def test_rounding_is_not_taken_for_a_change(diff, times, expected):
    sides = (
        "".join(f"BENCH fork={at} op=a n=1 median_ms={ms} all_ms={ms}\n" for at in range(10)) for ms in times.split()
    )
    [case] = diff(*sides).cases
    assert case.verdict == expected
    assert "coarse" in codes(case)


def test_sides_with_nothing_in_common_do_not_pass(diff):
    with pytest.raises(UserError, match=r"(?s)no case with the same.*threads: 8.*threads: 4"):
        diff("BenchmarkA-8 1 5 ns/op\n", "BenchmarkA-4 1 5 ns/op\n")


def test_a_failure_counts_only_in_the_head(diff):
    fine, broken = "BenchmarkA 1 5 ns/op\n", "--- FAIL: BenchmarkA\n"
    assert (diff(fine, broken).status, diff(broken, fine).status) == (4, 0)
    both = diff(broken, broken)
    assert (both.status, [each.code for each in both.cases[0].warnings]) == (4, ["base-fails-too"])


def test_jmhs_default_five_forks_find_ten_per_cent_in_a_suite():
    rng = np.random.default_rng(5)
    sides = [(rng.normal(0, 0.01, 5).tolist(), rng.normal(math.log(1.1), 0.01, 5).tolist()) for _ in range(30)]
    suite = UnpairedTest.of(sides)
    assert {verdict.judge(suite.change(*each), 0.03) for each in sides} == {"slower"}


def test_files_are_joined_and_a_copy_is_no_more_evidence(benchwhy, tmp_path):
    (tmp_path / "all").mkdir()
    for name, scores in (("a", [1, 2]), ("b", [6]), ("copy of a", [1, 2])):
        (tmp_path / "all" / name).write_text(jmh_json(jmh_entry("A.b", scores)))
    case = benchwhy(tmp_path, "report", "--input", "all", output=tmp_path / "out").case
    assert (case["forks"], case["score"], case["warnings"]) == ([1, 2, 6], 3, [{"code": "joined"}])


def test_exports_read_back_and_keep_text_from_being_a_formula(diff, tmp_path):
    params = {"a": "=1+1", "b": "-5", "c": '中, "文"'}
    diff(*(jmh_json(jmh_entry("A.b", forks(score), params=params)) for score in (10, 20)))
    [folder] = tmp_path.glob(".benchwhy/diff-*")
    [row] = csv.DictReader((folder / "results.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row[name] for name in ("Param: a", "Param: b", "Verdict")] == ["'=1+1", "-5", "slower"]
    for name, score in (("results.csv", 20), ("results.json", 20), ("results-base.json", 10), ("report.json", 20)):
        [result] = result_inputs.read([folder / name], settings.HarnessSettings())
        assert (result.benchmark, result.params, result.reading.score) == ("a.b.A.b", params, pytest.approx(score))


def test_runs_can_be_compared_unless_a_profiler_was_attached(benchwhy, tmp_path):
    for kind in ("compare", "explain"):
        run_store.save(tmp_path / kind, synthetic.run(synthetic.case("A.b", synthetic.around(0)), kind=kind))
    assert benchwhy(tmp_path, "diff", "--base", "compare", "--head", "compare").case["verdict"] == "unchanged"
    done = benchwhy(tmp_path, "diff", "--base", "compare", "--head", "explain")
    assert done.status == 2, done.err
    assert "a profiler was attached" in done.err
    assert not done.folder.exists()


def test_a_file_past_the_limit_is_refused_before_any_is_read(benchwhy, tmp_path):
    (tmp_path / "foreign").write_text("foreign")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(result_inputs.LARGEST_BYTES + 1)
    assert "huge: 2.0 GB is past the limit" in benchwhy(tmp_path, "diff", "--base", "foreign", "--head", "huge").err


def secondary(unit, **scores):
    return {
        name: {"score": score, "scoreUnit": unit, "rawData": [[each] for each in forks(score)]}
        for name, score in scores.items()
    }


def judged(report):
    return {each.metric: each.verdict for each in report.cases[0].comparisons}


@pytest.mark.parametrize(
    ("mode", "unit", "threads", "scores"),
    [("thrpt", "ops/us", 2, [(100, 90, 10), (101, 99, 2)]), ("avgt", "us/op", 4, [(10, 12, 4), (10, 8, 16)])],
)
def test_a_files_members_are_told_from_its_counters(diff, mode, unit, threads, scores):
    def side(total, get, put):
        others = secondary(unit, get=get, misses=37, put=put) | secondary("#", resizes=3)
        return jmh_json(jmh_entry("A.b", forks(total), mode=mode, unit=unit, threads=threads, secondaryMetrics=others))

    report = diff(*(side(*each) for each in scores))
    assert judged(report) == {
        "time": "unchanged",
        "member:get": "faster",
        "counter:misses": "unchanged",
        "member:put": "slower",
        "counter:resizes": "unchanged",
        "cv": None,
    }
    assert report.status == 3


def test_counters_that_add_up_on_one_thread_are_no_members(diff):
    def side(accepted, refused):
        others = secondary("ops/us", accepted=accepted, refused=refused)
        return jmh_json(
            jmh_entry("A.b", forks(accepted + refused), mode="thrpt", unit="ops/us", secondaryMetrics=others)
        )

    [case] = diff(side(90, 10), side(20, 280)).cases
    assert (case.verdict, codes(case)) == ("inconclusive", {"counters-shifted"})


@pytest.mark.parametrize(("samples", "expected"), [(1000, "slower"), (100, "faster")])
def test_a_files_tail_is_gated_where_each_fork_has_enough_samples(diff, samples, expected):
    def side(usual, slow):
        histograms = [[[[usual * each, 0.98 * samples], [slow * each, 0.02 * samples]]] for each in WOBBLE]
        entry = jmh_entry("A.b", [0.98 * usual + 0.02 * slow], mode="sample")
        entry["primaryMetric"] |= {"rawData": [], "rawDataHistogram": histograms}
        return jmh_json(entry)

    assert diff(side(100, 110), side(50, 400)).cases[0].verdict == expected


def test_gos_bytes_are_gated_and_its_own_metrics_once_they_have_a_direction(benchwhy, tmp_path):
    def write(name, size, tail):
        lines = (
            f"BenchmarkA-8 9 {each:.2f} ns/op {tail * each:.2f} 99th-ns NaN hits {size} B/op\nPASS\n"
            for each in forks(100)
        )
        (tmp_path / name).write_text("".join(lines))

    for name, size, tail in (("base", 0, 2), ("bytes", 64, 2), ("tail", 0, 6)):
        write(name, size, tail)
    assert benchwhy(tmp_path, "diff", "--base", "base", "--head", "bytes").status == 3
    assert benchwhy(tmp_path, "diff", "--base", "base", "--head", "bytes", "--gate", "time").status == 0
    done = benchwhy(tmp_path, "diff", "--base", "base", "--head", "tail")
    assert done.status == 0
    assert "higher (not gated)" in done.out
    (tmp_path / "benchwhy.toml").write_text('[metrics.99th-ns]\ndirection = "lower"')
    assert benchwhy(tmp_path, "diff", "--base", "base", "--head", "tail").status == 3


GO_BASE = "pkg: x/one\n" + "".join(f"Benchmark{name}-8 \t1\t5 ns/op\n" for name in "ABC") + "PASS\nok  \tx/one\t1s\n"
GO_OTHER = "pkg: x/two\nBenchmarkD-8 \t1\t5 ns/op\nPASS\nok  \tx/two\t1s\n"
GO_START = "pkg: x/one\nBenchmarkA-8 \t1\t5 ns/op\n"


@pytest.mark.parametrize(
    ("head", "failed"),
    [
        (f"{GO_START}BenchmarkB-8 \tpanic: oops\n\ngoroutine 7 [running]:\nexit status 2\nFAIL\tx/one\t0.1s\n", "BC"),
        (f"{GO_START}panic: oops\n\nx/one.BenchmarkB(0xc0)\n\t/a_test.go:9\nexit status 2\nFAIL\tx/one\t0.1s\n", "BC"),
        (f"{GO_START}signal: killed\nFAIL\tx/one\t9.0s\n", "BC"),
        (f"{GO_START}--- FAIL: BenchmarkB\nBenchmarkC-8 \t1\t5 ns/op\nFAIL\nexit status 1\nFAIL\tx/one\t0.1s\n", "B"),
        ("FAIL\tx/one [build failed]\n", "ABC"),
    ],
)
def test_what_a_go_crash_kept_from_running_is_failed_and_not_removed(diff, head, failed):
    report = diff(GO_BASE + GO_OTHER, head + GO_OTHER)
    found = {case.benchmark[-1]: case.verdict for case in report.cases}
    assert found == {name: "failed" if name in failed else "inconclusive" for name in "ABCD"}
    assert diff(head + GO_OTHER, GO_BASE + GO_OTHER).status == 0


def test_the_headline_counts_the_cases_that_a_file_lacks(diff, capsys):
    diff(jmh_json(jmh_entry("A.b", forks(1)), jmh_entry("A.c", forks(1))), jmh_json(jmh_entry("A.b", forks(1))))
    assert "missing from the head's results" in capsys.readouterr().out.partition("\n")[0]


def test_a_selection_does_not_hide_the_crash_that_kept_a_selected_benchmark_from_running(benchwhy, tmp_path):
    (tmp_path / "base").write_text(GO_BASE)
    (tmp_path / "head").write_text(f"{GO_START}BenchmarkB-8 \tpanic: oops\nFAIL\tx/one\t0.1s\n")
    flags = ("diff", "--base", "base", "--head", "head", "--benchmark")
    assert [benchwhy(tmp_path, *flags, name).status for name in ("BenchmarkC", "BenchmarkA")] == [4, 0]


def test_a_counter_that_counted_nothing_is_zero_in_average_time_mode(diff):
    def side(time):
        errors = {"errors": {"score": time, "scoreUnit": "us/op", "rawData": [[time]] * len(WOBBLE)}}
        return jmh_json(jmh_entry("A.b", forks(10), secondaryMetrics=errors))

    assert judged(diff(side("Infinity"), side(50)))["counter:errors"] == "higher"


def test_a_rounded_percentile_is_not_taken_for_a_change(diff):
    def side(median):
        return f"Benchmark Mode Cnt Score Error Units\nA.b sample 9 0.002 ms/op\nA.b:p0.50 sample {median} ms/op\n"

    assert judged(diff(side("0.001"), side("0.002")))["p0.5"] == "inconclusive"


def test_a_file_is_reported_on_and_not_the_shards_near_it(tmp_path):
    for number in (1, 2):
        case = synthetic.case(f"A.m{number}", synthetic.around(0))
        run_store.save(tmp_path / f"all/{number}", synthetic.run(case, shard=Shard(number, 2)))
    file, request = tmp_path / "all/report.json", request_in(tmp_path)
    file.write_text(jmh_json(jmh_entry("Near.by", [1])))
    assert [case.benchmark for case in report_command.report(request, [file]).cases] == ["a.b.Near.by"]
    assert [case.benchmark for case in report_command.report(request, [tmp_path / "all/1/report.json"]).cases] == [
        "a.b.A.m1"
    ]
    with pytest.raises(UserError, match=r"report\.json is no shard"):
        report_command.report(request, [file, tmp_path / "all/1", tmp_path / "all/2"])


@pytest.mark.parametrize("names", [["Kept.m", "Left.m"], ["Kept.m"]])
def test_a_suites_thresholds_apply_to_the_benchmarks_that_are_kept(benchwhy, tmp_path, names):
    suite = '[suites.pr]\nbenchmarks = ["Kept", "Left"]\nthresholds = { Kept = 50, Left = 5 }\n'
    (tmp_path / "benchwhy.toml").write_text(suite)
    for side, score in (("base", 100), ("head", 120)):
        (tmp_path / side).write_text(jmh_json(*(jmh_entry(name, forks(score)) for name in names)))
    flags = ("diff", "--base", "base", "--head", "head", "--suite", "pr")
    case = benchwhy(tmp_path, *flags, "--benchmark", "Kept").case
    assert (case["benchmark"], case["threshold"], case["verdict"]) == ("a.b.Kept.m", 0.5, "unchanged")
    assert benchwhy(tmp_path, *flags).status == (3 if "Left.m" in names else 2)


@pytest.mark.parametrize(
    ("base", "head", "own_heap", "expected"),
    [
        ("-Xms32m -XX:+AlwaysPreTouch -Da", "-Xms64m -XX:GCTimeRatio=2 -XX:+AlwaysPreTouch -Da", False, set()),
        ("-XX:+AlwaysPreTouch -Xms1g", "-XX:+AlwaysPreTouch -Xms2g", False, {"flags-differ"}),
        ("-Xms1g -XX:+AlwaysPreTouch", "-Xms2g -XX:+AlwaysPreTouch", True, {"flags-differ"}),
    ],
)
def test_only_the_pilots_flags_are_no_difference(tmp_path, base, head, own_heap, expected):
    for side, flags in (("base", base), ("head", head)):
        case = synthetic.case("A.b", synthetic.around(0), jvm_flags=[flags.split()] * 2)
        case.evidence.plan = Plan("lockstep", "short-turns", 0.008, 40, heap=Heap(own=own_heap))
        run_store.save(tmp_path / side, synthetic.run(case))
    report = diff_command.diff(request_in(tmp_path), [tmp_path / "base"], [tmp_path / "head"])
    assert codes(report) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits a process's address space.")
@pytest.mark.parametrize("free_bytes", [10**6, 50 * 10**6], ids=["before reading", "while reading"])
def test_a_file_that_does_not_fit_in_memory_is_refused(tmp_path, monkeypatch, free_bytes):
    (tmp_path / "long.log").write_text("ab\n" * 7_000_000 + result_texts.GO)
    monkeypatch.setattr(machine, "free_memory", lambda: free_bytes)
    limits = resource.getrlimit(resource.RLIMIT_AS)
    with pytest.raises(UserError, match=r"not enough memory for .*long\.log"):
        report_command.report(request_in(tmp_path), [tmp_path / "long.log"])
    assert resource.getrlimit(resource.RLIMIT_AS) == limits

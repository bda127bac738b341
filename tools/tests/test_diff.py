"""`diff`, `report --input`, and the exports."""

import csv
import math

import numpy as np
import pytest

import made
import printed
from benchwhy import inputs, settings, store
from benchwhy.analysis import verdict
from benchwhy.analysis.unpaired import Suite
from benchwhy.commands import files
from benchwhy.errors import UserError
from benchwhy.request import Request
from printed import jmh_entry, jmh_json

WOBBLE = [1 + 0.002 * at for at in range(-3, 4)]


def forks(score):
    return [score * each for each in WOBBLE]


@pytest.fixture
def diff(tmp_path):
    def compare(base, head):
        for name, text in (("base", base), ("head", head)):
            (tmp_path / name).write_text(text)
        return files.diff(Request(settings.open_project(tmp_path)), [tmp_path / "base"], [tmp_path / "head"], 0.03)

    return compare


def codes(part):
    return {warning.code for warning in part.warnings}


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
        jmh_json(jmh_entry("A.b", [[100] * 50], params={"p": "1"})), printed.jmh_text([("A.b", "1", score, "us/op")])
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
    assert (case.verdict, "coarse" in codes(case)) == (expected, True)


def test_sides_with_nothing_in_common_do_not_pass(diff):
    with pytest.raises(UserError, match=r"(?s)no case with the same.*threads: 8.*threads: 4"):
        diff("BenchmarkA-8 1 5 ns/op\n", "BenchmarkA-4 1 5 ns/op\n")


def test_a_failure_counts_only_in_the_head(diff):
    fine, broken = "BenchmarkA 1 5 ns/op\n", "--- FAIL: BenchmarkA\n"
    assert (diff(fine, broken).status, diff(broken, fine).status) == (4, 0)


@pytest.mark.parametrize("kind", ["normal", "heavy", "two speeds", "some at two speeds"])
@pytest.mark.parametrize(("cases", "old", "new"), [(1, 2, 2), (1, 5, 5), (2, 3, 10), (3, 6, 6), (20, 5, 5), (20, 7, 7)])
def test_at_most_one_suite_in_a_hundred_is_flagged(kind, cases, old, new):
    rng, suites = np.random.default_rng(cases + old), 4000 // (1 + cases // 5)
    shape = (suites, cases, old + new)
    logs = (
        0.03 * rng.standard_t(3, shape)
        if kind == "heavy"
        else rng.normal(0, 0.03 if kind == "normal" else 0.003, shape)
    )
    if "speeds" in kind:
        logs += 0.2 * rng.integers(0, 2, shape) * (rng.random((suites, cases, 1)) < (0.3 if "some" in kind else 1))
    flagged = 0
    for sides in ([(case[:old], case[old:]) for case in suite] for suite in logs.tolist()):
        suite = Suite.of(sides)
        flagged += any(verdict.judge(suite.change(*each), 0.03) in {"slower", "faster"} for each in sides)
    assert flagged / suites <= 0.01


def test_jmhs_default_five_forks_find_ten_per_cent_in_a_suite():
    rng = np.random.default_rng(5)
    sides = [(rng.normal(0, 0.01, 5).tolist(), rng.normal(math.log(1.1), 0.01, 5).tolist()) for _ in range(30)]
    suite = Suite.of(sides)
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
        [result] = inputs.read([folder / name], settings.HarnessSettings())
        assert (result.benchmark, result.params, result.reading.score) == ("a.b.A.b", params, pytest.approx(score))


def test_runs_can_be_compared_unless_a_profiler_was_attached(benchwhy, tmp_path):
    for kind in ("compare", "explain"):
        store.save(tmp_path / kind, made.run(made.case("A.b", made.around(0)), kind=kind))
    assert benchwhy(tmp_path, "diff", "--base", "compare", "--head", "compare").case["verdict"] == "unchanged"
    done = benchwhy(tmp_path, "diff", "--base", "compare", "--head", "explain")
    assert (done.status, "a profiler was attached" in done.err, done.folder.exists()) == (2, True, False)


def test_a_file_past_the_limit_is_refused_before_any_is_read(benchwhy, tmp_path):
    (tmp_path / "foreign").write_text("foreign")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(inputs.LARGEST_BYTES + 1)
    assert "huge: 2.0 GB is past the limit" in benchwhy(tmp_path, "diff", "--base", "foreign", "--head", "huge").err

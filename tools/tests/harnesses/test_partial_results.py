"""Programs that fail, or that print only some of what a suite names."""

import shutil

import pytest

from tests.support.projects import SLOWER
from tests.support.toolchains import need

GO = """package p
import "testing"
const broken = false
func BenchmarkFine(b *testing.B) { b.ReportMetric(100, "ns/op") }
func BenchmarkOther(b *testing.B) { b.ReportMetric(100, "ns/op") }
func BenchmarkSizes(b *testing.B) {
    if broken { panic("no input") }
    b.Run("size=1", func(b *testing.B) { b.ReportMetric(100, "ns/op") })
}
"""


@pytest.fixture
def go(repository):
    need(shutil.which("go"), "Go")
    (repository.folder / "go.mod").write_text("module example.org/p\n")
    (repository.folder / "p_test.go").write_text(GO)
    (repository.folder / "benchwhy.toml").write_text("[suites.two]\nbenchmarks = ['Fine', 'Other']\n")
    repository.commit("Add benchmarks")
    return repository


def test_a_go_head_that_crashes_before_its_sub_benchmarks_fails(benchwhy, go):
    go.branch("slower", {"p_test.go": {"broken = false": "broken = true"}})
    done = benchwhy(go, "compare", *SLOWER, "--pairs", "1", "--", "-test.benchtime=1x")
    assert done.status == 4
    assert {case["verdict"] for case in done.report["cases"] if "Sizes" in case["benchmark"]} == {"failed"}


def test_a_go_suite_can_be_narrowed(benchwhy, go):
    assert benchwhy(go, "list", "--suite", "two", "--benchmark", "Fine").out == "example.org/p.BenchmarkFine\n"


def test_a_crash_is_reported_though_the_suite_has_a_threshold_for_what_was_not_printed(benchwhy, command):
    with (command.folder / "benchwhy.toml").open("a") as settings:
        settings.write("[suites.one]\nthresholds = { put = 5 }\n")
    done = benchwhy(command, "compare", *SLOWER, "--suite", "one", "--param", "size=crash")
    assert (done.status, done.case["fails_in_base"]) == (0, True)
    assert "no such size" in done.case["failure"]


def test_bisect_follows_the_case_with_the_threads_that_slowed(benchwhy, repository):
    (repository.folder / "benchwhy.toml").write_text("[harness]\ncommand = 'cat out.txt'\n")
    commits = []
    for cost in (1000, 1000, 1000, 3000, 3000):
        (repository.folder / "out.txt").write_text(f"BenchmarkA-2 1 1000 ns/op\nBenchmarkA-8 1 {cost} ns/op\nPASS\n")
        commits.append(repository.commit("Change"))
    assert benchwhy(repository, "bisect", "--good", commits[0]).report.get("culprit") == commits[3]

"""Go's names and metrics, in files and from Go itself."""

import subprocess

import pytest

from benchwhy.formats import recognition
from benchwhy.formats.result import UnreadableError
from benchwhy.text.messages import Messages
from tests.support.toolchains import need_programs

SOURCE = """package store

import (
	"fmt"
	"math"
	"testing"
)

func BenchmarkAdd(b *testing.B) {
	for name, cost := range map[string]float64{"labels-1": 100, "labels-2": 200, "labels-2/deep": 300} {
		b.Run(name, func(b *testing.B) { b.ReportMetric(cost, "ns/op") })
	}
}

func BenchmarkOdd(b *testing.B) {
	fmt.Print("no line end")
	b.ReportMetric(400, "ns/op")
	b.ReportMetric(12, "99th-ns")
	b.ReportMetric(-3, "99.9")
	b.ReportMetric(math.NaN(), "hits/miss")
}

func BenchmarkRate(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(7, "errors")
	b.ReportMetric(500, "qps")
}
"""
SCORES = {"Add/labels-1": 100, "Add/labels-2": 200, "Add/labels-2/deep": 300, "Odd": 400, "Rate": 500}
EXPECTED = {(f"x/store.Benchmark{name}", cpus): score for name, score in SCORES.items() for cpus in (1, 2, 4)}


@pytest.fixture
def store(repository):
    need_programs("go")
    (repository.folder / "go.mod").write_text("module x/store\n\ngo 1.20\n")
    (repository.folder / "store_test.go").write_text(SOURCE)
    repository.commit("Add benchmarks")
    return repository


def lines(*names):
    return "".join(f"Benchmark{name} \t 100\t 5.000 ns/op\n" for name in names)


@pytest.mark.live
@pytest.mark.parametrize("flags", [[], ["-json"], ["-v", "-count=2"]])
def test_what_go_prints_on_several_numbers_of_cpus(store, flags):
    argv = ["go", "test", "-vet=off", "-bench=.", "-benchtime=2x", "-cpu=1,2,4", *flags]
    done = subprocess.run(argv, cwd=store.folder, capture_output=True, text=True, check=True)
    results = recognition.read(done.stdout)
    assert {(result.benchmark, result.threads): result.reading.score for result in results} == EXPECTED
    by_name = {result.benchmark.rpartition("Benchmark")[2]: result for result in results}
    assert {metric.name: metric.score for metric in by_name["Odd"].reading.metrics} == {"99th-ns": 12, "99.9": -3}
    assert by_name["Rate"].mode == "thrpt"


def test_a_live_run_on_several_numbers_of_cpus(benchwhy, store):
    done = benchwhy(store, "run", "--forks", "1", "--", "-test.cpu=1,2,4", "-test.benchtime=2x")
    assert {(case["benchmark"], case["threads"]): case["score"] for case in done.report["cases"]} == EXPECTED


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("A/x-8 B/y-8", [("A/x", 8), ("B/y", 8)]),
        ("A/SHA-256-8 A/SHA-512-8", [("A/SHA-256", 8), ("A/SHA-512", 8)]),
        ("A/SHA-256", [("A/SHA-256", 1)]),
        ("A-384 A/x-384", [("A", 384), ("A/x", 384)]),
        ("A/Add A/Add-1 B/size-64", [("A/Add", 1), ("A/Add-1", 1), ("B/size-64", 1)]),
        ("A/size-8 A/size-64", [("A/size-8", 1), ("A/size-64", 1)]),
        ("A/n-2 A/n-2-2", [("A/n-2", 1), ("A/n-2", 2)]),
        ("A/n-1-2 A/n-1-4", [("A/n-1", 2), ("A/n-1", 4)]),
        ("A-2 A-4 B/x-2 B/x-4", [("A", 2), ("A", 4), ("B/x", 2), ("B/x", 4)]),
        ("A B/x B/x-2", [("A", 1), ("B/x", 1), ("B/x-2", 1)]),
    ],
)
def test_a_number_at_the_end_of_a_name(names, expected):
    results = recognition.read(lines(*names.split()))
    assert [(result.benchmark.removeprefix("Benchmark"), result.threads) for result in results] == expected


def test_a_name_that_go_prints_for_two_cases_is_refused():
    with pytest.raises(UnreadableError, match="line 2: BenchmarkA/x-2 is both"):
        recognition.read(lines("A/x", "A/x-2", "A/x-2", "A/x-2-2"))


def test_a_score_whose_direction_is_unknown_needs_one():
    text = "BenchmarkA-8 \t 1\t 0.9000 hit-ratio\t 8 B/op\n"
    with pytest.raises(UnreadableError, match=r'Set direction under \[metrics."hit-ratio"\]'):
        recognition.read(text)
    assert recognition.read(text, directions={"hit-ratio": "higher"})[0].mode == "thrpt"
    assert recognition.read(f"Unit hit-ratio better=lower\n{text}")[0].mode == "avgt"


def test_a_score_that_is_no_number_fails_its_benchmark():
    [result] = recognition.read("BenchmarkA-8 \t 1\t NaN ns/op\t 8 B/op\n")
    assert "no score" in Messages("en").failure(result.failure)

"""Real JVMs taken to their verdict and exit status by the stop rule."""

import re
from pathlib import Path

import pytest

from tests.support.projects import codes, planted_with
from tests.support.tiers import one_in_ci

PLANTED = ("--head-env", "PLANTED=1")
BRIEF = ("--warmup", "0.2", "--measure", "0.3")
SHORT_ITERATIONS = ("--", "-w", "300ms", "-r", "300ms")


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return planted_with("Verdicts.java", tmp_path_factory.mktemp("planted"))


def metric(case, name):
    return next(each for each in case["comparisons"] if each["metric"] == name)


@pytest.mark.smoke
def test_a_steady_case_is_unchanged(benchwhy, planted):
    done = benchwhy(planted, "compare", *PLANTED, "--benchmark", "Steady", "--threshold", "25", *BRIEF)
    assert (done.status, done.case["verdict"]) == (0, "unchanged"), done.out
    assert done.case["at_most"] == done.case["change"]["high"] <= 0.25
    assert done.out.startswith("Nothing got slower.")


@pytest.mark.nightly
def test_a_head_that_three_pairs_cannot_call_faster_is_not_slower(benchwhy, planted):
    done = benchwhy(planted, "compare", *PLANTED, "--benchmark", "Quicker", "--pairs", "3", "--strict", *BRIEF)
    assert (done.status, done.case["verdict"]) == (0, "not-slower"), done.out
    assert done.case["change"]["low"] < -0.1


@pytest.mark.nightly
def test_a_huge_slowdown_is_bounded_while_the_head_still_runs(benchwhy, planted):
    done = benchwhy(planted, "compare", *PLANTED, "--benchmark", "BackOff", *SHORT_ITERATIONS)
    assert (done.status, done.case["verdict"], done.case["plan"]["reason"]) == (3, "slower", "slow-head"), done.out
    assert 100 < done.case["at_least"] < 3500
    assert "takes at least" in done.out


@pytest.mark.nightly
def test_a_slow_first_call_is_no_slowdown(benchwhy, planted):
    done = benchwhy(
        planted, "compare", *PLANTED, "--benchmark", "LazyStart", "--pairs", "1", "--allow-undecided", *BRIEF
    )
    assert (done.status, "at_least" in done.case) == (0, False)
    assert done.case["pairs"][0] < 0.5


@pytest.mark.parametrize("is_named", one_in_ci(False, True))
def test_each_fork_has_its_own_temporary_folder(benchwhy, planted, tmp_path, is_named):
    named = ("-jvmArgs", f"-Djava.io.tmpdir={tmp_path}") if is_named else ()
    flags = ("--benchmark", "FixedFile", "--schedule", "together", "--pairs", "2", *SHORT_ITERATIONS, *named)
    done = benchwhy(planted, "compare", *PLANTED, *flags)
    assert min(done.case["pairs"]) > 1
    files = [Path(file) for log in done.folder.glob("logs/*.log") for file in re.findall("file=(.*)", log.read_text())]
    assert len(set(files)) == len(files) >= 4
    assert not any(file.parent.exists() for file in files)
    assert all(file.is_relative_to(tmp_path) == is_named for file in files)


def test_no_fork_runs_more_iterations_than_a_benchmark_has_inputs_for(benchwhy, planted):
    flags = ("--benchmark", "Announced|Counted", "--pairs", "1", *SHORT_ITERATIONS)
    announced, counted = benchwhy(planted, "compare", *PLANTED, *flags).report["cases"]
    assert min(announced["pairs"][0], counted["pairs"][0]) > 1
    assert metric(announced, "retained")["head"] == pytest.approx(2020, 0.2)
    assert (announced["plan"]["turns"], counted["plan"]["turns"]) == (2, 2)


@pytest.mark.nightly
def test_a_leak_nine_times_as_fast_as_the_bases_is_slower(benchwhy, planted):
    done = benchwhy(planted, "compare", *PLANTED, "--benchmark", "FasterLeak", "--gate", "retained", *SHORT_ITERATIONS)
    leak = metric(done.case, "retained")
    assert (done.status, leak["head"] / leak["base"]) == (3, pytest.approx(8.7, 0.2))


def test_a_case_that_fails_in_the_head_first_and_in_the_base_too_does_not_gate(benchwhy, planted):
    done = benchwhy(planted, "compare", *PLANTED, "--benchmark", "Verdicts.Broken")
    assert (done.status, done.case["verdict"], codes(done.case)) == (0, "failed", {"base-fails-too"})

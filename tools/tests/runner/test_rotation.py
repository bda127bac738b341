"""A budget for a fixed number of forks, and a suite that takes several runs."""

import math
from itertools import repeat

import pytest

from benchwhy.history.entries import SCHEMA, Entry, Measurement
from benchwhy.history.waiting import LastMeasured
from benchwhy.measure.budget import Budget
from benchwhy.model.machine import Machine
from benchwhy.report import publish
from benchwhy.runner import rotation
from tests.support import synthetic
from tests.support.simulation import Benchmark, SimulatedSampler, World


def measured(seconds_per_pair, budget):
    """Return the pairs that each case gets out of 5, and the time that they take."""
    world = World()
    samplers = [
        SimulatedSampler(str(number), Benchmark(repeat(0), declared_seconds=seconds, pair_seconds=seconds), world)
        for number, seconds in enumerate(seconds_per_pair)
    ]

    def measure(some, pairs):
        for count in range(1, pairs + 1):
            for sampler in some:
                if sampler.case.evidence.measured < count:
                    sampler.add_pair()

    rotation.measure_while_time_lasts(samplers, 5, Budget(budget, world), measure)
    return [sampler.case.evidence.measured for sampler in samplers], world.seconds


def test_a_suite_that_fits_is_measured_whole():
    assert measured([10] * 4, 201) == ([5] * 4, 200)


def test_the_first_cases_get_their_forks_and_the_budget_holds():
    pairs, seconds = measured([10] * 100, 1000)
    assert pairs == [5] * 20 + [0] * 80
    assert seconds == pytest.approx(1000)


def test_an_endless_case_does_not_keep_out_the_others():
    pairs, seconds = measured([math.inf, 10, 10], 1000)
    assert (pairs, seconds) == ([0, 5, 5], pytest.approx(600))


def test_the_report_of_a_run_counts_the_cases_that_it_left_out(tmp_path):
    cases = [synthetic.case_with(f"a.B.m{number}", {}, "avgt", [0]) for number in range(30)]
    publish.publish(synthetic.run(*cases, kind="run"), tmp_path, quiet=True)
    text = (tmp_path / "report.md").read_text()
    assert "nothing is known of them: 30." in text
    assert "m29" not in text


def test_the_case_that_has_waited_longest_comes_first():
    def night(day, *names):
        cases = [Measurement(name, {"size": size}, "avgt", 1) for name, size in names]
        return Entry(SCHEMA, f"2026-01-0{day}", "c", 0, "", Machine("Linux", "x", 1, 1), cases)

    last = LastMeasured([night(3, ("A", "1"), ("T.a/put", "1")), night(1, ("A", "1")), night(2, ("A", "2"))])
    cases = [synthetic.case_with("A", {"size": size}, "avgt", [0]) for size in "123"]
    assert [case.spec.params["size"] for case in sorted(cases, key=last.of_case)] == ["3", "2", "1"]
    programs = [("T.a", {}), ("T.b", {}), ("command", {"size": "2"})]
    times = [last.of_program(synthetic.case_with(name, params, "avgt", [0])) for name, params in programs]
    assert times == ["2026-01-03", "", "2026-01-02"]


@pytest.mark.parametrize(
    "task",
    [
        ("run", "--ref", "HEAD", "--forks", "1"),
        ("compare", "--base", "HEAD^", "--head", "HEAD", "--all", "--pairs", "2"),
    ],
    ids=["run", "compare"],
)
def test_each_night_goes_on_where_the_last_one_ended(benchwhy, command, task):
    # No further program starts once a fifth of the budget is gone, so a night has exactly one.
    command.edit({"bench.py": {'60 * (size == "hang")': "2.1"}, "benchwhy.toml": {"timeout = 3": "timeout = 60"}})
    command.commit("Take longer")
    command.commit("Change nothing")
    budget = "10s" if task[0] == "run" else "20s"
    nights = []
    for _ in range(2):
        done = benchwhy(command, *task, "--budget", budget, "--rotate", "numbers")
        assert done.report["finished"]
        assert "The budget ended before these cases were measured" in " ".join(done.out.split())
        nights.append({case["params"]["size"] for case in done.report["cases"] if "score" in case})
        assert benchwhy(command, "history", "--input", done.folder, "--branch", "numbers").status == 0
    assert nights == [{"1"}, {"2"}]


def test_jmhs_cases_take_turns_too(benchwhy, own_project):
    flags = ("--ref", "main", "--forks", "1", "--warmup", "0", "--measure", "0.1", "--rotate", "numbers")
    first = benchwhy(own_project, "run", *flags, "--benchmark", "PartitionBenchmark.route")
    assert benchwhy(own_project, "history", "--input", first.folder, "--branch", "numbers").status == 0
    both = ("--benchmark", "PartitionBenchmark.route", "--benchmark", "Plain.both")
    done = benchwhy(own_project, "run", *flags, *both, "--budget", "5m")
    assert list(done.cases) == ["Unusual.Plain.both", "PartitionBenchmark.route"]
    assert all("score" in case for case in done.cases.values())
    late = benchwhy(own_project, "run", *flags, *both, "--budget", "10ms")
    assert (late.status, {case["verdict"] for case in late.report["cases"]}) == (0, {"not-measured"})

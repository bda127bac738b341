"""Verdicts on several metrics, from measurements with known properties."""

import csv
import json
from xml.etree import ElementTree as ET

import numpy as np
import pytest
from msgspec.structs import replace

from benchwhy.analysis import summary
from benchwhy.config import settings
from benchwhy.model.findings import Metric
from benchwhy.model.measurements import ForkPair, Reading
from benchwhy.model.metrics import Gate, Rule
from benchwhy.report import publish
from benchwhy.runner import result_inputs
from benchwhy.store import run_store
from tests.support import synthetic

UNITS = {"member": "ops/ns", "counter": "ops/ns", "retained": "B/op"}


def case_with(time=0.0, mode="avgt", allocation=(0, 0), pairs=12, spread=0.001, **metrics):
    """Each metric is given as its base and head. A name has a dot or a colon for each underscore."""
    rng = np.random.default_rng(1)
    named = {name.replace("p0_", "p0.").replace("_", ":"): values for name, values in metrics.items()}

    def fork(side):
        cost = 1000 * (1 + time * side) * rng.lognormal(0, spread)
        own = [
            Metric(name, values[side] * rng.lognormal(0, 0.001), UNITS.get(name.partition(":")[0], "ns/op"))
            for name, values in named.items()
            if values[side] is not None
        ]
        plain = synthetic.fork([cost] * 4, metrics=own, jmh_bytes=5e6)
        return replace(plain, allocated_bytes=5e6 + allocation[side] * plain.all_operations)

    case = synthetic.case("A.run", [0], mode)
    case.evidence.trials = [ForkPair([fork(0), fork(1)], 3) for _ in range(pairs)]
    return case


def reported(case, gate=None, **fields):
    return summary.summarise(synthetic.run(case, gate=gate or Gate(), **fields))


def verdicts(report):
    return {each.metric: each.verdict for each in report.cases[0].comparisons if each.verdict}


@pytest.mark.parametrize(
    ("fields", "metric"),
    [
        ({"time": -0.1, "mode": "thrpt", "member_put": (100, 25), "member_get": (900, 1100)}, "member:put"),
        ({"time": -0.3, "mode": "sample", "p0_5": (1000, 400), "p0_99": (5000, 15000)}, "p0.99"),
        ({"mode": "sample", "p0_5": (600, 1000), "p0_99": (2000, 1000)}, "p0.5"),
        ({"allocation": (200, 20_000)}, "allocation"),
        ({"retained": (0, 2000)}, "retained"),
    ],
)
def test_any_gated_metric_makes_a_case_slower_and_is_named(fields, metric, tmp_path):
    case = case_with(**fields)
    report = publish.publish(synthetic.run(case, gate=Gate()), tmp_path)
    assert (report.status, report.cases[0].leading.metric) == (3, metric)
    assert f"`{metric}`" in (tmp_path / "report.md").read_text().partition("\n")[0]
    assert metric in ET.parse(tmp_path / "junit.xml").find(".//failure").get("message")
    assert report.cases[0].change.estimate == pytest.approx(fields.get("time", 0), abs=0.005)
    assert reported(case, Gate(["time"])).status == 0


@pytest.mark.parametrize(
    ("base", "head", "expected"),
    [
        (0, 16, "unchanged"),
        (0, 24, "slower"),
        (100, 115, "unchanged"),
        (1000, 1090, "unchanged"),
        (1000, 1110, "slower"),
        (1000, 500, "faster"),
    ],
)
def test_allocation_must_pass_a_tenth_and_sixteen_bytes(base, head, expected):
    report = reported(case_with(allocation=(base, head)))
    assert verdicts(report)["allocation"] == expected
    assert report.cases[0].verdict == ("slower" if expected == "slower" else "unchanged")


def test_a_few_forks_that_escape_an_object_are_no_evidence():
    assert verdicts(reported(case_with(allocation=(0, 24), pairs=3)))["allocation"] == "inconclusive"
    assert verdicts(reported(case_with(allocation=(200, 20_000), pairs=3)))["allocation"] == "slower"


@pytest.mark.parametrize("heads", [[850] * 5, [880, 930, 890, 920, 905]])
def test_doubt_about_the_bytes_saved_does_not_hide_that_a_case_is_faster(heads):
    case = case_with(-0.1, allocation=(1000, 0), pairs=5)
    for trial, head in zip(case.evidence.trials, heads, strict=True):
        trial.forks[1] = replace(trial.forks[1], allocated_bytes=5e6 + head * trial.forks[1].all_operations)
    assert reported(case).cases[0].verdict == "faster"


@pytest.mark.parametrize(
    ("base", "head", "expected"), [(0, 50, "slower"), (1, 500, "slower"), (40, 360, "slower"), (40, 60, "unchanged")]
)
def test_a_heap_counts_if_it_grows_over_twice_as_fast_as_the_bases(base, head, expected):
    assert verdicts(reported(case_with(retained=(base, head))))["retained"] == expected


def test_counters_that_shift_against_each_other_are_neither_faster_nor_unchanged():
    case = case_with(-0.6, "thrpt", counter_made=(86, 23), counter_failed=(0, 210))
    [found] = (report := reported(case)).cases
    assert (found.verdict, [each.code for each in found.warnings]) == ("inconclusive", ["counters-shifted"])
    assert (verdicts(report)["counter:made"], verdicts(report)["counter:failed"]) == ("lower", "higher")
    assert reported(case, Gate(strict=True)).status == 5
    assert reported(case, Gate(["time"])).cases[0].verdict == "faster"
    assert reported(case, Gate(rules={"counter:made": Rule(direction="higher")})).status == 3


def test_counters_that_move_together_leave_the_verdict_to_time():
    assert reported(case_with(-0.5, "thrpt", counter_a=(10, 20), counter_b=(30, 60))).cases[0].verdict == "faster"


def test_a_metrics_own_threshold_wins_over_its_familys():
    case = case_with(mode="thrpt", member_put=(100, 90), member_get=(100, 90))
    found = verdicts(reported(case, Gate(rules={"member": Rule(0.2), "member:get": Rule(0.05)})))
    assert (found["member:put"], found["member:get"]) == ("unchanged", "slower")


def test_a_directed_metric_that_the_head_stops_giving_fails():
    assert reported(case_with(rows=(5, None)), Gate(rules={"rows": Rule(direction="higher")})).status == 4


def test_sides_with_different_units_of_time_are_converted():
    case = case_with(mode="sample", p0_99=(2, 6000))
    for trial in case.evidence.trials:
        trial.forks[0].metrics[0] = replace(trial.forks[0].metrics[0], unit="us/op")
    assert reported(case).cases[0].leading.change.estimate == pytest.approx(2, 0.01)


def test_allocation_that_is_unknown_in_the_head_alone_is_not_unchanged():
    case = case_with()
    for trial in case.evidence.trials:
        trial.forks[1] = replace(trial.forks[1], allocated_bytes=None)
    assert reported(case, Gate(strict=True)).status == 5


@pytest.mark.parametrize(
    ("time", "pairs", "expected"), [(0.2, 12, "slower"), (0.2, 4, "inconclusive"), (0, 12, "added")]
)
def test_a_late_failure_of_the_base_hides_no_slowdown(time, pairs, expected):
    case = case_with(time, pairs=pairs)
    case.evidence.base_failure = "It threw."
    assert reported(case).cases[0].verdict == expected


def test_a_gate_that_covers_nothing_passes_nothing_as_unchanged():
    report = reported(case_with(), Gate(["member:putt"]))
    assert report.cases[0].verdict == "inconclusive"
    assert [each.code for each in (*report.warnings, *report.cases[0].warnings)] == ["metric-unused", "nothing-gated"]


def test_a_report_of_time_alone_stays_short(tmp_path):
    publish.publish(synthetic.run(case_with(0.1, allocation=(64, 64), retained=(0, 0)), gate=Gate()), tmp_path)
    assert "Metric" not in (tmp_path / "report.md").read_text()
    assert len((tmp_path / "results.csv").read_text().splitlines()) == 2
    comparisons = json.loads((tmp_path / "report.json").read_text())["cases"][0]["comparisons"]
    assert [each["metric"] for each in comparisons] == ["time", "allocation", "retained", "cv"]
    assert [each["metric"] for each in comparisons if not each["gated"]] == ["cv"]


def test_exports_carry_the_metrics_and_read_back(tmp_path):
    case = case_with(mode="thrpt", allocation=(64, 64), member_put=(100, 25))
    publish.publish(synthetic.run(case, gate=Gate()), tmp_path)
    _, member = csv.DictReader((tmp_path / "results.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (member["Benchmark"], member["Verdict"]) == ("a.b.A.run:member:put", "slower")
    for name, score in (("results.json", 25), ("results-base.json", 100), ("results.csv", 25), ("report.json", 25)):
        [result] = result_inputs.read([tmp_path / name], settings.HarnessSettings())
        found = {each.compared_as: each.score for each in result.reading.metrics}
        assert found["member:put"] == pytest.approx(score, 0.01), name


@pytest.mark.parametrize(
    ("time", "spread", "strict", "verdict", "status"),
    [
        (0.02, 0.04, True, "inconclusive", 5),
        (0.02, 0.04, False, "inconclusive", 0),
        (-0.025, 0.015, True, "not-slower", 0),
    ],
)
def test_strict_fails_only_a_case_that_may_be_slower(time, spread, strict, verdict, status):
    report = reported(case_with(time, spread=spread), Gate(strict=strict), fixed_pairs=12)
    assert (report.cases[0].verdict, report.status) == (verdict, status)


def with_tails(heads):
    case = case_with(mode="sample", p0_5=(500, 500), p0_99=(1000, 1000), pairs=len(heads))
    for trial, head in zip(case.evidence.trials, heads, strict=True):
        trial.forks[1].metrics[1] = replace(trial.forks[1].metrics[1], score=head)
    return case


def with_bytes(base, heads):
    case = case_with(allocation=(base, 0), pairs=len(heads))
    for trial, head in zip(case.evidence.trials, heads, strict=True):
        trial.forks[1] = replace(trial.forks[1], allocated_bytes=5e6 + head * trial.forks[1].all_operations)
    return case


@pytest.mark.parametrize(
    ("case", "limit"), [(with_tails([700, 1500, 900, 1100]), "%"), (with_bytes(24, [48, 24, 0, 48]), " B")]
)
def test_a_noisy_tail_or_a_few_bytes_do_not_hold_up_a_case_whose_time_is_cleared(case, limit):
    report = reported(case, Gate(strict=True))
    [warning] = report.cases[0].warnings
    assert (report.status, report.cases[0].verdict, warning.code) == (0, "not-slower", "metric-noisy")
    assert warning.facts["limit"].endswith(limit)


@pytest.mark.parametrize(
    ("case", "status"),
    [
        (with_tails([1000, 1500, 900, 1400]), 0),
        (with_tails([1200, 1500, 1300, 1400]), 5),
        (with_bytes(0, [24, 24, 24]), 5),
        (with_bytes(1000, [1300, 700, 1200, 900]), 0),
    ],
)
def test_they_do_if_they_point_to_a_slowdown_or_are_many_bytes(case, status):
    report = reported(case)
    assert (report.cases[0].verdict, report.status) == ("inconclusive", status)


def test_rounding_that_no_more_pairs_would_overcome_is_named():
    case = synthetic.case_with(
        "a.B.c", {}, "avgt", [0, 1], threshold=0.03, readings=[Reading("ms", [20] * 6, step=1)] * 2
    )
    assert (reported(case).cases[0].undecided, reported(case).status) == ("rounding", 0)


def test_a_failure_wins_over_a_slowdown_and_that_over_a_doubt():
    doubtful, slower, failed = case_with(spread=0.2), case_with(0.2), synthetic.case("B.run", [], failure="It threw.")
    runs = (
        synthetic.run(*cases, gate=Gate(strict=True)) for cases in ([doubtful], [doubtful, slower], [slower, failed])
    )
    assert [summary.summarise(run).status for run in runs] == [5, 3, 4]


def test_an_unfinished_run_does_not_pass_and_its_waiting_cases_are_not_inconclusive(benchwhy, tmp_path):
    run = synthetic.run(case_with(), synthetic.case("B.run", []))
    run.finished = False
    run_store.save(tmp_path / "run", run)
    done = benchwhy(tmp_path, "report", "--input", "run", output=tmp_path / "again")
    assert (done.status, [case["verdict"] for case in done.report["cases"]]) == (4, ["unchanged", "not-measured"])


def test_a_run_with_no_case_in_common_does_not_pass():
    cases = [synthetic.case_with(f"a.B.{side}", {}, "avgt", [0, 1], only_in=side) for side in ("base", "head")]
    assert summary.summarise(synthetic.run(*cases)).status == 2
    assert summary.summarise(synthetic.run(*cases, case_with())).status == 0

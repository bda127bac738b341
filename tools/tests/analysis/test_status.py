"""The verdicts that fail closed: what makes a comparison exit 5, what does not, and what its headline says."""

import re
from xml.etree import ElementTree as ET

import numpy as np
import pytest

from benchwhy.analysis import summary
from benchwhy.model.measurements import ForkPair, Overrun, Reading
from benchwhy.model.metrics import Gate
from benchwhy.model.reach import Reach
from benchwhy.model.run import AcceptedCase
from benchwhy.report import publish
from tests.support import synthetic
from tests.support.synthetic import around

NOISY = [0.1, -0.09] * 3
VERY_NOISY = [0.6, -0.4] * 3


def case(name, pairs, *changes, **fields):
    fields.setdefault("reach", Reach("runs"))
    return synthetic.changed(synthetic.case(name, pairs, **fields), changes=list(changes))


def reported(*cases, gate=None, **fields):
    return summary.summarise(synthetic.run(*cases, gate=gate or Gate(), **fields))


@pytest.fixture
def markdown(tmp_path):
    def write(*cases, **fields):
        publish.publish(synthetic.run(*cases, gate=Gate(), **fields), tmp_path, quiet=True)
        return (tmp_path / "report.md").read_text().removeprefix("### ")

    return write


@pytest.mark.parametrize(
    ("pairs", "verdict", "reason", "status"),
    [
        (around(0, count=3), "unchanged", None, 0),
        ([-0.01, -0.05, -0.03, -0.02], "not-slower", None, 0),
        (NOISY, "inconclusive", "noise", 0),
        (VERY_NOISY, "inconclusive", "noise", 5),
        (around(0, count=2), "inconclusive", "few-pairs", 5),
        (around(0.1, count=3), "inconclusive", "noise", 5),
        ([], "not-measured", "no-pairs", 5),
    ],
)
def test_a_change_passes_once_a_case_rules_out_a_large_slowdown_and_suspects_none(pairs, verdict, reason, status):
    report = reported(case("A.run", pairs, "Cart.total"))
    assert (report.cases[0].verdict, report.cases[0].undecided, report.status) == (verdict, reason, status)
    assert reported(case("A.run", pairs, "Cart.total"), gate=Gate(allows_undecided=True)).status == 0
    strict = reported(case("A.run", pairs, "Cart.total"), gate=Gate(strict=True, allows_undecided=True))
    assert strict.status == (5 if reason else 0)


def test_one_case_examines_a_change_for_all_that_run_it():
    cases = [case("A.run", around(0), "a", "b"), case("B.run", [], "b"), case("C.run", [], "b", "c")]
    assert (reported(*cases[:2]).status, reported(*cases[:2]).examined_changes) == (0, 2)
    assert (reported(*cases).status, reported(*cases).unexamined_changes) == (5, ["c"])


def test_a_case_that_only_may_run_a_change_examines_it_unless_another_is_seen_to():
    possible = case("A.run", around(0), possible_changes=["a"])
    assert reported(possible, case("B.run", [], possible_changes=["a"])).status == 0
    assert reported(possible, case("B.run", [], "a")).unexamined_changes == ["a"]
    assert reported(case("B.run", [], possible_changes=["a"])).unexamined_changes == ["a"]


def test_a_set_up_examines_a_change_only_if_no_measured_call_runs_it():
    in_set_up = case("A.run", around(0), "a", set_up_changes=["a"])
    assert reported(in_set_up, case("B.run", [], "a", set_up_changes=["a"])).status == 0
    assert reported(in_set_up, case("B.run", [], "a")).unexamined_changes == ["a"]


def test_a_method_without_any_trace_needs_a_case_while_it_may_run_a_change_that_no_other_runs():
    seen = case("A.run", around(0), "a", possible_changes=["b"])

    def unexamined(*possible, method=None):
        untraced = case("B.run", [], reach=Reach("untraced", method=method), possible_changes=list(possible))
        return reported(seen, untraced).unexamined_changes

    assert (unexamined("a"), unexamined("a", "b"), unexamined("a", "b", method="none")) == ([], ["a.b.B.run"], [])


@pytest.mark.parametrize("kind", ["always", "looks-different"])
def test_a_case_that_was_chosen_must_be_examined_itself(kind):
    chosen = case("B.run", [], "a", reach=Reach(kind))
    assert reported(case("A.run", around(0), "a"), chosen).unexamined_changes == ["a.b.B.run"]


def test_a_skipped_case_that_only_looked_faster_need_not_be_examined():
    assert reported(case("B.run", [], reach=Reach("looks-different"), is_spot_checked=True, screening=-0.2)).status == 0


def test_without_traces_each_benchmark_needs_a_case():
    cases = [case("A.run", pairs, params={"size": size}, reach=None) for size, pairs in (("1", around(0)), ("2", []))]
    assert reported(*cases).status == 0
    assert reported(*cases, case("B.run", [], reach=Reach("untraced"))).unexamined_changes == ["a.b.B.run"]


def test_a_deleted_benchmark_leaves_what_it_ran_unexamined():
    deleted, idle = case("A.run", [], "a", only_in="base"), case("B.run", [], reach=Reach("none"))
    assert reported(deleted, idle).status == 5
    assert reported(deleted, case("C.run", around(0), "a")).status == 0
    assert reported(case("A.run", [], only_in="base", reach=None), idle).status == 0


def test_a_suspect_fails_the_run_though_another_case_has_examined_its_change():
    for suspect in (case("B.run", [0.5], "a"), case("B.run", [], "a", screening=3.0)):
        report = reported(case("A.run", around(0), "a"), suspect)
        assert (report.status, report.unexamined_changes, report.cases[1].suspected) == (5, [], True)


def test_a_fault_that_the_base_has_is_reported_and_does_not_gate(markdown, tmp_path):
    broken = case("A.run", [], "a", failure="It threw.", fails_in_base=True)
    assert (reported(broken).cases[0].verdict, reported(broken).status) == ("failed", 0)
    assert reported(broken, case("B.run", [], "a")).status == 5
    assert reported(broken, gate=Gate(strict=True)).status == 5
    assert reported(synthetic.changed(broken, fails_in_base=False)).status == 4
    assert reported(synthetic.changed(broken, trials=case("A.run", around(0.5)).evidence.trials)).status == 5
    assert markdown(broken).startswith("The change reaches no benchmark that works on both sides")
    assert "failed on both sides" in markdown(broken)
    assert ET.parse(tmp_path / "junit.xml").find(".//skipped") is not None


@pytest.mark.parametrize(("inputs", "both", "alone"), [("same", 0, 0), ("added", 4, 0), ("replaced", 4, 5)])
def test_a_base_that_fails_on_the_heads_input_excuses_nothing(inputs, both, alone):
    fields = {"inputs": inputs, "reach": Reach("untraced")}
    assert reported(case("A.run", [], failure="It threw.", fails_in_base=True, **fields)).status == both
    assert reported(case("A.run", [], base_failure="It threw.", **fields)).status == alone


def test_diff_keeps_its_statuses():
    readings = [Reading("ms", [1, 2, 1.5]), Reading("ms", [2, 3, 1.7])]
    undecided = synthetic.case_with("a.A.run", {}, "avgt", [0, 1], threshold=0.03, readings=readings)
    broken = synthetic.case_with("a.B.run", {}, "avgt", [0, 1], threshold=0.03, failure="It threw.", fails_in_base=True)
    assert reported(undecided, kind="diff").status == 0
    assert reported(undecided, kind="diff", gate=Gate(strict=True)).status == 5
    assert reported(broken, kind="diff").status == 4


def test_an_acceptance_covers_its_cases_alone_and_leaves_strict_on():
    accepted, later, noisy = case("A.run", around(0.2), "a"), case("B.run", around(0.2), "a"), case("C.run", NOISY, "a")
    acceptance = {"accepted": True, "accepted_cases": [AcceptedCase.of(accepted.spec)]}
    assert reported(accepted, noisy, **acceptance).status == 0
    assert reported(case("A.run", [0.5], "a"), **acceptance).status == 0
    assert reported(accepted, later, **acceptance).status == 3
    assert reported(accepted, case("D.run", [], "d"), **acceptance).status == 5
    assert reported(accepted, noisy, gate=Gate(strict=True), **acceptance).status == 5
    assert reported(accepted, later, accepted=True).status == 0


def test_two_overruns_are_a_verdict_and_one_is_a_suspicion(markdown):
    slow = case("A.run", [], "a", overruns=[Overrun(2e6, 2e9, 35)])
    assert (reported(slow).status, reported(slow).cases[0].suspected) == (5, True)
    assert reported(synthetic.changed(slow, trials=case("A.run", around(0)).evidence.trials)).status == 0
    slow.evidence.overruns *= 2
    assert (reported(slow).status, reported(slow).cases[0].at_least) == (3, pytest.approx(999))
    assert markdown(slow).startswith("`A.run` takes at least 1,000 times as long.")
    assert "∞" not in markdown(slow)


@pytest.mark.parametrize(
    ("pairs", "sentence"),
    [
        (around(0.2), "`A.run` is 20.0% slower."),
        (around(0.1, 0, 3), "`A.run` may be 9.9% slower: that is suspected"),
        ([], "The change was not fully examined. No case rules out a slowdown of 25% in `Cart.total`."),
        (NOISY, "No slowdown was found, but not every case is cleared. That covers"),
        (
            around(0),
            "Nothing got slower. That covers every changed method, class and file that benchmarks can run (1 in all). "
            "No benchmark runs the other changed methods (2 in all).",
        ),
    ],
)
def test_the_headline_says_what_got_slower_or_how_much_is_covered(markdown, pairs, sentence):
    assert markdown(case("A.run", pairs, "shop.Cart.total"), unreached_changes=["x", "y"]).startswith(sentence)


def test_a_run_with_no_case_says_that_nothing_was_measured(markdown):
    assert markdown().startswith("The change reaches no benchmark, so nothing was measured.\n")


def test_the_headline_says_that_the_head_changed_the_settings(markdown):
    first = markdown(case("A.run", around(0), "a"), changed_settings=["gate"], settings_from="main").partition("\n")[0]
    assert "The head changes the settings that judge it: `gate`." in first
    assert first.endswith("were those of `main`.")


@pytest.mark.parametrize("mode", ["avgt", "thrpt"])
def test_the_figures_of_a_row_agree_though_the_machine_drifted(markdown, mode):
    drifting = case("A.run", [0], "a", mode=mode)
    costs = [(60, 75), (120, 110), (50, 62), (80, 86)]
    drifting.evidence.trials = [ForkPair([synthetic.fork([cost] * 4) for cost in pair], 3) for pair in costs]
    [row] = (line for line in markdown(drifting).splitlines() if line.startswith("| `A.run`"))
    change = float(re.search(r"\| ([+-][\d.]+)% \|", row)[1])
    base, head = map(float, re.findall(r"([\d.]+) (?:ns/op|ops/ns)", row))
    assert 100 * ((head / base if mode == "avgt" else base / head) - 1) == pytest.approx(change, abs=0.1)


@pytest.mark.parametrize("seed", range(10))
def test_no_interval_is_printed_that_says_nothing(markdown, seed):
    text = markdown(case("A.run", np.expm1(np.random.default_rng(seed).normal(0, 1, 2)).tolist(), "a"))
    assert not re.search("-100.0%|∞", text)

"""The conformance trial's reading of benchwhy's reports."""

import pytest

from benchwhy.report import publish
from dev.conformance import verdicts
from dev.conformance.plants import PLANTS, SHORT, Plant
from dev.scratch import report_in
from tests.support import synthetic


@pytest.mark.parametrize(("pairs", "verdict", "is_near"), [(1, "inconclusive", False), (12, "slower", True)])
def test_a_case_is_near_jmh_only_if_it_has_a_change(tmp_path, pairs, verdict, is_near):
    publish.publish(synthetic.run(synthetic.case("A.run", synthetic.around(0.5, count=pairs))), tmp_path)
    [case] = report_in(tmp_path)["cases"]
    [check] = verdicts.checks(case, {"time": [99, 100, 101]}, {"time": [149, 150, 151]}, {"time"})
    assert (check.verdict, check.is_near, check.contradicts) == (verdict, is_near, False)


def case_with(tmp_path, changes):
    """Return the case of a comparison whose pairs showed these changes, as the trial reads it."""
    publish.publish(synthetic.run(synthetic.case("A.run", changes)), tmp_path)
    report = report_in(tmp_path)
    [case] = report["cases"]
    return dict(case, exit_status=report.get("status", 0))


@pytest.mark.parametrize(
    ("changes", "head", "verdict", "marks"),
    [
        (synthetic.around(0.5), [149, 150, 151], "slower", []),
        (synthetic.around(0.5), [99, 100, 101], "slower", ["contradicted", "far"]),
        (synthetic.around(0), [149, 150, 151], "unchanged", ["contradicted", "cleared", "passed", "far"]),
        (synthetic.around(-0.02, 0.02), [149, 150, 151], "not-slower", ["contradicted", "cleared", "passed", "far"]),
        (synthetic.around(0), [60, 150, 375], "unchanged", ["cleared", "passed", "far"]),
        ([], [149, 150, 151], "not-measured", ["far", "inconclusive"]),
        (synthetic.around(0.5), None, "slower", ["contradicted"]),
    ],
)
def test_a_planted_slowdown_is_marked_by_its_verdict_and_jmhs_interval(tmp_path, changes, head, verdict, marks):
    case = case_with(tmp_path, changes)
    agreement = verdicts.agreement(Plant("A.run"), case, {"time": [99, 100, 101]}, head and {"time": head})
    assert case["verdict"] == verdict
    assert agreement.marks == marks
    assert agreement.is_wrong == bool({"contradicted", "cleared"} & set(marks))


def test_a_change_that_costs_nothing_may_be_cleared(tmp_path):
    case = case_with(tmp_path, synthetic.around(0))
    forks = {"time": [99, 100, 101]}
    assert verdicts.agreement(Plant("A.run", slower=False), case, forks, forks).marks == []


def test_the_default_set_names_planted_changes():
    assert {plant.name for plant in PLANTS} > SHORT

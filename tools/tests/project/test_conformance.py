"""The conformance trial's reading of benchwhy's reports."""

import pytest

from benchwhy.report import publish
from dev.conformance import verdicts
from dev.scratch import report_in
from tests.support import synthetic


@pytest.mark.parametrize(("pairs", "verdict", "is_near"), [(1, "inconclusive", False), (12, "slower", True)])
def test_a_case_is_near_jmh_only_if_it_has_a_change(tmp_path, pairs, verdict, is_near):
    publish.publish(synthetic.run(synthetic.case("A.run", synthetic.around(0.5, count=pairs))), tmp_path)
    [case] = report_in(tmp_path)["cases"]
    [check] = verdicts.checks(case, {"time": [99, 100, 101]}, {"time": [149, 150, 151]}, {"time"})
    assert (check.verdict, check.is_near, check.contradicts) == (verdict, is_near, False)

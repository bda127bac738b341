"""A case that has no trace, beside one of its method that has."""

import pytest

from benchwhy.analysis import coverage
from benchwhy.model.reach import Reach
from tests.support import synthetic


@pytest.mark.parametrize(
    ("seen", "has_untraced_value", "expected"),
    [([], True, {"A.run"}), ([], False, {"change"}), (["other"], True, {"change"})],
)
def test_it_needs_evidence_of_its_own_if_its_value_is_new_and_nothing_was_seen(seen, has_untraced_value, expected):
    traced = synthetic.case_with("A.run", {"n": "1"}, "avgt", [0, 1], reach=Reach("may-run"), changes=seen)
    untraced = synthetic.case_with(
        "A.run",
        {"n": "2"},
        "avgt",
        [0, 1],
        reach=Reach("untraced", method="may-run"),
        possible_changes=["change"],
        has_untraced_value=has_untraced_value,
    )
    assert coverage.to_examine([traced, untraced])[1] == expected

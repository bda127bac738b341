"""Names that tell changed methods apart."""

import pytest

from benchwhy.changes.labels import exact_label

SIGNATURES = {"one(I)V", "two(J[[Ljava/lang/String;)V", "two()V", "at(Ljava/util/Date;)V", "at(Ljava/sql/Date;)V"}


@pytest.mark.parametrize(
    ("signature", "label"),
    [
        ("one(I)V", "a.B.one"),
        ("two()V", "a.B.two()"),
        ("two(J[[Ljava/lang/String;)V", "a.B.two(long, String[][])"),
        ("at(Ljava/sql/Date;)V", "a.B.at(java.sql.Date)"),
    ],
)
def test_only_an_overloaded_method_shows_its_parameters(signature, label):
    assert exact_label(f"a/B.{signature}", SIGNATURES) == label

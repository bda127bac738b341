"""The names of sides that differ by their variants."""

import pytest

from benchwhy.model.run import Side
from benchwhy.report import variants
from benchwhy.text.messages import Messages


@pytest.mark.parametrize(
    ("base", "head", "expected"),
    [
        (Side("a", "17"), Side("b", "17"), None),
        (Side("a", "17"), Side("a", "25", variant="JDK 25"), ("JDK 17", "JDK 25")),
        (Side("a", "17"), Side("a", "17", variant="-XX:+UseZGC"), ("default", "-XX:+UseZGC")),
        (Side("a"), Side("a", variant=f"-Dpath={'x' * 3000}.jar"), ("default", f"-Dpath={'x' * 13}…{'x' * 15}.jar")),
    ],
)
def test_a_name_says_briefly_what_differs(base, head, expected):
    assert variants.names([base, head], Messages()) == expected

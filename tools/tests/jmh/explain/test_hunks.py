"""The lines that are shown for a suspect."""

import pytest

from benchwhy.jmh.explain.causes import hunks
from benchwhy.model.findings import SourceLine
from benchwhy.store import redaction
from benchwhy.system import secrets

OLD = [f"line {number}" for number in range(1, 41)]
NEW = ["new header", *OLD[:19], "edited", *OLD[20:]]


def test_an_edit_is_shown_with_its_neighbours_and_each_sides_cost():
    base, head = (
        hunks.Version(OLD, set(range(10, 31)), {20: 5, 28: 9}),
        hunks.Version(NEW, set(range(11, 32)), {21: 50, 29: 9}),
    )
    diff = hunks.of_file(base, head)
    places = hunks.in_method(diff, base, head)
    shown = [(line.base_number, line.head_number, line.base, line.head) for line in hunks.excerpt(diff, places, 45)]
    assert shown == [
        (18, 19, 0, 0),
        (19, 20, 0, 0),
        (20, None, 5, 0),
        (None, 21, 0, 50),
        (21, 22, 0, 0),
        (22, 23, 0, 0),
    ]
    assert hunks.guilty_line([diff[place] for place in places], 45) == 21


def test_a_long_edit_is_cut_around_its_costliest_line():
    base, head = hunks.Version([], set(), {}), hunks.Version([str(n) for n in range(500)], set(range(1, 501)), {400: 9})
    diff = hunks.of_file(base, head)
    shown = hunks.excerpt(diff, hunks.in_method(diff, base, head), 9)
    assert len(shown) <= 30
    assert 400 in {line.head_number for line in shown}


def test_a_deleted_line_that_held_the_cost_is_placed_at_the_next_one():
    base = hunks.Version(["void run() {", "slow();", "rest();"], {2, 3}, {2: 90, 3: 10})
    head = hunks.Version(["void run() {", "rest();"], {2}, {2: 10})
    assert hunks.guilty_line(hunks.of_file(base, head), -90) == 2


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("String token = lexer.next();", "String token = lexer.next();"),
        ('source.setPassword("hunter2secret");', 'source.setPassword("***");'),
        (f'{" " * 140}send("k9Qz7Lm2Xw4Rt8Vb1Nc6Hy3");', f'{" " * 140}send("***");'),
    ],
)
def test_a_stored_line_keeps_its_code_and_loses_its_secrets(line, shown):
    secrets.remember({"api_token": "k9Qz7Lm2Xw4Rt8Vb1Nc6Hy3"})
    assert redaction.redacted(SourceLine(line)).text == shown

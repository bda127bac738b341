"""The lines that are shown for a suspect."""

from benchwhy.analysis.explaining import hunks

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

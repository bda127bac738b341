"""The order of the cases and their shares of the false-alarm rate, under a budget that does not hold them all."""

from itertools import product

import pytest

from benchwhy.measure import priorities, timings
from benchwhy.measure.budget import Budget
from benchwhy.model.measurements import Reading
from benchwhy.model.reach import Reach
from tests.support import synthetic


def grid(name, kind="runs", **values):
    return [
        synthetic.case_with(
            name, dict(zip(values, map(str, row), strict=True)), "avgt", [0, 1], reach=Reach(kind), expected_seconds=60
        )
        for row in product(*values.values())
    ]


def test_every_method_comes_first_and_then_every_value():
    large, small = grid("A.large", a=range(6), b=range(5), c=range(4)), grid("A.small", "may-run", a=range(2))
    order = priorities.covering_order([*small, *large])
    assert sorted(map(id, order)) == sorted(map(id, large + small))
    assert [case.spec.benchmark for case in order[:2]] == ["A.large", "A.small"]
    sample = [case for case in order[:8] if case.spec.benchmark == "A.large"]
    assert {item for case in sample for item in case.spec.params.items()} == {
        item for case in large for item in case.spec.params.items()
    }


def test_cases_that_fit_are_not_screened():
    cases = grid("A.run", size=range(5))
    priorities.assign(cases, Budget(300), lambda _: pytest.fail("screened"))
    assert (sorted(case.allocation.priority for case in cases), {case.allocation.among for case in cases}) == (
        [0, 1, 2, 3, 4],
        {None},
    )


def test_the_likeliest_to_be_slower_come_first_and_one_method_does_not_take_all():
    cases = [*grid("A.quiet", size=range(30)), *grid("A.worse", size=range(30)), *grid("A.bad", size=range(2))]
    looks = {"A.quiet": 0, "A.worse": 0.6, "A.bad": 0.4}
    priorities.assign(cases, Budget(250), lambda case: looks[case.spec.benchmark])
    first = [case.spec.benchmark for case in sorted(cases, key=lambda case: case.allocation.priority)[:4]]
    assert first == ["A.worse", "A.bad", "A.worse", "A.bad"]


@pytest.mark.parametrize("seconds", [100, 10_000])
def test_the_budget_goes_by_where_the_change_runs_unless_screening_finds_a_case_clearly_worse(seconds):
    reaches = [Reach("runs", where=place) for place in ("measured-call", "other-thread", "set-up")]
    reaches += [Reach("untraced", method="runs"), Reach("may-run"), Reach("untraced", method="none")]
    cases = [synthetic.changed(grid(f"A.run{n}", size=[1])[0], reach=reach) for n, reach in enumerate(reaches)]
    noise = {case.id: 0.04 * place for place, case in enumerate(cases)}
    priorities.assign(cases[::-1], Budget(seconds), lambda case: noise[case.id])
    assert [case.allocation.priority for case in cases] == list(range(6))
    priorities.assign(cases, Budget(100), lambda case: 9 if case.spec.benchmark == "A.run2" else 0)
    assert cases[2].allocation.priority == 0


@pytest.mark.parametrize("shards", [1, 3])
def test_the_shares_stay_within_the_rate_and_go_to_the_cases_that_fit(shards):
    cases = grid("A.run", size=range(200))
    for case in cases:
        case.allocation.among = 200 * shards if shards > 1 else None
    priorities.assign(cases, Budget(610), lambda _: None)
    assert 0.9 / shards < sum(1 / case.allocation.among for case in cases) <= 1 / shards
    assert max(case.allocation.among for case in cases if case.allocation.priority < 10) <= 12 * shards


def test_estimates_come_from_earlier_runs_of_the_case_or_of_its_method(tmp_path):
    earlier = grid("A.run", size=[1, 2])
    for case, seconds in zip(earlier, (10, 30), strict=True):
        case.evidence.readings, case.evidence.seconds = [Reading("ms", [1] * 10)] * 2, seconds
    timings.remember(earlier, tmp_path)
    cases = [*grid("A.run", size=[1, 2, 3]), *grid("A.new", size=[1]), *grid("A.spared", "none", size=[1])]
    timings.estimate(cases, tmp_path, lambda _: 99)
    assert [case.allocation.expected_seconds for case in cases] == [6, 18, 12, 99, None]

"""The speeds of simulated forks, and benchmarks that measure nothing."""

import numpy as np
import pytest

from benchwhy.jmh.explain.causes import empty_work, instability
from tests.support import profiles
from tests.support.profiles import BASE


def kinds(draw, error):
    rng = np.random.default_rng(0)
    return [instability.speeds(list(draw(rng) + rng.normal(0, error, 16)), error).kind for _ in range(300)]


@pytest.mark.parametrize("error", [0.002, 0.01, 0.05])
def test_the_error_of_measuring_is_not_taken_for_several_speeds(error):
    assert kinds(lambda _: np.zeros(16), error).count("one") >= 294


def test_a_bell_curve_of_speeds_is_seldom_taken_for_two():
    found = kinds(lambda rng: rng.normal(0, 0.06, 16), 0.005)
    assert found.count("spread") >= 270
    assert "one" not in found


def test_two_speeds_are_found_with_their_forks():
    logs = np.random.default_rng(0).normal(0, 0.005, 16) + 0.08 * (np.arange(16) % 5 == 0)
    found = instability.speeds(list(logs), 0.005)
    assert (found.kind, sorted(found.slow), len(found.fast)) == ("two", [0, 5, 10, 15], 12)


@pytest.mark.parametrize(
    ("slow", "named"),
    [({path: 1.3 * nanos for path, nanos in BASE.items()}, []), (BASE | {"B.run A.warm": 550}, ["p.A.warm"])],
    ids=["the machine", "a method"],
)
def test_a_slow_machine_is_not_put_down_to_the_hottest_method(slow, named):
    culprits = instability.culprits(profiles.pairs(slow), [], is_machine_cancelled=False)
    assert [candidate.method for candidate in culprits] == named


def test_a_loop_that_is_booked_to_its_caller_counts_for_the_inlined_method():
    fast, slow = {"B.run A.find/i": 100, "B.run": 100}, {"B.run A.find/i": 200, "B.run": 500}
    [culprit] = instability.culprits(profiles.pairs(slow, fast), [], is_machine_cancelled=True)
    assert culprit.method == "p.A.find"


@pytest.mark.parametrize(
    ("weights", "nanos", "codes"),
    [
        (BASE, 1000, []),
        ({"B.run/i": 500}, 0.4, ["optimised-away"]),
        ({"org.openjdk.jmh.infra.Blackhole.consume": 950, "B.run": 50}, 2.5, ["mostly-jmh"]),
        ({"java.lang.System.nanoTime": 950, "B.run": 50}, 30, ["mostly-jmh"]),
        ({"B.run org.openjdk.jmh.infra.Blackhole.consumeCPU": 1000}, 200, []),
        ({"B.setUp": 950, "B.run": 50}, 100, ["mostly-fixture"]),
    ],
)
def test_a_benchmark_that_measures_nothing(weights, nanos, codes):
    assert [each.code for each in empty_work.notices(profiles.samples(weights), nanos)] == codes

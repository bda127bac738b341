"""How cost grows, from simulations with known exponents and from a live benchmark."""

import math
from itertools import pairwise

import numpy as np
import pytest

from benchwhy.analysis import growth
from benchwhy.stats import power_law
from tests.support import projects, result_texts
from tests.support.result_texts import jmh_entry, jmh_json

SIZES = [100, 1000, 10_000, 100_000]


def fit(cost, rng, sizes=SIZES, noise=0.04, forks=4):
    return power_law.fit(sizes, [rng.normal(math.log(cost(size)), noise, forks).tolist() for size in sizes])


@pytest.mark.parametrize(
    ("cost", "exponent", "shape"),
    [
        (lambda _: 50, 0, "constant"),
        (lambda n: 3 * n, 1, "linear"),
        (lambda n: 2000 + n, 1, "linear"),
        (lambda n: n * n, 2, "quadratic"),
        (lambda n: 1e6 + n * n, 2, "quadratic"),
    ],
)
def test_the_interval_holds_the_exponent_whatever_the_fixed_cost(cost, exponent, shape):
    rng = np.random.default_rng(exponent)
    curves = [fit(cost, rng) for _ in range(300)]
    assert sum(each.exponent.low <= exponent <= each.exponent.high for each in curves) >= 285
    assert sum(each.shapes[:1] == [shape] and not each.bend for each in curves) >= 285


@pytest.mark.parametrize("sizes", [SIZES, [50, 100, 200]])
def test_a_constant_cost_under_much_noise_is_called_constant(sizes):
    rng = np.random.default_rng(0)
    assert sum(fit(lambda _: 50, rng, sizes, 0.15).shapes[:1] == ["constant"] for _ in range(300)) >= 290


@pytest.mark.parametrize(
    ("base", "head", "allowed"),
    [
        (lambda n: n, lambda n: n * n / 100, {"slower"}),
        (lambda n: n * n, lambda n: 500 + n, {"faster"}),
        (lambda n: n, lambda n: 3 * n, {"unchanged"}),
        (lambda n: 20_000 + n, lambda n: n, {"unchanged", "inconclusive"}),
        (lambda n: 20_000 + n, lambda n: 20_000 + 20 * n, {"unchanged", "inconclusive"}),
    ],
)
def test_only_a_change_of_shape_is_called_one(base, head, allowed):
    rng = np.random.default_rng(1)
    assert sum(power_law.compare(fit(base, rng), fit(head, rng), 1)[1] in allowed for _ in range(200)) >= 198


def test_lone_forks_that_scatter_widely_give_no_verdict():
    base, head = (power_law.fit(SIZES, np.log(np.multiply([SIZES], off)).T.tolist()) for off in (1, [0.1, 3, 0.5, 4]))
    change, verdict = power_law.compare(base, head, 1)
    assert change.estimate > power_law.THRESHOLD
    assert verdict == "inconclusive"


def test_sizes_as_people_write_them():
    texts = ["1000", "1_000", "1e6", "4kB", "1KiB", "2M", "0", "-1", "big", "1.2.3"]
    assert list(map(growth.size, texts)) == [1000, 1000, 1e6, 4000, 1024, 2e6, None, None, None, None]


def test_a_bend_is_reported_and_three_sizes_say_what_they_cannot_tell(benchwhy, tmp_path, visit):
    rows = [(10, "10ms"), (20, "20ms"), (40, "40ms"), (400, "4secs")]
    (tmp_path / "three").write_text(result_texts.mesos(*rows[:3]))
    (tmp_path / "four").write_text(result_texts.mesos(*rows))
    [three] = benchwhy(tmp_path, "report", "--input", "three", output=tmp_path / "3").report["growth"]
    assert (three["head"]["exponent"], projects.codes(three)) == (pytest.approx(1), {"n-or-n-log-n"})
    done = benchwhy(tmp_path, "report", "--input", "four", "--over", "frameworks", output=tmp_path / "4")
    assert "One exponent fits badly: it is 1.0 up to 40, and 2.0 from there on." in done.out
    dots = [dot.bounding_box() for dot in visit(done.folder / "report.html").locator("svg").first.locator(".dot").all()]
    steps = [(after["x"] - before["x"], before["y"] - after["y"]) for before, after in pairwise(dots)]
    assert steps[0] == pytest.approx(steps[1], abs=1)
    assert steps[2][0] / steps[0][0] == pytest.approx(math.log2(10), 0.02)


def test_throughput_and_other_parameters_in_files(benchwhy, tmp_path):
    scores, rate = (0.99e9, 1e9, 1.01e9), {"mode": "thrpt", "unit": "ops/s"}
    for name, list_power in (("base", 1), ("head", 2)):
        entries = (
            jmh_entry("A.b", [score / n**power for score in scores], params={"n": str(n), "kind": kind}, **rate)
            for n in SIZES
            for kind, power in (("list", list_power), ("tree", 1))
        )
        (tmp_path / name).write_text(jmh_json(*entries))
    found = benchwhy(tmp_path, "diff", "--base", "base", "--head", "head").report["growth"]
    assert [(each["params"], each["verdict"], round(each["head"]["exponent"], 2)) for each in found] == [
        ({"kind": "list"}, "slower", 2),
        ({"kind": "tree"}, "unchanged", 1),
    ]


@pytest.mark.nightly
def test_a_live_change_from_linear_to_quadratic(benchwhy, project):
    flags = ("--benchmark", "Sizes.sized", "--over")
    done = benchwhy(project, "scale", *projects.SLOWER, *flags, "n", *projects.BRIEF)
    [sweep] = done.report["growth"]
    assert (done.status, sweep["verdict"]) == (3, "slower")
    assert (sweep["base"]["exponent"], sweep["head"]["exponent"]) == pytest.approx((1, 2), abs=0.4)
    assert "Did you mean n?" in benchwhy(project, "scale", *flags, "nn").err
    assert "3 or more numbers" in benchwhy(project, "scale", *flags, "n", "--param", "n=1,2").err

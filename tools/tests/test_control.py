"""The control's iterations, and when it counts against a case's short pairs."""

from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

import made
from benchwhy.analysis import agreement, summary
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.harnesses.jmh import iterations, options
from benchwhy.harnesses.jmh.catalog import Benchmark
from benchwhy.harnesses.jmh.launch import Launch
from benchwhy.model.metrics import Gate
from benchwhy.model.run import Control, ForkPair, Heap, Plan
from benchwhy.system import machine

DECLARED = Plan("together", "control", 1, 10, warmup_iterations=5, warmup_iteration_seconds=1, heap=Heap(own=True))
BUSY, WAITING = 1.0, 0.05


def launch(warmup=None, measurement=None, *, fixture=False):
    """JMH's defaults are five iterations of ten seconds in each phase."""
    names = ("warmup_count", "warmup_seconds", "measure_count", "measure_seconds")
    declared = dict(zip(names, (*(warmup or (None, None)), *(measurement or (None, None))), strict=True))
    defaults = zip(names, (5, 10, 5, 10), strict=True)
    resolved = SimpleNamespace(
        **{name: usual if declared[name] is None else declared[name] for name, usual in defaults}
    )
    benchmark = Benchmark("a.B.c", "avgt", **declared)
    return SimpleNamespace(
        benchmark=benchmark, resolved=resolved, mode="avgt", options=options.parse([]), has_iteration_work=fixture
    )


@pytest.mark.parametrize(
    ("case", "wishes", "expected"),
    [
        (launch(), MeasurementOptions(), ((5, 1), (10, 1))),
        (launch(fixture=True), MeasurementOptions(), ((1, 5), (1, 10))),
        (launch((3, 1), (5, 2)), MeasurementOptions(), ((3, 1), (5, 2))),
        (launch((0, None), (1, None)), MeasurementOptions(), ((0, 10), (1, 10))),
        (launch((5, 10), (5, 10)), MeasurementOptions(), ((3, 10), (3, 10))),
        (launch((1, 100), (1, 100)), MeasurementOptions(), ((1, 30), (1, 30))),
        (launch((5, 10), (5, 10)), MeasurementOptions(control_seconds=600), ((5, 10), (5, 10))),
        (launch((5, 1), (5, 1)), MeasurementOptions(warmup_seconds=0, measure_seconds=90), ((0, 1), (90, 1))),
    ],
)
def test_the_control_keeps_the_declared_iterations_within_its_limit(case, measuring, expected):
    found = iterations.for_control(case, measuring)
    assert (found.warmup, found.measurement) == expected


def test_a_control_that_is_cut_short_keeps_its_warm_up():
    found = iterations.cut_short(iterations.for_control(launch(), MeasurementOptions()), launch())
    assert (found.warmup, found.measurement) == ((5, 1), (2, 1))


def control(heads, demand, *, cut=False):
    forks = [made.fork([1000] * len(heads), cpu_demand=demand), made.fork(1000 * np.array(heads), cpu_demand=demand)]
    return Control(DECLARED, ForkPair(forks, 16), cut)


def checked(change, *controls):
    case = made.case("A.run", made.around(change, count=5), controls=list(controls))
    case.plan = replace(case.plan, needs_control=True)
    return case


@pytest.mark.parametrize(
    ("change", "controls", "expected"),
    [
        (0, [], "unchecked"),
        (0, [control([1.02] * 10, BUSY)], "agrees"),
        (0.5, [control([1.58] * 10, BUSY)], "agrees"),
        (0, [control([1.7] * 10, WAITING)], "disagrees"),
        (0, [control([1] * 8 + [3, 3], WAITING)], "disagrees"),
        (0, [control([1.3] * 10, BUSY)], "unchecked"),
        (0, [control([1.3] * 10, BUSY), control([1] * 10, BUSY)], "agrees"),
        (0, [control([1.3] * 10, BUSY), control([0.7] * 10, BUSY)], "agrees"),
        (0, [control([1.3] * 10, BUSY)] * 2, "disagrees"),
        (0, [control([1.05] * 10, BUSY)] * 2, "unchecked"),
        (0, [control([1.05] * 10, BUSY)] * 3, "disagrees"),
    ],
)
def test_only_controls_that_all_differ_the_same_way_count_against_the_pairs(change, controls, expected):
    assert agreement.of(checked(change, *controls), Gate(), slower=False) == expected


@pytest.mark.parametrize(
    ("change", "cut", "verdict"),
    [
        (0.2, True, "slower"),
        (0, True, "inconclusive"),
        (-0.2, True, "inconclusive"),
        (0, False, "unchanged"),
        (-0.2, False, "faster"),
    ],
)
def test_only_slower_may_rest_on_a_control_that_was_cut_short(change, cut, verdict):
    case = checked(change, control([1 + change] * 2, BUSY, cut=cut))
    assert summary.summarise(made.run(case, gate=Gate())).cases[0].verdict == verdict


@pytest.mark.parametrize(("controls", "code"), [([], "no-control"), ([control([2] * 10, WAITING)], "control-differs")])
def test_pairs_that_no_control_supports_give_no_verdict(controls, code):
    report = summary.summarise(made.run(checked(0, *controls), gate=Gate(strict=True)))
    [case] = report.cases
    assert (report.status, case.verdict, case.warnings[0].code) == (5, "inconclusive", code)
    assert "unchanged" not in {each.verdict for each in case.comparisons}


@pytest.mark.parametrize(("late", "least", "most"), [(0, 0, 0.02), (0.15, 0.97, 1)])
def test_noisy_controls_seldom_move_a_faithful_plan_and_seldom_miss_a_late_change(late, least, most):
    rng, moved = np.random.default_rng(1), 0
    for _ in range(300):
        case = checked(0)
        case.trials = [made.pair(change, rng, turns=4) for change in rng.normal(0, 0.01, 5)]
        while (found := agreement.of(case, Gate(), slower=False)) == "unchecked":
            case.controls.append(control((1 + late) * rng.lognormal(rng.normal(0, 0.02), 0.04, 10), BUSY))
        moved += found == "disagrees"
    assert least <= moved / 300 <= most


@pytest.mark.parametrize(
    ("flags", "part"),
    [
        (["-XX:InitialRAMPercentage=70"], 0.7),
        (["-XX:InitialRAMPercentage=12.5"], 0.125),
        (["-XX:InitialRAMFraction=4"], 0.25),
    ],
)
def test_an_initial_heap_can_be_a_part_of_the_memory(flags, part):
    def initial(own):
        harness = SimpleNamespace(build=SimpleNamespace(flags={}), flags=own, env={})
        return Launch(harness, Benchmark("a.B.c", "avgt"), "avgt", {}, options.parse([])).own_heap_bytes

    assert initial(flags) == pytest.approx(part * machine.describe().memory_bytes)
    assert initial(["-Xms1g", *flags]) == 1 << 30


@pytest.mark.parametrize(("word", "collects"), [("true", True), ("TRUE", True), ("yes", False), ("false", False)])
def test_jmh_reads_only_true_as_true(word, collects):
    assert options.parse(["-gc", word]).collects_between_iterations is collects

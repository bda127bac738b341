"""The control's iterations, and the heap with which a fork starts."""

from types import SimpleNamespace

import pytest

from benchwhy.config import jmh_options
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver.catalog import Benchmark, Catalog
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.sampling import iterations
from benchwhy.system import machine


def launch(warmup=(None, None), measurement=(None, None), *, fixture=False):
    benchmark = Benchmark("a.B.c", "avgt", None, *warmup, *measurement, iteration_fixture=fixture)
    build = SimpleNamespace(catalog=Catalog("", [], []), options=jmh_options.parse([]))
    return Launch(build, benchmark, "avgt", {}, jmh_options.parse([]))


@pytest.mark.parametrize(
    ("case", "measuring", "expected"),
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
        harness = SimpleNamespace(
            build=SimpleNamespace(module=SimpleNamespace(flags={}, preview=False)), flags=own, env={}
        )
        return Launch(harness, Benchmark("a.B.c", "avgt"), "avgt", {}, jmh_options.parse([])).user_heap_bytes

    assert initial(flags) == pytest.approx(part * machine.describe().memory_bytes)
    assert initial(["-Xms1g", *flags]) == 1 << 30

"""The control's iterations, and the heap with which a fork starts."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from benchwhy.config import jmh_options
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver import declared
from benchwhy.jmh.driver.catalog import Benchmark, Catalog, Defaults
from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jmh.driver.jvm_case import JmhCase
from benchwhy.jmh.driver.launch import Launch
from benchwhy.jmh.driver.project_flags import ProjectFlags
from benchwhy.jmh.sampling import iterations
from benchwhy.system import machine


def launch(warmup=(None, None), measurement=(None, None), *, fixture=False):
    benchmark = Benchmark("a.B.c", "avgt", None, *warmup, *measurement, iteration_fixture=fixture)
    build = JmhBuild("side", None, None, "", Catalog("", [], []), Path())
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
        build = SimpleNamespace(module=SimpleNamespace(preview=False))
        harness = JmhBuild("side", build, None, "", Catalog("", [], []), Path(), flags=own)
        return Launch(harness, Benchmark("a.B.c", "avgt"), "avgt", {}, jmh_options.parse([])).user_heap_bytes

    assert initial(flags) == pytest.approx(part * machine.describe().memory_bytes)
    assert initial(["-Xms1g", *flags]) == 1 << 30


@pytest.mark.parametrize(
    ("mode", "words", "expected"),
    [
        ("avgt", [], ((20, 1), (3, 1))),
        ("avgt", ["-wi", "0", "-r", "2s"], ((0, 1), (3, 2))),
        ("ss", ["-w", "2s"], ((0, 0), (3, 0))),
    ],
)
def test_options_come_before_annotations_and_those_before_the_defaults_of_the_projects_jmh(mode, words, expected):
    benchmark = Benchmark("a.B.c", mode, measure_count=3)
    found = declared.iterations(benchmark, mode, jmh_options.parse(words), Defaults(20, 1, 20, 1))
    assert (found.warmup, found.measurement) == expected


def test_sides_whose_flags_and_variables_differ_only_in_their_builds_folders_have_the_same_jvm():
    def side(entry, size):
        flags = {"a.B.c": [ProjectFlags("gradle", {"jvmArgs": [f"-Ddata={entry}/tree/{size}"]}, [])]}
        module = SimpleNamespace(preview=False)
        build = SimpleNamespace(entry=Path(entry), tree=Path(entry, "tree"), module=module)
        jmh = JmhBuild(
            "side", build, None, "", Catalog("", [], []), Path(), env={"DATA": f"{entry}/tree"}, project_flags=flags
        )
        return Launch(jmh, Benchmark("a.B.c", "avgt"), "avgt", {}, jmh_options.parse([]))

    assert JmhCase([side("/a", "small"), side("/b", "small")], []).has_same_jvm
    assert not JmhCase([side("/a", "small"), side("/b", "large")], []).has_same_jvm

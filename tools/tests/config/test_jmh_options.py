"""Reading JMH's own options."""

from pathlib import Path

import pytest

from benchwhy.config import jmh_options
from benchwhy.jmh.driver.catalog import Benchmark
from benchwhy.jmh.driver.host import JmhBuild
from benchwhy.jmh.driver.launch import Launch


@pytest.mark.parametrize(("word", "collects"), [("true", True), ("TRUE", True), ("yes", False), ("false", False)])
def test_jmh_reads_only_true_as_true(word, collects):
    built = JmhBuild("side", None, None, "", None, Path(), options=jmh_options.parse(["-gc", "true"]))
    launch = Launch(built, Benchmark("a.B.c", "avgt"), "avgt", {}, jmh_options.parse(["-gc", word]))
    assert launch.depends_on_iteration_length is collects


def test_jmh_options():
    found = jmh_options.parse(
        ["-wi", "0", "-r=200ms", "-bm", "AverageTime,ss", "-jvmArgs", '-Da="b c" -Xmx1g', "Parse"]
    )
    assert (found.warmup_count, found.measure_seconds, found.modes) == (0, 0.2, ["avgt", "ss"])
    assert (found.flags, found.includes) == (["-Da=b c", "-Xmx1g"], ["Parse"])

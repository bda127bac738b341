"""Reading JMH's own options."""

import pytest

from benchwhy.harnesses.jmh import options


@pytest.mark.parametrize(("word", "collects"), [("true", True), ("TRUE", True), ("yes", False), ("false", False)])
def test_jmh_reads_only_true_as_true(word, collects):
    assert options.parse(["-gc", word]).collects_between_iterations is collects


def test_jmh_options():
    found = options.parse(["-wi", "0", "-r=200ms", "-bm", "AverageTime,ss", "-jvmArgs", '-Da="b c" -Xmx1g', "Parse"])
    assert (found.warmup_count, found.measure_seconds, found.modes) == (0, 0.2, ["avgt", "ss"])
    assert (found.flags, found.includes) == (["-Da=b c", "-Xmx1g"], ["Parse"])

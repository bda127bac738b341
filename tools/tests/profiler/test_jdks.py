"""The sample, the driver and the profiler's flags on every JDK that is installed."""

import pytest

from tests.support.tiers import each_jdk
from tests.support.toolchains import installed_jdks


@pytest.mark.parametrize("major", each_jdk(newest=25))
def test_the_hot_loop_is_found_beside_a_method_that_boxes(benchwhy, project, major):
    flags = ("--benchmark", "Plain.both", "--java", installed_jdks()[major].home, "--warmup", "1.5", "--measure", "1")
    done = benchwhy(project, "profile", *flags)
    assert (done.status, done.case["java"]) == (0, installed_jdks()[major].version), done.out
    hottest = [row["name"].rpartition(".")[2] for row in done.case["profiles"][0]["rankings"]["self"]]
    assert [name for name in hottest if not name.startswith("[JVM")][:2] == ["steady", "planted"]

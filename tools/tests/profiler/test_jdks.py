"""The sample, the driver and the profiler's flags on every JDK that is installed."""

import pytest

from tests.support.toolchains import installed_jdks

pytestmark = pytest.mark.slow

JDKS = {major: installed for major, installed in installed_jdks().items() if 8 <= major <= 25}


@pytest.mark.parametrize("major", sorted(JDKS))
def test_the_hot_loop_is_found_beside_a_method_that_boxes(benchwhy, project, major):
    flags = ("--benchmark", "Plain.both", "--java", JDKS[major].home, "--warmup", "1.5", "--measure", "1")
    done = benchwhy(project, "profile", *flags)
    assert (done.status, done.case["java"]) == (0, JDKS[major].version), done.out
    hottest = [row["name"].rpartition(".")[2] for row in done.case["profiles"][0]["rankings"]["self"]]
    assert [name for name in hottest if not name.startswith("[JVM")][:2] == ["steady", "planted"]

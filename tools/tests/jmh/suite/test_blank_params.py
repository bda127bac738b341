"""A benchmark whose @Param has no values, beside benchmarks that can run."""

import pytest

from dev.scratch import Scratch
from tests.support import DATA

BRIEF = ("--warmup", "0.1", "--measure", "0.2", "--", "-wi", "1", "-w", "100ms", "-i", "1", "-r", "200ms")
BOTH = ("--benchmark", "SiftBenchmark|GrindBenchmark.coarse")


@pytest.fixture(scope="module")
def mill(tmp_path_factory):
    made = Scratch.copy_of(DATA / "mill", tmp_path_factory.mktemp("mill") / "mill")
    made.edit({"SiftBenchmark.java": {"public int sacks = 1;": "@Param({}) public int sacks;"}})
    made.commit("Leave the sacks to the user")
    made.branch("edited", {"Mill.java": {"STEP = 100;": "STEP = 101;"}})
    return made


def test_it_fails_alone_in_a_run(benchwhy, mill):
    done = benchwhy(mill, "run", *BOTH, "--forks", "1", *BRIEF)
    *others, blank = done.report["cases"]
    assert (done.status, blank["verdict"], blank["params"]) == (4, "failed", {})
    assert "--param sacks=VALUE" in blank["failure"]
    assert min(case["score"] for case in others) > 0


def test_it_is_no_fault_of_a_change(benchwhy, mill):
    flags = ("--base", "main", "--head", "edited", "--pairs", "1", "--allow-undecided")
    done = benchwhy(mill, "compare", *flags, *BOTH, *BRIEF)
    *others, blank = done.report["cases"]
    assert (done.status, blank["verdict"], blank["fails_in_base"]) == (0, "failed", True)
    assert {len(case["pairs"]) for case in others} == {1}


def test_a_selection_of_nothing_else_is_refused(benchwhy, mill):
    done = benchwhy(mill, "run", "--benchmark", "SiftBenchmark")
    assert done.status == 2
    assert "'sacks' of mill.SiftBenchmark.fine has no values" in done.err

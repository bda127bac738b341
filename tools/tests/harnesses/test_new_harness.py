"""The example of a new harness, examples/stopwatch.py."""

import sys

import pytest

from benchwhy.harnesses import kinds
from dev.scratch import ROOT
from tests.support.projects import SLOWER
from tests.support.released_runs import run_task


@pytest.fixture
def stopwatch(monkeypatch):
    """Makes the example a module of harnesses/kinds/."""
    monkeypatch.setattr(kinds, "__path__", [*kinds.__path__, str(ROOT / "examples")])
    yield
    sys.modules.pop(f"{kinds.__name__}.stopwatch", None)


@pytest.mark.live
@pytest.mark.usefixtures("stopwatch")
def test_the_stopwatch_finds_a_slowdown(repository):
    (repository.folder / "bench.sh").write_text("echo 1.000\n")
    (repository.folder / "benchwhy.toml").write_text('[harness]\nkind = "stopwatch"\ncommand = "sh bench.sh"\n')
    repository.commit("Add a benchmark")
    repository.branch("slower", {"bench.sh": {"1.000": "1.500"}})
    outcome = run_task(repository.folder, "compare", *SLOWER)
    [case] = outcome.report["cases"]
    assert outcome.status == 3
    assert (case["benchmark"], case["unit"], case["verdict"]) == ("stopwatch", "s/op", "slower")
    assert case["change"]["estimate"] == pytest.approx(0.5)

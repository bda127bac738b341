"""Real runs, played again through simulated forks. The first has pilots and discarded pairs, and the other none."""

import pytest

from benchwhy.analysis import summary
from benchwhy.config.measurement import MeasurementOptions
from benchwhy.store import run_store
from dev.simulator import __main__ as command
from dev.simulator import replay
from dev.simulator.comparison import compare
from dev.simulator.computer import SimulatedComputer
from tests.support import DATA, TESTS

REAL = DATA / "replayed_run"


def replayed(run, **measuring):
    return compare(replay.of(run), SimulatedComputer(noise=0), measuring=MeasurementOptions(**measuring))


def test_a_replay_comes_to_the_plans_and_verdicts_of_the_real_run():
    run = run_store.load(REAL)
    outcome = replayed(run)
    assert [case.plan.reason for case in outcome.report.cases] == ["waits", "control-differs", "short-turns"]
    for real, again in zip(summary.summarise(run).cases, outcome.report.cases, strict=True):
        assert (again.verdict, again.plan.schedule) == (real.verdict, real.plan.schedule)
        # The real run had measured its controls, and then all of its declared pairs anew.
        expected = [*real.control.changes, *real.pairs] if real.plan.is_declared else real.pairs
        assert again.pairs == pytest.approx(expected[: len(again.pairs)], abs=0.05)
    assert [len(case.evidence.discarded) for case in outcome.run.cases] == [0, 6, 0]


def test_another_policy_meets_the_pairs_that_the_real_run_discarded():
    late_slowdown = replayed(run_store.load(REAL), schedule="lockstep").report.cases[1]
    assert (late_slowdown.verdict, late_slowdown.undecided) == ("inconclusive", "control-differs")
    assert abs(late_slowdown.change.estimate) < 0.1


def test_a_run_that_stored_no_pilot_is_replayed_from_its_pairs(capsys):
    command.main(["--replay", str(TESTS / "released/0.2.0/compare")])
    assert "Verdicts: 1 slower\n" in capsys.readouterr().out


def test_a_run_without_pairs_is_refused(capsys):
    with pytest.raises(SystemExit):
        command.main(["--replay", str(TESTS / "released/diff")])
    assert "has no pairs" in capsys.readouterr().err

"""What version 0.2.0 stored, in released/0.2.0/, opens whole. Each report.json there is the one that 0.2.0 wrote.

All of it is of one JMH project with five benchmarks, whose head triples the work of `total`:

- compare: `total` is slower, with a control and an explanation. `tax` is not reached, `coupon` fails on the base
  alone, and `refund` on both sides.
- budget: the budget ended with two cases undecided, and two not measured.
- interrupted: a signal ended the run after one pair.
- plan: a dry run's folder, without its builds.
- traces: the trace of `total`.
- history: the entries of compare and budget.
"""

import json
import re
import shutil
import zlib

import msgspec
import pytest

from benchwhy.history import entries
from benchwhy.jmh.reach.trace_store import StoredTrace
from benchwhy.runner import plan_files
from benchwhy.store import flat_form, run_store
from tests.support.released_runs import RELEASED, differences, read_report, run_task

STORED = RELEASED / "0.2.0"
# CHANGELOG.md announces these for 0.3.0: the means beside a paired ratio, and the interval of an undecided case.
GEOMETRIC_MEANS = re.compile(r"\.cases\[\d+\]\.comparisons\[0\]\.(base|head):")
NARROWER_INTERVAL = re.compile(r"\.cases\[1\]\.(confidence|at_most|(comparisons\[0\]\.)?change\.(low|high)):")
# The one stored field that has another form today.
FAILS_ON_BOTH_SIDES = STORED / "compare/raw/case-2.json"


def read_json(file):
    return json.loads(file.read_bytes())


def as_json(value):
    return json.loads(msgspec.json.encode(value))


def files_in(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    "folder", sorted(raw.parent for raw in RELEASED.rglob("raw")), ids=lambda folder: str(folder.relative_to(RELEASED))
)
def test_every_field_of_a_run_of_either_release_is_stored_again(tmp_path, folder):
    run_store.save(tmp_path, run_store.load(folder))
    for file in folder.glob("raw/*.json"):
        expected = read_json(file)
        if file == FAILS_ON_BOTH_SIDES:
            assert expected.pop("notices") == [{"code": "base-fails-too"}]
            expected["fails_in_base"] = True
        assert list(differences(expected, read_json(tmp_path / "raw" / file.name), file.name)) == []


@pytest.mark.parametrize(("name", "status"), [("compare", 3), ("budget", 5), ("interrupted", 4)])
def test_a_stored_run_gives_all_of_its_report_again(tmp_path, name, status):
    outcome = run_task(tmp_path, "report", "--input", STORED / name)
    changed = differences(read_report(STORED / name), outcome.report)
    changed = [line for line in changed if not GEOMETRIC_MEANS.match(line)]
    if name == "budget":
        changed = [line for line in changed if not NARROWER_INTERVAL.match(line)]
    assert changed == []
    assert outcome.status == status


def test_the_figures_that_are_computed_anew_agree_with_the_stored_change(tmp_path):
    old = read_report(STORED / "budget")["cases"][1]
    new = run_task(tmp_path, "report", "--input", STORED / "budget").report["cases"][1]
    time = new["comparisons"][0]
    assert time["head"] / time["base"] - 1 == pytest.approx(old["change"]["estimate"])
    assert old["change"]["low"] < new["change"]["low"] < new["change"]["high"] < old["change"]["high"]
    assert new["confidence"] == 0.95
    assert new["at_most"] == new["change"]["high"]


def test_every_field_of_a_stored_plan_is_read():
    plan = plan_files.load(STORED / "plan")
    plan.run = flat_form.flat_run(plan.run)
    assert list(differences(read_json(STORED / "plan/plan.json"), as_json(plan))) == []


def test_a_stored_plan_gives_all_of_its_report_again(tmp_path):
    outcome = run_task(tmp_path, "report", "--plan", STORED / "plan")
    assert list(differences(read_report(STORED / "plan"), outcome.report)) == []
    assert outcome.status == 4


def test_no_worker_follows_the_plan_of_another_version(benchwhy, command):
    done = benchwhy(command, "compare", "--base", "main", "--head", "slower", "--plan", STORED / "plan")
    assert done.status == 2
    assert re.search("The plan is for another comparison: these differ: .*version of benchwhy", done.err)
    assert "benchwhy compare --base main --head slower --dry-run" in done.err


def test_every_field_of_a_stored_trace_is_read():
    [file] = STORED.glob("traces/*/*.trace")
    data = zlib.decompress(file.read_bytes())
    old = msgspec.msgpack.decode(data)
    new = msgspec.msgpack.decode(data, type=StoredTrace)
    assert new.seconds == old["seconds"]
    assert {name: set(getattr(new.trace, name)) for name in old["trace"]} == {
        name: set(values) for name, values in old["trace"].items()
    }
    assert "shop/Prices.total(J)J" in new.trace.methods


def test_every_field_of_each_entry_of_a_stored_history_is_read():
    stored = [read_json(file) for file in sorted(STORED.glob("history/runs/*/*.json"))]
    assert len(stored) == 2
    assert as_json(entries.read_all(STORED / "history")) == stored


def test_a_stored_history_knows_its_runs_and_gives_all_of_its_report_again(tmp_path):
    store = shutil.copytree(STORED / "history", tmp_path / "store")
    inputs = ("--input", STORED / "compare", "--input", STORED / "budget")
    outcome = run_task(tmp_path, "history", "--store", store, *inputs)
    assert list(differences(read_report(store), outcome.report)) == []
    assert files_in(store / "runs") == files_in(STORED / "history/runs")
    assert outcome.status == 0

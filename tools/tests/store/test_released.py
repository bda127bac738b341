"""What version 0.1.0 stored, in released/, opens whole. Each report.json there is the one that 0.1.0 wrote."""

import re
import shutil

import pytest

from tests.support.released_runs import RELEASED, STATUSES, differences, read_report, run_task

# Stored pairs are judged by today's rules, as CHANGELOG.md announces. Estimates, and all that was measured, stay.
JUDGED_ANEW = re.compile(r"\.cases\[\d+\]\.(confidence|change\.low|change\.high|seconds_to_settle|verdict|warnings)\b")
# The warnings that say why a case has no verdict.
UNDECIDED = re.compile(r"few-pairs|needs-time|out-of-reach|noisy-.*")
# Each run's cases that were `inconclusive`, and their verdict today. No other verdict changes.
DECIDED = {
    "failed-case": {2: "unchanged"},
    "interrupted": {1: "unchanged", 3: "unchanged"},
    "interrupted-jmh": {1: "not-measured"},
    "shards": {1: "unchanged", 3: "unchanged"},
}


def lasting_warnings(case):
    return [warning for warning in case["warnings"] if not UNDECIDED.fullmatch(warning["code"])]


@pytest.mark.parametrize(("name", "status"), STATUSES.items())
def test_a_stored_run_gives_all_of_its_report_again(tmp_path, name, status):
    outcome = run_task(tmp_path, "report", "--input", RELEASED / name)
    old = read_report(RELEASED / name)
    assert [line for line in differences(old, outcome.report) if not JUDGED_ANEW.match(line)] == []
    for index, (before, after) in enumerate(zip(old["cases"], outcome.report["cases"], strict=True)):
        was_undecided = before.get("verdict") == "inconclusive"
        assert after.get("verdict") == DECIDED.get(name, {}).get(
            index if was_undecided else None, before.get("verdict")
        )
        assert lasting_warnings(after) == lasting_warnings(before)
        if before.get("verdict") in {"slower", "faster"} and name != "diff":
            assert list(differences(before, after)) == []
    assert outcome.status == status


def test_stored_shards_merge_into_the_cases_of_both(tmp_path):
    shards = [RELEASED / "shards" / number for number in "12"]
    merged = run_task(tmp_path, "report", "--input", shards[0], "--input", shards[1]).report["cases"]
    cases = [case for shard in shards for case in read_report(shard)["cases"]]
    assert sorted(case["forks"] for case in merged) == sorted(case["forks"] for case in cases)


def test_a_stored_history_opens_and_knows_its_run(tmp_path):
    store = shutil.copytree(RELEASED / "history", tmp_path / "store")
    report = run_task(tmp_path, "history", "--store", store, "--input", RELEASED / "compare").report
    assert report["runs"] == 1
    assert len(report["trends"]) == 2


def test_a_stored_history_with_a_step_gives_all_of_its_report_again(tmp_path):
    store = shutil.copytree(RELEASED / "history-step", tmp_path / "store")
    outcome = run_task(tmp_path, "history", "--store", store)
    assert list(differences(read_report(store), outcome.report)) == []
    assert outcome.status == 0

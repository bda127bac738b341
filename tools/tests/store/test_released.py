"""What version 0.1.0 stored, in released/, opens whole. Each report.json there is the one that 0.1.0 wrote."""

import re
import shutil

import pytest

from tests.support.released_runs import RELEASED, STATUSES, read_report, run_task

# For each run, the differences that CHANGELOG.md announces.
ANNOUNCED = {
    # A case that was never started is `not-measured`, so it is no longer said to have too few pairs.
    "interrupted-jmh": [
        ".cases[1].warnings: [{'code': 'benchmark-changed', 'facts': {'classes': 'Rows'}}, "
        "{'code': 'few-pairs', 'facts': {'needed': 7}}] "
        "became [{'code': 'benchmark-changed', 'facts': {'classes': 'Rows'}}]",
        ".cases[1].verdict: 'inconclusive' became 'not-measured'",
    ],
}
# `diff` computes its intervals anew, by today's method. Its estimates and verdicts stay.
DIFF_INTERVAL = re.compile(r"\.cases\[\d+\]\.(confidence|change\.low|change\.high):")


def differences(old, new, path=""):
    """Yield the places at which a later report lacks, or has changed, what an earlier one had."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from differences(value, new[key], f"{path}.{key}")
            else:
                yield f"{path}.{key}: {value!r} is missing"
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from differences(before, after, f"{path}[{index}]")
    elif new != (pytest.approx(old) if isinstance(old, float) else old):
        yield f"{path}: {old!r} became {new!r}"


@pytest.mark.parametrize(("name", "status"), STATUSES.items())
def test_a_stored_run_gives_all_of_its_report_again(tmp_path, name, status):
    outcome = run_task(tmp_path, "report", "--input", RELEASED / name)
    changed = list(differences(read_report(RELEASED / name), outcome.report))
    if name == "diff":
        changed = [line for line in changed if not DIFF_INTERVAL.match(line)]
    assert changed == ANNOUNCED.get(name, [])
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

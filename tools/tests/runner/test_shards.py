"""Shards, and merging them."""

import shutil
from itertools import product

import pytest

from benchwhy.analysis import false_alarms
from benchwhy.model.machine import Machine
from benchwhy.model.run import Shard
from benchwhy.store import run_store
from tests.support import synthetic
from tests.support.projects import SLOWER, codes

FOUR = ("--all", "--benchmark", "Sizes|Plain", "--pairs", "2", "--warmup", "0", "--measure", "0.1", "--turn", "10ms")


def identity(case):
    return [case.get(field) for field in ("benchmark", "params", "mode", "threshold")]


def error_rates(done):
    """A report's `confidence` will not do, since it depends on what the pairs show."""
    run = run_store.load(done.folder)
    return [false_alarms.spending_of(run, case).alpha(2) for case in run.cases if case.is_due]


@pytest.mark.nightly
def test_three_shards_merged_have_the_cases_and_the_error_rate_of_one_run(benchwhy, project, tmp_path):
    whole = benchwhy(project, "compare", *SLOWER, *FOUR)
    for number in (3, 1, 2):
        shard = benchwhy(
            project, "compare", *SLOWER, *FOUR, "--shard", f"{number}/3", output=tmp_path / f"all/{number}"
        )
        assert (len(shard.report["cases"]), shard.report["shard"]) == (2, {"number": number, "count": 3})
    merged = benchwhy(project, "report", "--input", tmp_path / "all", output=tmp_path / "merged")
    assert list(map(identity, merged.report["cases"])) == list(map(identity, whole.report["cases"]))
    assert error_rates(merged) == error_rates(whole) == [pytest.approx(0.6 * 0.01 / 5)] * 5
    assert (merged.report["sides"], len(merged.report["growth"])) == (whole.report["sides"], 1)
    assert (merged.folder / "shard-2/logs").is_dir()


@pytest.fixture
def shards(benchwhy, command, tmp_path):
    """The command has two programs, so the third shard is empty."""
    for number in (1, 2, 3):
        done = benchwhy(command, "compare", *SLOWER, "--shard", f"{number}/3", output=tmp_path / f"all/{number}")
        assert done.status == (0 if number == 3 else 3), done.err
    return tmp_path / "all"


@pytest.mark.smoke
def test_shards_of_programs_keep_the_error_rate_and_must_make_a_whole(benchwhy, command, shards, tmp_path):
    def refusal():
        done = benchwhy(command, "report", "--input", shards, output=tmp_path / "refused")
        assert done.status == 2, done.err
        assert not done.folder.exists()
        return done.err

    other = run_store.load(shards / "2")
    other.machine = Machine("Linux", "Another processor", 64, 1 << 40)
    run_store.save(shards / "2", other)
    merged = benchwhy(command, "report", "--input", shards, output=tmp_path / "merged")
    whole = benchwhy(command, "compare", *SLOWER).report["cases"]
    assert list(map(identity, merged.report["cases"])) == list(map(identity, whole))
    assert (merged.status, codes(merged.report)) == (3, {"several-workers"})
    assert sum(1 / case.allocation.among for case in run_store.load(merged.folder).cases) <= 1
    shutil.copytree(shards / "1", shards / "again")
    assert "Shard 1/3 is there twice" in refusal()
    shutil.rmtree(shards / "again")
    other.finished = False
    run_store.save(shards / "2", other)
    assert "did not finish" in refusal()
    shutil.rmtree(shards / "2")
    assert "missing: 2/3" in refusal()
    benchwhy(
        command, "compare", "--base", "main", "--head", command.commit("Later"), "--shard", "2/3", output=shards / "2"
    )
    assert "different commits" in refusal()


def test_a_shard_need_not_print_what_is_selected(benchwhy, command, tmp_path):
    command.edit({"bench.py": {"put took": "put{size} took"}})
    for selector, status in (("put2", 0), ("nothing", 2)):
        for number in (1, 2):
            flags = ("--benchmark", selector, "--forks", "1", "--shard", f"{number}/2")
            assert benchwhy(command, "run", *flags, output=tmp_path / f"{selector}/{number}").status == 0
        done = benchwhy(command, "report", "--input", tmp_path / selector, output=tmp_path / f"{selector}-merged")
        assert done.status == status, done.out + done.err
        if status:
            assert "No shard has a case" in done.err
        else:
            assert done.case["benchmark"] == "put2"


def test_every_case_is_in_exactly_one_shard():
    for total, count in product(range(12), range(1, 6)):
        cases = [synthetic.case_with(str(place), {}, "avgt", [0, 1]) for place in range(total)]
        assert [Shard(number + 1, count).take(cases) for number in range(count)] == [
            cases[number::count] for number in range(count)
        ]


def test_a_plan_is_dealt_by_expected_time():
    times = [10, 10, None, 100, 10, 40, 10, None, 40, 80]
    cases = [
        synthetic.case_with(str(place), {}, "avgt", [0, 1], expected_seconds=time) for place, time in enumerate(times)
    ]
    shards = [Shard(number, 3).take(cases) for number in (1, 2, 3)]
    assert sorted(int(case.spec.benchmark) for shard in shards for case in shard) == list(range(10))
    assert [sum(case.allocation.expected_seconds or 0 for case in shard) for shard in shards] == [100, 100, 100]

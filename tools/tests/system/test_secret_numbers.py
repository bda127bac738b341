"""Secret parameters are numbered, and nothing stored depends on their values. Every value here is made up."""

import json

import pytest

from benchwhy.history import entries, old_secrets
from benchwhy.store import run_store
from benchwhy.system import cache, secret_numbers, secrets
from dev.scratch import report_in
from tests.support import synthetic

SETTINGS = """[harness]
command = "sh bench.sh {password}"
patterns = ['^(?P<name>\\w+) took (?P<time>\\S+)']
params = { password = ["one", "three"] }
"""


@pytest.fixture
def program(repository):
    """It takes a millisecond for each letter of its password."""
    (repository.folder / "bench.sh").write_text('echo "put took ${#1}000us"')
    (repository.folder / "benchwhy.toml").write_text(SETTINGS)
    repository.commit("Add a benchmark")
    return repository


def scores(report):
    return {case["params"]["password"]: case["score"] for case in report["cases"]}


def old_digest(value):
    return f"***{secret_numbers.identity(value)}"


def test_a_number_does_not_depend_on_other_benchmarks_or_on_the_selection():
    secrets.declare_param("A.run", "password", ["a", "b"], ["b"])
    secrets.declare_param("B.run", "password", ["a"], ["b"])
    assert secrets.redact_params({"password": "b"}, "A.run") == {"password": "***#2"}
    assert secrets.redact_params({"password": "b"}, "B.run") == {"password": "***#1"}
    stored = secrets.redact_params({"url": "postgres://u:b@db/x"}, "A.run")
    assert stored == {"url": "postgres://***#1@db/x"}
    assert secrets.redact(stored["url"]) == stored["url"]


def test_nothing_stored_tells_two_secrets_apart(benchwhy, program):
    def stored(values):
        folder = benchwhy(program, "run", "--forks", "1", "--param", f"password={values}").folder
        entry = entries.from_run(folder)
        return run_store.load(folder).recipe, scores(report_in(folder)), entry.measurements, entry.conditions

    first = stored("abc,defg")
    assert first == stored('x"z,1234')
    assert first[1] == {"***#1": 3000, "***#2": 4000}


def test_shards_selections_and_resumed_runs_keep_their_numbers(benchwhy, program, tmp_path):
    shards = [benchwhy(program, "run", "--forks", "1", "--shard", f"{number}/2").folder for number in (1, 2)]
    whole = benchwhy(program, "report", "--input", shards[1], "--input", shards[0], output=tmp_path / "whole")
    assert scores(whole.report) == {"***#1": 3000, "***#2": 5000}
    flags = ("run", "--forks", "1", "--resume", "--param")
    one = benchwhy(program, *flags, "password=three")
    assert scores(one.report) == {"***#2": 5000}
    assert benchwhy(program, *flags, "password=three", output=one.folder).status == 0
    assert benchwhy(program, *flags, "password=one", output=one.folder).status == 2


def test_diff_matches_a_run_that_has_old_digests(benchwhy, program, tmp_path):
    new = benchwhy(program, "run", "--forks", "2").folder
    text = (new / "report.json").read_text().replace("***#1", old_digest("one")).replace("***#2", old_digest("three"))
    (tmp_path / "old.json").write_text(text)
    done = benchwhy(program, "diff", "--base", tmp_path / "old.json", "--head", new)
    assert [(case["base_score"], case["score"]) for case in done.report["cases"]] == [(3000, 3000), (5000, 5000)]
    assert old_digest("one") not in json.dumps(done.report)


def test_bisect_follows_the_case_of_one_secret(benchwhy, program):
    good = program.git("rev-parse", "HEAD")
    program.commit("Change nothing")
    (program.folder / "bench.sh").write_text('[ $1 = three ] && echo "put took 9000us" || echo "put took 3000us"')
    culprit = program.commit("Slow one case")
    program.commit("Change nothing again")
    done = benchwhy(program, "bisect", "--good", good, "--bad", "HEAD")
    assert run_store.load(done.folder).bisection.suspects == [culprit], done.err


def test_an_old_run_opens_with_numbers(tmp_path):
    values = (old_digest("one"), "whole")
    run_store.save(tmp_path, synthetic.run(*(synthetic.case("A.run", [], params={"password": "x"}) for _ in values)))
    for number, value in enumerate(values, 1):
        file = tmp_path / f"raw/case-{number}.json"
        file.write_text(file.read_text().replace("***#1", value))
    first, second = (case.spec.params["password"] for case in run_store.load(tmp_path).cases)
    assert first != second
    assert {first[:4], second[:4]} == {"***#"}


def test_old_entries_go_on_in_the_lines_of_new_ones():
    runs = [[old_digest("b")], ["a", "b"], [old_digest("a"), old_digest("b")], ["***#1", "***#2"]]
    numbered = old_secrets.numbered([[("A.run", {"password": value}) for value in run] for run in runs])
    assert [[params["password"] for params in run] for run in numbered] == [["***#2"], *[["***#1", "***#2"]] * 3]


@pytest.mark.parametrize("part", [["-Ddb.password=a"], ["--password", "a"], {"DB_PASS": "a"}, {"pass": [1234]}])
def test_a_checksum_of_a_secret_is_another_in_each_cache(monkeypatch, tmp_path, part):
    def checksums(name):
        monkeypatch.setenv("BENCHWHY_CACHE", str(tmp_path / name))
        return cache.discreet_fingerprint(part), cache.discreet_fingerprint(["-Xmx1g"])

    here, there = checksums("here"), checksums("there")
    assert here == checksums("here")
    assert here[0] != there[0]
    assert here[1] == there[1]

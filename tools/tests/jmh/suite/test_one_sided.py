"""Benchmarks that a change renames, gives other parameters, deletes or predates, and what each runs of the change."""

import pytest

from benchwhy.runner import plan_files
from benchwhy.store import run_store
from dev.scratch import Scratch
from tests.support import DATA
from tests.support.projects import BRIEF

SOURCES = "src/main/java/mill"
SLOWED = {"Mill.java": {"STEP = 100;": "STEP = 2000;"}}
NEW_PARAM = {"public int sacks = 1;": '@Param("10") public int sacks;'}
OVERLAYING = "+ the head's benchmarks"


@pytest.fixture(scope="module")
def mill(tmp_path_factory):
    made = Scratch.copy_of(DATA / "mill", tmp_path_factory.mktemp("mill") / "mill")
    renamed = {"GrindBenchmark.java": {"coarse(": "rough("}, "SiftBenchmark.java": NEW_PARAM}
    _branch(made, "renamed", SLOWED | renamed, deleted="PackBenchmark")
    return made


def _branch(made, name, edits, *, deleted=None, copied=None):
    made.git("switch", "--quiet", "--create", name, "main")
    made.edit(edits)
    for old, new in (copied or {}).items():
        text = (made.folder / SOURCES / f"{old}.java").read_text()
        (made.folder / SOURCES / f"{new}.java").write_text(text.replace(old, new))
    if deleted:
        (made.folder / SOURCES / f"{deleted}.java").unlink()
    made.commit(name)
    made.git("switch", "--quiet", "main")


def _planned(benchwhy, folder, head, *flags):
    done = benchwhy(folder, "compare", "--base", "main", "--head", head, "--dry-run", *flags)
    assert done.status == 0, done.out + done.err
    return done, plan_files.load(done.folder).run


def _by_label(run):
    return {" ".join([case.spec.benchmark.rpartition(".")[2], *case.spec.params.values()]): case for case in run.cases}


def _codes(case):
    return {each.code for each in case.evidence.notices}


def _with_suite(mill, folder, text):
    (folder / "benchwhy.toml").write_text(f'project = "{mill.folder}"\n[suites.pr]\n{text}\n')
    return folder


@pytest.fixture(scope="module")
def planned(benchwhy, mill):
    return _planned(benchwhy, mill, "renamed")


def test_each_case_records_what_it_runs_of_the_change(planned):
    cases = _by_label(planned[1])
    assert cases["blend rye wet"].impact.changes == ["mill.Mill.grind(String[])"]
    assert cases["rough"].impact.changes == ["mill.Mill.grind(int)"]
    assert OVERLAYING in planned[0].err
    assert cases["fine 10"].impact.changes == ["mill.Mill.sift"]
    assert cases["fine 10"].impact.possible_changes == ["mill.Mill.spill"]


def test_a_deleted_benchmark_keeps_the_changes_that_it_ran_unless_it_is_broken(planned):
    run = planned[1]
    cases = _by_label(run)
    assert cases["fill paper"].spec.only_in == "base"
    assert cases["fill paper"].impact.changes == ["mill.Mill.pack"]
    assert (cases["burst paper"].impact.changes, cases["burst paper"].impact.reach) == ([], None)
    assert run.unreached_changes == ["mill.Mill.unused"]


def test_shards_of_a_plan_compare_renamed_benchmarks_on_the_same_work(benchwhy, mill, tmp_path):
    flags = ("--benchmark", "rough|fine", *BRIEF)
    plan, _ = _planned(benchwhy, mill, "renamed", *flags)
    flags += ("--base", "main", "--head", "renamed", "--plan", plan.folder)
    shards = [benchwhy(mill, "compare", *flags, "--shard", shard) for shard in ("1/2", "2/2")]
    whole = benchwhy(mill, "report", *(f"--input={shard.folder}" for shard in shards), output=tmp_path / "whole")
    compared = [case for case in whole.report["cases"] if case["verdict"] != "removed"]
    assert [case["benchmark"] for case in compared] == ["mill.GrindBenchmark.rough", "mill.SiftBenchmark.fine"]
    # The code is 20 times slower. Against the base's own benchmark, the new parameter would make that 200.
    assert all(5 < case["pairs"][0] < 60 for case in compared)
    stored = _by_label(run_store.load(whole.folder))
    assert "overlay-needed" in _codes(stored["rough"]) & _codes(stored["fine 10"])
    assert stored["coarse"].impact.changes == stored["rough"].impact.changes == ["mill.Mill.grind(int)"]


def test_measuring_every_case_still_traces_the_removed(benchwhy, mill):
    cases = _by_label(_planned(benchwhy, mill, "renamed", "--all")[1])
    assert cases["fill paper"].impact.changes == ["mill.Mill.pack"]
    assert cases["coarse"].impact.changes == cases["rough"].impact.changes == ["mill.Mill.grind(int)"]
    assert cases["rough"].impact.reach is None


def test_an_overlay_that_was_asked_for_hides_no_deleted_benchmark(benchwhy, mill):
    cases = _by_label(_planned(benchwhy, mill, "renamed", "--overlay", "--benchmark", "rough|fill")[1])
    assert cases["fill paper"].impact.changes == ["mill.Mill.pack"]


def test_without_an_overlay_only_the_same_code_is_compared(benchwhy, mill):
    edits = {
        "Mill.java": SLOWED["Mill.java"] | {"label()": "stamp()"},
        "PackBenchmark.java": {"label()": "stamp()"},
        "SiftBenchmark.java": NEW_PARAM | {"Mill.sift(sacks);": "Mill.sift(sacks); Mill.stamp();"},
    }
    _branch(mill, "new-api", edits, deleted="GrindBenchmark", copied={"GrindBenchmark": "CrushBenchmark"})
    cases = _by_label(_planned(benchwhy, mill, "new-api", "--benchmark", "GrindBenchmark|fine")[1])
    assert cases.keys() == {"coarse", "fine", "fine 10"}
    assert cases["coarse"].spec.benchmark == "mill.CrushBenchmark.coarse"
    assert cases["coarse"].is_due
    assert cases["coarse"].impact.changes == ["mill.Mill.grind(int)"]
    assert _codes(cases["coarse"]) == {"renamed"}
    assert cases["fine 10"].spec.only_in == "head"
    assert "overlay-failed" in _codes(cases["fine 10"])
    assert cases["fine"].impact.changes == ["mill.Mill.sift"]


def test_deleting_one_benchmark_and_adding_another_changes_nothing(benchwhy, mill):
    edits = {"Mill.java": {"public static void label() { }": ""}}
    _branch(mill, "tidy", edits, deleted="PackBenchmark", copied={"SiftBenchmark": "ShakeBenchmark"})
    done, run = _planned(benchwhy, mill, "tidy", "--benchmark", "Pack|Shake")
    assert [(case.spec.only_in, case.impact.changes, case.impact.reach) for case in run.cases] == [
        ("base", [], None),
        ("base", [], None),
        ("head", [], None),
    ]
    assert OVERLAYING not in done.err


def test_a_suite_follows_a_rename_and_leaves_out_a_combination(benchwhy, mill, tmp_path):
    suite = 'benchmarks = ["GrindBenchmark.coarse", "Blend"]\nexclude = ["state=wet, grain=oat"]'
    _, run = _planned(benchwhy, _with_suite(mill, tmp_path, suite), "renamed", "--suite", "pr")
    due = {label for label, case in _by_label(run).items() if case.is_due}
    assert due == {"rough", "blend rye wet", "blend rye dry", "blend oat dry"}
    _with_suite(mill, tmp_path, suite.replace("oat", "oats"))
    refused = benchwhy(tmp_path, "list", "--suite", "pr")
    assert refused.status == 2
    assert "Did you mean oat?" in refused.err


def test_a_suite_may_name_what_only_the_checkout_has(benchwhy, tmp_path):
    checkout = Scratch.copy_of(DATA / "mill", tmp_path / "mill")
    text = (checkout.folder / SOURCES / "PackBenchmark.java").read_text()
    (checkout.folder / SOURCES / "Ship.java").write_text(text.replace("PackBenchmark", "Ship").replace("bag", "crate"))
    rest = 'exclude = ["Ship.burst", "crate=paper"]\nparams = { crate = "tin" }\nthresholds = { Ship = 9 }'
    flags = ("--base", "main", "--head", "main", "--suite", "pr")
    for names, status, count in (('"Sift", "Ship"', 0, 1), ('"Ship"', 0, 0), ('"Sift", "Shop"', 2, None)):
        done = benchwhy(_with_suite(checkout, tmp_path, f"benchmarks = [{names}]\n{rest}"), "compare", *flags)
        assert done.status == status, done.out + done.err
        assert count is None or len(done.report["cases"]) == count


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [("more", '{"paper", "jute"}', ["same", "added"]), ("other", '"jute"', ["replaced"])],
)
def test_a_value_that_the_head_brings_is_known_as_the_heads(benchwhy, mill, name, values, expected):
    _branch(mill, name, {"PackBenchmark.java": {'"paper"': values}})
    _, run = _planned(benchwhy, mill, name, "--benchmark", "fill", "--all")
    assert [case.spec.inputs for case in run.cases] == expected

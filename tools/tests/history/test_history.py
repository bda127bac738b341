"""Histories in folders and on branches."""

import csv
import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from benchwhy.history import entries
from benchwhy.model.findings import Metric
from benchwhy.model.measurements import ForkPair
from benchwhy.model.metrics import Gate
from benchwhy.model.run import Side
from benchwhy.report import publish
from benchwhy.store import run_store
from dev.scratch import Scratch, report_in
from tests.support import synthetic


def commit(number):
    return f"{number:02}" * 20


def nightly(folder, number, nanos, *, java="11.0.2", processor="One", anchor=False):
    """Writes a run of one throughput case at a commit."""
    side = Side("HEAD", java, "1.37", commit(number), committed=1_700_000_000 + 3600 * number, subject=f"<i>{number}")
    trials = [
        ForkPair([synthetic.fork([cost] * 4) for cost in [1000.0] * anchor + [nanos * wobble]], 1)
        for wobble in (0.999, 1.001)
    ]
    case = synthetic.case_with("a.b.Parse.line", {"size": "=1"}, "thrpt", [0, 1][: 1 + anchor], trials=trials)
    run = synthetic.run(case, kind="compare" if anchor else "run")
    run.sides, run.machine = (
        [replace(side, commit=commit(0))] * anchor + [side],
        replace(run.machine, processor=processor),
    )
    run_store.save(folder := folder / f"{number}-{java}-{processor}-{anchor}", run)
    publish.publish(run, folder, quiet=True)
    return folder


@pytest.mark.smoke
def test_lines_are_kept_apart_drawn_and_exported(benchwhy, tmp_path, visit):
    for number in range(1, 21):
        nanos, processor = 1000 * (1.1 if number >= 13 else 1), "One" if number < 7 else "Two"
        nightly(tmp_path / "runs", number, nanos * (2 if processor == "One" else 1), processor=processor)
        nightly(tmp_path / "runs", number, 5000, java="1.8.0_402", processor="Two")
        nightly(tmp_path / "runs", number, nanos, processor=processor, anchor=True)
    done = benchwhy(tmp_path, "history", "--input", "runs", "--store", "kept", output=tmp_path / "page")
    lines = {(each["java"], each.get("machine", "any")[:3]): each for each in done.report["trends"]}
    assert {key: (len(each["values"]), [one["commit"] for one in each["changes"]]) for key, each in lines.items()} == {
        ("11.0.2", "One"): (6, []),
        ("11.0.2", "Two"): (14, [commit(13)]),
        ("1.8.0_402", "Two"): (20, []),
        ("11.0.2", "any"): (20, [commit(13)]),
    }
    assert lines["11.0.2", "Two"]["changes"][0]["change"] == pytest.approx(0.1, abs=0.001)
    page = visit(done.folder / "report.html", viewport={"width": 375, "height": 700})
    assert (page.locator("svg.trend").count(), page.locator(".marker.slower").count()) == (4, 2)
    assert "<i>13" in page.inner_text("table")
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    latest = json.loads((done.folder / "github-action-benchmark.json").read_text())
    assert sorted(each["value"] for each in latest) == pytest.approx([1.1, 1100, 5000], 0.001)
    assert len({each["name"] for each in latest}) == 3
    tests = json.loads((done.folder / "otava/otava.yaml").read_text())["tests"].values()
    assert [metric["direction"] for each in tests for metric in each["metrics"].values()] == [-1] * 4
    tables = [list(csv.reader((done.folder / "otava" / each["file"]).read_text().splitlines())) for each in tests]
    assert sorted(map(len, tables)) == [7, 15, 21, 21]

    again = benchwhy(tmp_path, "history", "--input", "runs", "--store", "kept", output=tmp_path / "again")
    assert "history: 0" in again.err
    assert again.report == done.report


def test_gated_metrics_have_lines_of_their_own(benchwhy, tmp_path, visit):
    for number in range(1, 13):
        run = run_store.load(folder := nightly(tmp_path / "runs", number, 1000))
        rate = Metric("member:put", (100 if number < 7 else 50) + number % 2 / 10, "ops/s")
        for trial in run.cases[0].evidence.trials:
            trial.forks[0] = replace(trial.forks[0], metrics=[rate], allocated_bytes=0, jmh_bytes=0)
        publish.publish(replace(run, gate=Gate()), folder, quiet=True)
    done = benchwhy(tmp_path, "history", "--input", "runs", output=tmp_path / "page")
    [time], lines = done.report["trends"], {each["metric"]: each for each in done.report["metrics"]}
    assert (time["changes"], lines["allocation"]["changes"]) == ([], [])
    [change] = lines["member:put"]["changes"]
    assert (change["commit"], change["change"]) == (commit(7), pytest.approx(1, abs=0.01))
    assert visit(done.folder / "report.html").locator("svg.trend").count() == 2
    latest = json.loads((done.folder / "github-action-benchmark.json").read_text())
    assert [each["value"] for each in latest if ":member:put" in each["name"]] == [pytest.approx(1 / 50)]


def test_runs_under_other_options_or_variables_are_other_lines(benchwhy, command, tmp_path):
    ways = [((), {}), (("--", "more"), {}), ((), {"JAVA_TOOL_OPTIONS": "-Xint"}), ((), {})]
    for number, (options, env) in enumerate(ways):
        flags = ("--param", "size=1", "--benchmark", "put", "--forks", "1", *options)
        benchwhy(
            command, "run", "--ref", command.commit(str(number)), *flags, output=tmp_path / f"runs/{number}", env=env
        )
    trends = benchwhy(command, "history", "--input", tmp_path / "runs", output=tmp_path / "page").report["trends"]
    assert sorted(len(each["values"]) for each in trends) == [1, 1, 2]


def test_what_has_no_place_in_a_history_is_named(benchwhy, tmp_path):
    run = run_store.load(folder := nightly(tmp_path / "runs", 1, 1000))
    publish.publish(replace(run, sides=[replace(run.sides[0], edited=True)]), folder, quiet=True)
    done = benchwhy(tmp_path, "history", "--input", "runs")
    assert done.status == 2, done.err
    assert "not committed" in done.err
    assert "no run to draw" in done.err


def report_on_edited_entry(benchwhy, folder, old, new):
    benchwhy(folder, "history", "--input", nightly(folder, 1, 1000), "--store", "kept", output=folder / "before")
    [file] = folder.glob("kept/runs/*/*")
    assert old in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old, new))
    return benchwhy(folder, "history", "--store", "kept", output=folder / "after")


@pytest.mark.parametrize(("old", "new"), [(b"\n", b"\r\n"), (b'{"schema', b'\xef\xbb\xbf{"schema')])
def test_stored_files_as_git_and_editors_leave_them(benchwhy, tmp_path, old, new):
    done = report_on_edited_entry(benchwhy, tmp_path, old, new)
    assert done.status == 0, done.err
    assert done.report["runs"] == 1
    assert done.report == report_in(tmp_path / "before")


@pytest.mark.parametrize(
    ("old", "new", "message"), [(b"history/1", b"history/2", "Upgrade"), (b"]}", b"", "not as benchwhy wrote")]
)
def test_a_stored_file_that_cannot_be_read_says_why(benchwhy, tmp_path, old, new, message):
    done = report_on_edited_entry(benchwhy, tmp_path, old, new)
    assert done.status == 2, done.err
    assert message in done.err


def test_writers_that_push_at_once_lose_nothing(benchwhy, repository, tmp_path):
    repository.git("clone", "--quiet", "--bare", ".", tmp_path / "origin.git")
    clones = [Scratch(tmp_path / f"clone-{number}") for number in range(4)]
    for clone in clones:
        repository.git("clone", "--quiet", "--depth=1", (tmp_path / "origin.git").as_uri(), clone.folder)
        clone.git("remote", "add", "upstream", tmp_path / "not-ours.git")
    runs = [nightly(tmp_path, number, 1000) for number in range(4)]

    def push(clone, run):
        return benchwhy(clone, "history", "--input", run, "--branch", "numbers", "--push")

    with ThreadPoolExecutor(4) as pool:
        assert [done.status for done in pool.map(push, clones, runs)] == [0] * 4
    assert benchwhy(clones[0], "history", "--branch", "numbers", output=tmp_path / "page").report["runs"] == 4
    assert (clones[0].git("status", "--porcelain"), clones[0].git("branch", "--list", "numbers")) == ("", "")
    done = benchwhy(clones[0], "history", "--input", runs[0], "--branch", "main", "--push")
    assert done.status == 2, done.err
    assert "holds other files" in done.err


def test_a_local_branch_needs_no_network(benchwhy, repository, tmp_path):
    repository.git("remote", "add", "origin", tmp_path / "gone.git")
    for number in (1, 2, 2):
        benchwhy(repository, "history", "--input", nightly(tmp_path, number, 1000), "--branch", "numbers")
    assert repository.git("rev-list", "--count", "numbers") == "2"


def test_an_entry_with_raw_arguments_goes_on_in_one_line_and_exports_none(benchwhy, tmp_path):
    def measured(number, password, size):
        run = run_store.load(folder := nightly(tmp_path / "runs", number, 1000))
        run.sides[0] = replace(run.sides[0], conditions=shlex.join(["--password", password, "--size", size]))
        run.cases[0].evidence.jvm_flags = [["-Xmx1g", f"-Ddb.password={password}", "-Dplain=MADEUPvalue"]]
        publish.publish(run, folder, quiet=True)
        return folder

    old = entries.from_run(measured(1, "old", "1"))
    old.conditions = "--password MADEUPold --size 1"
    old.measurements[0].flags = "-Xmx1g -Ddb.password=MADEUPold -Dplain=MADEUPvalue"
    entries.add(old, tmp_path / "kept")
    measured(2, "MADEUP$new", "1")
    measured(3, "MADEUP$new", "2")
    done = benchwhy(tmp_path, "history", "--input", "runs", "--store", "kept", output=tmp_path / "page")
    assert done.report["runs"] == 3
    assert [trend["places"] for trend in done.report["trends"]] == [[0, 1], [2]]
    assert done.report["trends"][0]["flags"].startswith("-Xmx1g #")
    files = [file for folder in (done.folder, tmp_path / "kept") for file in folder.rglob("*") if file.is_file()]
    assert len([file for file in files if b"MADEUP" in file.read_bytes()]) == 1

"""Folders of results as CI leaves them, and the metrics whose files lie in them."""

import json
import random

import pytest

from benchwhy.commands import diff as diff_command
from benchwhy.config import gates, settings
from benchwhy.config.gates import Criteria, Thresholds
from benchwhy.config.settings import HarnessSettings, MetricSettings
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.model.errors import UserError
from benchwhy.runner import result_inputs
from benchwhy.runner.request import Request
from tests.support.result_texts import jmh_csv, jmh_entry, jmh_json, jmh_log, jmh_text

FORKS = [[10.1234, 10.2], [10.3, 10.4], [10.5, 10.6]]
JSON = jmh_json(jmh_entry("Sort.quick", FORKS))
OTHERS = {
    "environment.txt": "cpu: 4\nopenjdk 17\n",
    "stderr.log": "",
    "profile.jfr": "FLR\0\0\2",
    "job.json": json.dumps({"commit": "abc", "benchmarks": [{"name": "Sort.quick", "score": 10.4}]}, indent=2),
    "scores.json": json.dumps([{"benchmark": "Sort.quick", "mode": "avgt", "score": 10.4}], indent=2),
    "summary.md": "| Benchmark | Score | Units |\n|-|-|-|\n| Sort.quick | 9.1 | us/op |\n",
    "graphs/flame.html": "<html>",
}
ROWS = {"rows": MetricSettings(file="target/figures/*.json")}
SETTINGS = """
[metrics.rows]
file = "bench/target/figures/*.json"
direction = "higher"
[metrics.kept_up]
file = "bench/target/figures/*.json"
direction = "higher"
"""


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder


@pytest.fixture
def read(tmp_path):
    return lambda files, metrics=None: result_inputs.read([written(tmp_path, files)], HarnessSettings(), None, metrics)


def test_other_files_are_named_and_not_read(read, capsys):
    [result] = read({"result.json": JSON, **OTHERS})
    assert len(result.reading.forks) == 3
    assert set(capsys.readouterr().err.split()) >= {name.partition("/")[0] for name in OTHERS}


def test_one_runs_json_log_csv_and_table_count_once(read):
    [exact] = read({"m.json": JSON})
    row = ("Sort.quick", "", exact.reading.score, "us/op")
    copies = {"a.log": jmh_log("Sort.quick", FORKS), "b.csv": jmh_csv([row]), "c.txt": jmh_text([row]), "z.json": JSON}
    assert read(copies) == [exact]


def test_two_runs_with_the_same_score_count_twice(read):
    [result] = read({"1.log": jmh_log("Sort.quick", FORKS), "2.log": jmh_log("Sort.quick", FORKS[::-1])})
    assert len(result.reading.forks) == 6


def test_the_log_adds_the_failure_that_the_json_leaves_out(read):
    failed = "# Benchmark mode: Average time\n# Benchmark: a.b.Sort.slow\n# Fork: 1 of 1\n<failure>\n"
    results = read({"result.json": JSON, "jmh.log": failed + jmh_log("Sort.quick", FORKS)})
    assert {each.benchmark: each.failure for each in results} == {"a.b.Sort.quick": None, "a.b.Sort.slow": "<failure>"}


def test_subfolders_are_searched_down_to_the_first_that_have_results(read):
    files = {f"{folder}/r.json": jmh_json(jmh_entry(f"A.{folder[-3:]}", [1])) for folder in ("one", "x/two", "one/old")}
    assert [each.benchmark for each in read(files | OTHERS)] == ["a.b.A.one", "a.b.A.two"]


def test_a_document_is_read_where_nothing_else_has_results(read):
    assert len(read({"scores.md": jmh_text([("Sort.quick", "1", 2, "us/op")]), "notes.txt": "A good day"})) == 1


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"1.json": JSON, "2.json": JSON[:200]}, r"2.json, line \d+: it is cut off"),
        ({"1.json": JSON, "2.json": ""}, "2.json is empty"),
        ({"1.json": JSON, "2.log": jmh_log("A.b", FORKS)[:200]}, "2.log, .* ends before JMH's table"),
        ({"1.json": JSON, "figures/1.json": '{"rows": '}, "The metric rows cannot be read.*figures/1.json is not JSON"),
        ({"notes.txt": "A good day"}, "has no result files"),
    ],
    ids=range(5),
)
def test_a_damaged_result_is_never_passed_over(read, files, message):
    with pytest.raises(UserError, match=message):
        read(files, ROWS)


@pytest.mark.parametrize(
    "place",
    [
        lambda method, size, at: (f"figures/{method}-{at}-{size + 9917}.json", {"payload_size_bytes": size}),
        lambda method, size, at: (f"target/figures/{method}_payloadSize={size}_{at}.json", {}),
        lambda method, size, at: (
            f"figures/{len(method)}{size}{at}.json",
            {"job": {"id": method, "payloadSize": size}},
        ),
        lambda method, size, at: (f"{method}-{size}-{at}.json", {}),
    ],
    ids=["name and field", "name", "fields", "bare value"],
)
def test_each_file_goes_to_the_case_that_it_names(read, place):
    methods = {"readWrite": "read-write", "readMapWrite": "read-map-write", "readMapWriteWithLog": "read-map-write-log"}
    cases = [(method, size) for method in methods for size in (128, 1280)]
    entries = [jmh_entry(f"Flow.{method}", [1, 2], params={"payloadSize": str(size)}) for method, size in cases]
    files = {"result.json": jmh_json(*entries, jmh_entry("Row.copy", [1, 2]))}
    for number, (method, size) in enumerate(cases):
        for at in range(4):
            name, fields = place(methods[method], size, at)
            files[name] = fields | {"rows": 100 * number + at}
    *flows, other = read(files, ROWS)
    assert [each.reading.metrics[0].forks for each in flows] == [[100 * at + 0.5, 100 * at + 2.5] for at in range(6)]
    assert (other.reading.metrics, [each.notices for each in flows]) == ([], [[]] * 6)


def test_files_that_name_no_case_are_shared_with_a_warning(read):
    entries = jmh_json(jmh_entry("Flow.first", [1]), jmh_entry("Flow.secondOne", [1]))
    results = read({"result.json": entries, "figures/1.json": {"rows": 2}, "figures/2.json": {"rows": 4}}, ROWS)
    assert [(each.reading.metrics[0].score, each.notices[0].code) for each in results] == [(3, "metric-shared")] * 2


def test_each_jobs_files_count_for_its_own_forks(read):
    files = {f"job-{at}/result.json": jmh_json(jmh_entry("Flow.run", [at])) for at in (1, 2)}
    files |= {f"job-{at}/figures/{call}.json": {"rows": 10 * at + call} for at in (1, 2) for call in (1, 3)}
    [result] = read(files, ROWS)
    assert result.reading.metrics[0].forks == [12, 22]


@pytest.mark.parametrize(
    ("rows", "kept_up", "forks", "slower"),
    [
        (1000, True, 6, []),
        (800, True, 6, ["rows"]),
        (1000, False, 6, ["kept_up"]),
        (1000, False, 1, ["kept_up"]),
    ],
)
def test_diff_gates_a_figure_and_a_field_that_is_true_or_false(tmp_path, rows, kept_up, forks, slower):
    rng = random.Random(1)
    for side, figure, holds in (("base", 1000, True), ("head", rows, kept_up)):
        files = {"result.json": jmh_json(jmh_entry("Flow.run", [rng.gauss(50, 0.05) for _ in range(forks)]))}
        files |= {f"figures/{at}.json": {"rows": rng.gauss(figure, 2), "kept_up": holds} for at in range(3 * forks)}
        written(tmp_path / side, files | OTHERS)
    project = settings.open_project(written(tmp_path, {"benchwhy.toml": SETTINGS}))
    request = Request(HarnessRequest(project), Criteria(gates.resolve(project.settings), Thresholds(0.03)))
    [case] = diff_command.diff(request, [tmp_path / "base"], [tmp_path / "head"]).cases
    assert [each.metric for each in case.comparisons if each.verdict == "slower"] == slower
    assert case.verdict == ("slower" if slower else "unchanged")

"""Metrics from the JSON files that a benchmark writes."""

import json

import pytest

from benchwhy.config.settings import MetricSettings
from benchwhy.measure.result_files import ResultFiles
from benchwhy.model.errors import FailureError
from benchwhy.text.messages import Messages


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_result_files_that_were_just_written_count(tmp_path, encoding):
    (tmp_path / "old.json").write_text('{"runs": [{"p99.9": 1000}]}')
    files = ResultFiles({"tail": MetricSettings(file="*.json", field="runs.0.p99.9")}, tmp_path)
    for name, value in (("a", 2), ("b", 4.0), ("c", None)):
        (tmp_path / f"{name}.json").write_text(json.dumps({"runs": [{"p99.9": value}]}), encoding=encoding)
    assert [(each.name, each.score) for each in files.collect(tmp_path / "kept")] == [("tail", 3)]
    assert sorted(file.name for file in (tmp_path / "kept").iterdir()) == ["a.json", "b.json", "c.json"]


def test_a_field_that_is_true_or_false_counts_as_the_share_that_is_true(tmp_path):
    files = ResultFiles({"kept_up": MetricSettings(file="*.json")}, tmp_path)
    for name, value in zip("abcd", (True, True, False, True), strict=True):
        (tmp_path / f"{name}.json").write_text(json.dumps({"kept_up": value}))
    assert [each.score for each in files.collect(tmp_path / "kept")] == [0.75]


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"rows": 1', "is not JSON"), ('{"rows": "many"}', "not a number"), ('{"rows": NaN}', "not a number")],
)
def test_a_result_file_that_cannot_be_read_says_why(tmp_path, text, message):
    files = ResultFiles({"rows": MetricSettings(file="r.json")}, tmp_path)
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(FailureError) as caught:
        files.collect(tmp_path / "kept")
    assert message in Messages("en").failure(caught.value.failure)

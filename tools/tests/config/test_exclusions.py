"""Excluding parameter combinations, and refusing an exclusion that matches nothing."""

import json

import pytest

from benchwhy.config import selection, suite_names
from benchwhy.config.selection import Selection
from benchwhy.jmh.suite.source_names import JmhSourceNames
from benchwhy.model.errors import UserError
from tests.support import DATA
from tests.support.projects import SLOWER

CASES = [
    ("a.Codec.read", {"kind": "zip", "sizes": "1, 2"}),
    ("a.Codec.read", {"kind": "raw", "sizes": "1, 2"}),
    ("a.Codec.write", {"kind": "zip", "sizes": "1, 2"}),
    ("a.Codec.write", {"kind": "zip", "sizes": "3"}),
]


def _check(text):
    suite_names.check_excludes([text], suite_names.of_cases(CASES), JmhSourceNames(DATA / "mill"))


def _add_suite(project, text):
    with (project.folder / "benchwhy.toml").open("a") as settings:
        settings.write(f"\n{text}\n")


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("kind=zip, sizes=1, 2", [0, 2]),
        ("sizes=1, 2,kind=zip", [0, 2]),
        ("kind=raw", [1]),
        ("Codec.read (kind=zip, sizes=1, 2)", [0]),
        ("Codec.write (sizes=3, avgt, JDK 17.0.1)", [3]),
        ("Codec.(?=write)", [2, 3]),
    ],
)
def test_a_combination_is_excluded(text, left_out):
    wanted = Selection(suite=Selection(excludes=[text]))
    is_selected = selection.case_filter(CASES, wanted)
    assert [place for place, case in enumerate(CASES) if not is_selected(*case)] == left_out
    assert [place for place, case in enumerate(CASES) if not selection.admits(wanted, *case)] == left_out
    _check(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Codec.reed", "Did you mean Codec.read"),
        ("Codec.reed (kind=zip)", "Did you mean Codec.read"),
        ("knid=zip", "no parameter 'knid'. Did you mean kind"),
        ("kind=zap", "no such value. Did you mean zip"),
        ("kind=raw, sizes=3", "these values together"),
        ("grain=corn", "no such value"),
    ],
)
def test_an_exclusion_that_matches_nothing_is_refused(text, message):
    with pytest.raises(UserError, match=f"matches nothing.*{message}"):
        _check(text)


@pytest.mark.parametrize("text", ["BlendBenchmark", "grain=rye, state=dry", "PackBenchmark.fill (bag=paper)"])
def test_an_exclusion_may_match_only_in_the_checkout(text):
    _check(text)


def test_a_commands_combination_is_excluded(benchwhy, command):
    _add_suite(command, '[suites.pr]\nexclude = ["size=2", "get (size=1)"]\n[suites.wrong]\nexclude = ["size=3"]')
    done = benchwhy(command, "compare", *SLOWER, "--suite", "pr", "--pairs", "1")
    assert (done.case["benchmark"], done.case["params"]) == ("put", {"size": "1"})
    refused = benchwhy(command, "compare", *SLOWER, "--suite", "wrong", "--dry-run")
    assert refused.status == 2
    assert "matches nothing" in refused.err


def test_a_commands_suite_may_name_what_only_the_checkout_has(benchwhy, command):
    command.edit({"bench.py": {"get took": "evict took"}})
    _add_suite(command, '[suites.pr]\nbenchmarks = ["put", "evict"]\nthresholds = { evict = 9 }')
    _add_suite(command, '[suites.new]\nbenchmarks = ["evict"]\n[suites.wrong]\nbenchmarks = ["put", "evcit"]')
    flags = (*SLOWER, "--pairs", "1", "--param", "size=1", "--suite")
    assert benchwhy(command, "compare", *flags, "pr").case["benchmark"] == "put"
    nothing = benchwhy(command, "compare", *flags, "new")
    assert (nothing.status, nothing.report["cases"]) == (0, [])
    assert benchwhy(command, "compare", *flags, "wrong").status == 2


def test_a_combination_is_excluded_from_result_files(benchwhy, tmp_path):
    score = {"score": 1, "scoreUnit": "ns/op", "rawData": [[1.0], [1.1]]}
    results = [{"benchmark": name, "mode": "avgt", "params": params, "primaryMetric": score} for name, params in CASES]
    (tmp_path / "results.json").write_text(json.dumps(results))
    suites = '[suites.pr]\nexclude = ["kind=zip"]\n[suites.wrong]\nexclude = ["kind=zap"]\n'
    (tmp_path / "benchwhy.toml").write_text(suites)
    flags = ("--base", "results.json", "--head", "results.json", "--suite")
    assert benchwhy(tmp_path, "diff", *flags, "pr").case["params"]["kind"] == "raw"
    assert benchwhy(tmp_path, "diff", *flags, "wrong").status == 2

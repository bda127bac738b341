"""Selecting benchmarks, parameters and thresholds."""

import pytest

from benchwhy.config import selection
from benchwhy.config.selection import Selection
from benchwhy.jmh.driver.catalog import Benchmark, Catalog
from benchwhy.jmh.suite import cases
from benchwhy.model.errors import UserError
from dev import catalog_cases

CATALOG = Catalog(
    "JMH 1.37",
    [],
    [
        Benchmark("a.Store.Insert.job", "avgt", {"size": ["1", "2"]}),
        Benchmark("a.Store.Insert.jobs", "avgt"),
        Benchmark("a.Queue.put", "thrpt"),
    ],
)


@pytest.mark.parametrize("selector", ["a.Store.Insert.job", "Insert.job", "Store$Insert.job", "Insert#job", "job$"])
def test_a_name_needs_no_escaping_and_matches_no_longer_one(selector):
    assert selection.names(cases.names([CATALOG]), Selection([selector])) == ["a.Store.Insert.job"]


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        (Selection(["Stack"]), "(?s)No benchmark matches 'Stack'.*a.Queue.put"),
        (Selection(["("]), "nor a regular expression"),
        (Selection(["Queue.putt"]), "Did you mean Queue.put"),
        (Selection(["Queue"], suite=Selection(["Store"])), "No benchmark of the suite matches 'Queue'"),
        (Selection(suite=Selection(params={"sise": ["1"]})), "Did you mean size"),
        (Selection(params={"sise": ["1"]}), "Did you mean size"),
        (Selection(params={"size": list(map(str, range(60_000)))}), "more than 50000 cases"),
    ],
)
def test_a_bad_selection_is_refused(chosen, message):
    with pytest.raises(UserError, match=message):
        catalog_cases.select([CATALOG], chosen)


def test_parameters_replace_the_declared_values():
    chosen = Selection(["Insert.job"], params=selection.parse_params([r"size=7,a\,b=c"]))
    assert [choice.params for choice in catalog_cases.select([CATALOG], chosen)] == [{"size": "7"}, {"size": "a,b=c"}]


@pytest.mark.parametrize(
    ("base", "expected"),
    [
        (Benchmark("a.B.c", "avgt", {"size": ["1", "9"]}), [("1", True, True), ("2", True, True)]),
        (Benchmark("a.B.c", "thrpt", {"size": ["1"]}), [("1", True, True), ("2", True, True)]),
        (Benchmark("a.B.c", "avgt"), [(None, True, False), ("1", False, True), ("2", False, True)]),
    ],
)
def test_both_sides_get_the_heads_values_of_the_parameters_that_they_share(base, expected):
    sides = [Catalog("", [], [each]) for each in (base, Benchmark("a.B.c", "avgt", {"size": ["1", "2"]}))]
    chosen = catalog_cases.select(sides, Selection())
    assert [(each.params.get("size"), *map(bool, each.declared)) for each in chosen] == expected


def test_the_narrowest_selector_sets_a_benchmarks_threshold():
    found = selection.thresholds(cases.names([CATALOG]), {"Insert.job": 0.1, "Store": 0.2})
    assert found == {"a.Store.Insert.job": 0.1, "a.Store.Insert.jobs": 0.2}
    with pytest.raises(UserError, match=r"threshold for 'Queve'.*Did you mean"):
        selection.thresholds(cases.names([CATALOG]), {"Queve": 0.1})

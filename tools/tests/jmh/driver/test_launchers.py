"""The options that a launcher's source shows, and which launcher's answer holds for a benchmark."""

import pytest

from benchwhy.jmh.driver import launchers
from benchwhy.jmh.driver.launchers import Answer


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ('.include("a").jvmArgs("-Da=b,c", "-Xmx1g")\n.forks(1)', ["-jvmArgs", "-Da=b,c -Xmx1g"]),
        ('.param("size", "1", of(2, 3)).mode(Mode.AverageTime)', ["-p", "size=1,…", "-bm", "AverageTime"]),
        (".threads(4).jvmArgsAppend(flags())", ["-t", "4", "-jvmArgsAppend", "…"]),
        ("result.mode()", []),
    ],
)
def test_a_source_shows_its_literal_options(source, words):
    assert launchers.written_options(source) == words


def answer(launcher, threads):
    return Answer([launcher], ["a.B.run"], {}, {}, ["-t", threads])


@pytest.mark.parametrize(
    ("answers", "chosen", "not_followed"),
    [
        ([answer("a.All", "1"), answer("a.B", "2")], "a.B", []),
        ([answer("a.All", "1"), answer("a.Most", "1")], "a.All", []),
        ([answer("a.B", "1"), answer("a.B", "2")], None, ["a.B"]),
    ],
)
def test_a_benchmarks_own_launcher_wins_and_those_that_disagree_are_named(answers, chosen, not_followed):
    found = launchers.chosen(answers, {})
    assert [each.classes[0] for each in found.by_benchmark.values()] == [chosen] * bool(chosen)
    assert list(found.not_followed) == not_followed


@pytest.mark.parametrize(
    ("base", "head", "expected"),
    [
        (([answer("a.B", "1")], {}), ([answer("a.B", "2")], {"a.Other": ["-t", "3"]}), [["-t", "1"]]),
        (([], {"a.B": ["-t", "1"]}), ([answer("a.B", "2")], {}), [["-t", "2"]]),
        (([answer("a.B", "1")], {}), ([], {"a.B": ["-t", "2"]}), []),
    ],
)
def test_a_side_keeps_its_own_answer_unless_that_launcher_answered_on_one_side_alone(base, head, expected):
    found = launchers.for_flags(launchers.chosen(*base), launchers.chosen(*head))
    assert [each.options for each in found.values()] == expected

"""Results behind a log's prefixes, in Markdown, trimmed, or as the events of `go test -json`."""

import json

import pytest

from benchwhy.analysis import readings
from benchwhy.formats import recognition
from benchwhy.formats.patterns import Patterns
from benchwhy.formats.result import UnreadableError
from tests.support import result_texts

ROWS = [("Sort.quick", "a | b", 1234.5, "us/op"), ("Sort.quick", "two words", 0.25, "us/op")]
LOG = """# JMH version: 1.37
# Threads: 2 threads, will synchronize iterations
# Benchmark mode: Average time, time/op
# Benchmark: a.b.Map.get
# Parameters: (p = 1)
# Fork: 1 of 2
# Warmup Iteration   1: 9.000 us/op
Iteration   1: 2.000 us/op
# Fork: 2 of 2
Iteration   1: 4.000 us/op
""" + result_texts.jmh_text([("Map.get", "1", 3, "us/op")])
SAMPLES = {
    "json": result_texts.jmh_json(result_texts.jmh_entry("Sort.quick", [[1.5, 2.5], [3.5]], params={"p": "a | b"})),
    "csv": result_texts.jmh_csv(ROWS),
    "text": result_texts.jmh_text(ROWS),
    "log": LOG,
    "go": result_texts.GO,
    "go-json": result_texts.go_events(result_texts.GO),
    "google": result_texts.GOOGLE,
    "bench": result_texts.BENCH,
    "mesos": result_texts.mesos((50, "1500ms"), (100, "2.5 secs")),
    "markdown": "| Benchmark | Mode | Score | Units |\n|---|---|--:|---|\n| A.b | avgt | 1.500 | ns/op |\n",
}
LINES = {
    "github": "2024-05-01T10:00:{second:02}.1234567Z {line}",
    "gh run view": "bench (17)\tRun JMH\t2024-05-01T10:00:{second:02}.1234567Z {line}",
    "jenkins": "[2024-05-01T10:00:{second:02}.123Z] {line}",
    "jenkins clock": "10:00:{second:02}  {line}",
    "maven": "[\x1b[1;34mINFO\x1b[m] {line}",
    "sbt": "\x1b[0m[\x1b[0minfo\x1b[0m] {line}\x1b[0J",
    "compose": "bench-1  | {line}",
    "buildkit in github": "2024-05-01T10:00:00.1234567Z #8 {second}.3 [INFO] {line}",
    "quote": "> > {line}",
    "progress": "Progress (1): {second} kB\r{line}",
    "gradle": "\x1b[1m<====---> 85% EXECUTING [1m {second}s]\x1b[m\x1b[38D\x1b[1B> :jmh\x1b[6D\x1b[2A{line}\x1b[0K",
    "pasted gradle": "<====---> 85% EXECUTING [{second}s]{line}",
}
LONG_LOG = '[INFO] Downloading from central\n{"level": "info", "context": {}}\n' * 1500


def decorated(text, form):
    return "".join(form.format(second=index % 60, line=line) + "\n" for index, line in enumerate(text.splitlines()))


def scores(text, *own):
    return [(result.benchmark, result.params, readings.score(result.reading)) for result in recognition.read(text, own)]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("tool", LINES)
def test_every_format_reads_the_same_behind_every_prefix(name, tool):
    expected = recognition.read(SAMPLES[name])
    assert expected
    assert recognition.read(decorated(SAMPLES[name], LINES[tool])) == expected


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    ("before", "after"),
    [("See:\n```text\n", "\n```\nThanks"), ("```", "```\n"), (LONG_LOG, f"\n{LONG_LOG}]\n}}\n[done]\n")],
    ids=["fence", "tight fence", "long log"],
)
def test_every_format_reads_the_same_inside_other_text(name, before, after):
    assert recognition.read(before + SAMPLES[name].strip() + after) == recognition.read(SAMPLES[name])


@pytest.mark.parametrize("name", ["text", "csv", "log", "go"])
@pytest.mark.parametrize("form", [" * {line}", "// {line}", "May 01 10:00:{second:02} host java[7]: {line}"])
def test_an_unknown_prefix_is_told_from_the_line_that_begins_the_results(name, form):
    assert recognition.read(decorated(SAMPLES[name], form)) == recognition.read(SAMPLES[name])


@pytest.mark.parametrize("tool", LINES)
@pytest.mark.parametrize(("name", "sound", "damaged"), [("text", "0.250", "0.2.50"), ("json", "2.5,", "2.5;")])
def test_an_error_names_the_line_of_the_file(tool, name, sound, damaged):
    text = "starting\n" * 7 + SAMPLES[name].replace(sound, damaged, 1)
    line = text[: text.index(damaged)].count("\n") + 1
    with pytest.raises(UnreadableError, match=f"^line {line}: "):
        recognition.read(decorated(text, LINES[tool]))


def test_gos_events_read_as_its_text():
    assert recognition.read(SAMPLES["go-json"]) == recognition.read(result_texts.GO)


def test_gos_events_that_are_cut_off_are_refused():
    with pytest.raises(UnreadableError, match=r"line 3: this event .* is cut off"):
        recognition.read("\n".join(SAMPLES["go-json"].splitlines()[:3])[:-9])


def test_a_text_table_and_a_markdown_table_are_both_read():
    assert scores(SAMPLES["text"] + SAMPLES["markdown"]) == scores(SAMPLES["text"]) + scores(SAMPLES["markdown"])


def test_a_second_runs_json_is_not_passed_over():
    with pytest.raises(UnreadableError, match="more results follow"):
        recognition.read(f"{SAMPLES['json']}again\n{SAMPLES['json']}")


@pytest.mark.parametrize(
    "table",
    [
        "|Benchmark|(p)|Mode|Cnt|Score|Error|Units|\n|:-|-|-|-|-|-|-|\n|A.b|x\\|y|avgt|5|1200.500|± 1.500|us/op|",
        "Benchmark | p | Mode | Score | Units\n-- | -- | -- | -- | --\nA.b | x\\|y | avgt | 1200,500 ± 1,500 | us/op",
        "|**Benchmark**|(p)|Mode|Score||Error|Units|\n|`A.b`|x&#124;y|avgt|**1,200.5**|±|1.5|us/op|",
        "|Benchmark|Mode|Score|Score Error (99.9%)|Unit|Param: p|\n|-|-|\n|A.b|avgt|1200.5|1.5|us/op|x\\|y|",
        "Benchmark\t(p)\tMode\tCnt\tScore\tError\tUnits\nA.b\tx|y\tavgt\t5\t1200.500\t±\t1.500\tus/op",
        "Benchmark (p) Mode Score Error Units\nA.b x|y avgt 1 200.500 ± 1.500 us/op  <-- 2x faster",
    ],
)
def test_tables_as_people_write_them(table):
    [result] = recognition.read(table)
    assert (result.benchmark, result.params) == ("A.b", {"p": "x|y"})
    assert (result.reading.score, result.reading.error, result.reading.unit) == (1200.5, 1.5, "us/op")


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("A.b  avgt  5  1.250 ± 0.500  us/op", ("A.b", {}, 1.25)),
        ("| A.b | avgt | 5 | 1.250 | ± 0.500 | us/op |", ("A.b", {}, 1.25)),
        ("A.b  a b  7  ss  1.250  us/op", ("A.b", {"column1": "a b", "column2": "7"}, 1.25)),
        ("Benchmark  Mode  Cnt  Score  Error  Units\nb  avgt  5  1.250 ± 0.500  us/op", ("b", {}, 1.25)),
        ("| BenchmarkA-8 | 100 | 12.5 ns/op |", ("BenchmarkA", {}, 12.5)),
    ],
)
def test_trimmed_tables(table, expected):
    assert scores(table) == [expected]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("Benchmark  Score  Units\nA.b  1.500  us/op\n", "line 1: the table has no Mode column"),
        ("Benchmark  Mode  Score  Units\n", "line 1: no row"),
        ("Benchmark  Mode  Score  Units\nA.b  avgt  1.500\nA.c  avgt  1.500  us/op\n", "line 2: .* no unit"),
        ("Benchmark  Mode  Score  Units\nA.b  7  avgt  1.500  us/op\n", "line 2: its values do not fit"),
    ],
)
def test_a_table_that_is_trimmed_too_far_is_refused_with_the_cause(table, message):
    with pytest.raises(UnreadableError, match=message):
        recognition.read(table)


@pytest.mark.parametrize("pattern", [r"^(?P<name>\w+) took (?P<time>.+)", r"^\[INFO\] (?P<name>\w+) took (?P<time>.+)"])
def test_a_pattern_may_have_a_lines_prefix_or_not(pattern):
    assert scores("[INFO] put took 5 ms\n", Patterns([pattern])) == [("put", {}, 5)]


def test_a_pattern_keeps_a_programs_own_tags_and_not_the_servers_time():
    log = decorated("[put] all took 5 ms\n[get] all took 7 ms", LINES["github"])
    assert scores(log, Patterns(["(?P<name>.+) took (?P<time>.+)"])) == [("[put] all", {}, 5), ("[get] all", {}, 7)]


@pytest.mark.parametrize(
    "opening",
    [
        json.dumps([result_texts.jmh_entry("A.b", [1], params={"p": "HERE"})]),
        '{"benchmarks": [{"real_time": 1, "p": "HERE"}]}',
        '{"schema": "benchwhy/1", "p": "HERE"}',
        '{"Action": "output", "p": "HERE"}',
    ],
    ids=["jmh", "google", "report", "go"],
)
def test_deeply_nested_json_is_refused(opening):
    """From Python 3.14, only the size of the stack limits the depth."""
    with pytest.raises(UnreadableError, match="nested too deeply"):
        recognition.read(opening.replace('"HERE"', "[" * 3_000_000 + "]" * 3_000_000))

"""Flags, JMH's options and the settings file. None of this needs a build."""

import pytest

from benchwhy.config import quantities, selection, settings
from benchwhy.config.selection import Selection
from benchwhy.harnesses.jmh import cases, options
from benchwhy.harnesses.jmh.catalog import Benchmark, Catalog
from benchwhy.model.errors import UserError


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["comprae"], "Did you mean compare?"),
        (["compare", "--treshold", "3"], "Did you mean --threshold?"),
        (["compare", "-f", "1"], "JMH's options go after `--`"),
        (["compare", "--threshold", "nan"], "--threshold must be a percentage"),
        (["compare", "--budget", "soon"], "--budget must be a duration"),
        (["compare", "--pairs", "0"], "--pairs must be a whole number"),
        (["compare", "--pairs", "2", "--", "-f", "3"], "disagree"),
        (["compare", "--schedule", "abba"], "--schedule must be one of"),
        (["compare", "--lang", "cn"], "--lang cannot be 'cn'"),
        (["compare", "--head", "main", "--pr", "1"], "Give one of them"),
        (["compare", "--base", "nowhere"], "'nowhere' is not a commit"),
        (["compare", "--base", "--help-me"], "'--help-me' is not a commit"),
        (["compare", "--project", "missing"], "does not exist"),
        (["compare", "--java", "6"], "No JDK 6 was found"),
        (["compare", "--param", "size"], "NAME=VALUE"),
        (["compare", "--", "-prof", "gc"], "a profiler changes the scores"),
        (["compare", "--", "-Xmx1g"], "-jvmArgsAppend"),
        (["compare", "--pr", "7"], "--pr needs a remote"),
        (["build"], "No source file of working tree has a JMH @Benchmark"),
        (["compare", "--shard", "4/3"], "I/N with I from 1 to N"),
        (["compare", "--resume", "elsewhere"], "name different folders"),
        (["run", "--deadlock-timeout", "soon"], "--deadlock-timeout must be a duration"),
        (["profile", "--jmh", "-p 'a"], "cannot be split"),
        (["bisect"], "needs --good"),
        (["history", "--push"], "only a branch"),
        (["announce", "--input", "."], "no run in --input"),
        (["init"], "has a JMH @Benchmark"),
        (["compare", "--suite", "quick"], "has no suite 'quick'"),
        (["compare", "--head-env", "NAME"], "--head-env must look like NAME=VALUE"),
        (["compare", "--base-jvm-args", "Xmx1g"], "takes JVM flags"),
        (["compare", "--head-jar", "a.jar"], "needs something to be compared with"),
        (["compare", "--base-jar", "a.jar", "--overlay"], "A jar is not built again"),
        (["compare", "--overlay"], "--overlay has nothing to lay"),
        (["run", "--jar", "a.jar"], "There is no 'a.jar'"),
        (["run", "--jar", "file.txt"], "does not hold JMH"),
        (["run", "--build-java", "6"], "No JDK 6 was found"),
        (["profile", "--mode", "cpuu"], "Did you mean cpu?"),
        (["profile", "--mode", "none"], "Add --jfr"),
        (["profile", "--", "-f", "2"], "exactly one fork"),
        (["report", "--input", "."], "file.txt is not JMH's JSON"),
        (["install-profiler", "--source", "npm"], "'npm' is not a source"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(benchwhy, repository, arguments, message):
    done = benchwhy(repository, *arguments)
    assert (done.status, message in done.err) == (2, True), done.err
    assert not done.folder.exists()


def test_a_folder_that_holds_anything_is_refused(benchwhy, repository):
    done = benchwhy(repository, "profile", output=repository.folder)
    assert (done.status, "not an empty folder" in done.err) == (2, True)
    assert repository.git("status", "--porcelain") == ""


def test_help_after_a_task_does_not_run_it(benchwhy, tmp_path):
    done = benchwhy(tmp_path, "list", "--help")
    assert (done.status, "--benchmark" in done.out) == (0, True)


def test_help_imports_nothing_heavy(benchwhy, tmp_path):
    done = benchwhy(tmp_path, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
    assert "invoke" in imported
    assert not imported & {"numpy", "scipy", "httpx", "rich", "jinja2", "msgspec"}


@pytest.mark.parametrize(("text", "seconds"), [("90", 90), ("500ms", 0.5), ("5 m", 300), ("1.5H", 5400)])
def test_durations(text, seconds):
    assert quantities.seconds(text, "it") == seconds


SETTINGS = 'threshold = "5%"\n[build]\nprofiles = ["基准"]\n'


@pytest.mark.parametrize("data", [SETTINGS.encode(), SETTINGS.replace("\n", "\r\n").encode("utf-8-sig")])
def test_settings_as_editors_save_them(tmp_path, data):
    (tmp_path / "benchwhy.toml").write_bytes(data)
    found = settings.open_project(tmp_path).settings
    assert (found.threshold, found.build.profiles) == ("5%", ["基准"])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (SETTINGS.encode("utf-16"), "not UTF-8"),
        (b"[build]\nmodul = 'x'", "unknown key build.modul. Did you mean module"),
        (b"[build]\nprofiles = 'x'", "Expected `array`, got `str` - at `build.profiles`"),
        (b"threshold = 3%", "line 1"),
        (b"threshold = -1", "must be a percentage"),
        (b"[suites.pr]\nbenchmark = ['x']", "unknown key suites.pr.benchmark. Did you mean benchmarks"),
        (b"[suites.pr.thresholds]\nA.b = 0", "suites.pr.thresholds.A.b must be a percentage"),
        (b"cache.limit = '10'", "cache.limit must be a size"),
        (b"project = 'gone'", "is not a folder"),
        (b"#" * (2 << 20), "larger than 1 MB"),
    ],
    ids=range(10),
)
def test_bad_settings_name_the_cause(tmp_path, data, message):
    (tmp_path / "benchwhy.toml").write_bytes(data)
    with pytest.raises(UserError, match=message):
        settings.open_project(tmp_path)


def test_a_property_with_dots_needs_no_quotes(tmp_path):
    (tmp_path / "benchwhy.toml").write_text('[build.properties]\nnetty.version = "4.2"\nskip.it = true')
    found = settings.open_project(tmp_path).settings.build
    assert found.definitions("-D") == ["-Dnetty.version=4.2", "-Dskip.it=true"]


def test_jmh_options():
    found = options.parse(["-wi", "0", "-r=200ms", "-bm", "AverageTime,ss", "-jvmArgs", '-Da="b c" -Xmx1g', "Parse"])
    assert (found.warmup_count, found.measure_seconds, found.modes) == (0, 0.2, ["avgt", "ss"])
    assert (found.flags, found.includes) == (["-Da=b c", "-Xmx1g"], ["Parse"])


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
        (Selection(params={"size": list(map(str, range(6000)))}), "more than 5000 cases"),
    ],
)
def test_a_bad_selection_is_refused(chosen, message):
    with pytest.raises(UserError, match=message):
        cases.choose([CATALOG], chosen)


def test_parameters_replace_the_declared_values():
    chosen = Selection(["Insert.job"], params=selection.parse_params([r"size=7,a\,b=c"]))
    assert [choice.params for choice in cases.choose([CATALOG], chosen)] == [{"size": "7"}, {"size": "a,b=c"}]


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
    chosen = cases.choose(sides, Selection())
    assert [(each.params.get("size"), *map(bool, each.declared)) for each in chosen] == expected


def test_the_narrowest_selector_sets_a_benchmarks_threshold():
    found = selection.thresholds(cases.names([CATALOG]), {"Insert.job": 0.1, "Store": 0.2})
    assert found == {"a.Store.Insert.job": 0.1, "a.Store.Insert.jobs": 0.2}
    with pytest.raises(UserError, match=r"threshold for 'Queve'.*Did you mean"):
        selection.thresholds(cases.names([CATALOG]), {"Queve": 0.1})

"""One case in files of different formats."""

import json
import subprocess
from itertools import combinations

import pytest

from benchwhy.analysis import matching
from benchwhy.formats import recognition
from benchwhy.model.errors import UserError
from benchwhy.system import jdk
from tests.support import result_texts

VALUES = [
    *("two words", "a,b", 'say "hi"', "", "N/A", "中é😀", "1.0", "1", "{x}[y]", " lead", "a  b", "x, b = y", "a&:b"),
    *("<c>;\\", "TRUE", "avgt", "a | b", "# x", "one\ntwo", "t\tab", "'=x"),
]
SOURCE = """import java.util.Collection;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.results.format.*;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.OptionsBuilder;

public class EveryFormat {
    public static void main(String[] arguments) throws Exception {
        Collection<RunResult> results = new Runner(new OptionsBuilder()
            .include("Flags.check").include("Insert.job").param("text", %s).param("size", "7")
            .mode(Mode.SingleShotTime).timeUnit(TimeUnit.NANOSECONDS)
            .forks(0).warmupIterations(0).measurementIterations(3).output("log").build()).run();
        for (String type : new String[] {"JSON", "CSV", "SCSV", "TEXT"}) {
            ResultFormatFactory.getInstance(ResultFormatType.valueOf(type), type).writeOut(results);
        }
    }
}
"""


def pairs(base, head):
    return matching.pairs(recognition.read(base), recognition.read(head), lambda *_: True)


def entries(*values, name="A.b"):
    return result_texts.jmh_json(*(result_texts.jmh_entry(name, [1], params={"p": value}) for value in values))


def test_every_format_of_one_jmh_run_has_the_same_cases(benchwhy, project, tmp_path):
    jar, java = benchwhy(project, "build").out.strip(), jdk.find()
    (tmp_path / "EveryFormat.java").write_text(SOURCE % ", ".join(map(json.dumps, VALUES)))
    subprocess.run([java.tool("javac"), "-proc:none", "-cp", jar, "EveryFormat.java"], cwd=tmp_path, check=True)
    flags = ["-Dfile.encoding=UTF-8", "-Duser.language=de", "-Djmh.ignoreLock=true"]
    subprocess.run([java.tool("java"), *flags, "-cp", f".:{jar}", "EveryFormat"], cwd=tmp_path, check=True)
    texts = [(tmp_path / name).read_bytes().decode() for name in ("JSON", "CSV", "SCSV", "TEXT", "log")]
    for base, head in combinations(texts, 2):
        matched = pairs(base, head)
        assert len(matched) == len(VALUES) + 1
        for old, new in matched:
            assert old.reading.score == pytest.approx(new.reading.score, abs=0.001)


@pytest.mark.parametrize(
    ("value", "cell"),
    [("", ""), ("N/A", "N/A"), ("1.0", "1"), (1.0, "1.0"), (True, "true"), (" a", "a"), ("中é", "??"), ("a,b", "a;b")],
)
def test_a_value_matches_what_a_table_keeps_of_it(value, cell):
    rows = [("A.b", cell, 1, "us/op")]
    for table in (result_texts.jmh_text(rows), result_texts.jmh_csv(rows)):
        [(old, new)] = pairs(entries(value), table)
        assert old.reading.score == new.reading.score


@pytest.mark.parametrize(("old", "new"), [("中", "日"), ("1.1", "1.10"), ("a", "A")])
def test_different_values_do_not_match(old, new):
    with pytest.raises(UserError, match="no case with the same"):
        pairs(entries(old), result_texts.jmh_text([("A.b", new, 1, "us/op")]))


def test_old_json_with_a_line_break_after_each_comma_of_a_value():
    [result] = recognition.read(entries("a,b").replace(': "a,b', ' : "a,\n            b'))
    assert result.params == {"p": "a,b"}


def test_a_row_without_titles_or_class_matches_and_takes_the_full_names():
    [pair] = pairs(entries("7"), "b  7  avgt  5  2.000 ± 0.100  us/op\n")
    case = matching.case_of(pair)
    assert (case.spec.benchmark, case.spec.params) == ("a.b.A.b", {"p": "7"})


@pytest.mark.parametrize(("base", "name"), [(["A.b", "B.b"], "b"), (["A.b"], "B.b")])
def test_a_method_is_not_matched_with_one_that_may_be_another_classs(base, name):
    with pytest.raises(UserError, match="no case with the same"):
        pairs(
            result_texts.jmh_json(*(result_texts.jmh_entry(full, [1]) for full in base)),
            f"{name}  avgt  2.000  us/op\n",
        )


def test_a_go_name_matches_though_only_one_file_shows_that_its_number_is_no_cpus():
    line = "BenchmarkA/size-64 1 5 ns/op\n"
    (old, new), _ = pairs(line, f"{line}BenchmarkB 1 5 ns/op\n")
    assert old.printed_name == new.printed_name

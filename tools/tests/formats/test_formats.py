"""Reading what harnesses print."""

import random
import subprocess
from itertools import product

import pytest

from benchwhy.analysis import readings
from benchwhy.config.settings import HarnessSettings
from benchwhy.model import units
from benchwhy.model.errors import UserError
from benchwhy.model.notices import notice
from benchwhy.runner import result_inputs
from benchwhy.system import jdk
from tests.support import result_texts

ROWS = [
    ("Sort.quick", "10", 1234.5, "us/op"),
    ("Sort.quick", "two words", 0.25, "us/op"),
    ("Map.get", "1", 7e7, "ops/s"),
]
SAMPLES = {
    "json": result_texts.jmh_json(
        result_texts.jmh_entry("Sort.quick", [[1.5, 2.5], [3.5]]), result_texts.jmh_entry("Map.get", [9.5])
    ),
    "csv": result_texts.jmh_csv(ROWS),
    "text": result_texts.jmh_text(ROWS),
    "go": result_texts.GO,
    "google": result_texts.GOOGLE,
    "bench": result_texts.BENCH,
    "mesos": result_texts.mesos((50, "1500ms"), (100, "2.5 secs"), (200, "1.5mins")),
}
LOG = "12:00:00 starting the benchmarks\n{}\nBUILD SUCCESS, in 5 s\n"


@pytest.fixture
def read(tmp_path):
    def results(content, **settings):
        (tmp_path / "results").write_bytes(content if isinstance(content, bytes) else content.encode())
        return result_inputs.read([tmp_path / "results"], HarnessSettings(**settings))

    return results


def scores(results):
    return [(each.benchmark, each.params, each.reading and readings.score(each.reading)) for each in results]


def test_files_that_jmh_itself_wrote_agree_in_every_mode(benchwhy, project, read, tmp_path):
    java = [jdk.find().tool("java"), "-Duser.language=de", "-Djmh.ignoreLock=true", "-jar"]
    jmh = [
        *java,
        benchwhy(project, "build").out.strip(),
        "Insert.job",
        "-p",
        "size=7",
        "-wi",
        "0",
        "-i",
        "2",
        "-r",
        "50ms",
        "-tu",
        "ms",
    ]
    profilers = [f"-prof={name}" for name in ("gc", "mempool", "cl", "comp", "pauses", "safepoints", "stack")]
    for kind, flags in (("json", ["-bm", "all", "-f", "2"]), ("csv", ["-f", "1", *profilers])):
        argv = [*jmh, *flags, "-rf", kind, "-rff", tmp_path / kind]
        log = subprocess.run(argv, capture_output=True, check=True).stdout
        file, console = read((tmp_path / kind).read_bytes()), read(log)
        assert len(file) == (4 if kind == "json" else 1)
        for exact, rounded in zip(file, console, strict=True):
            assert (exact.key, exact.params) == (rounded.key, {"size": "7"})
            assert rounded.reading.score == pytest.approx(exact.reading.score, abs=0.001)
            assert {each.name for each in rounded.reading.metrics} == {each.name for each in exact.reading.metrics}
            if kind == "json":
                assert len(exact.reading.forks) == 2
            if kind == "json" and exact.mode != "sample":
                assert rounded.reading.forks == pytest.approx(exact.reading.forks, abs=0.001)


def test_go(read):
    sort, talks, broken, other = read(result_texts.GO)
    assert (sort.benchmark, sort.params, sort.threads) == ("example.com/one.BenchmarkSort/random", {"size": "10"}, 8)
    assert (sort.reading.score, sort.reading.forks) == (110, [120])
    assert {each.name: each.score for each in sort.reading.metrics} == {"B/op": 64, "allocs/op": 2, "swaps/op": 7}
    assert talks.reading.score == 2500
    assert "no server" in broken.failure
    assert (other.benchmark, other.mode, other.reading.unit) == ("example.com/two.BenchmarkTalks", "thrpt", "MB/s")
    assert read(result_texts.GO * 2)[0].reading.forks == [120, 120]


def test_google_benchmark(read):
    found = read(result_texts.GOOGLE)
    assert scores(found) == [
        ("BM_Copy", {"arg": "8"}, 2),
        ("BM_Only", {}, 7.5),
        ("BM_rolling_mean", {}, 3.5),
        ("BM_Broken", {}, None),
    ]
    assert (found[0].threads, found[0].reading.unit, found[-1].failure) == (2, "us", "no disk")


def test_bench_lines(read):
    refresh, validate = read(result_texts.BENCH)
    assert (refresh.benchmark, refresh.params) == ("refresh", {"requested": "10", "queues": "11"})
    assert (refresh.reading.score, refresh.reading.forks, validate.reading.score) == (42.5, [42, 44], 0)


def test_mesos_lines_take_their_sizes_from_the_line_before(read):
    assert [(params["frameworks"], score) for _, params, score in scores(read(SAMPLES["mesos"]))] == [
        ("50", 1500),
        ("100", 2500),
        ("200", 90_000),
    ]


def test_a_projects_own_patterns(read):
    patterns = [r"^size (?P<size>\d+)", r"(?P<count>[\d,]+) x (?P<name>\w+): (?P<time>\S+)"]
    log = "size 5\n1,000 x put: 2000\n10 x put: 0,04s\nsize 6\n2 x put: 1m30s\n"
    assert scores(read(log, patterns=patterns, unit="ms")) == [
        ("put", {"size": "5"}, 3),
        ("put", {"size": "6"}, 45_000),
    ]
    with pytest.raises(UserError, match="line 2: 2000 has no unit"):
        read(log, patterns=patterns)
    with pytest.raises(UserError, match="may mark decimals or thousands"):
        read("1 x put: 1,500ms", patterns=patterns)


@pytest.mark.parametrize(
    ("cells", "score", "error"),
    [
        ("   1.500", 1.5, None),
        ("5  1,500 ? 0,100", 1.5, 0.1),
        ("5  1.500 Â± NaN", 1.5, None),
        ("5  1.500±0.100", 1.5, 0.1),
        ("5  ≈ 10⁻⁴", 1e-4, 2.16e-4),
        ("5  ? 10??", 0.00025, 0.00025),
        ("5  ? 10?³", 1e-3, 2.16e-3),
        ("5  1,234.567 ± 12.000", 1234.567, 12),
        ("5  1.234,567 ± 12,000", 1234.567, 12),
        ("5  1 234,567 ± 1 012,000", 1234.567, 1012),
        ("5  1'234'567.5 ± 1.5", 1234567.5, 1.5),
        ("5  1,234,567 ± 1,200", 1234567, 1200),
        ("5  123 ± 4", 123, 4),
        ("5  123 ? 10", 123, 10),
        ("   123", 123, None),
        ("5  ≈ 0", 0, None),
    ],
)
def test_the_cells_of_jmhs_text(read, cells, score, error):
    [found] = read(f"[info] Benchmark  (p)  Mode  Cnt  Score  Error  Units\n[info] A.b  N/A  avgt  {cells}  ms/op\n")
    assert (found.params, found.reading.score, found.reading.error) == ({}, score, error and pytest.approx(error, 0.01))


def test_a_benchmark_that_is_missing_from_the_table_because_it_failed(read):
    log = "# Benchmark mode: Average time\n# Benchmark: a.B.c\n# Fork: 1 of 1\nIteration 1: <failure>\n\nOh no\n"
    *_, failed = read(log + result_texts.jmh_text(ROWS))
    assert (failed.benchmark, failed.failure.splitlines()[:2]) == ("a.B.c", ["<failure>", "Oh no"])
    with pytest.raises(UserError, match="line 7: it ends before JMH's table"):
        read(log)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n"),
        lambda text: text.encode("cp1252"),
        lambda text: text.rstrip(),
        LOG.format,
        lambda text: text if text[0] in "[{" else "".join(f"\x1b[32m{line}\x1b[0m\n" for line in text.splitlines()),
        lambda text: text if text[0] in "[{" else text.replace(" ", "\xa0"),
    ],
)
def test_files_as_people_save_them(read, name, saved):
    assert scores(read(saved(SAMPLES[name]))) == scores(read(SAMPLES[name]))


@pytest.mark.parametrize("seed", range(20))
def test_any_table_reads_back_in_any_locale(read, seed):
    rng = random.Random(seed)
    rows = [
        (f"C.m{at}", rng.choice(["1", "a b", "é", "x,y;z", "avgt"]), round(10 ** rng.uniform(-2, 9), 3), unit)
        for at, unit in enumerate(rng.choices(["ns/op", "s/op", "ops/min", "ops/us"], k=8))
    ]
    tables = [result_texts.jmh_csv(rows, mark, delimiter) for mark, delimiter in product(".,", ",;\t")]
    tables += [result_texts.jmh_text(rows, mark, sign) for mark, sign in product(".,", ("±", "?", "", "+-"))]
    for table in tables:
        assert [(each.params["p"], each.reading.score, each.reading.unit) for each in read(table)] == [
            row[1:] for row in rows
        ]


@pytest.mark.parametrize("name", ["json", "csv", "text", "google", "mesos"])
def test_a_file_that_is_cut_anywhere_is_refused_or_has_only_right_scores(read, name):
    text, whole, refused = SAMPLES[name], scores(read(SAMPLES[name])), 0
    for length in range(len(text)):
        try:
            part = scores(each for each in read(text[:length]) if notice("unended") not in each.notices)
        except UserError as error:
            refused += "line " in str(error)
        else:
            assert part == whole[: len(part)], text[:length]
    assert refused > len(text) / 10


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_a_message_and_never_a_crash(read, name):
    rng, refused = random.Random(name), 0
    for _ in range(300):
        text = list(SAMPLES[name])
        for _ in range(3):
            text[rng.randrange(len(text))] = rng.choice(['"', ",", "-", "e999", "\n", " ", "", "0", "null", "²", "["])
        try:
            assert all(score is None or score >= 0 for _, _, score in scores(read("".join(text))))
        except UserError:
            refused += 1
    assert refused


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("[]", "has no results"),
        ("<html>", "is not JMH's JSON.* line 1, with '<html>'"),
        (SAMPLES["json"].encode("utf-16"), "line 1: it is not UTF-8"),
        (SAMPLES["json"][:300], r"results, line \d+: it is cut off"),
        (SAMPLES["json"].replace("9.5", '"fast"'), "result 2: could not convert"),
        (SAMPLES["text"] + SAMPLES["text"].replace("0.250", "0.350"), "line 7: Sort.quick has a second score"),
        (result_texts.jmh_text([("Map.get", "1", 7, "ops/ms")])[:-2], "line 2: 'ops/m' is not a unit"),
        (result_texts.BENCH[:90], "line 2: the BENCH line has no median_ms"),
        (result_texts.GO[:-4], "line 14: the line is cut off"),
        (result_texts.jmh_csv(ROWS[:1]).replace("1234.500000", '"1,234"'), "decimals or thousands"),
    ],
    ids=range(11),
)
def test_what_cannot_be_read_is_refused_with_its_place(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_units_convert_there_and_back():
    rng = random.Random(1)
    for _ in range(200):
        form = rng.choice(["{}/op", "ops/{}"])
        first, second, third = (form.format(each) for each in rng.choices(list(units.NANOS), k=3))
        assert units.factor(first, second) * units.factor(second, third) == pytest.approx(units.factor(first, third))
        assert units.factor(first, second) * units.factor(second, first) == pytest.approx(1)
    known = [
        ("ms/op", "us/op"),
        ("ops/ms", "ops/s"),
        ("ops/min", "ops/s"),
        ("secs", "ms/op"),
        ("ops/s", "s/op"),
        ("B/op", "ns"),
    ]
    assert [units.factor(*pair) for pair in known] == [1000, 1000, 1 / 60, 1000, None, None]

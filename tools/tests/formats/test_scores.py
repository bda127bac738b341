"""Units, rates, grouped digits and rounding: a score is read right, or refused with the cause."""

import math
import random

import pytest

from benchwhy.analysis import comparison, matching, samples
from benchwhy.formats import recognition
from benchwhy.formats.patterns import Patterns
from benchwhy.formats.result import UnreadableError
from benchwhy.model import units
from benchwhy.model.metrics import Gate
from benchwhy.stats.unpaired import UnpairedTest
from tests.support import result_texts

TITLES = "Benchmark  Mode  Cnt  Score  Error  Units\n"
RATES = ["qps", "QPS", "rps", "tps", "read-iops", "Mbps", "tpm", "req/s", "ops/sec", "msgs/ms", "rows/min", "MB/s"]
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def changes(base, head, *own):
    """Return the interval of each metric of the one case that two texts hold."""
    case = matching.case_of([recognition.read(text, own)[0] for text in (base, head)])
    tests = (comparison.prepare(metric, Gate(), 0.03, UnpairedTest.of([])) for metric in samples.of_case(case))
    return [comparison.compare(test, 0.01).change for test in tests]


@pytest.mark.parametrize(
    ("mode", "unit"), [("avgt", "ops/s"), ("ss", "qps"), ("sample", "req/sec"), ("thrpt", "ms/op")]
)
def test_a_unit_that_contradicts_its_mode_is_refused_in_every_format(mode, unit):
    for text in (
        result_texts.jmh_json(result_texts.jmh_entry("A.b", [5], mode=mode, unit=unit)),
        f"{TITLES}A.b  {mode}  5  1.000 ± 0.100  {unit}\n",
        f"Benchmark,Mode,Score,Unit\nA.b,{mode},1.0,{unit}\n",
    ):
        with pytest.raises(UnreadableError, match=f"{unit} is a .*, which contradicts the mode {mode}"):
            recognition.read(text)


@pytest.mark.parametrize("unit", RATES)
@pytest.mark.parametrize(
    ("form", "pattern"),
    [
        ("BenchmarkQ-8 100 {} {} 8 B/op\n", "unused"),
        ("got {} {}\n", "got (?P<time>.+)"),
        ("got {} {}\n", r"got (?P<time>\d+) (?P<unit>\S+)"),
        ("got {}{}\n", r"got (?P<time>\d+)"),
    ],
)
def test_a_falling_rate_is_slower(unit, form, pattern):
    time, *_ = changes(form.format(1000, unit), form.format(100, unit), Patterns([pattern], "ms"))
    assert time.estimate == pytest.approx(9)


@pytest.mark.parametrize("unit", ["ns/op", "p99-ns", "sec/query", "steps/op", "swaps", "ms/s", "B/op", "hit-ratio"])
def test_costs_and_counts_are_no_rates(unit):
    assert not units.is_rate(unit)


def test_rates_of_one_amount_convert():
    assert units.factor("req/ms", "req/sec") == 1000
    assert units.factor("req/s", "MB/s") is None


FORMS = [
    (f"{TITLES}A.b  avgt  5  {{}}  ms/op\n", ()),
    ('Benchmark;Mode;Score;Unit\nA.b;avgt;"{}";ms/op\n', ()),
    ("| Benchmark | Mode | Score | Units |\n| A.b | avgt | {} | ms/op |\n", ()),
    ("took {} ms\n", (Patterns(["took (?P<time>.+)"], "s"),)),
    (result_texts.mesos((5, "{}ms")), ()),
]


@pytest.mark.parametrize(("form", "own"), FORMS)
@pytest.mark.parametrize("number", ["1,234,567.5", "1.234.567,5", "1 234 567,5", "1'234'567.5", "12,34,567.5"])
def test_grouped_digits(form, own, number):
    assert recognition.read(form.format(number), own)[0].reading.step == pytest.approx(0.1)
    assert changes(form.format("1234567.5"), form.format(number), *own)[0].estimate == pytest.approx(0)


@pytest.mark.parametrize(
    ("text", "pattern", "message"),
    [
        (f"{TITLES}A.b  avgt  5  1,234 ± 12  ns/op\n", "unused", "decimals or thousands"),
        (f"{TITLES}A.b  avgt  5  1,23.4 ± 1.2  ns/op\n", "unused", "not a score"),
        ("BenchmarkA-8 100 1,234 ns/op\n", "unused", "decimals or thousands"),
        ("BenchmarkA-8 100 1 ns/op\nBenchmarkB-8 100 1 234 ns/op\n", "unused", "line 2: BenchmarkB-8 is not followed"),
        ("BENCH op=a median_ms=1,234.5 all_ms=1,234.5\n", "unused", "commas of their own"),
        ("took 1,234.5 ms\n", r"(?P<time>[\d.]+ ms)", "only 234.5 ms of a longer number"),
        ("took 1,234.5\n", r"took (?P<time>[\d.]+)", "only 1 of a longer number"),
    ],
)
def test_digits_that_cannot_be_told_are_refused(text, pattern, message):
    with pytest.raises(UnreadableError, match=message):
        recognition.read(text, [Patterns([pattern], "ms")])


def as_jmh_prints(score, precision):
    if score >= 10**-precision / 2:
        return f"{score:.{precision}f}"
    power = round(math.log10(score))
    return f"≈ 10{str(power).translate(SUPERSCRIPTS)}" if power else "≈ 0"


@pytest.mark.parametrize("precision", [0, 1, 3, 6])
@pytest.mark.parametrize(("mode", "unit"), [("avgt", "s/op"), ("thrpt", "ops/ns")])
@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_the_interval_holds_the_true_change_however_jmh_rounds(precision, mode, unit, encoding):
    def table(score):
        rows = (("A.b", score), ("A.b:p0.50", score), ("A.c", 7))
        text = TITLES + "".join(f"{name}  {mode}  {as_jmh_prints(value, precision)}  {unit}\n" for name, value in rows)
        return text.encode(encoding, errors="replace").decode()

    rng = random.Random(precision)
    for _ in range(150):
        base, head = (10 ** rng.uniform(-precision - 3, -precision + 1) for _ in range(2))
        time, median = changes(table(base), table(head))[:2]
        assert time.low <= (head / base if mode == "avgt" else base / head) - 1 <= time.high
        if min(base, head) >= 0.5 or precision:
            assert median.low <= head / base - 1 <= median.high


def test_powers_of_ten_that_lie_far_apart_still_show_a_change():
    [time] = changes(f"{TITLES}A.b  avgt  ≈ 10⁻⁶  s/op\n", f"{TITLES}A.b  avgt  ≈ 10⁻⁴  s/op\n")
    assert time.low > 1


def test_csvs_six_decimals_may_hide_any_change():
    [time] = changes(*(result_texts.jmh_csv([("A.b", "1", score, "s/op")]) for score in (4.9e-7, 5.1e-7)))
    assert time.low < 0 < time.high

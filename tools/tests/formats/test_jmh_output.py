"""JMH's output with its profilers' rows, under a progress bar, and without its last line break."""

import random
import re

import pytest

from benchwhy.formats import recognition
from benchwhy.formats.result import UnreadableError
from tests.support import result_texts

# Each shape of name and unit that JMH's profilers give a row.
FIGURES = {
    "gc.alloc.rate.norm": "B/op",
    "gc.churn.G1_Eden_Space": "MB/sec",
    "mempool.CodeHeap 'non-profiled nmethods'.used": "KiB",
    "mempool.G1 Old Gen.used": "KiB",
    "class.load.norm": "classes/op",
    "pauses": "ms",
    "pauses.count": "#",
    "pauses.p0.50": "ms",
    "pauses.p0.99": "ms",
    "L1-dcache-loads:u": "#/op",
    "CPI": "clks/insn",
    "Branch miss ratio": "miss/brs",
    "INST_LDST density (of insns)": "#/insn",
    "sun.gc.policy.tenuringThreshold": "?",
}
WITHOUT_FIGURE = [("stack", "NaN", "---"), ("class.unload.norm", "Infinity", "classes/op"), ("N/A", "NaN", "")]
FORKS = [[10.25, 10.5], [0.75, 11.0], [100.5, 12.25]]
LOG = result_texts.jmh_log("Sort.run2", FORKS)
GRADLE = [
    "<=========----> 75% EXECUTING [26s]",
    "<-------------> 0% WAITING [1m 3s]",
    "<=============> 100% EXECUTING [1h 12m 13s]",
]
OTHER_BARS = ["  | => bench / Jmh / run 26s", "[45/50] ====== bench.run ====== 7s", " 75%|███▊ | 3/4 [00:26<00:09]"]


def table(rng, titles, cases):
    """Return a table with every profiler's rows, and each case's figures."""
    rows, figures = [], []
    for values in cases:
        rows.append(["Sort.quick", *values, "avgt", "5", "12.500", "± 0.250", "us/op"])
        figures.append({name: (round(rng.uniform(1, 5000), 3), unit) for name, unit in FIGURES.items()})
        printed = [(name, f"{score:.3f}", unit) for name, (score, unit) in figures[-1].items()] + WITHOUT_FIGURE
        for name, score, unit in rng.sample(printed, len(printed)):
            rows.append(
                [f"Sort.quick:{name}", *values, "avgt", "5" if unit and rng.getrandbits(1) else "", score, "", unit]
            )
    return result_texts.jmh_padded(titles, rows), figures


def figures_of(results):
    return [{each.name: (each.score, each.unit) for each in result.reading.metrics} for result in results]


@pytest.mark.parametrize("seed", range(12))
def test_every_profilers_rows_read_back(seed):
    rng = random.Random(seed)
    titles = ["(kind)", "(size)"][: seed % 3]
    cases = [
        [f"{rng.choice(['Old Gen', 'used', 'a b c', ''])}{at}" for _ in titles] for at in range(3 if titles else 1)
    ]
    text, figures = table(rng, titles, cases)
    results = recognition.read(text)
    assert [(list(each.params.values()), each.reading.score) for each in results] == [(each, 12.5) for each in cases]
    assert figures_of(results) == figures
    assert {each.code for result in results for each in result.notices} == {"profiled"}


@pytest.mark.parametrize("titles", [[], ["(size)"]])
@pytest.mark.parametrize(
    "trimmed", [lambda text: re.sub(" +", " ", text), lambda text: text.partition("\n")[2]], ids=["spaces", "titles"]
)
def test_they_read_back_from_a_trimmed_table(titles, trimmed):
    text, figures = table(random.Random(1), titles, [["7"] * len(titles)])
    assert figures_of(recognition.read(trimmed(text))) == figures


def test_a_profilers_percentiles_are_not_the_benchmarks():
    scores = {"p0.99": 5, "pauses.p0.99": 70, "pauses.p0.50": 9}
    secondary = {name: {"score": score, "scoreUnit": "us/op"} for name, score in scores.items()}
    entry = result_texts.jmh_entry("Sort.quick", [1], mode="sample", secondaryMetrics=secondary)
    [result] = recognition.read(result_texts.jmh_json(entry))
    assert {each.compared_as: each.score for each in result.reading.metrics if each.compared_as} == {"p0.99": 5}


@pytest.mark.parametrize("bar", GRADLE)
def test_a_log_that_was_printed_over_gradles_bar(bar):
    lines = (line + bar[len(line) :] for line in LOG.split("\n"))
    assert recognition.read("\n".join(lines)) == recognition.read(LOG)


@pytest.mark.parametrize("seed", range(40))
def test_any_piece_of_any_bar_may_stand_beside_a_score(seed):
    rng = random.Random(seed)

    def piece():
        bar = rng.choice(GRADLE + OTHER_BARS)
        return bar[rng.randrange(len(bar)) :]

    text = re.sub(r"(?m)(us/op|of 3|a\.b\.Sort\.run2)$", lambda end: end[0] + piece(), LOG)
    text = re.sub(r"Iteration +\d: ", lambda label: label[0] + rng.choice(["", piece(), f"{piece()}\n> :jmh\n"]), text)
    assert recognition.read(text) == recognition.read(LOG)


def test_a_benchmarks_own_figure_is_not_taken_for_its_score():
    talkative = LOG.replace("Iteration   2: ", "Iteration   2: flushing took 3.000 us/op\n")
    assert recognition.read(talkative)[0].reading.forks == [10.375, 5.875, 56.375]


def csv_of(*rows):
    """Return JMH's CSV without its last line break. Each row is a name and a value, which JMH does not quote."""
    text = result_texts.jmh_csv([(name, value, at + 1.5, "us/op") for at, (name, value) in enumerate(rows)])
    return re.sub(r'"(\d*)"\r\n', r"\1\r\n", text).rstrip()


@pytest.mark.parametrize(
    ("rows", "warnings"),
    [
        ([("A.a", "10"), ("A.a", "100")], []),
        ([("A.a", "10"), ("A.a", "100"), ("B.b", "10")], []),
        ([("A.a", "10"), ("B.b", ""), ("B.b:gc.count", "")], []),
        ([("A.a", "10"), ("B.b", "")], ["unended"]),
        ([("A.a", "1000"), ("B.b", "10")], ["unended"]),
    ],
)
def test_a_csv_needs_no_last_line_break_and_warns_where_a_cut_would_look_the_same(rows, warnings):
    results, whole = recognition.read(csv_of(*rows)), recognition.read(csv_of(*rows) + "\r\n")
    assert [(each.key, each.reading) for each in results] == [(each.key, each.reading) for each in whole]
    assert [each.code for result in results for each in result.notices] == warnings


@pytest.mark.parametrize(
    "rows", [[("A.a", "")], [("A.a", "10"), ("A.a", "")], [("A.a", "10"), ("A.a:gc.count", "1")]], ids=str
)
def test_a_csv_whose_other_rows_show_a_cut_is_refused(rows):
    with pytest.raises(UnreadableError, match=f"line {len(rows) + 1}: the row is cut off"):
        recognition.read(csv_of(*rows))

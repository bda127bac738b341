"""Two methods, or two values of a parameter, within one build."""

import pytest

from benchwhy.config.refs import Variant
from benchwhy.jmh.driver.catalog import Benchmark, Catalog
from benchwhy.jmh.suite import cases, contrasts
from benchwhy.model.errors import UserError
from tests.support import projects
from tests.support.projects import BRIEF, codes, is_tripled

CATALOG = Catalog(
    "",
    [],
    [
        Benchmark("a.B.old", "thrpt", {"size": ["1", "2"], "seed": ["7"]}),
        Benchmark("a.B.oldest", "avgt", {"depth": ["1", "2"]}),
        Benchmark("a.B.new", "avgt", {"size": ["1", "2"]}),
    ],
)


def bases(base, head):
    given = {name: [value] for name, value in head.params.items()}
    selected = cases.expand([CATALOG, CATALOG], {"a.B.new"}, given, [])
    found = contrasts.of(selected, CATALOG, [base, head], given)
    return [(case.declared[0].name, case.declared[0].mode, case.params_of(0), case.params_of(1)) for case in found]


def test_the_other_method_gets_the_heads_mode_and_values():
    assert bases(Variant(benchmark="old"), Variant(benchmark="new")) == [
        ("a.B.old", "avgt", {"seed": "7", "size": size}, {"size": size}) for size in "12"
    ]


def test_each_side_gets_its_own_value():
    found = bases(Variant(params={"size": "5"}), Variant(params={"size": "6"}))
    assert found == [("a.B.new", "avgt", {"size": "5"}, {"size": "6"})]


@pytest.mark.parametrize(
    ("base", "message"),
    [
        (Variant(benchmark="ol"), "must name one benchmark"),
        (Variant(benchmark="oldest"), "Only a.B.oldest has the parameter 'depth'"),
        (Variant(params={"size": "5"}), "both --base-param and --head-param"),
        (Variant(params={"sise": "5"}), "Did you mean size"),
    ],
)
def test_a_base_that_is_not_one_case_is_refused(base, message):
    with pytest.raises(UserError, match=message):
        bases(base, Variant())


def test_two_methods_and_two_values_are_compared_and_named(benchwhy, tmp_path):
    project = projects.make("profile", tmp_path / "project")
    thrice = "public long thrice() { return Mixer.mix(Mixer.mix(mix())); } @Benchmark public long mix() {"
    repeated = "long state = seed; for (int i = 0; i < salt; i++) state = Mixer.mix(state); return state;"
    project.edit({"MixBenchmark.java": {"public long mix() {": thrice, "return Mixer.mix(seed + salt);": repeated}})
    methods = benchwhy(project, "compare", "--base-benchmark", "mix", "--head-benchmark", "thrice", *BRIEF)
    assert (is_tripled(methods), "This is thrice against mix." in methods.out, codes(methods.report)) == (
        True,
        True,
        set(),
    )
    flags = ("--benchmark", "MixBenchmark.mix", "--base-param", "salt=1", "--head-param", "salt=3")
    assert is_tripled(benchwhy(project, "compare", *flags, *BRIEF))

"""The choice among the parts of the benchmark and of the conformance trial."""

import pytest

from dev import parts
from dev.benchmark.__main__ import PARTS as BENCHMARK
from dev.conformance.__main__ import PARTS as CONFORMANCE
from dev.parts import Form, Part

PARTS = [
    Part("speed", Form("all of speed", 60, "ten workloads"), Form("some of speed", 5, "one workload")),
    Part("size", Form("all of size", 30, "large files")),
]


def chosen(*flags):
    return parts.chosen(PARTS, parts.parser("trial", PARTS).parse_args(flags))


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ((), {"speed": "some of speed"}),
        (("--part", "all"), {"speed": "all of speed", "size": "all of size"}),
        (("--part", "speed"), {"speed": "all of speed"}),
        (("--part", "speed", "--short"), {"speed": "some of speed"}),
    ],
)
def test_the_default_is_the_short_forms_and_a_named_part_runs_in_full(flags, expected):
    assert chosen(*flags) == expected


def test_a_short_form_that_does_not_exist_is_refused():
    with pytest.raises(SystemExit, match="size has no short form"):
        chosen("--part", "size", "--short")


def test_the_help_lists_each_form_with_its_time():
    assert parts.parser("trial", PARTS).format_help().splitlines()[-6:] == [
        "the default set, about 5 minutes:",
        "  speed    5 min  one workload",
        "",
        "--part all, about 90 minutes:",
        "  speed   60 min  ten workloads",
        "  size    30 min  large files",
    ]


@pytest.mark.parametrize("trial", [BENCHMARK, CONFORMANCE], ids=["benchmark", "conformance"])
def test_a_default_set_is_expected_to_end_within_45_minutes(trial):
    assert 0 < sum(part.short.minutes for part in trial if part.short) <= 45

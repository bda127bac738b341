"""When a control counts against a case's short pairs."""

import numpy as np
import pytest
from msgspec.structs import replace

from benchwhy.analysis import agreement, summary
from benchwhy.model.measurements import Control, ForkPair
from benchwhy.model.metrics import Gate
from benchwhy.model.plan import Heap, Plan
from benchwhy.model.reach import Impact, Reach
from tests.support import synthetic

DECLARED = Plan("together", "control", 1, 10, warmup_iterations=5, warmup_iteration_seconds=1, heap=Heap(own=True))
BUSY, WAITING = 1.0, 0.05


def control(heads, demand, *, cut=False):
    forks = [
        synthetic.fork([1000] * len(heads), cpu_demand=demand),
        synthetic.fork(1000 * np.array(heads), cpu_demand=demand),
    ]
    return Control(DECLARED, ForkPair(forks, 16), cut)


def checked(change, *controls):
    case = synthetic.case("A.run", synthetic.around(change, count=5), controls=list(controls))
    case.evidence.plan = replace(case.evidence.plan, needs_control=True)
    return case


@pytest.mark.parametrize(
    ("change", "controls", "expected"),
    [
        (0, [], "unchecked"),
        (0, [control([1.02] * 10, BUSY)], "agrees"),
        (0.5, [control([1.58] * 10, BUSY)], "agrees"),
        (0, [control([1.7] * 10, WAITING)], "disagrees"),
        (0, [control([1] * 8 + [3, 3], WAITING)], "disagrees"),
        (0, [control([1.3] * 10, BUSY)], "unchecked"),
        (0, [control([1.3] * 10, BUSY), control([1] * 10, BUSY)], "agrees"),
        (0, [control([1.3] * 10, BUSY), control([0.7] * 10, BUSY)], "unchecked"),
        (0, [control([head] * 10, BUSY) for head in (1.05, 0.95)], "agrees"),
        (0, [control([head] * 10, BUSY) for head in (1.3, 0.7, 1)], "agrees"),
        (0, [control([head] * 10, BUSY) for head in (1.17, 0.9, 1.17)], "disagrees"),
        (0, [control([1.3] * 10, BUSY)] * 2, "disagrees"),
        (0, [control([1.05] * 10, BUSY)] * 2, "unchecked"),
        (0, [control([1.05] * 10, BUSY)] * 3, "disagrees"),
    ],
)
def test_only_controls_that_all_differ_count_against_the_pairs(change, controls, expected):
    assert agreement.of(checked(change, *controls), Gate(), None) == expected


@pytest.mark.parametrize(
    ("threads", "change", "head", "demand", "expected"),
    [
        (2, 0.75, 2.5, BUSY, "agrees"),
        (2, 1.5, 1.75, BUSY, "agrees"),
        (2, 0.75, 6, BUSY, "disagrees"),
        (2, 0.75, 1.35, BUSY, "disagrees"),
        (2, 0.2, 1.4, BUSY, "disagrees"),
        (2, 0.75, 2.5, WAITING, "disagrees"),
        (1, 0.75, 2.5, BUSY, "disagrees"),
    ],
)
def test_contending_threads_may_differ_in_the_size_of_a_large_slowdown(threads, change, head, demand, expected):
    case = checked(change, *[control([head] * 10, demand)] * 3)
    case.evidence.threads = threads
    assert agreement.of(case, Gate(), "slower") == expected


@pytest.mark.parametrize(
    ("change", "cut", "verdict"),
    [
        (0.2, True, "slower"),
        (0, True, "inconclusive"),
        (-0.2, True, "inconclusive"),
        (0, False, "unchanged"),
        (-0.2, False, "faster"),
    ],
)
def test_only_slower_may_rest_on_a_control_that_was_cut_short(change, cut, verdict):
    case = checked(change, control([1 + change] * 2, BUSY, cut=cut))
    assert summary.summarise(synthetic.run(case, gate=Gate())).cases[0].verdict == verdict


@pytest.mark.parametrize(("controls", "code"), [([], "no-control"), ([control([2] * 10, WAITING)], "control-differs")])
def test_pairs_that_no_control_supports_give_no_verdict(controls, code):
    report = summary.summarise(synthetic.run(checked(0, *controls), gate=Gate(strict=True)))
    [case] = report.cases
    assert (report.status, case.verdict, case.warnings[0].code) == (5, "inconclusive", code)
    assert "unchanged" not in {each.verdict for each in case.comparisons}


@pytest.mark.parametrize(("late", "least", "most"), [(0, 0, 0.02), (0.15, 0.97, 1)])
def test_noisy_controls_seldom_move_a_faithful_plan_and_seldom_miss_a_late_change(late, least, most):
    rng, moved = np.random.default_rng(1), 0
    for _ in range(300):
        case = checked(0)
        case.evidence.trials = [synthetic.pair(change, rng, turns=4) for change in rng.normal(0, 0.01, 5)]
        while (found := agreement.of(case, Gate(), None)) == "unchecked":
            case.evidence.controls.append(control((1 + late) * rng.lognormal(rng.normal(0, 0.02), 0.04, 10), BUSY))
        moved += found == "disagrees"
    assert least <= moved / 300 <= most


def disturbed(bases, heads, preempted=0.0):
    forks = [synthetic.fork(1000 * np.array(side), cpu_demand=BUSY) for side in (bases, heads)]
    forks = [replace(fork, preempted=[preempted * nanos for nanos in fork.roles[0].nanos]) for fork in forks]
    return Control(DECLARED, ForkPair(forks, 16), noisy=agreement.is_too_noisy(ForkPair(forks, 16)))


STARVED = disturbed([2] * 10, [2] * 10, preempted=0.5)
WILD = disturbed([1, 3] * 5, [3, 1] * 5)


@pytest.mark.parametrize(
    ("controls", "expected"),
    [
        ([STARVED], "unchecked"),
        ([STARVED] * 3, "noisy"),
        ([STARVED, control([1] * 10, BUSY)], "agrees"),
        ([WILD] * 3, "noisy"),
        ([disturbed([1, 1, 1.6, 1, 1], [1.2] * 5)] * 3, "noisy"),
        ([disturbed([1, 1, 1.6, 1, 1], [2] * 5)] * 3, "disagrees"),
    ],
)
def test_a_noisy_control_neither_confirms_nor_discards_the_pairs(controls, expected):
    assert agreement.of(checked(0, *controls), Gate(), None) == expected


def test_a_case_with_only_noisy_controls_says_so_and_is_not_green():
    case = checked(0, *[STARVED] * 3)
    case.impact = Impact(Reach("runs"), ["Work.run"])
    report = summary.summarise(synthetic.run(case, gate=Gate()))
    assert (report.status, report.cases[0].undecided) == (5, "noisy-control")
    assert "noisy-control" in [warning.code for warning in report.cases[0].warnings]

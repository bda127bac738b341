"""The metric that an explanation without a verdict takes up."""

import pytest

from benchwhy.jmh.explain.causes import target
from benchwhy.model.findings import Metric
from benchwhy.model.measurements import Control
from tests.support import synthetic


def probed(growths):
    pairs = synthetic.case("A.run", synthetic.around(0, count=len(growths))).evidence.trials
    for pair, sides in zip(pairs, growths, strict=True):
        for fork, growth in zip(pair.forks, sides, strict=True):
            fork.metrics.append(Metric("retained", growth, "B/op"))
    return pairs


@pytest.mark.parametrize(
    ("growths", "expected"),
    [([(0.01, 0), (0, 0.01), (0, 0), (0.01, 0)], None), ([(0, 50), (0, 52), (0, 49), (0, 0)], "retained")],
)
def test_the_pairs_own_probes_decide_on_a_heap_that_grew_in_the_control(growths, expected):
    case = synthetic.case("A.run", synthetic.around(0, count=6))
    case.evidence.controls = [Control(case.evidence.plan, *probed([(0, 0.01)]))]
    assert target.changed(case, case.evidence.trials, None, is_last=True).metric == "retained"
    found = target.changed(case, case.evidence.trials + probed(growths), None, is_last=True)
    assert (found and found.metric) == expected

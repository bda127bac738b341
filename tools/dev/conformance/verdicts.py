"""One comparison of benchwhy's held against what plain JMH showed."""

import math
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from benchwhy.model.findings import Interval
from benchwhy.stats import t_interval
from dev.conformance import bench
from dev.conformance.plain import Figures

_POINTS = 0.03
_PART = 0.2
_ALPHA = 0.05


@dataclass(frozen=True)
class Check:
    """`truth` is JMH's change in a metric with its 95% interval, and `change` is benchwhy's."""

    metric: str
    verdict: str
    change: float
    threshold: float
    truth: Interval

    @property
    def contradicts(self) -> bool:
        """Whether JMH's interval rules the verdict out."""
        low, high = self.truth.low, self.truth.high
        return {
            "slower": high < self.threshold,
            "faster": low > -self.threshold,
            "unchanged": low > self.threshold or high < -self.threshold,
            "not-slower": low > self.threshold,
        }.get(self.verdict, False)

    @property
    def is_near(self) -> bool:
        """Whether the change is within 3 points or a fifth of JMH's."""
        return abs(self.change - self.truth.estimate) <= max(_POINTS, _PART * abs(self.truth.estimate))

    def __str__(self) -> str:
        marks = ["CONTRADICTS"] * self.contradicts + ["FAR"] * (not self.is_near)
        truth = f"{self.truth.estimate:+.1%} ({self.truth.low:+.1%} to {self.truth.high:+.1%})"
        return f"{self.metric} {self.verdict} {self.change:+.1%}, JMH {truth} {' '.join(marks)}".strip()


def checks(case: dict[str, Any], base: Figures, head: Figures, metrics: set[str]) -> list[Check]:
    """Return a check of each of some metrics. JMH names a member or a counter without its kind."""
    found = []
    for each in (each for each in case["comparisons"] if each["metric"] in metrics):
        name, sign = each["metric"].rpartition(":")[2], -1 if each.get("direction") == "higher" else 1
        old, new = ([sign * math.log(value) for value in side[name]] for side in (base, head))
        mean, half = fmean(new) - fmean(old), t_interval.welch_half_width(old, new, _ALPHA)
        truth = Interval(*map(math.expm1, (mean, mean - half, mean + half)))
        found.append(Check(each["metric"], each["verdict"], bench.change(each), each["threshold"], truth))
    return found

"""One comparison of benchwhy's held against what plain JMH showed.

JMH's change has Welch's 95% interval over the logarithms of its forks' scores. Time is checked, and the metric that
shows the planted change. A case can get these marks, of which the first two are errors:

- contradicted: JMH's interval rules out a metric's verdict, or only one of the two tools sees the head fail.
- cleared: a planted slowdown is `unchanged`, `not-slower` or `faster`, however wide JMH's interval is.
- passed: the run of a planted slowdown exits 0.
- far: the change is neither within 3 percentage points of JMH's, nor within a fifth of it.
- inconclusive: the case has no verdict.
"""

import math
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from benchwhy.model.findings import Interval
from benchwhy.model.metrics import CLEARED
from benchwhy.stats import t_interval
from dev.conformance import bench
from dev.conformance.plain import Figures
from dev.conformance.plants import Plant

MARKS = ("contradicted", "cleared", "passed", "far", "inconclusive")
FLAGGED = {"slower", "faster", "failed"}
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
        truth = f"{self.truth.estimate:+.1%} ({self.truth.low:+.1%} to {self.truth.high:+.1%})"
        return f"{self.metric} {self.verdict} {self.change:+.1%}, JMH {truth}"


@dataclass(frozen=True)
class Agreement:
    """A case's figures beside those of plain JMH, and the marks that apply to it."""

    figures: str
    marks: list[str]

    @property
    def is_wrong(self) -> bool:
        """Whether the verdict contradicts JMH, or clears a slowdown."""
        return "contradicted" in self.marks or "cleared" in self.marks

    def __str__(self) -> str:
        return " ".join([self.figures, *map(str.upper, self.marks)])


def agreement(plant: Plant, case: dict[str, Any], base: Figures | None, head: Figures | None) -> Agreement:
    """Hold a case against the figures of plain JMH, which has none for a side that failed."""
    if base is None or head is None or case["verdict"] == "failed":
        return on_failure(case, head)
    found = checks(case, base, head, {"time", plant.metric})
    applies = {
        "contradicted": any(check.contradicts for check in found),
        "cleared": plant.slower and case["verdict"] in CLEARED,
        "passed": plant.slower and case["exit_status"] == 0,
        "far": not found or not all(check.is_near for check in found),
        "inconclusive": case["verdict"] in {"inconclusive", "not-measured"},
    }
    return Agreement("; ".join(map(str, found)), [mark for mark in MARKS if applies[mark]])


def on_failure(case: dict[str, Any], head: Figures | None) -> Agreement:
    """Return the agreement on a case in which either tool saw a failure."""
    agrees = (case["verdict"] == "failed") == (head is None)
    return Agreement("JMH ran" if head else "JMH failed", [] if agrees else ["contradicted"])


def checks(case: dict[str, Any], base: Figures, head: Figures, metrics: set[str]) -> list[Check]:
    """Return a check of each of some metrics. JMH names a member or a counter without its kind."""
    found = []
    for each in (each for each in case.get("comparisons", []) if each["metric"] in metrics):
        name, sign = each["metric"].rpartition(":")[2], -1 if each.get("direction") == "higher" else 1
        old, new = ([sign * math.log(value) for value in side[name]] for side in (base, head))
        mean, half = fmean(new) - fmean(old), t_interval.welch_half_width(old, new, _ALPHA)
        truth = Interval(*map(math.expm1, (mean, mean - half, mean + half)))
        found.append(Check(each["metric"], each["verdict"], bench.change(each), each["threshold"], truth))
    return found

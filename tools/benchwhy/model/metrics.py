"""Metrics: their names, the rules that gate them, and a comparison as report.json gives it."""

from typing import Literal

from msgspec import Struct

from benchwhy.model.findings import Interval

TIME = "time"
MEMBER = "member"
COUNTER = "counter"
MEDIAN = "p0.5"
TAIL = "p0.99"
ALLOCATION = "allocation"
RETAINED = "retained"
CV = "cv"

# The smallest change in time that counts, as a fraction, unless the user sets another.
DEFAULT_THRESHOLD = 0.03
# The bytes of the smallest object. An operation may allocate this much more, whatever it allocated before.
ALLOCATION_FLOOR = 16
# The fewest samples of a fork from which each percentile is taken. Five of them lie beyond p0.99.
PERCENTILE_SAMPLES = {MEDIAN: 20, TAIL: 500}
MEMORY = (ALLOCATION, RETAINED)
GATED_BY_DEFAULT = (TIME, MEMBER, MEDIAN, TAIL, ALLOCATION, RETAINED)
EXPLAINED = GATED_BY_DEFAULT

Direction = Literal["higher", "lower"]
Verdict = Literal[
    "slower",
    "faster",
    "unchanged",
    "not-slower",
    "inconclusive",
    "failed",
    "added",
    "removed",
    "not-measured",
    "not-reached",
]
# The verdicts that claim a change, and so spend the false-alarm rate.
ALARMS = ("slower", "faster")
# The verdicts that rule out a slowdown past the threshold.
CLEARED = ("unchanged", "not-slower", "faster")
# A change counts as examined once a case that runs it rules out a slowdown of this size.
LARGE_SLOWDOWN = 0.25
# Why a case is `not-measured` or `inconclusive`.
UndecidedReason = Literal[
    "no-pairs",
    "few-pairs",
    "noise",
    "rounding",
    "no-control",
    "control-differs",
    "noisy-control",
    "counters-shifted",
    "metric-missing",
    "nothing-gated",
]
# A metric with no direction can only be said to have moved.
MetricVerdict = Verdict | Direction


def family(metric: str) -> str:
    """Return `member` for a group's member, `counter` for an auxiliary counter, and any other name as it is."""
    prefix = metric.partition(":")[0]
    return prefix if prefix in {MEMBER, COUNTER} else metric


class Rule(Struct, frozen=True, omit_defaults=True):
    """The settings of one metric or family. `threshold` is a fraction, and `direction` says which way is better."""

    threshold: float | None = None
    direction: Direction | None = None


class Gate(Struct, frozen=True, omit_defaults=True):
    """What decides a run's verdicts and its exit status."""

    metrics: list[str] | None = None  # Gated metrics and families. None: the defaults, and any given a direction.
    rules: dict[str, Rule] = {}  # The settings of each metric or family.
    strict: bool = False  # Whether every reached case must be cleared.
    allows_undecided: bool = False  # Whether a run passes with a suspected slowdown, or a change that is not examined.

    def rule(self, metric: str) -> Rule:
        """Return a metric's own settings, completed by its family's."""
        specific, general = (self.rules.get(name, Rule()) for name in (metric, family(metric)))
        return Rule(specific.threshold or general.threshold, specific.direction or general.direction)

    def covers(self, metric: str) -> bool:
        """Tell whether a metric is gated."""
        if self.metrics is None:
            return family(metric) in GATED_BY_DEFAULT or self.rule(metric).direction is not None
        return metric in self.metrics or family(metric) in self.metrics


class Comparison(Struct, omit_defaults=True):
    """One metric of one case. With one ref there is only the head."""

    metric: str
    unit: str
    gated: bool
    base: float | None = None
    head: float | None = None
    change: Interval | None = None  # Positive is worse, or a rise if the metric has no `direction`.
    verdict: MetricVerdict | None = None
    threshold: float | None = None
    direction: Direction | None = None
    forks: list[float] | None = None  # The head's value in each fork, for the metrics other than time.
    base_forks: list[float] | None = None
    confidence: float | None = None  # The confidence level of `change`.
    suspected: bool = False  # Whether an inconclusive metric points to a slowdown.


# The gate of a run that stored none.
TIME_ALONE = Gate([TIME])

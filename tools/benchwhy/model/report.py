"""The types of report.json. Scripts rely on them, so a field may be added but never changed. None is left out."""

from typing import Literal

from msgspec import Struct

from benchwhy.model.bisection import Bisection
from benchwhy.model.change_coverage import ChangeCoverage
from benchwhy.model.deadlocks import Hang, LockFinding
from benchwhy.model.errors import Status
from benchwhy.model.findings import Explanation, Instability, Interval, Metric, Profile, Suspect
from benchwhy.model.machine import Machine
from benchwhy.model.metrics import TIME, Comparison, Direction, UndecidedReason, Verdict
from benchwhy.model.notices import Failure, Notice
from benchwhy.model.plan import ControlWaiver, Plan
from benchwhy.model.reach import Reach
from benchwhy.model.run import Kind, Shard, Side

Shape = Literal["constant", "log n", "sqrt n", "linear", "n log n", "quadratic", "cubic"]


class Noise(Struct, frozen=True):
    """Estimated shares of the variance. They add up to 1."""

    warmup: float
    within_fork: float
    between_forks: float
    machine: float

    @property
    def dominant(self) -> str:
        """The name of the largest share."""
        return max(self.__struct_fields__, key=lambda name: getattr(self, name))


class AllocatedBytes(Struct, frozen=True, omit_defaults=True):
    """Bytes allocated per operation. For one ref there is only the head. `change` is in bytes too."""

    head: float
    base: float | None = None
    change: Interval | None = None


class ControlReport(Struct, frozen=True, omit_defaults=True):
    """How much of JMH's own run of a fork was covered, in seconds of iterations."""

    seconds: float
    declared_seconds: float
    changes: list[float] = []  # The change in time in each control. Pairs that run as declared need no control.


class _Identity(Struct, omit_defaults=True):
    """Which case it is, and its warnings."""

    benchmark: str  # The full name.
    params: dict[str, str]  # The value of each parameter.
    mode: str  # JMH's short name of the mode, such as avgt.
    warnings: list[Notice]  # The stored ones, then those about the scores, then those about the verdict.


class CaseScores(_Identity):
    """What was measured, and how. A figure of one side is the head's, unless its name begins with `base_`."""

    java: str | None = None  # The JDK's version.
    threads: int | None = None  # The number of benchmark threads.
    score: float | None = None  # As the harness would print it.
    unit: str | None = None  # The unit of both sides' scores.
    direction: Direction | None = None  # Which way a score is better.
    error: float | None = None  # Half of the score's 99.9% interval, or else the error that the harness printed.
    cv: float | None = None  # The coefficient of variation over the forks.
    forks: list[float] | None = None  # Each fork's score.
    step: float | None = None  # The value of the score's last printed digit.
    metrics: list[Metric] | None = None  # The secondary results that the harness printed.
    base_score: float | None = None  # The base's `score`.
    base_forks: list[float] | None = None  # The base's `forks`.
    base_metrics: list[Metric] | None = None  # The base's `metrics`.
    pairs: list[float] | None = None  # The change in time that each pair of forks showed.
    allocation: AllocatedBytes | None = None  # Bytes per operation.
    noise: Noise | None = None  # The sources of the variance.
    plan: Plan | None = None  # The schedule, turns and warm-up.
    control: ControlReport | None = None  # How much was run as JMH would.
    control_waiver: ControlWaiver | None = None  # Why it needed no control.
    jvm_flags: list[str] | None = None  # The effective flags.
    seconds: float | None = None  # The time spent measuring, with the pilot's.
    machine: Machine | None = None  # The shard's machine, if that is not the run's.


class _Verdict(CaseScores):
    """What the comparison of the sides concludes."""

    verdict: Verdict | None = None  # The worst verdict of the gated comparisons, or the reason why there is none.
    threshold: float | None = None  # The smallest change in time that counts, as a fraction.
    change: Interval | None = None  # The change in time per operation. 0.06 is 6% slower.
    confidence: float | None = None  # The confidence level of `change`.
    seconds_to_settle: float | None = None  # The budget that an inconclusive case would need.
    comparisons: list[Comparison] | None = None  # One for each metric, time first.
    reach: Reach | None = None  # What of the change reaches the case, unless all cases are measured.
    reached_by: list[str] | None = None  # The first few of the methods, classes and files that do.
    at_most: float | None = None  # The largest slowdown that an inconclusive or cleared case leaves possible.
    at_least: float | None = None  # The smallest slowdown of a head that was too slow to wait for.
    undecided: UndecidedReason | None = None  # Why the case is inconclusive or not measured.
    suspected: bool = False  # Whether something points to a slowdown that is neither confirmed nor refuted.
    accepted: bool = False  # Whether a maintainer has accepted that it is slower.
    status: Status = Status.FINE  # The exit status that the case calls for.

    @property
    def leading(self) -> Comparison | None:
        """The gated comparison that gave the case its verdict: time if it did, or else the one that changed most."""
        return max(
            (result for result in self.comparisons or [] if result.gated and result.verdict == self.verdict),
            key=lambda result: (result.metric == TIME, abs(result.change.estimate) if result.change else 0),
            default=None,
        )


class CaseReport(_Verdict):
    """One case in report.json: the parts above, written flat, and its diagnosis."""

    failure: Failure | str | None = None  # Why the case failed.
    base_failure: Failure | str | None = None  # Why the base alone failed.
    fails_in_base: bool = False  # Whether the base fails as well as the head.
    suspects: list[Suspect] | None = None  # The explanation's suspects, best first.
    explanation: Explanation | None = None  # Why the sides differ.
    instability: Instability | None = None  # Why one side's score varies.
    profiles: list[Profile] | None = None  # One for each mode of `profile`.
    hang: Hang | None = None  # The deadlock or stall behind the failure.
    locks: list[LockFinding] | None = None  # Potential deadlocks.

    @property
    def explanation_of_verdict(self) -> Explanation | None:
        """The explanation, unless it is of another metric than the one that gave the case its verdict."""
        leading, explanation = self.leading, self.explanation
        return None if leading and explanation and leading.metric != explanation.metric else explanation


class Fit(Struct, frozen=True, omit_defaults=True):
    """One side's growth. `costs` were measured at each size and `fitted` are the curve's, in nanoseconds."""

    exponent: float
    low: float
    high: float
    costs: list[float]
    fitted: list[float]
    shape: Shape | None = None
    fixed_nanos: float | None = None


class Growth(Struct, omit_defaults=True):
    """The growth of cost over cases that differ only in a size."""

    benchmark: str
    over: str  # The parameter that is the size.
    params: dict[str, str]  # The other parameters.
    mode: str
    sizes: list[float]
    head: Fit
    warnings: list[Notice]
    java: str | None = None
    threads: int | None = None
    base: Fit | None = None
    change: Interval | None = None  # The change in the exponent.
    verdict: Verdict | None = None


class Report(Struct, omit_defaults=True):
    """The whole of report.json. Its cases are in the order of the stored run."""

    schema: str
    kind: Kind
    diagnostic: bool
    version: str
    created: str
    finished: bool
    seconds: float
    sides: list[Side]
    warnings: list[Notice]
    cases: list[CaseReport]
    failure: Failure | str | None = None
    machine: Machine | None = None
    growth: list[Growth] = []
    shard: Shard | None = None
    culprit: str | None = None
    bisection: Bisection | None = None
    strict: bool = False
    unreached_changes: list[str] = []
    accepted: bool = False
    allows_undecided: bool = False
    examined_changes: int = 0  # The number of changes that benchmarks run, and that a case has examined.
    unexamined_changes: list[str] = []  # The others.
    changed_settings: list[str] = []
    settings_from: str | None = None
    change_coverage: ChangeCoverage | None = None
    spot_checks: int = 0  # The number of skipped cases that had a brief pair.
    status: Status = Status.FINE

    @property
    def has_nothing_in_common(self) -> bool:
        """Whether every case of a whole suite is on one side only. A case whose base failed is on both."""
        is_one_sided = all(case.verdict in {"added", "removed"} and not case.base_failure for case in self.cases)
        return bool(self.cases) and is_one_sided and self.shard is None

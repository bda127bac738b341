"""report.json. Scripts rely on these fields, so one may be added but never changed. None is left out."""

from typing import Literal

from msgspec import Struct

from benchwhy.model.bisection import Bisection
from benchwhy.model.deadlocks import Hang, LockFinding
from benchwhy.model.errors import Status
from benchwhy.model.findings import Explanation, Interval, Metric, Profile, Suspect
from benchwhy.model.metrics import TIME, Comparison, Verdict
from benchwhy.model.notices import Failure, Notice, notice
from benchwhy.model.run import Kind, Machine, Plan, Shard, Side

# The warnings of a case whose intervals rule nothing out.
_NO_EVIDENCE = {"no-control", "control-differs", "counters-shifted"}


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


class Allocation(Struct, frozen=True, omit_defaults=True):
    """Bytes allocated per operation. For one ref there is only the head. `change` is in bytes too."""

    head: float
    base: float | None = None
    change: Interval | None = None


class ControlReport(Struct, frozen=True, omit_defaults=True):
    """How much of JMH's own run of a fork was covered, in seconds of iterations.

    `changes` has the change in time that each control showed. A case whose pairs run as declared needs none.
    """

    seconds: float
    declared_seconds: float
    changes: list[float] = []


class CaseReport(Struct, omit_defaults=True):
    """What has no `base_` before it is the head's. `step` is the value of the last digit that a harness printed."""

    benchmark: str
    params: dict[str, str]
    mode: str
    warnings: list[Notice]
    java: str | None = None
    threads: int | None = None
    score: float | None = None
    unit: str | None = None
    direction: Literal["higher", "lower"] | None = None
    error: float | None = None
    cv: float | None = None
    forks: list[float] | None = None
    step: float | None = None
    metrics: list[Metric] | None = None
    base_score: float | None = None
    base_forks: list[float] | None = None
    base_metrics: list[Metric] | None = None
    verdict: Verdict | None = None
    threshold: float | None = None
    change: Interval | None = None
    confidence: float | None = None
    pairs: list[float] | None = None
    seconds_to_settle: float | None = None
    allocation: Allocation | None = None
    noise: Noise | None = None
    plan: Plan | None = None
    jvm_flags: list[str] | None = None
    seconds: float | None = None
    failure: Failure | str | None = None
    suspects: list[Suspect] | None = None
    explanation: Explanation | None = None
    profiles: list[Profile] | None = None
    hang: Hang | None = None
    locks: list[LockFinding] | None = None
    machine: Machine | None = None
    comparisons: list[Comparison] | None = None
    control: ControlReport | None = None
    base_failure: Failure | str | None = None

    @property
    def leading(self) -> Comparison | None:
        """The gated comparison that gave the case its verdict: time if it did, or else the one that changed most."""
        own = [each for each in self.comparisons or [] if each.gated and each.verdict == self.verdict]
        return max(
            own, key=lambda each: (each.metric == TIME, abs(each.change.estimate) if each.change else 0), default=None
        )

    @property
    def explanation_of_time(self) -> Explanation | None:
        """The explanation, which is about time, unless the case's verdict comes from another metric."""
        leading = self.leading
        return None if leading and leading.metric != TIME else self.explanation

    @property
    def may_be_slower(self) -> bool:
        """Whether the case is undecided, and its evidence leaves room for a gated metric to be past its threshold."""
        if self.verdict not in {"inconclusive", "not-measured"}:
            return False
        in_doubt = [each for each in self.comparisons or [] if each.gated and each.verdict == "inconclusive"]
        return (
            not in_doubt
            or any(warning.code in _NO_EVIDENCE for warning in self.warnings)
            or any(each.change is None or each.change.high > (each.threshold or 0) for each in in_doubt)
        )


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
    """Cases that differ only in the size `over`. `params` are their others, and `change` is the exponent's."""

    benchmark: str
    over: str
    params: dict[str, str]
    mode: str
    sizes: list[float]
    head: Fit
    warnings: list[Notice]
    java: str | None = None
    threads: int | None = None
    base: Fit | None = None
    change: Interval | None = None
    verdict: Verdict | None = None


class Report(Struct, omit_defaults=True):
    """The cases are in the order of the stored run."""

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

    @property
    def has_nothing_in_common(self) -> bool:
        """Whether every case is on one side only. One that the head has mended was on both, and a shard is a part."""
        is_one_sided = all(
            case.verdict in {"added", "removed"} and notice("base-failed") not in case.warnings for case in self.cases
        )
        return bool(self.cases) and is_one_sided and self.shard is None

    @property
    def status(self) -> Status:
        """The exit status that the findings call for."""
        verdicts = {case.verdict for case in self.cases} | {sweep.verdict for sweep in self.growth}
        if self.failure or "failed" in verdicts:
            return Status.FAILED
        if "slower" in verdicts:
            return Status.SLOWER
        if not self.finished:
            return Status.FAILED
        if self.has_nothing_in_common:
            return Status.BAD_INPUT
        return Status.IN_DOUBT if self.strict and any(case.may_be_slower for case in self.cases) else Status.FINE

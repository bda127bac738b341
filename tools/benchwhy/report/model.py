"""report.json. Scripts rely on these fields, so one may be added but never changed. None is left out."""

from typing import Literal

from msgspec import Struct

from benchwhy.analysis.growth import Shape
from benchwhy.analysis.noise import Noise
from benchwhy.analysis.verdict import Verdict
from benchwhy.bisection import Bisection
from benchwhy.deadlock.evidence import Hang, LockFinding
from benchwhy.errors import Status
from benchwhy.findings import Explanation, Interval, Metric, Profile, Suspect
from benchwhy.notices import Notice
from benchwhy.results import Kind, Machine, Plan, Shard, Side


class Allocation(Struct, frozen=True, omit_defaults=True):
    """Bytes allocated per operation. For one ref there is only the head. `change` is in bytes too."""

    head: float
    base: float | None = None
    change: Interval | None = None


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
    failure: str | None = None
    suspects: list[Suspect] | None = None
    explanation: Explanation | None = None
    profiles: list[Profile] | None = None
    hang: Hang | None = None
    locks: list[LockFinding] | None = None
    machine: Machine | None = None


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
    failure: str | None = None
    machine: Machine | None = None
    growth: list[Growth] = []
    shard: Shard | None = None
    culprit: str | None = None
    bisection: Bisection | None = None

    @property
    def status(self) -> Status:
        """The exit status that the findings call for."""
        verdicts = {case.verdict for case in self.cases} | {sweep.verdict for sweep in self.growth}
        if self.failure or "failed" in verdicts:
            return Status.FAILED
        return Status.SLOWER if "slower" in verdicts else Status.FINE

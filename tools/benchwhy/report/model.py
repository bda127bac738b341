"""report.json. Scripts rely on these fields, so one may be added but never changed. None is left out."""

from typing import Literal

from msgspec import Struct

from benchwhy.analysis.noise import Noise
from benchwhy.analysis.verdict import Verdict
from benchwhy.errors import Status
from benchwhy.findings import Explanation, Interval, Profile, Suspect
from benchwhy.notices import Notice
from benchwhy.results import Kind, Machine, Plan, Side


class Allocation(Struct, frozen=True, omit_defaults=True):
    """Bytes allocated per operation. For one ref there is only the head. `change` is in bytes too."""

    head: float
    base: float | None = None
    change: Interval | None = None


class CaseReport(Struct, omit_defaults=True):
    """`score`, `error`, `cv`, `forks` and `jvm_flags` are the head's."""

    benchmark: str
    params: dict[str, str]
    mode: str
    java: str
    warnings: list[Notice]
    threads: int | None = None
    score: float | None = None
    unit: str | None = None
    direction: Literal["higher", "lower"] | None = None
    error: float | None = None
    cv: float | None = None
    forks: list[float] | None = None
    base_score: float | None = None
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


class Report(Struct, omit_defaults=True):
    """The cases are in the order of the stored run."""

    schema: str
    kind: Kind
    diagnostic: bool
    version: str
    created: str
    finished: bool
    seconds: float
    machine: Machine
    sides: list[Side]
    warnings: list[Notice]
    cases: list[CaseReport]
    failure: str | None = None

    @property
    def status(self) -> Status:
        """The exit status that the findings call for."""
        verdicts = {case.verdict for case in self.cases}
        if self.failure or "failed" in verdicts:
            return Status.FAILED
        return Status.SLOWER if "slower" in verdicts else Status.FINE

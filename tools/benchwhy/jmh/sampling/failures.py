"""Which sides a failure belongs to. A fault that the base has too is not the change's."""

from benchwhy.config.measurement import MeasurementOptions
from benchwhy.jmh.driver.interface import Driver, ForkType
from benchwhy.jmh.sampling import declared_plans, fork_pair
from benchwhy.jmh.sampling.situation import Situation
from benchwhy.model.errors import FailureError
from benchwhy.model.evidence import Evidence
from benchwhy.model.notices import Failure
from benchwhy.model.plan import Reason


def is_of_base(failure: FailureError, driver: Driver[ForkType]) -> bool:
    """Tell whether it was the base of two sides that failed."""
    return failure.side == 0 and len(driver.launches) > 1


def was_killed(failure: FailureError) -> bool:
    """Tell whether a fork was ended from outside, as Linux ends one when the memory runs out."""
    return isinstance(failure.failure, Failure) and failure.failure.code == "killed-for-memory"


def record(failure: FailureError, evidence: Evidence, driver: Driver[ForkType], measuring: MeasurementOptions) -> None:
    """Record a failure, after trying the other side by itself."""

    def failure_alone(side: int) -> FailureError | None:
        alone = driver.only(side)
        plan = declared_plans.of(Situation.at_start(alone, measuring), Reason.ONE_SIDE)
        try:
            fork_pair.measure(alone, plan, len(evidence.trials))
        except FailureError as own:
            return own
        return None

    if not is_of_base(failure, driver):
        evidence.fail(failure)
        if len(driver.launches) > 1 and not _has_run_as_declared(evidence):
            evidence.fails_in_base = failure_alone(side=0) is not None
    elif head_failure := failure_alone(side=1):
        evidence.fail(head_failure)
        evidence.fails_in_base = True
    else:
        evidence.base_failure = failure.failure


def _has_run_as_declared(evidence: Evidence) -> bool:
    return bool(evidence.controls or (evidence.trials and evidence.plan and evidence.plan.is_declared))

"""What a stored run must satisfy besides its types. Each function yields the faults that it finds, as phrases."""

from collections.abc import Iterator, Sequence
from functools import cache

import msgspec

from benchwhy.model import units
from benchwhy.model.notices import Failure, Notice
from benchwhy.model.run import Case, ForkPair, ForkResult, GroupMember, Reading, Run
from benchwhy.text.messages import Messages

# No measurement comes near these, and products and ratios of numbers within them are still finite.
LARGEST, _LEAST_TOTAL = 1e100, 1e-30
_LARGEST_COUNT = 2**63
# The fields that are never negative, wherever they are. Differences of byte counts can be.
_UNSIGNED = {
    *("threads", "nanos_per_operation", "operations", "all_operations", "seconds", "pilot_seconds", "declared_seconds"),
    *("warmup_seconds", "turn_seconds", "turns", "warmup_iterations", "warmup_iteration_seconds", "gc_count", "pairs"),
    *("threshold", "step", "error", "place", "among", "fixed_pairs", "resumes", "cpus", "memory_bytes", "sides"),
}


def of_run(run: Run) -> Iterator[str]:
    """Yield the faults of what a run has besides its cases."""
    yield from of_numbers(msgspec.to_builtins(msgspec.structs.replace(run, cases=[])))
    yield from _of_notices([*run.notices, run.failure])
    if run.cases and not run.sides:
        yield "it has cases and no sides"
    if run.shard and not 1 <= run.shard.number <= run.shard.count <= 9999:
        yield f"there is no shard {run.shard.number} of {run.shard.count}"
    if (run.fixed_pairs or 0) > 10**6:
        yield f"fixed_pairs cannot be {run.fixed_pairs}"
    if run.bisection and not 0 <= run.bisection.case < len(run.cases):
        yield f"its bisection is of case {run.bisection.case}, which it does not have"


def of_case(case: Case, run: Run) -> Iterator[str]:
    """Yield the faults of one case."""
    yield from of_numbers(msgspec.to_builtins(case))
    if not 1 <= len(case.sides) <= 2 or max(case.sides) >= len(run.sides):
        yield f"its sides are {case.sides}, and the run has {len(run.sides)}"
    if case.unit_nanos not in units.NANOS.values():
        yield f"unit_nanos cannot be {case.unit_nanos}"
    if case.trials and case.readings:
        yield "it has both trials and readings"
    if any(len(trial.forks) != len(case.sides) for trial in case.trials):
        yield "a trial does not have one fork for each side"
    for trial in (*case.trials, *(control.trial for control in case.controls)):
        yield from _of_trial(trial, case)
    yield from _of_readings(case.readings, case)
    yield from _of_codes(case)


def of_numbers(value: object, field: str = "") -> Iterator[str]:
    """Yield the numbers in decoded JSON that no measurement can have given."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from of_numbers(item, name)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from of_numbers(item, field)
    elif isinstance(value, int | float):
        largest = _LARGEST_COUNT if isinstance(value, int) else LARGEST
        if abs(value) > largest or (value < 0 and field in _UNSIGNED):
            yield f"{field} cannot be {value}"


@cache
def _english() -> Messages:
    return Messages("en")


def _of_codes(case: Case) -> Iterator[str]:
    """A report has a sentence for each code that this version stores."""
    codes = [("reason", case.plan.reason)] if case.plan else []
    for profile in case.profiles:
        codes += [("mode", profile.mode), *(("file", role) for role in profile.files)]
        yield from _of_notices([*profile.warnings, profile.failure])
    for section, code in codes:
        if f"{section}.{code}" not in _english().sentences:
            yield f"this version knows no {section} '{code}'"
    yield from _of_notices([*case.notices, case.failure, case.base_failure])


def _of_notices(notices: Sequence[Notice | Failure | str | None]) -> Iterator[str]:
    for notice in (notice for notice in notices if isinstance(notice, Notice | Failure)):
        try:
            _english().warning(notice) if isinstance(notice, Notice) else _english().failure(notice)
        except (KeyError, ValueError):
            yield f"this version knows no {'warning' if isinstance(notice, Notice) else 'failure'} '{notice.code}' with such facts"


def _of_trial(trial: ForkPair, case: Case) -> Iterator[str]:
    if not 1 <= len(trial.forks) <= len(case.sides):
        yield "a control does not have one fork for each side"
    # Where the time of other programs is taken out, there is one role.
    is_corrected = len(trial.forks) > 1 and all(fork.preempted for fork in trial.forks)
    if is_corrected and any(len(fork.roles) > 1 for fork in trial.forks):
        yield "a fork has the preemption of one thread, and several roles"
    for fork in trial.forks:
        yield from _of_fork(fork)


def _of_fork(fork: ForkResult) -> Iterator[str]:
    if not fork.roles or not all(map(_was_timed, fork.roles)):
        yield "a fork has no threads, no time or no operations"
    lengths = {len(turns) for role in fork.roles for turns in (role.nanos, role.operations)}
    if len(lengths | ({len(fork.preempted)} if fork.preempted else set())) > 1:
        yield "the lists of a fork's turns differ in length"


def _was_timed(role: GroupMember) -> bool:
    return role.threads > 0 and min(sum(role.operations), sum(role.nanos)) > _LEAST_TOTAL and min(role.nanos) >= 0


def _of_readings(readings: Sequence[Reading], case: Case) -> Iterator[str]:
    if readings and len(readings) != (1 if case.only_in else len(case.sides)):
        yield "it does not have one reading for each side"
    for reading in readings:
        if reading.score is None and not reading.forks:
            yield "a reading has no score"
        if min([reading.score or 0, *reading.forks]) < 0:
            yield "a reading has a negative score"

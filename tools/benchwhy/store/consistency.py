"""The checks of a stored run that go beyond its types. Each function yields faults as translated phrases."""

from collections.abc import Iterator, Sequence
from functools import cache

import msgspec

from benchwhy.model import units
from benchwhy.model.case import Case
from benchwhy.model.measurements import ForkPair, GroupMember, Reading
from benchwhy.model.notices import Failure, Notice
from benchwhy.model.run import Run
from benchwhy.text.messages import Messages
from benchwhy.text.translation import translate

# No measurement comes near these, and products and ratios of numbers within them are still finite.
LARGEST = 1e100
_LEAST_TOTAL = 1e-30
_LARGEST_COUNT = 2**63
# The fields that are never negative, wherever they are. Differences of byte counts can be.
_UNSIGNED = {
    *("threads", "nanos_per_operation", "operations", "all_operations", "seconds", "pilot_seconds", "declared_seconds"),
    *("warmup_seconds", "turn_seconds", "turns", "warmup_iterations", "warmup_iteration_seconds", "gc_count", "pairs"),
    *("threshold", "step", "error", "place", "among", "fixed_pairs", "resumes", "cpus", "memory_bytes", "sides"),
}


def of_run(run: Run) -> Iterator[str]:
    """Yield the faults of a run, apart from those of its cases."""
    yield from of_numbers(msgspec.to_builtins(msgspec.structs.replace(run, cases=[])))
    yield from _of_notices([*run.notices, run.failure])
    if run.cases and not run.sides:
        yield translate("it has cases and no sides")
    if run.shard and not 1 <= run.shard.number <= run.shard.count <= 9999:
        yield translate("there is no shard {number} of {count}", number=run.shard.number, count=run.shard.count)
    if (run.fixed_pairs or 0) > 10**6:
        yield translate("{field} cannot be {value}", field="fixed_pairs", value=run.fixed_pairs)
    if run.bisection and not 0 <= run.bisection.case < len(run.cases):
        yield translate("its bisection is of case {case}, which it does not have", case=run.bisection.case)


def of_case(case: Case, run: Run) -> Iterator[str]:
    """Yield the faults of one case."""
    yield from of_numbers(msgspec.to_builtins(case))
    if not 1 <= len(case.spec.sides) <= 2 or max(case.spec.sides) >= len(run.sides):
        yield translate("its sides are {sides}, and the run has {count}", sides=case.spec.sides, count=len(run.sides))
    if case.evidence.unit_nanos not in units.NANOS.values():
        yield translate("{field} cannot be {value}", field="unit_nanos", value=case.evidence.unit_nanos)
    if case.evidence.trials and case.evidence.readings:
        yield translate("it has both trials and readings")
    if any(len(pair.forks) != len(case.spec.sides) for pair in case.evidence.trials):
        yield translate("a trial does not have one fork for each side")
    for pair in (*case.evidence.trials, *(control.trial for control in case.evidence.controls)):
        yield from _of_pair(pair, case)
    if any(min(overrun.base_nanos, overrun.head_nanos) <= _LEAST_TOTAL for overrun in case.evidence.overruns):
        yield translate("a fork has no threads, no time or no operations")
    yield from _of_readings(case.evidence.readings, case)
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
            yield translate("{field} cannot be {value}", field=field, value=value)


@cache
def _english() -> Messages:
    return Messages("en")


def _of_codes(case: Case) -> Iterator[str]:
    """Yield the stored codes for which reports have no sentence."""
    codes = [("reason", case.evidence.plan.reason)] if case.evidence.plan else []
    for profile in case.diagnosis.profiles:
        codes += [("mode", profile.mode), *(("file", role) for role in profile.files)]
        yield from _of_notices([*profile.warnings, profile.failure])
    for section, code in codes:
        if f"{section}.{code}" not in _english().sentences:
            yield translate("this version knows no {field} '{code}'", field=section, code=code)
    yield from _of_notices([*case.evidence.notices, case.evidence.failure, case.evidence.base_failure])


def _of_notices(notices: Sequence[Notice | Failure | str | None]) -> Iterator[str]:
    for notice in (notice for notice in notices if isinstance(notice, Notice | Failure)):
        try:
            _english().warning(notice) if isinstance(notice, Notice) else _english().failure(notice)
        except (KeyError, ValueError):
            if isinstance(notice, Notice):
                yield translate("this version knows no warning '{code}' with such facts", code=notice.code)
            else:
                yield translate("this version knows no failure '{code}' with such facts", code=notice.code)


def _of_pair(pair: ForkPair, case: Case) -> Iterator[str]:
    if not 1 <= len(pair.forks) <= len(case.spec.sides):
        yield translate("a control does not have one fork for each side")
    # The correction for preemption applies only to a fork with one group member.
    is_corrected = len(pair.forks) > 1 and all(fork.preempted for fork in pair.forks)
    if is_corrected and any(len(fork.roles) > 1 for fork in pair.forks):
        yield translate("a fork has the preemption of one thread, and several roles")
    for fork in pair.forks:
        if not fork.roles or not all(map(_was_timed, fork.roles)):
            yield translate("a fork has no threads, no time or no operations")
        lengths = {len(turns) for member in fork.roles for turns in (member.nanos, member.operations)}
        if len(lengths | ({len(fork.preempted)} if fork.preempted else set())) > 1:
            yield translate("the lists of a fork's turns differ in length")


def _was_timed(member: GroupMember) -> bool:
    return (
        member.threads > 0 and min(sum(member.operations), sum(member.nanos)) > _LEAST_TOTAL and min(member.nanos) >= 0
    )


def _of_readings(readings: Sequence[Reading], case: Case) -> Iterator[str]:
    if readings and len(readings) != (1 if case.spec.only_in else len(case.spec.sides)):
        yield translate("it does not have one reading for each side")
    for reading in readings:
        if reading.score is None and not reading.forks:
            yield translate("a reading has no score")
        if min([reading.score or 0, *reading.forks]) < 0:
            yield translate("a reading has a negative score")

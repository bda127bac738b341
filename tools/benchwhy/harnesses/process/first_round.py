"""The cases of a program, as its first round shows them."""

from collections.abc import Iterator

from msgspec import structs

from benchwhy.formats.result import Key, Result
from benchwhy.harnesses.process.interleaving import InterleavedRunner
from benchwhy.harnesses.process.process_list import MatchedCalls
from benchwhy.model.case import Allocation, CaseSpec, PrintedCase, Program
from benchwhy.model.evidence import Evidence
from benchwhy.model.reach import Impact


def one_sided(program: Program, group: MatchedCalls) -> PrintedCase:
    """Return the case for a program that only one side has, and that is therefore not run."""
    case = _whole(program)
    head = group.calls[-1]
    if head and head.failure:
        case.evidence.failure = head.failure
    else:
        case.spec = structs.replace(case.spec, only_in="head" if head else "base")
    return case


def printed(program: Program, runner: InterleavedRunner) -> Iterator[tuple[PrintedCase, Key | None]]:
    """Run the first round, and yield each case. One that can be measured comes with the key of its results."""
    first = runner.round(0)
    if first.failure:
        case = _whole(program)
        case.evidence.set_failures(first.failure, first.base_failure)
        case.evidence.hang = first.hang
        case.diagnosis.locks = first.locks
        yield case, None
        return
    base = runner.results(0)[0]
    head = runner.results(0)[-1]
    # A failure can lack the threads or the last part of the name that its result would have had.
    base_failures = (result.failure for result in base.values() if not result.reading)
    base_failure = first.base_failure or next(base_failures, None)
    for key, result in (base | head).items():
        if key not in head and not result.reading:
            continue
        case = _of_result(program, result)
        # A result that the head has stopped printing fails in its sampler.
        if key in base:
            yield case, key
            continue
        case.evidence.failure = result.failure
        if not base_failure:
            case.spec = structs.replace(case.spec, only_in="head")
        elif not result.failure:
            case.evidence.base_failure = base_failure
        yield case, None


def _whole(program: Program) -> PrintedCase:
    return _new_case(program, program.spec, program.as_case().evidence)


def _of_result(program: Program, result: Result) -> PrintedCase:
    spec = CaseSpec(result.benchmark, result.params, result.mode, program.spec.sides)
    return _new_case(program, spec, Evidence(threads=result.threads, notices=list(result.notices)))


def _new_case(program: Program, spec: CaseSpec, evidence: Evidence) -> PrintedCase:
    """Return a case with its program's reach and place."""
    return PrintedCase(spec, Impact(program.impact.reach), Allocation(place=program.allocation.place), evidence)

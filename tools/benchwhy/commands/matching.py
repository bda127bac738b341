"""Which result of the base belongs with which of the head."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from benchwhy.analysis import readings
from benchwhy.errors import UserError
from benchwhy.formats.result import Result
from benchwhy.notices import Notice, notice
from benchwhy.report import names
from benchwhy.results import Case

_FACTS = {"java": "jdk-differs", "vm": "jdk-differs", "flags": "flags-differ"}


def cases(base: Sequence[Result], head: Sequence[Result]) -> list[Case]:
    """Pair results by name, parameters, mode and threads, and then by as much of that as both sides tell.

    JMH's text has no threads, and drops packages. A side with several JDKs is paired JDK by JDK.
    """
    no_threads = not all(result.threads for result in (*base, *head) if result.reading)

    def loose(result: Result) -> object:
        return names.without_package(result.benchmark), result.key[1:3], 0 if no_threads else result.threads

    partners: dict[int, Result] = {}
    ways: list[Callable[[Result], object]] = [lambda result: (result.key, _jdk(result)), lambda result: result.key]
    if any(_is_shortened(result.benchmark) for result in (*base, *head)) or no_threads:
        ways.append(loose)
    for way in ways:
        taken = set(map(id, partners.values()))
        old = _unique([result for result in base if id(result) not in taken], way)
        new = _unique([result for result in head if id(result) not in partners], way)
        partners |= {id(new[key]): old[key] for key in new.keys() & old.keys()}
    if not partners and not any(result.failure for result in (*base, *head)):
        shown = "".join(f"\n  {side}: {_described(each[0])}" for side, each in (("base", base), ("head", head)) if each)
        raise UserError(f"The sides have no case with the same name, parameters, mode and threads. The first:{shown}")
    taken = set(map(id, partners.values()))
    pairs: list[list[Result | None]] = [[partners.get(id(result)), result] for result in head]
    pairs += [[result, None] for result in base if id(result) not in taken]
    return list(map(case_of, _with_failures(pairs)))


def _with_failures(pairs: Sequence[list[Result | None]]) -> list[list[Result | None]]:
    """Give a result that one side lacks the failure that explains its absence, if that side's files show one.

    A failure that has no case of its own name, and that explains others, is no case itself.
    """
    used = set()
    for side in (0, 1):
        failures = [each for pair in pairs if (each := pair[side]) and each.failure]
        for pair in pairs if failures else []:
            other = pair[1 - side] if pair[side] is None else None
            if other and other.reading and (cause := next((each for each in failures if _explains(each, other)), None)):
                pair[side] = replace(other, reading=None, failure=cause.failure)
                used.add(id(cause))
    return [
        pair for pair in pairs if all(pair) or not any(id(each) in used and not each.reading for each in pair if each)
    ]


def _explains(failure: Result, missing: Result) -> bool:
    """Go prints a failure without the number of CPUs, and a parent's failure ends its sub-benchmarks."""
    if failure.aborted is not None:
        return missing.benchmark.startswith(failure.aborted)
    is_named = f"{missing.benchmark}/".startswith(f"{failure.benchmark}/")
    return is_named and failure.reading is None and failure.params.items() <= missing.params.items()


def case_of(sides: Sequence[Result | None]) -> Case:
    """Make a case of each side's result. The base's is converted to the head's unit."""
    present = [result for result in sides if result]
    last = present[-1]
    case = Case(last.benchmark, last.params, last.mode, list(range(len(sides))), threads=last.threads)
    case.only_in = None if len(present) == len(sides) else "head" if sides[-1] else "base"
    case.failure = last.failure if case.only_in != "base" else None
    case.notices = list({each.code: each for result in present for each in result.notices}.values())
    if len(present) > 1 and present[0].failure and not case.failure:
        # A benchmark that the head has mended is no failure of the head's.
        case.only_in, present = "head", [last]
        case.notices.append(notice("base-failed"))
    if last.reading and all(result.reading for result in present):
        own = [readings.converted(result.reading, last.reading.unit) for result in present if result.reading]
        if None in own:
            units = " and ".join(result.reading.unit for result in present if result.reading)
            raise UserError(f"{last.benchmark} is measured in {units}, which cannot be converted.")
        case.readings = [reading for reading in own if reading]
    return case


def differences(compared: Sequence[Case]) -> Iterator[Notice]:
    """Yield, once each, what both sides tell about how they were measured, and tell differently."""
    said = set()
    for base, head in (case.readings for case in compared if len(case.readings) == 2):
        for fact in sorted(base.setup.keys() & head.setup.keys()):
            code = "jmh-changed" if fact == "jmh" else _FACTS.get(fact, "machine-differs")
            if base.setup[fact] != head.setup[fact] and code not in said:
                said.add(code)
                yield notice(code, base=base.setup[fact] or "-", head=head.setup[fact] or "-")


def _unique(results: Sequence[Result], way: Callable[[Result], object]) -> dict[object, Result]:
    groups: dict[object, list[Result]] = defaultdict(list)
    for result in results:
        groups[way(result)].append(result)
    return {key: group[0] for key, group in groups.items() if len(group) == 1}


def _jdk(result: Result) -> str:
    return result.reading.setup.get("java", "").removeprefix("1.").partition(".")[0] if result.reading else ""


def _is_shortened(name: str) -> bool:
    return name == names.without_package(name) or name[1:2] == "."


def _described(result: Result) -> str:
    details = [*(f"{name}={value}" for name, value in result.params.items()), result.mode]
    return f"{result.benchmark} ({', '.join(details + [f'threads: {result.threads}'] * bool(result.threads))})"

"""Which result of the base belongs with which of the head."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from msgspec import structs

from benchwhy.analysis import readings
from benchwhy.config.selection import CaseFilter
from benchwhy.formats import parameters
from benchwhy.formats.result import Result
from benchwhy.model.case import Case, CaseSpec, PrintedCase
from benchwhy.model.errors import UserError
from benchwhy.model.evidence import Evidence
from benchwhy.model.names import without_package
from benchwhy.model.notices import Notice, notice
from benchwhy.text.translation import translate

_WARNING_OF_FACT = {"java": "jdk-differs", "vm": "jdk-differs", "flags": "flags-differ"}
_GARBLED = re.compile(r"[?\ufffd]")


def pairs(base: Sequence[Result], head: Sequence[Result], wanted: CaseFilter) -> list[list[Result | None]]:
    """Return each selected result with its partner on the other side, base first."""

    def is_wanted(pair: Sequence[Result | None]) -> bool:
        return any(result and wanted(result.benchmark, result.params) for result in pair)

    partners = _partners(base, head)
    taken = set(map(id, partners.values()))
    all_pairs: list[list[Result | None]] = [[partners.get(id(result)), result] for result in head]
    all_pairs += [[result, None] for result in base if id(result) not in taken]
    # A crash in a benchmark that is not selected can be why a selected one is missing.
    kept = [pair for pair in all_pairs if is_wanted(pair) or any(side and side.aborted is not None for side in pair)]
    if not any(all(pair) or any(result and result.failure for result in pair) for pair in kept):
        firsts = [next(filter(None, side), None) for side in zip(*kept, strict=True)]
        sides = zip((translate("base"), translate("head")), firsts, strict=False)
        cases = "".join(f"\n  {side}: {_described(first)}" for side, first in sides if first)
        raise UserError(
            "The sides have no case with the same name, parameters, mode and threads. The first:{cases}", cases=cases
        )
    return list(filter(is_wanted, _with_failures(kept)))


def is_same(first: Result, second: Result) -> bool:
    """Tell whether two results are of one case, as far as both tell."""
    return bool(_partners([first], [second]))


def _partners(base: Sequence[Result], head: Sequence[Result]) -> dict[int, Result]:
    """Return the base's result for the id of each of the head's that has one.

    They are paired by name, parameters, mode and threads, and then by as much of that as both sides tell, where that
    leaves one result on each side. A side with several JDKs is paired JDK by JDK.
    """
    partners: dict[int, Result] = {}
    for key, allows in _keys([*base, *head]):
        taken = set(map(id, partners.values()))
        old = _unique([result for result in base if id(result) not in taken], key)
        new = _unique([result for result in head if id(result) not in partners], key)
        fitting = ((old[shared], new[shared]) for shared in new.keys() & old.keys())
        partners |= {id(second): first for first, second in fitting if allows(first, second)}
    return partners


def _keys(results: Sequence[Result]) -> Iterator[tuple[Callable[[Result], object], Callable[[Result, Result], bool]]]:
    """Yield keys from the strictest to the loosest, each with the test of whether two results may differ so much.

    JMH's text has no threads and drops packages. People cut class names and titles, and consoles garble letters.
    """
    has_threads = all(result.threads for result in results if result.reading)
    has_packages = has_threads and not any(_is_shortened(result.benchmark) for result in results)

    def key(name: Callable[[str], str], params: Callable[[Result], object]) -> Callable[[Result], object]:
        return lambda result: (name(result.benchmark), params(result), result.mode, has_threads and result.threads)

    def always(*_: Result) -> bool:
        return True

    def allows(first: Result, second: Result) -> bool:
        return _have_one_name(first, second) and _have_same_values(first, second)

    yield lambda result: (result.key, _jdk(result)), always
    yield lambda result: result.key, always
    yield lambda result: (result.printed_name or id(result), result.mode), always
    for name in (str,) if has_packages else (str, without_package, _method):
        for params in (lambda result: result.key[1], _values, _ascii_values):
            yield key(name, params), allows


def _method(name: str) -> str:
    return name.rpartition(".")[2]


def _values(result: Result) -> tuple[str, ...]:
    return tuple(value for _, value in parameters.comparable(result.params))


def _ascii_values(result: Result) -> tuple[str, ...]:
    return tuple(re.sub(r"[^ ->@-~]+", "?", value) for value in _values(result))


def _have_one_name(first: Result, second: Result) -> bool:
    """Tell whether two names are the same but for a package, or for a beginning that one of them lacks."""
    shorter, longer = sorted((without_package(result.benchmark) for result in (first, second)), key=len)
    return f".{longer}".endswith(f".{shorter.lstrip('.')}")


def _have_same_values(first: Result, second: Result) -> bool:
    """Tell whether parameters differ only where a table has lost their names, or a console their letters."""
    old, new = (dict(parameters.comparable(result.params)) for result in (first, second))
    is_named_alike = list(map(str.lower, old)) == list(map(str.lower, new))
    if not (is_named_alike or parameters.are_unnamed(old) or parameters.are_unnamed(new)):
        return False
    return all(a == b or _GARBLED.search(a + b) for a, b in zip(old.values(), new.values(), strict=True))


def _with_failures(pairs: Sequence[list[Result | None]]) -> list[list[Result | None]]:
    """Give a result that one side lacks the failure that explains its absence, if that side's files show one.

    A failure that has no case of its own name, and that explains others, is no case itself.
    """
    causes = set()
    for side in (0, 1):
        failures = [result for pair in pairs if (result := pair[side]) and result.failure]
        for pair in pairs if failures else []:
            other = pair[1 - side] if pair[side] is None else None
            if other and other.reading and (cause := _cause(other, failures)):
                pair[side] = replace(other, reading=None, failure=cause.failure)
                if not cause.reading:
                    causes.add(id(cause))
    return [pair for pair in pairs if all(pair) or causes.isdisjoint(map(id, pair))]


def _cause(missing: Result, failures: Sequence[Result]) -> Result | None:
    """Return the first failure that explains why a result is missing.

    Go prints a failure without the number of CPUs, and a parent's failure ends its sub-benchmarks.
    """

    def explains(failure: Result) -> bool:
        if failure.aborted is not None:
            return missing.benchmark.startswith(failure.aborted)
        is_named = f"{missing.benchmark}/".startswith(f"{failure.benchmark}/")
        return is_named and failure.reading is None and failure.params.items() <= missing.params.items()

    return next(filter(explains, failures), None)


def case_of(sides: Sequence[Result | None]) -> Case:
    """Make a case of each side's result. The base's is converted to the head's unit."""
    present = [result for result in sides if result]
    last = present[-1]
    # A table may have lost part of the name, or the names of the parameters.
    name = max((result.benchmark for result in reversed(present)), key=len)
    params = present[0].params if parameters.are_unnamed(last.params) else last.params
    spec = CaseSpec(name, params, last.mode, list(range(len(sides))))
    if len(present) < len(sides):
        spec = structs.replace(spec, only_in="head" if sides[-1] else "base")
    evidence = Evidence(threads=last.threads)
    evidence.failure = last.failure if spec.only_in != "base" else None
    evidence.notices = list({warning.code: warning for result in present for warning in result.notices}.values())
    if len(present) > 1 and present[0].failure and not evidence.failure:
        # A benchmark that the head has mended is no failure of the head's.
        spec = structs.replace(spec, only_in="head")
        evidence.base_failure = present[0].failure
        present = [last]
    elif len(present) > 1 and present[0].failure:
        evidence.fails_in_base = True
    if last.reading and all(result.reading for result in present):
        converted = [readings.converted(result.reading, last.reading.unit) for result in present if result.reading]
        if None in converted:
            base, head = (result.reading.unit for result in present if result.reading)
            raise UserError(
                "{name} is measured in {base} and {head}, which cannot be converted.",
                name=last.benchmark,
                base=base,
                head=head,
            )
        evidence.readings = [reading for reading in converted if reading]
    return PrintedCase(spec, evidence=evidence)


def differences(compared: Sequence[Case]) -> Iterator[Notice]:
    """Yield one warning for each way in which the sides' setups differ: JDK, flags, JMH or machine."""
    reported = set()
    for base, head in (case.evidence.readings for case in compared if len(case.evidence.readings) == 2):
        for fact in sorted(base.setup.keys() & head.setup.keys()):
            code = "jmh-changed" if fact == "jmh" else _WARNING_OF_FACT.get(fact, "machine-differs")
            if base.setup[fact] != head.setup[fact] and code not in reported:
                reported.add(code)
                yield notice(code, base=base.setup[fact] or "-", head=head.setup[fact] or "-")


def _unique(results: Sequence[Result], key_of: Callable[[Result], object]) -> dict[object, Result]:
    groups: dict[object, list[Result]] = defaultdict(list)
    for result in results:
        groups[key_of(result)].append(result)
    return {key: group[0] for key, group in groups.items() if len(group) == 1}


def _jdk(result: Result) -> str:
    return result.reading.setup.get("java", "").removeprefix("1.").partition(".")[0] if result.reading else ""


def _is_shortened(name: str) -> bool:
    return name == without_package(name) or name[1:2] == "."


def _described(result: Result) -> str:
    details = [*(f"{name}={value}" for name, value in result.params.items()), result.mode]
    if result.threads:
        details.append(translate("threads: {count}", count=result.threads))
    return f"{result.benchmark} ({', '.join(details)})"

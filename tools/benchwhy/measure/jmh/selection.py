"""From the user's selectors and parameters to cases."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import product

from benchwhy.errors import UserError, suggest
from benchwhy.measure.jmh.catalog import MODES, Benchmark, Catalog

MOST_CASES = 5000
_NAMES_SHOWN = 40
# What JMH lists for a @Param that has no values.
BLANK = "blank_blank_blank_2014"


@dataclass(frozen=True)
class Selection:
    """Which benchmarks, with which parameter values and in which modes. Empty means as declared.

    It narrows its `suite`, and its parameters win over that one's.
    """

    selectors: list[str] = field(default_factory=list)
    excludes: list[str] = field(default_factory=list)
    params: dict[str, list[str]] = field(default_factory=dict)
    modes: list[str] = field(default_factory=list)
    suite: "Selection | None" = None

    def wants_any(self, candidates: Sequence[str]) -> bool:
        """Tell whether the selectors match any of some names."""
        matched = not self.selectors or any(_matching(selector, candidates) for selector in self.selectors)
        return matched and (self.suite is None or self.suite.wants_any(candidates))


@dataclass(frozen=True)
class Choice:
    """A case, and how each side declares it; None on a side that lacks it."""

    name: str
    mode: str
    params: dict[str, str]
    declared: list[Benchmark | None]


def parse_params(assignments: Iterable[str]) -> dict[str, list[str]]:
    r"""Read NAME=VALUE,VALUE as JMH's -p does, except that `\,` is a comma within a value."""
    params: dict[str, list[str]] = {}
    for assignment in assignments:
        name, equals, values = assignment.partition("=")
        if not name or not equals:
            raise UserError(f"--param must look like NAME=VALUE or NAME=A,B, not '{assignment}'.")
        params.setdefault(name, []).extend(value.replace("\\,", ",") for value in re.split(r"(?<!\\),", values))
    return params


def names(catalogs: Sequence[Catalog], selection: Selection) -> list[str]:
    """Return the benchmarks that are selected."""
    every = names(catalogs, selection.suite) if selection.suite else _every(catalogs)
    chosen = set() if selection.selectors else set(every)
    for selector in selection.selectors:
        if not (found := _matching(selector, every)):
            raise _no_match(selector, every, " of the suite" if selection.suite else "")
        chosen.update(found)
    chosen.difference_update(*(_matching(selector, every) for selector in selection.excludes))
    if not chosen:
        raise UserError(f"No benchmark is left to measure. There are:{listing(every)}")
    return sorted(chosen)


def params(catalogs: Sequence[Catalog], selection: Selection) -> dict[str, list[str]]:
    """Return the values that replace the declared ones, and refuse a parameter that no selected benchmark has."""
    chosen = set(names(catalogs, selection))
    declared = (benchmark for catalog in catalogs for benchmark in catalog.benchmarks if benchmark.name in chosen)
    known = {name for benchmark in declared for name in benchmark.params or {}}
    if unknown := sorted(selection.params.keys() - known):
        raise UserError(f"No selected benchmark has a parameter '{unknown[0]}'. {suggest(unknown[0], known)}")
    return (params(catalogs, selection.suite) if selection.suite else {}) | selection.params


def choose(catalogs: Sequence[Catalog], selection: Selection) -> list[Choice]:
    """Return the selected cases of all sides."""
    chosen = set(names(catalogs, selection))
    declared = [[benchmark for benchmark in catalog.benchmarks if benchmark.name in chosen] for catalog in catalogs]
    selection = replace(selection, params=params(catalogs, selection))
    choices: dict[object, Choice] = {}
    for side, benchmarks in enumerate(declared):
        for benchmark in benchmarks:
            values = _values(benchmark, selection)
            if len(choices) + math.prod(map(len, values.values())) > MOST_CASES:
                raise UserError(f"That selects more than {MOST_CASES} cases. Narrow it with --benchmark or --param.")
            modes = selection.modes or [benchmark.mode]
            for mode, combination in product(MODES if "all" in modes else modes, product(*values.values())):
                given = dict(zip(values, combination, strict=True))
                blank = Choice(benchmark.name, mode, given, [None] * len(catalogs))
                choices.setdefault((benchmark.name, mode, *sorted(given.items())), blank).declared[side] = benchmark
    return sorted(choices.values(), key=lambda choice: (choice.name, MODES.index(choice.mode)))


def thresholds(catalogs: Sequence[Catalog], given: Mapping[str, float]) -> dict[str, float]:
    """Return the threshold of each benchmark that a selector matches. Of several, the narrowest wins."""
    every = _every(catalogs)
    matches = {selector: _matching(selector, every) for selector in given}
    if unknown := [selector for selector, found in matches.items() if not found]:
        raise UserError(f"The suite has a threshold for '{unknown[0]}'. {_no_match(unknown[0], every, '')}")
    widest_first = sorted(given, key=lambda selector: -len(matches[selector]))
    return {name: given[selector] for selector in widest_first for name in matches[selector]}


def listing(candidates: Sequence[str]) -> str:
    """Return names one to a line, for an error message."""
    more = [f"and {len(candidates) - _NAMES_SHOWN} more"] if len(candidates) > _NAMES_SHOWN else []
    return "".join(f"\n  {name}" for name in [*candidates[:_NAMES_SHOWN], *more]) or " none."


def _every(catalogs: Sequence[Catalog]) -> list[str]:
    return sorted({benchmark.name for catalog in catalogs for benchmark in catalog.benchmarks})


def _no_match(selector: str, every: Sequence[str], context: str) -> UserError:
    parts = [name.split(".")[-2:] for name in every]
    nearest = get_close_matches(selector, {word for part in parts for word in (*part, ".".join(part))}, n=1)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    return UserError(f"No benchmark{context} matches '{selector}'.{hint} There are:{listing(every)}")


def _matching(selector: str, every: Sequence[str]) -> list[str]:
    """A full name or Class.method means just that, though as a regex it would match longer names too."""
    dotted = re.sub(r"[$#](?=\w)", ".", selector)
    if exact := [name for name in every if "." in dotted and f".{name}".endswith(f".{dotted}")]:
        return exact
    try:
        return list(filter(re.compile(dotted).search, every))
    except re.error as error:
        raise UserError(f"'{selector}' is neither a benchmark's name nor a regular expression: {error}.") from error


def _values(benchmark: Benchmark, selection: Selection) -> dict[str, list[str]]:
    values = {name: selection.params.get(name, own) for name, own in sorted((benchmark.params or {}).items())}
    for name, given in values.items():
        if given in ([], [BLANK]):
            raise UserError(f"The parameter '{name}' of {benchmark.name} has no values. Pass --param {name}=VALUE.")
    return values

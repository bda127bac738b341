"""From the user's selectors and parameters to cases."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product

from benchwhy.errors import UserError, suggest
from benchwhy.measure.jmh.catalog import MODES, Benchmark, Catalog

MOST_CASES = 5000
_NAMES_SHOWN = 40
# What JMH lists for a @Param that has no values.
BLANK = "blank_blank_blank_2014"


@dataclass(frozen=True)
class Selection:
    """Which benchmarks, with which parameter values and in which modes. Empty means as declared."""

    selectors: list[str] = field(default_factory=list)
    excludes: list[str] = field(default_factory=list)
    params: dict[str, list[str]] = field(default_factory=dict)
    modes: list[str] = field(default_factory=list)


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
    every = sorted({benchmark.name for catalog in catalogs for benchmark in catalog.benchmarks})
    chosen = set() if selection.selectors else set(every)
    for selector in selection.selectors:
        if not (found := _matching(selector, every)):
            raise UserError(f"No benchmark matches '{selector}'. There are:{listing(every)}")
        chosen.update(found)
    chosen.difference_update(*(_matching(selector, every) for selector in selection.excludes))
    if not chosen:
        raise UserError(f"No benchmark is left to measure. There are:{listing(every)}")
    return sorted(chosen)


def choose(catalogs: Sequence[Catalog], selection: Selection) -> list[Choice]:
    """Return the selected cases of all sides."""
    chosen = set(names(catalogs, selection))
    declared = [[benchmark for benchmark in catalog.benchmarks if benchmark.name in chosen] for catalog in catalogs]
    known = {name for side in declared for benchmark in side for name in benchmark.params or {}}
    if unknown := sorted(selection.params.keys() - known):
        raise UserError(f"No selected benchmark has a parameter '{unknown[0]}'. {suggest(unknown[0], known)}")
    choices: dict[object, Choice] = {}
    for side, benchmarks in enumerate(declared):
        for benchmark in benchmarks:
            values = _values(benchmark, selection)
            if len(choices) + math.prod(map(len, values.values())) > MOST_CASES:
                raise UserError(f"That selects more than {MOST_CASES} cases. Narrow it with --benchmark or --param.")
            modes = selection.modes or [benchmark.mode]
            for mode, combination in product(MODES if "all" in modes else modes, product(*values.values())):
                params = dict(zip(values, combination, strict=True))
                blank = Choice(benchmark.name, mode, params, [None] * len(catalogs))
                choices.setdefault((benchmark.name, mode, *sorted(params.items())), blank).declared[side] = benchmark
    return sorted(choices.values(), key=lambda choice: (choice.name, MODES.index(choice.mode)))


def listing(candidates: Sequence[str]) -> str:
    """Return names one to a line, for an error message."""
    more = [f"and {len(candidates) - _NAMES_SHOWN} more"] if len(candidates) > _NAMES_SHOWN else []
    return "".join(f"\n  {name}" for name in [*candidates[:_NAMES_SHOWN], *more]) or " none."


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

"""Expanding the selected benchmarks of JMH's catalogs into cases."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import product

from benchwhy.config import selection
from benchwhy.config.selection import MOST_CASES, Selection
from benchwhy.config.suite_names import Declared
from benchwhy.jmh.driver.catalog import Benchmark, Catalog
from benchwhy.model.errors import UserError
from benchwhy.model.units import MODES
from benchwhy.system import secrets

# What JMH lists for a @Param that has no values.
BLANK = "blank_blank_blank_2014"


@dataclass(frozen=True)
class SelectedCase:
    """A case, and how each side declares it; None on a side that lacks it. The base may have `base_params`."""

    name: str
    mode: str
    params: dict[str, str]
    declared: list[Benchmark | None]
    base_params: dict[str, str] | None = None

    def params_of(self, side: int) -> dict[str, str]:
        """Return the values with which a side runs."""
        return self.params if side or self.base_params is None else self.base_params

    @property
    def blank_param(self) -> str | None:
        """The first parameter that has no value, which keeps the case from running."""
        return next((name for name, value in self.params.items() if value == BLANK), None)

    @property
    def given_params(self) -> dict[str, str]:
        """The parameters that have a value."""
        return {name: value for name, value in self.params.items() if value != BLANK}


def names(catalogs: Sequence[Catalog]) -> list[str]:
    """Return every benchmark of any side."""
    return sorted({benchmark.name for catalog in catalogs for benchmark in catalog.benchmarks})


def params(catalogs: Sequence[Catalog], wanted: Selection) -> dict[str, list[str]]:
    """Return the selection's @Param values, which replace the declared ones."""
    return selection.params(declared(catalogs, wanted), wanted)


def declared(catalogs: Sequence[Catalog], wanted: Selection) -> Declared:
    """Return each benchmark with every value that its declaration, the suite or the user gives its parameters."""
    given = [wanted.params, wanted.suite.params if wanted.suite else {}]

    def values_of(benchmark: Benchmark) -> dict[str, set[str]]:
        own = benchmark.params or {}
        return {name: {value for params in (own, *given) for value in params.get(name, ())} for name in own}

    return [(benchmark.name, values_of(benchmark)) for catalog in catalogs for benchmark in catalog.benchmarks]


def expand(
    catalogs: Sequence[Catalog], selected: Set[str], overrides: Mapping[str, list[str]], given_modes: Sequence[str]
) -> list[SelectedCase]:
    """Return the cases of some benchmarks. One that both sides have gets the head's values and modes on both."""
    declared = [[benchmark for benchmark in catalog.benchmarks if benchmark.name in selected] for catalog in catalogs]
    cases: dict[object, SelectedCase] = {}
    for side, benchmarks in enumerate(declared):
        for benchmark, declaration in _with_declarations(benchmarks, declared[-1]):
            values = _values(declaration, overrides)
            _check_count(math.prod(map(len, values.values())))
            modes = given_modes or [declaration.mode]
            for mode, combination in product(MODES if "all" in modes else modes, product(*values.values())):
                given = dict(zip(values, combination, strict=True))
                new_case = SelectedCase(benchmark.name, mode, given, [None] * len(catalogs))
                cases.setdefault((benchmark.name, mode, *sorted(given.items())), new_case).declared[side] = benchmark
                _check_count(len(cases))
    return sorted(cases.values(), key=lambda case: (case.name, MODES.index(case.mode)))


def check_any_can_run(selected: Sequence[SelectedCase]) -> None:
    """Refuse a selection in which every case lacks the value of a parameter."""
    if selected and all(case.blank_param for case in selected):
        raise UserError(
            "The parameter '{name}' of {benchmark} has no values. Pass --param {name}=VALUE.",
            name=selected[0].blank_param,
            benchmark=selected[0].name,
        )


def _check_count(count: int) -> None:
    if count > MOST_CASES:
        raise UserError("That selects more than {most} cases. Narrow it with --benchmark or --param.", most=MOST_CASES)


def _with_declarations(side: Sequence[Benchmark], head: Sequence[Benchmark]) -> Iterator[tuple[Benchmark, Benchmark]]:
    """Yield each benchmark of a side with the declaration whose values and mode it is run with.

    That is the head's, unless the parameters have other names there, so that no value means the same on both sides.
    """
    in_head: dict[str, list[Benchmark]] = defaultdict(list)
    for benchmark in head:
        in_head[benchmark.name].append(benchmark)
    modes = {(benchmark.name, benchmark.mode) for benchmark in side}
    for benchmark in side:
        param_names = set(benchmark.params or {})
        declarations = [other for other in in_head[benchmark.name] if set(other.params or {}) == param_names]
        for declaration in declarations or [benchmark]:
            if declaration.mode == benchmark.mode or (declaration.name, declaration.mode) not in modes:
                yield benchmark, declaration


def _values(benchmark: Benchmark, overrides: Mapping[str, list[str]]) -> dict[str, list[str]]:
    values = {name: overrides.get(name, declared) for name, declared in sorted((benchmark.params or {}).items())}
    for name, given in values.items():
        secrets.declare_param(benchmark.name, name, (benchmark.params or {})[name], given)
    return {name: given or [BLANK] for name, given in values.items()}

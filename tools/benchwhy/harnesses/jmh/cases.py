"""From JMH's catalogs and a selection to cases."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from benchwhy.config import selection
from benchwhy.config.selection import MOST_CASES, Selection
from benchwhy.harnesses.jmh.catalog import Benchmark, Catalog
from benchwhy.model.errors import UserError
from benchwhy.model.units import MODES

# What JMH lists for a @Param that has no values.
BLANK = "blank_blank_blank_2014"
_TOO_MANY = f"That selects more than {MOST_CASES} cases. Narrow it with --benchmark or --param."


@dataclass(frozen=True)
class SelectedCase:
    """A case, and how each side declares it; None on a side that lacks it."""

    name: str
    mode: str
    params: dict[str, str]
    declared: list[Benchmark | None]


def names(catalogs: Sequence[Catalog]) -> list[str]:
    """Return every benchmark of any side."""
    return sorted({benchmark.name for catalog in catalogs for benchmark in catalog.benchmarks})


def params(catalogs: Sequence[Catalog], wanted: Selection) -> dict[str, list[str]]:
    """Return the values that replace the declared ones."""
    return selection.params([(each.name, each.params or {}) for side in catalogs for each in side.benchmarks], wanted)


def choose(catalogs: Sequence[Catalog], wanted: Selection) -> list[SelectedCase]:
    """Return the selected cases of all sides. A benchmark that both have gets the head's values and modes on both."""
    chosen, replaced = set(selection.names(names(catalogs), wanted)), params(catalogs, wanted)
    declared = [[benchmark for benchmark in catalog.benchmarks if benchmark.name in chosen] for catalog in catalogs]
    choices: dict[object, SelectedCase] = {}
    for side, benchmarks in enumerate(declared):
        for benchmark, model in _with_models(benchmarks, declared[-1]):
            values = _values(model, replaced)
            if math.prod(map(len, values.values())) > MOST_CASES:
                raise UserError(_TOO_MANY)
            modes = wanted.modes or [model.mode]
            for mode, combination in product(MODES if "all" in modes else modes, product(*values.values())):
                given = dict(zip(values, combination, strict=True))
                blank = SelectedCase(benchmark.name, mode, given, [None] * len(catalogs))
                choices.setdefault((benchmark.name, mode, *sorted(given.items())), blank).declared[side] = benchmark
                if len(choices) > MOST_CASES:
                    raise UserError(_TOO_MANY)
    return sorted(choices.values(), key=lambda choice: (choice.name, MODES.index(choice.mode)))


def _with_models(side: Sequence[Benchmark], head: Sequence[Benchmark]) -> Iterator[tuple[Benchmark, Benchmark]]:
    """Yield each benchmark of a side with the declaration whose values and mode it is run with.

    That is the head's, unless the parameters have other names there, so that no value means the same on both sides.
    """
    in_head: dict[str, list[Benchmark]] = defaultdict(list)
    for benchmark in head:
        in_head[benchmark.name].append(benchmark)
    modes = {(benchmark.name, benchmark.mode) for benchmark in side}
    for benchmark in side:
        models = [each for each in in_head[benchmark.name] if set(each.params or {}) == set(benchmark.params or {})]
        for model in models or [benchmark]:
            if model.mode == benchmark.mode or (model.name, model.mode) not in modes:
                yield benchmark, model


def _values(benchmark: Benchmark, replaced: Mapping[str, list[str]]) -> dict[str, list[str]]:
    values = {name: replaced.get(name, own) for name, own in sorted((benchmark.params or {}).items())}
    for name, given in values.items():
        if given in ([], [BLANK]):
            raise UserError(
                "The parameter '{name}' of {other_name} has no values. Pass --param {name}=VALUE.",
                name=name,
                other_name=benchmark.name,
            )
    return values

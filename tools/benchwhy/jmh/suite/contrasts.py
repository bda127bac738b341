"""Cases whose base runs another method than their head, or other values of its parameters."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from benchwhy.config import selection
from benchwhy.config.refs import Variant
from benchwhy.jmh.driver.catalog import Benchmark, Catalog
from benchwhy.jmh.suite.cases import SelectedCase
from benchwhy.model.errors import UserError
from benchwhy.text.translation import suggest


def of(
    selected: Sequence[SelectedCase], catalog: Catalog, variants: Sequence[Variant], given: Mapping[str, list[str]]
) -> Iterator[SelectedCase]:
    """Yield the head's cases, each with its base from a catalog. `given` has the values of --param."""
    base, head = variants
    name = base.benchmark and one_named(base.benchmark, catalog)
    for case in selected:
        own = case.declared[-1]
        if own is None or not head.params.keys() <= case.params.keys():
            continue
        declared = [each for each in catalog.benchmarks if each.name == (name or own.name)]
        if declared:
            other = next((each for each in declared if each.mode == case.mode), declared[0])
            params = _base_params(other, case, variants, given)
            yield replace(case, declared=[structs.replace(other, mode=case.mode), own], base_params=params)


def one_named(selector: str, catalog: Catalog) -> str:
    """Return the one benchmark that a selector matches. A method's whole name wins over those that contain it."""
    names = sorted({benchmark.name for benchmark in catalog.benchmarks})
    matches = [name for name in names if name.endswith(f".{selector}")] or selection.matching(selector, names)
    if not matches:
        raise selection.no_match(selector, names)
    if len(matches) > 1:
        raise UserError(
            "'{selector}' must name one benchmark, and matches these:{names}",
            selector=selector,
            names=selection.listing(matches),
        )
    return matches[0]


def _base_params(
    benchmark: Benchmark, case: SelectedCase, variants: Sequence[Variant], given: Mapping[str, list[str]]
) -> dict[str, str]:
    """Return the base's values: its own, or else the head's, or else the only one that there is."""
    base, head = variants
    declared = benchmark.params or {}
    for name in base.params.keys() - declared.keys():
        hint = suggest(name, declared)
        raise UserError("{benchmark} has no parameter '{name}'. {hint}", benchmark=benchmark.name, name=name, hint=hint)
    for name in (base.params.keys() ^ head.params.keys()) & declared.keys() & case.params.keys():
        raise UserError("Give '{name}' a value with both --base-param and --head-param.", name=name)
    values = {name: given.get(name, own) for name, own in declared.items()}
    values |= {name: [value] for name, value in (case.params | base.params).items() if name in declared}
    for name in (name for name, each in values.items() if len(each) != 1):
        raise UserError(
            "Only {benchmark} has the parameter '{name}'. Give it one value with --base-param.",
            benchmark=benchmark.name,
            name=name,
        )
    return {name: each[0] for name, each in sorted(values.items())}

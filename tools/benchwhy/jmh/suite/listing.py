"""The selected JMH benchmarks, as `list` shows them."""

from collections import defaultdict
from collections.abc import Sequence

from benchwhy.jmh.driver.catalog import Catalog
from benchwhy.jmh.suite import cases
from benchwhy.jmh.suite.case_list import CaseList
from benchwhy.system import secrets


def lines(catalogs: Sequence[Catalog], selected: CaseList) -> list[str]:
    """Return a line for each selected benchmark and its modes, and an indented one for each parameter."""
    by_name = defaultdict(list)
    for benchmark in (benchmark for catalog in catalogs for benchmark in catalog.benchmarks):
        by_name[benchmark.name].append(benchmark)
    listed = []
    for name in selected.names():
        declared = by_name[name]
        modes = dict.fromkeys(benchmark.mode for benchmark in declared)
        listed.append(f"{name}  ({', '.join(modes)})")
        for param, values in sorted((declared[0].params or {}).items()):
            shown = (value for value in selected.overrides.get(param, values) if value != cases.BLANK)
            listed.append(f"    {param} = {', '.join(shown)}")
    return list(map(secrets.redact_name, listed))

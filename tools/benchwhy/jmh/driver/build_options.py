"""JMH's options from a build script or a launcher. They count as declared, in place of annotations."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

from msgspec.structs import replace

from benchwhy.config import jmh_options, selection
from benchwhy.config.jmh_options import JmhOptions
from benchwhy.jmh.build.builder import ModuleRecord
from benchwhy.jmh.driver.catalog import Benchmark, Catalog
from benchwhy.jmh.driver.launchers import Answer, Launchers
from benchwhy.model.errors import UserError

_COUNTS_AND_TIMES = ("warmup_count", "warmup_seconds", "measure_count", "measure_seconds")


def parse(module: ModuleRecord) -> JmhOptions:
    """Return a module's options."""
    try:
        return jmh_options.parse(list(_respelled(module.options)))
    except UserError as error:
        raise UserError("The build script of '{module}': {error}", module=module.folder, error=error) from error


def of_launcher(answer: Answer) -> JmhOptions:
    """Return a launcher's options, apart from its flags and parameters."""
    return jmh_options.parse(jmh_options.honoured(list(_respelled(answer.options))))


def applied(catalog: Catalog, built: JmhOptions, launchers: Launchers) -> Catalog:
    """Return a catalog with the modes, parameters and iterations of the script, and then of the launchers."""
    benchmarks: dict[tuple[str, str], Benchmark] = {}
    given = selection.parse_params(built.params)
    for declared in catalog.benchmarks:
        variants = list(_applied(declared, built, given))
        if answer := launchers.by_benchmark.get(declared.name):
            variants = [each for old in variants for each in _applied(old, of_launcher(answer), answer.params)]
        benchmarks |= {(each.name, each.mode): each for each in variants}
    return replace(catalog, benchmarks=list(benchmarks.values()))


def left_out(catalog: Catalog, built: JmhOptions) -> set[str]:
    """Return the benchmarks that the script's patterns leave out, unless that is all of them."""
    names = {benchmark.name for benchmark in catalog.benchmarks}
    with suppress(re.error):  # Java has forms that Python lacks.
        included = {name for name in names for pattern in built.includes or [""] if re.search(pattern, name)}
        kept = {name for name in included if not any(re.search(pattern, name) for pattern in built.excludes)}
        return names - kept if kept else set()
    return set()


def _respelled(words: Sequence[str]) -> Iterator[str]:
    """Yield the words with JMH's rarer spellings in their usual form: `2 seconds`, a warm-up of 0, and -1 threads."""
    for flag, word in pairwise(["", *words]):
        if flag in {"-w", "-r"} and (match := re.fullmatch(r"(\d+) *(ns|us|ms|s|m|hr)[a-z]*", word.lower())):
            yield max(match[1], "1", key=int) + (match[2] if int(match[1]) else "ms")
        else:
            yield "max" if (flag, word) == ("-t", "-1") else word


def _applied(benchmark: Benchmark, built: JmhOptions, given: Mapping[str, list[str]]) -> Iterator[Benchmark]:
    params = benchmark.params and {name: given.get(name, values) for name, values in benchmark.params.items()}
    changes = {name: value for name in _COUNTS_AND_TIMES if (value := getattr(built, name)) is not None}
    return (replace(benchmark, mode=mode, params=params, **changes) for mode in built.modes or [benchmark.mode])

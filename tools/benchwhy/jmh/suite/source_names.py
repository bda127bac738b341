"""The benchmarks and parameters that a JMH project's sources declare."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from benchwhy.config import selection
from benchwhy.jmh.build import source_scan

_TEXT = r'"(?:\\.|[^"\\])*"'
# A field's name is the last word before its type in Kotlin and Scala, and before its value or its end in Java.
_PARAM = re.compile(rf'@(?:[\w.]+\.)?Param\b\s*(?P<values>\((?:{_TEXT}|[^")])*\))?[^;=:]*?(?P<name>\w+)\s*[;=:]')


class JmhSourceNames:
    """The names in a checkout, which is read only when it is asked. `of_sides` are those in the sides' sources."""

    def __init__(self, checkout: Path, of_sides: Sequence[str] = ()) -> None:
        self._checkout = checkout
        self._of_sides = of_sides

    def has_benchmark(self, selector: str) -> bool:
        """Tell whether a selector matches a benchmark of the checkout, or of a side."""
        return bool(selection.matching(selector, self._of_sides) or selection.matching(selector, self._benchmarks))

    def is_newer(self, selector: str) -> bool:
        """Tell whether a selector matches a benchmark of the checkout, and none of any side."""
        return not selection.matching(selector, self._of_sides) and self.has_benchmark(selector)

    def has_param(self, name: str) -> bool:
        """Tell whether the checkout has a parameter."""
        return name in self._params

    def has_value(self, name: str, value: str) -> bool:
        """Tell whether the checkout has a value for a parameter. One that lists none, as for an enum, may have any."""
        return any(
            f'"{value}"' in values or self._may_be_constant(value, values) for values in self._params.get(name, ())
        )

    def _may_be_constant(self, value: str, values: str) -> bool:
        if '"' in values:
            return False
        word = re.compile(rb"\b%b\b" % re.escape(value.encode()))
        return any(word.search(file.read_bytes()) for file in source_scan.source_files(self._checkout))

    @cached_property
    def _benchmarks(self) -> list[str]:
        return [name for names in source_scan.benchmark_names(self._checkout).values() for name in names]

    @cached_property
    def _params(self) -> dict[str, list[str]]:
        """The arguments of each @Param, by its field's name."""
        found: dict[str, list[str]] = {}
        for file in source_scan.source_files(self._checkout):
            source = file.read_bytes()
            if source_scan.uses_jmh(source):
                for match in _PARAM.finditer(source.decode(errors="replace")):
                    found.setdefault(match["name"], []).append(match["values"] or "")
        return found

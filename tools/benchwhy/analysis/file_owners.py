"""Which case wrote a file of figures, as far as the file's path and its fields tell."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import PurePath

from benchwhy.formats import parameters
from benchwhy.formats.result import Result

_WORD = re.compile(r"(?:[A-Z]+(?![a-z])|[A-Z]?[a-z]+)\d*")
_IN_ANY_CLASS = frozenset({"bench", "benchmark", "benchmarks"})
# A shorter number in a file's name is more likely to count forks or calls than to be a parameter's value.
_COUNTER = re.compile(r"\d{0,2}")


@dataclass(frozen=True)
class Clues:
    """A file's JSON, and its path. `shared_parts` are the parts of that path that all such files have."""

    path: PurePath
    shared_parts: Sequence[str]
    document: object

    @cached_property
    def fields(self) -> list[tuple[str, object]]:
        """Each key of its objects, at any depth, with a plain value."""
        return list(_fields(self.document))

    @cached_property
    def label(self) -> str:
        """The texts that may name a benchmark."""
        own_parts = (part for part in self.path.parts if part not in self.shared_parts)
        return "/".join([*own_parts, *(value for _, value in self.fields if isinstance(value, str))])


def of(clues: Clues, results: Sequence[Result]) -> list[Result]:
    """Return the results that a file fits best. There are several if nothing in it tells them apart."""
    fits = [_fit(clues, result) for result in results]
    best = max(fits, default=None)
    return [result for result, fit in zip(results, fits, strict=True) if fit == best]


def _fit(clues: Clues, result: Result) -> tuple[int, ...]:
    """Return the signs that a file is a case's, the weightiest first. `source-sink-7` names `sourceSink`."""
    class_name, method = ["", *result.benchmark.split(".")][-2:]
    named = len(_words(method) & _words(clues.label))
    unnamed = len(_words(method)) - named if named else 0
    hints = (_words(class_name) | _words(method)) & (_words(clues.label) | _words(str(clues.path))) - _IN_ANY_CLASS
    given = sum(_gives(clues, name, value) for name, value in result.params.items())
    mentioned = sum(_mentions(clues, value) for value in result.params.values() if not _COUNTER.fullmatch(value))
    return named, -unnamed, len(hints), given, mentioned


def _gives(clues: Clues, name: str, value: str) -> bool:
    """Tell whether a parameter has its value in the label, or in a field with all the words of its name."""
    wanted = parameters.comparable({name: value})
    fields = (field for key, field in clues.fields if _words(name) <= _words(key))
    is_in_field = any(parameters.comparable({name: str(field)}) == wanted for field in fields)
    return is_in_field or any(_mentions(clues, f"{name}{sign}{value}") for sign in ("=", "-", "_", ""))


def _mentions(clues: Clues, text: str) -> bool:
    return re.search(rf"(?i)(?<![^\W_]){re.escape(text)}(?![^\W_])", clues.label) is not None


@cache
def _words(text: str) -> frozenset[str]:
    return frozenset(map(str.lower, _WORD.findall(text)))


def _fields(document: object) -> Iterator[tuple[str, object]]:
    for key, value in document.items() if isinstance(document, Mapping) else ():
        if isinstance(value, Mapping):
            yield from _fields(value)
        elif not isinstance(value, list):
            yield key, value

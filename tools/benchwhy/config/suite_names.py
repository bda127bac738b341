"""Telling a typing mistake in a suite from a name that the measured builds merely lack."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from benchwhy.config import combinations, selection
from benchwhy.config.combinations import Combination
from benchwhy.config.selection import Selection
from benchwhy.model.errors import UserError
from benchwhy.system import secrets
from benchwhy.text.translation import suggest, translate

# Benchmarks, each with the values of its parameters. A name may occur several times.
Declared = Sequence[tuple[str, Mapping[str, Collection[str]]]]


class SourceNames(Protocol):
    """What a project's sources tell of its benchmarks, without a build."""

    def has_benchmark(self, selector: str, /) -> bool:
        """Tell whether a selector matches a benchmark of the checkout, or of a side."""

    def is_newer(self, selector: str, /) -> bool:
        """Tell whether a selector matches a benchmark of the checkout, and none of any side."""

    def has_param(self, name: str, /) -> bool:
        """Tell whether the checkout has a parameter."""

    def has_value(self, name: str, value: str, /) -> bool:
        """Tell whether the checkout has a value for a parameter."""


def of_cases(cases: Iterable[tuple[str, Mapping[str, str]]]) -> Declared:
    """Return cases as declarations that have one value for each parameter."""
    return [(name, {param: [value] for param, value in params.items()}) for name, params in cases]


def without_newer(wanted: Selection, declared: Declared, sources: SourceNames) -> Selection | None:
    """Return a selection whose suite lacks what only the checkout has, or None if that is all of its benchmarks."""
    suite = wanted.suite
    if suite is None:
        return wanted
    names = sorted({name for name, _ in declared})
    # The modules that a narrower selection does not need are not built.
    is_excused = sources.has_benchmark if wanted.selectors else sources.is_newer
    absent = (each for each in suite.selectors if not selection.matching(each, names))
    excused = {each for each in absent if each in suite.withdrawn or is_excused(each)}
    selectors = [each for each in suite.selectors if each not in excused]
    if suite.selectors and not selectors:
        return wanted if wanted.selectors else None
    chosen = set(selection.names(names, replace(suite, selectors=selectors))) if suite.params else set()
    known = {param for name, params in declared if name in chosen for param in params}
    params = {name: values for name, values in suite.params.items() if name in known or not sources.has_param(name)}
    return replace(wanted, suite=replace(suite, selectors=selectors, params=params))


def check_excludes(excludes: Iterable[str], declared: Declared, sources: SourceNames, *, is_whole: bool = True) -> None:
    """Refuse an exclusion that matches nothing. Unless `declared` `is_whole`, it may lack what was excluded."""
    names = sorted({name for name, _ in declared})
    for text in excludes:
        if selection.excluded_names(text, names):
            continue
        combination = combinations.parse(text)
        fault: UserError | str | None
        if combination is None:
            fault = None if sources.has_benchmark(text) else selection.no_match(text, names)
        else:
            fault = _fault_of(combination, declared, sources, is_whole=is_whole)
        if fault:
            raise UserError("The suite excludes '{text}', which matches nothing. {fault}", text=text, fault=fault)


def _fault_of(
    combination: Combination, declared: Declared, sources: SourceNames, *, is_whole: bool
) -> UserError | str | None:
    """Return why a combination matches nothing, or None if it matches or may match in the checkout."""
    names = sorted({name for name, _ in declared})
    matched = set(selection.matching(combination.selector, names))
    candidates = [params for name, params in declared if name in matched]
    wanted = combination.values.items()
    if any(all(value in params.get(name, ()) for name, value in wanted) for params in candidates):
        return None
    if combination.selector and not matched and not sources.has_benchmark(combination.selector):
        return selection.no_match(combination.selector, names)
    is_partly_new = False
    for name, value in wanted:
        known = {each for params in candidates for each in params.get(name, ())}
        if value in known:
            continue
        is_partly_new = True
        if not known and not sources.has_param(name):
            hint = suggest(name, (param for params in candidates for param in params))
            return translate("There is no parameter '{name}'. {hint}", name=name, hint=hint)
        if not sources.has_value(name, value):
            hint = suggest(value, (secrets.redact_param(name, each) for each in known))
            return translate("The parameter '{name}' has no such value. {hint}", name=name, hint=hint)
    if is_partly_new or not is_whole:
        return None
    return translate("No benchmark has these values together.")

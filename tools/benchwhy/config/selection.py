"""Which benchmarks and parameter values the user selects."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from benchwhy.model.errors import UserError
from benchwhy.text.translation import suggest

MOST_CASES = 5000
_NAMES_SHOWN = 40

# Tells whether the benchmark with these parameters is selected.
Wanted = Callable[[str, Mapping[str, str]], bool]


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

    @property
    def all_params(self) -> dict[str, list[str]]:
        """The suite's parameters, with these laid over them."""
        return (self.suite.params if self.suite else {}) | self.params

    def wants_any(self, candidates: Sequence[str]) -> bool:
        """Tell whether the selectors match any of some names."""
        matched = not self.selectors or any(_matching(selector, candidates) for selector in self.selectors)
        return matched and (self.suite is None or self.suite.wants_any(candidates))


def parse_params(assignments: Iterable[str]) -> dict[str, list[str]]:
    r"""Read NAME=VALUE,VALUE as JMH's -p does, except that `\,` is a comma within a value."""
    params: dict[str, list[str]] = {}
    for assignment in assignments:
        name, equals, values = assignment.partition("=")
        if not name or not equals:
            raise UserError("--param must look like NAME=VALUE or NAME=A,B, not '{assignment}'.", assignment=assignment)
        params.setdefault(name, []).extend(value.replace("\\,", ",") for value in re.split(r"(?<!\\),", values))
    return params


def names(every: Sequence[str], selection: Selection) -> list[str]:
    """Return the benchmarks that are selected."""
    every = names(every, selection.suite) if selection.suite else every
    chosen = set() if selection.selectors else set(every)
    for selector in selection.selectors:
        if not (found := _matching(selector, every)):
            raise _no_match(selector, every, " of the suite" if selection.suite else "")
        chosen.update(found)
    chosen.difference_update(*(_matching(selector, every) for selector in selection.excludes))
    if not chosen:
        raise UserError("No benchmark is left to measure. There are:{listing}", listing=listing(every))
    return sorted(chosen)


def params(known: Sequence[tuple[str, Iterable[str]]], selection: Selection) -> dict[str, list[str]]:
    """Return the values that are asked for. `known` has benchmarks with their parameters, and any other is refused."""
    chosen = set(names(sorted({name for name, _ in known}), selection))
    declared = {param for name, own in known if name in chosen for param in own}
    if unknown := sorted(selection.params.keys() - declared):
        raise UserError(
            "No selected benchmark has a parameter '{unknown}'. {hint}",
            unknown=unknown[0],
            hint=suggest(unknown[0], declared),
        )
    return (params(known, selection.suite) if selection.suite else {}) | selection.params


def among(cases: Sequence[tuple[str, Mapping[str, str]]], selection: Selection) -> Wanted:
    """Return the test for cases whose parameters cannot be set, only chosen from."""
    chosen, given = set(names(sorted({name for name, _ in cases}), selection)), params(cases, selection)
    for param, values in given.items():
        known = {own[param] for name, own in cases if name in chosen and param in own}
        if known and (missing := [value for value in values if value not in known]):
            raise UserError(
                "No selected benchmark has {param}={missing}. {hint}",
                param=param,
                missing=missing[0],
                hint=suggest(missing[0], known),
            )
    return lambda name, own: name in chosen and _has_values(own, given)


def without_absent(selection: Selection, cases: Sequence[tuple[str, Mapping[str, str]]]) -> Selection:
    """Return a selection whose suite asks for nothing that the cases lack, if selectors narrow that suite.

    Files that were made for a few benchmarks need not hold the rest of the suite.
    """
    if not (selection.suite and selection.selectors):
        return selection
    every, suite = sorted({name for name, _ in cases}), selection.suite
    selectors = [selector for selector in suite.selectors if _matching(selector, every)] or suite.selectors
    declared = {param for _, case_params in cases for param in case_params}
    kept_params = {param: values for param, values in suite.params.items() if param in declared}
    return replace(selection, suite=replace(suite, selectors=selectors, params=kept_params))


def admits(selection: Selection, name: str, own: Mapping[str, str]) -> bool:
    """Tell whether a case is selected, where the others are not known and so nothing can be refused."""
    excluded = any(_matching(each, [name]) for part in (selection, selection.suite) if part for each in part.excludes)
    return selection.wants_any([name]) and not excluded and _has_values(own, selection.all_params)


def thresholds(every: Sequence[str], given: Mapping[str, float]) -> dict[str, float]:
    """Return the threshold of each benchmark that a selector matches. Of several, the narrowest wins."""
    matches = {selector: _matching(selector, every) for selector in given}
    if unknown := [selector for selector, found in matches.items() if not found]:
        raise UserError(
            "The suite has a threshold for '{unknown}'. {no_match}",
            unknown=unknown[0],
            no_match=_no_match(unknown[0], every, ""),
        )
    widest_first = sorted(given, key=lambda selector: -len(matches[selector]))
    return {name: given[selector] for selector in widest_first for name in matches[selector]}


def listing(candidates: Sequence[str]) -> str:
    """Return names one to a line, for an error message."""
    more = [f"and {len(candidates) - _NAMES_SHOWN} more"] if len(candidates) > _NAMES_SHOWN else []
    return "".join(f"\n  {name}" for name in [*candidates[:_NAMES_SHOWN], *more]) or " none."


def _has_values(own: Mapping[str, str], given: Mapping[str, list[str]]) -> bool:
    return all(own.get(key, each[0]) in each for key, each in given.items())


def _no_match(selector: str, every: Sequence[str], context: str) -> UserError:
    parts = [name.split(".")[-2:] for name in every]
    nearest = get_close_matches(selector, {word for part in parts for word in (*part, ".".join(part))}, n=1)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    return UserError(
        "No benchmark{context} matches '{selector}'.{hint} There are:{listing}",
        context=context,
        selector=selector,
        hint=hint,
        listing=listing(every),
    )


def _matching(selector: str, every: Sequence[str]) -> list[str]:
    """A full name or Class.method means just that, though as a regex it would match longer names too."""
    dotted = re.sub(r"[$#](?=\w)", ".", selector)
    if exact := [name for name in every if name == dotted or ("." in dotted and name.endswith(f".{dotted}"))]:
        return exact
    try:
        return list(filter(re.compile(dotted).search, every))
    except re.error as error:
        raise UserError(
            "'{selector}' is neither a benchmark's name nor a regular expression: {error}.",
            selector=selector,
            error=error,
        ) from error

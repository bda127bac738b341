"""The user's selection of benchmarks and parameter values."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from benchwhy.config import combinations
from benchwhy.model.errors import UserError
from benchwhy.text.translation import suggest, translate

MOST_CASES = 50_000
_NAMES_SHOWN = 40

# Tells whether the benchmark with these parameters is selected.
CaseFilter = Callable[[str, Mapping[str, str]], bool]


@dataclass(frozen=True)
class Selection:
    """The selected benchmarks, parameter values and modes. Empty means as declared.

    A selection narrows its `suite`, and its parameters override the suite's. Each of `excludes` is a selector, or a
    combination of parameter values. A `withdrawn` selector is one that the change takes out of the suite, so it may
    match nothing.
    """

    selectors: list[str] = field(default_factory=list)
    excludes: list[str] = field(default_factory=list)
    params: dict[str, list[str]] = field(default_factory=dict)
    modes: list[str] = field(default_factory=list)
    suite: "Selection | None" = None
    withdrawn: list[str] = field(default_factory=list)

    @property
    def all_params(self) -> dict[str, list[str]]:
        """The suite's parameters, overridden by this selection's."""
        return (self.suite.params if self.suite else {}) | self.params

    @property
    def all_excludes(self) -> list[str]:
        """The suite's exclusions, and this selection's."""
        return (self.suite.excludes if self.suite else []) + self.excludes

    def matches_any(self, candidates: Sequence[str]) -> bool:
        """Tell whether the selectors match any of some names."""
        matched = not self.selectors or any(matching(selector, candidates) for selector in self.selectors)
        return matched and (self.suite is None or self.suite.matches_any(candidates))


def parse_params(assignments: Iterable[str]) -> dict[str, list[str]]:
    r"""Read NAME=VALUE,VALUE as JMH's -p does, except that `\,` is a comma within a value."""
    params: dict[str, list[str]] = {}
    for assignment in assignments:
        name, equals, values = assignment.partition("=")
        if not name or not equals:
            raise UserError("--param must look like NAME=VALUE or NAME=A,B, not '{assignment}'.", assignment=assignment)
        params.setdefault(name, []).extend(value.replace("\\,", ",") for value in re.split(r"(?<!\\),", values))
    return params


def names(all_names: Sequence[str], selection: Selection) -> list[str]:
    """Return the benchmarks that are selected."""
    all_names = names(all_names, selection.suite) if selection.suite else all_names
    chosen = set() if selection.selectors else set(all_names)
    for selector in selection.selectors:
        if not (matched := matching(selector, all_names)):
            raise no_match(selector, all_names, in_suite=selection.suite is not None)
        chosen.update(matched)
    chosen.difference_update(*(excluded_names(text, all_names) for text in selection.excludes))
    if not chosen:
        raise UserError("No benchmark is left to measure. There are:{names}", names=listing(all_names))
    return sorted(chosen)


def params(known: Sequence[tuple[str, Iterable[str]]], selection: Selection) -> dict[str, list[str]]:
    """Return the values that are asked for. `known` has benchmarks with their parameters, and any other is refused."""
    chosen = set(names(sorted({name for name, _ in known}), selection))
    declared = {param for name, param_names in known if name in chosen for param in param_names}
    if unknown := sorted(selection.params.keys() - declared):
        hint = suggest(unknown[0], declared)
        raise UserError("No selected benchmark has a parameter '{name}'. {hint}", name=unknown[0], hint=hint)
    return (params(known, selection.suite) if selection.suite else {}) | selection.params


def case_filter(cases: Sequence[tuple[str, Mapping[str, str]]], selection: Selection) -> CaseFilter:
    """Return the filter for cases whose parameter values are fixed, and can only be chosen from."""
    chosen, given = set(names(sorted({name for name, _ in cases}), selection)), params(cases, selection)
    for param, values in given.items():
        known = {case_params[param] for name, case_params in cases if name in chosen and param in case_params}
        if known and (missing := [value for value in values if value not in known]):
            hint = suggest(missing[0], known)
            raise UserError("No selected benchmark has {name}={value}. {hint}", name=param, value=missing[0], hint=hint)

    def is_selected(name: str, case_params: Mapping[str, str]) -> bool:
        return name in chosen and _has_values(case_params, given) and not excludes_values(selection, name, case_params)

    return is_selected


def without_absent(selection: Selection, cases: Sequence[tuple[str, Mapping[str, str]]]) -> Selection:
    """Return a selection whose suite asks for nothing that the cases lack, if selectors narrow that suite.

    Files that were made for a few benchmarks need not hold the rest of the suite.
    """
    if not (selection.suite and selection.selectors):
        return selection
    all_names, suite = sorted({name for name, _ in cases}), selection.suite
    selectors = [selector for selector in suite.selectors if matching(selector, all_names)] or suite.selectors
    declared = {param for _, case_params in cases for param in case_params}
    kept_params = {param: values for param, values in suite.params.items() if param in declared}
    return replace(selection, suite=replace(suite, selectors=selectors, params=kept_params))


def admits(selection: Selection, name: str, case_params: Mapping[str, str]) -> bool:
    """Tell whether a case is selected, without refusing a selector: the other cases are not known."""
    excluded = is_excluded(selection, name, case_params)
    return selection.matches_any([name]) and not excluded and _has_values(case_params, selection.all_params)


def is_excluded(selection: Selection, name: str, case_params: Mapping[str, str]) -> bool:
    """Tell whether a case is excluded, by its name or by its values."""
    by_name = any(excluded_names(text, [name]) for text in selection.all_excludes)
    return by_name or excludes_values(selection, name, case_params)


def excludes_values(selection: Selection, name: str, case_params: Mapping[str, str]) -> bool:
    """Tell whether a case has a combination of values that is excluded."""
    excluded = filter(None, map(combinations.parse, selection.all_excludes))
    return any(each.is_in(case_params) and matching(each.selector, [name]) for each in excluded)


def excluded_names(text: str, all_names: Sequence[str]) -> list[str]:
    """Return the benchmarks that an exclusion leaves out whole. A program may print `size=1` as a part of a name."""
    if combinations.parse(text):
        return [name for name in all_names if re.search(rf"(?<!\w){re.escape(text)}(?!\w)", name)]
    return matching(text, all_names)


def thresholds(all_names: Sequence[str], given: Mapping[str, float]) -> dict[str, float]:
    """Return the threshold of each benchmark that a selector matches. Of several, the narrowest wins."""
    matches = {selector: matching(selector, all_names) for selector in given}
    if unknown := [selector for selector, matched in matches.items() if not matched]:
        error = no_match(unknown[0], all_names)
        raise UserError("The suite has a threshold for '{selector}'. {error}", selector=unknown[0], error=error)
    widest_first = sorted(given, key=lambda selector: -len(matches[selector]))
    return {name: given[selector] for selector in widest_first for name in matches[selector]}


def listing(candidates: Sequence[str]) -> str:
    """Return names one to a line, for an error message."""
    shown = list(candidates[:_NAMES_SHOWN])
    if len(candidates) > _NAMES_SHOWN:
        shown.append(translate("and {count} more", count=len(candidates) - _NAMES_SHOWN))
    return "".join(f"\n  {name}" for name in shown) or translate(" none.")


def _has_values(case_params: Mapping[str, str], given: Mapping[str, list[str]]) -> bool:
    return all(case_params.get(key, values[0]) in values for key, values in given.items())


def no_match(selector: str, all_names: Sequence[str], *, in_suite: bool = False) -> UserError:
    """Return the error for a selector that matches none of some names."""
    parts = [name.split(".")[-2:] for name in all_names]
    nearest = get_close_matches(selector, {word for part in parts for word in (*part, ".".join(part))}, n=1)
    hint = " " + translate("Did you mean {word}?", word=nearest[0]) if nearest else ""
    facts = {"selector": selector, "hint": hint, "names": listing(all_names)}
    if in_suite:
        return UserError("No benchmark of the suite matches '{selector}'.{hint} There are:{names}", **facts)
    return UserError("No benchmark matches '{selector}'.{hint} There are:{names}", **facts)


def matching(selector: str, all_names: Sequence[str]) -> list[str]:
    """Return the names that a selector matches. A full name or Class.method is exact, and anything else a regex."""
    dotted = re.sub(r"[$#](?=\w)", ".", selector)
    if exact := [name for name in all_names if name == dotted or ("." in dotted and name.endswith(f".{dotted}"))]:
        return exact
    try:
        return list(filter(re.compile(dotted).search, all_names))
    except re.error as error:
        raise UserError(
            "'{selector}' is neither a benchmark's name nor a regular expression: {error}.",
            selector=selector,
            error=error,
        ) from error

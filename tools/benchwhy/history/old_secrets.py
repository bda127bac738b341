"""Numbers for the secret parameters that old entries hold: whole from version 0.1.0, and as digests from 0.2.0."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count

from benchwhy.system import secret_numbers, secrets

# A benchmark, one of its parameters, and that parameter's value without its secret.
_Place = tuple[str, str, str]
Cases = Sequence[tuple[str, Mapping[str, str]]]


def numbered(runs: Sequence[Cases]) -> list[list[dict[str, str]]]:
    """Return the parameters of each run's cases, as a run of today would store them.

    A run may lack some cases, so the runs with the most values are numbered first, and the others follow them.
    """
    values = list(map(_secret_values, runs))
    known: dict[_Place, dict[str, int]] = defaultdict(dict)
    numbers: list[dict[_Place, dict[str, int]]] = [{} for _ in runs]
    places = [(run, place) for run, by_place in enumerate(values) for place in by_place]
    for run, place in sorted(places, key=lambda each: -len(values[each[0]][each[1]])):
        numbers[run][place] = _assign(values[run][place], known[place])
    return [[_params(*case, own) for case in cases] for cases, own in zip(runs, numbers, strict=True)]


def _secret_values(cases: Cases) -> dict[_Place, list[str]]:
    found: dict[_Place, list[str]] = defaultdict(list)
    for benchmark, params in cases:
        for name, value in params.items():
            hidden = secrets.hide_param(name, value)
            if hidden != value and value not in found[benchmark, name, hidden]:
                found[benchmark, name, hidden].append(value)
    return found


def _assign(values: Sequence[str], known: dict[str, int]) -> dict[str, int]:
    """Return a number for each value of one run: the one that it has in other runs, or else the lowest free one."""
    numbers: dict[str, int] = {}
    for value in values:
        number = known.get(secret_numbers.identity(value))
        if number and number not in numbers.values():
            numbers[value] = number
    for value in values:
        if value not in numbers:
            numbers[value] = next(number for number in count(1) if number not in numbers.values())
            known.setdefault(secret_numbers.identity(value), numbers[value])
    return numbers


def _params(benchmark: str, params: Mapping[str, str], numbers: Mapping[_Place, Mapping[str, int]]) -> dict[str, str]:
    stored = dict(params)
    for name, value in params.items():
        hidden = secrets.hide_param(name, value)
        if hidden != value:
            stored[name] = secrets.with_number(hidden, numbers[benchmark, name, hidden][value])
    return stored

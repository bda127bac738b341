"""Which cases differ only in a size, and how their cost grows with it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Protocol

from benchwhy.model import units
from benchwhy.model.errors import UserError
from benchwhy.model.metrics import ALARMS
from benchwhy.model.notices import notice
from benchwhy.model.report import CaseReport, Fit, Growth
from benchwhy.stats import power_law
from benchwhy.stats.power_law import FEWEST_SIZES, Curve
from benchwhy.text.translation import suggest

_SIZE = re.compile(r"(\d[\d_]{0,30}(?:\.\d+)?(?:e\+?\d\d?)?) ?(?:([kmg])(i?)b?|b)?", re.IGNORECASE)
# A parameter that nobody named is taken for a size if its values span this much.
_LEAST_SPAN = 4


class _Named(Protocol):
    @property
    def benchmark(self) -> str: ...

    @property
    def params(self) -> dict[str, str]: ...


@dataclass(frozen=True)
class _Sweep:
    over: str
    params: dict[str, str]
    cases: dict[float, CaseReport]


def size(text: str) -> float | None:
    """Return a parameter's value as a number above zero, if it is one, such as 1000, 1e6 or 4kB."""
    if not (match := _SIZE.fullmatch(text.strip())):
        return None
    return float(match[1].replace("_", "")) * units.multiple(match[2] or "", binary=bool(match[3])) or None


def check(cases: Sequence[_Named], over: str) -> None:
    """Refuse a parameter that is not a size with enough values."""
    known = {name for case in cases for name in case.params}
    if over not in known:
        raise UserError("No selected benchmark has a parameter '{name}'. {hint}", name=over, hint=suggest(over, known))
    values: dict[str, set[str]] = defaultdict(set)
    for case in cases:
        values[case.benchmark].update([case.params[over]] if over in case.params else [])
    most = max(values.values(), key=lambda texts: (len(set(filter(None, map(size, texts)))), len(texts)))
    if len(set(filter(None, map(size, most)))) < FEWEST_SIZES:
        raise UserError(
            "Growth needs {count} or more numbers above zero, and {name} has {values}. "
            "Give more with --param {name}=10,100,1000,10000.",
            count=FEWEST_SIZES,
            name=over,
            values=", ".join(sorted(most)),
        )


def fitted(cases: Sequence[CaseReport], over: str | None, *, compared: bool) -> list[Growth]:
    """Return the growth of each sweep: over the parameter that was named, or over any that looks like a size."""
    benchmarks: dict[object, list[CaseReport]] = defaultdict(list)
    for case in cases:
        if case.score and case.params and not case.failure and (case.base_score or not compared):
            benchmarks[case.benchmark, case.mode, case.java, case.threads].append(case)
    sweeps = [sweep for group in benchmarks.values() for sweep in _sweeps(group, over)]
    return [_growth(sweep, len(sweeps), compared=compared) for sweep in sweeps]


def _sweeps(cases: Sequence[CaseReport], over: str | None) -> Iterator[_Sweep]:
    covered: set[str] = set()
    for name in [over] if over else dict.fromkeys(name for case in cases for name in case.params):
        sized = [(value, case) for case in cases if (value := size(case.params.get(name, "")))]
        if name in covered or len({value for value, _ in sized}) < FEWEST_SIZES:
            continue
        tied = _tied(sized)
        covered |= tied
        groups: dict[tuple[tuple[str, str], ...], dict[float, CaseReport]] = defaultdict(dict)
        for value, case in sorted(sized, key=lambda entry: entry[0]):
            groups[tuple(item for item in case.params.items() if item[0] not in tied)][value] = case
        for others, group in groups.items():
            if len(group) >= FEWEST_SIZES and (over or max(group) >= _LEAST_SPAN * min(group)):
                yield _Sweep(name, dict(others), group)


def _tied(sized: Sequence[tuple[float, CaseReport]]) -> set[str]:
    """Return the parameters that change with the size and only with it, such as a capacity derived from it."""
    texts_by_name: dict[str, dict[float, set[str]]] = defaultdict(lambda: defaultdict(set))
    for value, case in sized:
        for name, text in case.params.items():
            texts_by_name[name][value].add(text)
    return {
        name
        for name, by_size in texts_by_name.items()
        if all(len(texts) == 1 for texts in by_size.values()) and len(set().union(*by_size.values())) == len(by_size)
    }


def _growth(sweep: _Sweep, sweeps: int, *, compared: bool) -> Growth:
    largest = sweep.cases[max(sweep.cases)]
    head, curve = _fit(sweep.cases, base=False)
    growth = Growth(largest.benchmark, sweep.over, sweep.params, largest.mode, list(sweep.cases), head, [])
    growth.java = largest.java
    growth.threads = largest.threads
    if curve.bend:
        growth.warnings.append(notice("poor-fit", **curve.bend._asdict()))
    linear = {"linear", "n log n"}
    if linear <= set(curve.shapes) or (len(sweep.cases) == FEWEST_SIZES and head.shape in linear):
        growth.warnings.append(notice("n-or-n-log-n", count=len(sweep.cases)))
    if compared:
        growth.base, base_curve = _fit(sweep.cases, base=True)
        growth.change, growth.verdict = power_law.compare(base_curve, curve, sweeps)
        direction = "slower" if head.costs[-1] > growth.base.costs[-1] else "faster"
        # Where cases have verdicts, the largest must bear the shape out, so that it adds no false alarm to theirs.
        if growth.verdict in ALARMS and growth.verdict != (largest.verdict or direction):
            growth.verdict = "inconclusive"
            growth.warnings.append(notice("no-crossing"))
    return growth


def _fit(cases: Mapping[float, CaseReport], *, base: bool) -> tuple[Fit, Curve]:
    logs = []
    for case in cases.values():
        score, forks = (case.base_score, case.base_forks) if base else (case.score, case.forks)
        values = [value for value in forks or [] if value > 0] or [score or 1]
        shift = math.log(units.nanos(case.unit or "") or 1)
        sign = -1 if case.mode == "thrpt" else 1
        logs.append([shift + sign * math.log(value) for value in values])
    curve = power_law.fit(list(cases), logs)
    exponent = curve.exponent
    costs = [math.exp(fmean(log_costs)) for log_costs in logs]
    shape = curve.shapes[0] if curve.shapes and not curve.bend and exponent.high - exponent.low < 1 else None
    return Fit(exponent.estimate, exponent.low, exponent.high, costs, curve.fitted, shape, curve.fixed or None), curve

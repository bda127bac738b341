"""The charts of a run."""

from collections.abc import Sequence

import numpy as np

from benchwhy.analysis import costs
from benchwhy.model.case import Case
from benchwhy.model.findings import Instability
from benchwhy.model.report import CaseReport, Growth
from benchwhy.report import svg
from benchwhy.report.tables import Labelled
from benchwhy.text import number_format

_MOST_POINTS, _LABEL_COLUMNS = 120, 46


def intervals(cases: Sequence[Labelled]) -> str:
    """Draw each case's interval against its threshold. A very wide one runs off the edge."""
    rows = [(label, case, case.change, case.threshold or 0) for label, case in cases if case.change]
    reach = max(max(3 * threshold, 1.5 * abs(change.estimate)) for *_, change, threshold in rows)
    ends = [end for *_, change, limit in rows for end in (change.low, change.high, -1.5 * limit, 1.5 * limit)]
    labels = {-row: svg.shortened(label, _LABEL_COLUMNS) for row, (label, *_) in enumerate(rows)}
    x_axis = svg.axis(np.clip(ends, -reach, reach).tolist(), _per_cent, count=7)
    plot = svg.Plot(x_axis, svg.Axis(0.5 - len(rows), 0.5, labels), 42 + 26 * len(rows))
    for row, (label, case, change, threshold) in enumerate(rows):
        for edge in (-threshold, threshold):
            plot.line("threshold", [edge, edge], [0.5 - row, -0.5 - row])
        estimate, low, high = map(number_format.change, (change.estimate, change.low, change.high))
        tooltip = f"{label}: {estimate} [{low}, {high}]"
        plot.line(f"interval {_style(case)}", [change.low, change.high], [-row, -row], tooltip)
        plot.dots(_style(case), [change.estimate], [-row], [tooltip], radius=5)
    return plot.render()


def pairs(case: CaseReport) -> str:
    """Draw the change that each pair showed, or the score of each fork, the base's first."""
    bases, heads = ([], case.pairs) if case.pairs else (case.base_forks or [], case.forks or [])
    edges = [-case.threshold, case.threshold] if case.threshold and case.pairs else []
    x_axis = _count_axis(len(bases) + len(heads))
    plot = svg.Plot(x_axis, svg.axis([*bases, *heads, *edges], _per_cent if case.pairs else _plain), 190)
    for edge in edges:
        plot.line("threshold", [x_axis.low, x_axis.high], [edge, edge])
    for style, values, first in (("base", bases, 1), (_style(case), heads, 1 + len(bases))):
        tooltips = map(number_format.change if case.pairs else number_format.number, values)
        plot.dots(style, range(first, first + len(values)), values, tooltips)
    return plot.render()


def speeds(found: Instability) -> str:
    """Draw each fork's time per operation, in rising order. Those that count as slow stand out."""
    nanos, slow = sorted(found.nanos), found.forks.slow if found.forks else 0
    plot = svg.Plot(_count_axis(len(nanos)), svg.axis(nanos, number_format.nanos), 190)
    for place, value in enumerate(nanos, 1):
        plot.dots("slower" if place > len(nanos) - slow else "base", [place], [value], [number_format.nanos(value)])
    return plot.render()


def turns(case: Case, sides: Sequence[str]) -> str:
    """Draw the cost in each turn of the median pair. Many turns are averaged in groups."""
    forks = [
        costs.turn_costs(fork)
        for fork in sorted(case.evidence.trials, key=costs.log_value)[len(case.evidence.trials) // 2].forks
    ]
    groups = [np.array_split(np.arange(len(fork)), min(len(fork), _MOST_POINTS)) for fork in forks]
    means = [[fork[group].mean() for group in parts] for fork, parts in zip(forks, groups, strict=True)]
    y_axis = svg.axis([mean for side in means for mean in side], number_format.nanos)
    plot = svg.Plot(_count_axis(max(map(len, forks))), y_axis, 210, sides)
    for style, parts, values in zip(svg.SIDES[-len(sides) :], groups, means, strict=True):
        plot.line(style, [group[0] + 1 for group in parts], values)
        if len(values) == 1:
            plot.dots(style, [1], values, map(number_format.nanos, values))
    return plot.render()


def growth(sweep: Growth, sides: Sequence[str]) -> str:
    """Draw each side's costs and its fitted curve, on logarithmic axes."""
    fits = {style: fit for style, fit in zip(svg.SIDES, (sweep.base, sweep.head), strict=True) if fit}
    x_axis = svg.axis(sweep.sizes, _plain, is_log=True)._replace(ticks={size: _plain(size) for size in sweep.sizes})
    nanos = [cost for fit in fits.values() for cost in fit.costs + fit.fitted]
    y_axis = svg.axis(nanos, number_format.nanos, is_log=True)
    plot = svg.Plot(x_axis, y_axis, 280, sides if sweep.base else ())
    for style, fit in fits.items():
        plot.line(style, sweep.sizes, fit.fitted)
        plot.dots(style, sweep.sizes, fit.costs, map(number_format.nanos, fit.costs))
    return plot.render()


def _style(case: CaseReport) -> str:
    """Return the verdict on time, which the charts show. Another metric may have given the case its own."""
    return (case.comparisons[0].verdict if case.comparisons else case.verdict) or "head"


def _count_axis(count: int) -> svg.Axis:
    ticks = svg.round_numbers(0.5, count + 0.5, min(count, 12))
    return svg.Axis(0.5, count + 0.5, {tick: _plain(tick) for tick in ticks})


def _plain(value: float) -> str:
    return f"{value:,.15g}"


def _per_cent(fraction: float) -> str:
    return f"{100 * fraction:+,.12g}%" if fraction else "0"

"""Charts as SVG without styles or scripts. The page's style sheet colours them, light or dark."""

import math
from collections.abc import Sequence
from xml.etree import ElementTree as ET

import numpy as np
import pygal
from pygal.etree import etree

from benchwhy.analysis import costs
from benchwhy.report import figures, svg
from benchwhy.report.model import CaseReport, Growth
from benchwhy.report.tables import Labelled
from benchwhy.results import Case

# pygal would use lxml wherever that happens to be installed.
etree.to_etree()

_WIDTH = 860
_SIDES = ("base", "head")
_POINTS = 120
_LABEL_LENGTH = 46
_BARE = {"css": [], "js": [], "no_prefix": True, "disable_xml_declaration": True, "width": _WIDTH, "margin": 12}
_STYLE = pygal.style.Style(label_font_size=12, major_label_font_size=12, legend_font_size=12)


def intervals(cases: Sequence[Labelled]) -> str:
    """Draw each case's interval against its threshold, in per cent. A very wide one runs off the edge."""
    changes = [(label, case, case.change) for label, case in cases if case.change]
    reach = 100 * max(max(3 * (case.threshold or 0), 1.5 * abs(change.estimate)) for _, case, change in changes)
    low = max(-reach, min(min(100 * change.low, -150 * (case.threshold or 0)) for _, case, change in changes))
    high = min(reach, max(max(100 * change.high, 150 * (case.threshold or 0)) for _, case, change in changes))
    rows = len(changes)
    chart = _xy(
        height=50 + 26 * rows,
        xrange=(low, high),
        range=(0.5, rows + 0.5),
        show_x_guides=True,
        x_value_formatter=_per_cent,
    )
    chart.y_labels = [
        {"value": rows - at, "label": svg.shortened(label, _LABEL_LENGTH)} for at, (label, _, _) in enumerate(changes)
    ]
    for sign in (-100, 100):
        edge = [
            (sign * (case.threshold or 0), rows - at + half)
            for at, (_, case, _) in enumerate(changes)
            for half in (0.5, -0.5)
        ]
        _add(chart, "threshold", edge, show_dots=False)
    for at, (_, case, change) in enumerate(changes):
        _add(
            chart,
            f"interval {_verdict_on_time(case)}",
            [(max(low, 100 * change.low), rows - at), (min(high, 100 * change.high), rows - at)],
            show_dots=False,
        )
        _add(chart, f"{_verdict_on_time(case)}", [(100 * change.estimate, rows - at)], dots_size=5)
    return _svg(chart)


def trials(case: CaseReport) -> str:
    """Draw the change that each pair showed, or the score of each fork, the base's first."""
    values = [100 * pair for pair in case.pairs] if case.pairs else [*(case.base_forks or []), *(case.forks or [])]
    ends = (0.5, len(values) + 0.5)
    chart = _xy(height=190, xrange=ends, value_formatter=_per_cent if case.pairs else figures.number, max_scale=6)
    chart.x_labels = list(range(1, len(values) + 1, 1 + len(values) // 25))
    points, bases = list(enumerate(values, 1)), 0 if case.pairs else len(case.base_forks or [])
    for style, own in (("base", points[:bases]), (_verdict_on_time(case) or "head", points[bases:])):
        if own:
            _add(chart, style, own, stroke=False, dots_size=4)
    for sign in (-100, 100) if case.threshold and case.pairs else ():
        _add(chart, "threshold", [(end, sign * (case.threshold or 0)) for end in ends], show_dots=False)
    return _svg(chart)


def turns(case: Case, sides: Sequence[str]) -> str:
    """Draw the cost in each turn of the trial that read in the middle. Many turns are averaged in groups."""
    middle = sorted(case.trials, key=costs.log_value)[len(case.trials) // 2]
    chart = _xy(
        height=210, value_formatter=figures.nanos, show_legend=len(sides) > 1, legend_at_bottom=True, max_scale=6
    )
    for name, style, fork in zip(sides, _SIDES[-len(sides) :], middle.forks, strict=True):
        each = costs.turn_costs(fork)
        groups = np.array_split(np.arange(len(each)), min(len(each), _POINTS))
        points = [(int(group[0]) + 1, float(each[group].mean())) for group in groups]
        _add(chart, style, points, title=name, show_dots=len(points) < 2)
    return _svg(chart)


def growth(sweep: Growth, sides: Sequence[str]) -> str:
    """Draw each side's costs and its fitted curve, on logarithmic axes."""
    fits = [(name, style, fit) for name, style, fit in zip(sides, _SIDES, (sweep.base, sweep.head), strict=True) if fit]
    logs = [math.log10(cost) for _, _, fit in fits for cost in (*fit.costs, *fit.fitted)]
    low, high = math.floor(min(logs)), math.floor(max(logs)) + 1
    places = list(map(math.log10, sweep.sizes))
    chart = _xy(height=280, range=(low, high), show_legend=len(fits) > 1, legend_at_bottom=True, margin_right=40)
    chart.y_labels = [{"value": power, "label": figures.nanos(10.0**power)} for power in range(low, high + 1)]
    ticks = list(zip(places, sweep.sizes, strict=True))[:: 1 + len(places) // 10]
    chart.x_labels = [{"value": place, "label": f"{size:,.10g}"} for place, size in ticks]
    for name, style, fit in fits:
        _add(chart, style, list(zip(places, map(math.log10, fit.costs), strict=True)), name, stroke=False, dots_size=4)
    for _, style, fit in fits:
        _add(chart, style, list(zip(places, map(math.log10, fit.fitted), strict=True)), None, show_dots=False)
    return _svg(chart)


def _verdict_on_time(case: CaseReport) -> str | None:
    """The charts show time, which need not be what gave the case its verdict."""
    return case.comparisons[0].verdict if case.comparisons else case.verdict


def _xy(**options: object) -> pygal.XY:
    chart = pygal.XY(**{**_BARE, "style": _STYLE, "show_legend": False, "truncate_label": -1, **options})
    chart.classes_of_series = []
    return chart


def _add(
    chart: pygal.XY, style: str, points: Sequence[tuple[float, float]], title: str | None = "", **options: object
) -> None:
    chart.add(title, points, **options)
    chart.classes_of_series.append(style)


def _svg(chart: pygal.XY) -> str:
    """Name each series' style in place of pygal's numbered colour, and drop what only pygal's script would read."""
    root = chart.render_tree()
    for element in list(root.iter()):
        names = element.get("class", "").split()
        styles = [chart.classes_of_series[int(name[6:])] if name.startswith("color-") else name for name in names]
        if styles:
            element.set("class", " ".join(styles))
        element.attrib.pop("id", None)
        for child in list(element):
            if (
                child.tag in {"defs", "desc", "title"}
                or not isinstance(child.tag, str)
                or "tooltip-overlay" in child.get("class", "")
            ):
                element.remove(child)
    return ET.tostring(root, encoding="unicode")


def _per_cent(value: float) -> str:
    return f"{value:+.4g}%" if value else "0"

"""One line of a history as SVG. Pygal would take minutes over the points of a large one."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise
from statistics import geometric_mean
from xml.etree import ElementTree as ET

from benchwhy.history.lines import Change, Commit, Trend
from benchwhy.model.metrics import TIME
from benchwhy.report import figures, svg

_WIDTH, _HEIGHT = 720, 200
_LEFT, _RIGHT, _TOP, _BOTTOM = 96, 712, 26, 168
# With no more points than this, each is a dot that names its commit.
_MOST_DOTS = 120
# The axis spans at least this ratio, so that a flat line looks flat.
_LEAST_SPAN = 0.1


def draw(trend: Trend, every: Sequence[Commit]) -> str:
    """Return the line, its levels and its changes. `every` are the history's commits."""
    commits, logs = [every[place] for place in trend.places], list(map(math.log, trend.values))
    middle, span = (max(logs) + min(logs)) / 2, max(_LEAST_SPAN, max(logs) - min(logs))
    xs = [_LEFT + (_RIGHT - _LEFT) * (at + 0.5) / len(logs) for at in range(len(logs))]

    def y(value: float) -> float:
        return (_TOP + _BOTTOM) / 2 - (math.log(value) - middle) / span * (_BOTTOM - _TOP)

    root = svg.canvas("trend", _WIDTH, _HEIGHT)
    for value in (math.exp(middle + part * span) for part in (-0.5, 0, 0.5)):
        svg.add(root, "path", "guide", d=f"M{_LEFT} {y(value):.1f}H{_RIGHT}")
        svg.add(root, "text", "end", x=_LEFT - 6, y=y(value) + 4).text = value_of(trend, value)
    for edge, style, commit in ((_LEFT, "", commits[0]), (_RIGHT, "end", commits[-1])):
        svg.add(root, "text", style, x=edge, y=_HEIGHT - 6).text = f"{date_of(commit)} {commit.commit[:7]}"
    points = list(zip(xs, map(y, trend.values), strict=True))
    svg.add(root, "polyline", "base", points=" ".join(f"{x:.1f},{height:.1f}" for x, height in points))
    for (x, height), commit, value in zip(points, commits, trend.values, strict=True) if len(xs) <= _MOST_DOTS else ():
        dot = svg.add(root, "circle", "dot base", cx=x, cy=height, r=2.5)
        svg.add(
            dot, "title"
        ).text = f"{value_of(trend, value)} {commit.commit[:10]} {svg.shortened(commit.subject, 200)}"
    starts = [[each.commit for each in commits].index(change.commit) for change in trend.changes]
    for start, end in pairwise([0, *starts, len(xs)]):
        svg.add(
            root,
            "path",
            "level",
            d=f"M{xs[start]:.1f} {y(geometric_mean(trend.values[start:end])):.1f}H{xs[end - 1]:.1f}",
        )
    for start, change in zip(starts, trend.changes, strict=True):
        _marker(root, (xs[start - 1] + xs[start]) / 2, change)
    return ET.tostring(root, encoding="unicode")


def style_of(change: Change) -> str:
    """Return the verdict whose colour a change has."""
    return "slower" if change.change > 0 else "faster"


def value_of(trend: Trend, value: float) -> str:
    """Return a time, another metric's value, or a ratio to the anchor."""
    if trend.anchor:
        return f"×{value:.3f}"
    return figures.nanos(value) if trend.metric == TIME else f"{figures.number(value, 3)} {trend.unit}".strip()


def date_of(commit: Commit) -> str:
    """Return the day of a commit, in UTC."""
    return datetime.fromtimestamp(commit.committed, UTC).date().isoformat()


def _marker(root: ET.Element, x: float, change: Change) -> None:
    svg.add(root, "path", f"marker {style_of(change)}", d=f"M{x:.1f} {_TOP - 4}V{_BOTTOM}")
    label = svg.add(root, "text", f"middle {style_of(change)}", x=min(x, _RIGHT - 32), y=_TOP - 9)
    label.text = figures.change(change.change)

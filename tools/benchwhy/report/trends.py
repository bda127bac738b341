"""The document of a history: its changes, newest first, and then each line drawn."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise
from statistics import geometric_mean
from xml.etree import ElementTree as ET

from benchwhy.analysis import changes
from benchwhy.history.lines import Change, Commit, History, Trend
from benchwhy.report import figures, names
from benchwhy.report.charts import shortened
from benchwhy.report.document import Block, Chart, Fold, Line, Paragraph, Span, code, joined, plain, table
from benchwhy.report.words import Words

_MOST_OPENED = 12
_WIDTH, _HEIGHT = 720, 200
_LEFT, _RIGHT, _TOP, _BOTTOM = 96, 712, 26, 168
# With no more points than this, each is a dot that names its commit.
_MOST_DOTS = 120
# The axis spans at least this ratio, so that a flat line looks flat.
_LEAST_SPAN = 0.1


def document(history: History, words: Words) -> list[Block]:
    """Lay out a history."""
    labelled = list(zip(names.labels(history.trends, words), history.trends, strict=True))
    places = {each.commit: place for place, each in enumerate(history.commits)}
    found = [(places[change.commit], label, trend, change) for label, trend in labelled for change in trend.changes]
    found.sort(key=lambda each: (-each[0], -each[3].change))
    counts = {"runs": history.runs, "commits": len(history.commits), "lines": len(labelled)}
    slower = sum(change.change > 0 for *_, change in found)
    lead = (
        words.line("history.changes", slower=slower, faster=len(found) - slower)
        if found
        else words.line("history.flat")
    )
    blocks: list[Block] = [
        Paragraph(lead if changes.AVAILABLE else words.line("history.unavailable"), "lead"),
        Paragraph(words.line("history.counts", **counts)),
    ]
    if found:
        keys = ("benchmark", "change", "commit", "date", "previous", "against")
        columns = [words.column(key, figures=key in {"change", "date"}, essential=key != "against") for key in keys]
        blocks.append(table(columns, [_row(*each[1:], history.commits[each[0]], words) for each in found]))
    latest = {id(trend): place for place, _, trend, _ in reversed(found)}
    labelled.sort(key=lambda each: -latest.get(id(each[1]), -1))
    for at, (label, trend) in enumerate(labelled):
        title = joined([code(label), plain(_value(trend, trend.values[-1])), *map(_signed, trend.changes[-1:])], " ")
        chart = Chart(_setting(trend, words), partial(_draw, trend, history.commits))
        blocks.append(Fold(title, [chart], opened=at < _MOST_OPENED))
    return [*blocks, Paragraph(words.line("history.reading", count=changes.SHORTEST_LEVEL), "aside")]


def _row(label: str, trend: Trend, change: Change, commit: Commit, words: Words) -> list[Line]:
    first = joined([code(commit.commit[:10]), plain(commit.subject)], " ")
    against = words.line("history.anchor", anchor=trend.anchor[:10]) if trend.anchor else []
    return [code(label), _signed(change), first, plain(_date(commit)), code(change.previous[:10]), against]


def _signed(change: Change) -> Line:
    return [Span(figures.change(change.change), _style(change))]


def _style(change: Change) -> str:
    return "slower" if change.change > 0 else "faster"


def _setting(trend: Trend, words: Words) -> str:
    where = words.text("history.anchor", anchor=trend.anchor[:10]) if trend.anchor else trend.machine
    return words.text("join.list").join(filter(None, [where, trend.java and f"JDK {trend.java}", trend.flags]))


def _value(trend: Trend, value: float) -> str:
    return f"×{value:.3f}" if trend.anchor else figures.nanos(value)


def _date(commit: Commit) -> str:
    return datetime.fromtimestamp(commit.committed, UTC).date().isoformat()


def _draw(trend: Trend, every: Sequence[Commit]) -> str:
    """Pygal takes minutes over the points of a large history."""
    commits, logs = [every[place] for place in trend.places], list(map(math.log, trend.values))
    middle, span = (max(logs) + min(logs)) / 2, max(_LEAST_SPAN, max(logs) - min(logs))
    xs = [_LEFT + (_RIGHT - _LEFT) * (at + 0.5) / len(logs) for at in range(len(logs))]

    def y(value: float) -> float:
        return (_TOP + _BOTTOM) / 2 - (math.log(value) - middle) / span * (_BOTTOM - _TOP)

    root = ET.Element("svg", {"class": "trend", "viewBox": f"0 0 {_WIDTH} {_HEIGHT}", "role": "img"})
    for value in (math.exp(middle + part * span) for part in (-0.5, 0, 0.5)):
        _add(root, "path", "guide", d=f"M{_LEFT} {y(value):.1f}H{_RIGHT}")
        _add(root, "text", "end", x=_LEFT - 6, y=y(value) + 4).text = _value(trend, value)
    for edge, style, commit in ((_LEFT, "", commits[0]), (_RIGHT, "end", commits[-1])):
        _add(root, "text", style, x=edge, y=_HEIGHT - 6).text = f"{_date(commit)} {commit.commit[:7]}"
    points = list(zip(xs, map(y, trend.values), strict=True))
    _add(root, "polyline", "base", points=" ".join(f"{x:.1f},{height:.1f}" for x, height in points))
    for (x, height), commit, value in zip(points, commits, trend.values, strict=True) if len(xs) <= _MOST_DOTS else ():
        dot = _add(root, "circle", "dot base", cx=x, cy=height, r=2.5)
        _add(dot, "title", "").text = f"{_value(trend, value)} {commit.commit[:10]} {shortened(commit.subject, 200)}"
    starts = [[each.commit for each in commits].index(change.commit) for change in trend.changes]
    for start, end in pairwise([0, *starts, len(xs)]):
        _add(
            root,
            "path",
            "level",
            d=f"M{xs[start]:.1f} {y(geometric_mean(trend.values[start:end])):.1f}H{xs[end - 1]:.1f}",
        )
    for start, change in zip(starts, trend.changes, strict=True):
        _marker(root, (xs[start - 1] + xs[start]) / 2, change)
    return ET.tostring(root, encoding="unicode")


def _marker(root: ET.Element, x: float, change: Change) -> None:
    _add(root, "path", f"marker {_style(change)}", d=f"M{x:.1f} {_TOP - 4}V{_BOTTOM}")
    label = _add(root, "text", f"middle {_style(change)}", x=min(x, _RIGHT - 32), y=_TOP - 9)
    label.text = figures.change(change.change)


def _add(parent: ET.Element, tag: str, style: str, **facts: str | float) -> ET.Element:
    texts = {name: value if isinstance(value, str) else f"{value:.1f}" for name, value in facts.items()}
    return ET.SubElement(parent, tag, texts | ({"class": style} if style else {}))

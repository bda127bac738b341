"""The document of a history: its changes, newest first, and then a chart of each trend."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise
from statistics import geometric_mean

from benchwhy.history.timelines import Change, Commit, History, Trend
from benchwhy.model.metrics import ALLOCATION, TIME
from benchwhy.report import case_labels, svg
from benchwhy.stats import changepoints
from benchwhy.text import number_format
from benchwhy.text.document import Block, Chart, Fold, Line, Paragraph, Span, code, joined, plain, table
from benchwhy.text.messages import Messages

_MOST_OPENED, _MOST_DOTS = 12, 120
# The size of a chart's text on a narrow screen, as in page.css.
_FONT = 22


def document(history: History, messages: Messages) -> list[Block]:
    """Lay out a history. Allocation has a line only where it changed."""
    metrics = [trend for trend in history.metrics if trend.changes or trend.metric != ALLOCATION]
    shown = [*history.trends, *metrics]
    labelled = [
        (label if trend.metric == TIME else f"{label}: {trend.metric}", trend)
        for label, trend in zip(case_labels.labels(shown, messages), shown, strict=True)
    ]
    indexes = {commit.commit: index for index, commit in enumerate(history.commits)}
    changes = [(label, trend, change) for label, trend in labelled for change in trend.changes]
    changes.sort(key=lambda row: (-indexes[row[2].commit], -row[2].change))
    counts = {"runs": history.runs, "commits": len(history.commits), "lines": len(labelled)}
    slower = sum(change.change > 0 for *_, change in changes)
    lead = messages.line("history.changes" if changes else "history.flat", slower=slower, faster=len(changes) - slower)
    blocks: list[Block] = [Paragraph(lead, "lead"), Paragraph(messages.line("history.counts", **counts))]
    if changes:
        columns = messages.columns("benchmark", "change", "commit", "date", "previous", "against", optional=["against"])
        rows = [_row(*row, history.commits[indexes[row[2].commit]], messages) for row in changes]
        blocks.append(table(columns, rows))
    labelled.sort(key=lambda row: -max((indexes[change.commit] for change in row[1].changes), default=-1))
    for index, (label, trend) in enumerate(labelled):
        last_value = plain(_label(trend, round(trend.values[-1], 20)))
        title = joined([code(label), last_value, *map(_signed, trend.changes[-1:])], " ")
        chart = Chart(_caption(trend, messages), partial(_draw, trend, history.commits))
        blocks.append(Fold(title, [chart], opened=index < _MOST_OPENED))
    return [*blocks, Paragraph(messages.line("history.reading", count=changepoints.SHORTEST_LEVEL), "aside")]


def _row(label: str, trend: Trend, change: Change, commit: Commit, messages: Messages) -> list[Line]:
    first = joined([code(commit.commit[:10]), plain(commit.subject)], " ")
    against = messages.line("history.anchor", anchor=trend.anchor[:10]) if trend.anchor else []
    return [code(label), _signed(change), first, plain(_date(commit)), code(change.previous[:10]), against]


def _draw(trend: Trend, history: Sequence[Commit]) -> str:
    """Draw a line, its levels and its changes. Where changes crowd together, the largest has the label."""
    # A line holds a zero as 1e-30, so that it has a logarithm.
    commits, values = [history[place] for place in trend.places], [round(value, 20) for value in trend.values]
    ticks = {end: f"{_date(commits[end])} {commits[end].commit[:7]}" for end in (0, len(values) - 1)}
    y_axis = svg.axis(values, partial(_label, trend), is_log=True)
    plot = svg.Plot(svg.Axis(-0.5, len(values) - 0.5, ticks), y_axis, 240, font=_FONT)
    plot.line("base", range(len(values)), values)
    if len(values) <= _MOST_DOTS:
        names = [f"{commit.commit[:10]} {svg.shortened(commit.subject, 200)}" for commit in commits]
        tooltips = [f"{_label(trend, value)} {name}" for value, name in zip(values, names, strict=True)]
        plot.dots("base", range(len(values)), values, tooltips, radius=3)
    indexes = {commit.commit: index for index, commit in enumerate(commits)}
    for start, end in pairwise([0, *(indexes[change.commit] for change in trend.changes), len(values)]):
        plot.line("level", [start, end - 1], [geometric_mean(trend.values[start:end])] * 2)
    for change in sorted(trend.changes, key=lambda change: -abs(change.change)):
        [span] = _signed(change)
        plot.rule(indexes[change.commit] - 0.5, span.text, plot.top - 6, span.style)
    return plot.render("trend")


def _label(trend: Trend, value: float) -> str:
    """Return a time, another metric's value, or a ratio to the anchor."""
    if trend.anchor:
        return f"×{number_format.number(value, 3 if value < 1 else 4)}"
    if trend.metric == TIME:
        return number_format.nanos(value)
    return f"{number_format.number(value, 3)} {trend.unit}".strip()


def _date(commit: Commit) -> str:
    return datetime.fromtimestamp(commit.committed, UTC).date().isoformat()


def _signed(change: Change) -> Line:
    return [Span(number_format.change(change.change), "slower" if change.change > 0 else "faster")]


def _caption(trend: Trend, messages: Messages) -> str:
    where = messages.text("history.anchor", anchor=trend.anchor[:10]) if trend.anchor else trend.machine
    return messages.text("join.list").join(filter(None, [where, trend.java and f"JDK {trend.java}", trend.flags]))

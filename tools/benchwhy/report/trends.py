"""The document of a history: its changes, newest first, and then each line drawn."""

from functools import partial

from benchwhy.analysis import changes
from benchwhy.history.lines import Change, Commit, History, Trend
from benchwhy.model.metrics import ALLOCATION, TIME
from benchwhy.report import figures, names, trend_chart
from benchwhy.report.document import Block, Chart, Fold, Line, Paragraph, Span, code, joined, plain, table
from benchwhy.report.words import Words

_MOST_OPENED = 12


def document(history: History, words: Words) -> list[Block]:
    """Lay out a history. Allocation has a line only where it changed."""
    shown = [*history.trends, *(each for each in history.metrics if each.changes or each.metric != ALLOCATION)]
    labelled = [
        (label if trend.metric == TIME else f"{label}: {trend.metric}", trend)
        for label, trend in zip(names.labels(shown, words), shown, strict=True)
    ]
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
        title = joined(
            [code(label), plain(trend_chart.value_of(trend, trend.values[-1])), *map(_signed, trend.changes[-1:])], " "
        )
        chart = Chart(_setting(trend, words), partial(trend_chart.draw, trend, history.commits))
        blocks.append(Fold(title, [chart], opened=at < _MOST_OPENED))
    return [*blocks, Paragraph(words.line("history.reading", count=changes.SHORTEST_LEVEL), "aside")]


def _row(label: str, trend: Trend, change: Change, commit: Commit, words: Words) -> list[Line]:
    first = joined([code(commit.commit[:10]), plain(commit.subject)], " ")
    against = words.line("history.anchor", anchor=trend.anchor[:10]) if trend.anchor else []
    return [
        code(label),
        _signed(change),
        first,
        plain(trend_chart.date_of(commit)),
        code(change.previous[:10]),
        against,
    ]


def _signed(change: Change) -> Line:
    return [Span(figures.change(change.change), trend_chart.style_of(change))]


def _setting(trend: Trend, words: Words) -> str:
    where = words.text("history.anchor", anchor=trend.anchor[:10]) if trend.anchor else trend.machine
    return words.text("join.list").join(filter(None, [where, trend.java and f"JDK {trend.java}", trend.flags]))

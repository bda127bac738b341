"""The parts of a document that show a case's metrics other than time."""

import math
import re
from collections.abc import Sequence

from benchwhy.model import metrics
from benchwhy.model.metrics import ALARMS, COUNTER, CV, MEDIAN, MEMBER, MEMORY, RETAINED, TAIL, TIME, Comparison
from benchwhy.model.report import CaseReport
from benchwhy.report import tables
from benchwhy.report.tables import Labelled
from benchwhy.text import number_format
from benchwhy.text.document import Column, Line, Span, Table, code, plain, table
from benchwhy.text.messages import Messages

# JMH's profilers and its other percentiles, which mostly repeat what time and allocation say.
_MINOR = re.compile(r"gc\.|p[01]\.\d+$")
# From this factor on, per cent are hard to picture.
_LEAST_FACTOR = 2


def of_interest(case: CaseReport) -> list[Comparison]:
    """Return the comparisons that a short report shows beside time.

    Members, counters, percentiles and what a setting gates are results in their own right. The rest are shown when they
    moved, or keep the case undecided.
    """
    return [comparison for comparison in case.comparisons or [] if _is_of_interest(comparison, case)]


def overview(cases: Sequence[Labelled], messages: Messages) -> Table | None:
    """Return a row for each metric that is of interest, if any is."""
    rows = [[code(label), *_cells(metric, messages)] for label, case in cases for metric in of_interest(case)]
    return (
        table(messages.columns("benchmark") + _columns([case for _, case in cases], messages), rows) if rows else None
    )


def of_case(case: CaseReport, messages: Messages) -> Table:
    """Return a row for each of a case's metrics."""
    return table(_columns([case], messages), [_cells(metric, messages) for metric in case.comparisons or []])


def headline(label: str, case: CaseReport, messages: Messages) -> Line:
    """Return the sentence that says how a `slower` or `faster` case changed, and in which metric."""
    leading = case.leading
    if leading is None or leading.change is None:
        return []
    if case.at_least is not None:
        return messages.line("lead.at-least", case=label, times=f"{math.floor(1 + case.at_least):,}")
    change = leading.change.estimate
    direction, times = "slower" if change > 0 else "faster", max(1 + change, 1 / max(1e-12, 1 + change))
    if leading.metric != TIME:
        kind = leading.metric if leading.metric == RETAINED and change > 0 else f"metric-{direction}"
        amounts = {"base": amount(leading.base, leading), "head": amount(leading.head, leading)}
        return messages.line(f"lead.{kind}", case=label, metric=leading.metric, **amounts)
    if times < _LEAST_FACTOR:
        return messages.line(f"lead.{direction}", case=label, change=f"{abs(change):.1%}")
    return messages.line(f"lead.times-{direction}", case=label, times=number_format.number(times, 3))


def amount(value: float | None, comparison: Comparison) -> str:
    """Return a metric's value with its unit."""
    if value is None:
        return ""
    if comparison.metric in MEMORY:
        return f"{number_format.size(value)}/op"
    return f"{value:.1%}" if comparison.metric == CV else f"{number_format.number(value)} {comparison.unit}".strip()


def _is_of_interest(comparison: Comparison, case: CaseReport) -> bool:
    if comparison.metric in {TIME, CV}:
        return False
    if comparison.metric in MEMORY:
        is_in_doubt = comparison.verdict == case.verdict == "inconclusive" and comparison.change is not None
        is_in_doubt |= comparison.suspected
        return comparison.verdict in ALARMS or (comparison.gated and is_in_doubt)
    if comparison.gated or metrics.family(comparison.metric) in {MEMBER, COUNTER, MEDIAN, TAIL}:
        return True
    return comparison.verdict in {"higher", "lower", "slower", "faster"} and not _MINOR.match(comparison.metric)


def _columns(cases: Sequence[CaseReport], messages: Messages) -> list[Column]:
    compared = any(case.base_score is not None for case in cases)
    return messages.columns("metric", "verdict", "change", "interval", "base", "head" if compared else "value")


def _cells(comparison: Comparison, messages: Messages) -> list[Line]:
    # A change from nothing is no part of anything, and the two figures say it all.
    change = comparison.change if comparison.base else None
    verdict = []
    if comparison.verdict:
        text = messages.text(f"verdict.{comparison.verdict}")
        ungated = Span(messages.text("join.ungated", verdict=text), "ungated")
        verdict = [Span(text, comparison.verdict) if comparison.gated else ungated]
    return [
        code(comparison.metric),
        verdict,
        plain(number_format.change(change.estimate) if change else ""),
        plain(tables.limits(change, messages) if change else ""),
        plain(amount(comparison.base, comparison)),
        plain(amount(comparison.head, comparison)),
    ]

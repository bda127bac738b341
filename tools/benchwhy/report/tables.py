"""The table of cases, which the live progress shows too."""

import math
from collections.abc import Sequence

from benchwhy.model.findings import Interval
from benchwhy.model.metrics import CV, TIME
from benchwhy.model.report import Allocation, CaseReport
from benchwhy.text import number_format
from benchwhy.text.document import Line, Span, Table, code, joined, plain, table
from benchwhy.text.messages import Messages

Labelled = tuple[str, CaseReport]

WORST_FIRST = (
    "failed",
    "slower",
    "inconclusive",
    "not-measured",
    "faster",
    "unchanged",
    "not-reached",
    "added",
    "removed",
    None,
)
# Bytes per operation that differ by less, or by no more than noise, are shown as one figure.
_SAME_ALLOCATION = 0.01
_LARGEST_USEFUL_LIMIT = 1


def leading_change(case: CaseReport) -> Interval | None:
    """Return the change in the metric that gave the case its verdict."""
    return case.leading.change if case.leading else case.change


def rank(case: CaseReport) -> tuple[int, float]:
    """Return the key that sorts the worst first."""
    change = leading_change(case)
    return WORST_FIRST.index(case.verdict), -abs(change.estimate) if change else 0


def comparisons(cases: Sequence[Labelled], messages: Messages) -> Table:
    """Return a row for each compared case."""
    optional = ("base", "head", "allocation", "cv")
    columns = messages.columns("benchmark", "verdict", "change", "interval", *optional, "pairs", optional=optional)
    rows = [
        [
            code(label),
            joined([verdict(case, messages), ruled_out(case, messages)], messages.text("join.list")),
            plain(number_format.change(case.change.estimate) if case.change else ""),
            plain(limits(case.change, messages) if case.change else ""),
            _score(case.base_score, case),
            _score(case.score, case),
            _allocation(case.allocation),
            _variation(case),
            plain(str(len(case.pairs)) if case.pairs else ""),
        ]
        for label, case in cases
    ]
    return table(columns, rows)


def changes(cases: Sequence[Labelled], messages: Messages) -> Table:
    """Return the rows of `comparisons` without the columns that only tell how the cases were measured."""
    whole, left_out = (
        comparisons(cases, messages),
        messages.columns("allocation", "cv", "pairs", optional=("allocation", "cv")),
    )
    kept = [place for place, column in enumerate(whole.columns) if column not in left_out]
    return Table([whole.columns[place] for place in kept], [[row[place] for place in kept] for row in whole.rows])


def scores(cases: Sequence[Labelled], messages: Messages) -> Table:
    """Return a row for each case of one ref."""
    optional = ("better", "allocation")
    columns = messages.columns("benchmark", "verdict", "score", "error", "cv", *optional, "forks", optional=optional)
    rows = [
        [
            code(label),
            verdict(case, messages),
            _score(case.score, case),
            plain("" if not case.error else f"± {number_format.number(case.error, 2)}"),
            plain("" if case.cv is None else f"{case.cv:.1%}"),
            plain(messages.text(f"direction.{case.direction}") if case.direction else ""),
            _allocation(case.allocation),
            plain(str(len(case.forks)) if case.forks else ""),
        ]
        for label, case in cases
    ]
    return table(columns, rows)


def verdict(case: CaseReport, messages: Messages) -> Line:
    """Return the verdict, if the case has one, and the metric that it comes from, if that is not time."""
    if not case.verdict:
        return []
    span, leading = Span(messages.text(f"verdict.{case.verdict}"), case.verdict), case.leading
    because = leading and leading.metric != TIME and case.verdict != "unchanged"
    return [span, *messages.line("join.because", metric=leading.metric)] if leading and because else [span]


def ruled_out(case: CaseReport, messages: Messages) -> Line:
    """Return what the evidence of an inconclusive case rules out."""
    if case.at_most is None or case.at_most > _LARGEST_USEFUL_LIMIT:
        return []
    percent = math.ceil(100 * case.at_most)
    return messages.line("lead.at-most", percent=percent) if percent > 0 else messages.line("lead.not-slower")


def limits(interval: Interval, messages: Messages) -> str:
    """Return the limits of a change."""
    return messages.text("join.range", low=number_format.change(interval.low), high=number_format.change(interval.high))


def _score(score: float | None, case: CaseReport) -> Line:
    return plain("" if score is None else f"{number_format.number(score)} {case.unit}")


def _variation(case: CaseReport) -> Line:
    for comparison in case.comparisons or []:
        if comparison.metric == CV and comparison.base is not None:
            return plain(f"{comparison.base:.1%} / {comparison.head:.1%}")
    return []


def _allocation(allocation: Allocation | None) -> Line:
    if allocation is None:
        return []
    base, head, change = allocation.base, allocation.head, allocation.change
    same = base is None or abs(head - base) <= _SAME_ALLOCATION * base or (change and change.low <= 0 <= change.high)
    return plain(number_format.size(head) if same else f"{number_format.size(base or 0)} → {number_format.size(head)}")

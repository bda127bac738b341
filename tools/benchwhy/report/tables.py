"""The table of cases, which the live progress shows too."""

import math
from collections.abc import Sequence
from dataclasses import replace

from benchwhy.model.errors import Status
from benchwhy.model.findings import Interval
from benchwhy.model.metrics import CV, TIME
from benchwhy.model.report import AllocatedBytes, CaseReport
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
    "not-slower",
    "unchanged",
    "not-reached",
    "added",
    "removed",
    None,
)
_FIRST_SCORE = 4
# Bytes per operation that differ by less, or by no more than noise, are shown as one figure.
_SAME_ALLOCATION = 0.01
_LARGEST_USEFUL_LIMIT = 1
# A lower limit below this prints as -100%, or nearly.
_LEAST_USEFUL_LIMIT = -0.995
# An upper limit this many times the estimate says as little.
_WIDEST_USEFUL_FACTOR = 200


def leading_change(case: CaseReport) -> Interval | None:
    """Return the change in the metric that gave the case its verdict."""
    return case.leading.change if case.leading else case.change


def rank(case: CaseReport) -> tuple[bool, int, float]:
    """Return the key that sorts the worst first, beginning with the cases that fail the run."""
    change = leading_change(case)
    return case.status == Status.FINE, WORST_FIRST.index(case.verdict), -abs(change.estimate) if change else 0


def comparisons(cases: Sequence[Labelled], messages: Messages, sides: tuple[str, str] | None = None) -> Table:
    """Return a row for each compared case. `sides` are the titles of the two scores, if they have their own."""
    optional = ("base", "head", "allocation", "cv")
    columns = messages.columns("benchmark", "verdict", "change", "interval", *optional, "pairs", optional=optional)
    for place, title in enumerate(sides or (), _FIRST_SCORE):
        columns[place] = replace(columns[place], title=title)
    rows = [
        [
            code(label),
            joined([verdict(case, messages), ruled_out(case, messages)], messages.text("join.list")),
            *_change_and_scores(case, messages),
            _allocation(case.allocation),
            _variation(case),
            plain(str(len(case.pairs)) if case.pairs else ""),
        ]
        for label, case in cases
    ]
    return table(columns, rows)


def changes(cases: Sequence[Labelled], messages: Messages, sides: tuple[str, str] | None) -> Table:
    """Return the rows of `comparisons` without the columns that only tell how the cases were measured."""
    whole, left_out = (
        comparisons(cases, messages, sides),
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
    because = leading and leading.metric != TIME and case.verdict not in {"unchanged", "not-slower"}
    return [span, *messages.line("join.because", metric=leading.metric)] if leading and because else [span]


def ruled_out(case: CaseReport, messages: Messages) -> Line:
    """Return that an undecided case is suspected, or else what its evidence rules out."""
    if case.suspected:
        return messages.line("lead.suspected")
    if case.verdict != "inconclusive" or case.at_most is None or case.at_most > _LARGEST_USEFUL_LIMIT:
        return []
    return messages.line("lead.at-most", percent=max(1, math.ceil(100 * case.at_most)))


def limits(interval: Interval, messages: Messages) -> str:
    """Return the limits of a change, without one that says nothing."""
    low = number_format.change(interval.low)
    high = number_format.change(interval.high)
    has_low = _LEAST_USEFUL_LIMIT < interval.low < number_format.LARGEST_CHANGE
    has_high = interval.high < min(number_format.LARGEST_CHANGE, _WIDEST_USEFUL_FACTOR * (1 + interval.estimate))
    if has_low and has_high:
        return messages.text("join.range", low=low, high=high)
    if has_high:
        return messages.text("join.at-most", high=high)
    return messages.text("join.at-least", low=low) if has_low and interval.low > 0 else ""


def _change_and_scores(case: CaseReport, messages: Messages) -> list[Line]:
    """Return the change in time, its interval, and the two figures of which it is the ratio."""
    time = case.comparisons[0] if case.comparisons and case.change else None
    base, head = (time.base, time.head) if time else (case.base_score, case.score)
    interval = plain(limits(case.change, messages) if case.change else "")
    if case.at_least is not None:
        return [[], plain(messages.text("join.at-least", low=f"{case.at_least:+,.0%}")), _score(base, case), []]
    change = plain(number_format.change(case.change.estimate) if case.change else "")
    return [change, interval, _score(base, case), _score(head, case)]


def _score(score: float | None, case: CaseReport) -> Line:
    return plain("" if score is None else f"{number_format.number(score)} {case.unit}")


def _variation(case: CaseReport) -> Line:
    for comparison in case.comparisons or []:
        if comparison.metric == CV and comparison.base is not None:
            return plain(f"{comparison.base:.1%} / {comparison.head:.1%}")
    return []


def _allocation(allocation: AllocatedBytes | None) -> Line:
    if allocation is None:
        return []
    base, head, change = allocation.base, allocation.head, allocation.change
    same = base is None or abs(head - base) <= _SAME_ALLOCATION * base or (change and change.low <= 0 <= change.high)
    return plain(number_format.size(head) if same else f"{number_format.size(base or 0)} → {number_format.size(head)}")

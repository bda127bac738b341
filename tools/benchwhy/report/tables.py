"""The table of cases, which the live progress shows too."""

from collections.abc import Sequence

from benchwhy.findings import Interval
from benchwhy.model.metrics import CV, TIME
from benchwhy.report import figures
from benchwhy.report.document import Line, Span, Table, code, plain, table
from benchwhy.report.model import Allocation, CaseReport
from benchwhy.report.words import Words

Labelled = tuple[str, CaseReport]

WORST_FIRST = ("failed", "slower", "inconclusive", "not-measured", "faster", "unchanged", "added", "removed", None)
# Bytes per operation that differ by less, or by no more than noise, are shown as one figure.
_SAME_ALLOCATION = 0.01


def rank(case: CaseReport) -> tuple[int, float]:
    """Return the key that sorts the worst first."""
    change = leading.change if (leading := case.leading) else case.change
    return WORST_FIRST.index(case.verdict), -abs(change.estimate) if change else 0


def comparisons(cases: Sequence[Labelled], words: Words) -> Table:
    """Return a row for each compared case."""
    columns = [
        words.column("benchmark"),
        words.column("verdict"),
        words.column("change", figures=True),
        words.column("interval", figures=True),
        words.column("base", figures=True, essential=False),
        words.column("head", figures=True, essential=False),
        words.column("allocation", figures=True, essential=False),
        words.column("cv", figures=True, essential=False),
        words.column("pairs", figures=True),
    ]
    rows = [
        [
            code(label),
            verdict(case, words),
            plain(figures.change(case.change.estimate) if case.change else ""),
            plain(limits(case.change, words) if case.change else ""),
            _score(case.base_score, case),
            _score(case.score, case),
            _allocation(case.allocation),
            _variation(case),
            plain(str(len(case.pairs or [])) if case.pairs else ""),
        ]
        for label, case in cases
    ]
    return table(columns, rows)


def scores(cases: Sequence[Labelled], words: Words) -> Table:
    """Return a row for each case of one ref."""
    columns = [
        words.column("benchmark"),
        words.column("verdict"),
        words.column("score", figures=True),
        words.column("error", figures=True),
        words.column("cv", figures=True),
        words.column("better", essential=False),
        words.column("allocation", figures=True, essential=False),
        words.column("forks", figures=True),
    ]
    rows = [
        [
            code(label),
            verdict(case, words),
            _score(case.score, case),
            plain("" if not case.error else f"± {figures.number(case.error, 2)}"),
            plain("" if case.cv is None else f"{case.cv:.1%}"),
            plain(words.text(f"direction.{case.direction}") if case.direction else ""),
            _allocation(case.allocation),
            plain(str(len(case.forks)) if case.forks else ""),
        ]
        for label, case in cases
    ]
    return table(columns, rows)


def verdict(case: CaseReport, words: Words) -> Line:
    """Return the verdict, if the case has one, and the metric that it comes from, if that is not time."""
    if not case.verdict:
        return []
    said, leading = Span(words.text(f"verdict.{case.verdict}"), case.verdict), case.leading
    if leading and leading.metric != TIME and case.verdict != "unchanged":
        return [said, *words.line("join.because", metric=leading.metric)]
    return [said]


def limits(interval: Interval, words: Words) -> str:
    """Return the limits of a change."""
    return words.text("join.range", low=figures.change(interval.low), high=figures.change(interval.high))


def _score(score: float | None, case: CaseReport) -> Line:
    return plain("" if score is None else f"{figures.number(score)} {case.unit}")


def _variation(case: CaseReport) -> Line:
    found = (each for each in case.comparisons or [] if each.metric == CV and each.base is not None)
    return next((plain(f"{each.base:.1%} / {each.head:.1%}") for each in found), [])


def _allocation(allocation: Allocation | None) -> Line:
    if allocation is None:
        return []
    base, head, change = allocation.base, allocation.head, allocation.change
    same = base is None or abs(head - base) <= _SAME_ALLOCATION * base or (change and change.low <= 0 <= change.high)
    return plain(figures.size(head) if same else f"{figures.size(base or 0)} → {figures.size(head)}")

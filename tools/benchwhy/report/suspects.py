"""The parts of a document that show suspects: their table, what is known of each, and their lines."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchwhy.jmh.explain.causes import hunks
from benchwhy.model.findings import Interval, SourceLine, Suspect
from benchwhy.model.metrics import MEMORY, TAIL, TIME
from benchwhy.model.names import without_package
from benchwhy.report import jit_sentences
from benchwhy.text import number_format
from benchwhy.text.document import Block, Bullets, Column, Diff, DiffRow, Line, Paragraph, code, joined, plain, table
from benchwhy.text.messages import Messages

_OTHER_COUNT = 1.15
# The parts of a suspect's change from which a callee gets a sentence, a line is marked, and a cost is shown.
_MAIN_CALLEE, _HOT_LINE, _LEAST_LINE = 0.5, 0.2, 0.02


class Terms(NamedTuple):
    """The metric in which suspects changed, and the keys of the names of the two sides."""

    metric: str = TIME
    sides: tuple[str, str] = ("base", "head")

    def show(self, amount: float, like: float | None = None) -> str:
        """Return an amount of the metric."""
        return number_format.size(amount) if self.metric in MEMORY else number_format.nanos(amount, like=like)


def gain(suspect: Suspect) -> Interval:
    """Return a suspect's change in the explained metric."""
    return suspect.amount or suspect.nanos


def share_of(suspect: Suspect, messages: Messages) -> str:
    """Return the words for a suspect's share."""
    return messages.text("why.all") if suspect.share >= 0.995 else messages.text("why.part", share=suspect.share)


def blocks(suspects: Sequence[Suspect], terms: Terms, messages: Messages) -> Iterator[Block]:
    """Yield all that is shown of some suspects. With the table's last row, the shares add up to the change."""
    if not suspects:
        return
    columns = messages.columns(
        "method", "cause", "time", "interval", "share", "calls", "where", "touched", optional=["interval", "calls"]
    )
    if terms.metric not in {TIME, TAIL}:
        columns[2] = Column(terms.metric, numeric=True)
    rows = [row for suspect in suspects for row in _rows(suspect, terms, messages)]
    rest = 100 - sum(round(100 * suspect.share) for suspect in suspects)
    yield table(columns, [*rows, [messages.line("why.rest"), [], [], [], plain(f"{rest}%"), [], [], []]])
    if facts := [
        fact for suspect in suspects for fact in _facts(suspect, terms, messages, is_first=suspect is suspects[0])
    ]:
        yield Bullets(facts)
    for suspect in (suspect for suspect in suspects if suspect.lines):
        yield Paragraph(messages.line("why.lines", method=without_package(suspect.method), file=suspect.file))
        titles = [messages.text(f"jit.{side}").capitalize() for side in terms.sides]
        yield Diff((titles[0], titles[1]), list(_diff_rows(suspect.lines, abs(gain(suspect).estimate), terms)))


def with_limits(interval: Interval, terms: Terms, messages: Messages) -> tuple[Line, Line]:
    """Return the cells of a change and its interval."""
    values = (terms.show(value, interval.estimate) for value in (interval.estimate, interval.low, interval.high))
    estimate, low, high = map(number_format.signed, values)
    return plain(estimate), messages.line("join.range", low=low, high=high)


def _rows(suspect: Suspect, terms: Terms, messages: Messages) -> Iterator[Sequence[Line]]:
    former = messages.line("why.renamed", name=without_package(suspect.renamed_from)) if suspect.renamed_from else []
    doubt = messages.line("why.in-doubt") if suspect.doubtful else []
    file = (suspect.file or "").rpartition("/")[2]
    place = f"{file}:{suspect.line}" if file and suspect.line else file
    yield [
        joined([code(without_package(suspect.method)), former, doubt], " "),
        plain(messages.text(f"cause.{suspect.cause}")),
        *with_limits(gain(suspect), terms, messages),
        plain(f"{suspect.share:.0%}"),
        [],
        code(suspect.dependency.artifact.rpartition(":")[2] if suspect.dependency else place),
        [] if suspect.touched is None else messages.line("why.touched" if suspect.touched else "why.untouched"),
    ]
    for callee in suspect.callees:
        calls = "" if callee.base_calls is None else f"{_count(callee.base_calls)} → {_count(callee.head_calls)}"
        amount = number_format.signed(terms.show(callee.amount, gain(suspect).estimate))
        yield [
            [*plain("↳\N{NO-BREAK SPACE}"), *code(without_package(callee.method))],
            [],
            plain(amount),
            [],
            [],
            plain(calls),
            [],
            [],
        ]


def _count(calls: float | None) -> str:
    return f"{calls:,.0f}" if calls and calls >= 100 else f"{calls or 0:.3g}"


def _facts(suspect: Suspect, terms: Terms, messages: Messages, *, is_first: bool) -> Iterator[Line]:
    method = without_package(suspect.method)
    if library := suspect.dependency:
        yield messages.line(
            "why.dependency", method=method, artifact=library.artifact, base=library.base, head=library.head
        )
    if suspect.indirect:
        yield messages.line("why.indirect", method=method)
    # Below a lesser suspect, costlier calls are mostly an effect of the first.
    if (kind := main_calls(suspect)) and (is_first or kind not in {"slower", "faster"}):
        callee = suspect.callees[0]
        counts = {"base": _count(callee.base_calls), "head": _count(callee.head_calls)}
        yield messages.line(f"why.{kind}-calls", method=method, callee=without_package(callee.method), **counts)
    yield from (jit_sentences.of_two_sides(decision, terms.sides, messages) for decision in suspect.jit)


def main_calls(suspect: Suspect) -> str | None:
    """Return how a suspect's calls changed, if they were counted and one callee has most of its change."""
    callee = suspect.callees[0] if suspect.callees and suspect.cause != "jit" else None
    if callee is None or callee.base_calls is None or callee.share < _MAIN_CALLEE * suspect.share:
        return None
    base, head = callee.base_calls or 0, callee.head_calls or 0
    if max(base, head) > _OTHER_COUNT * min(base, head):
        return "new" if not base else "no" if not head else "more" if head > base else "fewer"
    return "slower" if callee.amount > 0 else "faster"


def _diff_rows(lines: Sequence[SourceLine], size: float, terms: Terms) -> Iterator[DiffRow | None]:
    texts = textwrap.dedent("\n".join(line.text.expandtabs(4).replace("\n", " ") for line in lines)).split("\n")
    last: list[int | None] = [None, None]
    for line, text in zip(lines, texts, strict=True):
        numbers = [line.base_number, line.head_number]
        if any(number and before and number > before + 1 for number, before in zip(numbers, last, strict=True)):
            last = [None, None]
            yield None
        last = [number or before for number, before in zip(numbers, last, strict=True)]
        base, head = (terms.show(cost, size) if cost >= _LEAST_LINE * size else "" for cost in (line.base, line.head))
        mark = ("+" if line.head_number else "-") if hunks.is_edited(line) else " "
        yield DiffRow(
            mark, line.head_number or line.base_number or 0, base, head, text, line.head - line.base >= _HOT_LINE * size
        )

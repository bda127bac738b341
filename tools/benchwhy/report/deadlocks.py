"""The parts of a document that show a hang, and the deadlocks that could happen."""

from collections.abc import Iterator, Sequence
from functools import partial

from benchwhy.model import run
from benchwhy.model.deadlocks import Hang, LockFinding, StackFrame, Waiter
from benchwhy.model.errors import Status
from benchwhy.model.report import Report
from benchwhy.report import lock_cycle_svg
from benchwhy.text.document import (
    Block,
    Bullets,
    Chart,
    Fold,
    Heading,
    Line,
    Paragraph,
    Span,
    Verbatim,
    code,
    joined,
    plain,
    table,
)
from benchwhy.text.messages import Messages

_MOST_SHOWN = 20


def tally(report: Report, messages: Messages) -> Iterator[Block]:
    """Yield how many findings there are. That there are none is said only if a tracked run went well."""
    modes = {each.mode for case in report.cases for each in case.profiles or []}
    tracked = "deadlock" in modes or (report.kind == "run" and report.diagnostic)
    if count := sum(len(case.locks or []) for case in report.cases):
        yield Paragraph([Span(messages.text("deadlock.found", count=count), "slower")])
    elif tracked and report.finished and report.status == Status.FINE:
        yield Paragraph(messages.line("deadlock.none"))


def hang(found: Hang, messages: Messages) -> Iterator[Block]:
    """Yield each cycle, or else where the threads sit, and the dumps."""
    for cycle in found.cycles[:_MOST_SHOWN]:
        # A dump tells which frame holds a monitor, and not which line took it.
        yield from _cycle(cycle, "held_in", messages)
    if found.kind == "stall" and found.cpu is not None:
        yield Paragraph(messages.line("deadlock.stall", cpu=found.cpu))
    if found.stuck:
        columns = [messages.column(key, figures=key == "cpu") for key in ("thread", "state", "cpu", "at", "waits_in")]
        yield table(columns, [_stuck(waiter) for waiter in found.stuck[:_MOST_SHOWN]])
        yield _stacks(found.stuck[:_MOST_SHOWN], messages)
    if found.dumps:
        dumps = enumerate(found.dumps, 1)
        yield Bullets([[Span(messages.text("file.dump", number=number), link=path)] for number, path in dumps])


def findings(label: str, found: Sequence[LockFinding], messages: Messages) -> Iterator[Block]:
    """Yield what the agent or go-deadlock found in a case."""
    for finding in found[:_MOST_SHOWN]:
        yield Heading(messages.line(f"deadlock.{finding.kind}", case=label))
        yield from _cycle(finding.cycle, "held_at", messages) if finding.cycle else [Verbatim(finding.text or "")]
    if len(found) > _MOST_SHOWN:
        yield Paragraph(messages.line("deadlock.more", count=len(found) - _MOST_SHOWN))


def _cycle(cycle: Sequence[Waiter], held_column: str, messages: Messages) -> Iterator[Block]:
    columns = [messages.column(key) for key in ("thread", "holds", held_column, "wants", "at")]
    rows = [
        [code(_thread(each)), code(_lock(each.holds)), _place(each.held_at), code(_lock(each.wants)), _place(each.at)]
        for each in cycle
    ]
    yield table(columns, rows)
    ring = [(_thread(each), _lock(each.holds)) for each in cycle]
    labels = messages.text("column.holds"), messages.text("column.wants")
    yield Chart(messages.text("chart.cycle"), partial(lock_cycle_svg.draw, ring, *labels))
    yield _stacks(cycle, messages)


def _stuck(waiter: Waiter) -> list[Line]:
    cpu, inside = "" if waiter.cpu is None else f"{waiter.cpu:.0%}", run.without_package(waiter.waits_in or "")
    return [code(_thread(waiter)), plain(waiter.state or ""), plain(cpu), _place(waiter.at), code(inside)]


def _stacks(waiters: Sequence[Waiter], messages: Messages) -> Fold:
    texts = ["\n  ".join([f'"{each.thread}"', *map(_frame, each.stack)]) for each in waiters]
    return Fold(messages.line("deadlock.stacks"), list(map(Verbatim, texts)))


def _thread(waiter: Waiter) -> str:
    """JMH names its workers after the benchmark, which the heading has."""
    _, is_worker, number = waiter.thread.rpartition("-jmh-worker-")
    return f"jmh-worker-{number}" if is_worker else waiter.thread


def _lock(name: str | None) -> str:
    return run.without_package(name or "")


def _place(place: StackFrame | None) -> Line:
    if place is None:
        return []
    where = f"{place.file.rpartition('/')[2]}:{place.line}" if place.file and place.line else ""
    return joined([code(where or run.without_package(place.method)), code(place.code or "")], " ")


def _frame(place: StackFrame) -> str:
    return f"{place.method}({place.file}:{place.line})" if place.file and place.line else place.method

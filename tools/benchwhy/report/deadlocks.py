"""The parts of a document that show a hang, and the deadlocks that could happen."""

from collections.abc import Iterator, Sequence
from functools import partial

from benchwhy.model.deadlocks import Hang, LockFinding, StackFrame, Waiter
from benchwhy.model.errors import Status
from benchwhy.model.names import without_package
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


def summary(report: Report, messages: Messages) -> Iterator[Block]:
    """Yield the number of findings. Zero is reported only for a tracked run that went well."""
    modes = {profile.mode for case in report.cases for profile in case.profiles or []}
    tracked = "deadlock" in modes or (report.kind == "run" and report.diagnostic)
    if count := sum(len(case.locks or []) for case in report.cases):
        yield Paragraph([Span(messages.text("deadlock.found", count=count), "slower")])
    elif tracked and report.finished and report.status == Status.FINE:
        yield Paragraph(messages.line("deadlock.none"))


def hang_blocks(hang: Hang, messages: Messages) -> Iterator[Block]:
    """Yield each cycle, or else the stuck threads, and the dumps."""
    for cycle in hang.cycles[:_MOST_SHOWN]:
        # A dump tells which frame holds a monitor, and not which line took it.
        yield from _cycle(cycle, "held_in", messages)
    if hang.kind == "stall" and hang.cpu is not None:
        yield Paragraph(messages.line("deadlock.stall", cpu=hang.cpu))
    if hang.stuck:
        columns = messages.columns("thread", "state", "cpu", "at", "waits_in")
        yield table(columns, [_stuck_row(waiter) for waiter in hang.stuck[:_MOST_SHOWN]])
        yield _stacks(hang.stuck[:_MOST_SHOWN], messages)
    if hang.dumps:
        dumps = enumerate(hang.dumps, 1)
        yield Bullets([[Span(messages.text("file.dump", number=number), link=path)] for number, path in dumps])


def finding_blocks(label: str, findings: Sequence[LockFinding], messages: Messages) -> Iterator[Block]:
    """Yield what the agent or go-deadlock found in a case."""
    for finding in findings[:_MOST_SHOWN]:
        yield Heading(messages.line(f"deadlock.{finding.kind}", case=label))
        yield from _cycle(finding.cycle, "held_at", messages) if finding.cycle else [Verbatim(finding.text or "")]
    if len(findings) > _MOST_SHOWN:
        yield Paragraph(messages.line("deadlock.more", count=len(findings) - _MOST_SHOWN))


def _cycle(cycle: Sequence[Waiter], held_column: str, messages: Messages) -> Iterator[Block]:
    yield table(messages.columns("thread", "holds", held_column, "wants", "at"), list(map(_cycle_row, cycle)))
    holders = [(_thread(waiter), _lock(waiter.holds)) for waiter in cycle]
    labels = messages.text("column.holds"), messages.text("column.wants")
    yield Chart(messages.text("chart.cycle"), partial(lock_cycle_svg.draw, holders, *labels))
    yield _stacks(cycle, messages)


def _cycle_row(waiter: Waiter) -> list[Line]:
    holds, wants = code(_lock(waiter.holds)), code(_lock(waiter.wants))
    return [code(_thread(waiter)), holds, _location(waiter.held_at), wants, _location(waiter.at)]


def _stuck_row(waiter: Waiter) -> list[Line]:
    cpu, inside = "" if waiter.cpu is None else f"{waiter.cpu:.0%}", without_package(waiter.waits_in or "")
    return [code(_thread(waiter)), plain(waiter.state or ""), plain(cpu), _location(waiter.at), code(inside)]


def _stacks(waiters: Sequence[Waiter], messages: Messages) -> Fold:
    texts = ["\n  ".join([f'"{waiter.thread}"', *map(_frame, waiter.stack)]) for waiter in waiters]
    return Fold(messages.line("deadlock.stacks"), list(map(Verbatim, texts)))


def _thread(waiter: Waiter) -> str:
    """Return a thread's name. JMH's workers lose the benchmark's name, which the heading has."""
    _, is_worker, number = waiter.thread.rpartition("-jmh-worker-")
    return f"jmh-worker-{number}" if is_worker else waiter.thread


def _lock(name: str | None) -> str:
    return without_package(name or "")


def _location(frame: StackFrame | None) -> Line:
    if frame is None:
        return []
    where = f"{frame.file.rpartition('/')[2]}:{frame.line}" if frame.file and frame.line else ""
    return joined([code(where or without_package(frame.method)), code(frame.code or "")], " ")


def _frame(frame: StackFrame) -> str:
    return f"{frame.method}({frame.file}:{frame.line})" if frame.file and frame.line else frame.method

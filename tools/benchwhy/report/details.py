"""The turns and pairs behind one case, for the page."""

import shlex
from collections.abc import Iterator
from functools import partial

from msgspec.structs import asdict

from benchwhy.model.case import Case
from benchwhy.model.plan import Plan
from benchwhy.model.report import CaseReport, ControlReport
from benchwhy.report import charts, metrics, tables
from benchwhy.text import number_format
from benchwhy.text.document import Block, Bullets, Chart, Fold, Line, Paragraph, code, joined, plain
from benchwhy.text.messages import Messages


def fold(label: str, case: CaseReport, stored: Case, messages: Messages, *, opened: bool) -> Fold:
    """Return the details of a case that has been measured."""
    interval = tables.leading_change(case)
    change = plain(number_format.change(interval.estimate)) if interval else []
    title = joined([code(label), tables.verdict(case, messages), change], " ")
    return Fold(title, list(_blocks(case, stored, messages)), opened)


def schedule(plan: Plan, messages: Messages) -> Line:
    """Return which schedule was used, and why."""
    key = f"schedule.{plan.schedule}" if plan.turn_seconds else f"schedule.{plan.schedule}-shots"
    how = messages.line(key, turn=number_format.nanos(plan.turn_seconds * 1e9))
    return messages.join([how, messages.line(f"reason.{plan.reason}")])


def coverage(control: ControlReport, messages: Messages) -> Line:
    """Return how much of a fork's declared length the control covered."""
    if control.seconds >= control.declared_seconds:
        return messages.line("details.covered")
    return messages.line("details.partly-covered", covered=control.seconds, declared=control.declared_seconds)


def _blocks(case: CaseReport, stored: Case, messages: Messages) -> Iterator[Block]:
    yield Paragraph(code(stored.spec.benchmark), "aside")
    if case.comparisons:
        yield metrics.of_case(case, messages)
    caption = "pairs" if case.pairs else "both" if case.base_forks else "forks"
    yield Chart(messages.text(f"chart.{caption}"), partial(charts.pairs, case))
    percent = f"{(case.confidence or 0) * 100:.6g}%"
    confidence = [messages.line("details.confidence", confidence=percent)] if case.confidence else []
    if stored.evidence.readings:
        yield from map(Paragraph, confidence)
        return
    sides = [messages.text(f"column.{key}") for key in (["base", "head"] if case.pairs else ["score"])]
    yield Chart(messages.text("chart.turns"), partial(charts.turns, stored, sides))
    facts = [schedule(stored.evidence.plan, messages)] if stored.evidence.plan else []
    facts += [coverage(case.control, messages)] if case.control else []
    facts += [messages.line(f"details.waiver-{case.control_waiver}")] if case.control_waiver else []
    if case.control and case.control.changes:
        changes = messages.text("join.list").join(map(number_format.change, case.control.changes))
        facts.append(messages.line("details.control", changes=changes))
    warmups = [fork.warmup_seconds for pair in stored.evidence.trials for fork in pair.forks]
    total = number_format.duration(case.seconds or 0)
    facts += [messages.line("details.time", warmup=sum(warmups) / len(warmups), total=total), *confidence]
    if case.noise:
        facts.append(messages.line("details.noise", **asdict(case.noise)))
    facts.append(
        messages.line("details.flags", threads=stored.evidence.threads, flags=shlex.join(case.jvm_flags or []))
    )
    yield Bullets(facts)

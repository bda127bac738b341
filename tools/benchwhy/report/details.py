"""The turns and pairs behind one case, for the page."""

import shlex
from collections.abc import Iterator
from functools import partial

from msgspec.structs import asdict

from benchwhy.model.report import CaseReport, ControlReport
from benchwhy.model.run import Case, Plan
from benchwhy.report import charts, metrics, tables
from benchwhy.text import number_format
from benchwhy.text.document import Block, Bullets, Chart, Fold, Line, Paragraph, code, joined, plain
from benchwhy.text.messages import Messages


def fold(label: str, made: CaseReport, case: Case, messages: Messages, *, opened: bool) -> Fold:
    """Return the details of a case that has been measured."""
    found = made.leading.change if made.leading else made.change
    change = plain(number_format.change(found.estimate)) if found else []
    title = joined([code(label), tables.verdict(made, messages), change], " ")
    return Fold(title, list(_blocks(made, case, messages)), opened)


def schedule(plan: Plan, messages: Messages) -> Line:
    """Return which schedule was used, and why."""
    key = f"schedule.{plan.schedule}" if plan.turn_seconds else f"schedule.{plan.schedule}-shots"
    how = messages.line(key, turn=number_format.nanos(plan.turn_seconds * 1e9))
    return joined([how, messages.line(f"reason.{plan.reason}")], messages.text("join.sentences"))


def coverage(control: ControlReport, messages: Messages) -> Line:
    """Return how much of the time that JMH would run a fork was run as JMH would."""
    if control.seconds >= control.declared_seconds:
        return messages.line("details.covered")
    return messages.line("details.partly-covered", covered=control.seconds, declared=control.declared_seconds)


def _blocks(made: CaseReport, case: Case, messages: Messages) -> Iterator[Block]:
    yield Paragraph(code(case.benchmark), "aside")
    if made.comparisons:
        yield metrics.of_case(made, messages)
    caption = "pairs" if made.pairs else "both" if made.base_forks else "forks"
    yield Chart(messages.text(f"chart.{caption}"), partial(charts.trials, made))
    percent = f"{(made.confidence or 0) * 100:.6g}%"
    confidence = [messages.line("details.confidence", confidence=percent)] if made.confidence else []
    if case.readings:
        yield from map(Paragraph, confidence)
        return
    sides = (
        [messages.text("column.base"), messages.text("column.head")] if made.pairs else [messages.text("column.score")]
    )
    yield Chart(messages.text("chart.turns"), partial(charts.turns, case, sides))
    facts = [schedule(case.plan, messages)] if case.plan else []
    facts += [coverage(made.control, messages)] if made.control else []
    if made.control and made.control.changes:
        changes = messages.text("join.list").join(map(number_format.change, made.control.changes))
        facts.append(messages.line("details.control", changes=changes))
    warmups = [fork.warmup_seconds for trial in case.trials for fork in trial.forks]
    total = number_format.duration(made.seconds or 0)
    facts += [messages.line("details.time", warmup=sum(warmups) / len(warmups), total=total), *confidence]
    if made.noise:
        facts.append(messages.line("details.noise", **asdict(made.noise)))
    facts.append(messages.line("details.flags", threads=case.threads, flags=shlex.join(made.jvm_flags or [])))
    yield Bullets(facts)

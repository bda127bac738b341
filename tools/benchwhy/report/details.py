"""The turns and pairs behind one case, for the page."""

import shlex
from collections.abc import Iterator
from functools import partial

from msgspec.structs import asdict

from benchwhy.report import charts, figures, metrics, tables
from benchwhy.report.document import Block, Bullets, Chart, Fold, Line, Paragraph, code, joined, plain
from benchwhy.report.model import CaseReport, ControlReport
from benchwhy.report.words import Words
from benchwhy.results import Case, Plan


def fold(label: str, made: CaseReport, case: Case, words: Words, *, opened: bool) -> Fold:
    """Return the details of a case that has been measured."""
    found = made.leading.change if made.leading else made.change
    change = plain(figures.change(found.estimate)) if found else []
    title = joined([code(label), tables.verdict(made, words), change], " ")
    return Fold(title, list(_blocks(made, case, words)), opened)


def schedule(plan: Plan, words: Words) -> Line:
    """Return which schedule was used, and why."""
    key = f"schedule.{plan.schedule}" if plan.turn_seconds else f"schedule.{plan.schedule}-shots"
    how = words.line(key, turn=figures.nanos(plan.turn_seconds * 1e9))
    return joined([how, words.line(f"reason.{plan.reason}")], words.text("join.sentences"))


def coverage(control: ControlReport, words: Words) -> Line:
    """Return how much of the time that JMH would run a fork was run as JMH would."""
    if control.seconds >= control.declared_seconds:
        return words.line("details.covered")
    return words.line("details.partly-covered", covered=control.seconds, declared=control.declared_seconds)


def _blocks(made: CaseReport, case: Case, words: Words) -> Iterator[Block]:
    yield Paragraph(code(case.benchmark), "aside")
    if made.comparisons:
        yield metrics.of_case(made, words)
    caption = "pairs" if made.pairs else "both" if made.base_forks else "forks"
    yield Chart(words.text(f"chart.{caption}"), partial(charts.trials, made))
    percent = f"{(made.confidence or 0) * 100:.6g}%"
    confidence = [words.line("details.confidence", confidence=percent)] if made.confidence else []
    if case.readings:
        yield from map(Paragraph, confidence)
        return
    sides = [words.text("column.base"), words.text("column.head")] if made.pairs else [words.text("column.score")]
    yield Chart(words.text("chart.turns"), partial(charts.turns, case, sides))
    facts = [schedule(case.plan, words)] if case.plan else []
    facts += [coverage(made.control, words)] if made.control else []
    if made.control and made.control.changes:
        changes = words.text("join.list").join(map(figures.change, made.control.changes))
        facts.append(words.line("details.control", changes=changes))
    warmups = [fork.warmup_seconds for trial in case.trials for fork in trial.forks]
    total = figures.duration(made.seconds or 0)
    facts += [words.line("details.time", warmup=sum(warmups) / len(warmups), total=total), *confidence]
    if made.noise:
        facts.append(words.line("details.noise", **asdict(made.noise)))
    facts.append(words.line("details.flags", threads=case.threads, flags=shlex.join(made.jvm_flags or [])))
    yield Bullets(facts)

"""What a report says, and in what order: the answer first, then the worst cases, then how it was measured."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from benchwhy.model.plan import USUAL_REASONS, Reason
from benchwhy.model.report import CaseReport, Report
from benchwhy.model.run import Run, Side
from benchwhy.report import (
    bisect,
    case_labels,
    charts,
    deadlocks,
    details,
    diagnosis,
    explanations,
    growth,
    headline,
    instability,
    metrics,
    reach,
    tables,
    variants,
)
from benchwhy.report.tables import Labelled
from benchwhy.text import number_format
from benchwhy.text.document import Block, Bullets, Chart, Heading, Line, Paragraph, Span, Verbatim, code, plain
from benchwhy.text.messages import Messages

_ROWS_PER_CHART = 40
# Of more cases than this, only the worst are charted.
_MOST_CHARTED = 200
_MOST_DETAILS = 200
_MOST_PRINTED_DETAILS = 20
_MOST_NAMED = 3
_MOST_LEADS = 5
_UNSTABLE = {"noisy-between-forks", "noisy-within-fork", "out-of-reach"}
# Of more cases than this with one of these verdicts, only the number is given.
_UNMEASURED, _MOST_UNMEASURED_ROWS = ("not-measured", "not-reached"), 10


def document(report: Report, run: Run, messages: Messages) -> list[Block]:
    """Lay out a run's report."""
    rows = list(zip(case_labels.labels(report.cases, messages), report.cases, run.cases, strict=True))
    rows.sort(key=lambda row: tables.rank(row[1]))
    cases = [(label, case) for label, case, _ in rows]
    sweeps = growth.labelled(report.growth, messages)
    summary, scaling = overview(report, cases, messages, compared=run.has_two_sides), growth.blocks(sweeps, messages)
    blocks = list(leads(report, cases, sweeps, messages))
    blocks += [*scaling, *summary] if report.kind == "scale" else [*summary, *scaling]
    blocks += failures(cases, messages)
    if search := report.bisection:
        followed = next(label for label, case in cases if case is report.cases[search.case])
        blocks.insert(0, Paragraph(bisect.answer(followed, search, messages), "lead"))
        blocks += bisect.blocks(search, messages)
    for label, case, stored in rows:
        if case.explanation:
            blocks += explanations.blocks(label, case.explanation, stored.diagnosis.flame_graph, messages)
        if case.instability:
            blocks += instability.blocks(label, case.instability, messages)
        for profile in stored.diagnosis.profiles:
            blocks += diagnosis.profile_blocks(label, stored, profile, messages)
        blocks += deadlocks.finding_blocks(label, stored.diagnosis.locks, messages)
    blocks += reach.blocks(report, cases, messages)
    blocks += notes(report, cases, sweeps, messages)
    measured = [(label, case, stored) for label, case, stored in rows if stored.evidence.trials][:_MOST_DETAILS]
    printed = [(label, case, stored) for label, case, stored in rows if stored.evidence.readings and case.forks]
    measured += printed[:_MOST_PRINTED_DETAILS]
    blocks += [details.fold(*row, messages, opened=index == 0) for index, row in enumerate(measured)]
    return [*blocks, footer(report, messages, compared=run.has_two_sides)]


def worst_first(report: Report, messages: Messages) -> list[Labelled]:
    """Return the cases with their labels."""
    labelled = zip(case_labels.labels(report.cases, messages), report.cases, strict=True)
    return sorted(labelled, key=lambda each: tables.rank(each[1]))


def leads(
    report: Report, cases: Sequence[Labelled], sweeps: Sequence[growth.Labelled], messages: Messages
) -> Iterator[Block]:
    """Yield the answer, and whatever limits it."""
    explained = [
        explanations.sentence(label, explanation, messages)
        for label, case in cases
        if (explanation := case.explanation_of_verdict)
    ]
    # Where there is a verdict, it comes first.
    reasons, explained = ([], explained) if report.kind == "compare" else (explained, [])
    reasons += [instability.sentence(label, case.instability, messages) for label, case in cases if case.instability]
    reasons += [growth.sentence(label, sweep, messages) for label, sweep in sweeps if report.kind == "scale"]
    if report.kind == "bisect" and report.finished and not report.bisection:
        reasons.append(messages.line("bisect.nothing"))
    yield from (Paragraph(reason, "" if report.bisection else "lead") for reason in reasons[:_MOST_LEADS])
    if report.failure:
        yield Paragraph([Span(messages.text("lead.failed"), "failed")], "lead")
        yield Verbatim(messages.failure(report.failure))
    elif report.kind in {"compare", "diff"} and (report.finished or any(case.verdict for _, case in cases)):
        yield Paragraph(headline.of(report, cases, messages), "" if reasons else "lead")
    elif not reasons and report.kind in {"profile", "run", "scale", "report"}:
        key = "profile" if report.kind == "profile" else "run"
        yield Paragraph(messages.line(f"lead.{key}", side=_side_name(report.sides[-1], messages)), "lead")
    yield from map(Paragraph, explained[:_MOST_LEADS])
    yield from deadlocks.summary(report, messages)
    yield from _cautions(report, messages)
    yield from reach.coverage(report.change_coverage, messages)
    yield from reach.spot_checks(report, messages)


def _cautions(report: Report, messages: Messages) -> Iterator[Block]:
    yield from map(Paragraph, headline.reasons_for_status(report, messages))
    if report.has_nothing_in_common:
        yield Paragraph(messages.line("lead.nothing-in-common"))
    if report.finished and (count := sum(case.verdict == "not-measured" for case in report.cases)):
        yield Paragraph(messages.line("lead.left-out", count=count))
    if report.shard:
        yield Paragraph(messages.line("lead.shard", number=report.shard.number, count=report.shard.count))
    if not report.finished and not report.failure:
        yield Paragraph(messages.line("lead.unfinished"))
    if report.diagnostic:
        yield Paragraph(messages.line("lead.diagnostic"), "aside")


def overview(report: Report, cases: Sequence[Labelled], messages: Messages, *, compared: bool) -> Iterator[Block]:
    """Yield the tables of some cases, and their chart."""
    counts = Counter(str(case.verdict) for _, case in cases)
    hidden = sorted(verdict for verdict in _UNMEASURED if counts[verdict] > _MOST_UNMEASURED_ROWS)
    asides = [Paragraph(messages.line(f"lead.hidden-{verdict}", count=counts[verdict]), "aside") for verdict in hidden]
    cases = [(label, case) for label, case in cases if case.verdict not in hidden]
    if counts and report.kind not in {"profile", "explain"} and not compared:
        yield from [tables.scores(cases, messages)] if cases else []
        yield from asides
        yield from filter(None, [metrics.overview(cases, messages)])
    elif counts and not report.diagnostic:
        yield from [tables.comparisons(cases, messages, variants.names(report.sides, messages))] if cases else []
        yield from asides
        thresholds = sorted({case.threshold for _, case in cases if case.threshold})
        if thresholds:
            shown = messages.text("join.list").join(f"{threshold * 100:g}%" for threshold in thresholds)
            yield Paragraph(messages.line("lead.reading", threshold=shown), "aside")
        if others := metrics.overview(cases, messages):
            yield others
            yield Paragraph(messages.line("lead.metrics"), "aside")
        drawn = [(label, case) for label, case in cases if case.change and case.threshold and not case.failure]
        for start in range(0, len(drawn) if len(drawn) <= _MOST_CHARTED else 1, _ROWS_PER_CHART):
            draw = partial(charts.intervals, drawn[start : start + _ROWS_PER_CHART])
            yield Chart(messages.text("chart.intervals"), draw)


def failures(cases: Sequence[Labelled], messages: Messages) -> Iterator[Block]:
    """Yield why each failed case failed."""
    for label, case in cases:
        if case.failure or case.hang:
            failed = "both-failed" if case.fails_in_base else "failed"
            yield Heading(messages.line(f"lead.case-{case.hang.kind if case.hang else failed}", case=label))
        if case.failure:
            yield Verbatim(messages.failure(case.failure))
        if case.hang:
            yield from deadlocks.hang_blocks(case.hang, messages)
        if case.base_failure:
            yield Heading(messages.line("lead.case-base-failed", case=label))
            yield Verbatim(messages.failure(case.base_failure))


def notes(
    report: Report, cases: Sequence[Labelled], sweeps: Sequence[growth.Labelled], messages: Messages
) -> Iterator[Block]:
    """Yield the warnings. A sentence that several cases share appears once, beside the others on those cases."""
    labels_by_sentence: dict[tuple[Span, ...], list[str]] = defaultdict(list)
    for label, case in cases:
        # Two sides of the same name can give one case the same warning twice.
        for spans in dict.fromkeys(map(tuple, _case_notes(case, report, messages))):
            labels_by_sentence[spans].append(label)
    for label, sweep in sweeps:
        for warning in sweep.warnings:
            labels_by_sentence[tuple(messages.warning(warning))].append(label)
    sentences: dict[tuple[str, ...], list[Line]] = defaultdict(list)
    for sentence, sharers in labels_by_sentence.items():
        sentences[tuple(sharers)].append(sentence)
    lines = [messages.warning(warning) for warning in report.warnings]
    for labels, shared in sentences.items():
        more = messages.line("join.more", count=len(labels) - _MOST_NAMED) if len(labels) > _MOST_NAMED else []
        named = messages.join([*map(code, labels[:_MOST_NAMED]), more], "list")
        lines.append([*named, *messages.line("join.colon"), *messages.join(shared)])
    if lines:
        yield Heading(messages.line("lead.notes"))
        yield Bullets(lines)


def _case_notes(case: CaseReport, report: Report, messages: Messages) -> Iterator[Line]:
    yield from map(messages.warning, case.warnings if case.verdict != "not-reached" else ())
    if case.plan and any(warning.code in _UNSTABLE for warning in case.warnings):
        yield instability.advice(report.sides[-1], case.benchmark, messages)
    if case.plan and case.plan.reason not in USUAL_REASONS:
        yield details.schedule(case.plan, messages)
    if case.plan and case.plan.reason == Reason.ITERATION_FIXTURE and case.base_score is not None:
        yield messages.line("lead.shorter-turns")
    if case.control and case.control.seconds < case.control.declared_seconds:
        yield details.coverage(case.control, messages)


def sides(report: Report, messages: Messages, *, compared: bool) -> Line:
    """Return the sides with their tools."""
    roles = [messages.line("footer.base"), messages.line("footer.head")] if compared else [[]]
    return messages.join(
        [[*roles[index % len(roles)], *_side_and_tools(side, messages)] for index, side in enumerate(report.sides)]
    )


def footer(report: Report, messages: Messages, *, compared: bool) -> Paragraph:
    """Return the sides, the machine and the version."""
    parts = [sides(report, messages, compared=compared)]
    if machine := report.machine:
        facts = {"processor": machine.processor, "cpus": machine.cpus, "system": machine.system}
        when = {"created": report.created, "time": number_format.duration(report.seconds)}
        parts.append(messages.line("footer.machine", **facts, memory=number_format.size(machine.memory_bytes), **when))
    return Paragraph(messages.join([*parts, messages.line("footer.version", version=report.version)]), "aside")


def _side_and_tools(side: Side, messages: Messages) -> Line:
    key = "footer.built" if side.build_java else "footer.java"
    java = messages.line(key, java=side.java, build_java=side.build_java)
    parts = [code(_side_name(side, messages)), java if side.java else [], plain(f"JMH {side.jmh}" if side.jmh else "")]
    return [*messages.join(parts, "list"), *messages.line("join.stop")]


def _side_name(side: Side, messages: Messages) -> str:
    name = messages.side_name(side.name)
    name = variants.shortened(name) if side.variant else name
    if side.commit is None or side.commit.startswith(name):
        return name[:12] if side.commit else name
    return messages.text("footer.edited" if side.edited else "footer.commit", name=name, commit=side.commit[:12])

"""What a report says, and in what order: the answer first, then the worst cases, then how it was measured."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from benchwhy.errors import Status
from benchwhy.report import charts, culprits, deadlocks, details, diagnosis, figures, metrics, names, shapes, tables
from benchwhy.report.document import (
    Block,
    Bullets,
    Chart,
    Heading,
    Line,
    Paragraph,
    Span,
    Verbatim,
    code,
    joined,
    plain,
)
from benchwhy.report.model import Report
from benchwhy.report.tables import Labelled
from benchwhy.report.words import Words
from benchwhy.results import Run, Side

_ROWS_A_CHART = 40
# Of more cases than this, only the worst are charted.
_MOST_CHARTED = 200
_MOST_DETAILS = 200
_MOST_PRINTED_DETAILS = 20
_MOST_NAMED = 3
_MOST_LEADS = 5


def document(report: Report, run: Run, words: Words) -> list[Block]:
    """Lay out a run's report."""
    labels = names.labels(report.cases, words)
    order = sorted(range(len(labels)), key=lambda at: tables.rank(report.cases[at]))
    cases = [(labels[at], report.cases[at]) for at in order]
    sweeps = shapes.labelled(report.growth, words)
    parts = [list(_overview(report, cases, words, compared=run.has_two_sides)), list(shapes.blocks(sweeps, words))]
    if report.kind == "scale":
        parts.reverse()
    blocks = [*_leads(report, cases, sweeps, words), *parts[0], *parts[1], *_failures(cases, words)]
    if search := report.bisection:
        blocks = [Paragraph(culprits.answer(labels[search.case], search, words), "lead"), *blocks]
        blocks += culprits.blocks(search, words)
    for at in order:
        if found := report.cases[at].explanation:
            blocks += diagnosis.explanation(labels[at], found, words)
        for profile in run.cases[at].profiles:
            blocks += diagnosis.profile(labels[at], run.cases[at], profile, words)
        blocks += deadlocks.findings(labels[at], run.cases[at].locks, words)
    blocks += _notes(report, cases, sweeps, words)
    measured = [at for at in order if run.cases[at].trials][:_MOST_DETAILS]
    measured += [at for at in order if run.cases[at].readings and report.cases[at].forks][:_MOST_PRINTED_DETAILS]
    blocks += [
        details.fold(labels[at], report.cases[at], run.cases[at], words, opened=at == measured[0]) for at in measured
    ]
    return [*blocks, Paragraph(_circumstances(report, words, compared=run.has_two_sides), "aside")]


def _leads(
    report: Report, cases: Sequence[Labelled], sweeps: Sequence[shapes.Labelled], words: Words
) -> Iterator[Block]:
    reasons = [diagnosis.sentence(label, found, words) for label, case in cases if (found := case.explanation_of_time)]
    reasons += [shapes.sentence(*each, words) for each in sweeps if report.kind == "scale"]
    if report.kind == "bisect" and report.finished and not report.bisection:
        reasons.append(words.line("bisect.nothing"))
    yield from (Paragraph(reason, "" if report.bisection else "lead") for reason in reasons[:_MOST_LEADS])
    if report.failure:
        yield Paragraph([Span(words.text("lead.failed"), "failed")], "lead")
        yield Verbatim(words.translated(report.failure))
    elif report.kind in {"compare", "diff"} and any(case.verdict for _, case in cases):
        yield Paragraph(_tally(cases, words, from_files=report.kind == "diff"), "" if reasons else "lead")
    elif not reasons and report.kind in {"profile", "run", "scale", "report"}:
        key = "profile" if report.kind == "profile" else "run"
        yield Paragraph(words.line(f"lead.{key}", side=_side(report.sides[-1], words)), "lead")
    yield from deadlocks.tally(report, words)
    yield from _cautions(report, words)


def _cautions(report: Report, words: Words) -> Iterator[Block]:
    if report.has_nothing_in_common:
        yield Paragraph(words.line("lead.nothing-in-common"))
    if report.status == Status.IN_DOUBT:
        yield Paragraph(words.line("lead.strict", count=sum(case.may_be_slower for case in report.cases)))
    if report.shard:
        yield Paragraph(words.line("lead.shard", number=report.shard.number, count=report.shard.count))
    if not report.finished and not report.failure:
        yield Paragraph(words.line("lead.unfinished"))
    if report.diagnostic:
        yield Paragraph(words.line("lead.diagnostic"), "aside")


def _tally(cases: Sequence[Labelled], words: Words, *, from_files: bool) -> Line:
    """A file cannot always tell a benchmark that was removed from one that crashed, so the headline counts them."""
    counts = Counter(case.verdict for _, case in cases if case.verdict)
    parts: list[Line] = [
        [Span(words.text("lead.count", count=count, verdict=words.text(f"verdict.{verdict}")), verdict)]
        for verdict, count in counts.items()
    ]
    worst = (metrics.headline(label, case, words) for label, case in cases if case.verdict in {"slower", "faster"})
    missing = words.line("lead.missing", count=counts["removed"]) if from_files and counts["removed"] else []
    return joined(
        [next(worst, []), [*joined(parts, words.text("join.list")), *words.line("join.stop")], missing],
        words.text("join.sentences"),
    )


def _overview(report: Report, cases: Sequence[Labelled], words: Words, *, compared: bool) -> Iterator[Block]:
    if cases and report.kind not in {"profile", "explain"} and not compared:
        yield tables.scores(cases, words)
        yield from filter(None, [metrics.overview(cases, words)])
    elif cases and not report.diagnostic:
        yield tables.comparisons(cases, words)
        thresholds = sorted({case.threshold for _, case in cases if case.threshold})
        if thresholds:
            shown = words.text("join.list").join(f"{threshold * 100:g}%" for threshold in thresholds)
            yield Paragraph(words.line("lead.reading", threshold=shown), "aside")
        if others := metrics.overview(cases, words):
            yield others
            yield Paragraph(words.line("lead.metrics"), "aside")
        drawn = [(label, case) for label, case in cases if case.change and case.threshold and not case.failure]
        for start in range(0, len(drawn) if len(drawn) <= _MOST_CHARTED else 1, _ROWS_A_CHART):
            yield Chart(words.text("chart.intervals"), partial(charts.intervals, drawn[start : start + _ROWS_A_CHART]))


def _failures(cases: Sequence[Labelled], words: Words) -> Iterator[Block]:
    for label, case in cases:
        if case.failure or case.hang:
            yield Heading(words.line(f"lead.case-{case.hang.kind if case.hang else 'failed'}", case=label))
        if case.failure:
            yield Verbatim(words.translated(case.failure))
        if case.hang:
            yield from deadlocks.hang(case.hang, words)
        if case.base_failure:
            yield Heading(words.line("lead.case-base-failed", case=label))
            yield Verbatim(words.translated(case.base_failure))


def _notes(
    report: Report, cases: Sequence[Labelled], sweeps: Sequence[shapes.Labelled], words: Words
) -> Iterator[Block]:
    """A sentence that holds for several cases is said once, and those about the same cases stand together."""
    about: dict[tuple[Span, ...], list[str]] = defaultdict(list)
    for label, case in cases:
        for warning in case.warnings:
            about[tuple(words.warning(warning))].append(label)
        if case.plan and case.plan.reason not in {"short-turns", "one-side"}:
            about[tuple(details.schedule(case.plan, words))].append(label)
        if case.control and case.control.seconds < case.control.declared_seconds:
            about[tuple(details.coverage(case.control, words))].append(label)
    for label, sweep in sweeps:
        for warning in sweep.warnings:
            about[tuple(words.warning(warning))].append(label)
    sentences: dict[tuple[str, ...], list[Line]] = defaultdict(list)
    for sentence, shared_by in about.items():
        sentences[tuple(shared_by)].append(sentence)
    lines = [words.warning(warning) for warning in report.warnings]
    for labels, said in sentences.items():
        more = words.line("join.more", count=len(labels) - _MOST_NAMED) if len(labels) > _MOST_NAMED else []
        named = joined([*map(code, labels[:_MOST_NAMED]), more], words.text("join.list"))
        lines.append([*named, *words.line("join.colon"), *joined(said, words.text("join.sentences"))])
    if lines:
        yield Heading(words.line("lead.notes"))
        yield Bullets(lines)


def _circumstances(report: Report, words: Words, *, compared: bool) -> Line:
    roles = [words.line("footer.base"), words.line("footer.head")] if compared else [[]]
    parts: list[Line] = [
        [*roles[at % len(roles)], *_side_and_tools(side, words)] for at, side in enumerate(report.sides)
    ]
    if machine := report.machine:
        facts = {"processor": machine.processor, "cpus": machine.cpus, "system": machine.system}
        when = {"created": report.created, "time": figures.duration(report.seconds)}
        parts.append(words.line("footer.machine", **facts, memory=figures.size(machine.memory_bytes), **when))
    return joined([*parts, words.line("footer.version", version=report.version)], words.text("join.sentences"))


def _side_and_tools(side: Side, words: Words) -> Line:
    java = words.line("footer.built" if side.build_java else "footer.java", java=side.java, build_java=side.build_java)
    parts = [code(_side(side, words)), java if side.java else [], plain(f"JMH {side.jmh}" if side.jmh else "")]
    return [*joined(parts, words.text("join.list")), *words.line("join.stop")]


def _side(side: Side, words: Words) -> str:
    name = words.translated(side.name, "name")
    if side.commit is None or side.commit.startswith(name):
        return name[:12] if side.commit else name
    return words.text("footer.edited" if side.edited else "footer.commit", name=name, commit=side.commit[:12])

"""What a report says, and in what order: the answer first, then the worst cases, then how it was measured."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from benchwhy.report import charts, details, diagnosis, figures, names, tables
from benchwhy.report.document import Block, Bullets, Chart, Heading, Line, Paragraph, Span, Verbatim, code, joined
from benchwhy.report.model import Report
from benchwhy.report.tables import Labelled
from benchwhy.report.words import Words
from benchwhy.results import Run, Side

_ROWS_A_CHART = 40
_MOST_DETAILS = 200
_MOST_NAMED = 3
_MOST_LEADS = 5


def document(report: Report, run: Run, words: Words) -> list[Block]:
    """Lay out a run's report."""
    labels = names.labels(report.cases)
    order = sorted(range(len(labels)), key=lambda at: tables.rank(report.cases[at]))
    cases = [(labels[at], report.cases[at]) for at in order]
    blocks = [*_leads(report, cases, words), *_overview(report, cases, words), *_failures(cases, words)]
    for at in order:
        if found := report.cases[at].explanation:
            blocks += diagnosis.explanation(labels[at], found, words)
        for profile in run.cases[at].profiles:
            blocks += diagnosis.profile(labels[at], run.cases[at], profile, words)
    blocks += _notes(report, cases, words)
    measured = [at for at in order if run.cases[at].trials][:_MOST_DETAILS]
    blocks += [
        details.fold(labels[at], report.cases[at], run.cases[at], words, opened=at == measured[0]) for at in measured
    ]
    return [*blocks, Paragraph(_circumstances(report, words), "aside")]


def _leads(report: Report, cases: Sequence[Labelled], words: Words) -> Iterator[Block]:
    reasons = [diagnosis.sentence(label, case.explanation, words) for label, case in cases if case.explanation]
    yield from (Paragraph(reason, "lead") for reason in reasons[:_MOST_LEADS])
    if report.failure:
        yield Paragraph([Span(words.text("lead.failed"), "failed")], "lead")
        yield Verbatim(report.failure)
    elif report.kind == "compare":
        yield Paragraph(_tally(cases, words), "" if reasons else "lead")
    elif report.kind != "explain":
        yield Paragraph(words.line(f"lead.{report.kind}", side=_side(report.sides[0], words)), "lead")
    if not report.finished and not report.failure:
        yield Paragraph(words.line("lead.unfinished"))
    if report.diagnostic:
        yield Paragraph(words.line("lead.diagnostic"), "aside")


def _tally(cases: Sequence[Labelled], words: Words) -> Line:
    counts = Counter(case.verdict for _, case in cases)
    parts: list[Line] = [
        [Span(words.text("lead.count", count=count, verdict=words.text(f"verdict.{verdict}")), verdict or "")]
        for verdict, count in counts.items()
    ]
    worst = [
        words.line("lead.worst", case=label, change=f"{case.change.estimate:.1%}")
        for label, case in cases
        if case.verdict == "slower" and case.change
    ]
    return joined(
        [*worst[:1], [*joined(parts, words.text("join.list")), *words.line("join.stop")]], words.text("join.sentences")
    )


def _overview(report: Report, cases: Sequence[Labelled], words: Words) -> Iterator[Block]:
    if cases and report.kind == "run":
        yield tables.scores(cases, words)
    if cases and report.kind == "compare":
        yield tables.comparisons(cases, words)
        thresholds = sorted({case.threshold for _, case in cases if case.threshold})
        if thresholds:
            shown = words.text("join.list").join(f"{threshold * 100:g}%" for threshold in thresholds)
            yield Paragraph(words.line("lead.reading", threshold=shown), "aside")
        drawn = [(label, case) for label, case in cases if case.change and not case.failure]
        for start in range(0, len(drawn), _ROWS_A_CHART):
            yield Chart(words.text("chart.intervals"), partial(charts.intervals, drawn[start : start + _ROWS_A_CHART]))


def _failures(cases: Sequence[Labelled], words: Words) -> Iterator[Block]:
    for label, case in cases:
        if case.failure:
            yield Heading(words.line("lead.case-failed", case=label))
            yield Verbatim(case.failure)


def _notes(report: Report, cases: Sequence[Labelled], words: Words) -> Iterator[Block]:
    """A sentence that holds for several cases is said once, and those about the same cases stand together."""
    about: dict[tuple[Span, ...], list[str]] = defaultdict(list)
    for label, case in cases:
        for warning in case.warnings:
            about[tuple(words.warning(warning))].append(label)
        if case.plan and case.plan.reason not in {"short-turns", "one-side"}:
            about[tuple(details.schedule(case.plan, words))].append(label)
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


def _circumstances(report: Report, words: Words) -> Line:
    sides = [
        words.line(
            "footer.built" if side.build_java else "footer.side",
            side=_side(side, words),
            java=side.java,
            build_java=side.build_java,
            jmh=side.jmh,
        )
        for side in report.sides
    ]
    machine = report.machine
    rest = words.line(
        "footer.machine",
        processor=machine.processor,
        cpus=machine.cpus,
        memory=figures.size(machine.memory_bytes),
        system=machine.system,
        created=report.created,
        time=figures.duration(report.seconds),
        version=report.version,
    )
    roles = [words.line("footer.base"), words.line("footer.head")] if report.kind in {"compare", "explain"} else [[]]
    return joined(
        [*([*roles[at % len(roles)], *side] for at, side in enumerate(sides)), rest], words.text("join.sentences")
    )


def _side(side: Side, words: Words) -> str:
    if side.commit is None or side.commit.startswith(side.name):
        return side.name[:12] if side.commit else side.name
    return words.text("footer.edited" if side.edited else "footer.commit", name=side.name, commit=side.commit[:12])

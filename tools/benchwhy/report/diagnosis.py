"""The parts of a document that show profiles and explanations."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from benchwhy.analysis import costs
from benchwhy.analysis.suspects import LOOKS
from benchwhy.findings import Explanation, Interval, Profile, Row, Shift, Suspect
from benchwhy.report import figures, names, tables
from benchwhy.report.document import (
    Block,
    Bullets,
    Heading,
    Line,
    Paragraph,
    Span,
    Table,
    Verbatim,
    code,
    joined,
    plain,
    table,
)
from benchwhy.report.words import Words
from benchwhy.results import Case

_OVERSHOOT = 1.5
_AMOUNTS: dict[str, Callable[[float], str]] = {"lock": figures.nanos, "alloc": figures.size}


def sentence(label: str, found: Explanation, words: Words) -> Line:
    """Return the one sentence that says why."""
    if not found.suspects:
        doubtful = "few" if found.pairs < LOOKS[0] else "same"
        key = doubtful if found.change.low <= 0 <= found.change.high else "nobody"
        return words.line(f"why.{key}", case=label, change=figures.change(found.change.estimate), needed=LOOKS[0])
    first = found.suspects[0]
    return words.line(
        "why.slower" if found.nanos > 0 else "why.faster",
        case=label,
        method=names.without_package(first.method),
        time=figures.nanos(abs(first.nanos.estimate)),
        share=words.text("why.all") if first.share >= 1 else words.text("why.part", share=first.share),
        change=f"{abs(found.change.estimate):.1%}",
        cause=words.text(f"cause.{first.cause}"),
    )


def explanation(label: str, found: Explanation, words: Words) -> Iterator[Block]:
    """Yield the suspects, and the evidence beside them."""
    yield Heading(words.line("why.title", case=label))
    if found.suspects:
        columns = [
            words.column("method"),
            words.column("cause"),
            words.column("time", figures=True),
            words.column("interval", figures=True, essential=False),
            words.column("share", figures=True),
            words.column("where"),
            words.column("touched"),
        ]
        yield table(columns, [_suspect(suspect, words) for suspect in found.suspects])
    for title, shifts, show in (
        ("bytes", found.allocation, figures.size),
        ("lock_wait", found.lock_wait, figures.nanos),
    ):
        if shifts:
            columns = [
                words.column("method"),
                words.column(title, figures=True),
                words.column("interval", figures=True),
            ]
            yield Table(columns, [_shift(shift, show, words) for shift in shifts])
    change = figures.change(found.change.estimate)
    facts = [words.line("why.measured", pairs=found.pairs, change=change, limits=tables.limits(found.change, words))]
    facts += [] if found.unexplained is None else [words.line("why.unexplained", share=found.unexplained)]
    if sum(suspect.share for suspect in found.suspects) > _OVERSHOOT:
        facts.append(words.line("why.overshoot"))
    yield Paragraph(joined(facts, words.text("join.sentences")), "aside")
    yield from _links({role: found.files[role] for role in ("gained", "lost") if role in found.files}, words)


def profile(label: str, case: Case, found: Profile, words: Words) -> Iterator[Block]:
    """Yield what one profiler saw."""
    yield Heading(words.line("profile.title", case=label, mode=words.text(f"mode.{found.mode}")))
    if found.failure:
        yield Verbatim(words.translated(found.failure))
    yield from (Paragraph(words.warning(warning)) for warning in found.warnings)
    for kind, rows in found.rankings.items():
        columns = [
            words.column(kind),
            words.column("share", figures=True),
            words.column(f"{found.mode}_amount", figures=True, essential=False),
            words.column(f"{kind}_by", essential=found.mode in _AMOUNTS),
        ]
        yield table(columns, [_row(row, _AMOUNTS.get(found.mode, "{:,.0f}".format)) for row in rows])
    if found.metrics:
        columns = [words.column("metric"), words.column("value", figures=True), words.column("meaning")]
        rows_of_metrics = [
            [
                code(metric.name),
                plain(f"{figures.number(metric.score) if metric.score % 1 else int(metric.score)} {metric.unit}"),
                _meaning(metric.name, words),
            ]
            for metric in found.metrics
        ]
        yield table(columns, rows_of_metrics)
    if found.nanos_per_operation:
        score = figures.number(costs.score(found.nanos_per_operation, case.mode, case.unit_nanos))
        yield Paragraph(words.line("profile.score", score=score, unit=costs.unit(case.mode, case.unit_nanos)), "aside")
    shown = (
        "forward",
        "reverse",
        "summary",
        "collapsed",
        "jfr",
        "pprof",
        *(["log"] if found.failure or found.mode == "deadlock" else []),
    )
    yield from _links({role: found.files[role] for role in shown if role in found.files}, words)


def _suspect(suspect: Suspect, words: Words) -> Sequence[Line]:
    was = words.line("why.renamed", name=names.without_package(suspect.renamed_from)) if suspect.renamed_from else []
    file = (suspect.file or "").rpartition("/")[2]
    return [
        joined([code(names.without_package(suspect.method)), was], " "),
        plain(words.text(f"cause.{suspect.cause}")),
        *_with_limits(suspect.nanos, lambda value: figures.nanos(value, like=suspect.nanos.estimate), words),
        plain(f"{suspect.share:.0%}"),
        code(f"{file}:{suspect.line}" if file and suspect.line else file),
        [] if suspect.touched is None else words.line("why.touched" if suspect.touched else "why.untouched"),
    ]


def _shift(shift: Shift, show: Callable[[float], str], words: Words) -> Sequence[Line]:
    return [code(names.without_package(shift.method)), *_with_limits(shift.change, show, words)]


def _with_limits(interval: Interval, show: Callable[[float], str], words: Words) -> tuple[Line, Line]:
    estimate, low, high = (figures.signed(show(value)) for value in (interval.estimate, interval.low, interval.high))
    return plain(estimate), words.line("join.range", low=low, high=high)


def _row(row: Row, show: Callable[[float], str]) -> Sequence[Line]:
    behind = joined([code(names.without_package(name)) for name in row.by], ", ")
    return [code(names.without_package(row.name)), plain(f"{row.share:.1%}"), plain(show(row.amount)), behind]


def _meaning(metric: str, words: Words) -> Line:
    key = f"metric.{metric.replace('.', '_')}"
    return words.line(key) if key in words.sentences else []


def _links(files: Mapping[str, str], words: Words) -> Iterator[Block]:
    if files:
        yield Bullets([[Span(words.text(f"file.{role}"), link=path)] for role, path in files.items()])

"""The parts of a document that show profiles and explanations."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from benchwhy.analysis import costs
from benchwhy.analysis.suspects import LOOKS
from benchwhy.model import run
from benchwhy.model.findings import Explanation, Interval, Profile, RankingRow, Shift, Suspect
from benchwhy.model.run import Case
from benchwhy.report import tables
from benchwhy.text import number_format
from benchwhy.text.document import (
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
from benchwhy.text.messages import Messages

_OVERSHOOT = 1.5
_AMOUNTS: dict[str, Callable[[float], str]] = {"lock": number_format.nanos, "alloc": number_format.size}


def sentence(label: str, found: Explanation, messages: Messages) -> Line:
    """Return the one sentence that says why."""
    if not found.suspects:
        doubtful = "few" if found.pairs < LOOKS[0] else "same"
        key = doubtful if found.change.low <= 0 <= found.change.high else "nobody"
        return messages.line(
            f"why.{key}", case=label, change=number_format.change(found.change.estimate), needed=LOOKS[0]
        )
    first = found.suspects[0]
    return messages.line(
        "why.slower" if found.nanos > 0 else "why.faster",
        case=label,
        method=run.without_package(first.method),
        time=number_format.nanos(abs(first.nanos.estimate)),
        share=messages.text("why.all") if first.share >= 1 else messages.text("why.part", share=first.share),
        change=f"{abs(found.change.estimate):.1%}",
        cause=messages.text(f"cause.{first.cause}"),
    )


def explanation(label: str, found: Explanation, messages: Messages) -> Iterator[Block]:
    """Yield the suspects, and the evidence beside them."""
    yield Heading(messages.line("why.title", case=label))
    if found.suspects:
        columns = [
            messages.column("method"),
            messages.column("cause"),
            messages.column("time", figures=True),
            messages.column("interval", figures=True, essential=False),
            messages.column("share", figures=True),
            messages.column("where"),
            messages.column("touched"),
        ]
        yield table(columns, [_suspect(suspect, messages) for suspect in found.suspects])
    for title, shifts, show in (
        ("bytes", found.allocation, number_format.size),
        ("lock_wait", found.lock_wait, number_format.nanos),
    ):
        if shifts:
            columns = [
                messages.column("method"),
                messages.column(title, figures=True),
                messages.column("interval", figures=True),
            ]
            yield Table(columns, [_shift(shift, show, messages) for shift in shifts])
    change = number_format.change(found.change.estimate)
    facts = [
        messages.line("why.measured", pairs=found.pairs, change=change, limits=tables.limits(found.change, messages))
    ]
    facts += [] if found.unexplained is None else [messages.line("why.unexplained", share=found.unexplained)]
    if sum(suspect.share for suspect in found.suspects) > _OVERSHOOT:
        facts.append(messages.line("why.overshoot"))
    yield Paragraph(joined(facts, messages.text("join.sentences")), "aside")
    yield from _links({role: found.files[role] for role in ("gained", "lost") if role in found.files}, messages)


def profile(label: str, case: Case, found: Profile, messages: Messages) -> Iterator[Block]:
    """Yield what one profiler saw."""
    yield Heading(messages.line("profile.title", case=label, mode=messages.text(f"mode.{found.mode}")))
    if found.failure:
        yield Verbatim(messages.failure(found.failure))
    yield from (Paragraph(messages.warning(warning)) for warning in found.warnings)
    for kind, rows in found.rankings.items():
        columns = [
            messages.column(kind),
            messages.column("share", figures=True),
            messages.column(f"{found.mode}_amount", figures=True, essential=False),
            messages.column(f"{kind}_by", essential=found.mode in _AMOUNTS),
        ]
        yield table(columns, [_row(row, _AMOUNTS.get(found.mode, "{:,.0f}".format)) for row in rows])
    if found.metrics:
        columns = [messages.column("metric"), messages.column("value", figures=True), messages.column("meaning")]
        rows_of_metrics = [
            [
                code(metric.name),
                plain(f"{number_format.number(metric.score) if metric.score % 1 else int(metric.score)} {metric.unit}"),
                _meaning(metric.name, messages),
            ]
            for metric in found.metrics
        ]
        yield table(columns, rows_of_metrics)
    if found.nanos_per_operation:
        score = number_format.number(costs.score(found.nanos_per_operation, case.mode, case.unit_nanos))
        yield Paragraph(
            messages.line("profile.score", score=score, unit=costs.unit(case.mode, case.unit_nanos)), "aside"
        )
    shown = (
        "forward",
        "reverse",
        "summary",
        "collapsed",
        "jfr",
        "pprof",
        *(["log"] if found.failure or found.mode == "deadlock" else []),
    )
    yield from _links({role: found.files[role] for role in shown if role in found.files}, messages)


def _suspect(suspect: Suspect, messages: Messages) -> Sequence[Line]:
    was = messages.line("why.renamed", name=run.without_package(suspect.renamed_from)) if suspect.renamed_from else []
    file = (suspect.file or "").rpartition("/")[2]
    return [
        joined([code(run.without_package(suspect.method)), was], " "),
        plain(messages.text(f"cause.{suspect.cause}")),
        *_with_limits(suspect.nanos, lambda value: number_format.nanos(value, like=suspect.nanos.estimate), messages),
        plain(f"{suspect.share:.0%}"),
        code(f"{file}:{suspect.line}" if file and suspect.line else file),
        [] if suspect.touched is None else messages.line("why.touched" if suspect.touched else "why.untouched"),
    ]


def _shift(shift: Shift, show: Callable[[float], str], messages: Messages) -> Sequence[Line]:
    return [code(run.without_package(shift.method)), *_with_limits(shift.change, show, messages)]


def _with_limits(interval: Interval, show: Callable[[float], str], messages: Messages) -> tuple[Line, Line]:
    estimate, low, high = (
        number_format.signed(show(value)) for value in (interval.estimate, interval.low, interval.high)
    )
    return plain(estimate), messages.line("join.range", low=low, high=high)


def _row(row: RankingRow, show: Callable[[float], str]) -> Sequence[Line]:
    behind = joined([code(run.without_package(name)) for name in row.by], ", ")
    return [code(run.without_package(row.name)), plain(f"{row.share:.1%}"), plain(show(row.amount)), behind]


def _meaning(metric: str, messages: Messages) -> Line:
    key = f"metric.{metric.replace('.', '_')}"
    return messages.line(key) if key in messages.sentences else []


def _links(files: Mapping[str, str], messages: Messages) -> Iterator[Block]:
    if files:
        yield Bullets([[Span(messages.text(f"file.{role}"), link=path)] for role, path in files.items()])

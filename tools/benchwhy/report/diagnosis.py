"""The parts of a document that show profiles and explanations."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from benchwhy.analysis import costs
from benchwhy.analysis.suspects import INTERIM_PAIRS
from benchwhy.model import run
from benchwhy.model.findings import Explanation, Interval, Metric, Profile, RankingRow, Shift, Suspect
from benchwhy.model.run import Case
from benchwhy.report import tables
from benchwhy.text import number_format
from benchwhy.text.document import Block, Bullets, Heading, Line, Paragraph, Span, Verbatim, code, joined, plain, table
from benchwhy.text.messages import Messages

# Suspects whose shares add up to more than this get a note.
_OVERSHOOT = 1.5
_AMOUNTS: dict[str, Callable[[float], str]] = {"lock": number_format.nanos, "alloc": number_format.size}


def sentence(label: str, explanation: Explanation, messages: Messages) -> Line:
    """Return the sentence that names the first suspect, or says why there is none."""
    if not explanation.suspects:
        doubtful = "few" if explanation.pairs < INTERIM_PAIRS[0] else "same"
        key = doubtful if explanation.change.low <= 0 <= explanation.change.high else "nobody"
        change = number_format.change(explanation.change.estimate)
        return messages.line(f"why.{key}", case=label, change=change, needed=INTERIM_PAIRS[0])
    first = explanation.suspects[0]
    return messages.line(
        "why.slower" if explanation.nanos > 0 else "why.faster",
        case=label,
        method=run.without_package(first.method),
        time=number_format.nanos(abs(first.nanos.estimate)),
        share=messages.text("why.all") if first.share >= 1 else messages.text("why.part", share=first.share),
        change=f"{abs(explanation.change.estimate):.1%}",
        cause=messages.text(f"cause.{first.cause}"),
    )


def explanation_blocks(label: str, explanation: Explanation, messages: Messages) -> Iterator[Block]:
    """Yield the suspects, and the evidence beside them."""
    yield Heading(messages.line("why.title", case=label))
    if explanation.suspects:
        keys = ("method", "cause", "time", "interval", "share", "where", "touched")
        rows = [_suspect(suspect, messages) for suspect in explanation.suspects]
        yield table(messages.columns(*keys, optional=["interval"]), rows)
    for key, shifts, show in (
        ("bytes", explanation.allocation, number_format.size),
        ("lock_wait", explanation.lock_wait, number_format.nanos),
    ):
        if shifts:
            rows = [_shift(shift, show, messages) for shift in shifts]
            yield table(messages.columns("method", key, "interval"), rows)
    change, limits = number_format.change(explanation.change.estimate), tables.limits(explanation.change, messages)
    facts = [messages.line("why.measured", pairs=explanation.pairs, change=change, limits=limits)]
    if explanation.unexplained is not None:
        facts.append(messages.line("why.unexplained", share=explanation.unexplained))
    if sum(suspect.share for suspect in explanation.suspects) > _OVERSHOOT:
        facts.append(messages.line("why.overshoot"))
    yield Paragraph(messages.join(facts), "aside")
    yield from _links(explanation.files, ["gained", "lost"], messages)


def profile_blocks(label: str, case: Case, profile: Profile, messages: Messages) -> Iterator[Block]:
    """Yield one profile's rankings, metrics and files."""
    yield Heading(messages.line("profile.title", case=label, mode=messages.text(f"mode.{profile.mode}")))
    if profile.failure:
        yield Verbatim(messages.failure(profile.failure))
    yield from (Paragraph(messages.warning(warning)) for warning in profile.warnings)
    for kind, rows in profile.rankings.items():
        amount, by = f"{profile.mode}_amount", f"{kind}_by"
        optional = [amount] if profile.mode in _AMOUNTS else [amount, by]
        columns = messages.columns(kind, "share", amount, by, optional=optional)
        yield table(columns, [_row(row, _AMOUNTS.get(profile.mode, "{:,.0f}".format)) for row in rows])
    if profile.metrics:
        columns = messages.columns("metric", "value", "meaning")
        yield table(columns, [_metric(metric, messages) for metric in profile.metrics])
    if profile.nanos_per_operation:
        score = number_format.number(costs.score(profile.nanos_per_operation, case.mode, case.unit_nanos))
        unit = costs.unit(case.mode, case.unit_nanos)
        yield Paragraph(messages.line("profile.score", score=score, unit=unit), "aside")
    log = ["log"] if profile.failure or profile.mode == "deadlock" else []
    yield from _links(profile.files, ["forward", "reverse", "summary", "collapsed", "jfr", "pprof", *log], messages)


def _suspect(suspect: Suspect, messages: Messages) -> Sequence[Line]:
    former = (
        messages.line("why.renamed", name=run.without_package(suspect.renamed_from)) if suspect.renamed_from else []
    )
    file = (suspect.file or "").rpartition("/")[2]
    return [
        joined([code(run.without_package(suspect.method)), former], " "),
        plain(messages.text(f"cause.{suspect.cause}")),
        *_with_limits(suspect.nanos, lambda value: number_format.nanos(value, like=suspect.nanos.estimate), messages),
        plain(f"{suspect.share:.0%}"),
        code(f"{file}:{suspect.line}" if file and suspect.line else file),
        [] if suspect.touched is None else messages.line("why.touched" if suspect.touched else "why.untouched"),
    ]


def _shift(shift: Shift, show: Callable[[float], str], messages: Messages) -> Sequence[Line]:
    return [code(run.without_package(shift.method)), *_with_limits(shift.change, show, messages)]


def _with_limits(interval: Interval, show: Callable[[float], str], messages: Messages) -> tuple[Line, Line]:
    estimate, low, high = map(number_format.signed, map(show, (interval.estimate, interval.low, interval.high)))
    return plain(estimate), messages.line("join.range", low=low, high=high)


def _row(row: RankingRow, show: Callable[[float], str]) -> Sequence[Line]:
    behind = joined([code(run.without_package(name)) for name in row.by], ", ")
    return [code(run.without_package(row.name)), plain(f"{row.share:.1%}"), plain(show(row.amount)), behind]


def _metric(metric: Metric, messages: Messages) -> Sequence[Line]:
    score = number_format.number(metric.score) if metric.score % 1 else int(metric.score)
    key = f"metric.{metric.name.replace('.', '_')}"
    return [code(metric.name), plain(f"{score} {metric.unit}"), messages.line(key) if key in messages.sentences else []]


def _links(files: Mapping[str, str], roles: Sequence[str], messages: Messages) -> Iterator[Block]:
    if links := [[Span(messages.text(f"file.{role}"), link=files[role])] for role in roles if role in files]:
        yield Bullets(links)

"""The parts of a document that show profiles."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from benchwhy.analysis import costs
from benchwhy.model.case import Case
from benchwhy.model.findings import Metric, Profile, RankingRow
from benchwhy.model.names import without_package
from benchwhy.report import jit_sentences
from benchwhy.text import number_format
from benchwhy.text.document import Block, Bullets, Heading, Line, Paragraph, Span, Verbatim, code, joined, plain, table
from benchwhy.text.messages import Messages

_AMOUNTS: dict[str, Callable[[float], str]] = {"lock": number_format.nanos, "alloc": number_format.size}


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
    if profile.jit:
        yield Bullets([jit_sentences.of_one_fork(decision, messages) for decision in profile.jit])
    if profile.metrics:
        columns = messages.columns("metric", "value", "meaning")
        yield table(columns, [_metric(metric, messages) for metric in profile.metrics])
    if profile.nanos_per_operation:
        score = number_format.number(costs.score(profile.nanos_per_operation, case.spec.mode, case.evidence.unit_nanos))
        unit = costs.unit(case.spec.mode, case.evidence.unit_nanos)
        yield Paragraph(messages.line("profile.score", score=score, unit=unit), "aside")
    log = ["log", "output"] if profile.failure or profile.mode in {"deadlock", "jmh"} else []
    yield from links(
        profile.files, ["forward", "reverse", "threads", "summary", "collapsed", "jfr", "pprof", *log], messages
    )


def _row(row: RankingRow, show: Callable[[float], str]) -> Sequence[Line]:
    behind = joined([code(without_package(name)) for name in row.by], ", ")
    return [code(without_package(row.name)), plain(f"{row.share:.1%}"), plain(show(row.amount)), behind]


def _metric(metric: Metric, messages: Messages) -> Sequence[Line]:
    score = number_format.number(metric.score) if metric.score % 1 else int(metric.score)
    key = f"metric.{metric.name.replace('.', '_')}"
    return [code(metric.name), plain(f"{score} {metric.unit}"), messages.line(key) if key in messages.sentences else []]


def links(files: Mapping[str, str], roles: Sequence[str], messages: Messages) -> Iterator[Block]:
    """Yield a list of links to those of some files that exist."""
    if lines := [[Span(messages.text(f"file.{role}"), link=files[role])] for role in roles if role in files]:
        yield Bullets(lines)

"""The parts of a document that explain a change."""

from collections.abc import Iterator, Sequence
from functools import partial

from benchwhy.jmh.explain.causes.target import INTERIM_PAIRS
from benchwhy.model.findings import Explanation, FlameFrame
from benchwhy.model.metrics import ALLOCATION, TAIL, TIME
from benchwhy.model.names import without_package
from benchwhy.report import diagnosis, flame_svg, suspects, tables
from benchwhy.report.suspects import Terms
from benchwhy.text import number_format
from benchwhy.text.document import Block, Chart, Heading, Line, Paragraph, code, table
from benchwhy.text.messages import Messages

_PREFIXES = {TIME: "", TAIL: "tail-"}


def sentence(label: str, explanation: Explanation, messages: Messages) -> Line:
    """Return the sentence that names the first suspect, or says why there is none."""
    metric, change = explanation.metric, explanation.change
    if not explanation.suspects:
        doubtful = "few" if explanation.pairs < INTERIM_PAIRS[1] else "same"
        key = "metric-nobody" if metric != TIME else doubtful if change.low <= 0 <= change.high else "nobody"
        facts = {"change": number_format.change(change.estimate), "needed": INTERIM_PAIRS[1], "metric": metric}
        return messages.line(f"why.{key}", case=label, **facts)
    first = explanation.suspects[0]
    gain = suspects.gain(first).estimate
    named = messages.line(
        f"why.{_PREFIXES.get(metric, 'metric-')}{'slower' if gain > 0 else 'faster'}",
        case=label,
        method=without_package(first.method),
        metric=metric,
        amount=Terms(metric).show(abs(gain)),
        share=suspects.share_of(first, messages),
        change=f"{abs(change.estimate):.1%}",
        cause=messages.text(f"cause.{first.cause}"),
    )
    return messages.join([named, messages.line("why.doubtful") if first.doubtful else []])


def blocks(label: str, explanation: Explanation, graph: Sequence[FlameFrame], messages: Messages) -> Iterator[Block]:
    """Yield the suspects, and the evidence beside them."""
    terms = Terms(explanation.metric)
    yield Heading(messages.line("why.title", case=label))
    yield from suspects.blocks(explanation.suspects, terms, messages)
    first = explanation.suspects[0] if explanation.suspects else None
    others = [name for name in explanation.edits if name not in {suspect.method for suspect in explanation.suspects}]
    if first and others and (first.doubtful or not first.touched or suspects.main_calls(first) in {"slower", "faster"}):
        names = messages.join([code(without_package(name)) for name in others], "list")
        yield Paragraph([*messages.line("why.edits"), *names, *messages.line("join.stop")])
    for key, shifts, metric in (
        ("bytes", explanation.allocation, ALLOCATION),
        ("lock_wait", explanation.lock_wait, TIME),
    ):
        if rows := [
            [code(without_package(each.method)), *suspects.with_limits(each.change, Terms(metric), messages)]
            for each in shifts
        ]:
            yield table(messages.columns("method", key, "interval"), rows)
    if graph:
        yield Chart(messages.text("chart.flame"), partial(flame_svg.draw, graph, terms.show))
    change, limits = number_format.change(explanation.change.estimate), tables.limits(explanation.change, messages)
    yield Paragraph(messages.line("why.measured", pairs=explanation.pairs, change=change, limits=limits), "aside")
    yield from diagnosis.links(explanation.files, ["gained", "lost", "threads"], messages)

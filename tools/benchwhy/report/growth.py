"""The part of a document that shows how cost grows."""

from collections.abc import Iterator, Sequence
from functools import partial

from benchwhy.model.report import Fit, Growth
from benchwhy.report import case_labels, charts, tables
from benchwhy.text import number_format
from benchwhy.text.document import Block, Chart, Heading, Line, Span, code, plain, table
from benchwhy.text.messages import Messages

_MOST_CHARTS = 12

Labelled = tuple[str, Growth]


def labelled(sweeps: Sequence[Growth], messages: Messages) -> list[Labelled]:
    """Name each sweep, and put the worst first."""
    ordered = sorted(sweeps, key=lambda sweep: (tables.WORST_FIRST.index(sweep.verdict), -sweep.head.exponent))
    return list(zip(case_labels.labels(ordered, messages), ordered, strict=True))


def sentence(label: str, sweep: Growth, messages: Messages) -> Line:
    """Return the sentence that gives a sweep's exponents."""
    head = f"{sweep.head.exponent:z.2f}"
    if sweep.base is None:
        shape = messages.text("growth.like", shape=_shape(sweep.head, messages)) if sweep.head.shape else ""
        return messages.line("growth.one", case=label, over=sweep.over, head=head, shape=shape)
    base = f"{sweep.base.exponent:z.2f}"
    return messages.line(f"growth.{sweep.verdict}", case=label, over=sweep.over, base=base, head=head)


def blocks(sweeps: Sequence[Labelled], messages: Messages) -> Iterator[Block]:
    """Yield the table of exponents, and charts of the first sweeps."""
    if not sweeps:
        return
    yield Heading(messages.line("growth.title"))
    keys = ("benchmark", "over", "verdict", "base_exponent", "exponent", "interval", "shape", "fixed")
    rows = [
        [
            code(label),
            code(sweep.over),
            [Span(messages.text(f"verdict.{sweep.verdict}"), sweep.verdict)] if sweep.verdict else [],
            plain(f"{sweep.base.exponent:z.2f}" if sweep.base else ""),
            plain(f"{sweep.head.exponent:z.2f}"),
            messages.line("join.range", low=f"{sweep.head.low:z.2f}", high=f"{sweep.head.high:z.2f}"),
            plain(_shape(sweep.head, messages)),
            plain(number_format.nanos(sweep.head.fixed_nanos) if sweep.head.fixed_nanos else ""),
        ]
        for label, sweep in sweeps
    ]
    yield table(messages.columns(*keys, optional=["fixed"]), rows)
    sides = [messages.text("column.base"), messages.text("column.head")]
    for label, sweep in sweeps[:_MOST_CHARTS]:
        yield Chart(messages.text("chart.growth", case=label, over=sweep.over), partial(charts.growth, sweep, sides))


def _shape(fit: Fit, messages: Messages) -> str:
    return messages.text(f"shape.{fit.shape.replace(' ', '-')}") if fit.shape else ""

"""The part of a document that shows how cost grows."""

from collections.abc import Iterator, Sequence
from functools import partial

from benchwhy.report import charts, figures, names, tables
from benchwhy.report.document import Block, Chart, Heading, Line, Span, code, plain, table
from benchwhy.report.model import Fit, Growth
from benchwhy.report.words import Words

_MOST_CHARTS = 12

Labelled = tuple[str, Growth]


def labelled(sweeps: Sequence[Growth], words: Words) -> list[Labelled]:
    """Name each sweep, and put the worst first."""
    named = zip(names.labels(sweeps, words), sweeps, strict=True)
    return sorted(named, key=lambda each: (tables.WORST_FIRST.index(each[1].verdict), -each[1].head.exponent))


def sentence(label: str, sweep: Growth, words: Words) -> Line:
    """Return what a sweep shows."""
    head = f"{sweep.head.exponent:z.2f}"
    if sweep.base is None:
        shape = words.text("growth.like", shape=_shape(sweep.head, words)) if sweep.head.shape else ""
        return words.line("growth.one", case=label, over=sweep.over, head=head, shape=shape)
    base = f"{sweep.base.exponent:z.2f}"
    return words.line(f"growth.{sweep.verdict}", case=label, over=sweep.over, base=base, head=head)


def blocks(sweeps: Sequence[Labelled], words: Words) -> Iterator[Block]:
    """Yield the table of exponents, and the first sweeps drawn."""
    if not sweeps:
        return
    yield Heading(words.line("growth.title"))
    keys = ("benchmark", "over", "verdict", "base_exponent", "exponent", "interval", "shape", "fixed")
    numeric = {"base_exponent", "exponent", "interval", "fixed"}
    columns = [words.column(key, figures=key in numeric, essential=key != "fixed") for key in keys]
    rows = [
        [
            code(label),
            code(sweep.over),
            [Span(words.text(f"verdict.{sweep.verdict}"), sweep.verdict)] if sweep.verdict else [],
            plain(f"{sweep.base.exponent:z.2f}" if sweep.base else ""),
            plain(f"{sweep.head.exponent:z.2f}"),
            words.line("join.range", low=f"{sweep.head.low:z.2f}", high=f"{sweep.head.high:z.2f}"),
            plain(_shape(sweep.head, words)),
            plain(figures.nanos(sweep.head.fixed_nanos) if sweep.head.fixed_nanos else ""),
        ]
        for label, sweep in sweeps
    ]
    yield table(columns, rows)
    sides = [words.text("column.base"), words.text("column.head")]
    for label, sweep in sweeps[:_MOST_CHARTS]:
        yield Chart(words.text("chart.growth", case=label, over=sweep.over), partial(charts.growth, sweep, sides))


def _shape(fit: Fit, words: Words) -> str:
    return words.text(f"shape.{fit.shape.replace(' ', '-')}") if fit.shape else ""
